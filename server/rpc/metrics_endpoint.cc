#include "rpc/metrics_endpoint.h"

#include <unistd.h>

#include <fstream>
#include <map>

#include "prometheus/collectable.h"
#include "prometheus/exposer.h"
#include "prometheus/metric_family.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;
using Type = prometheus::MetricType;

// One scrape.
class Sheet {
 public:
  void Gauge(const char* name, const char* help, const Labels& labels, double value) {
    Add(name, help, Type::Gauge, labels, {.gauge = {value}});
  }
  void Counter(const char* name, const char* help, const Labels& labels, double value) {
    Add(name, help, Type::Counter, labels, {.counter = {value}});
  }
  void Histogram(const char* name, const char* help, const Labels& labels,
                 const prometheus::Histogram& histogram) {
    Add(name, help, Type::Histogram, labels, histogram.Collect());
  }

  std::vector<prometheus::MetricFamily> Finish() && {
    std::vector<prometheus::MetricFamily> all;
    all.reserve(families_.size());
    for (auto& entry : families_) all.push_back(std::move(entry.second));
    return all;
  }

 private:
  void Add(const char* name, const char* help, Type type, const Labels& labels,
           prometheus::ClientMetric metric) {
    metric.label = labels;
    families_.try_emplace(name, prometheus::MetricFamily{name, help, type})
        .first->second.metric.push_back(std::move(metric));
  }

  std::map<std::string, prometheus::MetricFamily> families_;
};

void AddWorld(const Runner& runner, const v1::World& world, Sheet& sheet) {
  const Labels own = {{"world", world.name()}};
  const WorldMeters& meters = runner.feed()->meters();
  sheet.Histogram("throng_tick_seconds", "Time that a step takes.", own, meters.tick_seconds);
  sheet.Counter("throng_late_ticks_total", "Ticks that ended after the next was due.", own,
                world.stats().late_ticks());
  sheet.Counter("throng_lost_seconds_total", "Time by which the world has fallen behind for good.",
                own, world.stats().lost_seconds());
  sheet.Gauge("throng_agents", "Agents, active and inactive.", own, world.agent_count());
  sheet.Gauge("throng_world_memory_bytes", "An estimate of what the world holds.", own,
              world.stats().memory_bytes());
  sheet.Gauge("throng_piled_up", "1 while agents are piled up past a limit.", own,
              world.stats().piled_up());
  sheet.Gauge("throng_awaiting_routes", "Agents that wait for a route.", own,
              world.stats().awaiting_routes());
  sheet.Counter("throng_batches_total", "Batches of commands taken.", own, meters.batches.Value());
  sheet.Counter("throng_frames_total", "Frames sent.", own, meters.frames.Value());
  sheet.Counter("throng_skipped_frames_total",
                "Frames that were due, but their reader was not ready.", own,
                meters.skipped_frames.Value());
  sheet.Counter("throng_frame_bytes_total", "Bytes of frames sent.", own,
                meters.frame_bytes.Value());
  const std::shared_ptr<Journal> journal = runner.journal();
  if (journal == nullptr) return;
  const Journal::Health health = journal->health();
  sheet.Gauge("throng_storage_lag_seconds", "Age of the oldest change that is not on disk.", own,
              health.lag_seconds);
  sheet.Gauge("throng_storage_unsaved_bytes", "Bytes of commands that are not on disk.", own,
              health.unsaved_bytes);
  sheet.Gauge("throng_storage_failing", "1 if the last write failed.", own, !health.error.ok());
}

void AddServer(const Backend& backend, Sheet& sheet) {
  const Environment& environment = backend.registry.environment();
  sheet.Gauge("throng_info", "What the server is.",
              {{"version", THRONG_VERSION},
               {"simulation_version", absl::StrCat(kSimulationVersion)},
               {"simd", environment.simd}},
              1);
  sheet.Gauge("throng_threads", "Threads for one world's step.", {}, environment.threads);
  sheet.Gauge("throng_streams", "Open Join and Watch streams.", {}, backend.gate.open_streams());
  sheet.Gauge("throng_world_memory_limit_bytes", "What one world may hold.", {},
              static_cast<double>(uint64_t{backend.limits.max_world_megabytes} << 20));
  sheet.Counter("throng_refused_connections_total",
                "Connections closed for want of file descriptors, or before their upgrade.", {},
                backend.meters.refused_connections.Value());
  for (int phase = 0; phase < kPhaseCount; ++phase) {
    sheet.Histogram("throng_phase_seconds", "Time that a phase of a step takes, over all worlds.",
                    {{"phase", std::string(PhaseName(static_cast<Phase>(phase)))}},
                    backend.meters.phase_seconds[phase]);
  }
  for (auto code = static_cast<size_t>(absl::StatusCode::kUnknown);
       code < ServerMeters::kStatusCodes; ++code) {
    sheet.Counter("throng_refusals_total", "Calls and requests that ended in an error.",
                  {{"code", absl::StatusCodeToString(static_cast<absl::StatusCode>(code))}},
                  backend.meters.refusals[code].Value());
  }
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  sheet.Gauge("process_resident_memory_bytes", "Memory in use.", {}, pages * sysconf(_SC_PAGESIZE));
  sheet.Counter("process_cpu_seconds_total", "Processor time used.", {},
                static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

// It reads the worlds when it is scraped, so one that is deleted leaves no series behind.
class Collector final : public prometheus::Collectable {
 public:
  explicit Collector(const Backend& backend) : backend_(backend) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    Sheet sheet;
    AddServer(backend_, sheet);
    const auto entries =
        backend_.registry.List("", SIZE_MAX, [](const std::string& /*name*/) { return true; });
    sheet.Gauge("throng_serving", "0 while the server recovers or shuts down.", {}, entries.ok());
    std::map<std::string, int> states = {{"running", 0}, {"moving", 0}, {"refused", 0}};
    for (const Registry::Entry& entry : entries.value_or(std::vector<Registry::Entry>())) {
      ++states[entry.runner != nullptr     ? "running"
               : entry.handover != nullptr ? "moving"
                                           : "refused"];
      if (entry.runner != nullptr) AddWorld(*entry.runner, entry.Describe(), sheet);
    }
    for (const auto& [state, count] : states)
      sheet.Gauge("throng_worlds", "Worlds on the server.", {{"state", state}}, count);
    return std::move(sheet).Finish();
  }

 private:
  const Backend& backend_;
};

class Exposed final : public MetricsEndpoint {
 public:
  Exposed(const std::string& listen, Backend& backend)
      : collector_(std::make_shared<Collector>(backend)), exposer_(listen) {
    exposer_.RegisterCollectable(collector_);
  }

  int port() const override { return exposer_.GetListeningPorts().at(0); }

 private:
  const std::shared_ptr<Collector> collector_;
  prometheus::Exposer exposer_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::Start(const std::string& listen,
                                                                        Backend& backend) {
  try {
    return std::make_unique<Exposed>(listen, backend);
  } catch (const std::exception&) {
    return absl::UnavailableError(
        absl::StrCat("cannot serve metrics on ", proto::Quoted(listen),
                     ": the port is taken or not allowed, or the host is not this machine"));
  }
}

}  // namespace throng::server
