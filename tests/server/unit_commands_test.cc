// The commands for fighting units, from a message to its outcome.

#include "support/live_server.h"

namespace throng::testing {
namespace {

std::string BuildSquare(uint64_t id, float x) {
  return absl::StrFormat(R"({"build": {"obstacle": {"id": %d, "polygon": {"points":
      [{"x": %g, "y": -1}, {"x": %g, "y": -1}, {"x": %g, "y": 1}, {"x": %g, "y": 1}]}}}})",
                         id, x, x + 2, x + 2, x);
}

MATCHER_P3(IsSkip, id, code, text, "") {
  return arg.id() == uint64_t(id) && arg.error().code() == static_cast<int>(code) &&
         arg.error().message().find(text) != std::string::npos;
}

class UnitCommands : public LiveServer {
 protected:
  void SetUp() override {
    v1::Scenario scenario = Field(3);
    scenario.mutable_world()->set_max_obstacles(20);
    ASSERT_OK(client_.LoadScenario("w", scenario));
  }

  absl::StatusOr<v1::CommandResult> Submit(const std::string& commands) {
    return client_.Submit("w", BatchOf(commands));
  }

  v1::Agent AgentAfter(uint32_t ticks, uint64_t id) {
    EXPECT_OK(client_.Step("w", ticks));
    return client_.ListAgents("w", {id}).value().at(0);
  }
};

TEST_F(UnitCommands, AreRefusedByField) {
  const std::pair<std::string, const char*> cases[] = {
      {R"({"pursue": {"ids": [1]}})", "commands[0].pursue: pursue is required"},
      {R"({"pursue": {"pursue": {"speed": 1}}})", "either an agent or an obstacle"},
      {R"({"pursue": {"pursue": {"agent": 2}}})", "pursue.speed is 0"},
      {R"({"pursue": {"pursue": {"agent": 2, "speed": 1, "range": -1}}})", "pursue.range is -1"},
      {R"({"pursue": {"pursue": {"agent": 2, "speed": 1, "afterwards": {"speed": 1}}}})",
       "pursue.afterwards.position is required"},
      {R"({"pursue": {"ids": [1], "speeds": [1, 2], "pursue": {"agent": 2}}})", "speeds has 2"},
      {R"({"displace": {"ids": [1]}})", "offset is required"},
      {R"({"displace": {"ids": [0], "offset": {}}})", "id is 0"},
      {R"({"displace": {"offset": {}, "seconds": -1}})", "seconds is -1"},
      {R"({"face": {"agent": 0}})", "agent is 0"},
      {R"({"face": {"direction": {}}})", "direction is (0, 0)"},
      {R"({"build": {}})", "obstacle is required"},
      {R"({"build": {"obstacle": {"id": 1, "grid": {"lines": ["#"]}}}})", "obstacle.grid"},
      {R"({"build": {"obstacle": {"id": 1, "segment": {"a": {}, "b": {}}}, "tolerance": -1}})",
       "tolerance is -1"},
      {R"({"update": {"id": 1, "turn_rate": 0}})", "turn_rate is 0"},
      {R"({"update": {"id": 1, "team": 64}})", "team is 64"},
      {R"({"update": {"id": 1, "sensor": {"radius": -1}}})", "sensor.radius is -1"},
      {R"({"update": {"id": 1, "data": ")" + std::string(88, 'A') + R"("}})", "data has 66 bytes"}};
  for (const auto& [command, message] : cases)
    EXPECT_THAT(Submit(command), FailsWith(Code::kInvalidArgument, message)) << command;
}

TEST_F(UnitCommands, SkipMissingAgentsAndTheTargetItself) {
  const auto result = Submit(R"(
      {"pursue": {"ids": [1, 9, 2, 3], "speeds": [1, 1, 1, 4], "pursue": {"agent": 2, "range": 5}}},
      {"face": {"ids": [2, 8], "agent": 2}}, {"displace": {"ids": [7], "offset": {}}})");
  EXPECT_THAT(result.value().skipped(),
              ElementsAre(IsSkip(9, Code::kNotFound, "no such agent"),
                          IsSkip(2, Code::kInvalidArgument, "cannot pursue itself"),
                          IsSkip(2, Code::kInvalidArgument, "cannot face itself"),
                          IsSkip(8, Code::kNotFound, "no such agent"),
                          IsSkip(7, Code::kNotFound, "no such agent")));
  const v1::Pursue order = AgentAfter(1, 3).pursue();
  EXPECT_EQ(std::tuple(order.agent(), order.speed(), order.range()), std::tuple(2, 4, 5));
}

TEST_F(UnitCommands, AppendUntilAnAgentHasTooManyWaypoints) {
  std::string moves = R"({"steer": {}})";
  for (size_t i = 1; i <= kMaxWaypoints + 2; ++i) {
    absl::StrAppendFormat(&moves, R"(, {"move": {"ids": [1], "append": true,
        "destination": {"position": {"y": %d}, "speed": 1}}})",
                          10 * i);
  }
  EXPECT_THAT(Submit(moves).value().skipped(),
              ElementsAre(IsSkip(1, Code::kResourceExhausted, "256 waypoints")));
  const v1::Destination route = AgentAfter(1, 1).destination();
  ASSERT_THAT(route.waypoints(), SizeIs(kMaxWaypoints));
  EXPECT_EQ(route.waypoints(0).y(), 10);
}

TEST_F(UnitCommands, DisplaceAndTurnAgents) {
  ASSERT_OK(Submit(R"({"displace": {"ids": [1], "offset": {"y": 3}, "seconds": 0.2}},
                      {"face": {"ids": [3], "direction": {"y": -5}}})"));
  EXPECT_NEAR(AgentAfter(60, 1).position().y(), 3, 0.05);
  EXPECT_NEAR(AgentAfter(0, 3).heading(), -1.571, 0.01);
}

TEST_F(UnitCommands, WarnOfAnObstacleThatCannotBePursued) {
  const std::string grid =
      R"({"put_obstacle": {"id": 4, "grid": {"origin": {"y": 9}, "lines": ["#"]}}})";
  for (const char* order : {R"({"pursue": {"ids": [1], "pursue": {"obstacle": 4, "speed": 1}}})",
                            R"({"update": {"id": 2, "pursue": {"obstacle": 4, "speed": 1}}})"}) {
    EXPECT_THAT(Submit(order + ("," + grid)).value().warnings(),
                ElementsAre(HasSubstr("pursue.obstacle is 4, which is a tile grid")));
  }
}

TEST_F(UnitCommands, GiveASiteToTheFirstWhoBuildsOnIt) {
  const auto result =
      Submit(BuildSquare(1, 10) + "," + BuildSquare(2, 11) + "," + BuildSquare(3, 12) + "," +
             BuildSquare(4, 1.5) + "," + BuildSquare(1, 30));
  EXPECT_THAT(result.value().skipped(),
              ElementsAre(IsSkip(2, Code::kFailedPrecondition, "obstacle 1 is in the way"),
                          IsSkip(4, Code::kFailedPrecondition, "agent 3 is in the way"),
                          IsSkip(1, Code::kAlreadyExists, "id is 1")));
  ASSERT_OK(client_.Step("w"));
  EXPECT_EQ(client_.GetWorld("w")->obstacle_count(), 2);
}

TEST_F(UnitCommands, CountEachBuildAgainstTheLimits) {
  const auto builds = [](int count) {
    std::string commands = BuildSquare(1, 10);
    for (int id = 2; id <= count; ++id) commands += "," + BuildSquare(id, 10);
    return commands;
  };
  EXPECT_THAT(Submit(builds(6)), FailsWith(Code::kResourceExhausted, "max_obstacles is 20"));
  EXPECT_THAT(Submit(builds(245)), FailsWith(Code::kResourceExhausted, "would be 250880"));
}

TEST_F(UnitCommands, MayNotNameATargetThatAScriptNeverHas) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"pursue": {"ids": [1], "pursue": {"agent": 5, "speed": 1}}})", "pursue.agent is 5"},
      {R"({"update": {"id": 1, "pursue": {"obstacle": 5, "speed": 1}}})", "pursue.obstacle is 5"},
      {R"({"face": {"ids": [1], "agent": 5}})", "face: agent is 5"}};
  for (const auto& [command, message] : cases) {
    v1::Scenario scenario = Field(1);
    *scenario.add_script()->mutable_commands() = BatchOf(command).commands();
    EXPECT_THAT(client_.LoadScenario("scripted", scenario), FailsWith(Code::kNotFound, message));
  }
}

}  // namespace
}  // namespace throng::testing
