#include "storage/journal.h"

#include <cmath>
#include <utility>

#include "system/guarded.h"
#include "system/log.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// With the time that a commit takes, this keeps the file within a second of the world.
constexpr std::chrono::milliseconds kCommitInterval{400};

// What a batch takes in memory besides its bytes.
constexpr size_t kBatchOverhead = 128;

uint64_t TicksIn(double seconds, const v1::WorldConfig& config) {
  return static_cast<uint64_t>(std::llround(seconds * config.tick_rate()));
}

}  // namespace

Journal::Journal(std::string name, WorldFile file, v1::WorldHead head, uint64_t checkpoint_tick,
                 const v1::WorldConfig& config, const Retention& retention, ThreadPool& pool)
    : name_(std::move(name)),
      recording_(config.record()),
      checkpoint_ticks_(TicksIn(retention.checkpoint_seconds, config)),
      hash_ticks_(TicksIn(retention.hash_seconds, config)),
      retain_ticks_(TicksIn(retention.retain_seconds, config)),
      pool_(pool),
      file_(std::move(file)),
      head_(std::move(head)),
      durable_(head_),
      next_hash_tick_(head_.tick()),
      next_checkpoint_tick_(checkpoint_tick + checkpoint_ticks_),
      writer_(&Journal::Write, this) {}

Journal::~Journal() {
  StopWriter();
  for (const Waiter& waiter : waiters_) {
    waiter.done(absl::UnavailableError("the world stopped before the batch was on disk"));
  }
}

void Journal::StopWriter() {
  // A step that broke down never said that it had ended.
  stepping_ = false;
  stepping_.notify_all();
  {
    MutexLock lock(mutex_);
    stopping_ = true;
    changed_.notify_all();
    while (hashing_ || packing_) changed_.wait(lock);
  }
  if (writer_.joinable()) writer_.join();
}

void Journal::NoteChange() {
  if (changed_since_) return;
  changed_since_ = RealTime();
  unsaved_since_ = unsaved_since_.value_or(*changed_since_);
  changed_.notify_all();
}

void Journal::Append(uint64_t tick, const PackedBatch& batch) {
  const size_t bytes = batch.wire->size() + kBatchOverhead;
  const MutexLock lock(mutex_);
  head_.set_batch_count(head_.batch_count() + 1);
  batches_.push_back({head_.batch_count(), tick, batch.wire});
  unsaved_bytes_ += bytes;
  NoteChange();
}

// A job holds a state, so a world that outruns the pool skips hashes and checkpoints.
void Journal::Ticked(const WorldInstance& world) {
  stepping_ = false;
  stepping_.notify_all();
  const uint64_t tick = world.state().tick();
  const MutexLock lock(mutex_);
  head_.set_tick(tick);
  NoteChange();
  if (tick >= next_checkpoint_tick_ && !packing_ && !checkpoint_) {
    next_checkpoint_tick_ = tick + checkpoint_ticks_;
    pool_.Post([this, mark = Mark{tick, head_.batch_count()}, checkpoint = world.Save()] {
      auto packed = Guarded(
          [&] { return PackedCheckpoint::Of(mark, checkpoint.Encode(give_way_), give_way_); });
      const MutexLock done(mutex_);
      checkpoint_ = std::move(packed);
      packing_ = false;
      hurried_ = true;
      NoteChange();
      changed_.notify_all();
    });
    // Not before, since saving can throw, and only the job clears it.
    packing_ = true;
  }
  if (tick >= next_hash_tick_ && !hashing_ && commit_error_.ok()) {
    next_hash_tick_ = tick + hash_ticks_;
    pool_.Post([this, state = world.state()] {
      const auto hash = Guarded([&] { return absl::StatusOr<uint64_t>(state.Hash(give_way_)); });
      const MutexLock done(mutex_);
      if (hash.ok()) hashes_[state.tick()] = *hash;
      hashing_ = false;
      NoteChange();
      if (stopping_) changed_.notify_all();
    });
    hashing_ = true;
  }
}

void Journal::SetPaused(bool paused) {
  const MutexLock lock(mutex_);
  head_.set_paused(paused);
  hurried_ = true;
  NoteChange();
  changed_.notify_all();
}

uint64_t Journal::batch_count() const {
  const MutexLock lock(mutex_);
  return head_.batch_count();
}

bool Journal::IsDurable(uint64_t count) const {
  const MutexLock lock(mutex_);
  return durable_.batch_count() >= count;
}

void Journal::Hurry() {
  const MutexLock lock(mutex_);
  if (!std::exchange(hurried_, true)) changed_.notify_all();
}

void Journal::WhenDurable(uint64_t count, uint64_t tick, std::function<void(absl::Status)> done) {
  Waiter waiter{count, tick, std::move(done)};
  MutexLock lock(mutex_);
  if (!waiter.IsMetBy(durable_)) {
    waiters_.push_back(std::move(waiter));
    if (!std::exchange(hurried_, true)) changed_.notify_all();
    return;
  }
  lock.Unlock();
  waiter.done(absl::OkStatus());
}

absl::Status Journal::HasRoomFor(const v1::CommandBatch& batch, const ServerLimits& limits) const {
  const MutexLock lock(mutex_);
  if (batch.durable() && !commit_error_.ok()) {
    return absl::ResourceExhaustedError(
        absl::StrCat("durable is set, but the world cannot be stored: ", commit_error_.message()));
  }
  return CheckLimit("the bytes of commands yet to be stored", unsaved_bytes_, "max_unsaved_bytes",
                    limits.max_unsaved_bytes);
}

Journal::Health Journal::health() const {
  const MutexLock lock(mutex_);
  const Time now = RealTime();
  return {durable_.tick(),
          std::chrono::duration<double>(now - unsaved_since_.value_or(now)).count(), unsaved_bytes_,
          commit_error_.ok() ? checkpoint_error_ : commit_error_};
}

void Journal::Write() {
  BecomeBackgroundThread("storage");
  MutexLock lock(mutex_);
  for (;;) {
    while (!stopping_ && !changed_since_) changed_.wait(lock);
    const Time due = changed_since_.value_or(RealTime()) + kCommitInterval;
    while (!stopping_ && !(hurried_ && commit_error_.ok()) && RealTime() < due)
      changed_.wait_until(lock, due);
    if (stopping_) return;
    // A checkpoint goes in after the batches that it includes, and alone, so that a disk with no
    // room for it can still take those.
    const auto checkpoint = std::exchange(checkpoint_, std::nullopt);
    if (!Commit().ok() || !checkpoint) continue;
    lock.Unlock();
    const absl::Status status = Store(*checkpoint);
    lock.Lock();
    Report(checkpoint_error_, status);
  }
}

absl::Status Journal::Commit() {
  std::vector<LoggedBatch> batches = std::exchange(batches_, {});
  Hashes hashes = std::exchange(hashes_, {});
  const v1::WorldHead head = head_;
  const size_t bytes = unsaved_bytes_;
  changed_since_.reset();
  hurried_ = false;
  absl::Status status;
  {
    const MutexUnlock unlocked(mutex_);
    status = file_->Commit(head, batches, hashes);
    if (status.ok()) batches.clear();
  }

  Report(commit_error_, status);
  if (!status.ok()) {
    batches.insert(batches.end(), batches_.begin(), batches_.end());
    batches_.swap(batches);
    hashes_.merge(hashes);
    changed_since_ = RealTime();
    return status;
  }
  durable_ = head;
  unsaved_bytes_ -= bytes;
  unsaved_since_ = changed_since_;
  std::vector<std::function<void(absl::Status)>> ready;
  std::erase_if(waiters_, [&](Waiter& waiter) {
    if (waiter.IsMetBy(head)) ready.push_back(std::move(waiter.done));
    return waiter.IsMetBy(head);
  });
  const MutexUnlock unlocked(mutex_);
  for (const auto& done : ready) done(absl::OkStatus());
  return status;
}

absl::Status Journal::Store(const absl::StatusOr<PackedCheckpoint>& checkpoint) {
  THRONG_RETURN_IF_ERROR(checkpoint.status());
  const uint64_t tick = checkpoint->mark.tick;
  return file_->AddCheckpoint(*checkpoint, tick - std::min(tick, retain_ticks_), recording_);
}

void Journal::Report(absl::Status& slot, const absl::Status& status) {
  const char* what = &slot == &commit_error_ ? "its commands" : "a checkpoint";
  if (slot.ok() && !status.ok()) {
    LogError(absl::StrFormat("world %s cannot store %s: %s", name_, what, status.message()));
  } else if (!slot.ok() && status.ok()) {
    LogInfo(absl::StrFormat("world %s has stored %s again", name_, what));
  }
  slot = status;
}

absl::Status Journal::Close(const v1::WorldHead& last, const State& state,
                            const absl::StatusOr<std::string>& snapshot) {
  StopWriter();
  const uint64_t hash = state.Hash();
  MutexLock lock(mutex_);
  const Mark mark{state.tick(), head_.batch_count()};
  head_ = last;
  head_.set_batch_count(mark.batch_count);
  hashes_[mark.tick] = hash;
  THRONG_RETURN_IF_ERROR(Commit());
  lock.Unlock();
  // The file is whole without these.
  absl::Status tidied = Store(PackedCheckpoint::Of(mark, snapshot));
  tidied.Update(file_->Consolidate());
  file_.reset();
  lock.Lock();
  Report(checkpoint_error_, tidied);
  return absl::OkStatus();
}

}  // namespace throng::server
