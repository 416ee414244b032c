#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "throng/agent.h"
#include "throng/obstacle.h"
#include "throng/region.h"
#include "throng/vec2.h"

namespace throng {

// Enough to cross the world from corner to corner.
inline constexpr float kMaxDistance = 3 * kMaxCoordinate;

inline constexpr uint64_t kAllTeams = UINT64_MAX;

// For AgentFilter::teams. The team must be at most kMaxTeam.
constexpr uint64_t TeamBit(uint32_t team) { return uint64_t{1} << team; }
constexpr uint64_t EnemiesOf(uint32_t team) {
  return team == 0 ? 0 : ~(TeamBit(0) | TeamBit(team));
}

// Selects agents by what they are, whatever they collide with.
struct AgentFilter {
  bool Selects(uint32_t layer, uint32_t team) const {
    return OnLayers(layer, layers) && (teams & TeamBit(team)) != 0;
  }

  uint32_t layers = kAllLayers;
  uint64_t teams = kAllTeams;
};

// What the agents of one team see at one moment: see Space::SightOf.
struct TeamSight {
  std::vector<uint8_t> is_seen;       // For each AgentView::index.
  std::vector<uint32_t> agents;       // The indexes of those that are seen, in no order.
  std::vector<ObstacleId> obstacles;  // In rising order.
};

// The directions within `half_angle` of one.
struct Wedge {
  Vec2 direction;        // Of any length but 0.
  float half_angle = 0;  // In radians, up to pi.
};

// A circle swept along a line; with radius 0, a ray.
struct Ray {
  Vec2 origin;
  Vec2 direction;  // Of any length but 0.
  float distance = 0;
  float radius = 0;

  // It finds what an agent with this layer and mask would collide with.
  uint32_t layer = kAllLayers;
  uint32_t collision_mask = kAllLayers;

  // An obstacle is then one more hit, where it is first touched. It does not end the list.
  bool include_obstacles = false;

  std::span<const AgentId> ignore;
  // In a world with ground: it finds only what is on the floor at this height, which it
  // follows up and down slopes. The edges of that floor are the obstacle kGroundEdge. By default it
  // finds what is on any floor, and no edge.
  std::optional<float> z;
  // Selects the agents, in place of `layer` and `collision_mask`.
  std::optional<AgentFilter> filter;
  // It passes through the agents whose Agent::hidden_from has one of these bits.
  uint64_t for_teams = 0;
  // And through those that this does not see. It must be of the same Space.
  const TeamSight* sight = nullptr;
};

// Finds what touches a region, nearest to its centre first. The other fields are as in Ray.
struct Probe {
  Region region;
  uint32_t layer = kAllLayers;
  uint32_t collision_mask = kAllLayers;
  bool include_obstacles = false;
  std::span<const AgentId> ignore;
  std::optional<float> z;
  std::optional<AgentFilter> filter;
  // Cuts the region, which must then be a circle, to a sector.
  std::optional<Wedge> wedge;
  uint64_t for_teams = 0;
  const TeamSight* sight = nullptr;
};

// A line from centre to centre, which only obstacles block. In a world with ground it follows the
// floor that it starts on, as a Ray does, and an agent on another floor is hidden.
struct SightLine {
  // Each end is an agent, or if that is 0, a point.
  AgentId from_agent = 0;
  Vec2 from;
  float z = 0;  // Of `from`.
  AgentId to_agent = 0;
  Vec2 to;
  // Only obstacles on these layers block it. By default those that `from_agent` collides with do,
  // or from a point, all.
  std::optional<uint32_t> blocked_by;
};

// Which enemies count, when an agent looks for its nearest.
struct EnemySearch {
  float max_distance = kMaxDistance;  // From rim to rim.
  uint32_t layers = kAllLayers;
  bool in_sight = false;
  std::optional<uint32_t> blocked_by;  // As in SightLine.
  bool same_floor = false;
  uint64_t for_teams = 0;            // As in Ray.
  const TeamSight* sight = nullptr;  // Likewise.
};

// Exactly one of `agent` and `obstacle` is not 0.
struct Hit {
  AgentId agent = 0;
  ObstacleId obstacle = 0;
  // How far a ray travels before it touches, or how far a probe's centre is from the surface. It is
  // 0 from inside.
  float distance = 0;
  Vec2 point;   // On the surface of what was hit.
  Vec2 normal;  // Unit vector out of that surface.
};

struct Found {
  size_t hit_count = 0;
  bool truncated = false;  // There were more hits than room for them.
  size_t work = 0;         // About one for each agent, wall and grid strip that was looked at.
};

struct Sight {
  bool visible = false;        // False if either agent is missing or inactive.
  std::optional<Hit> blocker;  // The first obstacle on the line.
  size_t work = 0;
};

struct Enemy {
  AgentId id = 0;      // 0 if there is none.
  float distance = 0;  // From rim to rim; 0 if they overlap.
  size_t work = 0;
};

absl::Status Validate(const Ray& ray);
absl::Status Validate(const Probe& probe);
absl::Status Validate(const SightLine& line);
absl::Status Validate(const EnemySearch& search);

}  // namespace throng
