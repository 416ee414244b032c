#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace throng {

// The ranges that every input is checked against. Positions are 32-bit floats, so their spacing
// grows with the distance from the origin: stay within about 100,000 radii of it.
inline constexpr float kMaxCoordinate = 1e7F;  // Agents stop at this edge of the world.
inline constexpr float kMaxSpeed = 1e5F;
inline constexpr float kMinRadius = 1e-3F;
inline constexpr float kMaxRadius = 1e5F;
inline constexpr float kMinMass = 1e-4F;
inline constexpr float kMaxMass = 1e12F;
inline constexpr float kMaxWeight = 1e6F;
inline constexpr int32_t kMinPriority = -32768;
inline constexpr int32_t kMaxPriority = 32767;
inline constexpr float kMinTimeStep = 1e-6F;
inline constexpr float kMaxTimeStep = 60;
inline constexpr size_t kMaxObstaclePoints = 10'000;
inline constexpr uint32_t kMaxTeam = 63;
inline constexpr float kMaxSpeedScale = 100;
inline constexpr float kMaxSeconds = 1e6F;
inline constexpr size_t kMaxDataBytes = 64;
inline constexpr float kNoLimit = std::numeric_limits<float>::infinity();

inline constexpr uint32_t kAllLayers = 0xFFFFFFFF;

// Whether a view of `layers` shows an agent. One of all layers also shows those that are on none.
constexpr bool OnLayers(uint32_t layer, uint32_t layers) {
  return layers == kAllLayers || (layer & layers) != 0;
}

// What one world may hold. Memory follows what it does hold, not these.
struct Limits {
  // Active and inactive together; at most 2^28.
  uint32_t max_agents = 2'000'000;

  // Each edge of a polyline, a polygon or a tile grid's outline counts as one, and so do each 512
  // cells of a grid. So do each edge of an area, each link and each triangle of the ground.
  uint32_t max_obstacles = 1'000'000;

  // Past this many touching pairs, contact events are rationed where agents pile up: see
  // State::piled_up. 0 means 500,000 plus 8 for each agent; a packed crowd has 3 for each.
  // Sensors have eight times as many.
  uint32_t max_contact_pairs = 0;

  // How many agents of one size class a flock member examines to find its flockmates; at most 2^20.
  // Past it, the member goes by a sample of them: see State::piled_up.
  uint32_t max_flockmates = 4096;

  // Steps of route planning in one tick, of about 30 ns each on one thread; at least 1000. Agents
  // that wait for a route stand still.
  uint32_t route_work = 500'000;
  // The routes of all agents together stay within this. Past it, each keeps only the start of its
  // route, and plans the rest when it gets there.
  uint32_t max_route_bytes = 256 << 20;

  friend bool operator==(const Limits&, const Limits&) = default;
};

}  // namespace throng
