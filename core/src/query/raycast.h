#pragma once

#include <optional>
#include <span>

#include "throng/query.h"
#include "world/world_state.h"

namespace throng::internal {

// The ray must be valid. It gives up soon after its work passes `max_work`.
Found Raycast(const WorldState& world, const Ray& ray, std::span<Hit> hits, size_t max_work);

// Casts at the obstacles alone, or with `layers`, at those on these. With an `end_z`, the ray must
// also end on the floor at that height.
Sight CastSight(const WorldState& world, const Ray& ray, std::optional<uint32_t> layers,
                std::optional<float> end_z, size_t max_work);

// Whether the ray meets any obstacle.
bool IsObstructed(const ObstacleSet& obstacles, const Ray& ray);

// As a share of the agent's width. At its full width, the wall that an agent is walking along would
// block its view.
inline constexpr float kSightLineWidth = 0.5F;

// Whether no obstacle that blocks the agent at `row` is between it and `point`.
bool HasLineOfSight(const ObstacleSet& obstacles, const AgentTable& agents, Row row, Vec2 point,
                    float width = kSightLineWidth);

}  // namespace throng::internal
