// Times whole runs of a scene tick by tick. A crowd changes as it runs, so a harness that picks its
// own number of iterations would time different crowds on different machines.

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_format.h"
#include "benchmarks/measure.h"

namespace throng::testing {
namespace {

struct Kind {
  std::string name;
  std::function<Scene(int)> make;
  bool in_detour = false;
  double most_over_plaza = 0;  // The target for its time over the plaza's, if it has one.
  int only_size = 0;           // Unless it is asked for by name.
};

const std::vector<Kind>& Kinds() {
  static const std::vector<Kind> kinds = {{"plaza", Plaza, true},
                                          {"melee", Melee, true},
                                          {"city", City, false, 1.6},
                                          {"errands", Errands, false, 1.25, 100'000},
                                          {"boids", Boids, false, 2, 100'000}};
  return kinds;
}

// DetourCrowd's 16-bit proximity grid cannot hold the larger sizes.
constexpr int kDetourAgents = 10'000;
constexpr int kTicksInTurn = 10;
constexpr int kDetour = 0;  // In place of a thread count.

class Bench {
 public:
  void AddFlags(CLI::App& app) {
    std::vector<std::string> names;
    for (const Kind& kind : Kinds()) names.push_back(kind.name);
    app.add_option("--scenes", scenes_)->delimiter(',')->check(CLI::IsMember(names));
    app.add_option("--agents", sizes_)
        ->delimiter(',')
        ->check(CLI::Range(1, 2'000'000))
        ->capture_default_str();
    app.add_option("--threads", threads_)
        ->delimiter(',')
        ->check(CLI::Range(1, 256))
        ->capture_default_str();
    app.add_option("--ticks", ticks_)->check(CLI::Range(2, 100'000))->capture_default_str();
    app.add_option("--simd", simd_)->check(CLI::IsMember(SimdTargets()))->capture_default_str();
    app.add_flag("!--no-peers", peers_, "Leave out DetourCrowd");
  }

  // False if a target was missed.
  bool Run() {
    absl::PrintF("Median nanoseconds per agent per tick, over %d ticks, on %s.\n\n", ticks_, simd_);
    absl::PrintF("%-8s %8s %7s %8s %7s", "scene", "agents", "threads", "ms/tick", "total");
    for (int phase = 0; phase < kPhaseCount; ++phase)
      absl::PrintF(" %9s", std::string(PhaseName(static_cast<Phase>(phase))));
    absl::PrintF(" %7s %6s %6s\n", "p99/p50", "bytes", "speed");
    for (const int size : sizes_) Run(size);
    absl::PrintF("\n");
    CheckTargets();
    return all_met_;
  }

 private:
  using Key = std::tuple<std::string, int, int>;  // Scene, agents, threads.

  void Run(int size) {
    std::vector<std::pair<Key, std::unique_ptr<Contestant>>> field;
    for (const Kind& kind : Kinds()) {
      const bool by_default = scenes_.empty() && (kind.only_size == 0 || kind.only_size == size);
      if (!by_default && std::find(scenes_.begin(), scenes_.end(), kind.name) == scenes_.end())
        continue;
      const Scene scene = kind.make(size);
      for (const int threads : threads_) {
        field.emplace_back(Key{kind.name, size, threads},
                           EnterThrong(scene, {.threads = threads, .simd = simd_}));
      }
      if (peers_ && kind.in_detour && size == kDetourAgents) {
        field.emplace_back(Key{kind.name, size, kDetour}, EnterDetour(scene));
      }
    }
    for (int tick = 0; tick < ticks_; tick += kTicksInTurn) {
      for (const auto& entry : field) entry.second->TakeTurn(std::min(kTicksInTurn, ticks_ - tick));
    }
    for (const auto& [key, contestant] : field) Report(key, contestant->Finish());
  }

  void Report(const Key& key, const Measurement& result) {
    results_[key] = result;
    const auto& [scene, size, threads] = key;
    const bool ours = threads != kDetour;
    absl::PrintF("%-8s %8d %7s %8.2f %7.1f", scene, size, ours ? std::to_string(threads) : "Detour",
                 result.tick * size / 1e6, result.tick);
    for (const double phase : result.phases)
      absl::PrintF(" %9s", ours ? absl::StrFormat("%.1f", phase) : "");
    absl::PrintF(" %7.2f %6s %6.2f\n", result.p99_over_median,
                 ours ? absl::StrFormat("%.0f", result.bytes_per_agent) : "", result.mean_speed);
    if (ours && result.hash != results_[{scene, size, threads_[0]}].hash) {
      absl::PrintF("MISS  the hash differs between thread counts\n");
      all_met_ = false;
    }
    static_cast<void>(std::fflush(stdout));
  }

  void CheckTargets() {
    for (const char* scene : {"plaza", "melee"}) {
      CheckRatio(absl::StrFormat("DetourCrowd / Throng, %s, 10000 agents, 1 thread", scene),
                 {scene, kDetourAgents, kDetour}, {scene, kDetourAgents, 1}, "at least", 25);
    }
    for (const auto& [key, result] : results_) {
      const auto& [scene, size, threads] = key;
      const std::string where =
          absl::StrFormat("%d agents, %d thread%s", size, threads, threads > 1 ? "s" : "");
      const Kind& kind = *std::find_if(Kinds().begin(), Kinds().end(),
                                       [name = scene](const Kind& k) { return k.name == name; });
      if (kind.most_over_plaza > 0 && (kind.only_size == 0 || kind.only_size == size)) {
        CheckRatio(absl::StrFormat("%s / plaza, %s", scene, where), key, {"plaza", size, threads},
                   "at most", kind.most_over_plaza);
      }
      if (result.flockmates > 0)
        Check(absl::StrFormat("flockmates, %s", where), result.flockmates, "at least", 19);
      if (size == 1'000'000 && kind.only_size == 0) {
        Check(absl::StrFormat("bytes per agent, %s, %s", scene, where), result.bytes_per_agent,
              "at most", 600);
      }
    }
  }

  void CheckRatio(const std::string& what, const Key& over, const Key& under,
                  const std::string& sense, double target) {
    if (!results_.contains(over) || !results_.contains(under)) return;
    Check(what, results_.at(over).tick / results_.at(under).tick, sense, target);
  }

  void Check(const std::string& what, double value, const std::string& sense, double target) {
    const bool met = sense == "at most" ? value <= target : value >= target;
    absl::PrintF("%-5s %-56s %7.2f  (%s %g)\n", met ? "ok" : "MISS", what, value, sense, target);
    all_met_ = all_met_ && met;
  }

  std::vector<std::string> scenes_;
  std::vector<int> sizes_ = {10'000, 100'000, 1'000'000};
  std::vector<int> threads_ = {1, 2};
  int ticks_ = 150;
  std::string simd_ = SimdTargets().front();
  bool peers_ = true;
  std::map<Key, Measurement> results_;
  bool all_met_ = true;
};

}  // namespace
}  // namespace throng::testing

int main(int argc, char** argv) {
  CLI::App app("Times Throng's tick, with DetourCrowd beside it. Exits 1 if a target is missed.");
  throng::testing::Bench bench;
  bench.AddFlags(app);
  CLI11_PARSE(app, argc, argv);
  return bench.Run() ? 0 : 1;
}
