#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "system/clock.h"

namespace throng::testing {

// Time passes only in Advance. The worlds that wait on it must outlive any call to that.
class FakeClock : public server::Clock {
 public:
  server::Time Now() override {
    const std::lock_guard lock(mutex_);
    return now_;
  }

  void WaitUntil(std::condition_variable& wake, std::unique_lock<std::mutex>& lock,
                 server::Time deadline) override {
    {
      const std::lock_guard own(mutex_);
      if (now_ >= deadline) return;
      sleepers_[&wake] = {lock.mutex(), deadline};
      changed_.notify_all();
    }
    wake.wait(lock);
    const std::lock_guard own(mutex_);
    sleepers_.erase(&wake);
  }

  // Returns when the one running world has done all that has come due.
  void Advance(server::Duration time) {
    std::unique_lock own(mutex_);
    AwaitSleeper(own);
    now_ += time;
    const auto [wake, sleeper] = *sleepers_.begin();
    own.unlock();
    {
      const std::lock_guard theirs(*sleeper.mutex);
      wake->notify_all();
    }
    own.lock();
    AwaitSleeper(own);
  }

 private:
  struct Sleeper {
    std::mutex* mutex;
    server::Time deadline;
  };

  void AwaitSleeper(std::unique_lock<std::mutex>& own) {
    changed_.wait(own,
                  [&] { return !sleepers_.empty() && sleepers_.begin()->second.deadline > now_; });
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  server::Time now_;
  std::map<std::condition_variable*, Sleeper> sleepers_;
};

}  // namespace throng::testing
