// Times the city with and without routes, in turns, while orders are given and walls change.

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/str_format.h"
#include "map_routes.h"
#include "timed_run.h"

namespace throng::testing {
namespace {

constexpr int kAgents = 100'000;
constexpr int kGoals = 64;
constexpr int kLoners = 5000;

// One order for each goal, one each tick.
constexpr int kAgentsPerOrder = kAgents / kGoals + 1;

bool Measure() {
  const Scene city = City(kAgents);
  Random random(1);
  const auto any_street = [&] { return city.agents[random.Below(city.agents.size())].position; };
  Scene standing = city;
  for (Agent& agent : standing.agents) agent.desired_velocity = {};
  Run plain(city);
  Run routed(standing);
  routed.simulation.PrepareRoutes();  // As a server does when it loads a world.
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

// The city on a gentle slope, of triangles about as large as a baked level's.
bool MeasureGround() {
  constexpr float kTriangleSide = 4;
  const Scene flat = City(kAgents);
  float extent = 0;
  for (const Agent& agent : flat.agents)
    extent = std::max({extent, std::abs(agent.position.x), std::abs(agent.position.y)});
  extent += 30;
  Scene sloping = flat;
  sloping.AddFloor({-extent, -extent}, {extent, extent}, 0, extent / 10,
                   static_cast<int>(2 * extent / kTriangleSide));
  Run runs[] = {Run(flat), Run(sloping)};
  std::vector<double> times[2];
  for (int tick = 0; tick < 400; ++tick) times[tick / 10 % 2].push_back(runs[tick / 10 % 2].Tick());
  return Check("on ground / flat, median tick", Median(times[1]) / Median(times[0]), 1.3);
}

}  // namespace
}  // namespace throng::testing

int main(int argc, char** argv) {
  using namespace throng::testing;
  if (argc == 3 && std::string_view(argv[1]) == "--map") return MeasureOnMap(argv[2]) ? 0 : 1;
  if (argc != 1) return absl::FPrintF(stderr, "usage: throng_routes [--map FILE]\n"), 2;
  const bool met = Measure();
  return MeasureGround() && met ? 0 : 1;
}
