#pragma once

#include "step/traffic/participant.h"

namespace throng::internal {

// Sets each participant's `wish`, and says who makes way for whom. Fills `order` with them in the
// order in which they chose. That and `stack` are as long as the cluster.
void ChooseWishes(Cluster cluster, float seconds, Cluster order, Cluster stack);

}  // namespace throng::internal
