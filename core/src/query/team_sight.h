#pragma once

#include <cstdint>

#include "throng/query.h"
#include "world/world_state.h"

namespace throng::internal {

// See Space::SightOf.
TeamSight FindTeamSight(const WorldState& world, uint32_t team, uint32_t blocked_by);

// See Ray::for_teams and Ray::sight.
inline bool IsShown(const AgentTable& agents, Row row, uint64_t for_teams, const TeamSight* sight) {
  return (for_teams == 0 || (agents.PrivilegeOf(row).hidden_from & for_teams) == 0) &&
         (sight == nullptr || (row < sight->is_seen.size() && sight->is_seen[row] != 0));
}

}  // namespace throng::internal
