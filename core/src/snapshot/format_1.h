#pragma once

#include <string_view>

#include "snapshot/restorer.h"

namespace throng::internal {

// `body` is what lies between the versions and the checksum.
absl::Status ReadFormat1(std::string_view body, Restorer& restorer);

}  // namespace throng::internal
