// What a running world adds to travel, and how it knows that it may be deleted.

#include "host/runner.h"
#include "host/world_name.h"
#include "throng/proto/errors.h"

namespace throng::server {

absl::Status Runner::PrepareTravel(v1::CommandBatch& batch) const {
  if (!batch.has_travel()) return absl::OkStatus();
  if (journal() != nullptr) batch.set_durable(true);
  v1::Travel& travel = *batch.mutable_travel();
  if (travel.has_depart()) {
    travel.mutable_depart()->set_origin(origin_);
    return proto::At("travel.depart", CheckWorldName(travel.depart().world()));
  }
  if (!travel.has_arrive() && !travel.has_refuse()) return absl::OkStatus();
  v1::Departure& departure =
      travel.has_arrive() ? *travel.mutable_arrive() : *travel.mutable_refuse();
  departure.clear_originals();
  if (departure.world() == name_) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat("the departure is for world %s, but this is %s",
                                                    proto::Quoted(departure.world()), name_));
}

Outcome Runner::SubmitTravel(const Batch& batch) {
  const MutexLock lock(travel_mutex_);
  THRONG_RETURN_IF_ERROR(sealed_);
  Outcome outcome = world_.Submit(batch);
  open_departures_ = world_.travel().open_count();
  NoteUse();
  if (batch.header.travel().has_settle()) WakeStreams();
  return outcome;
}

void Runner::AnswerWithDepartures(const v1::ListDeparturesRequest& request,
                                  const Reply<v1::ListDeparturesResponse>& reply) {
  absl::StatusOr<v1::ListDeparturesResponse> page = world_.travel().List(request);
  if (!page.ok() || journal_ == nullptr) return Answer(reply, std::move(page));
  // Each batch of travel has started a commit already.
  AnswerWhenDurable(reply, *std::move(page), travel_batch_count_, 0);
}

bool Runner::LooksIdle() {
  if (config_.idle_timeout_seconds() == 0) return false;
  if (feed_->has_listeners()) NoteUse();
  return clock_.Now() - last_use_.load() >=
         std::chrono::duration<double>(config_.idle_timeout_seconds());
}

absl::Status Runner::Seal(const absl::Status& reason, bool only_if_idle) {
  const MutexLock lock(travel_mutex_);
  // One that has broken down has lost its departures already, unless it has a file to come back
  // from.
  if (open_departures_ > 0 && (failure().ok() || journal() != nullptr)) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "world %s has %d open departures, whose agents would be lost: settle them first", name_,
        open_departures_));
  }
  if (only_if_idle && !LooksIdle()) return absl::FailedPreconditionError("the world is in use");
  sealed_ = reason;
  return absl::OkStatus();
}

}  // namespace throng::server
