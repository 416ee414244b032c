#include "system/cpu_quota.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/str_split.h"

namespace throng::server {
namespace {

// "max" and -1 both mean that there is none.
std::optional<double> QuotaIn(const std::string& folder, bool unified) {
  double quota = 0;
  double period = 0;
  if (unified) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<int> CpuQuota(const std::string& root) {
  std::optional<double> lowest;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // Such as "0::/a/b", or in version 1, "4:cpu,cpuacct:/a/b".
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(parts[1], ',');
    const bool unified = parts[1].empty();
    if (!unified && std::count(controllers.begin(), controllers.end(), "cpu") == 0) continue;
    const std::string mount = root + (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    for (std::filesystem::path group = parts[2];; group = group.parent_path()) {
      if (const auto quota = QuotaIn(mount + group.native(), unified))
        lowest = std::min(*quota, lowest.value_or(*quota));
      if (!group.has_relative_path()) break;
    }
  }
  if (!lowest) return std::nullopt;
  return static_cast<int>(std::ceil(std::min<double>(*lowest, CPU_SETSIZE)));
}

int ThreadsFor(int threads) {
  const std::optional<int> quota = CpuQuota();
  cpu_set_t allowed;
  if (threads != 0 || !quota || sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return threads;
  return std::min(*quota, CPU_COUNT(&allowed));
}

}  // namespace throng::server
