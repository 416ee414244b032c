#include "host/runner.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "system/guarded.h"
#include "system/log.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// A world in trouble is so at every tick.
constexpr std::chrono::seconds kWarningInterval{5};

constexpr std::chrono::milliseconds kLongestTurn{100};
// Batches that come in quick succession wait up to this long to be taken together, since waking the
// world's thread costs more than a small one does. None misses a tick by it.
constexpr std::chrono::milliseconds kGatherTime{8};
// A tick that keeps a stop waiting for longer is dropped.
constexpr std::chrono::seconds kStopPatience{1};

uint32_t TicksOf(const v1::StepRequest& request) {
  return request.has_ticks() ? request.ticks() : 1;
}

// A job that throws is told so, and may have answered already.
template <typename T>
Runner::Reply<T> Once(Runner::Reply<T> reply) {
  const auto held = std::make_shared<std::pair<std::atomic_flag, Runner::Reply<T>>>();
  held->second = std::move(reply);
  return [held](absl::StatusOr<T> value) {
    if (!held->first.test_and_set()) held->second(std::move(value));
  };
}

}  // namespace

Runner::Runner(std::string name, WorldInstance world, bool paused, std::shared_ptr<Feed> feed,
               std::shared_ptr<Journal> journal, const ServerLimits& limits, Clock& clock,
               ThreadPool& pool)
    : name_(std::move(name)),
      config_(world.config()),
      limits_(limits),
      clock_(clock),
      pool_(pool),
      feed_(std::move(feed)),
      paused_(paused && !config_.manual_step()),
      memory_bytes_(world.memory_bytes()),
      redirects_(world.travel().redirects()),
      journal_(std::move(journal)),
      open_departures_(world.travel().open_count()),
      world_(std::move(world)),
      pacer_(config_.tick_rate(), limits.max_catch_up_ticks),
      allowance_(limits, config_.tick_rate()) {
  feed_->SetPaused(paused_);
  pacer_.Start(clock_.Now());
  thread_ = std::async(std::launch::async, &Runner::Run, this);
}

Runner::~Runner() { Stop(absl::CancelledError("the world has stopped")); }

void Runner::Stop(const absl::Status& reason) {
  {
    const MutexLock lock(mutex_);
    if (std::exchange(joined_, true)) return;
    stopped_.Update(reason);
  }
  wake_.notify_one();
  if (thread_.wait_for(kStopPatience) == std::future_status::timeout) world_.Interrupt();
  thread_.wait();
  FailAll();
  // Freed after the lock is released.
  std::shared_ptr<Journal> journal;
  const MutexLock lock(mutex_);
  journal.swap(journal_);
}

// It has stopped, so nothing enters the inbox any more.
void Runner::FailAll() {
  MutexLock lock(mutex_);
  const absl::Status reason = stopped_;
  const std::deque<Job> inbox = std::exchange(inbox_, {});
  lock.Unlock();
  for (const auto& reply : std::exchange(replies_, {})) reply();
  for (const Job& job : std::exchange(jobs_, {})) job(reason);
  for (const Job& job : inbox) job(reason);
  for (const auto& [name, waiter] : std::exchange(waiters_, {})) waiter.reply(reason);
  for (const StepOrder& order : std::exchange(step_orders_, {})) order.reply(reason);
  feed_->Close(reason);
  feed_->WakeListeners();
}

absl::Status Runner::failure() const {
  const MutexLock lock(mutex_);
  return failure_;
}

std::shared_ptr<Journal> Runner::journal() const {
  const MutexLock lock(mutex_);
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

void Runner::Enqueue(Job job, Haste haste) {
  MutexLock lock(mutex_);
  if (const absl::Status reason = stopped_; !reason.ok()) {
    lock.Unlock();
    return job(reason);
  }
  inbox_.push_back(std::move(job));
  if (gathering_ && haste == Haste::kByNextTick) return;
  lock.Unlock();
  wake_.notify_one();
}

void Runner::FlushReplies() {
  if (replies_.empty()) return;
  pool_.Post([replies = std::exchange(replies_, {})] {
    for (const auto& reply : replies) reply();
  });
}

template <typename T, typename Work>
void Runner::Ask(Reply<T> reply, Work work) {
  Enqueue([this, work, reply = Once(std::move(reply))](const absl::Status& status) {
    status.ok() ? Answer(reply, work()) : reply(status);
  });
}

void Runner::Submit(v1::CommandBatch message, Reply<v1::CommandResult> reply,
                    const std::string& player, Accepted accepted) {
  NoteUse();
  if (absl::Status travel = PrepareTravel(message); !travel.ok()) return reply(std::move(travel));
  absl::StatusOr<Batch> batch = Guarded([&] { return Batch::Decode(std::move(message), limits_); });
  absl::Status status = batch.status();
  if (status.ok()) {
    const QueueSize size = batch->packed.size();
    const MutexLock lock(mutex_);
    status = inbox_size_.CheckRoom(size, "commands waiting for the next tick", limits_);
    if (status.ok()) inbox_size_ += size;
  }
  if (!status.ok()) return reply(std::move(status));
  Enqueue(
      [this, player, batch = *std::move(batch), accepted = std::move(accepted),
       reply = Once(std::move(reply))](const absl::Status& stopped) {
        stopped.ok() ? Accept(batch, player, accepted, reply) : reply(stopped);
      },
      Haste::kByNextTick);
}

void Runner::Step(const v1::StepRequest& request, Reply<Published> reply,
                  std::function<bool()> abandoned) {
  NoteUse();
  absl::Status allowed =
      CheckLimit("ticks", TicksOf(request), "max_step_ticks", limits_.max_step_ticks);
  if (!allowed.ok()) return reply(std::move(allowed));
  Enqueue([this, order = StepOrder{request, Once(std::move(reply)), std::move(abandoned)}](
              const absl::Status& status) {
    if (!status.ok()) return order.reply(status);
    if (!running()) return step_orders_.push_back(order);
    Answer(order.reply,
           absl::FailedPreconditionError(
               "the world runs on its own clock: pause it, or make it with manual_step"));
  });
}

void Runner::SetPaused(bool paused, Reply<Published> reply) {
  if (config_.manual_step()) {
    return reply(
        absl::FailedPreconditionError("paused is set, but a manual_step world has no clock"));
  }
  Ask(std::move(reply), [this, paused] {
    if (paused_.exchange(paused) && !paused) pacer_.Start(clock_.Now());
    feed_->SetPaused(paused);
    if (journal_ != nullptr) journal_->SetPaused(paused);
    WakeStreams();
    AnswerWaiters();
    return feed_->Latest();
  });
}

void Runner::Save(Reply<Checkpoint> reply) {
  Ask(std::move(reply), [this] { return world_.Save(); });
}

void Runner::ListScheduled(v1::ListScheduledRequest request,
                           Reply<v1::ListScheduledResponse> reply) {
  Ask(std::move(reply), [this, request = std::move(request)] {
    absl::StatusOr<v1::ListScheduledResponse> page = world_.schedule().List(request);
    if (page.ok()) page->set_epoch(feed_->epoch());
    if (page.ok()) page->set_tick(world_.state().tick());
    return page;
  });
}

void Runner::ListDepartures(v1::ListDeparturesRequest request,
                            Reply<v1::ListDeparturesResponse> reply) {
  Enqueue([this, request = std::move(request),
           reply = Once(std::move(reply))](const absl::Status& status) {
    status.ok() ? AnswerWithDepartures(request, reply) : reply(status);
  });
}

void Runner::TickIfPending(Reply<Published> reply) {
  Ask(std::move(reply), [this] {
    if (running() && world_.has_pending_batches()) Tick(/*on_clock=*/false);
    return feed_->Latest();
  });
}

void Runner::Run() {
  pthread_setname_np(pthread_self(), "world");
  const absl::Status thrown = Guarded([&] {
    Loop();
    return absl::OkStatus();
  });
  if (thrown.ok()) return;
  MutexLock lock(mutex_);
  failure_ = thrown;
  stopped_ =
      absl::UnavailableError(absl::StrCat("world ", name_, " has broken down: ", thrown.message()));
  lock.Unlock();
  FailAll();
}

void Runner::Loop() {
  for (bool had_jobs = false;;) {
    {
      MutexLock lock(mutex_);
      while (stopped_.ok() && inbox_.empty() && jobs_.empty() && step_orders_.empty()) {
        if (!running()) {
          wake_.wait(lock);
        } else if (const Duration left = pacer_.due() - clock_.Now(); left <= Duration::zero()) {
          break;
        } else if (std::exchange(had_jobs, false)) {
          gathering_ = true;
          wake_.wait_for(lock, std::min<Duration>(left, kGatherTime));
          gathering_ = false;
        } else {
          clock_.WaitUntil(wake_, lock, pacer_.due());
        }
      }
      if (!stopped_.ok()) return;
      if (jobs_.empty()) {
        jobs_.swap(inbox_);
        inbox_size_ = {};
      }
    }
    had_jobs = !jobs_.empty();
    // However much has come, a stop waits for one turn at most.
    const Time turn_end = clock_.Now() + kLongestTurn;
    for (; !jobs_.empty() && clock_.Now() < turn_end; jobs_.pop_front())
      jobs_.front()(absl::OkStatus());
    memory_bytes_ = world_.memory_bytes();
    FlushReplies();
    if (!step_orders_.empty()) {
      AdvanceStepOrder();
    } else if (running() && clock_.Now() >= pacer_.due()) {
      Tick(/*on_clock=*/true);
    }
    FlushReplies();
  }
}

// One tick at a time, so that a long order holds up neither commands nor a stop.
void Runner::AdvanceStepOrder() {
  NoteUse();
  StepOrder& order = step_orders_.front();
  const uint64_t tick = world_.state().tick();
  const uint32_t ticks = TicksOf(order.request);
  absl::Status refusal;
  if (!order.last_tick) {
    const uint64_t first = order.request.has_expected_tick() ? order.request.expected_tick() : tick;
    order.last_tick = first + ticks;
    if (first > tick || (tick != first && tick != order.last_tick)) {
      refusal = absl::FailedPreconditionError(
          absl::StrFormat("expected_tick is %d, but the world is at %d", first, tick));
    }
  }
  if (order.abandoned && order.abandoned()) refusal = absl::CancelledError("the client has gone");
  if (!refusal.ok()) {
    Answer(order.reply, refusal);
    return step_orders_.pop_front();
  }
  if (tick < order.last_tick) Tick(/*on_clock=*/false);
  if (world_.state().tick() < order.last_tick) return;
  // After a crash, the world must include the durable batches that the caller has seen.
  if (durable_tick_ > *order.last_tick - ticks && journal_->health().error.ok()) {
    AnswerWhenDurable(order.reply, feed_->Latest(), 0, *order.last_tick);
  } else {
    Answer(order.reply, feed_->Latest());
  }
  step_orders_.pop_front();
}

void Runner::Tick(bool on_clock) {
  const Time start = clock_.Now();
  // Without pauses between ticks, work that waited for one would never be done.
  if (journal_ != nullptr && on_clock && !pacer_.behind()) journal_->MakeWay();
  world_.CountHistory(feed_->history_bytes());
  if (feed_->wants_headings()) world_.TrackHeadings();
  if (!world_.Step()) return;
  memory_bytes_ = world_.memory_bytes();
  allowance_.Ticked();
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
  if (world_.short_of_memory())
    Warn("it is at max_world_megabytes, and keeps fewer ticks than rewind_ticks");
  feed_->Publish({world_.timeline(), std::move(stats)}, world_.TakeDespawned(),
                 world_.TakeTeleported());
  feed_->meters().tick_seconds.Observe(std::chrono::duration<double>(end - start).count());
  NotePlayed();
  AnswerWaiters();
  WakeStreams();
}

void Runner::WakeStreams() {
  replies_.emplace_back([feed = feed_] { feed->WakeListeners(); });
}

void Runner::Warn(const std::string& message) {
  const Time now = clock_.Now();
  if (last_warning_ && now < *last_warning_ + kWarningInterval) return;
  last_warning_ = now;
  LogWarning(absl::StrFormat("world %s at tick %d: %s", name_, world_.state().tick(), message));
}

v1::World Runner::Describe(const Publication& publication) const {
  v1::World world = server::Describe(name_, feed_->epoch(), config_, publication.state());
  world.set_paused(paused_);
  *world.mutable_stats() = publication.stats;
  world.mutable_stats()->set_memory_bytes(memory_bytes_);
  world.set_failure(std::string(failure().message()));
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
  world.set_area_count(state.areas().size());
  world.set_link_count(state.links().size());
  if (const Ground* ground = state.ground())
    world.set_ground_triangle_count(ground->triangles.size());
  *world.mutable_config() = config;
  ToProto(state.settings(), *world.mutable_config()->mutable_settings());
  ToProto(state.settings_in_force(), *world.mutable_settings_in_force());
  return world;
}

}  // namespace throng::server
