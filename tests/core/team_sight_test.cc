// A team's sight against a brute-force oracle, and the queries that are held to it.

#include <algorithm>
#include <set>

#include "support/testing.h"

namespace throng::testing {
namespace {

constexpr float kExtent = 20;

Scene Skirmish(Random& random, bool storeys) {
  Scene scene = storeys ? Storeys(kExtent + 5) : Scene();
  for (int i = 0; i < 300; ++i) {
    Agent agent{.position = random.Within(kExtent), .radius = random.OneOf({0.2F, 0.4F, 2.0F})};
    agent.z = storeys ? random.OneOf({0.0F, 4.0F}) : 0;
    agent.team = random.OneOf({0U, 0U, 0U, 1U, 2U, 2U, kMaxTeam});
    agent.hidden_from = random.OneOf({0UL, 0UL, 0UL, TeamBit(1), TeamBit(kMaxTeam)});
    agent.sight_radius = random.OneOf({0.0F, 0.001F, 2.0F, 3.0F, 7.0F});
    scene.Add(agent);
  }
  for (int i = 0; i < 12; ++i) {
    const Vec2 at = random.Within(kExtent);
    scene.Add(Obstacle{.shape = Segment{at, at + random.Within(6), random.OneOf({0.0F, 0.5F})},
                       .layer = random.OneOf({1U, 2U})});
    if (i % 4 == 0) scene.AddBox(-at, Vec2{2, 2} - at);
  }
  return scene;
}

bool Sees(const State& state, AgentView lookout, AgentView agent, uint32_t blocked_by) {
  return lookout.sight_radius() > 0 &&
         Region::Circle(lookout.position(), lookout.sight_radius())
             .Touches(agent.position(), agent.radius()) &&
         (blocked_by == 0 ||
          state
              .LineOfSight(
                  {.from_agent = lookout.id(), .to_agent = agent.id(), .blocked_by = blocked_by})
              ->visible);
}

TEST(TeamSight, ItHasExactlyWhatSomeAgentOfTheTeamSees) {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    Random random(seed);
    const State state = After(2, Skirmish(random, seed % 3 == 0));
    for (const auto& [team, blocked_by] :
         {std::pair(1U, 0U), {1U, 1U}, {2U, 2U}, {kMaxTeam, kAllLayers}}) {
      std::set<uint32_t> agents;
      std::set<ObstacleId> obstacles;
      for (uint32_t own = 0; own < state.active_count(); ++own) {
        const AgentView lookout = state.active(own);
        if (lookout.team() != team) continue;
        for (uint32_t other = 0; other < state.active_count(); ++other) {
          if ((state.active(other).hidden_from() & TeamBit(team)) == 0 &&
              (other == own || Sees(state, lookout, state.active(other), blocked_by))) {
            agents.insert(other);
          }
        }
        if (lookout.sight_radius() == 0) continue;
        std::ranges::copy(
            state.ObstaclesIn(Region::Circle(lookout.position(), lookout.sight_radius())),
            std::inserter(obstacles, obstacles.end()));
      }
      const TeamSight sight = state.space().SightOf(team, blocked_by).value();
      EXPECT_THAT(sight.agents, ::testing::UnorderedElementsAreArray(agents));
      EXPECT_EQ(std::ranges::count(sight.is_seen, 1), agents.size());
      if (state.ground() == nullptr) {
        EXPECT_THAT(sight.obstacles, ::testing::ElementsAreArray(obstacles));
      }
    }
  }
}

TEST(TeamSight, AQueryPassesThroughWhatIsNotSeenAndDoesNotCountIt) {
  Scene scene;
  scene.Add(With(With(Idler(0), &Agent::team, 1), &Agent::sight_radius, 5));
  scene.Add(With(Idler(2), &Agent::hidden_from, TeamBit(1))).Add(Idler(4)).Add(Idler(8));
  const State state = After(1, scene);
  const TeamSight sight = state.SightOf(1).value();
  Ray ray{.origin = {1, 0}, .direction = {1, 0}, .distance = 20, .for_teams = TeamBit(1)};
  Hit hit;
  EXPECT_TRUE(state.Raycast(ray, {&hit, 1})->truncated);
  EXPECT_EQ(hit.agent, 3);
  ray.sight = &sight;
  EXPECT_FALSE(state.Raycast(ray, {&hit, 1})->truncated);
  EXPECT_THAT(state.SightOf(0), FailsWith(Code::kInvalidArgument, "team is 0"));
}

}  // namespace
}  // namespace throng::testing
