#pragma once

#include <cstddef>
#include <functional>

#include "throng/v1/scenario.pb.h"

namespace throng::client {

// Calls `send(part, more)` with parts of about `bytes` each, one at least, that merge into the same
// scenario.
void ForEachPart(const v1::Scenario& scenario, size_t bytes,
                 const std::function<void(v1::Scenario, bool)>& send);

}  // namespace throng::client
