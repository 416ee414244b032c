// Join on a fake transport, with real worlds and pools. It runs under ThreadSanitizer too.

#include <set>
#include <thread>

#include "host/await.h"
#include "rpc/join_stream.h"
#include "support/fake_clock.h"
#include "support/fake_transport.h"
#include "support/messages.h"
#include "system/log.h"

namespace throng::testing {
namespace {

using Flush = server::Transport::Flush;

v1::JoinResponse Parsed(const std::optional<FakeTransport::Written>& written) {
  v1::JoinResponse response;
  EXPECT_TRUE(written && response.ParseFromString(written->bytes));
  return response;
}

v1::JoinRequest Request(const std::string& text) { return Json<v1::JoinRequest>(text); }

v1::JoinRequest Steer(uint64_t sequence, uint64_t agent) {
  return Request(absl::StrFormat(R"({"request_id": %d, "commands": {"client_id": "c%d",
      "sequence": %d, "commands": [{"steer": {"ids": [%d], "velocities": [0, 1]}}]}})",
                                 sequence, agent, sequence, agent));
}

class JoinStreams : public ::testing::Test {
 protected:
  JoinStreams() {
    server::SetLogLevel("off");
    EXPECT_OK(registry_.Recover());
  }

  ~JoinStreams() override {
    for (const std::shared_ptr<FakeTransport>& client : clients_) {
      client->Abort();
      client->AwaitEnd().IgnoreError();
    }
    EXPECT_OK(registry_.Close());
    pools_.Stop();
    network_.Stop();
  }

  void Create(const v1::Scenario& scenario) {
    std::vector<std::string> warnings;
    ASSERT_OK(registry_.Add(
        "w", server::WorldInstance::Create(scenario, registry_.environment(), warnings).value(),
        /*paused=*/false));
  }

  // `rest` is more fields of the Open.
  FakeTransport& Join(const std::string& rest = "") {
    const auto client = clients_.emplace_back(std::make_shared<FakeTransport>(network_));
    std::make_shared<server::JoinStream>(backend_, client)->Start();
    client->Send(Request(R"({"open": {"world": "w")" + (rest.empty() ? "" : ", " + rest) + "}}"));
    return *client;
  }

  void Step(uint32_t ticks) {
    v1::StepRequest request;
    request.set_ticks(ticks);
    const std::shared_ptr<server::Runner> runner = registry_.Find("w").value();
    ASSERT_OK(server::Await<server::Runner::Published>(
        [&](auto reply) { runner->Step(request, reply); }));
  }

  FakeClock clock_;
  FakeTimers timers_;
  server::ServerMeters meters_;
  server::Gate gate_{{}, {}, clock_, meters_};
  server::Pools pools_{2};
  server::ThreadPool network_{3, "network"};
  server::Registry registry_{{.threads = 1}, nullptr, clock_, pools_.quick};
  server::Backend backend_{registry_, gate_, pools_, clock_, timers_, meters_};
  std::vector<std::shared_ptr<FakeTransport>> clients_;
};

TEST_F(JoinStreams, AnswerEachBatchBeforeTheFrameThatShowsItWhileAllElseGoesOn) {
  constexpr uint64_t kClients = 6;
  constexpr uint64_t kBatches = 40;
  Create(Field(200));
  const auto play = [](FakeTransport& client, uint64_t agent) {
    uint64_t tick = Parsed(client.Take()).frame().tick();
    uint64_t answered = 0;
    for (uint64_t sequence = 1; sequence <= kBatches; ++sequence) {
      client.Send(Steer(sequence, agent));
      client.Send(Request(R"({"queries": {"queries": [{"nearest": {"point": {}}}]}})"));
      if (sequence % 10 == 0) client.Send(Request(R"({"view": {"delta": {"precision": 0.1}}})"));
      for (v1::JoinResponse response; response.frame().input_sequence() < sequence;) {
        response = Parsed(client.Take());
        ASSERT_FALSE(response.has_error() || response.has_end()) << response.DebugString();
        if (response.has_command_result()) answered = response.request_id();
        if (!response.has_frame()) continue;
        ASSERT_LE(response.frame().input_sequence(), answered);
        ASSERT_EQ(response.frame().events_after(), std::exchange(tick, response.frame().tick()));
      }
    }
    client.Abort();
  };
  const std::jthread stepper([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) Step(1);
  });
  std::vector<std::jthread> players;
  for (uint64_t agent = 1; agent <= kClients; ++agent) {
    // Pairs of them share a view.
    const std::string view = absl::StrFormat(R"("view": {"around": {"agent": %d, "radius": 20},
        "delta": {"precision": 0.01, "packed": true}})",
                                             (agent + 1) / 2);
    players.emplace_back(play, std::ref(Join(view)), agent);
  }
}

TEST_F(JoinStreams, HoldAnAnswerForItsPacketOnlyIfAFrameFollows) {
  Create(FlyBy());
  FakeTransport& client = Join();
  const v1::JoinRequest ray =
      Request(R"({"request_id": 7, "queries": {"queries": [{"nearest": {"point": {}}}]}})");
  client.AwaitWrite();
  client.Send(ray);
  client.AwaitRead();
  Step(1);
  ASSERT_EQ(Parsed(client.Take()).frame().tick(), 0);
  std::optional<FakeTransport::Written> answer = client.Take();
  EXPECT_EQ(Parsed(answer).request_id(), 7);
  EXPECT_EQ(answer->flush, Flush::kWithNext);
  const std::optional<FakeTransport::Written> frame = client.Take();
  EXPECT_EQ(Parsed(frame).frame().tick(), 1);
  EXPECT_EQ(frame->flush, Flush::kNow);

  client.Send(ray);
  answer = client.Take();
  EXPECT_EQ(Parsed(answer).request_id(), 7);
  EXPECT_EQ(answer->flush, Flush::kNow);
}

TEST_F(JoinStreams, AnswerAQueryThatTurnsOutNotToBeQuick) {
  Create(Field(5000));
  FakeTransport& client = Join(R"("view": {"omit_agents": true})");
  ASSERT_TRUE(Parsed(client.Take()).has_frame());
  client.Send(Request(R"({"queries": {"queries": [
      {"overlap": {"circle": {"center": {}, "radius": 2000}, "max_hits": 4000}}]}})"));
  const v1::JoinResponse response = Parsed(client.Take());
  ASSERT_THAT(response.query_result().results(), SizeIs(1)) << response.DebugString();
  EXPECT_THAT(response.query_result().results(0).hits(), SizeIs(4000));
}

TEST_F(JoinStreams, ListAgentsByIdWhicheverBitsTheIdsUse) {
  v1::Scenario scenario = Field(3000);
  std::set<uint64_t> ids;
  for (v1::Agent& agent : *scenario.mutable_agents()) {
    const uint64_t scattered = agent.id() * 0x9E3779B97F4A7C15;
    agent.set_id(agent.id() % 2 == 0 ? scattered : agent.id() << 50);
    ids.insert(agent.id());
  }
  Create(scenario);
  FakeTransport& client = Join(R"("view": {"circle": {"center": {}, "radius": 2000}})");
  EXPECT_THAT(Parsed(client.Take()).frame().agents().ids(), ::testing::ElementsAreArray(ids));
}

TEST_F(JoinStreams, GiveAStalledReaderTheNewestTickWithEveryEvent) {
  Create(FlyBy());
  FakeTransport& client = Join();
  client.AwaitWrite();
  Step(20);
  EXPECT_EQ(Parsed(client.Take()).frame().tick(), 0);
  const v1::Frame frame = Parsed(client.Take()).frame();
  EXPECT_EQ(frame.tick(), 20);
  EXPECT_THAT(frame.events(), AreFlyByEvents());
}

TEST_F(JoinStreams, TellWhyTheyEnd) {
  Create(FlyBy());
  FakeTransport& client = Join();
  ASSERT_TRUE(Parsed(client.Take()).has_frame());
  ASSERT_OK(registry_.Remove("w"));
  const absl::Status told = proto::ToStatus(Parsed(client.Take()).end());
  EXPECT_EQ(told.code(), Code::kNotFound);
  timers_.FireOneWithin(absl::Seconds(1));
  EXPECT_EQ(client.AwaitEnd(), told);
}

TEST_F(JoinStreams, EndWithTheirWorldThoughTheirReaderHasStalled) {
  Create(FlyBy());
  FakeTransport& mid_frame = Join();
  FakeTransport& idle = Join();
  mid_frame.AwaitWrite();
  ASSERT_TRUE(Parsed(idle.Take()).has_frame());
  ASSERT_OK(registry_.Remove("w"));
  idle.AwaitWrite();
  for (int stream = 0; stream < 2; ++stream) timers_.FireOneWithin(absl::Seconds(10));
  EXPECT_FALSE(mid_frame.AwaitEnd().ok());
  EXPECT_EQ(idle.AwaitEnd().code(), Code::kNotFound);
}

TEST_F(JoinStreams, KeepSendingHeartbeatsToAClientThatHasStoppedSending) {
  Create(FlyBy());
  FakeTransport& client = Join(R"("heartbeat_seconds": 1)");
  client.StopSending();
  for (int beats = 0; beats < 8;) {
    const v1::JoinResponse response = Parsed(client.Take());
    ASSERT_FALSE(response.has_end()) << response.DebugString();
    if (!response.has_heartbeat()) continue;
    ++beats;
    timers_.FireOneWithin(absl::Seconds(1));
  }
}

}  // namespace
}  // namespace throng::testing
