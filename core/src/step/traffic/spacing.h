#pragma once

#include "step/context.h"
#include "step/traffic/participant.h"

namespace throng::internal {

// Sets each one's `result`: its smoothed wish, cut to what keeps it clear of everybody. `order` is
// the one in which they chose their wishes.
void KeepSpacing(Cluster order, const StepContext& step);

}  // namespace throng::internal
