#include "world/redirect_table.h"

namespace throng::server {

void RedirectTable::Put(v1::Redirect redirect) {
  const MutexLock lock(mutex_);
  RemoveLocked(redirect.agent());
  if (by_version_.size() == kMostRedirects) RemoveLocked(by_version_.begin()->second.agent());
  version_of_[redirect.agent()] = ++version_;
  by_version_[version_] = std::move(redirect);
}

void RedirectTable::Remove(AgentId agent) {
  const MutexLock lock(mutex_);
  RemoveLocked(agent);
}

void RedirectTable::RemoveLocked(AgentId agent) {
  if (const auto entry = version_of_.extract(agent)) by_version_.erase(entry.mapped());
}

std::vector<v1::Redirect> RedirectTable::After(uint64_t& version,
                                               std::span<const IdRange> agents) const {
  const MutexLock lock(mutex_);
  // A token's ranges may overlap.
  std::map<uint64_t, const v1::Redirect*> found;
  for (const auto& [first, last] : agents) {
    for (auto entry = version_of_.lower_bound(first);
         entry != version_of_.end() && entry->first <= last; ++entry) {
      if (entry->second > version) found[entry->second] = &by_version_.at(entry->second);
    }
  }
  version = version_;
  std::vector<v1::Redirect> redirects;
  redirects.reserve(found.size());
  for (const auto& [put_at, redirect] : found) redirects.push_back(*redirect);
  return redirects;
}

std::vector<v1::Redirect> RedirectTable::All() const {
  const IdRange everyone[] = {{0, UINT64_MAX}};
  uint64_t version = 0;
  return After(version, everyone);
}

size_t RedirectTable::bytes() const {
  constexpr size_t kRedirectBytes = 300;
  const MutexLock lock(mutex_);
  return by_version_.size() * kRedirectBytes;
}

}  // namespace throng::server
