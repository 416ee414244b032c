#pragma once

#include <optional>

#include "step/context.h"
#include "step/intent/intent_inputs.h"

namespace throng::internal {

// The angle that an agent would turn to for its Facing, or for its target if it stands or is in
// range.
std::optional<float> AngleToFace(const IntentInputs& inputs, const AgentTable& agents, Row row,
                                 bool is_moving);

// Turns those without a turn rate smoothly to where they go or look. `shows_all` keeps a heading
// for those that have none in their state too.
void TurnHeadings(const StepContext& step, const IntentInputs& inputs, bool shows_all,
                  AgentTable& agents);

}  // namespace throng::internal
