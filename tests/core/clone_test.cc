#include "nav/graph_cache.h"
#include "support/chaos.h"
#include "support/internals.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

std::shared_ptr<const internal::NavGraph> GraphOf(const State& state, float radius) {
  const internal::WorldState& world = WorldOf(state);
  size_t tiles_built = 0;
  const auto for_each = [](size_t count, auto job) {
    for (size_t i = 0; i < count; ++i) job(i);
  };
  return world.graphs->Get(world.map, internal::Profile::For({radius, 1, kAllLayers}),
                           internal::GraphCache::User::kStep, for_each, tiles_built);
}

TEST(Clone, ContinuesExactlyAsItsOriginalAndNeverDisturbsIt) {
  for (const bool has_ground : {false, true}) {
    Chaos chaos(5, 80);
    chaos.WithLevel(has_ground).WithUnits();
    Simulation original = chaos.scene().Build({.threads = 1});
    for (int tick = 0; tick < 10; ++tick) {
      chaos.Meddle(original);
      Advance(original);
    }
    const State start = original.state();
    Simulation clone = Simulation::Clone(start, {.threads = 1}).value();
    EXPECT_EQ(clone.edge_count(), original.edge_count());
    std::vector<uint64_t> hashes;
    Chaos same = chaos;
    for (int tick = 0; tick < 20; ++tick) {
      same.Meddle(clone);
      hashes.push_back(Advance(clone).Hash());
    }
    EXPECT_EQ(original.state().Hash(), start.Hash());
    for (const uint64_t hash : hashes) {
      chaos.Meddle(original);
      ASSERT_EQ(Advance(original).Hash(), hash);
    }
  }
}

TEST(Clone, SharesTheMapAndItsGraphsUntilItChangesThem) {
  Simulation original = Chaos(5, 40).WithLevel(true).scene().Build({.threads = 1});
  const State start = original.state();
  const auto built_before = GraphOf(start, 0.4F);
  Simulation one = Simulation::Clone(start, {.threads = 1}).value();
  Simulation two = Simulation::Clone(start, {.threads = 1}).value();
  EXPECT_EQ(GraphOf(one.state(), 0.4F), built_before);
  EXPECT_TRUE(WorldOf(Advance(one, 3)).map == WorldOf(start).map);

  ASSERT_OK(one.RemoveObstacle(start.obstacles()->front()->id));
  const State changed = Advance(one);
  EXPECT_NE(changed.obstacles(), start.obstacles());
  EXPECT_EQ(changed.obstacles()->back(), start.obstacles()->back());
  EXPECT_EQ(changed.ground(), start.ground());
  EXPECT_EQ(Advance(two).obstacles(), start.obstacles());
}

TEST(Clone, ThatWasRestoredSharesOnlyAnEqualMapAndGoesOnAsBefore) {
  Simulation original = Chaos(5, 40).WithLevel(true).WithUnits().scene().Build({.threads = 1});
  const State start = Advance(original, 5);
  Simulation restored = Simulation::Restore(start.Snapshot(), {.threads = 1}).value();
  Advance(restored, 3);
  ASSERT_TRUE(restored.ShareMap(start));
  EXPECT_EQ(Advance(restored, 10).Hash(), Advance(original, 13).Hash());
  EXPECT_EQ(restored.state().obstacles(), start.obstacles());
  ASSERT_OK(restored.RemoveObstacle(start.obstacles()->front()->id));
  EXPECT_FALSE(restored.ShareMap(start));
}

TEST(Clone, SharesAGraphThatItBuildsWithTheOtherClones) {
  Simulation original = Chaos(5, 40).WithLevel(true).scene().Build({.threads = 1});
  Simulation one = Simulation::Clone(original.state(), {.threads = 1}).value();
  Simulation two = Simulation::Clone(original.state(), {.threads = 1}).value();
  EXPECT_EQ(GraphOf(one.state(), 0.4F), GraphOf(two.state(), 0.4F));
}

}  // namespace
}  // namespace throng::testing
