#include "world/world_instance.h"

#include "support/messages.h"
#include "world/listings.h"
#include "world/translate.h"

namespace throng::testing {
namespace {

using server::Outcome;
using server::WorldInstance;

absl::StatusOr<WorldInstance> Load(const std::string& json,
                                   const server::ServerLimits& limits = {}) {
  std::vector<std::string> warnings;
  return WorldInstance::Create(Json<v1::Scenario>(json), {.threads = 1, .limits = limits},
                               warnings);
}

WorldInstance WithOneAgent(const server::ServerLimits& limits = {}) {
  return Load(R"({"agents": [{"id": 1, "position": {}, "radius": 0.4}]})", limits).value();
}

Outcome Submit(WorldInstance& world, const v1::CommandBatch& batch) {
  const absl::StatusOr<server::Batch> decoded = server::Batch::Decode(batch, {});
  return decoded.ok() ? world.Submit(*decoded) : decoded.status();
}

const State& Stepped(WorldInstance& world, int ticks = 1) {
  for (int i = 0; i < ticks; ++i) world.Step();
  return world.state();
}

std::string SetMass(int mass) {
  return R"({"update": {"id": 1, "mass": )" + std::to_string(mass) + "}}";
}

TEST(World, CommandsShowAtTheNextTickAndNotBefore) {
  WorldInstance world = WithOneAgent();
  const uint64_t hash = world.state().Hash();
  EXPECT_EQ(Submit(world, BatchOf(SpawnAt(2, 5)))->applied_tick(), 0);
  EXPECT_EQ(world.state().Hash(), hash);
  EXPECT_TRUE(Stepped(world).Find(2));
}

constexpr char kCave[] = R"({"world": {"max_obstacles": 20}, "obstacles": [
  {"id": 1, "grid": {"origin": {"x": 2}, "lines": ["#........#", "##........"]}},
  {"id": 2, "bounds": {"rectangle": {"low": {}, "high": {"x": 20, "y": 9}}}}]})";

std::string CellsOf(const State& state) { return state.obstacles()->at(0)->grid->cells(); }

TEST(World, AGridIsWrittenAsLinesOrBitsAndChangedByCommands) {
  WorldInstance world = Load(kCave).value();
  EXPECT_EQ(CellsOf(world.state()), std::string("\x80\x40\xC0\x00", 4));
  EXPECT_THAT(world.state().ObstaclesIn(Region::Circle({-5, 0}, 1)), ElementsAre(2));
  const Outcome outcome =
      Submit(world, BatchOf(R"({"set_cells": {"id": 1, "column": 9, "solid": false}},
      {"set_cells": {"id": 1, "column": 1, "row": 1, "columns": 3, "cells": "YA=="}},
      {"set_cells": {"id": 2, "solid": true}})"));
  EXPECT_THAT(outcome->skipped(0).error().message(), HasSubstr("no such tile grid"));
  EXPECT_EQ(CellsOf(Stepped(world)), std::string("\x80\x00\xB0\x00", 4));
}

TEST(World, ABatchThatSetsCellsBeyondAGridOrALimitIsRefusedWhole) {
  WorldInstance world = Load(kCave).value();
  const std::string before = CellsOf(world.state());
  const std::string first = R"({"set_cells": {"id": 1, "column": 4, "solid": true}}, )";
  EXPECT_THAT(
      Submit(world, BatchOf(first + R"({"set_cells": {"id": 1, "row": 2, "solid": true}})")),
      FailsWith(Code::kInvalidArgument,
                "commands[1].set_cells: the cells reach to column 0 and row 2"));
  EXPECT_THAT(
      Submit(world, BatchOf(first + R"({"set_cells": {"id": 1, "column": 6, "solid": true}})")),
      FailsWith(Code::kResourceExhausted, "max_obstacles is 20"));
  EXPECT_THAT(Submit(world, BatchOf(R"({"set_cells": {"id": 1}})")),
              FailsWith(Code::kInvalidArgument, "one of solid and cells"));
  EXPECT_EQ(CellsOf(Stepped(world)), before);
}

TEST(World, BadGridsAndBoundsAreRefusedByField) {
  const std::pair<std::string, const char*> cases[] = {
      {R"("grid": {"lines": ["##", "#"]})", "lines[1] has 1 cells"},
      {R"("grid": {"lines": ["#o"]})", "lines[0] has \"o\""},
      {R"("grid": {"lines": ["#"], "rows": 2})", "rows is 2"},
      {R"("grid": {"columns": 9, "rows": 1, "cells": "AA=="})", "grid: cells has 1 bytes"},
      {R"("bounds": {})", "bounds: one of rectangle and polygon"},
      {R"("bounds": {"rectangle": {"low": {}, "high": {"x": 1}}})", "no area"}};
  for (const auto& [shape, message] : cases)
    EXPECT_THAT(Load(R"({"obstacles": [{"id": 1, )" + shape + "}]}"),
                FailsWith(Code::kInvalidArgument, message));
}

TEST(World, APolygonThatCrossesItselfIsTakenWithAWarning) {
  const std::string bow_tie =
      R"({"id": 1, "polygon": {"points": [{}, {"x": 2, "y": 2}, {"x": 2}, {"y": 2}]}})";
  std::vector<std::string> warnings;
  WorldInstance world =
      WorldInstance::Create(Json<v1::Scenario>(R"({"obstacles": [)" + bow_tie + "]}"), {}, warnings)
          .value();
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("crosses itself")));
  EXPECT_THAT(Submit(world, BatchOf(R"({"put_obstacle": )" + bow_tie + "}"))->warnings(),
              ElementsAre(warnings[0]));
}

TEST(World, EveryAgentFieldGoesInAndComesBack) {
  const auto agent =
      Json<v1::Agent>(R"({"id": 7, "position": {"x": 1, "y": 2}, "radius": 3, "velocity": {"x": 4},
      "desired_velocity": {"y": 5}, "mass": 6, "avoidance_priority": -7, "avoidance_weight": 8, "correction_velocity_weight": 9,
      "maximum_correction_speed": 10, "layer": 0, "collision_mask": 12, "contact_event_mask": 13, "active": false,
      "immediate_velocity": true, "direct_control": true, "stable_contact_resolution": true, "z": 14})");
  WorldInstance world = Load(R"({"agents": [)" + proto::ToJson(agent) + "]}").value();
  EXPECT_EQ(proto::ToJson(server::List(v1::ListAgentsRequest(), world.state())->agents(0)),
            proto::ToJson(agent));
}

TEST(World, EveryIntentAndBehaviorGoesInAndComesBack) {
  const auto scenario = Json<v1::Scenario>(R"({"agents": [
      {"id": 1, "position": {}, "radius": 1, "destination": {"position": {"x": 1}, "speed": 2, "waypoints": [{"y": 3}], "patrol": true}},
      {"id": 2, "position": {}, "radius": 1, "follow": {"agent": 1, "speed": 4, "distance": 5}},
      {"id": 3, "position": {}, "radius": 1, "flock": 6}],
    "flocks": [{"id": 6, "neighbor_radius": 7, "speed": 8, "behaviors": [
      {"weight": 1, "cohesion": {}}, {"weight": 2, "alignment": {}}, {"weight": 0, "avoidance": {"radius": 3}},
      {"weight": 4, "composite": {"behaviors": [
        {"weight": 5, "stay_in_radius": {"center": {"x": 1, "y": 2}, "radius": 3}},
        {"weight": 6, "seek": {"position": {"y": 4}}}, {"weight": 7, "flee": {"position": {"x": 5}, "radius": 6}}]}}]}]})");
  const WorldInstance world = Load(proto::ToJson(scenario)).value();
  const v1::ListAgentsResponse page = server::List(v1::ListAgentsRequest(), world.state()).value();
  EXPECT_EQ(proto::ToJson(page.agents(0).destination()),
            proto::ToJson(scenario.agents(0).destination()));
  EXPECT_EQ(proto::ToJson(page.agents(1).follow()), proto::ToJson(scenario.agents(1).follow()));
  EXPECT_EQ(page.agents(2).flock(), 6);
  EXPECT_EQ(proto::ToJson(server::List(v1::ListFlocksRequest(), world.state())->flocks(0)),
            proto::ToJson(scenario.flocks(0)));
}

TEST(World, AFlockCanBePutAndJoinedInOneBatch) {
  WorldInstance world = WithOneAgent();
  ASSERT_OK(Submit(
      world,
      BatchOf(
          R"({"put_flock": {"id": 2, "neighbor_radius": 1, "speed": 1}}, {"update": {"id": 1, "flock": 2}})")));
  EXPECT_EQ(Stepped(world).Find(1)->flock(), 2);
  EXPECT_THAT(
      Submit(world, BatchOf(R"({"remove_flock": {"id": 2}}, {"update": {"id": 1, "flock": 2}})")),
      FailsWith(Code::kNotFound, "flock is 2"));
  ASSERT_OK(Submit(world, BatchOf(R"({"remove_flock": {"id": 2}})")));
  EXPECT_EQ(Stepped(world).Find(1)->flock(), 0);
}

TEST(World, EverySettingGoesInAndComesBack) {
  v1::Settings all;
  server::ToProto(Settings{.cell_size = 1, .neighbor_distance = 2}, all);
  std::vector<const google::protobuf::FieldDescriptor*> set;
  v1::Settings::GetReflection()->ListFields(all, &set);
  EXPECT_THAT(set, SizeIs(20));
  EXPECT_EQ(v1::Settings::descriptor()->field_count(), 20);
  Settings zeros;
  ForEachSetting([&](const char* /*name*/, auto member) { zeros.*member = 0; });
  EXPECT_EQ(server::Updated(zeros, all), (Settings{.cell_size = 1, .neighbor_distance = 2}));
}

TEST(World, AnUpdateChangesOnlyWhatItSets) {
  WorldInstance world = WithOneAgent();
  ASSERT_OK(Submit(
      world, BatchOf(SetMass(3) +
                     R"(, {"update": {"id": 1, "position": {"x": 4}, "collision_mask": 0}})")));
  EXPECT_EQ(Stepped(world).agent(0),
            (Agent{.id = 1, .position = {4, 0}, .radius = 0.4F, .mass = 3, .collision_mask = 0}));
}

TEST(World, SettingsComeBackInForceWithWarningsAndCanBeReset) {
  WorldInstance world = WithOneAgent();
  const Outcome set = Submit(
      world, BatchOf(R"({"update_settings": {"solver_iterations": 99, "neighbor_distance": 5}})"));
  EXPECT_EQ(set->settings().solver_iterations(), 8);
  EXPECT_EQ(set->settings().cell_size(), 5);
  EXPECT_THAT(set->warnings(), ElementsAre(HasSubstr("solver_iterations is 99")));
  const Outcome reset =
      Submit(world, BatchOf(R"({"reset_settings": {"names": ["neighbor_distance"]}})"));
  EXPECT_NEAR(reset->settings().neighbor_distance(), 2.4, 0.1);
  EXPECT_EQ(Stepped(world).settings(), Settings{.solver_iterations = 8});
}

TEST(World, ABadBatchIsRefusedWholeAndNamesTheField) {
  const std::tuple<std::string, Code, const char*> cases[] = {
      {R"({"spawn": {"id": 5, "position": {}}})", Code::kInvalidArgument,
       "commands[1].spawn: radius is required"},
      {R"({"spawn": {"id": 5, "radius": 1}})", Code::kInvalidArgument, "position is required"},
      {R"({"update": {"id": 1, "velocity": {"x": "NaN"}}})", Code::kInvalidArgument,
       "velocity is (nan, 0)"},
      {R"({"teleport": {"id": 1}})", Code::kInvalidArgument, "teleport: position is required"},
      {R"({"despawn": {}})", Code::kInvalidArgument, "id is 0"},
      {R"({"steer": {"ids": [1], "velocities": [1]}})", Code::kInvalidArgument, "velocities has 1"},
      {R"({"steer": {"ids": [1], "velocities": [1e6, 0]}})", Code::kInvalidArgument,
       "velocities is (1000000, 0)"},
      {R"({"update_settings": {"cell_size": "Infinity"}})", Code::kInvalidArgument,
       "cell_size is inf"},
      {R"({"reset_settings": {"names": ["size"]}})", Code::kInvalidArgument, "\"size\""},
      {R"({"put_obstacle": {"id": 1}})", Code::kInvalidArgument, "circle, segment"},
      {R"({"move": {"ids": [1], "destination": {"speed": 1}}})", Code::kInvalidArgument,
       "destination.position is required"},
      {R"({"move": {"ids": [1], "destination": {"position": {}}}})", Code::kInvalidArgument,
       "destination.speed is 0"},
      {R"({"put_flock": {"id": 1, "neighbor_radius": 1, "speed": 1, "behaviors": [{"seek": {}}]}})",
       Code::kInvalidArgument, "behaviors[0].seek.position is required"},
      {"{}", Code::kInvalidArgument, "commands[1]: the command is empty"},
      {SpawnAt(1, 0), Code::kAlreadyExists, "id is 1"},
      {SpawnAt(2, 0) + "," + SpawnAt(2, 0), Code::kAlreadyExists, "commands[2].spawn: id is 2"},
      {SpawnAt(2, 0) + "," + SpawnAt(3, 0), Code::kResourceExhausted,
       "agents would be 3, but max_agents is 2"},
      {R"({"put_obstacle": {"id": 1, "polyline": {"points": [{}, {"x": 1}, {"y": 1}]}}})",
       Code::kResourceExhausted, "max_obstacles is 1"}};
  for (const auto& [commands, code, message] : cases) {
    WorldInstance world = WithOneAgent({.max_agents = 2, .max_obstacles = 1});
    WorldInstance untouched = WithOneAgent();
    EXPECT_THAT(Submit(world, BatchOf(SetMass(9) + "," + commands)), FailsWith(code, message));
    EXPECT_EQ(Stepped(world).Hash(), Stepped(untouched).Hash());
  }
}

TEST(World, AFullWorldCanSwapAnAgentInOneBatch) {
  WorldInstance world = WithOneAgent({.max_agents = 1});
  EXPECT_OK(Submit(world, BatchOf(R"({"despawn": {"id": 1}},)" + SpawnAt(1, 7))));
  EXPECT_EQ(PositionOf(Stepped(world), 1).x, 7);
}

TEST(World, ACommandForWhatHasGoneIsSkippedAndReportedByIndex) {
  WorldInstance world = WithOneAgent();
  const Outcome outcome = Submit(
      world,
      BatchOf(
          R"({"remove_obstacle": {"id": 4}}, {"steer": {"ids": [8, 1], "velocities": [0, 0, 1, 0]}})"));
  ASSERT_EQ(outcome->skipped_total(), 2);
  EXPECT_EQ(outcome->skipped(1).index(), 1);
  EXPECT_EQ(outcome->skipped(1).id(), 8);
  EXPECT_EQ(outcome->skipped(1).error().code(), static_cast<int>(Code::kNotFound));
  EXPECT_GT(VelocityOf(Stepped(world), 1).x, 0);
}

TEST(World, WithinATickTheScriptComesFirstThenNamedBatchesThenTheRest) {
  WorldInstance world =
      Load(R"({"script": [{"tick": 2, "commands": [)" + SpawnAt(1, 0) + "]}]}").value();
  EXPECT_TRUE(
      Submit(world, BatchOf(SetMass(2) + R"(, {"update": {"id": 1, "layer": 4}})", R"("tick": 2)"))
          ->scheduled());
  EXPECT_EQ(Stepped(world, 2).agent_count(), 0);
  EXPECT_EQ(Submit(world, BatchOf(SetMass(3)))->skipped_total(), 0);
  EXPECT_EQ(Stepped(world).agent(0).mass, 3);
  EXPECT_EQ(world.state().agent(0).layer, 4);
  EXPECT_THAT(Submit(world, BatchOf("", R"("tick": 0)")),
              FailsWith(Code::kOutOfRange, "tick is 0, but the world is already at 3"));
}

TEST(World, AResentBatchAppliesOnce) {
  WorldInstance world = WithOneAgent();
  const v1::CommandBatch batch = BatchOf(SpawnAt(2, 5), R"("client_id": "a", "sequence": 1)");
  EXPECT_FALSE(Submit(world, batch)->duplicate());
  Stepped(world, 2);
  const Outcome again = Submit(world, batch);
  EXPECT_TRUE(again->duplicate());
  EXPECT_EQ(again->applied_tick(), 0);
  EXPECT_FALSE(Submit(world, BatchOf("", R"("client_id": "b", "sequence": 1)"))->duplicate());
  for (int i = 2; i < 300; ++i)
    ASSERT_OK(Submit(world, BatchOf("", R"("client_id": "a", "sequence": )" + std::to_string(i))));
  EXPECT_THAT(Submit(world, batch), FailsWith(Code::kOutOfRange, "forgotten"));
}

TEST(World, HoldsOnlySoManyCommandsThatHaveYetToShow) {
  WorldInstance world = WithOneAgent({.max_queued_commands = 2});
  ASSERT_OK(Submit(world, BatchOf(SetMass(2))));
  ASSERT_OK(Submit(world, BatchOf("")));
  EXPECT_THAT(Submit(world, BatchOf(SetMass(3))),
              FailsWith(Code::kResourceExhausted, "max_queued_commands is 2"));
  Stepped(world);
  EXPECT_OK(Submit(world, BatchOf(SetMass(3))));
}

TEST(World, ASnapshotCarriesAllThatIsPending) {
  WorldInstance world =
      Load(R"({"world": {"tick_rate": 7}, "script": [{"tick": 1, "commands": [)" + SpawnAt(1, 0) +
           R"(]}, {"tick": 3, "commands": [)" + SpawnAt(2, 0.1F) + "]}]}")
          .value();
  Stepped(world);
  const v1::CommandBatch applied = BatchOf(SpawnAt(3, 0.2F), R"("client_id": "a", "sequence": 1)");
  ASSERT_OK(Submit(world, applied));
  ASSERT_OK(Submit(world, BatchOf(SpawnAt(4, 0.3F), R"("tick": 4)")));
  WorldInstance copy = WorldInstance::Restore(world.Save().Encode().value(), {}).value();
  EXPECT_EQ(copy.state().Hash(), world.state().Hash());
  EXPECT_EQ(copy.config().tick_rate(), 7);
  EXPECT_TRUE(Submit(copy, applied)->duplicate());
  EXPECT_EQ(Stepped(copy, 6).Hash(), Stepped(world, 6).Hash());
  EXPECT_EQ(copy.state().agent_count(), 4);
}

TEST(World, ADamagedSnapshotFileIsRefused) {
  std::string bytes = WithOneAgent().Save().Encode().value();
  EXPECT_THAT(WorldInstance::Restore(bytes.substr(0, bytes.size() - 1), {}),
              FailsWith(Code::kDataLoss, "cut short"));
  bytes[8] = 9;
  EXPECT_THAT(WorldInstance::Restore(bytes, {}), FailsWith(Code::kFailedPrecondition, "format 9"));
}

TEST(Scenario, MistakesAreFoundBeforeTheFirstTick) {
  const std::string one = R"({"id": 7, "position": {}, "radius": 1})";
  const std::string pillar = R"({"id": 3, "circle": {"center": {}, "radius": 1}})";
  const std::pair<std::string, const char*> cases[] = {
      {R"({"world": {"tick_rate": 0}})", "tick_rate is 0"},
      {R"({"world": {"settings": {"contact_slowdown": "NaN"}}})",
       "settings: contact_slowdown is nan"},
      {R"({"world": {"max_agents": 0}, "agents": [)" + one + "]}", "max_agents is 0"},
      {R"({"agents": [)" + one + "," + one + "]}", "agents[1] (id 7)"},
      {R"({"agents": [{"id": 7, "position": {}, "radius": 1, "follow": {"agent": 8, "speed": 1}}]})",
       "follow.agent is 8"},
      {R"({"agents": [{"id": 7, "position": {}, "radius": 1, "flock": 2}]})", "flock is 2"},
      {R"({"obstacles": [)" + pillar + "," + pillar + "]}", "obstacles[1] (id 3)"},
      {R"({"script": [{"tick": 5, "commands": [{"despawn": {"id": 9}}]}]})",
       "script[0] (tick 5): commands[0].despawn: id is 9"},
      {R"({"agents": [)" + one + R"(], "script": [{"commands": [)" + SpawnAt(7, 0) + "]}]}",
       "id is 7, but an agent already has it"},
      {R"({"script": [{"queries": [{"raycast": {"origin": {}, "distance": 1}}]}]})",
       "queries[0]: direction is (0, 0)"}};
  for (const auto& [json, message] : cases)
    EXPECT_THAT(std::string(Load(json).status().message()), HasSubstr(message));
}

}  // namespace
}  // namespace throng::testing
