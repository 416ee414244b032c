#pragma once

#include <vector>

#include "nav/corridor.h"
#include "step/intent/intent_inputs.h"

namespace throng::internal {

// A group on the move packs loosely, into this times the radius of a circle with the area of its
// agents. Any tighter and it jams before it is in place.
inline constexpr float kLoosePack = 1.35F;

// A group with less area than nine of its agents cannot jam.
inline bool IsLargeGroup(float crowd_radius, float agent_radius) {
  return crowd_radius > 3 * agent_radius;
}

// An agent that has just been sent to a point with others.
struct GroupMember {
  uint64_t point;  // Its KeyOf.
  Row row;

  friend auto operator<=>(const GroupMember&, const GroupMember&) = default;
};

// Begins each new order, and gives agents that were sent to one point their places in the group.
// Writes `goals`, and the corridors of those that navigate. Returns how many orders were new.
size_t AssignGroupOffsets(uint32_t tick, const IntentInputs& inputs, AgentTable& agents,
                          Column<Corridor>& corridors, std::vector<GroupMember>& scratch);

}  // namespace throng::internal
