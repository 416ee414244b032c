#pragma once

#include <cstdint>

namespace throng::internal {

// The tuning of arrival, for agents that walk straight and those that navigate alike.

// ---- In the agent's radii ----

// Within this of its target, and set to coast to within the second, an agent has arrived.
inline constexpr float kArrivalReach = 0.25F;
inline constexpr float kOnTarget = 0.02F;
// Pushed this much further from its target than it came to rest, it walks back. Any less, and a
// pack would never stop shuffling. One that rests on its target is stricter.
inline constexpr float kDisplaced = 1;
// Within this of a waypoint or a corner, it goes on to the next.
inline constexpr float kWaypointReach = 2;
// So that a crowd need not file over one spot, one that is held up may go on from this far.
inline constexpr float kCrowdedWaypointReach = 12;
// An agent that could have gone this far since its last progress may be queueing.
inline constexpr float kHindered = 1;
// After this far it is held up: it gives up a shortcut or its place in its group, or checks its
// path.
inline constexpr float kHeldUp = 2.5F;

// ---- In seconds without progress ----

// After this long, an agent is stuck.
inline constexpr float kStuckSeconds = 3;
// While it waits its turn, the count stops here.
inline constexpr float kWaitingStallSeconds = 1.5F;
// It stops here in any case.
inline constexpr float kLongestStall = 10;

// ---- In the summed radii of two agents ----

// A neighbour within this can be what holds an agent up.
inline constexpr float kBeside = 1.35F;
// At rest it goes on counting as held up to here, or it would keep starting and stopping.
inline constexpr float kLooselyBeside = 2;
// The same where its target is out of sight, and setting off again costs a new path.
inline constexpr float kLooselyBesideUnseen = 2 * kBeside;
// Two targets within this are one, since both agents cannot stand there.
inline constexpr float kSameTarget = 0.5F;

// ---- Joining a pack of agents that have arrived ----

// Radii of packs, over that of a circle with the area of all who are sent there. An agent rests as
// soon as it is held up inside the first. Inside the second it has arrived, but may walk on round.
inline constexpr float kTightPack = 1.1F;
inline constexpr float kPackSpread = 1.15F;
// The same radius, in an agent's own. A smaller pack than the first is not worth walking round, and
// one larger than the second has no room to.
inline constexpr float kLeastPack = 2;
inline constexpr float kBigPack = 12;

// How long an agent that cannot move on waits before it joins the pack: inside it, outside it, and
// as a follower.
inline constexpr float kQueueSeconds = 0.06F;
inline constexpr float kOutsideQueueSeconds = 0.75F;
inline constexpr float kFollowerQueueSeconds = 3;

// One that can walks round at no more than this many radii a second, bearing inward by this much.
inline constexpr float kPaceRound = 7.5F;
inline constexpr float kInward = 0.35F;
// It counts as walking above this share of that pace, and goes on for a lap, or at most this long.
inline constexpr float kWalkingRound = 0.3F;
inline constexpr float kLongestLapSeconds = 8;

// How often an agent that rests short of its destination checks whether its way has cleared.
inline constexpr uint64_t kTicksBetweenChecks = 16;

}  // namespace throng::internal
