#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "access/principal.h"
#include "system/mutex.h"
#include "world/redirect_table.h"

namespace throng::server {

// The redirects that one stream is to be told. Any thread may call it.
class RedirectReader {
 public:
  void Open(std::shared_ptr<const RedirectTable> table, const Principal& principal,
            const v1::View& view) {
    {
      const MutexLock lock(mutex_);
      table_ = std::move(table);
    }
    Follow(principal, view);
  }

  // A player hears of its own agents only, and a viewer of none. Returns whether there is any to
  // tell now.
  bool Follow(const Principal& principal, const v1::View& view) {
    std::vector<RedirectTable::IdRange> agents;
    if (principal.is_player()) {
      for (const auto [first, last] : principal.claims().agents) agents.emplace_back(first, last);
    } else if (!principal.is_player_or_viewer() && view.has_around()) {
      agents.emplace_back(view.around().agent(), view.around().agent());
    }
    MutexLock lock(mutex_);
    if (agents == agents_) return false;
    agents_ = std::move(agents);
    untold_.clear();
    version_ = 0;
    lock.Unlock();
    return Poll();
  }

  // Whether it has found new ones.
  bool Poll() {
    const MutexLock lock(mutex_);
    if (table_ == nullptr || agents_.empty() || table_->version() == version_) return false;
    const std::vector<v1::Redirect> found = table_->After(version_, agents_);
    untold_.insert(untold_.end(), found.begin(), found.end());
    while (untold_.size() > RedirectTable::kMostRedirects) untold_.pop_front();
    return !found.empty();
  }

  void TakeInto(v1::Frame& frame) {
    const MutexLock lock(mutex_);
    for (; !untold_.empty() && frame.redirects_size() < kMostInFrame; untold_.pop_front())
      *frame.add_redirects() = std::move(untold_.front());
  }

  bool has_more() const {
    const MutexLock lock(mutex_);
    return !untold_.empty();
  }

 private:
  // With the largest chunk, a message stays under 1 MiB.
  static constexpr int kMostInFrame = 256;

  mutable Mutex mutex_;
  std::shared_ptr<const RedirectTable> table_ ABSL_GUARDED_BY(mutex_);
  std::vector<RedirectTable::IdRange> agents_ ABSL_GUARDED_BY(mutex_);
  uint64_t version_ ABSL_GUARDED_BY(mutex_) = 0;
  std::deque<v1::Redirect> untold_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::server
