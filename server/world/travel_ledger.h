#pragma once

#include <map>
#include <memory>
#include <span>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "throng/simulation.h"
#include "throng/v1/snapshot.pb.h"
#include "throng/v1/world_service.pb.h"
#include "world/command.h"
#include "world/leases.h"
#include "world/receipts.h"
#include "world/redirect_table.h"

namespace throng::server {

// One world's side of the agents that travel between worlds. The method is a transactional outbox
// with an idempotent receiver: the source keeps each departure until the destination has decided on
// it, and the destination decides once. Each step is a batch, and so is in the world's journal.
class TravelLedger {
 public:
  // The world that takes a step.
  struct World {
    Simulation& simulation;
    const Leases& leases;
    uint64_t tick;
    // Applies all the commands, or none.
    absl::FunctionRef<absl::Status(v1::CommandBatch)> apply;
  };

  // A step that fails changes nothing.
  absl::StatusOr<v1::TravelResult> Take(const v1::Travel& travel, const World& world);

  // An id that is in use again no longer leads elsewhere.
  void NoteSpawns(std::span<const Command> commands);

  absl::StatusOr<v1::ListDeparturesResponse> List(const v1::ListDeparturesRequest& request) const;
  size_t open_count() const { return departures_.size(); }
  std::shared_ptr<const RedirectTable> redirects() const { return redirects_; }
  size_t bytes() const;

  void Save(v1::SavedWorld& saved) const;
  void Restore(const v1::SavedTravel& saved);

 private:
  absl::StatusOr<v1::TravelResult> Depart(const v1::Depart& depart, const World& world);
  absl::StatusOr<v1::TravelResult> Decide(const v1::Departure& departure, v1::TravelState wish,
                                          const World& world);
  absl::StatusOr<v1::TravelResult> Settle(const v1::TravelResult& decision, const World& world);
  absl::StatusOr<uint64_t> SettledBelow(const v1::Departure& next) const;
  const v1::Departure* Find(const v1::Ticket& ticket) const;
  void Keep(v1::Departure departure);

  uint64_t departure_count_ = 0;
  std::map<uint64_t, v1::Departure> departures_;  // By number.
  size_t departure_bytes_ = 0;
  Receipts receipts_;
  std::shared_ptr<RedirectTable> redirects_ = std::make_shared<RedirectTable>();
};

}  // namespace throng::server
