#pragma once

#include <optional>

#include "nav/portal_search.h"

namespace throng::internal {

// The point of the ground that a place means. In a flat world, it has no height.
Footprint FootprintOf(const ObstacleSet& obstacles, Place place);

// For an agent at `position`, which it moves onto the ground if that is off it.
Footing StandOn(const GroundMesh& ground, Vec2& position, float z);

// The nearest place where the agent fits, as in NearestFreePlace, on the floor that `place` means.
std::optional<Footprint> FreePlaceNear(Terrain& terrain, Place place, Work max_work);

// Where an agent that comes from `start` is to stop, for a goal at which it does not fit. For a
// goal inside a building, that is the building's near side.
std::optional<Footprint> PlaceOutside(Terrain& terrain, const Footprint& goal, Vec2 start,
                                      Work max_work);

// The place nearest to `goal` that an agent at `start` can reach. It tries the point of each wall
// that is nearest to the goal, so on a tangled map it may miss a nearer one.
Footprint NearestReachablePlace(const NavGraph& graph, Terrain& terrain, const Footprint& start,
                                const Footprint& goal, Work max_work);

// By rejection sampling. Empty if it finds none.
std::optional<Footprint> RandomReachablePlace(const NavGraph& graph, Terrain& terrain,
                                              const Footprint& start, float distance, uint64_t seed,
                                              Work max_work);

}  // namespace throng::internal
