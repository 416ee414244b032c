#pragma once

#include <map>
#include <string>

#include "absl/status/status.h"

namespace throng::ctl {

// Makes the map that HAProxy loaded from `map_file` equal to `wanted`, through its admin socket.
// Keys are deleted in falling order and set in rising order, so the last are there only with all
// the rest. The file itself is left alone, so a restarted HAProxy knows nothing until the next
// call.
absl::Status SyncHaproxyMap(const std::string& socket_path, const std::string& map_file,
                            const std::map<std::string, std::string>& wanted);

}  // namespace throng::ctl
