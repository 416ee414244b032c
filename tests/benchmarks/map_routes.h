#pragma once

#include <string>

namespace throng::testing {

// Measures routes on a Moving AI map. Returns whether they met their targets.
bool MeasureOnMap(const std::string& path);

}  // namespace throng::testing
