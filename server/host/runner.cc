#include "host/runner.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "system/log.h"
#include "throng/proto/errors.h"
#include "world/commands.h"
#include "world/queries.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// A world in trouble is so at every tick.
constexpr std::chrono::seconds kWarningInterval{5};

uint32_t TicksOf(const v1::StepRequest& request) {
  return request.has_ticks() ? request.ticks() : 1;
}

bool SameBatch(const Batch& a, const Batch& b) {
  return a == b || (!a->client_id().empty() && a->client_id() == b->client_id() &&
                    a->sequence() == b->sequence());
}

}  // namespace

Runner::Runner(std::string name, World world, bool paused, std::shared_ptr<Feed> feed,
               std::shared_ptr<Journal> journal, const ServerLimits& limits, Clock& clock,
               ThreadPool& pool)
    : name_(std::move(name)),
      config_(world.config()),
      limits_(limits),
      clock_(clock),
      pool_(pool),
      feed_(std::move(feed)),
      paused_(paused && !config_.manual_step()),
      journal_(std::move(journal)),
      world_(std::move(world)),
      pacer_(config_.tick_rate(), limits.max_catch_up_ticks) {
  feed_->SetPaused(paused_);
  pacer_.Start(clock_.Now());
  thread_ = std::thread(&Runner::Loop, this);
}

Runner::~Runner() { Stop(absl::CancelledError("the world has stopped")); }

void Runner::Stop(const absl::Status& reason) {
  {
    const std::lock_guard lock(mutex_);
    if (!stopped_.ok()) return;
    stopped_ = reason;
  }
  wake_.notify_one();
  thread_.join();
  for (const Job& job : std::exchange(inbox_, {})) job(reason);
  for (const Waiter& waiter : std::exchange(waiters_, {})) waiter.reply(reason);
  for (const StepOrder& order : std::exchange(step_orders_, {})) order.reply(reason);
  feed_->Close(reason);
  feed_->WakeListeners();
  std::shared_ptr<Journal> journal;
  const std::lock_guard lock(mutex_);
  journal.swap(journal_);
}

std::shared_ptr<Journal> Runner::journal() const {
  const std::lock_guard lock(mutex_);
  return journal_;
}

v1::WorldHead Runner::LastHead() const {
  v1::WorldHead head;
  head.set_epoch(feed_->epoch());
  head.set_tick(world_.state().tick());
  head.set_paused(paused_);
  head.set_closed(true);
  *head.mutable_history() = feed_->SaveHistory();
  return head;
}

void Runner::Enqueue(Job job) {
  std::unique_lock lock(mutex_);
  if (const absl::Status reason = stopped_; !reason.ok()) {
    lock.unlock();
    return job(reason);
  }
  inbox_.push_back(std::move(job));
  lock.unlock();
  wake_.notify_one();
}

template <typename T>
void Runner::Answer(Reply<T> reply, std::type_identity_t<absl::StatusOr<T>> value) {
  replies_.push_back(
      [reply = std::move(reply), value = std::move(value)]() mutable { reply(std::move(value)); });
}

void Runner::FlushReplies() {
  if (replies_.empty()) return;
  pool_.Post([replies = std::exchange(replies_, {})] {
    for (const auto& reply : replies) reply();
  });
}

void Runner::Submit(Batch batch, Reply<v1::CommandResult> reply, const std::string& player) {
  if (absl::Status status = CheckBatch(*batch, limits_); !status.ok())
    return reply(std::move(status));
  const size_t count = CommandCount(batch->commands());
  absl::Status room = CheckLimit("the number of commands yet to show", commands_in_inbox_ += count,
                                 "max_queued_commands", limits_.max_queued_commands);
  if (!room.ok()) {
    commands_in_inbox_ -= count;
    return reply(std::move(room));
  }
  Enqueue([this, count, player, batch = std::move(batch),
           reply = std::move(reply)](const absl::Status& status) {
    commands_in_inbox_ -= count;
    if (!status.ok()) return reply(status);
    const absl::Status allowed = Charge(player, *batch);
    allowed.ok() ? Accept(batch, reply) : Answer(reply, allowed);
  });
}

void Runner::Step(const v1::StepRequest& request, Reply<Published> reply) {
  absl::Status allowed =
      CheckLimit("ticks", TicksOf(request), "max_step_ticks", limits_.max_step_ticks);
  if (!allowed.ok()) return reply(std::move(allowed));
  Enqueue([this, request, reply = std::move(reply)](const absl::Status& status) {
    if (!status.ok()) return reply(status);
    if (running()) {
      return Answer(reply,
                    absl::FailedPreconditionError(
                        "the world runs on its own clock: pause it, or make it with manual_step"));
    }
    step_orders_.push_back({request, reply});
  });
}

void Runner::SetPaused(bool paused, Reply<Published> reply) {
  if (config_.manual_step()) {
    return reply(
        absl::FailedPreconditionError("paused is set, but a manual_step world has no clock"));
  }
  Enqueue([this, paused, reply = std::move(reply)](const absl::Status& status) {
    if (!status.ok()) return reply(status);
    if (paused_.exchange(paused) && !paused) pacer_.Start(clock_.Now());
    feed_->SetPaused(paused);
    if (journal_ != nullptr) journal_->SetPaused(paused);
    WakeStreams();
    AnswerWaiters();
    Answer(reply, feed_->Latest());
  });
}

void Runner::Save(Reply<Checkpoint> reply) {
  Enqueue([this, reply = std::move(reply)](const absl::Status& status) {
    status.ok() ? Answer(reply, world_.Save()) : reply(status);
  });
}

void Runner::Loop() {
  pthread_setname_np(pthread_self(), "world");
  std::vector<Job> jobs;
  for (;;) {
    {
      std::unique_lock lock(mutex_);
      while (stopped_.ok() && inbox_.empty() && step_orders_.empty()) {
        if (!running()) {
          wake_.wait(lock);
        } else if (clock_.Now() < pacer_.due()) {
          clock_.WaitUntil(wake_, lock, pacer_.due());
        } else {
          break;
        }
      }
      if (!stopped_.ok()) return;
      jobs.swap(inbox_);
    }
    for (const Job& job : jobs) job(absl::OkStatus());
    jobs.clear();
    FlushReplies();
    if (!step_orders_.empty()) {
      AdvanceStepOrder();
    } else if (running() && clock_.Now() >= pacer_.due()) {
      Tick(/*on_clock=*/true);
    }
    FlushReplies();
  }
}

// Players together get half the queue, so that they cannot lock the authority out of a paused
// world.
absl::Status Runner::Charge(const std::string& player, const v1::CommandBatch& batch) {
  if (player.empty() || world_.HasSeen(batch)) return absl::OkStatus();
  const size_t bytes = player_bytes_[player] + std::max<size_t>(batch.ByteSizeLong(), 16);
  const size_t commands = player_commands_ + std::max<size_t>(CommandCount(batch.commands()), 1);
  THRONG_RETURN_IF_ERROR(CheckLimit("the player's bytes in this tick", bytes, "max_guest_bytes",
                                    limits_.max_guest_bytes));
  THRONG_RETURN_IF_ERROR(CheckLimit("the players' commands in this tick", commands,
                                    "half of max_queued_commands",
                                    limits_.max_queued_commands / 2));
  player_bytes_[player] = bytes;
  player_commands_ = commands;
  return absl::OkStatus();
}

void Runner::Accept(const Batch& batch, const Reply<v1::CommandResult>& reply) {
  if (journal_ == nullptr && batch->durable()) {
    return Answer(
        reply, absl::FailedPreconditionError("durable is set, but the server has no --data-dir"));
  }
  // A resent batch has been applied, so it must not be told that it was refused.
  const absl::Status room = journal_ == nullptr || world_.HasSeen(*batch)
                                ? absl::OkStatus()
                                : journal_->HasRoomFor(*batch, limits_);
  Outcome outcome = room.ok() ? world_.Submit(batch) : room;
  NotePlayed();
  if (!outcome.ok()) return Answer(reply, outcome.status());
  if (!outcome->duplicate()) {
    feed_->meters().batches.Increment();
    if (journal_ != nullptr) journal_->Append(world_.state().tick(), batch);
  }
  if (batch->durable()) journal_->Hurry();
  const bool shown = outcome->applied_tick() < world_.state().tick();
  waiters_.push_back(
      {batch, *std::move(outcome), reply, journal_ != nullptr ? journal_->batch_count() : 0});
  if (shown || !running()) AnswerWaiters();
}

// One tick at a time, so that a long order holds up neither commands nor a stop.
void Runner::AdvanceStepOrder() {
  StepOrder& order = step_orders_.front();
  const uint64_t tick = world_.state().tick();
  if (!order.last_tick) {
    const uint64_t first = order.request.has_expected_tick() ? order.request.expected_tick() : tick;
    order.last_tick = first + TicksOf(order.request);
    if (first > tick || (tick != first && tick != order.last_tick)) {
      Answer(order.reply, absl::FailedPreconditionError(absl::StrFormat(
                              "expected_tick is %d, but the world is at %d", first, tick)));
      return step_orders_.pop_front();
    }
  }
  if (tick < order.last_tick) Tick(/*on_clock=*/false);
  if (world_.state().tick() < order.last_tick) return;
  Answer(order.reply, feed_->Latest());
  step_orders_.pop_front();
}

void Runner::Tick(bool on_clock) {
  const Time start = clock_.Now();
  // Without pauses between ticks, work that waited for one would never be done.
  if (journal_ != nullptr && on_clock && !pacer_.behind()) journal_->MakeWay();
  world_.Step();
  player_bytes_.clear();
  player_commands_ = 0;
  if (journal_ != nullptr) journal_->Ticked(world_);
  const Time end = clock_.Now();
  const double lost_before = pacer_.lost_seconds();
  if (on_clock) pacer_.Ticked(end);

  v1::TickStats stats;
  stats.set_step_ms(std::chrono::duration<float, std::milli>(end - start).count());
  stats.set_late_ticks(pacer_.late_ticks());
  stats.set_lost_seconds(pacer_.lost_seconds());
  stats.set_awaiting_routes(world_.state().awaiting_routes());
  stats.set_piled_up(world_.state().piled_up());
  if (stats.lost_seconds() > lost_before) {
    Warn(absl::StrFormat("it is overloaded, and %.1f s behind the clock", stats.lost_seconds()));
  }
  if (stats.piled_up()) Warn(kPiledUp);
  feed_->Publish({world_.timeline(), std::move(stats)}, world_.TakeDespawned());
  feed_->meters().tick_seconds.Observe(std::chrono::duration<double>(end - start).count());
  NotePlayed();
  AnswerWaiters();
  WakeStreams();
}

void Runner::WakeStreams() {
  replies_.emplace_back([feed = feed_] { feed->WakeListeners(); });
}

// Those who wait for a batch that named its tick learn the outcome. If none does, the log does.
void Runner::NotePlayed() {
  for (const World::Played& played : world_.TakePlayed()) {
    bool heard = false;
    std::erase_if(waiters_, [&](Waiter& waiter) {
      if (played.batch == nullptr || !SameBatch(waiter.batch, played.batch)) return false;
      heard = true;
      if (!played.outcome.ok()) {
        Answer(waiter.reply, played.outcome);
        return true;
      }
      const bool duplicate = waiter.result.duplicate();
      waiter.result = *played.outcome;
      waiter.result.set_duplicate(duplicate);
      return false;
    });
    if (!heard && !played.outcome.ok()) {
      Warn(absl::StrCat("a scheduled batch was refused: ", played.outcome.status().message()));
    }
  }
}

void Runner::AnswerWaiters() {
  const uint64_t tick = world_.state().tick();
  std::erase_if(waiters_, [&](Waiter& waiter) {
    if (running() && waiter.result.applied_tick() >= tick) return false;
    waiter.result.set_epoch(feed_->epoch());
    waiter.result.set_tick(tick);
    waiter.result.set_durable(journal_ != nullptr && journal_->IsDurable(waiter.batch_count));
    if (waiter.batch->durable() && !waiter.result.durable()) {
      AnswerWhenDurable(std::move(waiter));
    } else {
      Answer(std::move(waiter.reply), std::move(waiter.result));
    }
    return true;
  });
}

void Runner::AnswerWhenDurable(Waiter waiter) {
  waiter.result.set_durable(true);
  journal_->WhenDurable(waiter.batch_count,
                        [&pool = pool_, reply = std::move(waiter.reply),
                         result = std::move(waiter.result)](const absl::Status& status) {
                          pool.Post([=] { reply(status.ok() ? Outcome(result) : status); });
                        });
}

void Runner::Warn(const std::string& message) {
  const Time now = clock_.Now();
  if (last_warning_ && now < *last_warning_ + kWarningInterval) return;
  last_warning_ = now;
  LogWarning(absl::StrFormat("world %s at tick %d: %s", name_, world_.state().tick(), message));
}

absl::StatusOr<v1::QueryBatchResult> Runner::Query(const v1::QueryBatch& batch) const {
  absl::StatusOr<v1::QueryBatchResult> result =
      server::Answer(batch, feed_->Latest()->timeline, limits_);
  if (result.ok()) result->set_epoch(feed_->epoch());
  return result;
}

v1::World Runner::Describe(const Publication& publication) const {
  v1::World world = server::Describe(name_, feed_->epoch(), config_, publication.state());
  world.set_paused(paused_);
  *world.mutable_stats() = publication.stats;
  if (const std::shared_ptr<Journal> storing = journal()) {
    const Journal::Health health = storing->health();
    world.mutable_storage()->set_durable_tick(health.durable_tick);
    world.mutable_storage()->set_error(std::string(health.error.message()));
  }
  return world;
}

v1::World Describe(const std::string& name, uint64_t epoch, const v1::WorldConfig& config,
                   const State& state) {
  v1::World world;
  world.set_name(name);
  world.set_epoch(epoch);
  world.set_tick(state.tick());
  world.set_agent_count(state.agent_count());
  world.set_obstacle_count(state.obstacles()->size());
  *world.mutable_config() = config;
  ToProto(state.settings(), *world.mutable_config()->mutable_settings());
  ToProto(state.settings_in_force(), *world.mutable_settings_in_force());
  return world;
}

}  // namespace throng::server
