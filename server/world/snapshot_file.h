#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "throng/v1/snapshot.pb.h"
#include "world/limits.h"

namespace throng::server {

// docs/formats.md has the layout.
absl::StatusOr<std::string> EncodeSnapshotFile(const v1::SavedWorld& saved);
absl::StatusOr<v1::SavedWorld> DecodeSnapshotFile(std::string_view bytes,
                                                  const ServerLimits& limits);

}  // namespace throng::server
