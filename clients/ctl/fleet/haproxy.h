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

// Hands HAProxy the certificate at `path`, with the key in that file or in `path`.key, if they are
// no longer what is `loaded`. HAProxy itself reads them only when it starts.
absl::Status SyncHaproxyCertificate(const std::string& socket_path, const std::string& path,
                                    std::string& loaded);

}  // namespace throng::ctl
