#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "system/mutex.h"
#include "throng/intent.h"
#include "throng/v1/travel.pb.h"

namespace throng::server {

// Where the agents went that last left a world. Its thread writes, and any thread may read.
class RedirectTable {
 public:
  using IdRange = std::pair<AgentId, AgentId>;

  // Beyond this many, the oldest is dropped.
  static constexpr size_t kMostRedirects = 65'536;

  void Put(v1::Redirect redirect);
  void Remove(AgentId agent);

  // Counts the calls of Put.
  uint64_t version() const { return version_; }
  // Those of `agents` that were put after `version`, which it then brings up to date.
  std::vector<v1::Redirect> After(uint64_t& version, std::span<const IdRange> agents) const;
  // The oldest first.
  std::vector<v1::Redirect> All() const;
  size_t bytes() const;

 private:
  void RemoveLocked(AgentId agent) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable Mutex mutex_;
  std::atomic<uint64_t> version_ = 0;
  std::map<uint64_t, v1::Redirect> by_version_ ABSL_GUARDED_BY(mutex_);
  std::map<AgentId, uint64_t> version_of_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::server
