#include "world/travel_ledger.h"

#include <algorithm>

#include "throng/proto/errors.h"
#include "world/limits.h"
#include "world/page_token.h"
#include "world/travellers.h"

namespace throng::server {
namespace {

using proto::At;

constexpr int kMostTravellers = 1024;
constexpr size_t kLongestAddress = 256;
// A page ends with the departure that passes the second of these, so it stays under 1 MiB.
constexpr size_t kMostDepartureBytes = 768 << 10;
constexpr size_t kPageBytes = 128 << 10;

v1::TravelResult ResultOf(const v1::Ticket& ticket, v1::TravelState state) {
  v1::TravelResult result;
  *result.mutable_ticket() = ticket;
  result.set_state(state);
  return result;
}

absl::Status CheckPartySize(const char* field, int size) {
  if (size >= 1 && size <= kMostTravellers) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat("%s has %d entries, but must have from 1 to %d",
                                                    field, size, kMostTravellers));
}

absl::Status CheckAddress(const char* field, const std::string& address) {
  if (address.size() <= kLongestAddress) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat("%s has %d bytes, but may have at most %d",
                                                    field, address.size(), kLongestAddress));
}

}  // namespace

absl::StatusOr<v1::TravelResult> TravelLedger::Take(const v1::Travel& travel, const World& world) {
  const auto in = [](const char* field, absl::StatusOr<v1::TravelResult> result) {
    return result.ok() ? result : At(absl::StrCat("travel.", field), result.status());
  };
  switch (travel.step_case()) {
    case v1::Travel::kDepart:
      return in("depart", Depart(travel.depart(), world));
    case v1::Travel::kArrive:
      return in("arrive", Decide(travel.arrive(), v1::TRAVEL_STATE_ARRIVED, world));
    case v1::Travel::kRefuse:
      return in("refuse", Decide(travel.refuse(), v1::TRAVEL_STATE_REFUSED, world));
    case v1::Travel::kSettle:
      return in("settle", Settle(travel.settle(), world));
    case v1::Travel::STEP_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("travel is empty, or has a step that this server lacks");
}

absl::StatusOr<v1::TravelResult> TravelLedger::Depart(const v1::Depart& depart,
                                                      const World& world) {
  THRONG_RETURN_IF_ERROR(CheckPartySize("travellers", depart.travellers_size()));
  THRONG_RETURN_IF_ERROR(CheckAddress("server", depart.server()));
  THRONG_RETURN_IF_ERROR(CheckAddress("address", depart.address()));
  v1::Departure departure;
  departure.mutable_ticket()->set_origin(depart.origin());
  departure.mutable_ticket()->set_number(departure_count_ + 1);
  departure.set_world(depart.world());
  departure.set_server(depart.server());
  departure.set_address(depart.address());
  departure.set_tick(world.tick);
  const absl::StatusOr<uint64_t> settled_below = SettledBelow(departure);
  THRONG_RETURN_IF_ERROR(settled_below.status());
  departure.set_settled_below(*settled_below);
  THRONG_RETURN_IF_ERROR(GatherTravellers(depart, world.simulation, world.leases, departure));
  THRONG_RETURN_IF_ERROR(CheckLimit("the departure's bytes", departure.ByteSizeLong(), "the most",
                                    kMostDepartureBytes));

  v1::CommandBatch despawns;
  for (const v1::Agent& agent : departure.originals())
    despawns.add_commands()->mutable_despawn()->set_id(agent.id());
  THRONG_RETURN_IF_ERROR(world.apply(std::move(despawns)));
  ++departure_count_;
  v1::TravelResult result = ResultOf(departure.ticket(), v1::TRAVEL_STATE_DEPARTED);
  Keep(std::move(departure));
  return result;
}

// One server can have two addresses, so this goes by the destination's name alone.
absl::StatusOr<uint64_t> TravelLedger::SettledBelow(const v1::Departure& next) const {
  for (const auto& [number, open] : departures_) {
    if (open.ticket().origin() != next.ticket().origin() || open.world() != next.world()) continue;
    if (next.ticket().number() - number < Receipts::kWindow) return number;
    return absl::ResourceExhaustedError(absl::StrFormat(
        "departure %d for that world has stayed open during %d later ones: settle it first", number,
        Receipts::kWindow));
  }
  return next.ticket().number();
}

absl::StatusOr<v1::TravelResult> TravelLedger::Decide(const v1::Departure& departure,
                                                      v1::TravelState wish, const World& world) {
  const v1::Ticket& ticket = departure.ticket();
  if (ticket.number() == 0 || ticket.number() < departure.settled_below() ||
      ticket.number() - departure.settled_below() >= Receipts::kWindow) {
    return absl::InvalidArgumentError("the ticket is not one that ListDepartures gave");
  }
  if (const v1::TravelState earlier = receipts_.Find(ticket);
      earlier != v1::TRAVEL_STATE_UNSPECIFIED) {
    return ResultOf(ticket, earlier);
  }
  if (wish == v1::TRAVEL_STATE_ARRIVED) {
    THRONG_RETURN_IF_ERROR(CheckPartySize("agents", departure.agents_size()));
    v1::CommandBatch spawns;
    for (const v1::Agent& agent : departure.agents()) AddSpawnOfTraveller(agent, spawns);
    THRONG_RETURN_IF_ERROR(world.apply(std::move(spawns)));
  }
  receipts_.Record(departure, wish);
  return ResultOf(ticket, wish);
}

absl::StatusOr<v1::TravelResult> TravelLedger::Settle(const v1::TravelResult& decision,
                                                      const World& world) {
  const v1::TravelState state = decision.state();
  if (state != v1::TRAVEL_STATE_ARRIVED && state != v1::TRAVEL_STATE_REFUSED &&
      state != v1::TRAVEL_STATE_SETTLED) {
    return absl::InvalidArgumentError("state must be what the destination answered");
  }
  const v1::Departure* departure = Find(decision.ticket());
  if (departure == nullptr) return ResultOf(decision.ticket(), v1::TRAVEL_STATE_SETTLED);
  if (state == v1::TRAVEL_STATE_REFUSED) {
    v1::CommandBatch spawns;
    for (v1::Agent agent : departure->originals()) {
      if (agent.has_flock() && !world.simulation.HasFlock(agent.flock())) agent.clear_flock();
      AddSpawnOfTraveller(std::move(agent), spawns);
    }
    THRONG_RETURN_IF_ERROR(world.apply(std::move(spawns)));
  } else if (state == v1::TRAVEL_STATE_ARRIVED) {
    for (int i = 0; i < std::min(departure->originals_size(), departure->agents_size()); ++i) {
      v1::Redirect redirect;
      redirect.set_agent(departure->originals(i).id());
      redirect.set_world(departure->world());
      redirect.set_address(departure->address());
      redirect.set_new_agent(departure->agents(i).id());
      // They may have come back already.
      if (!world.simulation.HasAgent(redirect.agent())) redirects_->Put(std::move(redirect));
    }
  }
  departure_bytes_ -= departure->ByteSizeLong();
  departures_.erase(decision.ticket().number());
  return ResultOf(decision.ticket(), state);
}

const v1::Departure* TravelLedger::Find(const v1::Ticket& ticket) const {
  const auto open = departures_.find(ticket.number());
  return open != departures_.end() && open->second.ticket().origin() == ticket.origin()
             ? &open->second
             : nullptr;
}

void TravelLedger::Keep(v1::Departure departure) {
  const uint64_t number = departure.ticket().number();
  const auto [kept, is_new] = departures_.try_emplace(number, std::move(departure));
  if (is_new) departure_bytes_ += kept->second.ByteSizeLong();
}

void TravelLedger::NoteSpawns(std::span<const Command> commands) {
  if (redirects_->version() == 0) return;
  for (const Command& command : commands) {
    if (const auto* spawn = std::get_if<command::Spawn>(&command))
      redirects_->Remove(spawn->agent.id);
  }
}

absl::StatusOr<v1::ListDeparturesResponse> TravelLedger::List(
    const v1::ListDeparturesRequest& request) const {
  v1::ListDeparturesResponse page;
  if (request.has_ticket()) {
    if (const v1::Departure* departure = Find(request.ticket()))
      *page.add_departures() = *departure;
    return page;
  }
  const absl::StatusOr<uint64_t> first = FirstOfPage(request.page_token());
  THRONG_RETURN_IF_ERROR(first.status());
  auto next = departures_.lower_bound(*first);
  for (size_t bytes = 0; next != departures_.end() && bytes < kPageBytes; ++next)
    bytes += (*page.add_departures() = next->second).ByteSizeLong();
  if (next != departures_.end()) page.set_next_page_token(absl::StrCat(next->first));
  return page;
}

size_t TravelLedger::bytes() const {
  // Parsed, an agent takes about this many times its bytes.
  constexpr size_t kParsedFactor = 4;
  constexpr size_t kReceiptBytes = 64;
  return kParsedFactor * departure_bytes_ + kReceiptBytes * receipts_.size() + redirects_->bytes();
}

void TravelLedger::Save(v1::SavedWorld& saved) const {
  if (departure_count_ == 0 && receipts_.size() == 0) return;
  v1::SavedTravel& travel = *saved.mutable_travel();
  travel.set_departure_count(departure_count_);
  for (const auto& [number, departure] : departures_) *travel.add_departures() = departure;
  receipts_.Save(travel);
  for (v1::Redirect& redirect : redirects_->All()) *travel.add_redirects() = std::move(redirect);
}

void TravelLedger::Restore(const v1::SavedTravel& saved) {
  departure_count_ = saved.departure_count();
  for (const v1::Departure& departure : saved.departures()) Keep(departure);
  if (!departures_.empty())
    departure_count_ = std::max(departure_count_, departures_.rbegin()->first);
  receipts_.Restore(saved);
  for (const v1::Redirect& redirect : saved.redirects()) redirects_->Put(redirect);
}

}  // namespace throng::server
