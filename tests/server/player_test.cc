// A player learns nothing of what is beyond its radius, and cannot take up its world's tick.

#include <cmath>

#include "absl/time/clock.h"
#include "support/keys.h"
#include "support/live_server.h"
#include "support/storeys.h"
#include "throng/proto/token.h"

namespace throng::testing {
namespace {

class Player : public LiveServer {
 protected:
  static constexpr double kSight = 10;

  void Start(const std::string& obstacles, const server::ServerLimits& limits = {}) {
    Restart(limits, {.credentials = {.token_secrets = {folder_.Write("secret", kSecret)}}});
    const auto as = [&](proto::Role role) {
      const proto::Claims claims{role,  absl::Now() + absl::Hours(1), "", {"w"}, {{1, 1}}, 3,
                                 kSight};
      return client_.WithToken(proto::MintToken(claims, {kSecret}).value());
    };
    admin_ = as(proto::Role::kAdmin);
    player_ = as(proto::Role::kPlayer);
    ASSERT_OK(admin_.LoadScenario("w", Json<v1::Scenario>(R"({
        "world": {"manual_step": true, "rewind_ticks": 10},
        "agents": [{"id": 1, "position": {}, "radius": 0.4}], "obstacles": [)" +
                                                          obstacles + "]}")));
  }

  void TeleportTo(float x) {
    ASSERT_OK(admin_.Submit(
        "w", BatchOf(absl::StrFormat(R"({"teleport": {"id": 1, "position": {"x": %g}}})", x))));
    ASSERT_OK(admin_.Step("w"));
  }

  static v1::CommandBatch FormUpAt(float x) {
    return BatchOf(absl::StrFormat(R"({"move": {"ids": [1], "formation": {},
        "destination": {"position": {"x": %g}, "speed": 1}}})",
                                   x));
  }

  const Folder folder_;
  client::Client admin_ = client_;
  client::Client player_ = client_;
};

TEST_F(Player, ItsFormationsGiveWayOnlyToObstaclesThatItSees) {
  Start(R"({"id": 1, "circle": {"center": {"x": 6.5}, "radius": 1}},
           {"id": 2, "circle": {"center": {"x": 500.5}, "radius": 1}})");
  const auto offset_at = [&](const client::Client& sender, float x) {
    EXPECT_OK(sender.Submit("w", FormUpAt(x)));
    EXPECT_OK(admin_.Step("w"));
    return player_.ListAgents("w", {1}).value().at(0).destination().offset().x();
  };
  EXPECT_LT(offset_at(player_, 6), -0.5);
  EXPECT_EQ(offset_at(player_, 500), 0);
  EXPECT_LT(offset_at(admin_, 500), -0.5);
}

TEST_F(Player, ItGetsOnlyTheAreasLinksAndFreePlacesThatItSees) {
  Start(R"({"id": 1, "polygon": {"points": [{"x": 2, "y": -99}, {"x": 99}, {"x": 2, "y": 99}]}})");
  ASSERT_OK(admin_.Submit("w", BatchOf(R"(
      {"put_area": {"id": 1, "polygon": {"points": [{"x": -700, "y": -3}, {"x": 700, "y": -3}, {"y": -999}]}}},
      {"put_link": {"id": 1, "start": {}, "end": {"x": -500}}},
      {"put_link": {"id": 2, "start": {}, "end": {"x": -5}}})")));
  ASSERT_OK(admin_.Step("w"));
  const auto batch = Json<v1::QueryBatch>(R"({"queries": [
      {"areas_and_links": {"circle": {"center": {}, "radius": 10}}},
      {"free_place": {"near": {"x": 9}, "radius": 0.5}}]})");
  const v1::QueryBatchResult seen = player_.Query("w", batch).value();
  ASSERT_THAT(seen.results(0).links(), SizeIs(1));
  EXPECT_EQ(seen.results(0).links(0).id(), 2);
  ASSERT_THAT(seen.results(0).areas(), SizeIs(1));
  for (const v1::Vec2& point : seen.results(0).areas(0).polygon().points())
    EXPECT_LT(std::hypot(point.x(), point.y()), 1.03 * kSight);
  EXPECT_FALSE(seen.results(1).has_place());

  const v1::QueryBatchResult all = admin_.Query("w", batch).value();
  EXPECT_THAT(all.results(0).links(), SizeIs(2));
  EXPECT_TRUE(all.results(1).has_place());
}

TEST_F(Player, ItIsNotToldWhereThereIsNoFloor) {
  Start("");
  ASSERT_OK(admin_.DeleteWorld("w"));
  ASSERT_OK(admin_.LoadScenario("w", TwoStoreys()));
  const v1::CommandBatch order = BatchOf(SendTo(1, 22, 40), R"("client_id": "c", "sequence": 1)");
  EXPECT_THAT(admin_.Submit("w", order).value().warnings(), SizeIs(1));
  for (int sent = 0; sent < 2; ++sent)
    EXPECT_THAT(player_.Submit("w", order).value().warnings(), IsEmpty());
}

TEST_F(Player, ItGetsOnlyThePartOfAnObstacleThatIsInView) {
  Start(
      R"({"id": 1, "polyline": {"points": [{"x": -900, "y": 77}, {"x": -20, "y": 2}, {"x": 3, "y": 2},
               {"x": 3, "y": 600}, {"x": 5, "y": 600}, {"x": 5, "y": 2}, {"x": 800, "y": 2}]}},
           {"id": 2, "polygon": {"points": [{"x": -700, "y": -3}, {"x": 700, "y": -3}, {"y": -999}]}},
           {"id": 3, "segment": {"a": {"x": -300, "y": 1}, "b": {"x": 300, "y": 1}}})");
  const auto session =
      player_
          .Join(Json<v1::Open>(R"({"world": "w", "view": {"around": {"agent": 1, "radius": 9}}})"))
          .value();
  for (const float x : {0.0F, 50.0F}) {
    TeleportTo(x);
    v1::Frame frame = Next(*session);
    while (frame.obstacles().empty()) frame = Next(*session);
    ASSERT_THAT(frame.obstacles(), SizeIs(3));
    const v1::Segment& segment = frame.obstacles(2).segment();
    std::vector<v1::Vec2> points = {segment.a(), segment.b()};
    EXPECT_GT(segment.b().x() - segment.a().x(), 17);
    std::ranges::copy(frame.obstacles(0).polyline().points(), std::back_inserter(points));
    std::ranges::copy(frame.obstacles(1).polygon().points(), std::back_inserter(points));
    EXPECT_GE(points.size(), 7);
    for (const v1::Vec2& point : points) EXPECT_LE(std::hypot(point.x() - x, point.y()), kSight);
    const auto is_corner = [](const v1::Vec2& point) { return point.x() == 5 && point.y() == 2; };
    EXPECT_EQ(std::ranges::any_of(points, is_corner), x == 0);
  }
}

TEST_F(Player, ItSeesAPastTickFromWhereItWasThen) {
  Start("");
  TeleportTo(500);
  const auto look = [&](int tick, int x) {
    return player_.Query(
        "w",
        Json<v1::QueryBatch>(absl::StrFormat(
            R"({"queries": [{"tick": %d, "overlap": {"circle": {"center": {"x": %d}, "radius": 5}}}]})",
            tick, x)));
  };
  EXPECT_OK(look(1, 500));
  EXPECT_OK(look(0, 0));
  EXPECT_THAT(look(0, 500), FailsWith(Code::kPermissionDenied, "the token's radius"));
}

TEST_F(Player, WorkThatItCausesBeyondItsShareIsPaidOffBeforeItsNextBatch) {
  Start("", {.max_player_work_per_second = 30 * 40});
  ASSERT_OK(player_.Submit("w", FormUpAt(5)));
  EXPECT_THAT(player_.Submit("w", FormUpAt(5)),
              FailsWith(Code::kResourceExhausted, "max_player_work_per_second"));
  EXPECT_OK(admin_.Submit("w", FormUpAt(5)));
  ASSERT_OK(admin_.Step("w", 3));
  EXPECT_OK(player_.Submit("w", FormUpAt(5)));
}

}  // namespace
}  // namespace throng::testing
