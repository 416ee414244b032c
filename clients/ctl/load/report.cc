#include "load/report.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace throng::ctl {
namespace {

double Ratio(double over, double under) { return under > 0 ? over / under : 0; }

double Percentile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto at = values.begin() + std::lround(std::ceil(share * values.size())) - 1;
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// A world that never ticked was late all the time.
double LateRatio(const Counts& counts) {
  return counts.ticks > 0 ? Ratio(counts.late_ticks, counts.ticks) : 1;
}

double FrameRate(const Counts& counts) {
  return Ratio(counts.frames, counts.clients * counts.seconds);
}
double BytesPerUpdate(const Counts& counts) {
  return Ratio(counts.frame_bytes, counts.agent_updates);
}

}  // namespace

std::string Report(const Counts& counts, const LoadOptions& options) {
  std::vector<std::string> lines;
  const auto add_text = [&](const char* name, const std::string& value) {
    lines.push_back(options.json ? absl::StrFormat("\"%s\":%s", name, value)
                                 : absl::StrFormat("%-30s %s\n", name, value));
  };
  const auto add = [&](const char* name, double value) {
    add_text(name, absl::StrFormat("%.*f", value == std::floor(value) ? 0 : 4, value));
  };
  const auto add_spread = [&](const char* name, const std::vector<double>& values) {
    const double p50 = Percentile(values, 0.5);
    const double p99 = Percentile(values, 0.99);
    const double most = Percentile(values, 1);
    add_text(name, options.json
                       ? absl::StrFormat(R"({"p50":%.2f,"p99":%.2f,"max":%.2f})", p50, p99, most)
                       : absl::StrFormat("p50 %.2f, p99 %.2f, max %.2f", p50, p99, most));
  };
  add("worlds", options.worlds);
  add("agents", options.agents);
  add("clients", counts.clients);
  add("seconds", counts.seconds);
  add("ticks", counts.ticks);
  add("late_tick_ratio", LateRatio(counts));
  add_spread("step_ms", counts.steps_ms);
  add("frames_per_client_per_second", FrameRate(counts));
  add("agents_in_view", Ratio(counts.agent_updates, counts.frames));
  add("bytes_per_agent_update", BytesPerUpdate(counts));
  add("bytes_per_client_per_second", Ratio(counts.frame_bytes, counts.clients * counts.seconds));
  add("checked_events", counts.events.checked);
  add("lost_events", counts.events.lost);
  add("inputs", counts.latencies_ms.size());
  add_spread("input_latency_ms", counts.latencies_ms);
  add("raycasts", counts.raycasts);
  add("raycast_hits", counts.raycast_hits);
  add("reconnects", counts.reconnects);
  add("new_epochs", counts.new_epochs);
  add("failed_clients", counts.failed_clients);
  return options.json ? absl::StrFormat("{%s}\n", absl::StrJoin(lines, ","))
                      : absl::StrJoin(lines, "");
}

absl::Status Judge(const Counts& counts, const Thresholds& thresholds) {
  std::vector<std::string> misses;
  if (counts.failed_clients > 0) {
    misses.push_back(absl::StrFormat("%d clients failed, the first with: %s", counts.failed_clients,
                                     counts.first_failure.message()));
  }
  const auto at_most = [&](const char* name, double value, std::optional<double> most) {
    if (most && value > *most)
      misses.push_back(absl::StrFormat("%s is %g, but may be at most %g", name, value, *most));
  };
  at_most("late_tick_ratio", LateRatio(counts), thresholds.late_tick_ratio);
  at_most("lost_events", counts.events.lost, thresholds.lost_events);
  at_most("input_latency_ms.p99", Percentile(counts.latencies_ms, 0.99),
          thresholds.input_latency_ms);
  at_most("bytes_per_agent_update", BytesPerUpdate(counts), thresholds.bytes_per_agent_update);
  if (const double least = thresholds.frames_per_client_per_second.value_or(0);
      FrameRate(counts) < least) {
    misses.push_back(absl::StrFormat("frames_per_client_per_second is %g, but must be at least %g",
                                     FrameRate(counts), least));
  }
  return misses.empty() ? absl::OkStatus() : absl::AbortedError(absl::StrJoin(misses, "; "));
}

}  // namespace throng::ctl
