#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "host/tick_record.h"
#include "system/mutex.h"

namespace throng::server {

// The agents that views have lately moved with. One stays listed after its stream has broken, so
// that the stream can resume with just the events that passed its way.
class FollowedAgents {
 public:
  FollowedAgents(uint32_t linger_ticks, size_t most) : linger_ticks_(linger_ticks), most_(most) {}

  void Note(AgentId id, uint64_t tick) {
    const MutexLock lock(mutex_);
    if (!last_used_.insert_or_assign(id, tick).second) return;
    list_ = nullptr;
    if (last_used_.size() <= most_) return;
    last_used_.erase(std::min_element(last_used_.begin(), last_used_.end(),
                                      [](auto& a, auto& b) { return a.second < b.second; }));
  }

  IdList At(uint64_t tick) {
    constexpr uint64_t kTicksBetweenSweeps = 256;
    const MutexLock lock(mutex_);
    if (tick % kTicksBetweenSweeps == 0 && std::erase_if(last_used_, [&](auto& entry) {
                                             return entry.second + linger_ticks_ < tick;
                                           }) > 0) {
      list_ = nullptr;
    }
    if (list_ == nullptr) {
      std::vector<AgentId> ids;
      ids.reserve(last_used_.size());
      for (const auto& entry : last_used_) ids.push_back(entry.first);
      list_ = std::make_shared<const std::vector<AgentId>>(std::move(ids));
    }
    return list_;
  }

 private:
  const uint32_t linger_ticks_;
  const size_t most_;

  Mutex mutex_;
  std::map<AgentId, uint64_t> last_used_ ABSL_GUARDED_BY(mutex_);
  IdList list_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::server
