#pragma once

#include "throng/path.h"
#include "world/world_state.h"

namespace throng::internal {

// The queries of Space that navigation answers. Requests must be valid. Each gives up soon after
// its work passes `max_work`, and only its `work` then means anything.

Path FindPath(const WorldState& world, const PathRequest& request, size_t max_work);
FoundPlace FindFreePlace(const WorldState& world, const PlaceRequest& request, size_t max_work);
FoundPlace FindRandomPlace(const WorldState& world, const PlaceRequest& request, float distance,
                           uint64_t seed, size_t max_work);
NavigationMesh MeshAround(const WorldState& world, const PlaceRequest& request, float distance,
                          size_t max_work);

// As AgentView::route.
Path RouteOf(const WorldState& world, Row row);

}  // namespace throng::internal
