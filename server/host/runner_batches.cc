// How a world's thread takes a batch, and when it answers the sender.

#include <algorithm>
#include <utility>

#include "host/runner.h"

namespace throng::server {
namespace {

// Of one batch. An earlier one has most likely timed out, and is told only that it is scheduled.
constexpr size_t kMostWaitingResends = 4;

}  // namespace

void Runner::Accept(const Batch& batch, const std::string& player, const Accepted& accepted,
                    const Reply<v1::CommandResult>& reply) {
  const v1::CommandBatch& header = batch.header;
  if (journal_ == nullptr && header.durable()) {
    return Answer(
        reply, absl::FailedPreconditionError("durable is set, but the server has no --data-dir"));
  }
  absl::Status room;
  // A resent batch has been applied, so it must not be told that it was refused.
  if (!world_.HasSeen(batch)) {
    if (!player.empty()) room = allowance_.Admit(player, batch.packed);
    if (journal_ != nullptr) room.Update(journal_->HasRoomFor(header, limits_));
  }
  Outcome outcome = !room.ok()            ? room
                    : header.has_travel() ? SubmitTravel(batch)
                                          : world_.Submit(batch);
  NotePlayed();
  if (!outcome.ok()) return Answer(reply, outcome.status());
  // A warning about a destination's height would tell of floors that the player cannot see.
  if (!player.empty()) outcome->clear_warnings();
  if (!outcome->duplicate()) {
    feed_->meters().batches.Increment();
    if (!player.empty()) allowance_.Charge(player, world_.last_work());
    if (journal_ != nullptr) journal_->Append(world_.state().tick(), batch.packed);
  }
  if (header.durable()) {
    journal_->Hurry();
    if (header.has_travel()) travel_batch_count_ = journal_->batch_count();
    durable_tick_ = std::max(durable_tick_, outcome->applied_tick() + 1);
  }
  if (accepted) accepted(*outcome);
  AddWaiter(header, {*std::move(outcome), reply, header.durable(), header.has_tick(),
                     journal_ != nullptr ? journal_->batch_count() : 0});
}

void Runner::AddWaiter(const v1::CommandBatch& batch, Waiter waiter) {
  BatchName name{waiter.result.applied_tick(), batch.client_id(), batch.sequence()};
  if (!running() || name.tick < world_.state().tick()) return AnswerWaiter(std::move(waiter));
  if (waiter.result.scheduled() && name.client_id.empty())
    name.sequence = world_.schedule().last_number();
  if (waiter.result.scheduled() && waiters_.count(name) == kMostWaitingResends)
    AnswerWaiter(std::move(waiters_.extract(waiters_.lower_bound(name)).mapped()));
  waiters_.emplace(std::move(name), std::move(waiter));
}

// Those who wait for a batch that named its tick learn the outcome. If none does, the log does.
void Runner::NotePlayed() {
  for (const WorldInstance::Played& played : world_.TakePlayed()) {
    const auto [first, last] = played.name ? waiters_.equal_range(*played.name)
                                           : std::pair(waiters_.end(), waiters_.end());
    for (auto waiter = first; waiter != last; ++waiter) {
      v1::CommandResult& result = waiter->second.result;
      if (played.outcome.ok()) {
        result.set_duplicate(std::exchange(result, *played.outcome).duplicate());
      } else {
        Answer(waiter->second.reply, played.outcome);
      }
    }
    if (played.outcome.ok()) continue;
    if (first == last && !absl::IsAborted(played.outcome.status()))
      Warn(absl::StrCat("a scheduled batch was refused: ", played.outcome.status().message()));
    waiters_.erase(first, last);
  }
}

void Runner::AnswerWaiters() {
  while (!waiters_.empty() && (!running() || waiters_.begin()->first.tick < world_.state().tick()))
    AnswerWaiter(std::move(waiters_.extract(waiters_.begin()).mapped()));
}

void Runner::AnswerWaiter(Waiter waiter) {
  v1::CommandResult& result = waiter.result;
  result.set_epoch(feed_->epoch());
  result.set_tick(world_.state().tick());
  result.set_durable(waiter.wants_durable ||
                     (journal_ != nullptr && journal_->IsDurable(waiter.batch_count)));
  if (!waiter.wants_durable) return Answer(std::move(waiter.reply), std::move(result));
  // A recovered world applies at once the batches of its last tick, but not those of a later one.
  const bool has_stepped = waiter.names_tick && result.applied_tick() < result.tick();
  const uint64_t tick = has_stepped ? result.applied_tick() + 1 : 0;
  AnswerWhenDurable(std::move(waiter.reply), std::move(result), waiter.batch_count, tick);
}

}  // namespace throng::server
