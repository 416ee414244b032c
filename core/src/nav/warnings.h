#pragma once

#include <optional>
#include <string>

#include "obstacles/obstacle_set.h"

namespace throng::internal {

// As Simulation::WarningFor.
std::optional<std::string> WarningAbout(const ObstacleSet& obstacles, Place place);
std::optional<std::string> WarningAbout(const ObstacleSet& obstacles, const Link& link);

}  // namespace throng::internal
