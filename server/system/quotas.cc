#include "system/quotas.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/str_cat.h"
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

std::optional<double> MemoryLimitIn(const std::string& folder, bool unified) {
  double bytes = 0;
  std::ifstream(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes")) >> bytes;
  return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

// The lowest that `read` finds in this process's control group and those above it.
std::optional<double> LowestLimit(const std::string& root, const std::string& controller,
                                  std::optional<double> (*read)(const std::string&, bool)) {
  std::optional<double> lowest;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // Such as "0::/a/b", or in version 1, "4:cpu,cpuacct:/a/b".
    const std::vector<std::string> parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (parts.size() != 3) continue;
    const std::vector<std::string> controllers = absl::StrSplit(parts[1], ',');
    const bool unified = parts[1].empty();
    if (!unified && std::count(controllers.begin(), controllers.end(), controller) == 0) continue;
    const std::string mount =
        absl::StrCat(root, "/sys/fs/cgroup", unified ? "" : "/", unified ? "" : controller);
    for (std::filesystem::path group = parts[2];; group = group.parent_path()) {
      if (const auto limit = read(mount + group.native(), unified))
        lowest = std::min(*limit, lowest.value_or(*limit));
      if (!group.has_relative_path()) break;
    }
  }
  return lowest;
}

}  // namespace

uint64_t MemoryQuota(const std::string& root) {
  rlimit data{};
  getrlimit(RLIMIT_DATA, &data);
  const double machine = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  return static_cast<uint64_t>(
      std::min({machine, static_cast<double>(data.rlim_cur),
                LowestLimit(root, "memory", MemoryLimitIn).value_or(machine)}));
}

std::optional<int> CpuQuota(const std::string& root) {
  const std::optional<double> lowest = LowestLimit(root, "cpu", QuotaIn);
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
