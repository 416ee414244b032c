#pragma once

#include "step/traffic/participant.h"
#include "step/traffic/traffic_context.h"

namespace throng::internal {

// Whether this step may send agents round a queue. One does so a few times a second.
bool IsDetourDue(const TrafficContext& traffic);

// Whether the cluster has a passage, and enough agents held up for one to be worth a detour.
bool HasLongQueue(Cluster cluster);

// Offers those at the back of its queue another way. It reorders the cluster.
void DivertQueue(const TrafficContext& traffic, Cluster cluster);

}  // namespace throng::internal
