#include "throng/internal/inventory.h"

#include "absl/strings/str_format.h"
#include "throng/flock.h"

namespace throng::internal {
namespace {

absl::Status CheckRoom(uint64_t id, const char* what, size_t count, const char* limit_name,
                       size_t limit) {
  if (count <= limit) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrFormat("no room for id %d: the number of %s would be %d, but %s is %d", id, what,
                      count, limit_name, limit));
}

}  // namespace

absl::Status NoSuch(const char* what, uint64_t id) {
  return absl::NotFoundError(absl::StrFormat("id is %d, but there is no such %s", id, what));
}

absl::Status Inventory::CanSpawn(const Agent& agent) const {
  if (absl::Status status = CanGive(agent.intent); !status.ok()) return status;
  if (HasAgent(agent.id)) {
    return absl::AlreadyExistsError(
        absl::StrFormat("id is %d, but an agent already has it", agent.id));
  }
  return CheckRoom(agent.id, "agents", counts().agents + 1, "max_agents", limits().max_agents);
}

absl::Status Inventory::CanGive(const Intent& intent) const {
  const auto* member = std::get_if<InFlock>(&intent);
  if (member == nullptr || HasFlock(member->flock)) return absl::OkStatus();
  return absl::NotFoundError(
      absl::StrFormat("flock is %d, but there is no such flock", member->flock));
}

absl::Status Inventory::CanPutFlock(FlockId id) const {
  return CheckRoom(id, "flocks", counts().flocks + (HasFlock(id) ? 0 : 1), "the limit", kMaxFlocks);
}

absl::Status Inventory::CanPutObstacle(const Obstacle& obstacle) const {
  return CheckRoom(obstacle.id, "obstacle edges",
                   counts().edges - EdgeCountOf(obstacle.id) + EdgeCount(obstacle), "max_obstacles",
                   limits().max_obstacles);
}

absl::Status Inventory::CanPutArea(const Area& area) const {
  return CheckRoom(area.id, "obstacle edges",
                   counts().edges - EdgeCountOfArea(area.id) + EdgeCount(area), "max_obstacles",
                   limits().max_obstacles);
}

absl::Status Inventory::CanPutLink(LinkId id) const {
  return CheckRoom(id, "obstacle edges", counts().edges + (HasLink(id) ? 0 : 1), "max_obstacles",
                   limits().max_obstacles);
}

size_t Inventory::EdgeCountOfArea(AreaId id) const {
  const std::shared_ptr<const Area> area = FindArea(id);
  return area != nullptr ? EdgeCount(*area) : 0;
}

absl::StatusOr<Obstacle> Inventory::PatchedGrid(ObstacleId id, const CellPatch& patch) const {
  const std::shared_ptr<const Obstacle> before = FindObstacle(id);
  if (before == nullptr || !before->grid) return NoSuch("tile grid", id);
  Obstacle after = *before;
  if (absl::Status status = after.grid->Apply(patch); !status.ok()) return status;
  return after;
}

size_t Inventory::EdgeCountOf(ObstacleId id) const {
  const std::shared_ptr<const Obstacle> obstacle = FindObstacle(id);
  return obstacle != nullptr ? EdgeCount(*obstacle) : 0;
}

}  // namespace throng::internal
