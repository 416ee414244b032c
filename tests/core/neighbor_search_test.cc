#include <algorithm>
#include <cmath>

#include "step/engine.h"
#include "support/chaos.h"
#include "support/testing.h"

namespace throng::testing {
namespace {

using internal::Row;
using internal::Tier;

// A scene's neighbour lists, straight from the search.
class Search {
 public:
  Search(const Scene& scene, const std::string& simd)
      : simd_(*internal::SimdTarget::Named(simd)), engine_({.threads = 1}, simd_) {
    engine_.world().settings = scene.settings;
    for (const Flock& flock : scene.flocks) EXPECT_OK(engine_.editor().PutFlock(flock));
    for (const Agent& agent : scene.agents) EXPECT_OK(engine_.editor().Spawn(agent));
    engine_.Settle();
    const internal::Sleep nobody_sleeps;
    workers_.Run([&] {
      internal::FindNeighbors({scene.settings,
                               0,
                               kTimeStep,
                               {},
                               workers_,
                               simd_,
                               nobody_sleeps,
                               engine_.editor().stats()},
                              world().agents, world().grid, lists_);
    });
  }

  const internal::WorldState& world() { return engine_.world(); }

  std::vector<Row> NeighborsOf(Row row) const {
    std::vector<Row> rows;
    while (rows.size() < lists_.ranks && lists_.Of(row, rows.size()) != row)
      rows.push_back(lists_.Of(row, rows.size()));
    return rows;
  }

  const Tier& TierOf(Row row) {
    const std::span tiers = world().grid.tiers.span();
    return *std::find_if(tiers.begin(), tiers.end(),
                         [&](const Tier& tier) { return row < tier.rows.end; });
  }

  // The power distance: lower is nearer. Empty if the two are not neighbours.
  std::optional<float> Score(Row row, Row other) {
    const Agent a = world().agents.InputsAt(row).Get();
    const Agent b = world().agents.InputsAt(other).Get();
    const Tier& own = TierOf(row);
    const Tier& theirs = TierOf(other);
    const float distance = Length(a.position - b.position);
    const float gap = distance - (a.radius + b.radius);
    const float sight = std::min(own.neighbor_distance, theirs.neighbor_distance);
    if (row == other || !internal::Collide(a.layer, a.collision_mask, b.layer, b.collision_mask) ||
        (distance >= sight && gap >= sight / 3)) {
      return std::nullopt;
    }
    if (&own == &theirs && !own.pushes_others) return gap * (distance + a.radius + b.radius);
    const bool prominent = theirs.pushes_others || theirs.size_class > own.size_class;
    const float felt = prominent ? gap - a.radius : gap;
    return felt * (std::abs(felt) + 4 * a.radius);
  }

 private:
  internal::SimdTarget simd_;
  internal::Engine engine_;
  internal::NeighborLists lists_;
  internal::Workers workers_{1};
};

void ExpectBruteForceNeighbors(const Scene& scene) {
  for (const std::string& simd : SimdTargets()) {
    Search search(scene, simd);
    const auto rows = static_cast<Row>(search.world().agents.size());
    for (Row row = 0; row < rows; ++row) {
      std::vector<float> best;
      for (Row other = 0; other < rows; ++other) {
        if (const std::optional<float> score = search.Score(row, other)) best.push_back(*score);
      }
      std::sort(best.begin(), best.end());
      best.resize(std::min<size_t>(best.size(), scene.settings.maximum_neighbors));

      std::vector<Row> found = search.NeighborsOf(row);
      ASSERT_EQ(found.size(), best.size()) << simd << ", row " << row;
      // Keys have 15 bits for up to 2.7 squared sights either way. Deeper overlaps all rank alike.
      const float sight = search.TierOf(row).neighbor_distance;
      const float quantum = sight * sight / 3000;
      const auto ranked = [&](float score) { return std::max(score, -sight * sight); };
      for (size_t rank = 0; rank < found.size(); ++rank) {
        ASSERT_NEAR(ranked(search.Score(row, found[rank]).value()), ranked(best[rank]), quantum)
            << simd << ", row " << row;
      }
      std::sort(found.begin(), found.end());
      ASSERT_EQ(std::adjacent_find(found.begin(), found.end()), found.end());
    }
  }
}

class NeighborProperty : public ::testing::TestWithParam<int> {};

TEST_P(NeighborProperty, MatchBruteForce) {
  Random random(GetParam());
  const float scale = random.OneOf({0.05F, 1.0F, 300.0F});
  Scene scene = Chaos(GetParam(), 500, scale).scene();
  scene.settings.maximum_neighbors = random.OneOf({1, 4, 7, 8, 10});
  if (random.Chance(0.5F)) scene.settings.neighbor_distance = scale * random.Between(0.5F, 8);
  if (random.Chance(0.5F)) scene.settings.cell_size = scale * random.Between(0.1F, 0.5F);
  const Vec2 offset = random.Within(3000 * scale);
  for (Agent& agent : scene.agents) {
    agent.position =
        agent.position + (random.Chance(0.02F) ? random.Within(kMaxCoordinate / 2) : offset);
  }
  ExpectBruteForceNeighbors(scene);
}

INSTANTIATE_TEST_SUITE_P(Seeds, NeighborProperty, ::testing::Range(1, 17));

Scene Packed(float radius, int side) {
  Scene scene;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const Vec2 place{static_cast<float>(column) + (row % 2 == 0 ? 0.5F : 0),
                       0.866F * static_cast<float>(row)};
      scene.Add(Agent{.position = place * (1.8F * radius), .radius = radius});
    }
  }
  return scene;
}

TEST(Neighbors, TheDefaultCapLosesNobodyInAPackedCrowd) {
  ExpectBruteForceNeighbors(Packed(kRadius, 30));
}

TEST(Neighbors, ACrowdOfOneRadiusIsExact) {
  Random random(3);
  Scene scene;
  for (int i = 0; i < 600; ++i) scene.Add(Agent{.position = random.Within(15), .radius = kRadius});
  ExpectBruteForceNeighbors(scene);
}

TEST(Neighbors, APackedSwarmAHundredTimesSmallerThanMostIsExact) {
  Scene scene = Packed(0.004F, 25);
  for (int i = 0; i < 700; ++i) scene.Add(Idler(0.6F + 3.0F * static_cast<float>(i)));
  ExpectBruteForceNeighbors(scene);
}

TEST(Neighbors, LargeAndAssertiveAgentsAreSeenPastTheCandidateCap) {
  for (const Agent& special : {Agent{.position = {38.3F, 0}, .radius = 40},
                               Agent{.position = {0.7F, 0}, .direct_control = true},
                               Agent{.position = {0.7F, 0}, .stable_contact_resolution = true}}) {
    Scene scene = Scene().Add(Idler(0)).Add(special);
    for (int i = 0; i < 100; ++i) scene.Add(With(Idler(0), &Agent::collision_mask, 0));
    scene.settings.maximum_candidate_checks = 8;
    EXPECT_LT(PositionOf(After(1, scene), 1).x, -0.02);
  }
}

}  // namespace
}  // namespace throng::testing
