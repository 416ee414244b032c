#include "map_routes.h"

#include <cmath>
#include <map>
#include <numeric>

#include "grid_oracle.h"
#include "timed_run.h"

namespace throng::testing {
namespace {

constexpr float kRadii[] = {0.3F, 0.45F, 0.7F, 1.0F, 1.4F};

bool MeasureLengths(const GridMap& map) {
  constexpr size_t kTrips = 300;
  Scene scene;
  scene.obstacles = map.Outline();
  Run run(scene);
  const auto start = std::chrono::steady_clock::now();
  run.simulation.PrepareRoutes();
  const std::chrono::duration<double, std::milli> loading =
      std::chrono::steady_clock::now() - start;
  const GridOracle oracle(map);
  std::vector<double> excesses;
  for (size_t i = 0; i < kTrips; ++i) {
    const GridMap::Trip trip = map.trips()[i * map.trips().size() / kTrips];
    if (trip.start == trip.goal) continue;
    const Path path = run.state.FindPath({trip.start, trip.goal, kQueryRadius}).value();
    excesses.push_back(path.reached ? 100 * (path.length / oracle.Shortest(trip) - 1) : INFINITY);
  }
  absl::PrintF("%d walls; their graph takes %.0f ms; the worst path is %.1f%% too long\n",
               scene.obstacles.size(), loading.count(), std::ranges::max(excesses));
  return Check("mean % by which a path is longer than a point's shortest",
               std::reduce(excesses.begin(), excesses.end()) / static_cast<double>(excesses.size()),
               2);
}

// The map, enlarged if need be, with a crowd spread over all that can be reached of it.
class Battlefield {
 public:
  Battlefield(const GridMap& map, int agents, std::span<const float> radii) {
    cells_ = map.ConnectedCells();
    // The crowd covers a tenth of the open ground at most.
    double area = 0;
    for (const float radius : radii) area += M_PI * radius * radius * agents / std::ssize(radii);
    cell_size_ =
        static_cast<float>(std::ceil(std::sqrt(10 * area / static_cast<double>(cells_.size()))));
    scene.obstacles = map.Outline(cell_size_);
    for (int i = 0; i < agents; ++i)
      scene.Add(Agent{.position = AnyPlace(), .radius = radii[i % radii.size()]});
  }

  Vec2 AnyPlace() {
    return (cells_[random.Below(cells_.size())] + Vec2{0.5F, 0.5F} + random.Within(0.5F)) *
           cell_size_;
  }

  Random random{1};
  Scene scene;

 private:
  float cell_size_;
  std::vector<Vec2> cells_;
};

// Agents on errands across the map, each to a place of its own.
class Traffic {
 public:
  static constexpr int kAgents = 20'000;
  // So each agent gets a new order about every 20 seconds.
  static constexpr int kOrdersPerTick = 32;

  explicit Traffic(const GridMap& map) : field_(map, kAgents, kRadii), run_(field_.scene) {
    for (AgentId id = 1; id <= kAgents; ++id) run_.Send(id, field_.AnyPlace());
    std::vector<double> settling;
    run_.Settle(settling);
  }

  // With `builds`, it also places or removes a building.
  void Tick(bool builds) {
    times.push_back(run_.Tick([&] {
      for (int i = 0; i < kOrdersPerTick; ++i) {
        const AgentId id = 1 + field_.random.Below(kAgents);
        run_.Send(id, field_.AnyPlace());
        waiting_.try_emplace(id, run_.state.tick());
      }
      const Vec2 site = field_.AnyPlace();
      if (builds) Build(site);
    }));
    std::erase_if(waiting_, [&](const auto& order) {
      const AgentView agent = *run_.state.Find(order.first);
      const bool waits = agent.route().points.empty() && agent.status() == AgentStatus::kMoving;
      if (!waits) ++(run_.state.tick() - order.second <= 2 ? on_time_ : late_);
      return !waits;
    });
  }

  double PercentLate() const {
    const auto late = static_cast<double>(late_ + waiting_.size());
    return 100 * late / (late + static_cast<double>(on_time_));
  }

  std::vector<double> times;

 private:
  void Build(Vec2 site) {
    constexpr ObstacleId kFirstBuilding = 1'000'000;
    constexpr size_t kStanding = 20;
    const ObstacleId id = kFirstBuilding + changes_++ % kStanding;
    if (run_.simulation.RemoveObstacle(id).ok()) return;
    const Polygon walls{{site, site + Vec2{6, 0}, site + Vec2{6, 4}, site + Vec2{0, 4}}};
    run_.simulation.PutObstacle({id, walls}).IgnoreError();
  }

  Battlefield field_;
  Run run_;
  std::map<AgentId, uint64_t> waiting_;
  size_t changes_ = 0;
  size_t on_time_ = 0;
  size_t late_ = 0;
};

bool MeasureErrands(const GridMap& map) {
  Traffic quiet(map);
  Traffic building(map);
  Run plaza(Plaza(Traffic::kAgents));
  std::vector<double> plaza_times;
  for (int turn = 0; turn < 30; ++turn) {
    for (int tick = 0; tick < 20; ++tick) quiet.Tick(false);
    for (int tick = 0; tick < 20; ++tick) building.Tick(true);
    for (int tick = 0; tick < 20; ++tick) plaza_times.push_back(plaza.Tick());
  }
  absl::PrintF("20,000 navigators: %.2f ms a tick, %.2f with building\n", Median(quiet.times),
               Median(building.times));
  bool met = Check("on errands / a plaza of as many, median tick",
                   Median(quiet.times) / Median(plaza_times), 2);
  met &= Check("a building placed or removed each tick / none, median tick",
               Median(building.times) / Median(quiet.times), 1.25);
  return Check("% of orders without a route after 2 ticks", building.PercentLate(), 1) && met;
}

bool MeasureOneOrder(const GridMap& map) {
  constexpr int kAgents = 100'000;
  Battlefield field(map, kAgents, std::array{kRadius});
  Run run(field.scene);
  run.simulation.PrepareRoutes();
  std::vector<AgentId> ids(kAgents);
  std::iota(ids.begin(), ids.end(), 1);
  for (int tick = 0; tick < 10; ++tick) run.Tick();
  const Destination goal{.position = field.AnyPlace(), .speed = kSpeed, .navigate = true};
  std::vector<double> ordering = {run.Tick([&] { run.simulation.Send(ids, goal).IgnoreError(); })};
  run.Settle(ordering);
  std::vector<double> under_way(150);
  for (double& time : under_way) time = run.Tick();
  absl::PrintF(
      "100,000 with one order: %.1f ms a tick, %.1f in the first; all have routes after %d\n",
      Median(under_way), ordering[0], ordering.size());
  return Check("longest tick after one order for 100,000 / median",
               std::ranges::max(ordering) / Median(under_way), 3);
}

}  // namespace

bool MeasureOnMap(const std::string& path) {
  const GridMap map(path);
  bool met = true;
  for (const auto measure : {MeasureLengths, MeasureErrands, MeasureOneOrder}) met &= measure(map);
  return met;
}

}  // namespace throng::testing
