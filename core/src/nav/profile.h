#pragma once

#include "nav/terrain.h"
#include "obstacles/map.h"

namespace throng::internal {

// The agents that one navigation graph serves: all whom the map treats alike, over a sixteenfold
// range of sizes. The range gives the graph its lengths, since a world has no unit of its own.
struct Profile {
  // Diameters from 0.25 to 4 share a profile, as do those from 4 to 64, and so on.
  static Profile For(AgentType type) {
    double unit = 4;
    while (2 * type.radius > unit) unit *= 16;
    while (2 * type.radius <= unit / 16) unit /= 16;
    return {unit, type.layer, type.collision_mask};
  }

  // Whether the map gives both the same graph.
  bool IsAlike(const Profile& other, const Map& map) const;

  bool Blocks(const Wall& wall) const {
    return wall.is_ground_edge() || Collide(layer, collision_mask, wall.layer, wall.collides_with);
  }

  // No wider passage gets a gate. It is more than any agent needs, so that a route knows where it
  // has little room.
  double widest_gate() const { return 1.25 * unit; }
  // How far a node of the graph stands off its corner. Far less than any agent's radius.
  double nudge() const { return 0x1p-14 * unit; }

  friend bool operator==(const Profile&, const Profile&) = default;

  double unit;  // The largest diameter.
  uint32_t layer;
  uint32_t collision_mask;
};

inline bool Profile::IsAlike(const Profile& other, const Map& map) const {
  if (unit != other.unit || *this == other) return unit == other.unit;
  const auto same_obstacles = [&](const auto& entry) {
    const auto [their_layer, their_mask] = entry.first;
    return Collide(layer, collision_mask, their_layer, their_mask) ==
           Collide(other.layer, other.collision_mask, their_layer, their_mask);
  };
  const auto same = [&](uint32_t layers) {
    return OnLayers(layer, layers) == OnLayers(other.layer, layers);
  };
  return std::ranges::all_of(map.obstacles->layer_counts(), same_obstacles) &&
         std::ranges::all_of(map.areas->by_id(), same, &Area::layers) &&
         std::ranges::all_of(map.links->by_id(), same, &Link::layers);
}

}  // namespace throng::internal
