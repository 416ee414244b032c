#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "throng/v1/snapshot.pb.h"
#include "world/vision.h"

namespace throng::server {

// Who could see each of the agents that a TickRecord names, at its tick.
class Witnesses {
 public:
  // An agent as the record names it.
  struct Party {
    std::optional<AgentView> agent;  // Empty if it was missing or inactive.
    bool before = false;             // That is its view in the state before the tick.
    uint64_t hidden_from = 0;
  };

  Witnesses() = default;
  Witnesses(std::span<const Party> parties, std::span<const Vision> visions,
            const SightCache& before, const SightCache& after);

  // Whether `saved` has what this needs for so many parties.
  static bool AddsUp(const v1::SavedTick& saved, int parties);
  explicit Witnesses(const v1::SavedTick& saved);
  void Save(v1::SavedTick& saved) const;

  // Empty if the vision has fog, and no view was using it then.
  std::optional<bool> Saw(const Vision& vision, size_t party) const;

 private:
  std::vector<uint64_t> hidden_from_;  // Empty if all are 0.
  std::vector<std::pair<Vision, std::vector<bool>>> seen_;
};

}  // namespace throng::server
