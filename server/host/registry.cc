#include "host/registry.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "host/log.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// A name is safe in a path, a header, a log line and a metric label.
absl::Status CheckName(const std::string& name) {
  constexpr size_t kLongest = 63;
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (!name.empty() && name.size() <= kLongest && absl::ascii_isalnum(name[0]) &&
      std::all_of(name.begin(), name.end(), allowed)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "world is %s, but a name is 1 to %d letters, digits, dots, dashes and underscores, and "
      "starts with a letter or digit",
      proto::Quoted(name), kLongest));
}

}  // namespace

absl::Status Registry::CanAdd(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return CanAddLocked(name);
}

absl::Status Registry::CanAddLocked(const std::string& name) const {
  THRONG_RETURN_IF_ERROR(closed_);
  THRONG_RETURN_IF_ERROR(CheckName(name));
  if (worlds_.contains(name)) {
    return absl::AlreadyExistsError(
        absl::StrCat("world is ", proto::Quoted(name), ", but that name is taken"));
  }
  return CheckLimit("the number of worlds", worlds_.size() + 1, "max_worlds",
                    environment_.limits.max_worlds);
}

absl::StatusOr<v1::World> Registry::Add(const std::string& name, World world, bool paused) {
  const Publication first{world.timeline()};
  std::unique_lock lock(mutex_);
  THRONG_RETURN_IF_ERROR(CanAddLocked(name));
  const auto runner =
      std::make_shared<Runner>(name, std::move(world), paused, environment_.limits, clock_, pool_);
  worlds_[name] = runner;
  lock.unlock();
  LogInfo(absl::StrFormat("world %s made at tick %d with %d agents", name, first.state().tick(),
                          first.state().agent_count()));
  return runner->Describe(first);
}

absl::StatusOr<std::shared_ptr<Runner>> Registry::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return FindLocked(name);
}

absl::StatusOr<std::shared_ptr<Runner>> Registry::FindLocked(const std::string& name) const {
  THRONG_RETURN_IF_ERROR(closed_);
  if (const auto found = worlds_.find(name); found != worlds_.end()) return found->second;
  THRONG_RETURN_IF_ERROR(CheckName(name));
  return absl::NotFoundError(
      absl::StrCat("world is ", proto::Quoted(name), ", but there is no such world"));
}

std::vector<std::shared_ptr<Runner>> Registry::List(const std::string& first, size_t count) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Runner>> runners;
  for (auto it = worlds_.lower_bound(first); it != worlds_.end() && runners.size() < count; ++it) {
    runners.push_back(it->second);
  }
  return runners;
}

absl::StatusOr<std::shared_ptr<Runner>> Registry::Remove(const std::string& name) {
  std::unique_lock lock(mutex_);
  absl::StatusOr<std::shared_ptr<Runner>> runner = FindLocked(name);
  if (!runner.ok()) return runner;
  worlds_.erase(name);
  lock.unlock();
  (*runner)->Stop(absl::NotFoundError(absl::StrCat("world ", proto::Quoted(name), " was deleted")));
  LogInfo(absl::StrFormat("world %s deleted", name));
  return runner;
}

void Registry::Close() {
  const absl::Status reason = absl::UnavailableError("the server is shutting down");
  std::unique_lock lock(mutex_);
  closed_ = reason;
  const auto worlds = std::exchange(worlds_, {});
  lock.unlock();
  for (const auto& entry : worlds) entry.second->Stop(reason);
}

}  // namespace throng::server
