// Agents travel between real servers that crash, and their players are told.

#include "throng/client/travel.h"

#include <thread>

#include "support/stored_server.h"
#include "support/token_server.h"
#include "support/travel_steps.h"

namespace throng::testing {
namespace {

using client::Client;

v1::Depart Party(const std::string& world, AgentId id = 1) {
  v1::Depart depart;
  depart.set_world(world);
  depart.add_travellers()->set_id(id);
  return depart;
}

class TravelCrashes : public ::testing::Test {
 protected:
  static constexpr const char* kWorlds[] = {"town", "cave"};

  TravelCrashes() {
    for (const int side : {0, 1}) {
      const auto config = Json<v1::WorldConfig>(R"({"tick_rate": 200})");
      EXPECT_OK(servers_[side].Start().CreateWorld(kWorlds[side], config));
    }
    EXPECT_OK(At(0).Submit(kWorlds[0], Durable(SpawnAt(1, 2, R"("data": "bG9vdA==")"))));
  }

  const Client& At(int side) const { return servers_[side].client; }

  // The side that has the agent, once all that was begun is finished.
  int Finish() {
    for (const int side : {0, 1})
      EXPECT_OK(client::FinishDepartures(At(side), kWorlds[side], At(1 - side)));
    std::vector<int> homes;
    for (const int side : {0, 1}) {
      EXPECT_THAT(At(side).ListDepartures(kWorlds[side]).value(), IsEmpty());
      EXPECT_OK(At(side).Submit(kWorlds[side], {}));  // It waits for a tick.
      const std::vector<v1::Agent> agents = At(side).ListAgents(kWorlds[side]).value();
      for (const v1::Agent& agent : agents) {
        EXPECT_EQ(agent.data(), "loot");
        homes.push_back(side);
      }
    }
    EXPECT_THAT(homes, SizeIs(1));
    return homes.at(0);
  }

  StoredServer servers_[2]{StoredServer({"--threads", "1"}),
                           StoredServer({"--threads", "1", "--checkpoint-seconds", "0.02"})};
};

TEST_F(TravelCrashes, AfterAnyStepLeaveTheAgentInExactlyOneWorld) {
  constexpr int kSteps = 4;
  int from = 0;
  std::vector<v1::Departure> earlier[2];  // By destination.
  // The caller always stops. Bit 0 is the source, bit 1 the destination, and bit 2 a clean stop.
  for (const int victims : {0, 1, 2, 3, 7}) {
    for (int steps = 1; steps <= kSteps; ++steps) {
      SCOPED_TRACE(absl::StrFormat("victims %d after step %d", victims, steps));
      const int to = 1 - from;
      v1::CommandBatch depart;
      *depart.mutable_travel()->mutable_depart() = Party(kWorlds[to]);
      ASSERT_OK(At(from).Submit(kWorlds[from], depart));
      if (steps > 1) earlier[to].push_back(At(from).ListDepartures(kWorlds[from]).value().at(0));
      if (steps > 2) {
        ASSERT_OK(At(to).Submit(kWorlds[to], ArriveBatch(earlier[to].back())));
      }
      if (steps > 3) {
        ASSERT_OK(At(from).Submit(kWorlds[from],
                                  SettleBatch(earlier[to].back(), v1::TRAVEL_STATE_ARRIVED)));
      }
      const int signal = (victims & 4) != 0 ? SIGTERM : SIGKILL;
      if ((victims & 1) != 0) servers_[from].Restart(signal);
      if ((victims & 2) != 0) servers_[to].Restart(signal);
      // The requests of callers that were taken for dead come after all.
      for (const v1::Departure& late : earlier[from])
        ASSERT_OK(At(from).Submit(kWorlds[from], ArriveBatch(late)));
      ASSERT_EQ(Finish(), to);

      const std::string view = R"(", "view": {"around": {"agent": 1, "radius": 5}}})";
      const auto watch =
          Json<v1::WatchRequest>(absl::StrCat(R"({"world": ")", kWorlds[from], view));
      const v1::Frame first = At(from).Watch(watch)->Next().value();
      ASSERT_THAT(first.redirects(), SizeIs(1));
      EXPECT_EQ(first.redirects(0).world(), kWorlds[to]);
      from = to;
    }
  }
}

TEST_F(TravelCrashes, InTheMiddleOfAStepLeaveTheAgentInExactlyOneWorld) {
  Random random(11);
  for (int round = 0; round < 16; ++round) {
    std::atomic<int> trips = 0;
    std::jthread caller([&, from = Finish(), clients = std::array{At(0), At(1)}]() mutable {
      for (;
           client::Travel(clients[from], kWorlds[from], Party(kWorlds[1 - from]), clients[1 - from])
               .ok();
           from = 1 - from) {
        ++trips;
        trips.notify_one();
      }
      trips = -1;
      trips.notify_one();
    });
    trips.wait(0);
    EXPECT_GT(trips, 0);
    // Each call lets the caller get a little further.
    for (auto calls = random.Below(100); calls > 0; --calls) EXPECT_OK(At(0).GetServerInfo());
    StoredServer& victim = servers_[round % 2];
    victim.Stop(SIGKILL);
    caller.join();
    victim.Start();
  }
  Finish();
}

TEST_F(TravelCrashes, AreMendedByThrongctl) {
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.begin(), "throngctl");
    words.insert(words.end(), {"--server", At(0).address()});
    return Execute(words);
  };
  const std::string& far = At(1).address();
  ASSERT_EQ(run({"clone", "town", "copy", "--idle-timeout-seconds", "500"}).status, 0);
  ASSERT_EQ(
      run({"travel", "copy", "cave", "--agents", "1", "--position", "4,5", "--to", far}).status, 0);
  EXPECT_EQ(At(1).ListAgents("cave").value().at(0).position().y(), 5);
  EXPECT_EQ(servers_[0].Restart(SIGKILL).GetWorld("copy").value().config().idle_timeout_seconds(),
            500);

  const auto depart =
      DepartBatch(R"({"world": "cave", "travellers": [{"id": 1}], "server": ")" + far + "\"}");
  ASSERT_OK(At(0).Submit("town", depart));
  EXPECT_THAT(run({"departures", "town", "--finish"}).out, HasSubstr("1: agents 1 left"));
  EXPECT_THAT(run({"departures", "town", "--force-return", "1", "--to", far}).err,
              HasSubstr("still there"));
  EXPECT_THAT(run({"departures", "town", "--finish", "--to", far}).err, HasSubstr("have returned"));

  ASSERT_OK(At(0).Submit("town", depart));
  ASSERT_OK(At(1).DeleteWorld("cave"));
  EXPECT_THAT(run({"departures", "town", "--finish", "--to", far}).err, HasSubstr("no such world"));
  EXPECT_EQ(run({"departures", "town", "--force-return", "2", "--to", far}).status, 0);
  EXPECT_THAT(At(0).ListAgents("town").value(), SizeIs(1));
}

using Redirects = TokenServer;

TEST_F(Redirects, ReachOnlyTheAgentsOwnPlayerOnBothTransportsAndEndWhenItIsBack) {
  ASSERT_OK(client_.CreateWorld("w2", Json<v1::WorldConfig>(R"({"manual_step": true})")));
  const Client authority = client_.WithToken(Token(proto::Role::kAuthority));
  const v1::Open open = Json<v1::JoinRequest>(OpenWith("", R"(, "world": "w")")).open();
  const Client ann = client_.WithToken(Token(proto::Role::kPlayer));
  const Client browser(server_->address(), {.websocket = "ws://" + server_->websocket_address()});
  const std::unique_ptr<client::Session> sessions[] = {
      ann.Join(open).value(), browser.WithToken(Token(proto::Role::kPlayer)).Join(open).value()};
  const auto viewer = client_.WithToken(Token(proto::Role::kViewer)).Join(open).value();
  for (const auto& session : sessions) Next(*session);

  ASSERT_OK(client::Travel(authority, "w", Party("w2", 2), authority));
  v1::Depart depart = Party("w2");
  depart.set_address("wss://east.example");
  depart.mutable_travellers(0)->mutable_changes()->set_id(7);
  ASSERT_OK(client::Travel(authority, "w", depart, authority));
  const auto expected = Json<v1::Redirect>(
      R"({"agent": 1, "world": "w2", "address": "wss://east.example", "new_agent": 7})");
  for (const auto& session : sessions) {
    const v1::Frame frame = Next(*session);
    ASSERT_THAT(frame.redirects(), SizeIs(1));
    EXPECT_EQ(frame.redirects(0).DebugString(), expected.DebugString());
  }
  const uint64_t tick = client_.Step("w")->tick();
  EXPECT_THAT(Until(tick, *sessions[0]).redirects(), IsEmpty());
  EXPECT_THAT(Until(tick, *viewer).redirects(), IsEmpty());
  EXPECT_THAT(Next(*ann.Join(open).value()).redirects(), SizeIs(1));

  depart = Party("w", 7);
  depart.mutable_travellers(0)->mutable_changes()->set_id(1);
  ASSERT_OK(client::Travel(authority, "w2", depart, authority));
  EXPECT_THAT(Next(*ann.Join(open).value()).redirects(), IsEmpty());
}

TEST_F(Redirects, ComeAtOnceForTheAgentsThatARenewedTokenAdds) {
  ASSERT_OK(client_.CreateWorld("w2", Json<v1::WorldConfig>(R"({"manual_step": true})")));
  ASSERT_OK(client::Travel(client_, "w", Party("w2", 2), client_));
  proto::Claims claims = ClaimsOf(proto::Role::kPlayer);
  const v1::Open open = Json<v1::JoinRequest>(OpenWith("", R"(, "world": "w")")).open();
  const auto session = client_.WithToken(Token(claims)).Join(open).value();
  EXPECT_THAT(Next(*session).redirects(), IsEmpty());
  claims.agents = {{1, 2}};
  ASSERT_OK(session->Renew(Token(claims)).get());
  const v1::Frame frame = Next(*session);
  ASSERT_THAT(frame.redirects(), SizeIs(1));
  EXPECT_EQ(frame.redirects(0).agent(), 2);
}

TEST_F(Redirects, ForAWholeArmyComeInSeveralFrames) {
  constexpr int kArmy = 600;
  ASSERT_OK(client_.LoadScenario("w2", Field(kArmy)));
  ASSERT_OK(client_.CreateWorld("w3", Json<v1::WorldConfig>(R"({"manual_step": true})")));
  v1::Depart depart = Party("w3");
  for (int id = 2; id <= kArmy; ++id) depart.add_travellers()->set_id(id);
  ASSERT_OK(client::Travel(client_, "w2", depart, client_));
  proto::Claims general = ClaimsOf(proto::Role::kPlayer);
  general.agents = {{1, kArmy}};
  const v1::Open open = Json<v1::JoinRequest>(OpenWith("", R"(, "world": "w2")")).open();
  const auto session = client_.WithToken(Token(general)).Join(open).value();
  int told = 0;
  while (told < kArmy) told += Next(*session).redirects_size();
  EXPECT_EQ(told, kArmy);
}

TEST_F(Redirects, ADepartureNeedsAWorldsNameAndArrivesOnlyThere) {
  EXPECT_THAT(client_.Submit("w", DepartBatch(R"({"world": "../x", "travellers": [{"id": 1}]})")),
              FailsWith(Code::kInvalidArgument, "a name is"));
  EXPECT_THAT(client::Travel(client_, "w", Party("w9"), client_), FailsWith(Code::kNotFound, "w9"));
  v1::CommandBatch depart = DepartBatch(R"({"world": "w2", "travellers": [{"id": 1}]})");
  depart.set_client_id("backend");
  depart.set_sequence(1);
  ASSERT_OK(client_.Submit("w", depart));
  const v1::Ticket again = client_.Submit("w", depart).value().travel().ticket();
  EXPECT_THAT(client_.Submit("w", ArriveBatch(client_.ListDepartures("w", again).value().at(0))),
              FailsWith(Code::kInvalidArgument, "is for world \"w2\""));
}

}  // namespace
}  // namespace throng::testing
