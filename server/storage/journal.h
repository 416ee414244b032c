#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <thread>

#include "storage/world_file.h"
#include "system/clock.h"
#include "system/mutex.h"
#include "system/thread_pool.h"

namespace throng::server {

// In seconds of a world's own time.
struct Retention {
  double checkpoint_seconds = 30;
  double hash_seconds = 1;
  double retain_seconds = 300;
};

// Keeps a world's file up with the world. The world's thread only hands over pointers. Hashing and
// packing run on `pool`, and the writing on a thread of its own, in group commits.
//
// If the disk fails, it keeps what is unwritten and tries again.
class Journal {
 public:
  struct Health {
    uint64_t durable_tick = 0;
    double lag_seconds = 0;  // The age of the oldest change that is not on disk.
    size_t unsaved_bytes = 0;
    absl::Status error;
  };

  // `head` is what the file holds. Its newest checkpoint is of `checkpoint_tick`.
  Journal(std::string name, WorldFile file, v1::WorldHead head, uint64_t checkpoint_tick,
          const v1::WorldConfig& config, const Retention& retention, ThreadPool& pool);
  ~Journal();

  // For the world's thread.
  void Append(uint64_t tick, const PackedBatch& batch);
  // Holds hashing and packing until Ticked. A low priority is not enough: the kernel moves a step's
  // threads off any core that is busy, and the step then runs at the speed of one.
  void MakeWay() { stepping_ = true; }
  void Ticked(const WorldInstance& world);
  void SetPaused(bool paused);

  // How many batches have been appended, and whether that many are on disk.
  uint64_t batch_count() const;
  bool IsDurable(uint64_t count) const;

  // Commits now, and not at the next interval.
  void Hurry();
  // Calls `done` on any thread once `count` batches and the state of `tick` are on disk, or with
  // the reason why they never will be.
  void WhenDurable(uint64_t count, uint64_t tick, std::function<void(absl::Status)> done);

  // Whether the world should take a batch.
  absl::Status HasRoomFor(const v1::CommandBatch& batch, const ServerLimits& limits) const;
  Health health() const;

  // Writes all that is left and closes the file, once the world has stopped. `last` has the history
  // and the transfer.
  absl::Status Close(const v1::WorldHead& last, const State& state,
                     const absl::StatusOr<std::string>& snapshot);

 private:
  struct Waiter {
    bool IsMetBy(const v1::WorldHead& head) const {
      return head.batch_count() >= count && head.tick() >= tick;
    }

    uint64_t count;
    uint64_t tick;
    std::function<void(absl::Status)> done;
  };

  void NoteChange() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StopWriter();
  void Write();
  absl::Status Commit() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Store(const absl::StatusOr<PackedCheckpoint>& checkpoint);
  void Report(absl::Status& slot, const absl::Status& status) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string name_;
  const bool recording_;
  const uint64_t checkpoint_ticks_;
  const uint64_t hash_ticks_;
  const uint64_t retain_ticks_;
  ThreadPool& pool_;
  std::optional<WorldFile> file_;  // For the writer.
  std::atomic<bool> stepping_ = false;
  const GiveWay give_way_ = [this] { stepping_.wait(true); };

  mutable Mutex mutex_;
  std::condition_variable changed_;
  v1::WorldHead head_ ABSL_GUARDED_BY(mutex_);
  v1::WorldHead durable_ ABSL_GUARDED_BY(mutex_);
  std::vector<LoggedBatch> batches_ ABSL_GUARDED_BY(mutex_);
  size_t unsaved_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  Hashes hashes_ ABSL_GUARDED_BY(mutex_);
  std::optional<absl::StatusOr<PackedCheckpoint>> checkpoint_ ABSL_GUARDED_BY(mutex_);
  std::optional<Time> changed_since_ ABSL_GUARDED_BY(mutex_);  // What no commit has taken yet.
  std::optional<Time> unsaved_since_ ABSL_GUARDED_BY(mutex_);
  std::vector<Waiter> waiters_ ABSL_GUARDED_BY(mutex_);
  absl::Status commit_error_ ABSL_GUARDED_BY(mutex_);
  absl::Status checkpoint_error_ ABSL_GUARDED_BY(mutex_);

  uint64_t next_hash_tick_ ABSL_GUARDED_BY(mutex_);
  uint64_t next_checkpoint_tick_ ABSL_GUARDED_BY(mutex_);
  bool hashing_ ABSL_GUARDED_BY(mutex_) = false;
  bool packing_ ABSL_GUARDED_BY(mutex_) = false;
  bool hurried_ ABSL_GUARDED_BY(mutex_) = false;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread writer_;
};

}  // namespace throng::server
