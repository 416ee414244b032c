#pragma once

#include "step/traffic/participant.h"

namespace throng::internal {

// Whether `other`, a participant, is going the agent's way and is further along it.
bool IsAhead(const Participant& agent, const Neighbor& other);

// The order in which agents choose their velocities.
bool Outranks(const Participant& a, const Participant& b);

// Before velocities are chosen: runs its timers, and takes in those of the agents ahead.
void BeginTurn(Participant& agent, float seconds);

// The agent sees `other` coming with right of way. It waits if that one is coming out of a passage.
void GiveWayTo(Participant& agent, const Neighbor& other);

// The agent has been asked to move by one that may be waiting, and then waits behind that one.
void JoinWaiting(Participant& agent, const Participant& asker);

// After velocities are chosen: finds a way out for those who are cornered. The cluster is in the
// order in which they chose.
void EndTurns(Cluster cluster, float seconds);

}  // namespace throng::internal
