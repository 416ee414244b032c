#include "world/receipts.h"

#include <algorithm>

namespace throng::server {

v1::TravelState Receipts::Find(const v1::Ticket& ticket) const {
  const auto known = by_id_.find(ticket.origin());
  if (known == by_id_.end()) return v1::TRAVEL_STATE_UNSPECIFIED;
  const Origin& origin = *known->second;
  if (ticket.number() < origin.settled_below) return v1::TRAVEL_STATE_SETTLED;
  const auto decision = origin.decisions.find(ticket.number());
  return decision != origin.decisions.end() ? decision->second : v1::TRAVEL_STATE_UNSPECIFIED;
}

Receipts::Origin& Receipts::Touch(uint64_t id) {
  const auto [known, is_new] = by_id_.try_emplace(id);
  if (is_new) {
    known->second = origins_.insert(origins_.end(), {id});
    ++size_;
  }
  origins_.splice(origins_.end(), origins_, known->second);
  return origins_.back();
}

void Receipts::Decide(Origin& origin, uint64_t number, v1::TravelState state) {
  size_ += origin.decisions.emplace(number, state).second ? 1 : 0;
}

void Receipts::Record(const v1::Departure& departure, v1::TravelState state) {
  Origin& origin = Touch(departure.ticket().origin());
  origin.settled_below = std::max(origin.settled_below, departure.settled_below());
  auto& decisions = origin.decisions;
  for (; !decisions.empty() && decisions.begin()->first < origin.settled_below; --size_)
    decisions.erase(decisions.begin());
  Decide(origin, departure.ticket().number(), state);
  for (; size_ > kMostEntries && origins_.size() > 1; origins_.pop_front()) {
    size_ -= 1 + origins_.front().decisions.size();
    by_id_.erase(origins_.front().id);
  }
}

void Receipts::Save(v1::SavedTravel& saved) const {
  for (const Origin& origin : origins_) {
    v1::SavedOrigin& record = *saved.add_origins();
    record.set_origin(origin.id);
    record.set_settled_below(origin.settled_below);
    for (const auto& [number, state] : origin.decisions)
      state == v1::TRAVEL_STATE_ARRIVED ? record.add_arrived(number) : record.add_refused(number);
  }
}

void Receipts::Restore(const v1::SavedTravel& saved) {
  for (const v1::SavedOrigin& record : saved.origins()) {
    Origin& origin = Touch(record.origin());
    origin.settled_below = record.settled_below();
    for (const uint64_t number : record.arrived()) Decide(origin, number, v1::TRAVEL_STATE_ARRIVED);
    for (const uint64_t number : record.refused()) Decide(origin, number, v1::TRAVEL_STATE_REFUSED);
  }
}

}  // namespace throng::server
