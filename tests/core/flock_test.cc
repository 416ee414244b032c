#include <algorithm>
#include <cmath>

#include "support/motion_report.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

constexpr float kBoidRadius = 0.1F;

Agent Bird(Vec2 position, Vec2 velocity = {}, FlockId flock = 1) {
  return {
      .position = position, .radius = kBoidRadius, .velocity = velocity, .intent = InFlock{flock}};
}

Scene Flying(std::vector<Behavior> behaviors, float neighbor_radius = 4) {
  return {.flocks = {{1, neighbor_radius, kSpeed, std::move(behaviors)}}};
}

Scene Swarm(std::vector<Behavior> behaviors, float neighbor_radius, int seed, int side = 10) {
  Random random(seed);
  Scene scene = Flying(std::move(behaviors), neighbor_radius);
  for (const Vec2 point : Block({}, side, side, 1, random, 0.3F))
    scene.Add(Bird(point, random.Direction() * kSpeed));
  return scene;
}

Vec2 Wish(const Scene& scene) { return After(1, scene).agent(0).desired_velocity; }

Vec2 Mean(const State& state, Vec2 (AgentView::*of)() const) {
  Vec2 sum;
  for (size_t i = 0; i < state.active_count(); ++i) sum = sum + (state.active(i).*of)();
  return sum / static_cast<float>(state.active_count());
}

float Spread(const State& state) {
  const Vec2 middle = Mean(state, &AgentView::position);
  float sum = 0;
  for (size_t i = 0; i < state.active_count(); ++i)
    sum += Length(state.active(i).position() - middle);
  return sum / static_cast<float>(state.active_count());
}

class Flocks : public ::testing::TestWithParam<int> {};

TEST_P(Flocks, AlignmentGivesACommonHeading) {
  EXPECT_GT(Length(Mean(After(300, Swarm({{"alignment"}}, 8, GetParam())), &AgentView::velocity)),
            0.9 * kSpeed);
}

TEST_P(Flocks, CohesionDrawsTogether) {
  const Scene scene = Swarm({{"cohesion"}}, 20, GetParam());
  EXPECT_LT(Spread(After(300, scene)), 0.55 * Spread(After(0, scene)));
}

TEST_P(Flocks, AvoidanceSpreadsOut) {
  const State state = After(300, Swarm({{"avoidance", 1, {2}}}, 4, GetParam()));
  int close_pairs = 0;
  for (AgentId a = 1; a <= 100; ++a) {
    for (AgentId b = 1; b < a; ++b) close_pairs += Distance(state, a, b) < 1.2F;
  }
  EXPECT_LT(close_pairs, 5);
}

TEST_P(Flocks, AWholeFlockFliesSmoothlyAndStaysHome) {
  const Scene scene =
      Swarm({{"cohesion"}, {"alignment"}, {"avoidance", 2, {1}}, {"stay_in_radius", 2, {0, 0, 25}}},
            4, GetParam(), 16);
  const MotionReport report = Judge(scene, 40, nullptr);
  EXPECT_LT(report.extent, 28);
  EXPECT_GT(report.final_speed, 1.5);
  EXPECT_LT(report.reversals, 1);
}

// Mixed sizes put flockmates in several tiers of the grid, among agents of another flock and of
// none.
TEST_P(Flocks, SumsMatchBruteForce) {
  Random random(GetParam());
  const float reach = random.Between(2, 9);
  Scene scene = Flying({{"cohesion", 0.5F},
                        {"alignment", 0.7F},
                        {"avoidance", 0.3F, {1.5F}},
                        {"avoidance", 0.2F, {2}}},
                       reach);
  scene.flocks.push_back({2, 1, 1});
  for (int i = 0; i < 700; ++i) {
    Agent agent = Bird(random.Within(15), random.Direction() * random.Between(0.1F, 3),
                       random.OneOf({1, 1, 2}));
    agent.radius = random.OneOf({0.01F, 0.2F, 0.2F, 0.2F, 1.5F});
    if (random.Chance(0.1F)) agent.intent = {};
    scene.Add(agent);
  }
  const State state = After(1, scene);
  const auto capped = [](Vec2 v) { return Length(v) > 1 ? Normalized(v) : v; };
  for (const Agent& a : scene.agents) {
    if (a.intent != Intent(InFlock{1})) continue;
    Vec2 offsets, headings, close, less_close;
    float count = 0;
    for (const Agent& b : scene.agents) {
      const Vec2 offset = b.position - a.position;
      if (b.id == a.id || b.intent != a.intent || Length(offset) > reach) continue;
      ++count;
      offsets = offsets + offset;
      headings = headings + Normalized(b.velocity);
      close = close - Normalized(offset) * std::max(0.0F, 1 - Length(offset) / 1.5F);
      less_close = less_close - Normalized(offset) * std::max(0.0F, 1 - Length(offset) / 2);
    }
    count = std::max(count, 1.0F);
    const Vec2 urge = capped(offsets / count / (reach / 4)) * 0.5F + headings / count * 0.7F +
                      capped(close) * 0.3F + capped(less_close) * 0.2F;
    ASSERT_THAT(state.agent(a.id - 1).desired_velocity,
                IsNear(Normalized(Normalized(a.velocity) + urge) * kSpeed, 1e-3));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Flocks, ::testing::Range(1, 4));

TEST(Flock, ALoneMemberKeepsItsHeadingAtTheFlocksSpeed) {
  EXPECT_THAT(
      Wish(Flying({{"cohesion"}, {"alignment"}, {"avoidance", 1, {1}}}).Add(Bird({}, {0, 0.3F}))),
      IsAt(0, 2));
}

TEST(Flock, SeekFleeAndStayInRadiusSteerByTheirPoints) {
  EXPECT_THAT(Wish(Flying({{"seek", 1, {0, 9}}}).Add(Bird({}))), IsAt(0, 2));
  EXPECT_THAT(Wish(Flying({{"flee", 1, {0, 9, 10}}}).Add(Bird({}))), IsAt(0, -2));
  EXPECT_EQ(Wish(Flying({{"flee", 1, {0, 9, 8}}}).Add(Bird({}))), Vec2{});
  EXPECT_THAT(Wish(Flying({{"stay_in_radius", 1, {0, 9, 10}}}).Add(Bird({}))), IsAt(0, 2));
  EXPECT_EQ(Wish(Flying({{"stay_in_radius", 1, {0, 9, 13}}}).Add(Bird({}))), Vec2{});
}

TEST(Flock, AWeakUrgeFromDeadAsternStillTurnsIt) {
  EXPECT_LT(VelocityOf(After(90, Flying({{"seek", 0.5F, {-99, 0}}}).Add(Bird({}, {2, 0}))), 1).x,
            -1.9);
}

TEST(Flock, WeightsScaleAndACompositeIsNoLongerThanOne) {
  const Behavior east{"seek", 4, {99, 0}};
  const Behavior north{"seek", 3, {0, 99}};
  EXPECT_THAT(Wish(Flying({east, north}).Add(Bird({}))), IsAt(1.6F, 1.2F));
  const Behavior nested{"composite", 1, {}, {{"composite", 50, {}, {east}}}};
  EXPECT_THAT(Wish(Flying({{"composite", 3, {}, {nested}}, {"seek", 4, {0, 99}}}).Add(Bird({}))),
              IsAt(1.2F, 1.6F));
}

TEST(Flock, MembersStillAvoidWalls) {
  const State state =
      After(300, Flying({{"seek", 1, {9, 0}}}).Add(Bird({}, {2, 0})).AddBox({-3, -3}, {3, 3}));
  EXPECT_LT(PositionOf(state, 1).x, 2.91);
}

TEST(Flock, CanBeChangedAndRemovedWhileTheWorldRuns) {
  Simulation simulation =
      Flying({}).Add(Bird({}, {2, 0})).Add(With(Bird({0, 9}), &Agent::active, false)).Build();
  EXPECT_EQ(Advance(simulation).Find(1)->flock(), 1);
  ASSERT_OK(simulation.PutFlock({1, 4, 5}));
  EXPECT_THAT(VelocityOf(Advance(simulation, 60), 1), IsAt(5, 0));
  ASSERT_OK(simulation.RemoveFlock(1));
  ASSERT_OK(simulation.Update(2, {.active = true}));
  const State state = Advance(simulation, 90);
  EXPECT_EQ(VelocityOf(state, 1), Vec2{});
  EXPECT_EQ(state.Find(2)->flock(), 0);
  EXPECT_THAT(simulation.RemoveFlock(1), FailsWith(Code::kNotFound, "no such flock"));
}

TEST(Flock, APileUpIsReportedAndDeterministic) {
  Scene scene = Flying({{"cohesion"}, {"avoidance", 1, {1}}});
  scene.limits.max_flockmates = 200;
  for (int i = 0; i < 3000; ++i) scene.Add(Bird({}));
  Simulation simulation = scene.Build({.threads = 2, .simd = "scalar"});
  EXPECT_TRUE(Advance(simulation, 3).piled_up());
  EXPECT_EQ(simulation.state().Hash(), After(3, scene).Hash());
  scene.agents.resize(201);
  EXPECT_FALSE(After(1, scene).piled_up());
}

TEST(Flock, BadOnesAreRefusedByName) {
  const std::pair<Flock, const char*> cases[] = {
      {{0, 4, 2}, "id is 0"},
      {{1, 0, 2}, "neighbor_radius is 0"},
      {{1, 4, 0}, "speed is 0"},
      {{1, 4, 2, {{"hover"}}}, "behaviors[0].kind is \"hover\""},
      {{1, 4, 2, {{"cohesion", std::nanf("")}}}, "behaviors[0].weight is nan"},
      {{1, 4, 2, {{"seek"}}}, "seek takes 2 parameters"},
      {{1, 4, 2, {{"composite", 1, {}, {{"avoidance", 1, {5}}}}}},
       "behaviors[0].composite.behaviors[0].avoidance.radius is 5"},
      {{1,
        9,
        2,
        {{"avoidance", 1, {1}},
         {"avoidance", 1, {2}},
         {"avoidance", 1, {3}},
         {"avoidance", 1, {4}},
         {"avoidance", 1, {5}}}},
       "only 4"},
      {{1, 4, 2, std::vector<Behavior>(65, {"cohesion"})}, "more than 64"}};
  for (const auto& [flock, message] : cases)
    EXPECT_THAT(Validate(flock), FailsWith(Code::kInvalidArgument, message));
}

// The example in docs/flocking.md.
Vec2 Orbit(const Boid& boid, std::span<const float> center) {
  return Left(Normalized(boid.position - Vec2{center[0], center[1]}));
}

TEST(Flock, TakesABehaviorThatTheUserAddsAndKeepsItInSnapshots) {
  static const absl::Status registered =
      RegisterBehavior({.name = "orbit",
                        .parameters = {{"center.x", -1e7F, 1e7F}, {"center.y", -1e7F, 1e7F}},
                        .steer = Orbit});
  ASSERT_OK(registered);
  EXPECT_THAT(RegisterBehavior({.name = "orbit", .steer = Orbit}),
              FailsWith(Code::kAlreadyExists, "orbit"));
  Simulation restored =
      Simulation::Restore(After(0, Flying({{"orbit", 1, {0, 0}}}).Add(Bird({5, 0}))).Snapshot())
          .value();
  EXPECT_THAT(Advance(restored).agent(0).desired_velocity, IsAt(0, 2));
}

}  // namespace
}  // namespace throng::testing
