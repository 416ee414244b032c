#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "system/mutex.h"
#include "world/vision.h"

namespace throng::server {

// The team views that streams have lately had. One stays listed after its stream has broken, so
// that the stream can resume with just the events that its team saw.
class VisionsInUse {
 public:
  explicit VisionsInUse(uint32_t linger_ticks) : linger_ticks_(linger_ticks) {}

  void Note(const Vision& vision, uint64_t tick) {
    const MutexLock lock(mutex_);
    last_used_[vision] = tick;
    if (last_used_.size() <= kMost) return;
    last_used_.erase(
        std::ranges::min_element(last_used_, {}, [](auto& use) { return use.second; }));
  }

  std::vector<Vision> At(uint64_t tick) {
    const MutexLock lock(mutex_);
    std::erase_if(last_used_, [&](auto& use) { return use.second + linger_ticks_ < tick; });
    std::vector<Vision> visions;
    visions.reserve(last_used_.size());
    for (const auto& use : last_used_) visions.push_back(use.first);
    return visions;
  }

 private:
  // Two for each team. Each costs a sight for every tick that has events.
  static constexpr size_t kMost = 2 * size_t{kMaxTeam + 1};

  const uint32_t linger_ticks_;

  Mutex mutex_;
  std::map<Vision, uint64_t> last_used_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::server
