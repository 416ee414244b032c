// The steps of travel, on worlds without a server.

#include "support/travel_steps.h"
#include "world/translate.h"
#include "world/world_instance.h"

namespace throng::testing {
namespace {

using server::WorldInstance;

const server::Environment kEnvironment{.threads = 1, .limits = {.max_departures = 8}};

WorldInstance Make(const v1::Scenario& scenario) {
  std::vector<std::string> warnings;
  return WorldInstance::Create(scenario, kEnvironment, warnings).value();
}

server::Outcome Submit(WorldInstance& world, const v1::CommandBatch& message) {
  const auto batch = server::Batch::Decode(message, kEnvironment.limits);
  return batch.ok() ? world.Submit(*batch) : batch.status();
}

v1::Departure Leave(WorldInstance& world, const std::string& depart) {
  v1::ListDeparturesRequest request;
  *request.mutable_ticket() = Submit(world, DepartBatch(depart)).value().travel().ticket();
  return world.travel().List(request).value().departures(0);
}

std::string Lone(AgentId id) { return absl::StrCat(R"({"travellers": [{"id": )", id, "}]}"); }

TEST(TravelLedger, AnAgentArrivesWithEveryPropertyItHadInThatTick) {
  v1::Scenario scenario = Field(1);
  v1::Agent& agent = *scenario.mutable_agents(0);
  // By reflection, so that a property which is added later is covered too.
  const auto* reflection = v1::Agent::GetReflection();
  for (int i = 0; i < v1::Agent::descriptor()->field_count(); ++i) {
    using Field = google::protobuf::FieldDescriptor;
    const Field* field = v1::Agent::descriptor()->field(i);
    if (field->real_containing_oneof() != nullptr || field->name() == "z") continue;
    if (field->cpp_type() == Field::CPPTYPE_FLOAT) reflection->SetFloat(&agent, field, 0.75F);
    if (field->cpp_type() == Field::CPPTYPE_INT32) reflection->SetInt32(&agent, field, -3);
    if (field->cpp_type() == Field::CPPTYPE_UINT32) reflection->SetUInt32(&agent, field, 5);
    if (field->cpp_type() == Field::CPPTYPE_UINT64) reflection->SetUInt64(&agent, field, 6);
    if (field->cpp_type() == Field::CPPTYPE_BOOL) reflection->SetBool(&agent, field, true);
  }
  agent.MergeFrom(Json<v1::Agent>(R"({"position": {"x": 3}, "sensor": {"radius": 2, "layers": 4},
      "velocity": {"y": 0.5}, "desired_velocity": {"x": 0.25}})"));
  WorldInstance source = Make(scenario);
  WorldInstance destination = Make({});
  Agent expected = source.state().agent(0);
  ASSERT_OK(Submit(source, BatchOf(R"({"update": {"id": 6, "data": "bG9vdA=="}})")));
  expected.data = "loot";
  expected.id = 9;
  expected.position = {0, 7};

  const v1::Departure departure =
      Leave(source, R"({"travellers": [{"id": 6, "changes": {"id": 9, "position": {"y": 7}}}]})");
  EXPECT_EQ(server::AgentFromProto(departure.agents(0)).value(), expected);
  ASSERT_OK(Submit(destination, ArriveBatch(departure)));
  source.Step();
  destination.Step();
  EXPECT_EQ(source.state().agent_count(), 0);
  EXPECT_THAT(source.TakeDespawned(), ElementsAre(6));
  EXPECT_EQ(destination.state().Find(9).value().data(), "loot");
}

TEST(TravelLedger, OnlyOrdersThatMeanTheSameElsewhereTravel) {
  const auto scenario = Json<v1::Scenario>(R"({"agents": [
      {"id": 1, "position": {}, "radius": 1, "destination": {"position": {"x": 9}, "speed": 1}},
      {"id": 2, "position": {}, "radius": 1, "follow": {"agent": 1, "speed": 1}},
      {"id": 3, "position": {}, "radius": 1, "follow": {"agent": 4, "speed": 1}},
      {"id": 4, "position": {}, "radius": 1}]})");
  for (const bool keep : {false, true}) {
    WorldInstance world = Make(scenario);
    const v1::Departure departure =
        Leave(world, absl::StrCat(R"({"travellers": [{"id": 1, "changes": {"id": 11}}, {"id": 2},
            {"id": 3}], "keep_orders": )",
                                  keep ? "true}" : "false}"));
    EXPECT_EQ(departure.agents(0).has_destination(), keep);
    EXPECT_EQ(departure.agents(1).follow().agent(), 11);
    EXPECT_FALSE(departure.agents(2).has_follow());
    ASSERT_OK(Submit(world, SettleBatch(departure, v1::TRAVEL_STATE_REFUSED)));
    world.Step();
    EXPECT_TRUE(std::holds_alternative<Destination>(world.state().agent(0).intent));
  }
}

// Agent 1 walks east through (1, 0) and (9, 0), and has passed the first.
WorldInstance PastItsFirstWaypoint(bool patrol) {
  auto scenario = Json<v1::Scenario>(R"({"agents": [{"id": 1, "position": {}, "radius": 0.4,
      "destination": {"waypoints": [{"x": 1}, {"x": 9}], "position": {"x": 9, "y": 9}, "speed": 3}}]})");
  scenario.mutable_agents(0)->mutable_destination()->set_patrol(patrol);
  WorldInstance world = Make(scenario);
  while (world.state().agent(0).position.x < 4) world.Step();
  return world;
}

TEST(TravelLedger, AnAgentGoesOnFromTheWaypointThatItWasHeadingFor) {
  for (const bool patrol : {false, true}) {
    WorldInstance source = PastItsFirstWaypoint(patrol);
    WorldInstance destination = Make({});
    const v1::Departure departure =
        Leave(source, R"({"travellers": [{"id": 1}], "keep_orders": true})");
    ASSERT_OK(Submit(destination, ArriveBatch(departure)));
    ASSERT_OK(Submit(source, SettleBatch(departure, v1::TRAVEL_STATE_REFUSED)));
    for (WorldInstance* world : {&source, &destination}) {
      world->Step();
      const Destination way = std::get<Destination>(world->state().agent(0).intent);
      std::vector<Vec2> route = way.waypoints;
      route.push_back(way.position);
      std::vector<Vec2> expected = {{9, 0}, {9, 9}};
      if (patrol) expected.push_back({1, 0});
      EXPECT_EQ(route, expected);
    }
  }
}

TEST(TravelLedger, AHeldKeyTimesOutAtTheDestination) {
  const auto scenario =
      Json<v1::Scenario>(R"({"world": {"tick_rate": 10, "input_timeout_seconds": 1}})");
  WorldInstance source = Make(Field(1));
  WorldInstance destination = Make(scenario);
  ASSERT_OK(Submit(source, BatchOf(R"({"steer": {"ids": [1], "velocities": [2, 0]}})")));
  ASSERT_OK(Submit(destination, ArriveBatch(Leave(source, Lone(1)))));
  for (int tick = 0; tick < 10; ++tick) destination.Step();
  EXPECT_EQ(destination.state().agent(0).desired_velocity, (Vec2{2, 0}));
  destination.Step();
  EXPECT_EQ(destination.state().agent(0).desired_velocity, Vec2{});
}

TEST(TravelLedger, AnOrderThatDependsOnSightDoesNotComeBackWithoutThatLimit) {
  WorldInstance world = Make(Json<v1::Scenario>(R"({"agents": [
      {"id": 1, "position": {}, "radius": 1}, {"id": 2, "position": {"x": 5}, "radius": 1}]})"));
  ASSERT_OK(Submit(world, BatchOf(R"({"update": {"id": 1, "follow": {"agent": 2, "speed": 1}}})",
                                  R"("target_sight": {"radius": 9})")));
  world.Step();
  ASSERT_TRUE(std::holds_alternative<Follow>(world.state().agent(0).intent));
  ASSERT_OK(Submit(world, SettleBatch(Leave(world, Lone(1)), v1::TRAVEL_STATE_REFUSED)));
  world.Step();
  EXPECT_TRUE(std::holds_alternative<std::monostate>(world.state().agent(0).intent));
}

TEST(TravelLedger, ABadStepNamesItsCauseAndChangesNothing) {
  WorldInstance world = Make(Field(10));
  const std::tuple<std::string, Code, const char*> cases[] = {
      {"{}", Code::kInvalidArgument, "travellers has 0"},
      {R"({"travellers": [{"id": 1}, {"id": 99}]})", Code::kNotFound, "no agent 99"},
      {R"({"travellers": [{"id": 1}, {"id": 1}]})", Code::kInvalidArgument, "repeats"},
      {R"({"travellers": [{"id": 1}, {"id": 2, "changes": {"id": 1}}]})", Code::kInvalidArgument,
       "repeats"},
      {R"({"travellers": [{"id": 1, "changes": {"radius": -1}}]})", Code::kInvalidArgument,
       "travellers[0].changes: radius is -1"},
      {R"({"travellers": [{"id": 1}], "address": ")" + std::string(257, 'a') + "\"}",
       Code::kInvalidArgument, "address has 257"}};
  for (const auto& [depart, code, text] : cases)
    EXPECT_THAT(Submit(world, DepartBatch(depart)), FailsWith(code, text));
  EXPECT_THAT(Submit(world, ArriveBatch({})), FailsWith(Code::kInvalidArgument, "ticket"));
  EXPECT_THAT(Submit(world, SettleBatch({}, v1::TRAVEL_STATE_DEPARTED)),
              FailsWith(Code::kInvalidArgument, "state"));
  EXPECT_THAT(Submit(world, BatchOf(SpawnAt(20, 0), R"("travel": {})")),
              FailsWith(Code::kInvalidArgument, "travel is set"));
  world.Step();
  EXPECT_EQ(world.state().agent_count(), 10);

  const v1::Departure first = Leave(world, Lone(1));
  for (AgentId id = 2; id <= 8; ++id) Leave(world, Lone(id));
  EXPECT_THAT(Submit(world, DepartBatch(Lone(9))),
              FailsWith(Code::kResourceExhausted, "max_departures is 8"));
  ASSERT_OK(Submit(world, BatchOf(SpawnAt(1, 0))));
  EXPECT_THAT(Submit(world, SettleBatch(first, v1::TRAVEL_STATE_REFUSED)),
              FailsWith(Code::kAlreadyExists, "travel.settle"));
  EXPECT_EQ(world.travel().open_count(), 8);
}

// Each message may come late, out of order and any number of times, with restarts in between.
TEST(TravelLedger, NoOrderOfRepeatedStepsLosesOrCopiesAnAgent) {
  constexpr int kAgents = 6;
  Random random(7);
  WorldInstance worlds[] = {Make(Field(kAgents)), Make({})};
  std::vector<std::pair<size_t, v1::CommandBatch>> messages;  // With the world that each is for.
  const auto deliver = [&](size_t to, const v1::CommandBatch& batch) {
    v1::CommandBatch settle;
    *settle.mutable_travel()->mutable_settle() = Submit(worlds[to], batch).value().travel();
    if (!batch.travel().has_settle()) messages.emplace_back(1 - to, settle);
  };
  int departures = 0;
  for (int round = 0; round < 3000; ++round) {
    const size_t side = random.Below(2);
    WorldInstance& world = worlds[side];
    if (const size_t choice = random.Below(20); choice == 0) {
      world = WorldInstance::Restore(world.Save().Encode().value(), kEnvironment).value();
    } else if (choice < 3) {
      world.Step();
    } else if (choice < 8 && Submit(world, DepartBatch(Lone(1 + random.Below(kAgents)))).ok()) {
      ++departures;
    } else if (choice < 12) {
      const v1::ListDeparturesResponse open = world.travel().List({}).value();
      for (const v1::Departure& each : open.departures())
        messages.emplace_back(1 - side,
                              random.Below(4) == 0 ? RefuseBatch(each) : ArriveBatch(each));
    } else if (!messages.empty()) {
      const size_t age =
          random.Below(choice < 18 ? std::min<size_t>(8, messages.size()) : messages.size());
      const auto [to, batch] = messages[messages.size() - 1 - age];
      deliver(to, batch);
    }
  }
  std::vector<AgentId> ids;
  for (const size_t side : {0, 1}) {
    const v1::ListDeparturesResponse open = worlds[side].travel().List({}).value();
    for (const v1::Departure& each : open.departures()) {
      deliver(1 - side, ArriveBatch(each));
      deliver(side, messages.back().second);
    }
  }
  for (WorldInstance& world : worlds) {
    world.Step();
    for (size_t i = 0; i < world.state().agent_count(); ++i)
      ids.push_back(world.state().agent(i).id);
  }
  EXPECT_THAT(ids, UnorderedElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_GT(departures, 50);
}

TEST(Receipts, StayFewHoweverManyHaveArrived) {
  server::Receipts receipts;
  v1::Departure departure;
  for (uint64_t number = 1; number <= 1000; ++number) {
    departure.mutable_ticket()->set_number(number);
    departure.set_settled_below(number);
    receipts.Record(departure, v1::TRAVEL_STATE_ARRIVED);
  }
  EXPECT_EQ(receipts.size(), 2);
  EXPECT_EQ(receipts.Find(Json<v1::Ticket>(R"({"number": 5})")), v1::TRAVEL_STATE_SETTLED);
  for (uint64_t origin = 1; origin <= server::Receipts::kMostEntries; ++origin) {
    departure.mutable_ticket()->set_origin(origin);
    receipts.Record(departure, v1::TRAVEL_STATE_ARRIVED);
  }
  EXPECT_EQ(receipts.size(), server::Receipts::kMostEntries);
  EXPECT_EQ(receipts.Find(departure.ticket()), v1::TRAVEL_STATE_ARRIVED);
}

}  // namespace
}  // namespace throng::testing
