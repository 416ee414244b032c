#include <cmath>
#include <future>
#include <limits>

#include "support/chaos.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

bool IsDone(const StepHandle& handle) {
  return handle.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

TEST(Step, OfNoTimeDoesNothing) {
  Simulation simulation = Scene().Add(Walker({}, {1, 0})).Build();
  const uint64_t hash = simulation.state().Hash();
  EXPECT_OK(simulation.Step(0));
  EXPECT_OK(simulation.Step(-1));
  EXPECT_THAT(simulation.Step(std::numeric_limits<float>::quiet_NaN()),
              FailsWith(Code::kInvalidArgument, "time step is nan"));
  EXPECT_EQ(simulation.state().Hash(), hash);
}

TEST(Step, WorksOnAnEmptyOrEmptiedWorld) {
  Simulation simulation = Scene().AddPillar({}, 1).Build();
  EXPECT_EQ(Advance(simulation, 2).tick(), 2);
  ASSERT_OK(simulation.Spawn({.id = 1, .radius = 1, .contact_event_mask = 1}));
  Advance(simulation);
  ASSERT_OK(simulation.Despawn(1));
  EXPECT_EQ(Advance(simulation).active_count(), 0);
}

TEST(Step, StaysFiniteAtTheEndsOfEveryRange) {
  for (int seed = 1; seed <= 60; ++seed) {
    Random random(seed);
    Scene scene;
    ForEachSetting([&]<typename T>(const char* /*name*/, T Settings::*member) {
      if (random.Chance(0.3F)) scene.settings.*member = random.OneOf<T>({0, 2'000'000'000});
    });
    scene.flocks = {{1,
                     kMaxCoordinate,
                     kMaxSpeed,
                     {{"cohesion", kMaxWeight}, {"avoidance", -kMaxWeight, {kMinRadius}}}}};
    const float extent = random.OneOf({0.0F, 0.01F, 1e5F, kMaxCoordinate});
    for (int i = 0; i < 40; ++i) {
      scene.Add(
          Agent{.position = random.Within(extent),
                .radius = random.OneOf({kMinRadius, 1.0F, kMaxRadius}),
                .desired_velocity = random.Direction() * random.OneOf({0.0F, 1e-30F, kMaxSpeed}),
                .mass = random.OneOf({0.0F, kMaxMass}),
                .avoidance_weight = random.OneOf({0.0F, kMaxWeight}),
                .correction_velocity_weight = random.OneOf({0.0F, kMaxWeight}),
                .contact_event_mask = 1,
                .direct_control = random.Chance(0.2F)});
      const float speed = random.OneOf({1e-30F, kMaxSpeed});
      scene.agents.back().intent = random.OneOf<Intent>({{},
                                                         Destination{random.Within(extent), speed},
                                                         Follow{41, speed},
                                                         Follow{1 + (i + 1U) % 40, speed},
                                                         InFlock{1}});
      if (i % 8 == 0)
        scene.AddWall(random.Within(extent), random.Within(extent),
                      random.OneOf({0.0F, kMaxRadius}));
    }
    Simulation simulation = scene.Build();
    for (int tick = 0; tick < 8; ++tick)
      ASSERT_OK(simulation.Step(random.OneOf({kMinTimeStep, kTimeStep, kMaxTimeStep})));
    // Restoring checks that every number is finite and every input in range.
    EXPECT_OK(Simulation::Restore(simulation.state().Snapshot())) << "seed " << seed;
  }
}

TEST(Step, TellsAnObserverOfEachPhaseInOrder) {
  struct Log : PhaseObserver {
    void Begin(Phase phase) override { text += PhaseName(phase); }
    void End(Phase /*phase*/) override { text += ' '; }
    std::string text;
  } log;
  Simulation simulation = Scene().Build({.observer = &log});
  Advance(simulation);
  EXPECT_EQ(log.text, "commands neighbors routes intent steer move solve grid contacts ");
}

TEST(Schedule, GivesTheSameResultAsStepping) {
  const Scene scene = Chaos(1, 1500).scene();
  Simulation simulation = scene.Build({.threads = 2});
  for (int i = 0; i < 10; ++i) ASSERT_OK(simulation.Schedule(kTimeStep));
  EXPECT_EQ(simulation.state().Hash(), After(10, scene).Hash());
}

TEST(Schedule, WaitsForItsDependencyAndForTheStepBefore) {
  Simulation simulation = Scene().Add(Walker({}, {1, 0})).Build();
  Simulation other = Scene().Build();
  std::promise<void> gate;
  const StepHandle first = *simulation.Schedule(1, gate.get_future());
  const StepHandle second = *simulation.Schedule(2);
  const StepHandle follower = *other.Schedule(1, second);
  EXPECT_FALSE(IsDone(first) || IsDone(second) || IsDone(follower));
  gate.set_value();
  follower.wait();
  EXPECT_TRUE(IsDone(first) && IsDone(second));
  EXPECT_THAT(PositionOf(simulation.state(), 1), IsAt(3, 0));
}

TEST(Schedule, OfNoTimeReturnsTheDependency) {
  Simulation simulation = Scene().Build();
  std::promise<void> gate;
  const StepHandle handle = *simulation.Schedule(0, gate.get_future());
  EXPECT_FALSE(IsDone(handle));
  gate.set_value();
  EXPECT_TRUE(IsDone(handle));
  EXPECT_EQ(simulation.state().tick(), 0);
}

TEST(Schedule, IsCompletedByAnEditAndByDestruction) {
  StepHandle last;
  {
    Simulation simulation = Scene().Add(Walker({}, {1, 0})).Build();
    const StepHandle handle = *simulation.Schedule(1);
    ASSERT_OK(simulation.Teleport(1, {7, 7}));
    EXPECT_TRUE(IsDone(handle));
    EXPECT_EQ(PositionOf(simulation.state(), 1), (Vec2{7, 7}));
    last = *simulation.Schedule(1);
  }
  EXPECT_TRUE(IsDone(last));
}

TEST(State, NeverChangesAndOutlivesItsSimulation) {
  std::vector<std::pair<State, uint64_t>> kept;
  {
    Chaos chaos(1, 300);
    Simulation simulation = chaos.scene().Build();
    for (int tick = 0; tick < 40; ++tick) {
      chaos.Meddle(simulation);
      const State state = tick % 2 == 0 ? Advance(simulation) : simulation.state();
      kept.emplace_back(state, state.Hash());
    }
  }
  for (const auto& [state, hash] : kept) EXPECT_EQ(state.Hash(), hash);
}

TEST(Options, BadOnesAreRefusedByName) {
  EXPECT_THAT(Simulation::Create({.simd = "mmx"}), FailsWith(Code::kInvalidArgument, "scalar"));
  EXPECT_THAT(Simulation::Create({.threads = -1}),
              FailsWith(Code::kInvalidArgument, "threads is -1"));
  EXPECT_EQ(Simulation::Create({.simd = "SCALAR"})->simd(), "scalar");
}

}  // namespace
}  // namespace throng::testing
