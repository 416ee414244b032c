#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "host/feed.h"
#include "host/pacer.h"
#include "host/player_allowance.h"
#include "storage/journal.h"
#include "system/clock.h"
#include "system/mutex.h"
#include "system/random_id.h"
#include "system/thread_pool.h"
#include "throng/v1/simulation_service.pb.h"
#include "world/world_instance.h"

namespace throng::server {

v1::World Describe(const std::string& name, uint64_t epoch, const v1::WorldConfig& config,
                   const State& state);

// Gives a WorldInstance a thread and a clock. Any thread may call it. Every reply comes exactly
// once. While the world runs, none comes on its thread, which does nothing but apply commands and
// step. If that thread runs out of memory, the world stops as if told to, and `failure` says why.
class Runner {
 public:
  template <typename T>
  using Reply = std::function<void(absl::StatusOr<T>)>;
  using Published = std::shared_ptr<const Publication>;
  using Accepted = std::function<void(const v1::CommandResult&)>;

  // `feed` starts at the world's state. Without a journal, the world is only in memory.
  Runner(std::string name, WorldInstance world, bool paused, std::shared_ptr<Feed> feed,
         std::shared_ptr<Journal> journal, const ServerLimits& limits, Clock& clock,
         ThreadPool& pool);
  ~Runner();

  // Batches apply in the order of these calls. It is decoded and checked on the caller's thread. A
  // `player` has an allowance for each tick. `accepted` comes on the world's thread, before the
  // reply and before any tick that shows a new batch is published, and must be quick.
  void Submit(v1::CommandBatch message, Reply<v1::CommandResult> reply,
              const std::string& player = "", Accepted accepted = nullptr);
  // It stops early once `abandoned` says so.
  void Step(const v1::StepRequest& request, Reply<Published> reply,
            std::function<bool()> abandoned = nullptr);
  void SetPaused(bool paused, Reply<Published> reply);
  void Save(Reply<Checkpoint> reply);
  void ListScheduled(v1::ListScheduledRequest request, Reply<v1::ListScheduledResponse> reply);
  // It replies once all that it lists is on disk.
  void ListDepartures(v1::ListDeparturesRequest request, Reply<v1::ListDeparturesResponse> reply);
  // If it runs on its own clock and has pending batches, it ticks now.
  void TickIfPending(Reply<Published> reply);

  // Starts WorldConfig.idle_timeout_seconds again.
  void NoteUse() { last_use_ = clock_.Now(); }
  // Whether that time has passed. Call it every so often, so that it notices open streams.
  bool LooksIdle();
  // Makes it refuse all further travel with `reason`, so that it can be deleted without losing
  // agents on their way in or out. It fails if a departure is open, or `only_if_idle` and it is
  // not.
  absl::Status Seal(const absl::Status& reason, bool only_if_idle);

  // Ends the thread. What is waiting, and all that comes later, fails with `reason`.
  void Stop(const absl::Status& reason);

  // Why it broke down, after which its state is not to be trusted.
  absl::Status failure() const;

  // Once it has stopped, what another server or a later start needs to go on from here.
  v1::WorldHead LastHead() const;
  Checkpoint LastCheckpoint() const { return world_.Save(); }

  // Answers on the caller's thread.
  v1::World Describe(const Publication& publication) const;

  const std::string& name() const { return name_; }
  const std::shared_ptr<Feed>& feed() const { return feed_; }
  const std::shared_ptr<const RedirectTable>& redirects() const { return redirects_; }
  // Null without storage, and once it has stopped.
  std::shared_ptr<Journal> journal() const;
  const v1::WorldConfig& config() const { return config_; }

 private:
  // Gets OK on the world's thread, or on any thread, the reason why it will never run.
  using Job = std::function<void(const absl::Status&)>;

  // A caller who waits for the tick that applies a batch.
  struct Waiter {
    v1::CommandResult result;
    Reply<v1::CommandResult> reply;
    bool wants_durable;
    bool names_tick;
    uint64_t batch_count;  // It is durable once the journal has stored this many.
  };

  struct StepOrder {
    v1::StepRequest request;
    Reply<Published> reply;
    std::function<bool()> abandoned;
    std::optional<uint64_t> last_tick;  // Known once it is first in line.
  };

  enum class Haste : uint8_t { kAtOnce, kByNextTick };

  void Enqueue(Job job, Haste haste = Haste::kAtOnce);
  // Calls `work()` on the world's thread, and answers with what it returns.
  template <typename T, typename Work>
  void Ask(Reply<T> reply, Work work);
  void Run();
  void Loop();
  void FailAll();
  bool running() const { return !paused_ && !config_.manual_step(); }
  void Accept(const Batch& batch, const std::string& player, const Accepted& accepted,
              const Reply<v1::CommandResult>& reply);
  // Makes it durable, and fills in what only the server knows.
  absl::Status PrepareTravel(v1::CommandBatch& batch) const;
  Outcome SubmitTravel(const Batch& batch);
  void AnswerWithDepartures(const v1::ListDeparturesRequest& request,
                            const Reply<v1::ListDeparturesResponse>& reply);
  void AddWaiter(const v1::CommandBatch& batch, Waiter waiter);
  void AdvanceStepOrder();
  void Tick(bool on_clock);
  void NotePlayed();
  void WakeStreams();
  void AnswerWaiters();
  void AnswerWaiter(Waiter waiter);
  template <typename T>
  void AnswerWhenDurable(Reply<T> reply, T value, uint64_t batch_count, uint64_t tick);
  void Warn(const std::string& message);
  void FlushReplies();

  template <typename T>
  void Answer(Reply<T> reply, std::type_identity_t<absl::StatusOr<T>> value);

  const std::string name_;
  const v1::WorldConfig config_;
  const ServerLimits limits_;
  Clock& clock_;
  ThreadPool& pool_;
  const std::shared_ptr<Feed> feed_;
  std::atomic<bool> paused_;
  std::atomic<size_t> memory_bytes_;
  std::atomic<Time> last_use_ = clock_.Now();
  const std::shared_ptr<const RedirectTable> redirects_;
  // Of its tickets. An epoch would not do, since a copy of a world's file has the same one.
  const uint64_t origin_ = RandomId();

  mutable Mutex mutex_;
  // Changes only once the world's thread has ended, so only other threads need the lock for it.
  std::shared_ptr<Journal> journal_;
  std::condition_variable wake_;
  std::deque<Job> inbox_ ABSL_GUARDED_BY(mutex_);
  QueueSize inbox_size_ ABSL_GUARDED_BY(mutex_);
  absl::Status stopped_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  bool gathering_ ABSL_GUARDED_BY(mutex_) = false;  // It will soon look at the inbox unasked.
  bool joined_ ABSL_GUARDED_BY(mutex_) = false;

  // Held through each step of travel, so that Seal need not wait for a tick.
  Mutex travel_mutex_;
  absl::Status sealed_ ABSL_GUARDED_BY(travel_mutex_);
  size_t open_departures_ ABSL_GUARDED_BY(travel_mutex_) = 0;

  // For the world's thread alone.
  WorldInstance world_;
  Pacer pacer_;
  std::deque<Job> jobs_;  // Taken from the inbox. The first may be running.
  PlayerAllowance allowance_;
  std::multimap<BatchName, Waiter> waiters_;
  uint64_t durable_tick_ = 0;        // The first state that includes every durable batch so far.
  uint64_t travel_batch_count_ = 0;  // Of the journal, after the last batch with travel.
  std::deque<StepOrder> step_orders_;
  std::vector<std::function<void()>> replies_;
  std::optional<Time> last_warning_;

  std::future<void> thread_;
};

template <typename T>
void Runner::Answer(Reply<T> reply, std::type_identity_t<absl::StatusOr<T>> value) {
  replies_.push_back(
      [reply = std::move(reply), value = std::move(value)]() mutable { reply(std::move(value)); });
}

template <typename T>
void Runner::AnswerWhenDurable(Reply<T> reply, T value, uint64_t batch_count, uint64_t tick) {
  journal_->WhenDurable(
      batch_count, tick,
      [&pool = pool_, reply = std::move(reply),
       value = std::move(value)](const absl::Status& status) {
        pool.Post([=] { reply(status.ok() ? absl::StatusOr<T>(value) : status); });
      });
}

}  // namespace throng::server
