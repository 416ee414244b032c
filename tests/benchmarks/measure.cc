#include "benchmarks/measure.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <vector>

#include "benchmarks/detour_crowd.h"
#include "benchmarks/rvo_crowd.h"

namespace throng::testing {
namespace {

using Clock = std::chrono::steady_clock;

class Samples {
 public:
  void Start() { start_ = Clock::now(); }
  void Stop(bool keep) {
    const std::chrono::duration<double, std::nano> taken = Clock::now() - start_;
    if (keep) nanoseconds_.push_back(taken.count());
  }

  double Quantile(double share) {
    std::sort(nanoseconds_.begin(), nanoseconds_.end());
    return nanoseconds_[static_cast<size_t>(share * static_cast<double>(nanoseconds_.size() - 1))];
  }

  Measurement Summary(double agents) {
    return {.tick = Quantile(0.5) / agents, .p99_over_median = Quantile(0.99) / Quantile(0.5)};
  }

 private:
  Clock::time_point start_;
  std::vector<double> nanoseconds_;
};

double HeapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

class Throng final : public Contestant, PhaseObserver {
 public:
  Throng(const Scene& scene, Options options) : agents_(static_cast<double>(scene.agents.size())) {
    options.observer = this;
    CountHeap([&] { state_ = simulation_.emplace(scene.Build(options)).state(); });
  }

  void TakeTurn(int ticks) override {
    for (int tick = 0; tick < ticks; ++tick) {
      warm_ = tick > 0;
      CountHeap([&] {
        ticks_.Start();
        simulation_->Step(kTimeStep).IgnoreError();
        state_ = simulation_->state();
        ticks_.Stop(warm_);
      });
    }
  }

  Measurement Finish() override {
    Measurement result = ticks_.Summary(agents_);
    for (int i = 0; i < kPhaseCount; ++i) result.phases[i] = phases_[i].Summary(agents_).tick;
    result.bytes_per_agent = most_bytes_ / agents_;
    for (size_t i = 0; i < state_->active_count(); ++i) {
      result.mean_speed += Length(state_->active(i).velocity()) / agents_;
    }
    if (state_->flock_count() > 0) result.flockmates = MeanFlockmates(*state_);
    result.hash = state_->Hash();
    return result;
  }

 private:
  void Begin(Phase phase) override { phases_[static_cast<size_t>(phase)].Start(); }
  void End(Phase phase) override { phases_[static_cast<size_t>(phase)].Stop(warm_); }

  void CountHeap(const auto& work) {
    const double before = HeapBytes();
    work();
    bytes_ += HeapBytes() - before;
    most_bytes_ = std::max(most_bytes_, bytes_);
  }

  const double agents_;
  std::optional<Simulation> simulation_;
  std::optional<State> state_;
  bool warm_ = false;
  Samples ticks_;
  std::array<Samples, kPhaseCount> phases_;
  double bytes_ = 0;
  double most_bytes_ = 0;
};

template <typename Crowd>
class Peer final : public Contestant {
 public:
  explicit Peer(const Scene& scene, auto... more)
      : agents_(static_cast<double>(scene.agents.size())), crowd_(scene, more...) {}

  void TakeTurn(int ticks) override {
    for (int tick = 0; tick < ticks; ++tick) {
      ticks_.Start();
      crowd_.Step(kTimeStep);
      ticks_.Stop(tick > 0);
    }
  }

  Measurement Finish() override {
    Measurement result = ticks_.Summary(agents_);
    result.mean_speed = crowd_.MeanSpeed();
    return result;
  }

 private:
  const double agents_;
  Crowd crowd_;
  Samples ticks_;
};

}  // namespace

std::unique_ptr<Contestant> EnterThrong(const Scene& scene, Options options) {
  return std::make_unique<Throng>(scene, std::move(options));
}

std::unique_ptr<Contestant> EnterDetour(const Scene& scene) {
  return std::make_unique<Peer<DetourCrowd>>(scene);
}

std::unique_ptr<Contestant> EnterRvo([[maybe_unused]] const Scene& scene,
                                     [[maybe_unused]] int threads) {
#if THRONG_HAS_RVO
  return std::make_unique<Peer<RvoCrowd>>(scene, threads);
#else
  return nullptr;
#endif
}

}  // namespace throng::testing
