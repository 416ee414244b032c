// Runs the same world on its clock with and without storage, in turns, under a stream of input.

#include <algorithm>
#include <filesystem>
#include <future>

#include "host/registry.h"
#include "load/arena.h"
#include "system/log.h"

namespace throng::testing {
namespace {

constexpr uint32_t kAgents = 100'000;
constexpr uint32_t kBatchesPerTick = 50;
constexpr int kTurns = 10;
constexpr int kTicksInTurn = 60;
constexpr double kMostSlowdown = 1.1;

// Fifteen times as often as the default, so that every turn has one.
constexpr server::Retention kRetention{.checkpoint_seconds = 2};

class Contestant {
 public:
  explicit Contestant(server::Store* store)
      : stored_(store != nullptr), registry_({}, store, clock_, pool_) {
    std::vector<std::string> warnings;
    registry_.Recover().IgnoreError();
    const v1::Scenario scenario = ctl::Arena(kAgents, kBatchesPerTick, 1).Scenario(30);
    registry_.Add("w", server::WorldInstance::Create(scenario, {}, warnings).value(), true).value();
    runner_ = registry_.Find("w").value();
  }
  ~Contestant() { registry_.Close().IgnoreError(); }

  void TakeTurn(int ticks) {
    SetPaused(false);
    for (int tick = 0; tick < ticks; ++tick) {
      for (uint32_t player = 1; player < kBatchesPerTick; ++player)
        runner_->Submit(Input(player), [](const auto&) {});
      std::promise<void> shown;
      runner_->Submit(Input(kBatchesPerTick), [&](const auto&) { shown.set_value(); });
      shown.get_future().wait();
      steps_.push_back(runner_->feed()->Latest()->stats.step_ms());
    }
    SetPaused(true);
  }

  double Report() {
    std::sort(steps_.begin(), steps_.end());
    absl::PrintF("%-10s %8.2f %8.2f %6d of %d\n", stored_ ? "stored" : "in memory",
                 steps_[steps_.size() / 2], steps_.back(), late_ticks(),
                 runner_->feed()->status().tick);
    return steps_[steps_.size() / 2];
  }

  uint64_t late_ticks() const { return runner_->feed()->Latest()->stats.late_ticks(); }

 private:
  v1::CommandBatch Input(uint32_t player) {
    v1::CommandBatch batch;
    v1::Steer& steer = *batch.add_commands()->mutable_steer();
    steer.add_ids(player);
    steer.mutable_velocities()->Resize(2, 1);
    batch.set_client_id(std::to_string(player));
    batch.set_sequence(steps_.size() + 1);
    batch.set_durable(stored_ && player == 1);
    return batch;
  }

  void SetPaused(bool paused) {
    std::promise<void> done;
    runner_->SetPaused(paused, [&](const auto&) { done.set_value(); });
    done.get_future().wait();
  }

  const bool stored_;
  server::Clock clock_;
  server::ThreadPool pool_{2, "streams"};
  server::Registry registry_;
  std::shared_ptr<server::Runner> runner_;
  std::vector<float> steps_;
};

bool Run(const std::string& folder) {
  const std::unique_ptr<server::Store> store = server::Store::Open(folder, kRetention, 2).value();
  Contestant plain(nullptr);
  Contestant stored(store.get());
  for (int turn = 0; turn < kTurns; ++turn) {
    // A short first turn puts the checkpoints early in the others, so that none runs on into the
    // plain world's.
    const int ticks = turn == 0 ? kTicksInTurn * 3 / 4 : kTicksInTurn;
    plain.TakeTurn(ticks);
    stored.TakeTurn(ticks);
  }
  absl::PrintF("%-10s %8s %8s %6s\n", "ms a tick", "median", "longest", "late");
  const double without = plain.Report();
  const double slowdown = stored.Report() / without;
  const bool met = slowdown <= kMostSlowdown && stored.late_ticks() <= plain.late_ticks();
  absl::PrintF("%-5s stored / in memory is %.3f (at most %g, and no more late ticks)\n",
               met ? "ok" : "MISS", slowdown, kMostSlowdown);
  return met;
}

}  // namespace
}  // namespace throng::testing

int main() {
  throng::server::SetLogLevel("error");
  // Not in the temporary folder, which may be in memory.
  std::string folder = "storage-bench-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return 2;
  const bool met = throng::testing::Run(folder);
  std::filesystem::remove_all(folder);
  return met ? 0 : 1;
}
