#pragma once

#include <string>
#include <vector>

#include "throng/flock.h"

namespace throng::internal {

inline constexpr char kComposite[] = "composite";

std::vector<BehaviorKind> BuiltInBehaviors();

// Null if there is none. A kind stays where it is for ever.
const BehaviorKind* FindBehavior(const std::string& name);

}  // namespace throng::internal
