#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace throng::server {

// The lowest CPU quota of this process's control group and those above it, in cores, rounded up.
// `root` is the top of the file system.
std::optional<int> CpuQuota(const std::string& root = "");

// The bytes that this process may use: the least of the machine's memory, the limits of its control
// groups and its limit on data.
uint64_t MemoryQuota(const std::string& root = "");

// `threads`, or for 0, as many as there are cores to run them. oneTBB does not know of quotas, and
// threads beyond one spend it waiting for each other.
int ThreadsFor(int threads);

}  // namespace throng::server
