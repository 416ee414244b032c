#pragma once

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "throng/internal/inventory.h"
#include "throng/simulation.h"
#include "world/command.h"

namespace throng::server {

// What would exist in a simulation after some commands, which are not applied to it. The rules on
// what that allows are the Inventory's, and so the same as the simulation's own.
class DryRun final : public internal::Inventory {
 public:
  DryRun(Simulation& simulation, const Limits& limits);

  // Says why the command would fail its whole batch, if it would, and goes on as if it had applied.
  // One that would only be skipped is OK.
  absl::Status Try(const Command& command);

  // Whether it is there, or was at any point of the dry run.
  bool HasEverHad(Reference reference) const;

  // How much more memory the simulation would take.
  size_t growth_bytes() const;

  bool HasAgent(AgentId id) const override;
  bool HasFlock(FlockId id) const override;
  std::shared_ptr<const Obstacle> FindObstacle(ObstacleId id) const override;
  std::shared_ptr<const Area> FindArea(AreaId id) const override;
  bool HasLink(LinkId id) const override;
  Counts counts() const override { return counts_; }
  const Limits& limits() const override { return limits_; }

 private:
  struct Visitor;

  void SetAgent(AgentId id, bool present);
  void SetFlock(FlockId id, bool present);
  void SetLink(LinkId id, bool present);
  // Null removes it.
  void SetObstacle(ObstacleId id, std::shared_ptr<const Obstacle> obstacle);
  void SetArea(AreaId id, std::shared_ptr<const Area> area);

  Simulation& simulation_;
  const Limits limits_;
  Counts counts_;

  // What the commands have changed.
  absl::flat_hash_map<AgentId, bool> agents_;
  absl::flat_hash_map<FlockId, bool> flocks_;
  absl::flat_hash_map<ObstacleId, std::shared_ptr<const Obstacle>> obstacles_;
  absl::flat_hash_map<AreaId, std::shared_ptr<const Area>> areas_;
  absl::flat_hash_map<LinkId, bool> links_;
};

}  // namespace throng::server
