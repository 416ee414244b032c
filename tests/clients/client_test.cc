#include "support/live_server.h"

namespace throng::testing {
namespace {

using std::chrono::milliseconds;

using Worlds = LiveServer;
using Streams = LiveServer;

v1::QueryBatch RayEast(const std::string& rest = "") {
  return Json<v1::QueryBatch>(
      R"({"queries": [{"raycast": {"origin": {"x": -9}, "direction": {"x": 1}, "distance": 9999)" +
      rest + "}}]}");
}

TEST_F(Worlds, AreMadeListedAndDeleted) {
  const auto made = client_.CreateWorld(
      "b", Json<v1::WorldConfig>(R"({"settings": {"solver_iterations": 0}})"), true);
  ASSERT_OK(made);
  EXPECT_THAT(made->warnings(), ElementsAre(HasSubstr("solver_iterations")));
  EXPECT_EQ(made->world().config().tick_rate(), 30);
  EXPECT_TRUE(made->world().paused());
  ASSERT_OK(client_.LoadScenario("a", FlyBy()));
  EXPECT_THAT(client_.CreateWorld("a"), FailsWith(Code::kAlreadyExists, "\"a\""));
  const v1::ListWorldsResponse list = client_.ListWorlds().value();
  ASSERT_THAT(list.worlds(), SizeIs(2));
  EXPECT_EQ(list.worlds(0).agent_count(), 2);
  ASSERT_OK(client_.DeleteWorld("b"));
  EXPECT_THAT(client_.GetWorld("b"), FailsWith(Code::kNotFound, "\"b\""));
  EXPECT_NE(client_.CreateWorld("b", {}, true)->world().epoch(), made->world().epoch());
}

TEST_F(Worlds, ABadNameIsRefusedAndStaysText) {
  for (const std::string& name : {std::string(), std::string("../x"), std::string("a b"),
                                  std::string(9999, 'a'), std::string("é")}) {
    EXPECT_THAT(client_.CreateWorld(name), FailsWith(Code::kInvalidArgument, "a name is"));
  }
  EXPECT_THAT(client_.Step("a\nb"), FailsWith(Code::kInvalidArgument, R"("a\nb")"));
}

TEST_F(Worlds, LimitsAreListedAndNamedWhenPassed) {
  Restart({.max_worlds = 1,
           .max_agents = 5,
           .max_streams = 1,
           .max_upload_bytes = 5000,
           .max_batch_commands = 1,
           .max_batch_queries = 1,
           .max_query_hits = 20});
  EXPECT_EQ(client_.GetServerInfo()->limits().max_agents(), 5);
  const auto exhausted = [](const char* text) { return FailsWith(Code::kResourceExhausted, text); };
  EXPECT_THAT(client_.LoadScenario("w", Field(6)), exhausted("max_agents is 5"));
  EXPECT_THAT(client_.ImportSnapshot("w", std::string(6000, 'x')),
              exhausted("max_upload_bytes is 5000"));
  ASSERT_OK(client_.LoadScenario("w", Field(5)));
  EXPECT_THAT(client_.CreateWorld("v"), exhausted("max_worlds is 1"));
  EXPECT_THAT(
      client_.Submit("w", BatchOf(R"({"steer": {"ids": [1, 2], "velocities": [0, 0, 0, 0]}})")),
      exhausted("max_batch_commands is 1"));
  EXPECT_THAT(client_.Query("w", RayEast(R"(, "max_hits": 21)")),
              exhausted("max_query_hits is 20"));
  const auto only = Join();
  EXPECT_THAT(client_.Join(Json<v1::Open>(R"({"world": "w"})")), exhausted("max_streams is 1"));
}

TEST_F(Worlds, ALargeScenarioAndItsSnapshotTravelInParts) {
  v1::Scenario scenario = Field(250'000);
  v1::ScriptEntry& entry = *scenario.add_script();
  entry.set_tick(1);
  for (int id = 1; id <= 200'000; ++id) entry.add_commands()->mutable_despawn()->set_id(id);
  ASSERT_GT(scenario.ByteSizeLong(), 4 << 20);
  ASSERT_OK(client_.LoadScenario("w", scenario));
  ASSERT_OK(client_.Step("w"));
  EXPECT_EQ(client_.ImportSnapshot("copy", client_.ExportSnapshot("w").value())->tick(), 1);
  for (const char* world : {"w", "copy"}) ASSERT_OK(client_.Step(world));
  EXPECT_THAT(client_.GetWorld("copy", true)->hash(),
              AllOf(SizeIs(16), client_.GetWorld("w", true)->hash()));
  const std::vector<v1::Agent> agents = client_.ListAgents("copy").value();
  ASSERT_THAT(agents, SizeIs(50'000));
  EXPECT_EQ(agents.back().id(), 250'000);
  EXPECT_THAT(client_.ListAgents("w", {5, 200'001, 999'999}).value(), SizeIs(1));
}

TEST_F(Worlds, AReplyToManyQueriesIsCutAndSaysSo) {
  ASSERT_OK(client_.LoadScenario("w", Field(1000)));
  v1::QueryBatch batch;
  for (int i = 0; i < 40; ++i) batch.MergeFrom(RayEast(R"(, "max_hits": 1000)"));
  const v1::QueryBatchResult result = client_.QueryOnce("w", batch).value();
  EXPECT_LT(result.ByteSizeLong(), 1 << 20);
  EXPECT_EQ(result.results(0).hits_size(), 1000);
  EXPECT_FALSE(result.results(0).truncated());
  EXPECT_TRUE(result.results(39).truncated());
  EXPECT_EQ(client_.Query("w", RayEast())->results(0).hits_size(), 16);
}

TEST_F(Streams, CarryInputInAndPositionsEventsAndHitsOutOfARunningWorld) {
  ASSERT_OK(client_.CreateWorld("w", Json<v1::WorldConfig>(R"({"tick_rate": 10})")));
  const auto session = Join();
  EXPECT_EQ(Next(*session).agent_count(), 0);
  auto spawned = session->Submit(BatchOf(SpawnAt(1, 0, R"("contact_event_mask": 1)") + "," +
                                         SpawnAt(2, 0.78F) + "," +
                                         SpawnAt(3, 5, R"("immediate_velocity": true)") +
                                         R"(, {"steer": {"ids": [3], "velocities": [0, 2]}})"));
  // Requests are taken in order, so once this is refused by the world, the batch before has reached
  // it.
  ASSERT_THAT(session->Submit(BatchOf(SpawnAt(1, 0))).get(),
              FailsWith(Code::kAlreadyExists, "id is 1"));
  clock_->Advance(milliseconds(100));
  EXPECT_EQ(spawned.get()->tick(), 1);

  const v1::Frame frame = Next(*session);
  EXPECT_THAT(frame.events(), ElementsAre(IsEvent(1, v1::EVENT_KIND_CONTACT_ENTER)));
  EXPECT_THAT(frame.agents().ids(), UnorderedElementsAre(1, 2, 3));
  EXPECT_THAT(frame.agents().y(), Contains(0.2F));
  EXPECT_THAT(frame.agents().vy(), Contains(2));
  const v1::QueryBatchResult seen = session->Query(RayEast()).get().value();
  EXPECT_EQ(seen.epoch(), frame.epoch());
  ASSERT_THAT(seen.results(0).hits(), SizeIs(3));
  EXPECT_FLOAT_EQ(seen.results(0).hits(0).distance(), 8.6F);
}

TEST_F(Streams, ShowAMoveOrderThroughToItsArrivals) {
  ASSERT_OK(client_.LoadScenario("w", Field(3)));
  const auto session = Join(R"({"world": "w", "view": {"columns": ["COLUMN_STATUS"]}})");
  EXPECT_THAT(Next(*session).agents().status(), Each(v1::AGENT_STATUS_IDLE));
  EXPECT_EQ(
      session
          ->Submit(BatchOf(
              R"({"move": {"ids": [1, 2, 3, 9], "destination": {"position": {"y": 5}, "speed": 2}}})"))
          .get()
          ->skipped_total(),
      1);
  ASSERT_OK(client_.Step("w"));
  EXPECT_THAT(Next(*session).agents().status(), Each(v1::AGENT_STATUS_MOVING));
  ASSERT_OK(client_.Step("w", 299));
  const v1::Frame frames = Until(300, *session);
  EXPECT_THAT(frames.agents().status(), AllOf(SizeIs(3), Each(v1::AGENT_STATUS_ARRIVED)));
  EXPECT_THAT(
      frames.events(),
      AllOf(SizeIs(3), Each(::testing::Property(&v1::Event::kind, v1::EVENT_KIND_ARRIVED))));
}

TEST_F(Worlds, ListAgentsWithLongRoutesAndFlocksInPagesThatFit) {
  v1::Scenario scenario = Field(2000);
  auto route = Json<v1::Destination>(R"({"position": {}, "speed": 1})");
  for (int i = 0; i < 256; ++i) *route.add_waypoints() = Json<v1::Vec2>(R"({"x": 1, "y": 1})");
  std::vector<uint64_t> ids;
  for (v1::Agent& agent : *scenario.mutable_agents()) {
    *agent.mutable_destination() = route;
    ids.push_back(agent.id());
  }
  *scenario.add_flocks() = Json<v1::Flock>(R"({"id": 1, "neighbor_radius": 1, "speed": 1})");
  ASSERT_OK(client_.LoadScenario("w", scenario));
  EXPECT_THAT(client_.ListAgents("w", ids).value(), SizeIs(2000));
  EXPECT_THAT(client_.ListFlocks("w").value(), SizeIs(1));
}

TEST_F(Streams, GoOnAfterABadRequest) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  const auto session = Join();
  Next(*session);
  EXPECT_THAT(session->Submit(BatchOf(R"({"update": {"id": 1, "radius": 0}})")).get(),
              FailsWith(Code::kInvalidArgument, "radius is 0"));
  EXPECT_THAT(session->Query(RayEast(R"(, "radius": -1)")).get(),
              FailsWith(Code::kInvalidArgument, "radius is -1"));
  EXPECT_THAT(session->SetView(Json<v1::View>(R"({"columns": ["COLUMN_DIAGNOSTICS"]})")).get(),
              FailsWith(Code::kFailedPrecondition, "diagnostics"));
  ASSERT_OK(client_.Step("w", 12));
  EXPECT_THAT(Until(12, *session).events(), AreFlyByEvents());
}

TEST_F(Streams, ApplyThousandsOfBatchesInTheOrderSent) {
  ASSERT_OK(client_.LoadScenario("w", Field(0)));
  const auto session = Join();
  std::vector<client::Session::Answer<v1::CommandResult>> answers;
  answers.reserve(3001);
  for (int i = 0; i < 3001; ++i)
    answers.push_back(
        session->Submit(BatchOf(i % 2 == 0 ? SpawnAt(1, 0) : R"({"despawn": {"id": 1}})")));
  for (auto& answer : answers) ASSERT_EQ(answer.get().value().skipped_total(), 0);
}

TEST_F(Streams, GoOnWhileThousandsOfBatchesWaitForTheirTick) {
  ASSERT_OK(client_.CreateWorld("w"));
  const auto session = Join();
  for (int i = 0; i < 3000; ++i) session->Submit(BatchOf("", R"("tick": 900)"));
  EXPECT_OK(session->Query(RayEast()).get());
}

TEST_F(Streams, ChangeColumnsAtOnce) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  const auto session = Join();
  EXPECT_THAT(Next(*session).agents().radius(), IsEmpty());
  session->SetView(Json<v1::View>(R"({"columns": ["COLUMN_RADIUS"]})"));
  const v1::Frame frame = Next(*session);
  EXPECT_THAT(frame.agents().radius(), ElementsAre(kRadius, kRadius));
  EXPECT_THAT(frame.agents().x(), IsEmpty());
  session->SetView(Json<v1::View>(R"({"omit_agents": true})"));
  EXPECT_THAT(Next(*session).agents().ids(), IsEmpty());
}

TEST_F(Streams, StartCompleteAndThenTellWhatChanges) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  const auto put = [](int id) {
    return R"({"put_obstacle": {"id": )" + std::to_string(id) +
           R"(, "circle": {"center": {"y": 50}, "radius": 1}}})";
  };
  ASSERT_OK(client_.Submit("w", BatchOf(put(1) + "," + put(2) + "," + put(3))));
  ASSERT_OK(client_.Step("w", 5));
  const auto watch = client_.Watch(Json<v1::WatchRequest>(R"({"world": "w"})"));
  const v1::Frame first = watch->Next().value();
  EXPECT_THAT(first.touching_pairs(), ElementsAre(1, 2));
  EXPECT_THAT(first.events(), IsEmpty());
  EXPECT_THAT(first.obstacles(), SizeIs(3));
  ASSERT_OK(client_.Submit("w", BatchOf(put(2) + R"(, {"remove_obstacle": {"id": 3}})")));
  ASSERT_OK(client_.Step("w"));
  const v1::Frame second = watch->Next().value();
  ASSERT_THAT(second.obstacles(), SizeIs(1));
  EXPECT_EQ(second.obstacles(0).id(), 2);
  EXPECT_THAT(second.removed_obstacles(), ElementsAre(3));
  EXPECT_THAT(second.touching_pairs(), IsEmpty());
}

TEST_F(Streams, ResumeWithTheEventsMissedButNeverInAnotherHistory) {
  v1::WatchRequest request;
  request.set_world("w");
  request.mutable_resume()->set_epoch(client_.LoadScenario("w", FlyBy())->world().epoch());
  request.mutable_resume()->set_after_tick(2);
  ASSERT_OK(client_.Step("w", 15));
  EXPECT_THAT(client_.Watch(request)->Next()->events(), AreFlyByEvents());
  ASSERT_OK(client_.DeleteWorld("w"));
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  EXPECT_THAT(client_.Watch(request)->Next(), FailsWith(Code::kFailedPrecondition, "epoch"));
}

TEST_F(Streams, ThatStallHoldUpNeitherTicksNorOtherReaders) {
  ASSERT_OK(client_.LoadScenario("w", Field(50'000)));
  std::vector<std::unique_ptr<client::FrameReader>> stalled(4);
  for (auto& reader : stalled)
    reader = client::Client(server_->address()).Watch(Json<v1::WatchRequest>(R"({"world": "w"})"));
  const auto session = Join();
  for (uint64_t tick = 1; tick <= 40; ++tick) {
    ASSERT_OK(client_.Step("w"));
    ASSERT_EQ(Until(tick, *session).agents().ids_size(), 50'000);
  }
  int frames = 1;
  while (stalled[0]->Next()->tick() < 40) ++frames;
  EXPECT_LT(frames, 40);
}

TEST_F(Streams, EndWithTheReasonWhenTheWorldOrTheServerGoes) {
  EXPECT_THAT(client_.Join(Json<v1::Open>(R"({"world": "w"})")),
              FailsWith(Code::kNotFound, "no such world"));
  for (const char* world : {"w", "v"}) ASSERT_OK(client_.LoadScenario(world, FlyBy()));
  const auto deleted = Join();
  const auto abandoned =
      client_.Join(Json<v1::Open>(R"({"world": "v"})"), {.reconnect_for = {}}).value();
  Next(*deleted);
  Next(*abandoned);
  ASSERT_OK(client_.DeleteWorld("w"));
  EXPECT_THAT(deleted->NextFrame(std::chrono::minutes(1)),
              FailsWith(Code::kNotFound, "was deleted"));
  EXPECT_THAT(deleted->Submit({}).get(), FailsWith(Code::kNotFound, "was deleted"));
  server_.reset();
  EXPECT_THAT(abandoned->NextFrame(std::chrono::minutes(1)),
              FailsWith(Code::kUnavailable, "shutting down"));
}

}  // namespace
}  // namespace throng::testing
