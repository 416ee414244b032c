#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "host/feed.h"
#include "host/pacer.h"
#include "storage/journal.h"
#include "system/clock.h"
#include "system/thread_pool.h"
#include "throng/v1/simulation_service.pb.h"
#include "world/world.h"

namespace throng::server {

v1::World Describe(const std::string& name, uint64_t epoch, const v1::WorldConfig& config,
                   const State& state);

// Gives a World a thread and a clock. Any thread may call it. Every reply comes exactly once, and
// never on the world's thread, which does nothing but apply commands and step.
class Runner {
 public:
  template <typename T>
  using Reply = std::function<void(absl::StatusOr<T>)>;
  using Published = std::shared_ptr<const Publication>;

  // `feed` starts at the world's state. Without a journal, the world is only in memory.
  Runner(std::string name, World world, bool paused, std::shared_ptr<Feed> feed,
         std::shared_ptr<Journal> journal, const ServerLimits& limits, Clock& clock,
         ThreadPool& pool);
  ~Runner();

  // Batches apply in the order of these calls. The checks run on the caller's thread. A `player`
  // has an allowance for each tick.
  void Submit(Batch batch, Reply<v1::CommandResult> reply, const std::string& player = "");
  void Step(const v1::StepRequest& request, Reply<Published> reply);
  void SetPaused(bool paused, Reply<Published> reply);
  void Save(Reply<Checkpoint> reply);

  // Ends the thread. What is waiting, and all that comes later, fails with `reason`.
  void Stop(const absl::Status& reason);

  // Once it has stopped, what another server or a later start needs to go on from here.
  v1::WorldHead LastHead() const;
  Checkpoint LastCheckpoint() const { return world_.Save(); }

  // Answers on the caller's thread.
  absl::StatusOr<v1::QueryBatchResult> Query(const v1::QueryBatch& batch) const;
  v1::World Describe(const Publication& publication) const;

  const std::shared_ptr<Feed>& feed() const { return feed_; }
  // Null without storage, and once it has stopped.
  std::shared_ptr<Journal> journal() const;
  const v1::WorldConfig& config() const { return config_; }

 private:
  // Gets OK on the world's thread, or on any thread, the reason why it will never run.
  using Job = std::function<void(const absl::Status&)>;

  struct Waiter {
    Batch batch;
    v1::CommandResult result;
    Reply<v1::CommandResult> reply;
    uint64_t batch_count;  // It is durable once the journal has stored this many.
  };

  struct StepOrder {
    v1::StepRequest request;
    Reply<Published> reply;
    std::optional<uint64_t> last_tick;  // Known once it is first in line.
  };

  void Enqueue(Job job);
  void Loop();
  bool running() const { return !paused_ && !config_.manual_step(); }
  absl::Status Charge(const std::string& player, const v1::CommandBatch& batch);
  void Accept(const Batch& batch, const Reply<v1::CommandResult>& reply);
  void AdvanceStepOrder();
  void Tick(bool on_clock);
  void NotePlayed();
  void WakeStreams();
  void AnswerWaiters();
  void AnswerWhenDurable(Waiter waiter);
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
  std::atomic<size_t> commands_in_inbox_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<Journal> journal_;  // Changes only once the thread has ended.
  std::condition_variable wake_;
  std::vector<Job> inbox_;
  absl::Status stopped_;

  // For the world's thread alone.
  World world_;
  Pacer pacer_;
  absl::flat_hash_map<std::string, size_t> player_bytes_;  // Since the last tick.
  size_t player_commands_ = 0;
  std::vector<Waiter> waiters_;
  std::deque<StepOrder> step_orders_;
  std::vector<std::function<void()>> replies_;
  std::optional<Time> last_warning_;

  std::thread thread_;
};

}  // namespace throng::server
