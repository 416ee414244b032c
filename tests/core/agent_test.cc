#include <limits>

#include "support/testing.h"

namespace throng::testing {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// How far each of two agents is pushed in one tick from an overlap of 0.06.
Vec2 Pushes(Agent left, Agent right) {
  right.position = {0.7F, 0};
  const State state = After(1, Scene().Add(left).Add(right));
  return {-PositionOf(state, 1).x, PositionOf(state, 2).x - 0.7F};
}

Agent Player(Vec2 position, Vec2 velocity) {
  return With(Walker(position, velocity), &Agent::direct_control, true);
}

TEST(Agent, MovesAtItsDesiredVelocityAndStopsOnZero) {
  Simulation simulation =
      Scene()
          .Add(Agent{.position = {1, 2}, .velocity = {3, -4}, .desired_velocity = {3, -4}})
          .Build();
  EXPECT_THAT(PositionOf(Advance(simulation, 30), 1), IsAt(4, -2));
  ASSERT_OK(simulation.Steer(1, {}));
  EXPECT_EQ(VelocityOf(Advance(simulation, 60), 1), Vec2{});
}

TEST(Agent, RadiusSetsTheSpacing) {
  Simulation simulation = Scene().Add(Idler(0)).Add(Idler(1)).Build();
  ASSERT_OK(simulation.Update(1, {.radius = 1.6F}));
  EXPECT_NEAR(Distance(Advance(simulation, 20), 1, 2), 1.9, 1e-4);
}

TEST(Agent, CorrectionIsSharedByInverseMass) {
  EXPECT_THAT(Pushes({}, {}), IsAt(0.03F, 0.03F));
  EXPECT_THAT(Pushes({}, {.mass = 3}), IsAt(0.045F, 0.015F));
  EXPECT_THAT(Pushes({.mass = -5}, {}), IsAt(0.06F, 0));
}

TEST(Agent, TheLowerPriorityTakesTheWholeCorrection) {
  EXPECT_THAT(Pushes({.mass = 100, .avoidance_priority = -1}, {}), IsAt(0.06F, 0));
}

TEST(Agent, AnOrdinaryOneGivesWayToAnAssertiveOneWhateverItsPriority) {
  EXPECT_THAT(Pushes({.avoidance_priority = 9}, {.direct_control = true}), IsAt(0.06F, 0));
  EXPECT_THAT(Pushes({.avoidance_priority = 9}, {.stable_contact_resolution = true}),
              IsAt(0.06F, 0));
  EXPECT_THAT(Pushes({.direct_control = true}, {.stable_contact_resolution = true}),
              IsAt(0.03F, 0.03F));
}

TEST(Agent, ADominantMassNeedNotGiveWayToAnAssertiveOne) {
  EXPECT_THAT(Pushes({.mass = 5}, {.direct_control = true}), IsAt(0.01F, 0.05F));
}

TEST(Agent, DoesNotAvoidALowerPriority) {
  const State state = After(1, Scene()
                                   .Add(With(Walker({}, {2, 0}), &Agent::avoidance_priority, 1))
                                   .Add(Walker({1.5F, 0}, {-2, 0})));
  EXPECT_EQ(VelocityOf(state, 1), (Vec2{2, 0}));
  EXPECT_GT(VelocityOf(state, 2).y, 0.1);
}

TEST(Agent, AvoidanceWeightScalesTheSwerve) {
  const auto velocity = [](float weight) {
    return VelocityOf(After(1, Scene()
                                   .Add(With(Walker({}, {2, 0}), &Agent::avoidance_weight, weight))
                                   .Add(Idler(2, 0.1F))),
                      1);
  };
  EXPECT_EQ(velocity(0), (Vec2{2, 0}));
  EXPECT_EQ(velocity(-1), (Vec2{2, 0}));
  EXPECT_LT(velocity(0.25F).y, 0);
  EXPECT_LT(velocity(1).y, velocity(0.25F).y);
  EXPECT_LT(velocity(2).y, velocity(1).y);
}

TEST(Agent, CorrectionVelocityWeightScalesWhatIsRetained) {
  const auto retained = [](float weight) {
    Agent agent = With(Walker({}, {2, 0}), &Agent::avoidance_weight, 0);
    agent.correction_velocity_weight = weight;
    return VelocityOf(After(1, Scene().Add(agent).Add(Walker({0, 0.7F}, {2, 0}))), 1);
  };
  EXPECT_EQ(retained(0), (Vec2{2, 0}));
  EXPECT_LT(retained(1).y, -0.01);
  EXPECT_NEAR(retained(2).y, 2 * retained(1).y, 0.01);
  EXPECT_LE(Length(retained(1000)), 2.00001);
}

TEST(Agent, MaximumCorrectionSpeedCapsTheWholeTick) {
  EXPECT_NEAR(Pushes({.maximum_correction_speed = 0.3F}, {}).x, 0.3 * kTimeStep, 1e-6);
}

TEST(Agent, CollidesOnlyIfBothMasksMatch) {
  EXPECT_THAT(Pushes({.layer = 1, .collision_mask = 2}, {.layer = 2, .collision_mask = 1}),
              IsAt(0.03F, 0.03F));
  EXPECT_EQ(Pushes({.layer = 1, .collision_mask = 2}, {.layer = 2, .collision_mask = 2}), Vec2{});
  EXPECT_EQ(Pushes({.layer = 1, .collision_mask = 1}, {.layer = 2, .collision_mask = 1}), Vec2{});
}

TEST(Agent, AnInactiveOneTakesNoPartAndKeepsItsProperties) {
  Simulation simulation =
      Scene()
          .Add(Idler(0))
          .Add(Agent{.position = {0.3F, 0}, .desired_velocity = {0, 1}, .mass = 3, .active = false})
          .Build();
  const State asleep = Advance(simulation, 3);
  EXPECT_EQ(PositionOf(asleep, 1), Vec2{});
  EXPECT_FALSE(asleep.Find(2));
  EXPECT_EQ(asleep.agent(1).position, (Vec2{0.3F, 0}));
  ASSERT_OK(simulation.Steer(2, {0, -1}));
  ASSERT_OK(simulation.Update(2, {.active = true}));
  const State awake = Advance(simulation);
  EXPECT_LT(PositionOf(awake, 1).x, 0);
  EXPECT_LT(VelocityOf(awake, 2).y, 0);
  EXPECT_EQ(awake.agent(1).mass, 3);
}

TEST(Agent, ImmediateVelocitySkipsSmoothingUntilCleared) {
  Simulation simulation = Scene().Add(Walker({}, {})).Build();
  for (const Vec2 velocity : {Vec2{2, 0}, Vec2{0, -3}}) {
    ASSERT_OK(simulation.Steer(1, velocity));
    EXPECT_EQ(VelocityOf(Advance(simulation), 1), velocity);
  }
  ASSERT_OK(simulation.Update(1, {.desired_velocity = Vec2{}, .immediate_velocity = false}));
  EXPECT_LT(VelocityOf(Advance(simulation), 1).y, -1);
}

TEST(Agent, DirectControlNeitherAvoidsNorSlows) {
  const State state = After(
      3, Scene().Add(Player({}, {2, 0})).Add(Walker({0.8F, 0}, {2.5F, 0})).Add(Idler(2, 0.5F)));
  EXPECT_EQ(VelocityOf(state, 1), (Vec2{2, 0}));
}

TEST(Agent, DirectControlStopsAtTheMinimumSpacingAtAnySpeed) {
  for (const float speed : {3.0F, 60.0F, 9000.0F}) {
    const State state = After(90, Scene().Add(Player({}, {speed, 0})).Add(Idler(7)));
    EXPECT_THAT(PositionOf(state, 1), IsAt(7 - 0.76F, 0, 1e-3)) << speed;
    EXPECT_THAT(PositionOf(state, 2), IsAt(7, 0, 1e-3)) << speed;
  }
}

TEST(Agent, DirectControlSlidesRoundAnAgentWithoutMovingIt) {
  const State state = After(90, Scene().Add(Player({}, {2, 0})).Add(Idler(2, 0.3F)));
  EXPECT_GT(PositionOf(state, 1).x, 4);
  EXPECT_NEAR(PositionOf(state, 1).y, 0.3 - 0.76, 0.05);
  EXPECT_THAT(PositionOf(state, 2), IsAt(2, 0.3F, 1e-3));
}

TEST(Agent, DirectControlCannotShoveAnAgentAlongAWall) {
  const State state = After(
      90, Scene().Add(Player({0, 0.4F}, {2, -2})).Add(Idler(2, 0.4F)).AddWall({-9, 0}, {9, 0}));
  EXPECT_THAT(PositionOf(state, 2), IsAt(2, 0.4F, 0.01));
}

TEST(Agent, TwoUnderDirectControlMeetAndDoNotPassThrough) {
  for (const float speed : {2.0F, 900.0F}) {
    const State state =
        After(90, Scene().Add(Player({-5, 0}, {speed, 0})).Add(Player({5, 0}, {-speed, 0})));
    EXPECT_THAT(PositionOf(state, 1), IsAt(-0.38F, 0, 1e-3)) << speed;
    EXPECT_THAT(PositionOf(state, 2), IsAt(0.38F, 0, 1e-3)) << speed;
  }
}

TEST(Agent, CorrectionsNeverBecomeADirectAgentsVelocity) {
  const State state = After(1, Scene().Add(Player({}, {2, 0})).Add(Player({0, 0.5F}, {2, 0})));
  EXPECT_LT(PositionOf(state, 1).y, -0.1);
  EXPECT_EQ(VelocityOf(state, 1), (Vec2{2, 0}));
}

TEST(Agent, StableContactResolutionUsesTheDeepestContactAlone) {
  const auto pushed = [](bool stable) {
    Scene scene = Scene().Add(Agent{.stable_contact_resolution = stable});
    for (const Vec2 place : {Vec2{0.7F, 0}, Vec2{0, 0.74F}}) {
      scene.Add(
          Agent{.position = place, .avoidance_priority = 1, .stable_contact_resolution = true});
    }
    scene.settings.solver_iterations = 1;
    return PositionOf(After(1, scene), 1);
  };
  EXPECT_THAT(pushed(false), IsAt(-0.06F, -0.02F));
  EXPECT_THAT(pushed(true), IsAt(-0.06F, 0));
}

TEST(Agent, TeleportClearsVelocityAndContacts) {
  Simulation simulation = Scene().Add(Walker({}, {2, 0})).Add(Walker({0, 0.78F}, {2, 0})).Build();
  const Vec2 velocity = VelocityOf(Advance(simulation), 2);
  ASSERT_TRUE(ContactOf(simulation.state(), 1).constraint);
  ASSERT_OK(simulation.Teleport(1, {50, 60}));
  ASSERT_OK(simulation.Teleport(2, {-9, 0}, /*keep_velocity=*/true));
  const State state = simulation.state();
  EXPECT_EQ(PositionOf(state, 1), (Vec2{50, 60}));
  EXPECT_EQ(state.Find(1)->moved_position(), (Vec2{50, 60}));
  EXPECT_EQ(VelocityOf(state, 1), Vec2{});
  EXPECT_EQ(ContactOf(state, 1), ContactState{});
  EXPECT_EQ(VelocityOf(state, 2), velocity);
}

TEST(Agent, ACoincidentStackSpreadsOutInEveryDirection) {
  Scene scene;
  for (int i = 0; i < 150; ++i) scene.Add(Idler(0));
  const State state = After(450, scene);
  for (AgentId a = 1; a <= 150; ++a) {
    EXPECT_LT(Length(PositionOf(state, a)), 9);
    for (AgentId b = 1; b < a; ++b) ASSERT_GT(Distance(state, a, b), 0.72);
  }
}

TEST(Agent, StopsAtTheEdgeOfTheWorld) {
  const State state = After(3, Scene().Add(With(Walker({kMaxCoordinate - 10, 0}, {kMaxSpeed, 0}),
                                                &Agent::radius, kMaxRadius)));
  EXPECT_EQ(PositionOf(state, 1), (Vec2{kMaxCoordinate, 0}));
}

TEST(Agent, BadValuesAreRefusedByNameAndChangeNothing) {
  Simulation simulation = Scene().Add(Idler(0)).Build();
  const uint64_t hash = simulation.state().Hash();
  const Agent good{.id = 2, .radius = 1};
  const std::pair<Agent, const char*> cases[] = {
      {With(good, &Agent::id, 0), "id is 0"},
      {With(good, &Agent::radius, 0), "radius is 0"},
      {With(good, &Agent::radius, kNan), "radius is nan"},
      {With(good, &Agent::position, {0, 2e7F}), "position is (0, 20000000)"},
      {With(good, &Agent::position, {kNan, 0}), "position is (nan"},
      {With(good, &Agent::velocity, {9e4F, 9e4F}), "velocity is (90000, 90000)"},
      {With(good, &Agent::desired_velocity, {0, kInfinity}), "desired_velocity is (0, inf)"},
      {With(good, &Agent::mass, -kInfinity), "mass is -inf"},
      {With(good, &Agent::avoidance_priority, 40'000), "avoidance_priority is 40000"},
      {With(good, &Agent::avoidance_weight, kNan), "avoidance_weight is nan"},
      {With(good, &Agent::correction_velocity_weight, 1e9F), "correction_velocity_weight is 1e+09"},
      {With(good, &Agent::maximum_correction_speed, kNan), "maximum_correction_speed is nan"}};
  for (const auto& [agent, message] : cases)
    EXPECT_THAT(simulation.Spawn(agent), FailsWith(Code::kInvalidArgument, message));
  EXPECT_THAT(simulation.Update(1, {.radius = -1, .mass = 5}),
              FailsWith(Code::kInvalidArgument, "radius is -1"));
  EXPECT_THAT(simulation.Teleport(1, {kNan, 0}), FailsWith(Code::kInvalidArgument, "position"));
  EXPECT_THAT(simulation.Steer(1, {kNan, 0}),
              FailsWith(Code::kInvalidArgument, "desired_velocity"));
  EXPECT_THAT(simulation.Spawn({.id = 1, .radius = 1}), FailsWith(Code::kAlreadyExists, "id is 1"));
  EXPECT_THAT(simulation.Despawn(7), FailsWith(Code::kNotFound, "id is 7"));
  EXPECT_EQ(simulation.state().Hash(), hash);
}

TEST(Agent, TheLimitCountsInactiveOnesAndFreesOnDespawn) {
  Scene scene = Scene().Add(Idler(0)).Add(Agent{.active = false});
  scene.limits.max_agents = 2;
  Simulation simulation = scene.Build();
  EXPECT_THAT(simulation.Spawn({.id = 3, .radius = 1}),
              FailsWith(Code::kResourceExhausted, "max_agents is 2"));
  ASSERT_OK(simulation.Despawn(2));
  EXPECT_OK(simulation.Spawn({.id = UINT64_MAX, .radius = 1}));
  EXPECT_TRUE(Advance(simulation).Find(UINT64_MAX));
}

}  // namespace
}  // namespace throng::testing
