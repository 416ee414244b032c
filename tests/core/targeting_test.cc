// Sectors, filters, nearest enemies and lines of sight.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "base/segment_distance.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

using internal::Point;

constexpr float kHalfTurn = std::numbers::pi_v<float>;
constexpr float kExtent = 25;
// What is this near to an edge may fall on either side by rounding.
constexpr double kDoubt = 1e-3;

// Some of its agents collide with nothing, and some of its walls block nobody.
Scene Battlefield(Random& random) {
  Scene scene;
  for (int i = 0; i < 300; ++i) {
    scene.Add(Agent{.position = random.Within(kExtent),
                    .radius = random.OneOf({0.2F, 0.4F, 0.4F, 2.0F}),
                    .layer = random.OneOf({1U, 2U, 4U}),
                    .collision_mask = random.OneOf({kAllLayers, 1U, 0U}),
                    .team = random.OneOf({0U, 1U, 2U, kMaxTeam})});
  }
  for (int i = 0; i < 40; ++i) {
    const Vec2 a = random.Within(kExtent);
    scene.Add(Obstacle{.shape = Segment{a, a + random.Within(6), random.OneOf({0.0F, 0.5F})},
                       .layer = random.OneOf({1U, 2U}),
                       .collides_with = random.OneOf({kAllLayers, kAllLayers, 0U})});
  }
  return scene;
}

std::vector<Agent> AgentsOf(const State& state) {
  std::vector<Agent> agents;
  agents.reserve(state.agent_count());
  for (size_t i = 0; i < state.agent_count(); ++i) agents.push_back(state.agent(i));
  return agents;
}

// The ids of the agents that it finds, and those of the obstacles negated.
std::set<int64_t> Find(const Space& space, const Probe& probe) {
  std::vector<Hit> hits(1000);
  hits.resize(space.Overlap(probe, hits).value().hit_count);
  std::set<int64_t> ids;
  for (const Hit& hit : hits) ids.insert(static_cast<int64_t>(hit.agent - hit.obstacle));
  return ids;
}

// How far a capsule is from a sector, by the polygon of 512 sides that stands for it.
double Gap(const Probe& probe, const Segment& capsule) {
  constexpr int kSides = 512;
  const Point apex = probe.region.center();
  const auto [direction, half_angle] = *probe.wedge;
  const double middle = std::atan2(direction.y, direction.x);
  const Point start = Point(capsule.a) - apex;
  const double turn = std::remainder(std::atan2(start.y, start.x) - middle, 2 * std::numbers::pi);
  if (start.Length() <= probe.region.radius && std::abs(turn) <= half_angle) return -1;
  double least = INFINITY;
  Point last = apex;
  for (int i = 0; i <= kSides + 1; ++i) {
    const double angle = middle + half_angle * (2.0 * i / kSides - 1);
    const Point next =
        i > kSides ? apex : apex + Point(std::cos(angle), std::sin(angle)) * probe.region.radius;
    least = std::min(least, DistanceBetweenSegments(last, next, capsule.a, capsule.b));
    last = next;
  }
  return least == 0 ? -1 : least - capsule.radius;
}

TEST(Sector, MatchesBruteForceForAgentsAndWalls) {
  Random random(1);
  const State state = After(0, Battlefield(random));
  std::vector<std::pair<int64_t, Segment>> shapes;
  for (const Agent& agent : AgentsOf(state))
    shapes.emplace_back(agent.id, Segment{agent.position, agent.position, agent.radius});
  for (const auto& obstacle : *state.obstacles()) {
    if (obstacle->collides_with != 0)
      shapes.emplace_back(-static_cast<int64_t>(obstacle->id), std::get<Segment>(obstacle->shape));
  }
  size_t total = 0;
  for (int i = 0; i < 150; ++i) {
    const Probe probe{
        .region = Region::Circle(random.Within(kExtent), random.OneOf({0.0F, 3.0F, 12.0F})),
        .include_obstacles = true,
        .filter = AgentFilter{},
        .wedge = Wedge{random.Direction() * 7,
                       random.OneOf({0.0F, kHalfTurn / 2, kHalfTurn, random.Between(0, 3.14F),
                                     random.Between(0, 1)})}};
    const std::set<int64_t> found = Find(state.space(), probe);
    total += found.size();
    for (const auto& [id, shape] : shapes) {
      const double gap = Gap(probe, shape);
      ASSERT_TRUE(found.contains(id) ? gap < kDoubt : gap > -kDoubt) << i << ": " << id;
    }
  }
  EXPECT_GT(total, 1000);
}

TEST(Sector, IsRefusedWithoutADirectionACircleOrAnAngleUpToPi) {
  const State state = After(0, Scene());
  const auto ask = [&](Region region, Wedge wedge) {
    return state.Overlap({.region = region, .wedge = wedge}, {});
  };
  const Region circle = Region::Circle({}, 1);
  EXPECT_THAT(ask(circle, {{}, 1}), FailsWith(Code::kInvalidArgument, "direction is (0, 0)"));
  EXPECT_THAT(ask(circle, {{1, 0}, 4}), FailsWith(Code::kInvalidArgument, "half_angle is 4"));
  EXPECT_THAT(ask(Region::Rectangle({}, {1, 1}), {{1, 0}, 1}),
              FailsWith(Code::kInvalidArgument, "not a circle"));
}

TEST(AgentFilter, MatchesBruteForceWhateverAgentsCollideWith) {
  Random random(2);
  const State state = After(0, Battlefield(random));
  size_t flyers = 0;
  for (int i = 0; i < 200; ++i) {
    const uint32_t layers = random.OneOf({kAllLayers, 4U, 3U, 0U});
    const uint32_t team = random.OneOf({0U, 1U, kMaxTeam});
    const bool enemies = random.Chance(0.5F);
    const Probe probe{.region = Region::Circle(random.Within(kExtent), 9),
                      .filter = AgentFilter{layers, enemies ? EnemiesOf(team) : TeamBit(team)}};
    std::set<int64_t> expected;
    for (const Agent& agent : AgentsOf(state)) {
      const bool is_enemy = team != 0 && agent.team != 0 && agent.team != team;
      if ((agent.layer & layers) == 0 || !(enemies ? is_enemy : agent.team == team) ||
          !probe.region.Touches(agent.position, agent.radius)) {
        continue;
      }
      expected.insert(static_cast<int64_t>(agent.id));
      flyers += agent.collision_mask == 0;
    }
    ASSERT_EQ(Find(state.space(), probe), expected) << i;
  }
  EXPECT_GT(flyers, 100);
}

TEST(AgentFilter, LetsARayHitAFlyer) {
  const State state = After(0, Scene().Add(Agent{.position = {3, 0}, .collision_mask = 0}));
  Hit hit;
  Ray ray{.direction = {1, 0}, .distance = 9};
  EXPECT_EQ(state.Raycast(ray, {&hit, 1})->hit_count, 0);
  ray.filter = AgentFilter{};
  EXPECT_EQ(state.Raycast(ray, {&hit, 1})->hit_count, 1);
}

// By how much the line between two agents misses the nearest wall that blocks it; -1 if it crosses.
double Clearance(const State& state, const Agent& from, const Agent& to,
                 std::optional<uint32_t> blocked_by) {
  double least = INFINITY;
  for (const auto& obstacle : *state.obstacles()) {
    const bool blocks = blocked_by ? (obstacle->layer & *blocked_by) != 0
                                   : (obstacle->layer & from.collision_mask) != 0 &&
                                         (obstacle->collides_with & from.layer) != 0;
    if (!blocks) continue;
    const auto& wall = std::get<Segment>(obstacle->shape);
    const double distance =
        internal::DistanceBetweenSegments(from.position, to.position, wall.a, wall.b);
    least = std::min(least, distance == 0 ? -1 : distance - wall.radius);
  }
  return least;
}

std::optional<uint32_t> AnyBlockers(Random& random) {
  return random.OneOf<std::optional<uint32_t>>({std::nullopt, 2U, kAllLayers, 0U});
}

TEST(LineOfSight, MatchesBruteForce) {
  Random random(3);
  const State state = After(0, Battlefield(random));
  const std::vector<Agent> agents = AgentsOf(state);
  int visible = 0;
  for (int i = 0; i < 3000; ++i) {
    const Agent& from = agents[random.Below(agents.size())];
    const Agent& to = agents[random.Below(agents.size())];
    const std::optional<uint32_t> blocked_by = AnyBlockers(random);
    const SightLine line =
        blocked_by && random.Chance(0.5F)
            ? SightLine{.from = from.position, .to = to.position, .blocked_by = blocked_by}
            : SightLine{.from_agent = from.id, .to_agent = to.id, .blocked_by = blocked_by};
    const Sight sight = state.space().LineOfSight(line).value();
    const double clearance = Clearance(state, from, to, blocked_by);
    ASSERT_TRUE(sight.visible ? clearance > -kDoubt : clearance < kDoubt) << i;
    ASSERT_NE(sight.visible, sight.blocker.has_value());
    visible += sight.visible;
  }
  EXPECT_GT(visible, 500);
  EXPECT_LT(visible, 2500);
}

TEST(NearestEnemy, MatchesBruteForce) {
  Random random(4);
  const State state = After(0, Battlefield(random));
  const std::vector<Agent> agents = AgentsOf(state);
  int found = 0;
  for (int i = 0; i < 1500; ++i) {
    const Agent& own = agents[random.Below(agents.size())];
    const EnemySearch search{random.OneOf({0.0F, 3.0F, kMaxDistance}),
                             random.OneOf({kAllLayers, 4U}), random.Chance(0.5F),
                             AnyBlockers(random)};
    std::pair<double, AgentId> best{INFINITY, 0};
    for (const Agent& other : agents) {
      const double to_rim =
          std::max((Point(other.position) - own.position).Length() - other.radius, 0.0);
      if (own.team == 0 || other.team == 0 || other.team == own.team ||
          (other.layer & search.layers) == 0 || to_rim - own.radius > search.max_distance ||
          (search.in_sight && Clearance(state, own, other, search.blocked_by) < 0)) {
        continue;
      }
      best = std::min(best, {to_rim, other.id});
    }
    const Enemy enemy = state.space().NearestEnemy(own.id, search).value();
    ASSERT_EQ(enemy.id, best.second) << i;
    ASSERT_NEAR(enemy.distance, enemy.id == 0 ? 0 : std::max(best.first - own.radius, 0.0), 1e-4);
    found += enemy.id != 0;
  }
  EXPECT_GT(found, 500);
}

TEST(NearestEnemy, IsNoneForAMissingAgentAndStopsAtItsLimitOfWork) {
  Scene scene = Plaza(2000);
  for (Agent& agent : scene.agents) agent.team = 1;
  const State state = After(0, scene);
  EXPECT_EQ(state.NearestEnemy(99'999, {})->id, 0);
  EXPECT_LT(state.NearestEnemy(1, {.max_distance = 3})->work, 100);
  EXPECT_THAT(state.NearestEnemy(1, {}, 500), FailsWith(Code::kResourceExhausted, "work"));
  EXPECT_THAT(state.NearestEnemy(1, {.max_distance = -1}),
              FailsWith(Code::kInvalidArgument, "max_distance is -1"));
}

TEST(LineOfSight, FollowsItsFloorUpARampAndNotThroughACeiling) {
  const State state = After(0, Storeys()
                                   .Add(Agent{.position = {5, -8}, .team = 1})
                                   .Add(Agent{.position = {5, -7}, .z = 4, .team = 2})
                                   .Add(Agent{.position = {21, -8}, .z = 2, .team = 2}));
  const auto look = [&](AgentId to) {
    return state.LineOfSight({.from_agent = 1, .to_agent = to}).value();
  };
  EXPECT_FALSE(look(2).visible);
  EXPECT_TRUE(look(3).visible);
  EXPECT_FALSE(look(4).visible) << "there is no such agent";
  EXPECT_EQ(state.LineOfSight({.from_agent = 1, .to = {5, -30}})->blocker.value().obstacle,
            kGroundEdge);
  EXPECT_EQ(state.NearestEnemy(1, {})->id, 2);
  EXPECT_EQ(state.NearestEnemy(1, {.in_sight = true})->id, 3);
  EXPECT_EQ(state.NearestEnemy(1, {.max_distance = 5, .same_floor = true})->id, 0);
}

TEST(Space, KeepsTheTeamsAndWallsOfItsTick) {
  Simulation simulation =
      Scene().Add(Agent{.team = 1}).Add(Agent{.position = {4, 0}, .team = 2}).Build();
  const Space past = simulation.state().space();
  ASSERT_OK(simulation.Update(2, {.team = 1}));
  ASSERT_OK(simulation.PutObstacle({.id = 1, .shape = Circle{{2, 0}, 1}}));
  const Space now = Advance(simulation).space(past);
  EXPECT_EQ(past.NearestEnemy(1, {.in_sight = true})->id, 2);
  EXPECT_EQ(now.NearestEnemy(1, {})->id, 0);
  EXPECT_FALSE(now.LineOfSight({.from_agent = 1, .to_agent = 2})->visible);
}

}  // namespace
}  // namespace throng::testing
