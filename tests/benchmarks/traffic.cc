// Long runs that look for gridlock: on generated maps, or on endless errands over a real one.

#include <numeric>
#include <string_view>

#include "grid_map.h"
#include "support/dungeon.h"
#include "timed_run.h"

namespace throng::testing {
namespace {

bool CheckDungeons() {
  constexpr int kMaps = 1000;
  int with_anyone_left = 0;
  size_t agents = 0;
  std::vector<double> seconds;
  for (int seed = 0; seed < kMaps; ++seed) {
    const Dungeon dungeon(seed);
    const Dungeon::Outcome outcome = dungeon.Run();
    agents += dungeon.scene.agents.size();
    seconds.push_back(outcome.seconds);
    if (outcome.left.empty()) continue;
    ++with_anyone_left;
    absl::PrintF("seed %d: %d never arrived\n", seed, outcome.left.size());
  }
  absl::PrintF("%d maps, %d agents; the last arrives after %.0f s in the median, %.0f s at worst\n",
               kMaps, agents, Median(seconds), std::ranges::max(seconds));
  return Check("maps with anyone left", with_anyone_left, 0);
}

// Watches one agent. Progress is getting a unit nearer along its route than it has been.
class Errand {
 public:
  // Returns the seconds since its last progress.
  int Observe(const AgentView& agent, int second) {
    // Being sent further back than this, as by a detour, is written off.
    constexpr float kWrittenOff = 8;
    const Path route = agent.route();
    if (!route.points.empty()) nearest_ = std::max(nearest_, route.length - kWrittenOff);
    if (!route.points.empty() && route.length < nearest_ - 1) {
      nearest_ = route.length;
      since_ = second;
    }
    return second - since_;
  }

  void Start(int second) {
    nearest_ = INFINITY;
    since_ = second;
  }

 private:
  float nearest_ = INFINITY;
  int since_ = 0;
};

bool CheckErrands(const GridMap& map) {
  constexpr int kAgents = 2000;
  constexpr int kMinutes = 10;
  constexpr int kTickRate = 30;
  Random random(1);
  std::vector<Vec2> cells = map.ConnectedCells();
  random.Shuffle(cells);
  const auto any_goal = [&] {
    return Destination{.position = cells[random.Below(cells.size())] + Vec2{0.5F, 0.5F},
                       .speed = 4,
                       .navigate = true};
  };
  Scene scene;
  scene.obstacles = map.Outline();
  for (int i = 0; i < kAgents; ++i)
    scene.Add(Agent{.position = cells.at(i) + Vec2{0.5F, 0.5F}, .intent = any_goal()});
  Run run(scene);
  std::vector<Errand> errands(kAgents + 1);
  std::vector<int> trips(kMinutes);
  std::vector<double> times;
  int longest = 0;
  int overdue = 0;
  for (int tick = 0; tick < kMinutes * 60 * kTickRate; ++tick) {
    const int second = tick / kTickRate;
    times.push_back(run.Tick());
    for (const Event& event : run.state.events()) {
      if (event.kind != EventKind::kArrived) continue;
      ++trips[second / 60];
      errands[event.agent].Start(second);
      run.simulation.Update(event.agent, {.intent = any_goal()}).IgnoreError();
    }
    for (size_t i = 0; tick % kTickRate == 0 && i < kAgents; ++i) {
      const AgentView agent = run.state.active(i);
      const int stalled = errands[agent.id()].Observe(agent, second);
      longest = std::max(longest, stalled);
      overdue += stalled == 30;
    }
  }
  absl::PrintF("%.2f ms a tick; %d stalls of 30 s; trips each minute:", Median(times), overdue);
  for (const int count : trips) absl::PrintF(" %d", count);
  absl::PrintF("\n");
  // The first minutes have only the short trips in them, and no queues yet.
  const double early = std::reduce(trips.begin() + 3, trips.begin() + 6);
  const double late = std::reduce(trips.end() - 3, trips.end());
  const bool met = Check("longest time without progress, seconds", longest, 30);
  return Check("trips in minutes 4 to 6 / in the last 3", early / late, 1.1) && met;
}

}  // namespace
}  // namespace throng::testing

int main(int argc, char** argv) {
  using namespace throng::testing;
  if (argc == 3 && std::string_view(argv[1]) == "--map")
    return CheckErrands(GridMap(argv[2])) ? 0 : 1;
  if (argc != 1) return absl::FPrintF(stderr, "usage: throng_traffic [--map FILE]\n"), 2;
  return CheckDungeons() ? 0 : 1;
}
