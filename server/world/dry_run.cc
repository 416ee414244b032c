#include "world/dry_run.h"

#include <algorithm>

namespace throng::server {

struct DryRun::Visitor {
  absl::Status operator()(const command::Spawn& spawn) const {
    absl::Status status = run.CanSpawn(spawn.agent);
    run.SetAgent(spawn.agent.id, true);
    return status;
  }

  absl::Status operator()(const command::Update& update) const {
    return update.changes.intent ? run.CanGive(*update.changes.intent) : absl::OkStatus();
  }

  absl::Status operator()(const command::Despawn& despawn) const {
    run.SetAgent(despawn.id, false);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::PutObstacle& put) const {
    absl::Status status = run.CanPutObstacle(*put.obstacle);
    run.SetObstacle(put.obstacle->id, put.obstacle);
    return status;
  }

  // Only the tick shows whether its site is free, so there must be room for it.
  absl::Status operator()(const command::Build& build) const {
    if (run.FindObstacle(build.obstacle->id) != nullptr) return absl::OkStatus();
    return (*this)(command::PutObstacle{build.obstacle});
  }

  absl::Status operator()(const command::SetCells& cells) const {
    absl::StatusOr<Obstacle> grid = run.PatchedGrid(cells.id, cells.patch);
    if (!grid.ok()) return absl::IsNotFound(grid.status()) ? absl::OkStatus() : grid.status();
    return (*this)(command::PutObstacle{std::make_shared<Obstacle>(*std::move(grid))});
  }

  absl::Status operator()(const command::RemoveObstacle& remove) const {
    run.SetObstacle(remove.id, nullptr);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::PutArea& put) const {
    absl::Status status = run.CanPutArea(*put.area);
    run.SetArea(put.area->id, put.area);
    return status;
  }

  absl::Status operator()(const command::RemoveArea& remove) const {
    run.SetArea(remove.id, nullptr);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::PutLink& put) const {
    absl::Status status = run.CanPutLink(put.link.id);
    run.SetLink(put.link.id, true);
    return status;
  }

  absl::Status operator()(const command::RemoveLink& remove) const {
    run.SetLink(remove.id, false);
    return absl::OkStatus();
  }

  absl::Status operator()(const command::PutFlock& put) const {
    absl::Status status = run.CanPutFlock(put.flock.id);
    run.SetFlock(put.flock.id, true);
    return status;
  }

  absl::Status operator()(const command::RemoveFlock& remove) const {
    run.SetFlock(remove.id, false);
    return absl::OkStatus();
  }

  // These add and remove nothing.
  absl::Status operator()(const command::Teleport& /*teleport*/) const { return {}; }
  absl::Status operator()(const command::Steer& /*steer*/) const { return {}; }
  absl::Status operator()(const command::Move& /*move*/) const { return {}; }
  absl::Status operator()(const command::Pursuit& /*pursuit*/) const { return {}; }
  absl::Status operator()(const command::Displace& /*displace*/) const { return {}; }
  absl::Status operator()(const command::Face& /*face*/) const { return {}; }
  absl::Status operator()(const command::UpdateSettings& /*update*/) const { return {}; }
  absl::Status operator()(const command::ResetSettings& /*reset*/) const { return {}; }

  DryRun& run;
};

DryRun::DryRun(Simulation& simulation, const Limits& limits)
    : simulation_(simulation),
      limits_(limits),
      counts_{simulation.agent_count(), simulation.edge_count(), simulation.flock_count()} {}

absl::Status DryRun::Try(const Command& command) { return std::visit(Visitor{*this}, command); }

bool DryRun::HasEverHad(Reference reference) const {
  const uint64_t id = reference.id;
  switch (reference.kind) {
    case Reference::Kind::kAgent:
    case Reference::Kind::kLeader:
      return agents_.contains(id) || HasAgent(id);
    case Reference::Kind::kObstacle:
      return obstacles_.contains(id) || FindObstacle(id) != nullptr;
    case Reference::Kind::kArea:
      return areas_.contains(id) || FindArea(id) != nullptr;
    case Reference::Kind::kLink:
      return links_.contains(id) || HasLink(id);
    case Reference::Kind::kFlock:
      return flocks_.contains(static_cast<FlockId>(id)) || HasFlock(static_cast<FlockId>(id));
  }
  return false;
}

size_t DryRun::growth_bytes() const {
  const size_t before = Simulation::BytesFor(simulation_.agent_count(), simulation_.edge_count());
  return std::max(Simulation::BytesFor(counts_.agents, counts_.edges), before) - before;
}

bool DryRun::HasAgent(AgentId id) const {
  const auto changed = agents_.find(id);
  return changed != agents_.end() ? changed->second : simulation_.HasAgent(id);
}

bool DryRun::HasFlock(FlockId id) const {
  const auto changed = flocks_.find(id);
  return changed != flocks_.end() ? changed->second : simulation_.HasFlock(id);
}

std::shared_ptr<const Obstacle> DryRun::FindObstacle(ObstacleId id) const {
  const auto changed = obstacles_.find(id);
  return changed != obstacles_.end() ? changed->second : simulation_.FindObstacle(id);
}

std::shared_ptr<const Area> DryRun::FindArea(AreaId id) const {
  const auto changed = areas_.find(id);
  return changed != areas_.end() ? changed->second : simulation_.FindArea(id);
}

bool DryRun::HasLink(LinkId id) const {
  const auto changed = links_.find(id);
  return changed != links_.end() ? changed->second : simulation_.HasLink(id);
}

void DryRun::SetAgent(AgentId id, bool present) {
  if (HasAgent(id) == present) return;
  agents_[id] = present;
  present ? ++counts_.agents : --counts_.agents;
}

void DryRun::SetFlock(FlockId id, bool present) {
  if (HasFlock(id) == present) return;
  flocks_[id] = present;
  present ? ++counts_.flocks : --counts_.flocks;
}

void DryRun::SetLink(LinkId id, bool present) {
  if (HasLink(id) == present) return;
  links_[id] = present;
  present ? ++counts_.edges : --counts_.edges;
}

void DryRun::SetObstacle(ObstacleId id, std::shared_ptr<const Obstacle> obstacle) {
  if (obstacle == nullptr && FindObstacle(id) == nullptr) return;
  counts_.edges -= EdgeCountOf(id);
  obstacles_[id] = std::move(obstacle);
  counts_.edges += EdgeCountOf(id);
}

void DryRun::SetArea(AreaId id, std::shared_ptr<const Area> area) {
  if (area == nullptr && FindArea(id) == nullptr) return;
  counts_.edges -= EdgeCountOfArea(id);
  areas_[id] = std::move(area);
  counts_.edges += EdgeCountOfArea(id);
}

}  // namespace throng::server
