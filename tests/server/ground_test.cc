// Ground, areas and links in a world that has no server round it.

#include "absl/strings/str_replace.h"
#include "support/storeys.h"
#include "world/listings.h"
#include "world/queries.h"
#include "world/translate.h"
#include "world/world_instance.h"

namespace throng::testing {
namespace {

using server::WorldInstance;
using ::testing::FloatNear;

class Level : public ::testing::Test {
 protected:
  absl::Status Load(const v1::Scenario& scenario, const server::ServerLimits& limits = {}) {
    warnings_.clear();
    auto world = WorldInstance::Create(scenario, {.threads = 1, .limits = limits}, warnings_);
    if (!world.ok()) return world.status();
    world_.emplace(*std::move(world));
    return absl::OkStatus();
  }

  server::Outcome Play(const std::string& commands) {
    const absl::StatusOr<server::Batch> batch = server::Batch::Decode(BatchOf(commands), {});
    server::Outcome outcome = batch.ok() ? world_->Submit(*batch) : batch.status();
    world_->Step();
    return outcome;
  }

  absl::StatusOr<v1::QueryResult> Ask(const std::string& query,
                                      const server::ServerLimits& limits = {}) {
    const auto batch = Json<v1::QueryBatch>(R"({"queries": [)" + query + "]}");
    const auto answers = server::Answer(batch, world_->timeline(), limits);
    return answers.ok() ? absl::StatusOr<v1::QueryResult>(answers->results(0)) : answers.status();
  }

  const State& state() const { return world_->state(); }
  float HeightOf(AgentId id) const { return state().Find(id).value().z(); }

  std::optional<WorldInstance> world_;
  std::vector<std::string> warnings_;
};

MATCHER_P(HasId, id, "") { return arg.id() == uint64_t(id); }
MATCHER_P(HitsAgent, id, "") { return arg.agent() == uint64_t(id); }

TEST_F(Level, AHeightPicksTheFloorInEveryCommandThatHasOne) {
  ASSERT_OK(Load(TwoStoreys()));
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_EQ(HeightOf(2), 4);
  ASSERT_OK(Play(SpawnAt(3, 5, R"("z": 3.5)") + R"(,
      {"teleport": {"id": 1, "position": {"x": -5}, "z": 4.2}},
      {"teleport": {"id": 2, "position": {"y": 5}}})"));
  EXPECT_THAT((std::array{HeightOf(1), HeightOf(2), HeightOf(3)}), Each(4));
  ASSERT_OK(
      Play(R"({"update": {"id": 3, "z": 0}}, {"teleport": {"id": 1, "position": {"x": 22}}})"));
  EXPECT_EQ(HeightOf(3), 0);
  EXPECT_EQ(HeightOf(1), 2);
  // The height is for the new position, though there is no such floor at the old one.
  ASSERT_OK(Play(R"({"update": {"id": 1, "position": {"x": -5}, "z": 2.5}})"));
  EXPECT_EQ(HeightOf(1), 4);
}

TEST_F(Level, TheHashDoesNotDependOnHowTheGroundIsCut) {
  v1::Scenario scenario = TwoStoreys();
  ASSERT_OK(Load(scenario));
  const uint64_t hash = state().Hash();
  const v1::ListGroundResponse page = server::List(v1::ListGroundRequest(), state()).value();
  ASSERT_THAT(page.pieces(), SizeIs(1));
  *scenario.mutable_ground() = page.pieces();
  ASSERT_OK(Load(scenario));
  EXPECT_EQ(state().Hash(), hash);
}

TEST_F(Level, ItsSettingsAreFilledInAndOnlyWhereThereIsGround) {
  ASSERT_OK(Load(TwoStoreys(R"({"world": {"ground": {"agent_height": 1}}})")));
  EXPECT_EQ(
      proto::ToJson(world_->config().ground()),
      proto::ToJson(Json<v1::GroundSettings>(R"({"agent_height":1,"max_step":0.25,"inset":0})")));
  ASSERT_OK(Load(Json<v1::Scenario>(R"({"world": {"ground": {}}})")));
  EXPECT_FALSE(world_->config().has_ground());
}

TEST_F(Level, EachMistakeInAScenarioIsRefusedByName) {
  const std::string square = R"("polygon": {"points": [{}, {"x": 1}, {"x": 1, "y": 1}]})";
  const std::pair<std::string, const char*> mistakes[] = {
      {R"({"ground": [{"vertices": [0, 0]}]})", "ground[5]: vertices has 2 numbers"},
      {R"({"ground": [{"vertices": [0, 0, 0], "triangles": [0]}]})", "ground[5]: triangles has 1"},
      {R"({"ground": [{"vertices": [0, 0, 0], "triangles": [0, 0, 1]}]})",
       "ground[5]: triangles[2] is 1, but the piece has only 1 vertices"},
      {R"({"ground": [{"vertices": [0, 0, 1e30], "triangles": [0, 0, 0]}]})", "ground: a vertex"},
      {R"({"world": {"ground": {"max_step": 1.5}}})", "world.ground: max_step is 1.5"},
      {R"({"world": {"max_obstacles": 9}})", "max_obstacles is 9"},
      {R"({"areas": [{"id": 1}]})", "areas[0] (id 1): polygon is required"},
      {R"({"areas": [{"id": 1, "cost": 0, )" + square + "}]}", "areas[0] (id 1): cost is 0"},
      {R"({"areas": [{"id": 1, )" + square + R"(}, {"id": 1}]})", "an earlier area has this id"},
      {R"({"links": [{"id": 1, "start": {}}]})", "links[0] (id 1): end is required"},
      {R"({"links": [{"id": 1, "start": {}, "end": {}, "seconds": -1}]})", "seconds is -1"},
      {R"({"links": [{"id": 1, "start": {}, "end": {}}, {"id": 1}]})",
       "an earlier link has this id"},
      {R"({"script": [{"commands": [{"remove_area": {"id": 3}}]}]})", "no such area"},
      {R"({"script": [{"commands": [{"remove_link": {"id": 3}}]}]})", "no such link"},
      {R"({"script": [{"commands": [{"teleport": {"id": 1, "position": {}, "z": 1e9}}]}]})",
       "teleport: z is 1e+09"}};
  for (const auto& [more, error] : mistakes)
    EXPECT_THAT(std::string(Load(TwoStoreys(more)).message()), HasSubstr(error));
}

TEST_F(Level, AScenarioIsWarnedOfDegenerateTrianglesStrayHeightsAndBlockedLinks) {
  ASSERT_OK(Load(TwoStoreys(R"({
      "ground": [{"vertices": [0, 0, 0, 1, 1, 0, 2, 2, 0], "triangles": [0, 1, 2]}],
      "agents": [{"id": 3, "position": {"x": 3}, "radius": 0.4, "z": 40},
                 {"id": 4, "position": {"x": 22}, "radius": 0.4}],
      "obstacles": [{"id": 1, "circle": {"center": {"x": 5}, "radius": 1}}],
      "links": [{"id": 7, "start": {}, "end": {"x": 5}}]})")));
  EXPECT_THAT(warnings_,
              ElementsAre(HasSubstr("triangle"), HasSubstr("link 7"), HasSubstr("agent 3")));
}

TEST_F(Level, ABatchIsWarnedOfWhatIsStillWrongAtItsEnd) {
  ASSERT_OK(Load(
      TwoStoreys(R"({"obstacles": [{"id": 1, "circle": {"center": {"x": 5}, "radius": 1}}]})")));
  const std::string link = PutLink(R"({"id": 7, "start": {}, "end": {"x": 5}})");
  EXPECT_THAT(Play(link).value().warnings(), ElementsAre(HasSubstr("link 7")));
  EXPECT_THAT(Play(link + R"(, {"remove_obstacle": {"id": 1}})").value().warnings(), IsEmpty());
  EXPECT_THAT(Play(SendTo(1, 3, 40)).value().warnings(),
              ElementsAre(HasSubstr("the destination of agent 1")));
  EXPECT_THAT(Play(R"({"update": {"id": 2, "z": -40}})").value().warnings(),
              ElementsAre(HasSubstr("agent 2")));
  EXPECT_THAT(Play(SendTo(1, 3, 4)).value().warnings(), IsEmpty());
}

TEST_F(Level, AreasAndLinksCountAgainstTheLimitAndABatchPastItIsRefusedWhole) {
  ASSERT_OK(Load(TwoStoreys(R"({"world": {"max_obstacles": 15}})")));
  const std::string both = PutSwamp(1, 3) + "," + PutLink(kLadder);
  EXPECT_THAT(Play(both + "," + PutSwamp(2, 6)),
              FailsWith(Code::kResourceExhausted, "commands[2].put_area"));
  EXPECT_THAT(Play(both + "," + PutLink(R"({"id": 9, "start": {}, "end": {}})")),
              FailsWith(Code::kResourceExhausted, "commands[2].put_link"));
  EXPECT_THAT(state().areas(), IsEmpty());
  EXPECT_THAT(state().links(), IsEmpty());

  const v1::CommandResult result = Play(both + "," + both + R"(, {"remove_area": {"id": 1}},
      {"remove_area": {"id": 1}}, {"remove_link": {"id": 8}},)" +
                                        PutSwamp(2, 6))
                                       .value();
  EXPECT_THAT(result.skipped(), ElementsAre(HasId(1), HasId(8)));
  EXPECT_THAT(server::List(v1::ListAreasRequest(), state())->areas(), ElementsAre(HasId(2)));
  EXPECT_THAT(server::List(v1::ListLinksRequest(), state())->links(), ElementsAre(HasId(2)));
}

TEST_F(Level, AMoveSkipsOnlyTheAgentsThatAreMissingAndKeepsEachSpeed) {
  ASSERT_OK(Load(TwoStoreys()));
  const v1::CommandResult result = Play(R"({"move": {"ids": [1, 9, 2], "speeds": [1, 2, 3],
      "destination": {"position": {"x": 3}, "z": 4}}})")
                                       .value();
  ASSERT_THAT(result.skipped(), ElementsAre(HasId(9)));
  EXPECT_THAT(result.skipped(0).error().message(), HasSubstr("no such agent"));
  const v1::ListAgentsResponse page = server::List(v1::ListAgentsRequest(), state()).value();
  EXPECT_EQ(page.agents(0).destination().speed(), 1);
  EXPECT_EQ(page.agents(1).destination().speed(), 3);
  EXPECT_EQ(page.agents(1).destination().z(), 4);
  EXPECT_EQ(page.agents(1).z(), 4);
}

TEST_F(Level, AFormationGivesWayOnlyToObstaclesOnItsDestinationsFloor) {
  ASSERT_OK(Load(TwoStoreys(
      R"({"obstacles": [{"id": 1, "z": 4, "circle": {"center": {"x": 6.5}, "radius": 1}}]})")));
  const auto offset_at = [&](int z) {
    EXPECT_OK(Play(absl::StrFormat(R"({"move": {"ids": [1], "formation": {},
        "destination": {"position": {"x": 6}, "z": %d, "speed": 1, "navigate": true}}})",
                                   z)));
    return Length(std::get<Destination>(state().agent(0).intent).offset);
  };
  EXPECT_EQ(offset_at(0), 0);
  EXPECT_GT(offset_at(4), 0.5);
}

TEST_F(Level, QueriesWithAHeightFindOnlyWhatIsOnThatFloor) {
  ASSERT_OK(Load(TwoStoreys()));
  for (const char* query :
       {R"({"raycast": {"origin": {"x": -5}, "direction": {"x": 1}, "distance": 9%s}})",
        R"({"overlap": {"circle": {"center": {}, "radius": 2}%s}})",
        R"({"nearest": {"point": {}, "count": 5%s}})"}) {
    const auto hits = [&](const char* z) {
      return Ask(absl::StrReplaceAll(query, {{"%s", z}})).value().hits();
    };
    EXPECT_THAT(hits(""), ElementsAre(HitsAgent(1), HitsAgent(2))) << query;
    EXPECT_THAT(hits(R"(, "z": 4)"), ElementsAre(HitsAgent(2))) << query;
  }
  const v1::QueryResult edge = Ask(R"({"raycast": {"origin": {"x": -5}, "direction": {"x": -1},
      "distance": 9, "z": 0, "include_obstacles": true}})")
                                   .value();
  ASSERT_THAT(edge.hits(), SizeIs(1));
  EXPECT_EQ(edge.hits(0).obstacle(), UINT64_MAX);
  EXPECT_NEAR(edge.hits(0).distance(), 5, 1e-3);
}

TEST_F(Level, APathHasHeightsAndTakesALinkIfThatIsQuickerAtItsSpeed) {
  ASSERT_OK(Load(TwoStoreys(absl::StrCat(R"({"links": [)", kLadder, "]}"))));
  const auto path_at = [&](int speed) {
    return Ask(absl::StrFormat(
                   R"({"path": {"start": {}, "goal": {}, "goal_z": 4, "radius": 0.4, "speed": %d}})",
                   speed))
        .value()
        .path();
  };
  const v1::Path ladder = path_at(1);
  EXPECT_TRUE(ladder.reached());
  ASSERT_THAT(ladder.links(), ElementsAre(HasId(2)));
  ASSERT_THAT(ladder.heights(), SizeIs(ladder.points_size()));
  EXPECT_EQ(ladder.heights(ladder.links(0).point()), 0);
  EXPECT_EQ(ladder.heights(ladder.links(0).point() + 1), 4);
  const v1::Path ramps = path_at(1000);
  EXPECT_THAT(ramps.links(), IsEmpty());
  EXPECT_THAT(ramps.heights(), Contains(FloatNear(2, 0.1F)));
}

TEST_F(Level, AnAgentsRouteIsKnownForTheNewestTickAlone) {
  ASSERT_OK(Load(TwoStoreys(R"({"world": {"rewind_ticks": 5}})")));
  ASSERT_OK(Play(SendTo(1, 3, 4)));
  ASSERT_OK(Play(""));
  const v1::Path route = Ask(R"({"route": {"agent": 1}})").value().path();
  ASSERT_GT(route.points_size(), 2);
  EXPECT_NEAR(route.points().rbegin()->x(), 3, 1e-3);
  EXPECT_EQ(*route.heights().rbegin(), 4);
  EXPECT_THAT(Ask(R"({"route": {"agent": 2}})").value().path().points(), IsEmpty());
  EXPECT_THAT(Ask(R"({"route": {"agent": 9}})").value().path().points(), IsEmpty());
  EXPECT_THAT(Ask(R"({"route": {"agent": 1}, "tick": 1})"),
              FailsWith(Code::kOutOfRange, "only for the newest tick"));
}

TEST_F(Level, TheNearestFreePlaceIsOnTheFloorAskedForAndWithinTheDistance) {
  ASSERT_OK(Load(TwoStoreys(
      R"({"obstacles": [{"id": 1, "z": 4, "circle": {"center": {"x": 5}, "radius": 2}}]})")));
  const v1::Place above =
      Ask(R"({"free_place": {"near": {"x": 6, "z": 4}, "radius": 0.5}})").value().place();
  EXPECT_NEAR(above.x(), 7.5, 0.05);
  EXPECT_EQ(above.z(), 4);
  EXPECT_EQ(Ask(R"({"free_place": {"near": {"x": 6}, "radius": 0.5}})").value().place().x(), 6);
  EXPECT_FALSE(
      Ask(R"({"free_place": {"near": {"x": 6, "z": 4}, "radius": 0.5, "max_distance": 1}})")
          .value()
          .has_place());
  EXPECT_THAT(Ask(R"({"free_place": {"near": {}}})"),
              FailsWith(Code::kInvalidArgument, "radius is required"));
}

TEST_F(Level, ARandomPlaceIsWithinTheDistanceAndFollowsItsSeed) {
  ASSERT_OK(Load(TwoStoreys()));
  const auto place_of = [&](int seed) {
    const v1::QueryResult result =
        Ask(absl::StrFormat(
                R"({"random_place": {"near": {"z": 4}, "radius": 0.5, "distance": 3, "seed": %d}})",
                seed))
            .value();
    EXPECT_TRUE(result.has_place());
    return server::FromProto(result.place());
  };
  EXPECT_EQ(place_of(1), place_of(1));
  EXPECT_NE(place_of(1), place_of(2));
  for (int seed = 0; seed < 20; ++seed) EXPECT_LE(Length(place_of(seed).position), 3);
  EXPECT_THAT(Ask(R"({"random_place": {"near": {}, "radius": 1}})"),
              FailsWith(Code::kInvalidArgument, "distance is required"));
}

TEST_F(Level, ARandomPlaceAndTheMeshTakeTheLargestDistance) {
  ASSERT_OK(Load(TwoStoreys()));
  const std::string everywhere = R"({"near": {}, "radius": 0.5, "distance": 3e7}})";
  EXPECT_TRUE(Ask(R"({"random_place": )" + everywhere).value().has_place());
  EXPECT_THAT(Ask(R"({"mesh": )" + everywhere).value().mesh().triangles(),
              ::testing::Not(IsEmpty()));
}

TEST_F(Level, TheMeshHasTheGroundAndIsCutShortToFitAReply) {
  ASSERT_OK(Load(TwoStoreys()));
  const std::string query = R"({"mesh": {"near": {}, "radius": 0.2, "distance": 200}})";
  const v1::QueryResult whole = Ask(query).value();
  EXPECT_FALSE(whole.truncated());
  // Where a ramp meets part of a side, the triangle there is cut in two.
  EXPECT_THAT(whole.mesh().triangles(), SizeIs((10 + 4) * 9));
  EXPECT_FALSE(whole.mesh().tiles().empty());

  server::Allowance little{.hits = 3};
  const v1::QueryResult part =
      server::Answer(Json<v1::Query>(query), world_->timeline(), little).value();
  const v1::NavigationMesh& mesh = part.mesh();
  EXPECT_TRUE(part.truncated());
  EXPECT_EQ(mesh.triangles_size() / 9 + mesh.tiles_size() / 4 + mesh.gates_size() / 7 +
                mesh.portals_size() / 3,
            3);
}

TEST_F(Level, AreasAndLinksAreFoundByWhatTouchesTheCircle) {
  // The first has the circle in its hole, and the second lies all round it.
  ASSERT_OK(Load(Json<v1::Scenario>(R"({"areas": [
      {"id": 1, "polygon": {"points": [{"x": -90, "y": -50}, {"x": 90, "y": -50}, {"y": 90}],
       "holes": [{"points": [{"x": -20, "y": -20}, {"x": 20, "y": -20}, {"y": 20}]}]}},
      {"id": 2, "polygon": {"points": [{"x": -90, "y": -50}, {"x": 90, "y": -50}, {"y": 90}]}}],
    "links": [{"id": 1, "start": {"x": 50}, "end": {"x": 1}}, {"id": 2, "start": {"x": -9}, "end": {"x": 9}}]})")));
  ASSERT_OK(Play(PutSwamp(3, 5.9F) + "," + PutSwamp(4, 6.1F)));
  const std::string query = R"({"areas_and_links": {"circle": {"center": {}, "radius": 5}}})";
  const v1::QueryResult found = Ask(query).value();
  EXPECT_THAT(found.areas(), ElementsAre(HasId(2), HasId(3)));
  EXPECT_THAT(found.links(), ElementsAre(HasId(1)));
  EXPECT_THAT(Ask(query, {.max_query_work = 10}),
              FailsWith(Code::kResourceExhausted, "max_query_work"));
}

}  // namespace
}  // namespace throng::testing
