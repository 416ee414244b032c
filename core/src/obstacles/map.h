#pragma once

#include <memory>

#include "obstacles/area_set.h"
#include "obstacles/obstacle_set.h"

namespace throng::internal {

// All that routes depend on. Each part is replaced when it changes, so two maps with equal pointers
// are the same.
struct Map {
  // Null in a flat world.
  const GroundMesh* ground() const { return obstacles->ground(); }

  // Calls `visit(footprint)` for each floor at the point. A flat world has one.
  void ForEachFloorAt(Point point, const auto& visit) const {
    if (ground() == nullptr) return visit(GroundMesh::Footprint{point, 0, 0});
    for (const GroundMesh::Footprint& floor : ground()->FloorsAt(point)) visit(floor);
  }

  friend bool operator==(const Map&, const Map&) = default;

  std::shared_ptr<const ObstacleSet> obstacles = std::make_shared<ObstacleSet>();
  std::shared_ptr<const AreaSet> areas = std::make_shared<AreaSet>();
  std::shared_ptr<const LinkSet> links = std::make_shared<LinkSet>();
};

}  // namespace throng::internal
