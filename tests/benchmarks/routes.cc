// Times the city with and without routes, in turns, while orders are given and walls change.

#include <algorithm>
#include <chrono>
#include <vector>

#include "absl/strings/str_format.h"
#include "support/scenes.h"

namespace throng::testing {
namespace {

constexpr int kAgents = 100'000;
constexpr int kGoals = 64;
constexpr int kLoners = 5000;
constexpr int kMostTicks = 3000;

// One order for each goal, one each tick.
constexpr int kAgentsPerOrder = kAgents / kGoals + 1;

class Run {
 public:
  explicit Run(const Scene& scene) : simulation(scene.Build({})) {}

  // Commands count, as in a server.
  template <typename Commands>
  double Tick(const Commands& commands) {
    const auto start = std::chrono::steady_clock::now();
    commands();
    simulation.Step(kTimeStep).IgnoreError();
    state = simulation.state();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  }
  double Tick() {
    return Tick([] {});
  }

  // Until nobody waits for a route.
  void Settle(std::vector<double>& times) {
    do {
      times.push_back(Tick());
    } while (state.awaiting_routes() > 0 && times.size() < kMostTicks);
  }

  void Send(AgentId id, Vec2 goal) {
    simulation
        .Update(id, {.intent = Destination{.position = goal, .speed = kSpeed, .navigate = true}})
        .IgnoreError();
  }

  Simulation simulation;
  State state = simulation.state();
};

double Median(std::vector<double> times) {
  std::nth_element(times.begin(), times.begin() + std::ssize(times) / 2, times.end());
  return times[times.size() / 2];
}

bool Check(const char* what, double value, double most) {
  absl::PrintF("%-5s %-62s %6.2f  (at most %g)\n", value <= most ? "ok" : "MISS", what, value,
               most);
  return value <= most;
}

bool Measure() {
  const Scene city = City(kAgents);
  Random random(1);
  const auto any_street = [&] { return city.agents[random.Below(city.agents.size())].position; };
  Scene standing = city;
  for (Agent& agent : standing.agents) agent.desired_velocity = {};
  Run plain(city);
  Run routed(standing);
  for (int i = 0; i < 10; ++i) routed.Tick();

  std::vector<double> ordering;
  int first_moved = 0;
  for (AgentId next = 1; next <= city.agents.size();) {
    const Vec2 goal = any_street();
    ordering.push_back(routed.Tick([&] {
      for (int i = 0; i < kAgentsPerOrder; ++i) routed.Send(next++, goal);
    }));
    if (first_moved == 0 && Length(routed.state.Find(1)->velocity()) > kSpeed / 10)
      first_moved = std::ssize(ordering);
  }
  routed.Settle(ordering);

  std::vector<double> plain_times;
  std::vector<double> under_way;
  for (int tick = 0; tick < 300; ++tick)
    (tick / 10 % 2 == 0 ? plain_times.push_back(plain.Tick()) : under_way.push_back(routed.Tick()));

  std::vector<double> changing;
  constexpr int kChanges = 5;
  for (int change = 0; change < kChanges; ++change) {
    const Vec2 place = any_street();
    changing.push_back(routed.Tick([&] {
      routed.simulation.PutObstacle({1'000'000, Segment{place, place + Vec2{12, 3}}}).IgnoreError();
    }));
    for (int i = 0; i < 30; ++i) changing.push_back(routed.Tick());
    routed.Settle(changing);
  }

  Run loners(standing);
  std::vector<double> alone;
  for (AgentId id = 1; id <= kLoners; ++id) loners.Send(id, any_street());
  loners.Settle(alone);

  const double median = Median(under_way);
  absl::PrintF("median ms a tick: %.1f plain, %.1f with routes, %.1f while building them\n",
               Median(plain_times), median, Median(ordering));
  absl::PrintF(
      "ticks until all have routes: %d for %d goals, %d for %d agents with a goal each\n\n",
      ordering.size(), kGoals, alone.size(), kLoners);
  bool met = Check("with routes / plain, median tick", median / Median(plain_times), 1.5);
  met &= Check("longest tick while orders are given / median",
               *std::max_element(ordering.begin(), ordering.end()) / median, 3);
  met &= Check("longest tick while walls change / median",
               *std::max_element(changing.begin(), changing.end()) / median, 3);
  return Check("ticks until the first agent moves", first_moved == 0 ? kMostTicks : first_moved,
               3) &&
         met;
}

}  // namespace
}  // namespace throng::testing

int main() { return throng::testing::Measure() ? 0 : 1; }
