#include <algorithm>
#include <cmath>

#include "support/chaos.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

std::vector<Hit> Find(const Space& space, const Probe& probe, size_t room = 5000) {
  std::vector<Hit> hits(room);
  hits.resize(space.Overlap(probe, hits).value().hit_count);
  return hits;
}

// Every agent that touches the region, by distance from its centre and then id.
std::vector<std::pair<float, AgentId>> BruteForce(const State& state, const Probe& probe) {
  std::vector<std::pair<float, AgentId>> all;
  const Vec2 center = probe.region.center();
  for (size_t i = 0; i < state.active_count(); ++i) {
    const Agent agent = state.active(i).agent();
    if ((agent.layer & probe.collision_mask) == 0 || (agent.collision_mask & probe.layer) == 0 ||
        !probe.region.Touches(agent.position, agent.radius)) {
      continue;
    }
    const double distance =
        std::hypot(double{center.x} - agent.position.x, double{center.y} - agent.position.y);
    all.emplace_back(std::max(distance - agent.radius, 0.0), agent.id);
  }
  std::sort(all.begin(), all.end());
  return all;
}

TEST(Overlap, MatchesBruteForceAtAnyScaleAlsoForTheNearestFew) {
  size_t total = 0;
  for (const float scale : {0.05F, 1.0F, 100.0F}) {
    Simulation simulation = Chaos(7, 1500, scale).scene().Build();
    const State state = Advance(simulation, 3);
    Random random(1);
    for (int i = 0; i < 400; ++i) {
      const Vec2 at = random.Within(40 * scale);
      const float size = scale * random.OneOf({0.0F, 1.0F, 8.0F, 500.0F});
      const Probe probe{.region = random.Chance(0.5F)
                                      ? Region::Circle(at, size)
                                      : Region::Rectangle(at, at + Vec2{size, size / 3}),
                        .collision_mask = random.OneOf({kAllLayers, 1U})};
      auto expected = BruteForce(state, probe);
      const size_t room = random.OneOf({1, 5, 5000});
      expected.resize(std::min(expected.size(), room));
      std::vector<std::pair<float, AgentId>> found;
      for (const Hit& hit : Find(state.space(), probe, room))
        found.emplace_back(hit.distance, hit.agent);
      ASSERT_EQ(found, expected);
      total += found.size();

      std::vector<AgentView> seen;
      state.AppendAgentsIn(probe.region, kAllLayers, seen);
      size_t touching = 0;
      for (size_t row = 0; row < state.active_count(); ++row)
        touching += probe.region.Touches(state.active(row).position(), state.active(row).radius());
      ASSERT_EQ(seen.size(), touching);
    }
  }
  EXPECT_GT(total, 10'000);
}

TEST(AgentsNear, MatchBruteForceAndSayWhoIsOnlyInTheMargin) {
  Simulation simulation = Chaos(7, 1500, 1).scene().Build();
  const State state = Advance(simulation, 3);
  Random random(1);
  using Entry = std::tuple<uint32_t, AgentId, float, float, bool>;
  for (int i = 0; i < 200; ++i) {
    const Vec2 at = random.Within(40);
    const Region region{at, at + Vec2{random.OneOf({0.0F, 9.0F}), random.OneOf({0.0F, 4.0F})},
                        random.OneOf({0.0F, 6.0F, 500.0F})};
    const float margin = random.OneOf({0.0F, 2.0F});
    const uint32_t layers = random.OneOf({kAllLayers, 1U});
    std::vector<Entry> expected;
    for (uint32_t row = 0; row < state.active_count(); ++row) {
      const AgentView agent = state.active(row);
      const Vec2 position = agent.position();
      if (OnLayers(agent.layer(), layers) && region.Grown(margin).Touches(position, agent.radius()))
        expected.emplace_back(row, agent.id(), position.x, position.y,
                              !region.Touches(position, agent.radius()));
    }
    std::vector<NearAgent> near;
    state.AppendAgentsNear(region, margin, layers, near);
    std::vector<Entry> found;
    found.reserve(near.size());
    for (const auto [id, position, index, in_margin] : near)
      found.emplace_back(index, id, position.x, position.y, in_margin);
    ASSERT_EQ(found, expected);
  }
}

TEST(Overlap, FindsWallsThatCrossARectangleAndPolygonsThatHoldIt) {
  const State state =
      After(0, Scene()
                   .AddWall({-9, 1}, {9, 1})
                   .Add(Obstacle{.shape = Polygon{{{-20, -20}, {20, -20}, {0, 40}}}})
                   .AddPillar({4, 3}, 1)
                   .AddWall({0, 5}, {5, 2.5F}));
  const Region region = Region::Rectangle({-3, -2}, {3, 2});
  const std::vector<Hit> hits = Find(state, {.region = region, .include_obstacles = true});
  ASSERT_THAT(hits, SizeIs(2));
  EXPECT_EQ(hits[0].obstacle, 2);
  EXPECT_THAT(hits[1].point, IsAt(0, 1));
  EXPECT_THAT(state.ObstaclesIn(region), ElementsAre(1, 2));
  EXPECT_THAT(state.ObstaclesIn(region.Grown(0.5F)), ElementsAre(1, 2, 3));
  for (const ObstacleId id : {1, 2, 3, 4}) {
    EXPECT_EQ(state.Touches(*state.FindObstacle(id), region), id <= 2);
    EXPECT_EQ(state.Touches(*state.FindObstacle(id), region.Grown(0.5F)), id <= 3);
  }
  EXPECT_EQ(state.FindObstacle(5), nullptr);
}

TEST(Overlap, WorkFollowsWhatIsNearAndStopsAtItsLimit) {
  const State state = After(0, Plaza(100'000));
  const Vec2 start = state.active(50'000).position();
  std::vector<Hit> hits(8);
  const Probe nearest{.region = Region::Circle(start, kMaxDistance)};
  EXPECT_LT(state.Overlap(nearest, hits)->work, 200);
  EXPECT_LT(state.Raycast({.origin = start, .direction = {1, 1}, .distance = 20}, hits)->work, 200);
  EXPECT_THAT(state.Overlap(nearest, hits, 5), FailsWith(Code::kResourceExhausted, "work"));
}

TEST(Space, StaysAsItWasWhileTheWorldGoesOn) {
  Simulation simulation = Scene().Add(Walker({}, {3, 0})).Build();
  const Space past = simulation.state().space();
  Advance(simulation, 30);
  EXPECT_THAT(Find(past, {.region = Region::Circle({}, 1)}), SizeIs(1));
  EXPECT_THAT(Find(simulation.state(), {.region = Region::Circle({}, 1)}), IsEmpty());
}

}  // namespace
}  // namespace throng::testing
