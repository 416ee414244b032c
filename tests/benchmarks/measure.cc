#include "benchmarks/measure.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "benchmarks/detour_crowd.h"

namespace throng::testing {
namespace {

using Clock = std::chrono::steady_clock;

class Samples {
 public:
  void Start() { start_ = Clock::now(); }
  void Stop() {
    nanoseconds_.push_back(std::chrono::duration<double, std::nano>(Clock::now() - start_).count());
  }

  double Quantile(double share) {
    std::sort(nanoseconds_.begin(), nanoseconds_.end());
    return nanoseconds_[static_cast<size_t>(share * static_cast<double>(nanoseconds_.size() - 1))];
  }

 private:
  Clock::time_point start_;
  std::vector<double> nanoseconds_;
};

struct PhaseTimer : PhaseObserver {
  void Begin(Phase phase) override { phases[static_cast<size_t>(phase)].Start(); }
  void End(Phase phase) override { phases[static_cast<size_t>(phase)].Stop(); }

  std::array<Samples, kPhaseCount> phases;
};

double HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

Measurement Summarise(Samples& ticks, const Scene& scene) {
  return {.tick = ticks.Quantile(0.5) / static_cast<double>(scene.agents.size()),
          .p99_over_median = ticks.Quantile(0.99) / ticks.Quantile(0.5)};
}

}  // namespace

Measurement MeasureThrong(const Scene& scene, Options options, int ticks) {
  const auto agents = static_cast<double>(scene.agents.size());
  const double heap_before = HeapBytes();
  double heap = 0;
  PhaseTimer timer;
  options.observer = &timer;
  Simulation simulation = scene.Build(options);
  State state = simulation.state();
  Samples samples;
  for (int tick = 0; tick < ticks; ++tick) {
    samples.Start();
    simulation.Step(kTimeStep).IgnoreError();
    state = simulation.state();
    samples.Stop();
    heap = std::max(heap, HeapBytes());
  }

  Measurement result = Summarise(samples, scene);
  for (int phase = 0; phase < kPhaseCount; ++phase)
    result.phases[phase] = timer.phases[phase].Quantile(0.5) / agents;
  result.bytes_per_agent = (heap - heap_before) / agents;
  for (size_t i = 0; i < state.active_count(); ++i)
    result.mean_speed += Length(state.active(i).velocity()) / agents;
  result.hash = state.Hash();
  return result;
}

Measurement MeasureDetour(const Scene& scene, int ticks) {
  DetourCrowd crowd(scene);
  Samples samples;
  for (int tick = 0; tick < ticks; ++tick) {
    samples.Start();
    crowd.Step(kTimeStep);
    samples.Stop();
  }
  Measurement result = Summarise(samples, scene);
  result.mean_speed = crowd.MeanSpeed();
  return result;
}

}  // namespace throng::testing
