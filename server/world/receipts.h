#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "throng/v1/snapshot.pb.h"

namespace throng::server {

// What a destination has decided about each departure. As in TCP, a source numbers its departures
// and says below which number all are settled. Only the decisions from there on are kept, yet a
// request that comes however late is still recognised.
class Receipts {
 public:
  // How far a ticket's number may be past its Departure.settled_below.
  static constexpr uint64_t kWindow = 65'536;
  // Of origins and decisions together. Beyond it, the origin that is longest silent is forgotten.
  static constexpr size_t kMostEntries = 4 * kWindow;

  // UNSPECIFIED if there is no decision yet.
  v1::TravelState Find(const v1::Ticket& ticket) const;
  // For a departure that has none. `state` is ARRIVED or REFUSED.
  void Record(const v1::Departure& departure, v1::TravelState state);

  size_t size() const { return size_; }
  void Save(v1::SavedTravel& saved) const;
  void Restore(const v1::SavedTravel& saved);

 private:
  struct Origin {
    uint64_t id;
    uint64_t settled_below = 0;
    std::map<uint64_t, v1::TravelState> decisions;
  };

  Origin& Touch(uint64_t id);
  void Decide(Origin& origin, uint64_t number, v1::TravelState state);

  std::list<Origin> origins_;  // Longest silent first.
  absl::flat_hash_map<uint64_t, std::list<Origin>::iterator> by_id_;
  size_t size_ = 0;
};

}  // namespace throng::server
