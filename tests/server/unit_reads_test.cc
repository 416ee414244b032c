// What clients learn of fighting units: columns, events and the answers to queries.

#include "support/live_server.h"
#include "support/process.h"
#include "throng/client/mirror.h"

namespace throng::testing {
namespace {

// Agent 1 senses agent 2 and is in range of it, through a wall that only blocks sight. 3 is a
// flyer.
constexpr char kStandoff[] = R"({"world": {"manual_step": true, "rewind_ticks": 5}, "agents": [
    {"id": 1, "position": {}, "radius": 0.5, "team": 1, "kind": 7, "data": "AAE=",
     "sensor": {"radius": 30, "layers": 1}, "pursue": {"agent": 2, "speed": 1, "range": 30}},
    {"id": 2, "position": {"x": 20}, "radius": 0.5, "team": 2},
    {"id": 3, "position": {"y": 9}, "radius": 0.5, "team": 2, "layer": 2, "collision_mask": 0}],
  "obstacles": [{"id": 5, "collides_with": 0, "segment": {"a": {"x": 9, "y": -1}, "b": {"x": 9, "y": 1}}}]})";

class UnitReads : public LiveServer {
 protected:
  void SetUp() override { ASSERT_OK(client_.LoadScenario("w", Json<v1::Scenario>(kStandoff))); }

  std::unique_ptr<client::Session> Viewing(const std::string& view) {
    return Join(R"({"world": "w", "view": )" + view + "}");
  }

  std::unique_ptr<client::Session> Near(float x) {
    return Viewing(absl::StrFormat(R"({"circle": {"center": {"x": %g}, "radius": 2}})", x));
  }

  uint64_t Play(const std::string& commands, uint32_t ticks = 1) {
    EXPECT_OK(client_.Submit("w", BatchOf(commands)));
    return client_.Step("w", ticks).value().tick();
  }

  absl::StatusOr<v1::QueryResult> Ask(const std::string& query) {
    const auto result = client_.Query("w", Json<v1::QueryBatch>(R"({"queries": [)" + query + "]}"));
    return result.ok() ? absl::StatusOr<v1::QueryResult>(result->results(0)) : result.status();
  }
};

std::vector<int> KindsIn(const v1::Frame& frame) {
  std::vector<int> kinds;
  for (const v1::Event& event : frame.events()) kinds.push_back(event.kind());
  return kinds;
}

TEST_F(UnitReads, SendWhatAnAgentIsOnceAndAgainWhenItChanges) {
  const auto session = Viewing(R"({"delta": {"precision": 0.01},
      "columns": ["COLUMN_POSITION", "COLUMN_KIND", "COLUMN_DATA", "COLUMN_TEAM"]})");
  const v1::Frame first = Next(*session);
  EXPECT_THAT(first.agents().kind(), ElementsAre(7, 0, 0));
  EXPECT_THAT(first.agents().data(), ElementsAre(std::string("\0\1", 2), "", ""));
  EXPECT_THAT(first.agents().team(), ElementsAre(1, 2, 2));
  EXPECT_FALSE(first.deltas().precision().has_heading_precision());
  Play(R"({"steer": {"ids": [3], "velocities": [5, 0]}}, {"update": {"id": 1, "data": "AAE="}})");
  EXPECT_THAT(Next(*session).agents().ids(), IsEmpty());
  for (const char* change : {R"("data": "AA==")", R"("kind": 1)", R"("team": 3)"}) {
    Play(absl::StrFormat(R"({"update": {"id": 2, %s}})", change));
    EXPECT_THAT(Next(*session).agents().ids(), ElementsAre(2)) << change;
  }
}

TEST_F(UnitReads, KeepAHeadingAfterAnAgentStopsOnceAViewAsksForIt) {
  const auto session = Viewing(R"({"columns": ["COLUMN_HEADING"], "delta": {"precision": 1}})");
  client::Mirror mirror;
  ASSERT_OK(mirror.Apply(Next(*session)));
  Play(R"({"steer": {"ids": [3], "velocities": [0, 5]}})", 60);
  const uint64_t end = Play(R"({"update": {"id": 3, "velocity": {}, "desired_velocity": {}}})", 9);
  while (mirror.tick() < end) ASSERT_OK(mirror.Apply(Next(*session)));
  EXPECT_NEAR(mirror.agents().heading(2), 1.571, 0.01);
  EXPECT_THAT(
      session->SetView(Json<v1::View>(R"({"delta": {"precision": 1, "heading_precision": 0}})"))
          .get(),
      FailsWith(Code::kInvalidArgument, "delta.heading_precision is 0"));
}

TEST(Trace, KeepsAHeadingAfterAnAgentStops) {
  const Folder folder;
  const std::string file = folder.Write("s.json", R"({"ticks": 70,
      "agents": [{"id": 1, "position": {}, "radius": 1, "desired_velocity": {"y": 5}}],
      "script": [{"tick": 60, "commands": [{"update": {"id": 1, "velocity": {}, "desired_velocity": {}}}]}]})");
  ASSERT_EQ(
      Execute({"throng", "run", file, "--columns", "heading", "--trace", folder.Path("t")}).status,
      0);
  const std::string trace = folder.Read("t");
  EXPECT_NEAR(std::stod(trace.substr(trace.rfind(',') + 1)), 1.571, 0.01);
}

TEST_F(UnitReads, TellOfASensorAndAPursuitOnlyWhereTheirAgentIs) {
  const auto hunter = Near(0);
  const auto hunted = Near(20);
  uint64_t tick = Play("", 2);
  EXPECT_THAT(KindsIn(Until(tick, *hunter)),
              ElementsAre(v1::EVENT_KIND_SENSOR_ENTER, v1::EVENT_KIND_IN_RANGE));
  EXPECT_THAT(Until(tick, *hunted).events(), IsEmpty());

  const v1::Frame late = Next(*Near(0));
  EXPECT_THAT(late.sensed_pairs(), ElementsAre(1, 2));
  EXPECT_THAT(late.in_range_pairs(), ElementsAre(1, 2));
  EXPECT_THAT(Next(*Near(20)).sensed_pairs(), IsEmpty());

  // The exits belong where it was, although its id is now elsewhere.
  tick = Play(R"({"despawn": {"id": 1}}, )" + SpawnAt(1, 21));
  EXPECT_THAT(KindsIn(Until(tick, *hunter)),
              ElementsAre(v1::EVENT_KIND_SENSOR_EXIT, v1::EVENT_KIND_OUT_OF_RANGE));
  EXPECT_THAT(Until(tick, *hunted).events(), IsEmpty());
}

TEST_F(UnitReads, DoNotTakeAWaypointForAnAgent) {
  const auto everything = Viewing("{}");
  const auto near_agent_1 = Viewing(R"({"around": {"agent": 1, "radius": 1}})");
  Play("", 2);
  Until(2, *everything);
  Until(2, *near_agent_1);
  const uint64_t tick = Play(R"({"move": {"ids": [3], "destination": {"position": {"y": 90},
      "speed": 9, "waypoints": [{"y": 11}, {"y": 13}], "report_waypoints": true}}})",
                             30);
  const v1::Frame frame = Until(tick, *everything);
  ASSERT_THAT(KindsIn(frame), ElementsAre(v1::EVENT_KIND_WAYPOINT, v1::EVENT_KIND_WAYPOINT));
  EXPECT_EQ(frame.events(1).waypoint(), 1);
  EXPECT_THAT(Until(tick, *near_agent_1).events(), IsEmpty());
}

TEST_F(UnitReads, FindEnemiesNowAndAtAPastTick) {
  Play(R"({"update": {"id": 3, "team": 1}})");
  const v1::Enemies past =
      Ask(R"({"tick": 0, "nearest_enemy": {"agents": [1, 9, 2]}})").value().enemies();
  EXPECT_THAT(past.ids(), ElementsAre(3, 0, 1));
  EXPECT_THAT(past.distances(), ElementsAre(8, 0, 19));
  EXPECT_THAT(Ask(R"({"nearest_enemy": {"agents": [1]}})")->enemies().ids(), ElementsAre(2));
  EXPECT_THAT(Ask(R"({"nearest_enemy": {"agents": [1], "in_sight": true, "blocked_by": 1}})")
                  ->enemies()
                  .ids(),
              ElementsAre(0));
}

TEST_F(UnitReads, AnswerSectorsFiltersAndLinesOfSight) {
  const std::string cone = R"({"overlap": {"sector":
      {"center": {"y": 1}, "radius": 30, "direction": {"y": 1}, "half_angle": 1})";
  EXPECT_THAT(Ask(cone + "}}")->hits(), IsEmpty());
  EXPECT_THAT(Ask(cone + R"(, "filter": {"teams": [0, 1]}}})")->hits(), IsEmpty());
  const v1::QueryResult flyer = Ask(cone + R"(, "filter": {"enemies_of": 1}}})").value();
  ASSERT_THAT(flyer.hits(), SizeIs(1));
  EXPECT_EQ(flyer.hits(0).agent(), 3);

  EXPECT_TRUE(Ask(R"({"line_of_sight": {"from_agent": 1, "to_agent": 2}})")->visible());
  const v1::QueryResult hidden =
      Ask(R"({"line_of_sight": {"from_point": {}, "to_point": {"x": 20}}})").value();
  EXPECT_TRUE(hidden.has_visible() && !hidden.visible());
  ASSERT_THAT(hidden.hits(), SizeIs(1));
  EXPECT_EQ(hidden.hits(0).obstacle(), 5);
}

TEST_F(UnitReads, RefuseQueriesByField) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"overlap": {"sector": {"center": {}, "radius": 1}}})", "sector: half_angle is required"},
      {R"({"overlap": {"sector": {"center": {}, "radius": -1, "half_angle": 1}}})", "radius is -1"},
      {R"({"nearest": {"point": {}, "filter": {"teams": [64]}}})", "filter.teams is 64"},
      {R"({"nearest": {"point": {}, "filter": {"enemies_of": 0}}})", "filter.enemies_of is 0"},
      {R"({"nearest_enemy": {"max_distance": -1}})", "max_distance is -1"},
      {R"({"nearest_enemy": {"blocked_by": 1}})", "in_sight is not"},
      {R"({"line_of_sight": {"to_agent": 1}})", "from_agent and from_point is required"},
      {R"({"line_of_sight": {"from_agent": 1, "to_point": {"x": 1e8}}})", "to_point"}};
  for (const auto& [query, message] : cases)
    EXPECT_THAT(Ask(query), FailsWith(Code::kInvalidArgument, message)) << query;
}

TEST_F(UnitReads, AnswerALargeBatchWholeOnlyInChunks) {
  ASSERT_OK(client_.LoadScenario("field", Field(1000)));
  v1::QueryBatch batch;
  for (int i = 0; i < 1000; ++i) {
    *batch.add_queries() = Json<v1::Query>(absl::StrFormat(
        R"({"overlap": {"circle": {"center": {"x": %d}, "radius": 50}}})", 100 + i / 2));
  }
  const v1::QueryBatchResult whole = client_.Query("field", batch).value();
  EXPECT_GT(whole.ByteSizeLong(), 2 << 20);
  EXPECT_EQ(whole.epoch(), client_.GetWorld("field")->epoch());
  ASSERT_THAT(whole.results(), SizeIs(1000));
  for (int i = 0; i < 1000; ++i) {
    ASSERT_THAT(whole.results(i).hits(), SizeIs(101));
    ASSERT_EQ(whole.results(i).hits(0).agent(), 101 + i / 2);
  }
  const v1::QueryBatchResult cut = client_.QueryOnce("field", batch).value();
  EXPECT_TRUE(cut.results(999).truncated());
  EXPECT_THAT(cut.results(999).hits(), IsEmpty());

  batch.mutable_queries(999)->set_tick(9);
  EXPECT_THAT(client_.Query("field", batch), FailsWith(Code::kOutOfRange, "queries[999]"));
}

}  // namespace
}  // namespace throng::testing
