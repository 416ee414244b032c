// Times whole runs of a scene tick by tick. A crowd changes as it runs, so a harness that picks its
// own number of iterations would time different crowds on different machines.

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/str_format.h"
#include "benchmarks/chart.h"
#include "benchmarks/measure.h"

namespace throng::testing {
namespace {

struct Kind {
  std::string name;
  std::function<Scene(int)> make;
  double most_over_base = 0;   // The target for its time over that of `base`, if it has one.
  bool at_every_size = false;  // And beside the peers.
  std::string base = "plaza";
};

// The plaza without the shortcuts that a crowd of one kind allows.
Scene Mixed(int count) {
  Scene scene = Plaza(count);
  Random random(1);
  for (Agent& agent : scene.agents) {
    agent.radius = random.Between(0.3F, 0.5F);
    agent.mass = random.OneOf({1.0F, 2.0F, 8.0F});
    agent.avoidance_priority = random.OneOf({0, 0, 1});
  }
  return scene;
}

const std::vector<Kind>& Kinds() {
  static const std::vector<Kind> kinds = {{"plaza", Plaza, 0, true},
                                          {"melee", Melee, 0, true},
                                          {"city", City, 1.6, true},
                                          {"mixed", Mixed},
                                          {"errands", Errands, 1.25},
                                          {"boids", Boids, 2},
                                          {"camp", Camp, 0.2},
                                          {"idlers", Idlers, 0.55},
                                          {"battle", Battle, 1.5, false, "melee"},
                                          {"wander", Wanderers, 1.5, false, "city"}};
  return kinds;
}

// DetourCrowd's 16-bit proximity grid cannot hold the larger sizes.
constexpr int kSmall = 10'000;
constexpr int kMedium = 100'000;
constexpr int kLarge = 1'000'000;
constexpr int kTicksInTurn = 10;

enum class Engine : uint8_t { kThrong, kDetour, kRvo };

const char* NameOf(Engine engine) {
  constexpr std::array kNames = {"Throng", "Detour", "RVO2"};
  return kNames[static_cast<size_t>(engine)];
}

struct Key {
  std::string scene;
  int agents;
  int threads;
  Engine engine = Engine::kThrong;

  friend auto operator<=>(const Key&, const Key&) = default;
};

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
    app.add_flag("!--no-peers", peers_, "Leave out DetourCrowd and RVO2");
    app.add_option("--chart", chart_, "Draw the races with them into this SVG file");
  }

  // False if a target was missed.
  bool Run() {
    absl::PrintF("Median nanoseconds per agent per tick, over %d ticks, on %s.\n\n", ticks_, simd_);
    absl::PrintF("%-6s %-8s %8s %7s %8s %7s", "engine", "scene", "agents", "threads", "ms/tick",
                 "total");
    for (int phase = 0; phase < kPhaseCount; ++phase)
      absl::PrintF(" %9s", std::string(PhaseName(static_cast<Phase>(phase))));
    absl::PrintF(" %7s %6s %6s\n", "p99/p50", "bytes", "speed");
    for (const Kind& kind : Kinds()) {
      for (const int size : sizes_) Enter(kind, size);
    }
    for (int tick = 0; tick < ticks_; tick += kTicksInTurn) {
      for (const auto& entry : field_)
        entry.second->TakeTurn(std::min(kTicksInTurn, ticks_ - tick));
    }
    for (const auto& [key, contestant] : field_) Report(key, contestant->Finish());
    absl::PrintF("\n");
    for (const auto& [key, result] : results_) CheckTargets(key, result);
    return (chart_.empty() || SaveChart()) && all_met_;
  }

 private:
  void Enter(const Kind& kind, int size) {
    if (scenes_.empty() ? !kind.at_every_size && size != kMedium
                        : std::find(scenes_.begin(), scenes_.end(), kind.name) == scenes_.end())
      return;
    const Scene scene = kind.make(size);
    const bool raced = peers_ && kind.at_every_size;
    for (const int threads : threads_) {
      field_.emplace_back(Key{kind.name, size, threads},
                          EnterThrong(scene, {.threads = threads, .simd = simd_}));
      if (!raced || size != kMedium) continue;
      if (std::unique_ptr<Contestant> rvo = EnterRvo(scene, threads))
        field_.emplace_back(Key{kind.name, size, threads, Engine::kRvo}, std::move(rvo));
    }
    if (raced && size == kSmall && scene.obstacles.empty())
      field_.emplace_back(Key{kind.name, size, 1, Engine::kDetour}, EnterDetour(scene));
  }

  void Report(const Key& key, const Measurement& result) {
    results_[key] = result;
    const bool ours = key.engine == Engine::kThrong;
    absl::PrintF("%-6s %-8s %8d %7d %8.2f %7.1f", NameOf(key.engine), key.scene, key.agents,
                 key.threads, result.tick * key.agents / 1e6, result.tick);
    for (const double phase : result.phases)
      absl::PrintF(" %9s", ours ? absl::StrFormat("%.1f", phase) : "");
    absl::PrintF(" %7.2f %6s %6.2f\n", result.p99_over_median,
                 ours ? absl::StrFormat("%.0f", result.bytes_per_agent) : "", result.mean_speed);
    if (ours && result.hash != results_[{key.scene, key.agents, threads_[0]}].hash) {
      absl::PrintF("MISS  the hash differs between thread counts\n");
      all_met_ = false;
    }
  }

  bool SaveChart() const {
    std::vector<Race> races;
    for (const Engine peer : {Engine::kRvo, Engine::kDetour}) {
      for (const auto& [key, contestant] : field_) {
        const auto ours = results_.find({key.scene, key.agents, 1});
        if (key.engine != peer || key.threads != 1 || ours == results_.end()) continue;
        races.push_back({absl::StrFormat("%s, %dk agents", key.scene, key.agents / 1000),
                         NameOf(peer), ours->second.tick, results_.at(key).tick});
      }
    }
    if (std::ofstream(chart_) << DrawChart(races) << std::flush) return true;
    absl::FPrintF(stderr, "cannot write %s\n", chart_);
    return false;
  }

  void CheckTargets(const Key& key, const Measurement& result) {
    const auto& [scene, agents, threads, engine] = key;
    const std::string where = absl::StrFormat("%s, %d agents, %d thread%s", scene, agents, threads,
                                              threads > 1 ? "s" : "");
    const Key ours{scene, agents, threads};
    if (engine == Engine::kDetour)
      return CheckRatio("DetourCrowd / Throng: " + where, key, ours, "at least", 65);
    if (engine == Engine::kRvo)
      return CheckRatio("RVO2 / Throng: " + where, key, ours, "at least", 25);

    const Kind& kind = *std::find_if(Kinds().begin(), Kinds().end(),
                                     [&](const Kind& k) { return k.name == key.scene; });
    if (kind.most_over_base > 0 && (kind.at_every_size || agents == kMedium)) {
      CheckRatio("over " + kind.base + ": " + where, key, {kind.base, agents, threads}, "at most",
                 kind.most_over_base);
    }
    if (result.flockmates > 0) Check("flockmates: " + where, result.flockmates, "at least", 19);
    if (kind.at_every_size && agents == kMedium) {
      Check("p99 / median: " + where, result.p99_over_median, "at most", 1.5);
      if (threads == 2) CheckRatio("speed-up: " + where, {scene, agents, 1}, key, "at least", 1.8);
    }
    if (kind.at_every_size && agents == kLarge) {
      CheckRatio("per agent, over 100000: " + where, key, {scene, kMedium, threads}, "at most",
                 1.2);
      Check("bytes per agent: " + where, result.bytes_per_agent, "at most", 600);
    }
  }

  void CheckRatio(const std::string& what, const Key& over, const Key& under,
                  const std::string& sense, double target) {
    if (!results_.contains(over) || !results_.contains(under)) return;
    Check(what, results_.at(over).tick / results_.at(under).tick, sense, target);
  }

  void Check(const std::string& what, double value, const std::string& sense, double target) {
    const bool met = sense == "at most" ? value <= target : value >= target;
    absl::PrintF("%-5s %-60s %7.2f  (%s %g)\n", met ? "ok" : "MISS", what, value, sense, target);
    all_met_ = all_met_ && met;
  }

  std::vector<std::string> scenes_;
  std::vector<int> sizes_ = {kSmall, kMedium, kLarge};
  std::vector<int> threads_ = {1, 2};
  int ticks_ = 150;
  std::string simd_ = SimdTargets().front();
  bool peers_ = true;
  std::string chart_;
  std::vector<std::pair<Key, std::unique_ptr<Contestant>>> field_;
  std::map<Key, Measurement> results_;
  bool all_met_ = true;
};

}  // namespace
}  // namespace throng::testing

int main(int argc, char** argv) {
  CLI::App app("Times Throng's tick, beside DetourCrowd and RVO2. Exits 1 if a target is missed.");
  throng::testing::Bench bench;
  bench.AddFlags(app);
  CLI11_PARSE(app, argc, argv);
  return bench.Run() ? 0 : 1;
}
