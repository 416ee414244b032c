#pragma once

#include <string>

#include "absl/status/status.h"

namespace throng::server {

// SQLite takes the first damaged frame of a write-ahead log for its end, and silently drops every
// commit after it. A crash can tear only the last commit, so this is DATA_LOSS if more follow. No
// server may be writing the database at `path`.
absl::Status CheckWriteAheadLog(const std::string& path);

}  // namespace throng::server
