// What becomes of a player's inputs and orders: who overrules them, and when they end.

#include "absl/strings/match.h"
#include "support/token_server.h"

namespace throng::testing {
namespace {

// At 10 Hz. The player's agent 1 is at the origin, and agent 2 is 5 away.
class PlayerOrders : public TokenServer {
 protected:
  void Load(const std::string& config = "") {
    ASSERT_OK(client_.LoadScenario(kWorld, Json<v1::Scenario>(R"({"agents": [
        {"id": 1, "position": {}, "radius": 0.4, "direct_control": true, "immediate_velocity": true},
        {"id": 2, "position": {"y": 5}, "radius": 0.4, "immediate_velocity": true}],
        "obstacles": [{"id": 1, "circle": {"center": {"y": -5}, "radius": 1}},
                      {"id": 2, "circle": {"center": {"y": -50}, "radius": 1}}],
        "world": {"manual_step": true, "tick_rate": 10)" + config +
                                                              "}}")));
  }

  v1::CommandResult Play(const std::string& commands) {
    return player_.Submit(kWorld, BatchOf(commands)).value();
  }
  void Rule(const std::string& commands) { ASSERT_OK(client_.Submit(kWorld, BatchOf(commands))); }

  static std::string Steer(float speed) {
    return absl::StrFormat(R"({"steer": {"ids": [1], "velocities": [%g, 0]}})", speed);
  }

  v1::Agent Own() { return client_.ListAgents(kWorld, {1}).value().at(0); }

  // How far along x the agent goes in so many ticks.
  float Advance(int ticks) {
    const float before = Own().position().x();
    EXPECT_OK(client_.Step(kWorld, ticks));
    return Own().position().x() - before;
  }

  // Goes on from a snapshot, which must change nothing.
  void Reload() {
    const std::string snapshot = client_.ExportSnapshot(kWorld).value();
    ASSERT_OK(client_.DeleteWorld(kWorld));
    ASSERT_OK(client_.ImportSnapshot(kWorld, snapshot));
  }

  static constexpr char kWorld[] = "w2";
  static constexpr char kChase[] = R"({"pursue": {"ids": [1], "pursue": {"agent": 2, "speed": 0.1,
      "afterwards": {"position": {"x": -9}, "speed": 1}}}})";
  const client::Client player_ = client_.WithToken(Token(proto::Role::kPlayer));
};

TEST_F(PlayerOrders, TheBackendsLimitsWinOverAHeldKey) {
  Load();
  const auto with = [&](const std::string& rule) {
    Rule(rule);
    float way = 0;
    for (int tick = 0; tick < 5; ++tick) {
      Play(Steer(3));
      way += Advance(1);
    }
    return way;
  };
  EXPECT_NEAR(with(""), 1.5, 1e-4);
  EXPECT_NEAR(with(R"({"displace": {"ids": [1], "offset": {"x": -2}, "seconds": 0.5}})"), -2, 1e-3);
  EXPECT_NEAR(with(R"({"update": {"id": 1, "max_speed": 2}})"), 1, 1e-4);
  EXPECT_NEAR(with(R"({"update": {"id": 1, "speed_scale": 0.5}})"), 0.5, 1e-4);
  EXPECT_EQ(with(R"({"update": {"id": 1, "speed_scale": 0}})"), 0);
  EXPECT_EQ(with(R"({"update": {"id": 1, "speed_scale": 1, "hold": true}})"), 0);
}

TEST_F(PlayerOrders, AnInputExpiresUnlessItIsSentAgainOrReplacedByAnOrder) {
  Load(R"(, "input_timeout_seconds": 0.3)");
  Play(Steer(1));
  EXPECT_NEAR(Advance(2), 0.2, 1e-4);
  Play(R"({"update": {"id": 1, "desired_velocity": {"x": 1}}})");
  Reload();
  EXPECT_NEAR(Advance(1), 0.1, 1e-4);
  Reload();
  EXPECT_NEAR(Advance(10), 0.2, 1e-4);
  Play(Steer(1));
  Advance(1);
  Play(R"({"move": {"ids": [1], "destination": {"position": {"x": 50}, "speed": 1}}})");
  EXPECT_NEAR(Advance(10), 1, 0.05);
  EXPECT_THAT(client_.CreateWorld("w3", Json<v1::WorldConfig>(R"({"input_timeout_seconds": -1})")),
              FailsWith(Code::kInvalidArgument, "input_timeout_seconds is -1"));
}

TEST_F(PlayerOrders, APressAndReleaseWithinATickMoveItForThatTick) {
  Load();
  for (int tap = 0; tap < 2; ++tap) {
    Play(Steer(2));
    Play(Steer(0));
    Reload();
    EXPECT_NEAR(Advance(1), 0.2, 1e-4);
    Reload();
  }
  EXPECT_EQ(Advance(3), 0);
  // A key that was held stops at once, and so does an authority's input.
  Play(Steer(2));
  Advance(1);
  Play(Steer(2) + "," + Steer(0));
  EXPECT_EQ(Advance(1), 0);
  Rule(Steer(2) + "," + Steer(0));
  EXPECT_EQ(Advance(1), 0);
}

TEST_F(PlayerOrders, APursuitEndsWhenItsTargetIsOutOfSightAndDoesNotNameIt) {
  for (const char* escape : {R"({"update": {"id": 2, "hidden_from": 1}})",
                             R"({"steer": {"ids": [2], "velocities": [0, 30]}})",
                             R"({"teleport": {"id": 2, "position": {"x": 500}}})"}) {
    SCOPED_TRACE(escape);
    Load();
    EXPECT_THAT(Play(kChase).skipped(), IsEmpty());
    Advance(2);
    Reload();
    const auto session =
        player_
            .Join(
                Json<v1::Open>(R"({"world": "w2", "view": {"around": {"agent": 1, "radius": 9}}})"))
            .value();
    EXPECT_TRUE(Own().has_pursue());
    Rule(escape);
    EXPECT_LT(Advance(6), 0);
    EXPECT_EQ(Own().destination().position().x(), -9);
    const v1::Frame frames = Until(8, *session);
    ASSERT_THAT(frames.events(), SizeIs(1));
    EXPECT_EQ(frames.events(0).kind(), v1::EVENT_KIND_TARGET_LOST);
    EXPECT_EQ(frames.events(0).other(), absl::StrContains(escape, "hidden_from") ? 0 : 2);
    EXPECT_THAT(Play(kChase).skipped(0).error().message(), HasSubstr("not in sight"));
    ASSERT_OK(client_.DeleteWorld(kWorld));
  }
}

TEST_F(PlayerOrders, ItPursuesWhatAnyOfItsAgentsSees) {
  Load();
  Rule(SpawnAt(3, 100) + "," + SpawnAt(4, 101) + "," + SpawnAt(5, 105));
  Advance(1);
  proto::Claims claims = ClaimsOf(proto::Role::kPlayer);
  claims.agents = {{1, 1}, {3, 4}};
  ASSERT_OK(
      client_.WithToken(Token(claims))
          .Submit(kWorld,
                  BatchOf(R"({"pursue": {"ids": [1], "pursue": {"agent": 5, "speed": 1}}})")));
  for (const int scout : {3, 4}) {
    EXPECT_GT(Advance(3), 0.2);
    Rule(absl::StrFormat(R"({"despawn": {"id": %d}})", scout));
  }
  Advance(2);
  EXPECT_FALSE(Own().has_pursue());
}

TEST_F(PlayerOrders, ItFollowsOnlyWhatItSeesButItsBackendSendsItAfterAnyone) {
  Load();
  const auto after = [](int id) {
    return absl::StrFormat(R"({"update": {"id": 1, "pursue": {"obstacle": %d, "speed": 1}}})", id);
  };
  EXPECT_THAT(Play(after(1)).skipped(), IsEmpty());
  EXPECT_THAT(Play(after(2)).skipped(), SizeIs(1));
  // A grid counts as missing, however near.
  Rule(R"({"put_obstacle": {"id": 3, "grid": {"origin": {"x": -4}, "cell_size": {"x": 1, "y": 1},
                                              "lines": ["#"]}}})");
  Advance(1);
  EXPECT_THAT(Play(after(3)).skipped(), SizeIs(1));
  constexpr char kFollow[] = R"({"update": {"id": 1, "follow": {"agent": 2, "speed": 1}}})";
  Play(kFollow);
  Advance(1);
  EXPECT_TRUE(Own().has_follow());
  Rule(R"({"update": {"id": 2, "hidden_from": 1}})");
  Advance(1);
  EXPECT_FALSE(Own().has_follow());
  Rule(kFollow);
  Advance(3);
  EXPECT_EQ(Own().follow().agent(), 2);
  EXPECT_EQ(player_.ListAgents(kWorld, {1}).value().at(0).follow().agent(), 0);
}

}  // namespace
}  // namespace throng::testing
