#pragma once

#include <span>

#include "throng/query.h"
#include "world/world_state.h"

namespace throng::internal {

// The ray must be valid. It gives up soon after its work passes `max_work`.
Found Raycast(const WorldState& world, const Ray& ray, std::span<Hit> hits, size_t max_work);

// As a share of the agent's width. At its full width, the wall that an agent is walking along would
// block its view.
inline constexpr float kSightLineWidth = 0.5F;

// Whether no obstacle that blocks the agent at `row` is between it and `point`.
bool HasLineOfSight(const ObstacleSet& obstacles, const AgentTable& agents, Row row, Vec2 point,
                    float width = kSightLineWidth);

}  // namespace throng::internal
