#include "support/live_server.h"
#include "throng/client/cells.h"
#include "throng/client/mirror.h"

namespace throng::testing {
namespace {

std::string Teleport(uint64_t id, float x) {
  return absl::StrFormat(R"({"teleport": {"id": %d, "position": {"x": %g}}})", id, x);
}

std::string Pillar(uint64_t id, float x) {
  return absl::StrFormat(
      R"({"put_obstacle": {"id": %d, "circle": {"center": {"x": %g, "y": 3}, "radius": 1}}})", id,
      x);
}

class Views : public LiveServer {
 protected:
  void Start(const std::string& commands, const std::string& view, const std::string& config = "") {
    ASSERT_OK(
        client_.CreateWorld("w", Json<v1::WorldConfig>(R"({"manual_step": true)" + config + "}")));
    ASSERT_OK(client_.Submit("w", BatchOf(commands)));
    ASSERT_OK(client_.Step("w"));
    session_ = Join(R"({"world": "w", "view": )" + view + "}");
    Take();
  }

  v1::Frame Take() {
    v1::Frame frame = Next(*session_);
    EXPECT_OK(mirror_.Apply(frame));
    return frame;
  }

  v1::Frame After(const std::string& commands) {
    EXPECT_OK(client_.Submit("w", BatchOf(commands)));
    EXPECT_OK(client_.Step("w"));
    return Take();
  }

  absl::StatusOr<v1::QueryResult> Ask(const std::string& query) {
    const auto result = client_.Query("w", Json<v1::QueryBatch>(R"({"queries": [)" + query + "]}"));
    return result.ok() ? absl::StatusOr<v1::QueryResult>(result->results(0)) : result.status();
  }

  const auto& ids() const { return mirror_.agents().ids(); }

  std::unique_ptr<client::Session> session_;
  client::Mirror mirror_;
};

constexpr char kCircle[] = R"({"circle": {"center": {}, "radius": 10}, "margin": 2})";

// The largest that there can be, all solid from column 8 on.
constexpr char kMine[] = R"({"put_obstacle": {"id": 1, "grid": {"columns": 4096, "rows": 4096}}},
    {"set_cells": {"id": 1, "column": 8, "columns": 4088, "rows": 4096, "solid": true}})";

std::string Dig(int column, int row) {
  return absl::StrFormat(R"({"set_cells": {"id": 1, "column": %d, "row": %d, "solid": false}})",
                         column, row);
}

TEST_F(Views, GetAGridInChunksAndThenOnlyTheCellsThatChange) {
  Start(kMine, "{}");
  const v1::TileGrid& grid = mirror_.obstacles().at(1).grid();
  EXPECT_EQ(std::ranges::count(grid.cells(), '\xFF'), 4096 * 4088 / 8);
  const v1::Frame frame = After(Dig(4000, 77));
  EXPECT_LT(frame.ByteSizeLong(), 100);
  EXPECT_FALSE(client::IsSolid(grid, 4000, 77));
  EXPECT_TRUE(client::IsSolid(grid, 4001, 77));
  EXPECT_THAT(After("").cells(), IsEmpty());
}

TEST_F(Views, GetOnlyTheCellsThatTheySeeAndCatchUpOnReturning) {
  Start(SpawnAt(1, 2, R"("collision_mask": 0)") + "," + kMine,
        R"({"around": {"agent": 1, "radius": 20}})");
  const auto solid = [&](int column, int row) {
    return client::IsSolid(mirror_.obstacles().at(1).grid(), column, row);
  };
  EXPECT_TRUE(solid(21, 0));
  EXPECT_FALSE(solid(24, 0)) << "beyond the view";
  EXPECT_FALSE(solid(16, 16)) << "in the view's box, and beyond its circle";
  After(Teleport(1, 500));
  EXPECT_TRUE(solid(515, 3));
  EXPECT_THAT(After(Dig(12, 1)).cells(), IsEmpty());
  After(Teleport(1, 2));
  EXPECT_FALSE(solid(12, 1));
}

TEST_F(Views, TellEnteringLeavingAndDespawningApart) {
  Start(SpawnAt(1, 0) + "," + SpawnAt(2, 2) + "," + SpawnAt(3, 4) + "," + SpawnAt(4, 6) + "," +
            SpawnAt(5, 50) + "," + SpawnAt(6, 60),
        kCircle);
  EXPECT_THAT(ids(), ElementsAre(1, 2, 3, 4));
  const v1::Frame frame = After(Teleport(1, 70) + "," + Teleport(5, 8) +
                                R"(, {"despawn": {"id": 2}}, {"despawn": {"id": 6}},
      {"update": {"id": 3, "active": false}}, {"despawn": {"id": 4}}, )" +
                                SpawnAt(4, 6));
  EXPECT_THAT(frame.entered(), ElementsAre(4, 5));
  EXPECT_THAT(frame.left(), ElementsAre(1, 3));
  EXPECT_THAT(frame.despawned(), ElementsAre(2, 4));
  EXPECT_THAT(ids(), ElementsAre(4, 5));
}

TEST_F(Views, DoNotFlickerAtTheEdge) {
  Start(SpawnAt(1, 10.5), kCircle);
  EXPECT_THAT(ids(), IsEmpty());
  EXPECT_THAT(After(Teleport(1, 10.3)).entered(), ElementsAre(1));
  for (const float x : {10.5F, 10.3F, 12.3F}) EXPECT_EQ(After(Teleport(1, x)).agent_count(), 1);
  EXPECT_THAT(After(Teleport(1, 12.5)).left(), ElementsAre(1));
  EXPECT_EQ(After(Teleport(1, 12.3)).agent_count(), 0);
}

TEST_F(Views, MoveWithAnAgentAndBringItsObstacles) {
  Start(SpawnAt(1, 0) + "," + SpawnAt(2, 100) + "," + Pillar(1, 0) + "," + Pillar(2, 100),
        R"({"around": {"agent": 9, "radius": 5}})");
  EXPECT_THAT(ids(), IsEmpty());
  After(SpawnAt(9, 2));
  EXPECT_THAT(ids(), ElementsAre(1, 9));
  EXPECT_THAT(After(Teleport(9, 98)).removed_obstacles(), ElementsAre(1));
  EXPECT_THAT(ids(), ElementsAre(2, 9));
  EXPECT_THAT(mirror_.obstacles(), ElementsAre(::testing::Key(2)));
  EXPECT_THAT(After(R"({"despawn": {"id": 9}})").left(), ElementsAre(2));
}

TEST_F(Views, ShowOnlyTheirLayersAndTheEventsOfThose) {
  const std::string ghost = R"("collision_mask": 0, "contact_event_mask": 3, "layer": )";
  Start(SpawnAt(1, 0, ghost + "1") + "," + SpawnAt(2, 5, ghost + "2") + "," +
            SpawnAt(3, 50, ghost + "2"),
        R"({"rectangle": {"low": {"x": -9, "y": -9}, "high": {"x": 9, "y": 9}}, "layers": 2})");
  EXPECT_THAT(ids(), ElementsAre(2));
  const v1::Frame frame = After(SpawnAt(4, 0, ghost + "1") + "," + SpawnAt(5, 5, ghost + "1") +
                                "," + SpawnAt(6, 50, ghost + "1"));
  ASSERT_THAT(frame.events(), SizeIs(1));
  EXPECT_EQ(frame.events(0).other(), 5);
  EXPECT_THAT(After(R"({"despawn": {"id": 2}})").events(),
              ElementsAre(IsEvent(3, v1::EVENT_KIND_CONTACT_EXIT)));
}

TEST_F(Views, InDeltasCarryOnlyWhatChanged) {
  std::string crowd = SpawnAt(1, 0);
  for (int id = 2; id <= 500; ++id) crowd += "," + SpawnAt(id, 2.0F * id);
  Start(crowd,
        R"({"columns": ["COLUMN_POSITION", "COLUMN_RADIUS"], "delta": {"precision": 0.01}})");
  EXPECT_LT(After("").ByteSizeLong(), 50);
  const v1::Frame frame = After(Teleport(7, 14.25) + R"(, {"update": {"id": 9, "radius": 0.5}})");
  EXPECT_THAT(frame.deltas().position().runs(), ElementsAre(6, 1));
  EXPECT_THAT(frame.deltas().position().changes(), ElementsAre(25, 0));
  EXPECT_THAT(frame.agents().ids(), ElementsAre(9));
  EXPECT_THAT(mirror_.agents().radius(), AllOf(SizeIs(500), Contains(0.5F).Times(1)));
}

TEST_F(Views, InDeltasDoNotDriftWhenEachMoveIsBelowThePrecision) {
  Start(SpawnAt(1, 0, R"("desired_velocity": {"x": 0.9}, "immediate_velocity": true)"),
        R"({"delta": {"precision": 1}})");
  for (int tick = 2; tick <= 300; ++tick) {
    After("");
    ASSERT_NEAR(mirror_.agents().x(0), 0.03 * tick, 0.501);
  }
}

TEST_F(Views, InDeltasSpanChunks) {
  ASSERT_OK(client_.LoadScenario("w", Field(200'000)));
  session_ = Join(R"({"world": "w", "view": {"delta": {"precision": 1e-5}}})");
  EXPECT_GT(Take().ByteSizeLong(), 1 << 20);
  ASSERT_THAT(ids(), SizeIs(200'000));
  for (int i = 0; i < ids().size(); ++i) {
    ASSERT_EQ(mirror_.agents().x(i) + 1000 * mirror_.agents().y(i) + 1, ids()[i]);
  }
}

TEST_F(Views, ThatAreBadAreRefusedByField) {
  Restart({.max_view_agents = 2});
  Start(SpawnAt(1, 0) + "," + SpawnAt(2, 5) + "," + SpawnAt(3, 50), kCircle);
  for (const auto& [view, text] : std::vector<std::pair<std::string, std::string>>{
           {R"({"circle": {"center": {}}})", "radius is required"},
           {R"({"circle": {"center": {}, "radius": "NaN"}})", "radius is nan"},
           {R"({"rectangle": {"low": {"x": 1}, "high": {}}})", "low"},
           {R"({"around": {"radius": 1}})", "around.agent"},
           {R"({"margin": -1})", "margin is -1"},
           {R"({"frame_rate": 0})", "frame_rate is 0"},
           {R"({"delta": {}})", "delta.precision is 0"}}) {
    EXPECT_THAT(session_->SetView(Json<v1::View>(view)).get(),
                FailsWith(Code::kInvalidArgument, text));
  }
  EXPECT_THAT(session_->SetView({}).get(),
              FailsWith(Code::kResourceExhausted, "max_view_agents is 2"));
  EXPECT_EQ(After("").agent_count(), 2);
}

using Queries = Views;

MATCHER_P(IsAgent, id, "") { return arg.agent() == uint64_t(id); }

TEST_F(Queries, FindOverlapsAndTheNearest) {
  Start(SpawnAt(1, 0) + "," + SpawnAt(2, 4) + "," + SpawnAt(3, 7, R"("layer": 2)") + "," +
            Pillar(1, 5),
        "{}");
  const std::string circle = R"({"overlap": {"circle": {"center": {"x": 6}, "radius": 2.5})";
  EXPECT_THAT(Ask(circle + "}}")->hits(), ElementsAre(IsAgent(3), IsAgent(2)));
  EXPECT_THAT(Ask(circle + R"(, "collision_mask": 1}})")->hits(), ElementsAre(IsAgent(2)));
  EXPECT_EQ(Ask(circle + R"(, "include_obstacles": true}})")->hits(2).obstacle(), 1);
  EXPECT_TRUE(Ask(circle + R"(, "max_hits": 1}})")->truncated());
  EXPECT_THAT(
      Ask(R"({"overlap": {"rectangle": {"low": {"x": 0.3}, "high": {"x": 3.5, "y": 1}}}})")->hits(),
      ElementsAre(IsAgent(1)));
  const auto nearest = Ask(R"({"nearest": {"point": {}, "count": 1, "ignore": [1]}})");
  ASSERT_THAT(nearest->hits(), ElementsAre(IsAgent(2)));
  EXPECT_FLOAT_EQ(nearest->hits(0).distance(), 3.6F);
  EXPECT_FALSE(nearest->truncated());
}

constexpr char kWall[] =
    R"({"put_obstacle": {"id": 1, "segment": {"a": {"x": 10, "y": -3}, "b": {"x": 10, "y": 9}}}})";

TEST_F(Queries, FindAPathRoundAWall) {
  Start(kWall, "{}");
  const v1::Path path =
      Ask(R"({"path": {"start": {"x": 6}, "goal": {"x": 14}, "radius": 0.1}})")->path();
  EXPECT_TRUE(path.reached());
  EXPECT_THAT(path.points(), SizeIs(3));
  EXPECT_NEAR(path.length(), 10.2, 0.1);
  EXPECT_EQ(
      Ask(R"({"path": {"start": {"x": 6}, "goal": {"x": 14}, "radius": 1, "collision_mask": 2}})")
          ->path()
          .length(),
      8);
  EXPECT_THAT(Ask(R"({"path": {"start": {}, "goal": {}}})"),
              FailsWith(Code::kInvalidArgument, "radius is required"));
}

using Orders = Views;

TEST_F(Orders, TakeAFormationRoundAWallAtThePaceOfTheSlowest) {
  Start(SpawnAt(1, 0) + "," + SpawnAt(2, 1) + "," + SpawnAt(3, 2) + "," + kWall, "{}");
  const std::string move =
      R"({"move": {"ids": [1, 2, 3], "destination": {"position": {"x": 20}, "navigate": true}, )";
  After(move + R"("speeds": [4, 2, 3]}})");
  EXPECT_EQ(client_.ListAgents("w")->at(2).destination().speed(), 3);
  After(
      move +
      R"("speeds": [4, 2, 3], "formation": {"shape": "FORMATION_SHAPE_LINE", "facing": {"y": 1}, "spacing": 2, "together": true}}})");
  EXPECT_EQ(client_.ListAgents("w")->at(2).destination().speed(), 2);
  EXPECT_EQ(client_.ListAgents("w")->at(2).destination().offset().x(), 2);
  const v1::Frame frames = Until(client_.Step("w", 600)->tick(), *session_);
  EXPECT_THAT(frames.events(), SizeIs(3));
  using ::testing::FloatNear;
  EXPECT_THAT(frames.agents().x(),
              ElementsAre(FloatNear(18, 0.2F), FloatNear(20, 0.2F), FloatNear(22, 0.2F)));

  for (const auto& [rest, text] :
       {std::pair(R"("speeds": [1]}})", "speeds has 1 numbers"),
        {R"("speeds": [1, 1, 0]}})", "speeds has 0"},
        {R"("formation": {}}})", "speed is 0"},
        {R"("speeds": [1, 1, 1], "formation": {"facing": {}}}})", "facing"}}) {
    EXPECT_THAT(client_.Submit("w", BatchOf(move + rest)), FailsWith(Code::kInvalidArgument, text));
  }
}

TEST_F(Queries, SeeWhatTheShooterSawWithinTheWindow) {
  Start(SpawnAt(1, 5) + "," + Pillar(1, 0), "{}", R"(, "rewind_ticks": 2)");
  After(R"({"despawn": {"id": 1}}, {"remove_obstacle": {"id": 1}})");
  After(SpawnAt(2, 6));
  const auto at = [&](int tick) {
    return Ask(absl::StrFormat(
        R"({"tick": %d, "raycast": {"origin": {"x": -9}, "direction": {"x": 1}, "distance": 99,
        "radius": 2.5, "include_obstacles": true}})",
        tick));
  };
  EXPECT_THAT(at(1)->hits(), ElementsAre(IsAgent(0), IsAgent(1)));
  EXPECT_EQ(at(1)->tick(), 1);
  EXPECT_THAT(at(2)->hits(), IsEmpty());
  EXPECT_THAT(at(3)->hits(), ElementsAre(IsAgent(2)));
  for (const int tick : {0, 4}) {
    EXPECT_THAT(at(tick), FailsWith(Code::kOutOfRange, "has ticks 1 to 3 (rewind_ticks is 2)"));
  }
}

TEST_F(Queries, ThatNeedTooMuchWorkOrComeTooFastAreRefused) {
  Restart({.max_query_work = 500, .max_requests_per_second = 20});
  ASSERT_OK(client_.LoadScenario("w", Field(10'000)));
  EXPECT_THAT(Ask(R"({"overlap": {"circle": {"center": {}, "radius": 3e7}, "collision_mask": 2}})"),
              FailsWith(Code::kResourceExhausted, "max_query_work, which is 500"));
  EXPECT_OK(Ask(R"({"nearest": {"point": {"x": 500}}})"));
  session_ = Join();
  const auto too_fast = FailsWith(Code::kResourceExhausted, "max_requests_per_second is 20");
  for (int i = 0; i < 20; ++i) ASSERT_OK(session_->Query({}).get());
  EXPECT_THAT(session_->Query({}).get(), too_fast);
  for (int i = 0; i < 20; ++i) client_.GetWorld("w").IgnoreError();
  EXPECT_THAT(client_.GetWorld("w"), too_fast);
  EXPECT_OK(client_.WithOwnConnection().GetWorld("w"));
}

}  // namespace
}  // namespace throng::testing
