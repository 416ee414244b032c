#include <algorithm>
#include <functional>
#include <set>

#include "support/chaos.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

using Pair = std::pair<AgentId, AgentId>;

Event Enter(AgentId a, AgentId b) { return {EventKind::kContactEnter, a, b}; }
Event Exit(AgentId a, AgentId b) { return {EventKind::kContactExit, a, b}; }

Agent Listener(float x, float y = 0) { return With(Idler(x, y), &Agent::contact_event_mask, 1); }

// Keeps the pairs that the events say are touching, and checks that enters and exits alternate.
void Track(const State& state, std::set<Pair>& touching) {
  ASSERT_TRUE(std::is_sorted(state.events().begin(), state.events().end()));
  for (const Event& event : state.events()) {
    if (event.kind > EventKind::kContactEnter) continue;
    ASSERT_LT(event.agent, event.other);
    if (event.kind == EventKind::kContactEnter) {
      ASSERT_TRUE(touching.insert({event.agent, event.other}).second);
    } else {
      ASSERT_EQ(touching.erase({event.agent, event.other}), 1);
    }
  }
}

TEST(Events, APairEntersAtTouchAndExitsBeyondTheSkin) {
  Simulation simulation = Scene().Add(Listener(0)).Add(Idler(2)).Build();
  const auto events_at = [&](float x) {
    EXPECT_OK(simulation.Teleport(2, {x, 0}));
    return EventsOf(Advance(simulation));
  };
  EXPECT_THAT(events_at(0.81F), IsEmpty());
  EXPECT_THAT(events_at(0.79F), ElementsAre(Enter(1, 2)));
  EXPECT_THAT(events_at(0.87F), IsEmpty());
  EXPECT_THAT(events_at(0.79F), IsEmpty());
  EXPECT_THAT(events_at(0.89F), ElementsAre(Exit(1, 2)));
}

TEST(Events, EitherMaskSelectsAPair) {
  const auto events = [](uint32_t first, uint32_t second) {
    return After(1,
                 Scene()
                     .Add(Agent{.layer = 1, .contact_event_mask = first})
                     .Add(Agent{.position = {0.78F, 0}, .layer = 2, .contact_event_mask = second}))
        .events()
        .size();
  };
  EXPECT_EQ(events(2, 0), 1);
  EXPECT_EQ(events(0, 1), 1);
  EXPECT_EQ(events(2, 1), 1);
  EXPECT_EQ(events(1, 2), 0);
}

TEST(Events, EveryWayOfPartingGivesOneExit) {
  for (const AgentId id : {1, 2}) {
    const std::function<absl::Status(Simulation&)> partings[] = {
        [&](Simulation& s) { return s.Despawn(id); },
        [&](Simulation& s) { return s.Update(id, {.active = false}); },
        [&](Simulation& s) {
          return s.Teleport(id, {9, 9});
        },
        [&](Simulation& s) { return s.Update(id, {.radius = 0.1F}); },
        [&](Simulation& s) { return s.Update(1, {.contact_event_mask = 0}); },
        [&](Simulation& s) { return s.Update(2, {.layer = 2}); },
        [&](Simulation& s) {
          return s.Despawn(id).ok() ? s.Despawn(3 - id) : absl::UnknownError("");
        }};
    for (const auto& part : partings) {
      Simulation simulation = Scene().Add(Listener(0)).Add(Idler(0.78F)).Build();
      Advance(simulation, 2);
      ASSERT_OK(part(simulation));
      EXPECT_THAT(EventsOf(Advance(simulation)), ElementsAre(Exit(1, 2)));
      EXPECT_THAT(EventsOf(Advance(simulation)), IsEmpty());
    }
  }
}

TEST(Events, ARespawnInContactExitsBeforeItEnters) {
  const Scene scene = Scene().Add(Listener(0)).Add(Listener(0.78F));
  for (const Agent& agent : scene.agents) {
    Simulation simulation = scene.Build();
    Advance(simulation);
    ASSERT_OK(simulation.Despawn(agent.id));
    ASSERT_OK(simulation.Spawn(agent));
    EXPECT_THAT(EventsOf(Advance(simulation)), ElementsAre(Exit(1, 2), Enter(1, 2)));
  }
}

TEST(Events, ATriggerZoneReportsEveryoneInsideAndMovesNobody) {
  Random random(1);
  Scene scene = Scene().Add(Agent{.radius = 60, .collision_mask = 0, .contact_event_mask = 1});
  for (const Vec2 point : Block({-35, -35}, 70, 70, 1, random)) scene.Add(Agent{.position = point});
  const State state = After(1, scene.Add(Idler(61)));
  ASSERT_THAT(state.events(), SizeIs(4900));
  EXPECT_EQ(state.events().back(), Enter(1, 4901));
  EXPECT_EQ(PositionOf(state, 1), Vec2{});
}

TEST(Events, AStackWithinTheLimitIsExact) {
  Scene scene;
  for (int i = 0; i < 600; ++i) scene.Add(With(Listener(0), &Agent::collision_mask, 0));
  Simulation simulation = scene.Build();
  EXPECT_THAT(Advance(simulation).events(), SizeIs(600 * 599 / 2));
  EXPECT_THAT(Advance(simulation).events(), IsEmpty());
  EXPECT_FALSE(simulation.state().piled_up());
}

TEST(Events, APileUpIsReportedBoundedDeterministicAndLocal) {
  Scene scene = Scene().Add(Listener(500)).Add(Idler(500.78F));
  for (int i = 0; i < 10'000; ++i) scene.Add(Listener(0));
  Simulation simulation = scene.Build();
  Random(1).Shuffle(scene.agents);
  Simulation twin = scene.Build({.threads = 3, .simd = "scalar"});
  std::set<Pair> touching;
  for (int tick = 0; tick < 3; ++tick) {
    const State state = Advance(simulation);
    EXPECT_TRUE(state.piled_up());
    ASSERT_NO_FATAL_FAILURE(Track(state, touching));
    EXPECT_LE(touching.size(), 32 * 10'000);
    EXPECT_TRUE(touching.contains({1, 2}));
    EXPECT_EQ(Advance(twin).Hash(), state.Hash());
  }
  for (AgentId id = 3; id <= 10'002; ++id) ASSERT_OK(simulation.Despawn(id));
  ASSERT_NO_FATAL_FAILURE(Track(Advance(simulation), touching));
  EXPECT_THAT(touching, ElementsAre(Pair{1, 2}));
  EXPECT_FALSE(simulation.state().piled_up());
}

class EventProperty : public ::testing::TestWithParam<int> {};

TEST_P(EventProperty, MatchBruteForce) {
  Chaos chaos(GetParam(), GetParam() % 4 == 0 ? 2500 : 400, GetParam() % 3 == 0 ? 100 : 1);
  Simulation simulation = chaos.scene().Build({.threads = 2});
  std::set<Pair> touching;
  for (int tick = 0; tick < 25; ++tick) {
    const std::set<AgentId> departed = chaos.Meddle(simulation);
    const State state = Advance(simulation);
    const std::set<Pair> was = touching;
    ASSERT_NO_FATAL_FAILURE(Track(state, touching));

    std::vector<Agent> agents;
    std::vector<Event> listed;
    for (size_t i = 0; i < state.active_count(); ++i) {
      agents.push_back(state.active(i).agent());
      state.AppendTouchingPairs(state.active(i), listed);
    }
    std::set<Pair> expected;
    for (const Agent& a : agents) {
      for (const Agent& b : agents) {
        const float squared = Dot(a.position - b.position, a.position - b.position);
        const float radii = a.radius + b.radius;
        const float skin = radii * (1 + state.settings().contact_skin_ratio);
        if (a.id >= b.id || squared > skin * skin) continue;
        if ((a.contact_event_mask & b.layer) == 0 && (b.contact_event_mask & a.layer) == 0)
          continue;
        // A pair in the skin stays, unless one of the two is a newcomer with an old id.
        const bool renewed = departed.contains(a.id) || departed.contains(b.id);
        if (squared <= radii * radii || (was.contains({a.id, b.id}) && !renewed))
          expected.insert({a.id, b.id});
      }
    }
    ASSERT_EQ(touching, expected) << "tick " << tick;
    ASSERT_EQ(listed.size(), expected.size());
    ASSERT_GT(expected.size(), 20);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, EventProperty, ::testing::Range(1, 13));

}  // namespace
}  // namespace throng::testing
