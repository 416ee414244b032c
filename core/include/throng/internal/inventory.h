#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "throng/agent.h"
#include "throng/area.h"
#include "throng/limits.h"
#include "throng/obstacle.h"

namespace throng::internal {

// What exists in a world, and the rules on which changes that allows. A simulation applies them to
// itself, and the server to the world as the earlier commands of a batch would leave it.
class Inventory {
 public:
  struct Counts {
    size_t agents = 0;
    size_t edges = 0;  // As Limits::max_obstacles counts them.
    size_t flocks = 0;
  };

  virtual ~Inventory() = default;

  virtual bool HasAgent(AgentId id) const = 0;
  virtual bool HasFlock(FlockId id) const = 0;
  // Null if there is none.
  virtual std::shared_ptr<const Obstacle> FindObstacle(ObstacleId id) const = 0;
  virtual std::shared_ptr<const Area> FindArea(AreaId id) const = 0;
  virtual bool HasLink(LinkId id) const = 0;
  virtual Counts counts() const = 0;
  virtual const Limits& limits() const = 0;

  // These fail with ALREADY_EXISTS, NOT_FOUND or RESOURCE_EXHAUSTED.
  absl::Status CanSpawn(const Agent& agent) const;
  absl::Status CanGive(const Intent& intent) const;
  absl::Status CanPutFlock(FlockId id) const;
  absl::Status CanPutObstacle(const Obstacle& obstacle) const;
  absl::Status CanPutArea(const Area& area) const;
  absl::Status CanPutLink(LinkId id) const;

  // The tile grid `id` with the patch applied. NOT_FOUND if there is no such grid.
  absl::StatusOr<Obstacle> PatchedGrid(ObstacleId id, const CellPatch& patch) const;

  // 0 if there is no such obstacle.
  size_t EdgeCountOf(ObstacleId id) const;
  size_t EdgeCountOfArea(AreaId id) const;
};

// `what` is "agent", for example.
absl::Status NoSuch(const char* what, uint64_t id);

}  // namespace throng::internal
