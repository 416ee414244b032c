#pragma once

#include <set>

#include "support/scenes.h"

namespace throng::testing {

// A crowded world that uses every feature, and random commands for it. The same seed gives the same
// world and the same commands.
class Chaos {
 public:
  // `scale` is the unit of length.
  Chaos(uint64_t seed, int agents, float scale = 1);

  // Adds areas, links and followers that navigate, and if `has_ground`, two storeys.
  Chaos& WithLevel(bool has_ground);
  // Adds teams, pursuers, wanderers, vehicles, holders and sensors.
  Chaos& WithUnits();

  const Scene& scene() const { return scene_; }

  // One tick's commands. Some name agents that have gone, and fail. Returns the ids that it
  // despawned or deactivated.
  std::set<AgentId> Meddle(Simulation& simulation);

 private:
  // The obstacles with the first ids are tile grids.
  static constexpr ObstacleId kGrids = 2;
  static constexpr uint32_t kGridSide = 9;

  CellPatch AnyPatch();
  Agent AnyAgent(AgentId id);
  Obstacle AnyObstacle(ObstacleId id);
  Intent AnyIntent(AgentId id);
  Flock AnyFlock(FlockId id);
  AgentUpdate AnyUpdate(AgentId id);
  Area AnyArea(AreaId id);
  Link AnyLink(LinkId id);
  Place AnyPlace();
  void MeddleWithLevel(Simulation& simulation);
  AgentUpdate AnyUnitUpdate(AgentId id);
  Pursue AnyPursuit(AgentId id);
  void MeddleWithUnits(Simulation& simulation);

  Random random_;
  const size_t agents_;
  const float scale_;
  const float extent_;
  Scene scene_;
  bool has_level_ = false;
  bool has_units_ = false;
};

}  // namespace throng::testing
