// Doors, queues and agents in each other's way.

#include <set>

#include "support/dungeon.h"
#include "support/motion_report.h"
#include "support/motion_scenes.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

using ::testing::Not;

// Steps until everybody with a destination has arrived, and keeps what happened on the way.
struct Watched {
  explicit Watched(const Scene& scene) : simulation(scene.Build()) {
    for (const Agent& agent : scene.agents) {
      if (std::holds_alternative<Destination>(agent.intent)) left.insert(agent.id);
    }
  }

  void Step() {
    const State state = Advance(simulation);
    seconds += kTimeStep;
    for (const Event& event : state.events()) {
      if (event.kind == EventKind::kArrived) left.erase(event.agent);
      stuck_events += event.kind == EventKind::kStuck;
    }
    for (size_t i = 0; i < state.active_count(); ++i) {
      if (state.active(i).status() == AgentStatus::kWaiting) waited.insert(state.active(i).id());
    }
  }

  Watched& Run(float most_seconds) {
    while (!left.empty() && seconds < most_seconds) Step();
    return *this;
  }

  Simulation simulation;
  std::set<AgentId> left;
  std::set<AgentId> waited;
  int stuck_events = 0;
  float seconds = 0;
};

// Who has got well beyond the passage.
bool IsThrough(const Agent& agent, Vec2 position) {
  return agent.position.x < 0 ? position.x > 8 : position.x < -8;
}

class GeneratedMaps : public ::testing::TestWithParam<int> {};

TEST_P(GeneratedMaps, HaveEveryoneArrive) {
  for (int seed = 8 * GetParam(); seed < 8 * (GetParam() + 1); ++seed)
    EXPECT_THAT(Dungeon(seed).Run().left, IsEmpty()) << "seed " << seed;
}

INSTANTIATE_TEST_SUITE_P(Seeds, GeneratedMaps, ::testing::Range(0, 6));

// On this map one wedges in the bend of a single lane, and the only slack is behind a parked agent.
TEST(Traffic, OneOnItsWayHomeHandsAPushOnToOneThatIsParked) {
  EXPECT_THAT(Dungeon(608).Run().left, IsEmpty());
}

class Passages : public ::testing::TestWithParam<std::tuple<float, float, int>> {};

TEST_P(Passages, ClearBothWaysWithoutOverlapOrJitter) {
  const auto [width, length, tick_rate] = GetParam();
  const MotionReport report = Judge(Passage(width, length, 40), 65, IsThrough, tick_rate);
  EXPECT_EQ(report.unfinished, 0);
  EXPECT_LE(report.overlap, 0.15);
  EXPECT_LE(report.reversals, 4);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Passages,
                         ::testing::Combine(::testing::Values(1.0F, 1.4F, 2.0F, 3.6F),
                                            ::testing::Values(1.0F, 10.0F),
                                            ::testing::Values(10, 30)));

TEST(Traffic, WaitingOnesTurnIsNotBeingStuck) {
  Watched run(Passage(1, 3, 50));
  EXPECT_THAT(run.Run(80).left, IsEmpty());
  EXPECT_GT(run.waited.size(), 70);
  EXPECT_EQ(run.stuck_events, 0);
  const State state = Advance(run.simulation, 30 * 12);
  for (size_t i = 0; i < state.active_count(); ++i)
    EXPECT_EQ(state.active(i).status(), AgentStatus::kArrived);
}

TEST(Traffic, HelpsThoseWhoDoNotNavigate) {
  for (const bool has_order : {true, false}) {
    Scene scene;
    scene.AddWall({-4, 0.55F}, {4, 0.55F}).AddWall({-4, -0.55F}, {4, -0.55F});
    for (const float x : {-3.0F, -2.0F, 2.0F, 3.0F}) {
      const Vec2 way{x < 0 ? 1.0F : -1.0F, 0};
      scene.Add(has_order ? Traveller({x, 0}, way * 30)
                          : Agent{.position = {x, 0}, .desired_velocity = way * kSpeed});
    }
    EXPECT_EQ(Judge(scene, 40, IsThrough).unfinished, 0) << has_order;
  }
}

TEST(Traffic, AnEndlessStreamLetsTheOtherDirectionThrough) {
  for (const float side : {-1.0F, 1.0F}) {
    Scene scene = Passage(1, 6, 0);
    Watched run(scene.Add(Navigator({-side * 24, 3}, {side * 20, 5}, 2)));
    for (AgentId tick = 0; run.left.contains(1) && tick < 30 * 70; ++tick) {
      Agent agent =
          Navigator({side * 8, static_cast<float>(tick / 10 % 3) - 1}, {-side * 25, -9}, 4);
      agent.id = 2 + tick;
      agent.radius = kRadius;
      if (tick % 10 == 0) {
        EXPECT_OK(run.simulation.Spawn(agent));
      }
      if (tick > 30 * 12) run.simulation.Despawn(agent.id - 30 * 12).IgnoreError();
      run.Step();
    }
    EXPECT_THAT(run.left, IsEmpty()) << side;
    EXPECT_THAT(run.waited, Contains(1));
  }
}

TEST(Traffic, TheBackOfAQueueTakesTheNextDoorIfThatIsNear) {
  const auto took_other_door = [](float other_door) {
    Scene scene;
    scene.AddWall({0, -200}, {0, -0.6F}).AddWall({0, 0.6F}, {0, other_door});
    Random random(1);
    for (const Vec2 place : Block({-16, -5}, 9, 9, 1.2F, random))
      scene.Add(Navigator(place, {16, -1}, 4));
    Watched run(scene);
    std::set<AgentId> diverted;
    while (!run.left.empty() && run.seconds < 60) {
      run.Step();
      const State state = run.simulation.state();
      for (const AgentId id : run.left) {
        if (PositionOf(state, id).y > other_door && PositionOf(state, id).x > 0)
          diverted.insert(id);
      }
    }
    EXPECT_THAT(run.left, IsEmpty());
    return diverted.size();
  };
  EXPECT_GT(took_other_door(11), 20);
  EXPECT_EQ(took_other_door(90), 0);
}

TEST(Traffic, IdleFriendsLeaveAChokeAndComeBack) {
  Scene scene = Passage(1.2F, 4, 0);
  scene.Add(Navigator({-9, 0}, {12, 0})).Add(Idler(-1)).Add(Idler(0.5F));
  Watched run(scene);
  EXPECT_THAT(run.Run(20).left, IsEmpty());
  const State state = Advance(run.simulation, 30 * 10);
  // They are alike, and either may be first back in.
  for (const AgentId id : {2, 3}) EXPECT_LT(std::abs(PositionOf(state, id).x), 2.2F);
}

TEST(Traffic, OneParkedInADeadEndComesOutToLetAnotherIn) {
  Scene scene;
  scene.AddWall({0, 0.5F}, {5, 0.5F})
      .AddWall({0, -0.5F}, {5, -0.5F})
      .AddWall({5, -0.5F}, {5, 0.5F});
  Watched run(scene.Add(Navigator({2, 0}, {2, 0})).Add(Navigator({-5, 0}, {4.5F, 0})));
  EXPECT_THAT(run.Run(40).left, IsEmpty());
  const State state = Advance(run.simulation, 30 * 10);
  EXPECT_THAT(PositionOf(state, 1), IsAt(2, 0, 0.2));
  EXPECT_THAT(PositionOf(state, 2), IsAt(4.5F, 0, 0.2));
}

TEST(Traffic, AGuardHoldsADoorAndThoseItStopsAreStuck) {
  for (const Agent& guard : {With(Idler(0), &Agent::avoidance_priority, 1),
                             With(Idler(0), &Agent::direct_control, true)}) {
    Scene scene = Passage(1.2F, 4, 0);
    Watched run(scene.Add(guard).Add(Navigator({-6, 0}, {12, 0})));
    EXPECT_THAT(run.Run(20).left, Not(IsEmpty()));
    EXPECT_THAT(PositionOf(run.simulation.state(), 1), IsAt(0, 0));
    EXPECT_EQ(run.simulation.state().Find(2)->status(), AgentStatus::kStuck);
    EXPECT_EQ(run.stuck_events, 1);
  }
}

TEST(Traffic, FollowersYieldToTheirLeader) {
  Scene scene = Passage(1.2F, 12, 0);
  scene.Add(Navigator({-3, 0}, {14, 0}));
  for (const float x : {-2.0F, -1.0F, 0.0F})
    scene.Add(Agent{.position = {x, 0}, .intent = Follow{1, kSpeed}});
  // Alone, it would take 8.5 s.
  EXPECT_THAT(Watched(scene).Run(15).left, IsEmpty());
}

TEST(Traffic, TanksDoNotCrushInfantry) {
  Scene scene = Passage(3.2F, 2, 0);
  Random random(3);
  for (const Vec2 place : Block({-12, -4.5F}, 2, 4, 3, random, 0.2F)) {
    Agent tank = Navigator(place, {18, 0}, 1.5F);
    tank.radius = 1.2F;
    scene.Add(With(tank, &Agent::mass, 9));
  }
  for (const Vec2 place : Block({-22, -4}, 5, 7, 1.2F, random, 0.15F))
    scene.Add(Navigator(place, {18, 0}, 3));
  const MotionReport report = Judge(scene, 60, nullptr);
  EXPECT_EQ(report.arrivals, scene.agents.size());
  EXPECT_LE(report.overlap, 0.15);
}

TEST(Traffic, FastUnitsAtASlowTickKeepTheirPaceAndDistance) {
  Scene scene;
  scene.AddBox({-10, -7}, {40, 7});
  for (const float x : {0.0F, 14.0F})
    scene.AddWall({x, 7}, {x, -3}).AddWall({x + 7, -7}, {x + 7, 3});
  Random random(1);
  for (const Vec2 place : Block({-8, -5}, 3, 4, 1.2F, random, 0.15F))
    scene.Add(Navigator(place, {36, 0}, 8));
  const auto is_there = [](const Agent& /*agent*/, Vec2 at) { return at.x > 30; };
  const MotionReport slow = Judge(scene, 30, is_there, 5);
  EXPECT_LT(slow.finished, 1.3 * Judge(scene, 30, is_there, 30).finished);
  EXPECT_LE(slow.overlap, 0.15);
}

// All shortest routes touch the tip of the wall.
TEST(Traffic, TwoStreamsPassACornerOnOpenGround) {
  Scene scene;
  scene.AddWall({0, 0}, {0, -200});
  Random random(1);
  for (const float side : {-1.0F, 1.0F}) {
    for (const Vec2 place : Block({5, -70}, 12, 25, 2.4F, random, 0.5F)) {
      scene.Add(Navigator({side * place.x, place.y}, {-side * (place.x + 40), place.y}, 4));
    }
  }
  EXPECT_THAT(Watched(scene).Run(90).left, IsEmpty());
}

TEST(Traffic, AClickLeadsAPlayerRoundABystander) {
  Agent player = Navigator({0, 0}, {10, 0}, 5);
  player.direct_control = player.immediate_velocity = true;
  Watched run(Scene().Add(player).Add(Idler(5)));
  EXPECT_THAT(run.Run(3).left, IsEmpty());
}

TEST(Traffic, ContinuesExactlyFromASnapshot) {
  Simulation straight = Passage(1, 3, 30).Add(Idler(0)).Build({.threads = 2});
  Simulation restored = Passage(1, 3, 30).Add(Idler(0)).Build();
  for (int round = 0; round < 40; ++round) {
    restored = Simulation::Restore(restored.state().Snapshot()).value();
    ASSERT_EQ(Advance(restored, 23).Hash(), Advance(straight, 23).Hash()) << round;
  }
}

}  // namespace
}  // namespace throng::testing
