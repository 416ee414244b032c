#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "system/mutex.h"
#include "throng/v1/command.pb.h"

namespace throng::server {

// Which of one stream's batches a tick's state includes, and whether their answers have gone out.
// The stream gives each batch a ticket, which is not 0. Any thread may call it.
class InputLedger {
 public:
  // The world has taken the batch, and has not yet published a tick that shows it. Frames do not
  // wait for the answer to a `durable` batch, since that waits for the disk.
  void Accepted(uint64_t ticket, uint64_t sequence, bool durable, const v1::CommandResult& result) {
    const MutexLock lock(mutex_);
    if (!result.scheduled()) Include(sequence, result.applied_tick());
    if (!durable) awaited_[ticket] = awaited_ticks_.insert(result.applied_tick());
  }

  // The outcome of a batch that was scheduled is known only now.
  void Succeeded(uint64_t sequence, const v1::CommandResult& result) {
    const MutexLock lock(mutex_);
    if (!result.scheduled()) Include(sequence, result.applied_tick());
  }

  void AnswerSent(uint64_t ticket) {
    const MutexLock lock(mutex_);
    if (const auto entry = awaited_.extract(ticket)) awaited_ticks_.erase(entry.mapped());
  }

  // Whether a frame of that tick must wait for an answer.
  bool HoldsBack(uint64_t tick) const {
    const MutexLock lock(mutex_);
    return !awaited_ticks_.empty() && *awaited_ticks_.begin() < tick;
  }

  // The ticks asked for must not fall.
  uint64_t HighestSequenceIn(uint64_t tick) {
    const MutexLock lock(mutex_);
    while (!unshown_.empty() && unshown_.begin()->first < tick) ShowOldest();
    return highest_shown_;
  }

 private:
  // For a client that sends and takes no frames. Its next frame will be of the newest tick, which
  // is long past the oldest of these.
  static constexpr size_t kMostUnshown = 1024;

  void Include(uint64_t sequence, uint64_t applied_tick) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    uint64_t& highest = unshown_[applied_tick];
    highest = std::max(highest, sequence);
    if (unshown_.size() > kMostUnshown) ShowOldest();
  }

  void ShowOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    highest_shown_ = std::max(highest_shown_, unshown_.extract(unshown_.begin()).mapped());
  }

  mutable Mutex mutex_;
  std::multiset<uint64_t> awaited_ticks_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<uint64_t, std::multiset<uint64_t>::iterator> awaited_ ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, uint64_t> unshown_ ABSL_GUARDED_BY(mutex_);  // Sequences by applied tick.
  uint64_t highest_shown_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace throng::server
