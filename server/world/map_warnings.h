#pragma once

#include <set>
#include <string>
#include <vector>

#include "throng/simulation.h"

namespace throng::server {

// In one answer.
inline constexpr int kMostWarnings = 100;

// Finds the heights with no floor near them, the links that end in a solid or off the ground, and
// the obstacles that cannot be pursued. They are noted as a scenario or a batch goes by, and
// checked once at its end: a later command may put the link right, and the obstacles are then
// indexed only once.
class MapWarnings {
 public:
  explicit MapWarnings(bool has_ground) : has_ground_(has_ground) {}

  // Notes a height that was given, and none that was left to its default.
  void Note(AgentId agent, Vec2 position, std::optional<float> z);
  void Note(AgentId agent, const Intent& intent);
  void Note(const Link& link) { links_.push_back(link); }

  // Adds to `warnings`, up to kMostWarnings in all.
  void Check(Simulation& simulation, std::vector<std::string>& warnings) const;

 private:
  struct Height {
    AgentId agent;
    bool of_destination;
    Place place;
  };

  const bool has_ground_;
  std::vector<Height> heights_;
  std::vector<Link> links_;
  std::set<ObstacleId> pursued_;
};

}  // namespace throng::server
