#pragma once

#include <optional>
#include <string>

namespace throng::server {

// The lowest CPU quota of this process's control group and those above it, in cores, rounded up.
// `root` is the top of the file system.
std::optional<int> CpuQuota(const std::string& root = "");

// `threads`, or for 0, as many as there are cores to run them. oneTBB does not know of quotas, and
// threads beyond one spend it waiting for each other.
int ThreadsFor(int threads);

}  // namespace throng::server
