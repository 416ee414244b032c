// The programs, run as a user runs them.

#include <csignal>
#include <set>

#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "support/messages.h"
#include "support/process.h"
#include "throng/client/client.h"

namespace throng::testing {
namespace {

constexpr char kScenario[] = R"({"world": {"tick_rate": 10}, "ticks": 12, "agents": [
  {"id": 2, "position": {"x": -1.3}, "radius": 0.4, "desired_velocity": {"x": 2}, "immediate_velocity": true},
  {"id": 1, "position": {}, "radius": 0.4, "collision_mask": 0, "contact_event_mask": 1}],
 "script": [
  {"tick": 6, "commands": [{"spawn": {"id": 3, "position": {"y": 9}, "radius": 1}}]},
  {"tick": 1, "queries": [{"raycast": {"origin": {"x": -5}, "direction": {"x": 1}, "distance": 9}}]}]})";

std::vector<std::string> Lines(const std::string& text) {
  return absl::StrSplit(text, '\n', absl::SkipEmpty());
}

std::string HashIn(const Finished& run) {
  EXPECT_EQ(run.status, 0) << run.err;
  return run.out.substr(run.out.find("\"hash\":\"") + 8, 16);
}

class Offline : public ::testing::Test {
 protected:
  Finished Play(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"throng", "run", scenario_});
    return Execute(flags);
  }

  const Folder folder_;
  const std::string scenario_ = folder_.Write("s.json", kScenario);
};

TEST_F(Offline, WritesASummaryATraceEventsAndResults) {
  const Finished run = Play({"--threads", "1", "--simd", "scalar", "--trace", folder_.Path("t"),
                             "--events", folder_.Path("e"), "--results", folder_.Path("r")});
  EXPECT_THAT(run.out,
              ::testing::MatchesRegex(
                  R"(\{"ticks":12,"agents":3,"hash":"[0-9a-f]{16}","threads":1,"simd":"scalar",)"
                  R"("tick_ms":\{"p50":[^,]+,"p99":[^,]+,"max":[^,]+\}\}.)"));
  EXPECT_EQ(run.err, "");
  const std::vector<std::string> trace = Lines(folder_.Read("t"));
  ASSERT_THAT(trace, SizeIs(1 + 2 * 13 + 6));
  EXPECT_EQ(trace[0], "tick,id,x,y,vx,vy,agent_contacts,obstacle_contacts");
  EXPECT_EQ(trace[4], "1,2,-1.0999999,0,2,0,0,0");
  EXPECT_THAT(
      Lines(folder_.Read("e")),
      ElementsAre(R"({"tick":"3","kind":"EVENT_KIND_CONTACT_ENTER","agent":"1","other":"2"})",
                  HasSubstr("EXIT")));
  const auto result = Json<v1::QueryResult>(folder_.Read("r"));
  EXPECT_EQ(result.tick(), 1);
  EXPECT_FLOAT_EQ(result.hits(0).distance(), 3.5F);
}

TEST_F(Offline, ContinuesFromASnapshotWithTheRestOfTheScript) {
  for (const char* tick : {"0", "6", "7"}) {
    ASSERT_EQ(Play({"--ticks", tick, "--save-snapshot", folder_.Path("s")}).status, 0);
    EXPECT_EQ(HashIn(Play({"--from-snapshot", folder_.Path("s")})), HashIn(Play()));
  }
  EXPECT_THAT(Play({"--from-snapshot", folder_.Path("s"), "--ticks", "3"}).err,
              HasSubstr("already at tick 7"));
}

TEST_F(Offline, RefusesBadInputWithStatusTwoAndItsCause) {
  const std::pair<Finished, const char*> cases[] = {
      {Execute({"throng", "run", folder_.Path("none.json")}), "none.json: No such file"},
      {Execute({"throng", "run", folder_.Write("b.json", "{\n\"ticks\": ,}")}), "b.json: line 2"},
      {Execute(
           {"throng", "run",
            folder_.Write("c.json", R"({"agents": [{"id": 7, "position": {}, "radius": -1}]})")}),
       "(id 7): radius is -1"},
      {Play({"--simd", "mmx"}), "simd is \"mmx\""},
      {Play({"--ticks", "-1"}), "--ticks"},
      {Play({"--from-snapshot", folder_.Write("other", kScenario)}), "not a Throng snapshot"},
      {Play({"--trace", scenario_}), "named twice"},
      {Play({"--trace", folder_.Path("f"), "--events", folder_.Path("f")}), "named twice"}};
  for (const auto& [run, message] : cases) {
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_EQ(run.out, "");
  }
  EXPECT_EQ(folder_.Read("s.json"), kScenario);
}

TEST_F(Offline, FailsWhenAnOutputCannotBeWritten) {
  for (const char* flag : {"--trace", "--events", "--save-snapshot"}) {
    const Finished run = Play({flag, "/dev/full"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("No space left"));
  }
}

TEST_F(Offline, InEveryShippedScenarioAllWhoAreSentSomewhereArrive) {
  int files = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(THRONG_SOURCE_DIR "/docs/scenarios")) {
    ++files;
    const Finished run = Execute({"throng", "run", file.path(), "--events", folder_.Path("e")});
    EXPECT_EQ(run.status, 0) << run.err;
    const v1::Scenario scenario = proto::ReadScenarioFile(file.path()).value();
    const int trips = file.path().stem() == "two_storeys" ? 2 : 1;
    EXPECT_THAT(Lines(folder_.Read("e")),
                Contains(HasSubstr("ARRIVED"))
                    .Times(scenario.flocks().empty() ? trips * scenario.agents_size() : 0))
        << file.path();
  }
  EXPECT_EQ(files, 9);
}

constexpr char kTown[] = THRONG_SOURCE_DIR "/docs/maps/town.tmx";

TEST_F(Offline, PlaysWhatImportPrintsAndSendsAMapThere) {
  const Finished printed = Execute({"throngctl", "import", kTown});
  EXPECT_THAT(Lines(printed.err), ElementsAre(HasSubstr("is a Tiled map of 96 by 64 tiles")));
  EXPECT_EQ(Execute({"throngctl", "import", kTown, "--output", folder_.Path("town.json")}).out, "");
  EXPECT_EQ(folder_.Read("town.json"), printed.out);
  EXPECT_EQ(Execute({"throng", "run", folder_.Path("town.json")}).status, 0);

  const std::string cut = folder_.Write("cut.map", "type octile\nheight 2\nwidth 1\nmap\n.\n");
  const std::pair<Finished, const char*> cases[] = {
      {Execute({"throng", "run", kTown}), "`throngctl import`"},
      {Execute({"throngctl", "create", "w", "--scenario", cut}), "`throngctl import`"},
      {Execute({"throngctl", "import", cut, "--output", folder_.Path("town.json")}), "cut short"},
      {Execute({"throngctl", "import", cut, "--output", cut}), "the map itself"},
      {Execute({"throngctl", "import", kTown, "--scale", "0"}), "--scale"},
      {Execute({"throngctl", "create", "w", "--layer", "Walls"}), "--map"}};
  for (const auto& [run, message] : cases) {
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(message));
    EXPECT_EQ(run.out, "");
  }
  EXPECT_EQ(folder_.Read("town.json"), printed.out);
}

class Serve : public Offline {
 protected:
  Finished Control(std::vector<std::string> command) {
    command.insert(command.begin(), "throngctl");
    command.insert(command.end(), {"--server", address_});
    return Execute(command);
  }

  Process server_{
      {"throng", "serve", "--listen", "127.0.0.1:0", "--websocket-listen", "127.0.0.1:0"}};
  const std::string websocket_ = "ws://" + server_.AwaitLine("websocket on ");
  const std::string address_ = server_.AwaitLine("listening on ");
};

TEST_F(Serve, IsDrivenByThrongctl) {
  ASSERT_EQ(Control({"create", "arena", "--scenario", scenario_, "--tick-rate", "200"}).status, 0);
  const std::vector<std::string> frames = Lines(
      Control({"watch", "arena", "--json", "--frames", "20", "--columns", "position,radius"}).out);
  ASSERT_THAT(frames, SizeIs(20));
  EXPECT_THAT(Json<v1::Frame>(frames.back()).agents().radius(), SizeIs(3));
  EXPECT_THAT(Control({"watch", "arena", "--frames", "1"}).out, HasSubstr("3 agents"));
  EXPECT_THAT(Control({"worlds", "--json"}).out,
              AllOf(HasSubstr(R"({"worlds":[{"name":"arena")"), HasSubstr(R"("agent_count":3)")));
  EXPECT_THAT(Control({"worlds"}).out, HasSubstr("arena  running "));
  EXPECT_EQ(Control({"delete", "arena"}).status, 0);
  const Finished again = Control({"delete", "arena"});
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.err, HasSubstr("no such world"));
}

TEST_F(Serve, IsFoundByTheFlagOrElseTheEnvironment) {
  const std::string program = THRONG_BIN_DIR "/throngctl";
  EXPECT_EQ(Execute({"env", "THRONG_SERVER=" + address_, program, "health"}).status, 0);
  EXPECT_EQ(
      Execute({"env", "THRONG_SERVER=127.0.0.1:0", program, "health", "--server", address_}).status,
      0);
}

TEST_F(Serve, GivesTheSameBitsAsAnOfflineRun) {
  ASSERT_EQ(Control({"create", "w", "--scenario", scenario_, "--manual-step"}).status, 0);
  const auto request =
      Json<v1::StepRequest>(R"({"world": "w", "ticks": 12, "include_hash": true})");
  EXPECT_EQ(client::Client(address_).Step(request)->hash(), HashIn(Play()));
}

TEST_F(Serve, RunsTheDemoAndCleansUpAfterIt) {
  const Finished demo = Control({"demo", "--agents", "500", "--seconds", "0.5"});
  EXPECT_EQ(demo.status, 0) << demo.err;
  EXPECT_THAT(demo.out, HasSubstr("raycast hits"));
  EXPECT_THAT(Control({"worlds", "--json"}).out, HasSubstr(R"("worlds":[])"));
}

TEST_F(Serve, MakesAWorldOfAMapAndAScenario) {
  EXPECT_THAT(Control({"create", "w", "--map", kTown, "--scale", "0.0625", "--scenario", scenario_,
                       "--manual-step"})
                  .out,
              HasSubstr("with 2 agents"));
  const client::Client client(address_);
  ASSERT_OK(client.Step("w"));
  EXPECT_GT(client.ListAgents("w", {2})->at(0).position().x(), 0) << "it was outside the map";
}

TEST_F(Serve, SendsACrowdOnErrandsOverAMap) {
  const Finished demo = Control({"demo", "--map", kTown, "--agents", "50", "--seconds", "0.2"});
  EXPECT_EQ(demo.status, 0) << demo.err;
  EXPECT_THAT(demo.out, AllOf(HasSubstr("50 agents of radius 4.8 are on errands"),
                              HasSubstr("errands done")));
  EXPECT_THAT(Control({"demo", "--map", kTown, "--radius", "900"}).err,
              HasSubstr("smaller --radius"));
  EXPECT_THAT(Control({"demo", "--map", kTown, "--agents", "900000"}).err,
              HasSubstr("fewer --agents"));
  EXPECT_THAT(Control({"worlds", "--json"}).out, HasSubstr(R"("worlds":[])"));
}

TEST_F(Serve, SendsACrowdOnErrandsOverEveryFloorOfALevel) {
  const std::string yard = THRONG_SOURCE_DIR "/docs/maps/yard.obj";
  Process demo({"throngctl", "demo", "--server", address_, "--world", "yard", "--map", yard,
                "--agents", "100"});
  const client::Client client(address_);
  std::vector<v1::Agent> agents;
  for (int tries = 0; agents.size() < 100 && tries < 600; ++tries) {
    absl::SleepFor(absl::Milliseconds(50));
    agents = client.ListAgents("yard").value_or(agents);
  }
  ASSERT_THAT(agents, SizeIs(100));
  std::set<std::pair<bool, bool>> upstairs_now_and_then;
  for (const v1::Agent& agent : agents)
    upstairs_now_and_then.emplace(agent.z() > 3, agent.destination().z() > 3);
  EXPECT_THAT(upstairs_now_and_then, SizeIs(4));
  demo.Signal(SIGINT);
  const Finished finished = demo.Wait();
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(Serve, TakesALoadTestThatFailsOnAMissedThreshold) {
  std::vector<std::string> load = {"load",
                                   "--worlds",
                                   "2",
                                   "--agents",
                                   "800",
                                   "--clients",
                                   "5",
                                   "--seconds",
                                   "1",
                                   "--json",
                                   "--max-lost-events",
                                   "0",
                                   "--max-bytes-per-agent-update"};
  load.emplace_back("9");
  const Finished passed = Control(load);
  EXPECT_EQ(passed.status, 0) << passed.err;
  EXPECT_THAT(passed.out, ::testing::ContainsRegex(
                              R"("checked_events":[1-9][0-9]*,"lost_events":0,"inputs":25,)"));
  load.back() = "0.5";
  const Finished missed = Control(load);
  EXPECT_EQ(missed.status, 1);
  EXPECT_THAT(missed.err, HasSubstr("bytes_per_agent_update is"));
  EXPECT_THAT(Control({"worlds", "--json"}).out, HasSubstr(R"("worlds":[])"));
  EXPECT_EQ(Control({"load", "--seconds", "nan"}).status, 2);
}

TEST_F(Serve, TakesALoadTestOverWebSocket) {
  const auto load = [&](const std::string& url) {
    return Control({"load", "--agents", "800", "--clients", "5", "--seconds", "1", "--json",
                    "--max-lost-events", "0", "--websocket", url});
  };
  const Finished passed = load(websocket_);
  EXPECT_EQ(passed.status, 0) << passed.err;
  EXPECT_THAT(passed.out, HasSubstr(R"("lost_events":0,"inputs":25,)"));
  EXPECT_THAT(load("ws://" + address_).err, HasSubstr("cannot reach a server at " + address_));
}

TEST_F(Serve, ShowsThrongctlAPartOfAWorld) {
  ASSERT_EQ(Control({"create", "w", "--scenario", scenario_, "--paused"}).status, 0);
  for (const char* region : {"--circle=-2,0,1", "--rectangle=-3,-1,-1,1", "--around=2,0.1"}) {
    EXPECT_THAT(Control({"watch", "w", "--frames", "1", region}).out, HasSubstr("| 1 agents"));
  }
}

TEST_F(Serve, ExitsCleanlyOnSigtermWithAStreamOpen) {
  const client::Client client(address_);
  ASSERT_OK(client.CreateWorld("w"));
  const auto watch = client.Watch(Json<v1::WatchRequest>(R"({"world": "w"})"));
  absl::StatusOr<v1::Frame> frame = watch->Next();
  ASSERT_OK(frame);
  server_.Signal(SIGTERM);
  while (frame.ok()) frame = watch->Next();
  EXPECT_THAT(frame, FailsWith(Code::kUnavailable, "shutting down"));
  EXPECT_EQ(server_.Wait().status, 0);
  EXPECT_THAT(Control({"worlds"}).err, HasSubstr("cannot reach a server at " + address_));
}

TEST_F(Serve, RefusesAPortThatIsTaken) {
  const Finished second = Execute({"throng", "serve", "--listen", address_});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("cannot listen on \"" + address_));
}

}  // namespace
}  // namespace throng::testing
