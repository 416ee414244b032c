// What a server does when memory, file descriptors, disk space or a peer give out.

#include <arpa/inet.h>
#include <sys/resource.h>
#include <unistd.h>

#include <future>
#include <latch>

#include "grpcpp/grpcpp.h"
#include "support/keys.h"
#include "support/live_server.h"
#include "support/relay.h"
#include "support/stored_server.h"
#include "throng/v1/simulation_service.grpc.pb.h"
#include "throng/v1/world_service.grpc.pb.h"

namespace throng::testing {
namespace {

using Resilience = LiveServer;

std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

v1::CommandBatch Spawns(int first, int count) {
  v1::CommandBatch batch;
  const v1::Scenario field = Field(first + count);
  for (int i = first; i < first + count; ++i)
    *batch.add_commands()->mutable_spawn() = field.agents(i);
  return batch;
}

TEST_F(Resilience, AWorldAtItsMemoryLimitForgetsThePastAndThenRefusesToGrow) {
  constexpr uint32_t kMegabytes = 4;
  Restart({.max_world_megabytes = kMegabytes});
  EXPECT_THAT(client_.LoadScenario("w", Field(10'000)),
              FailsWith(Code::kResourceExhausted, "max_world_megabytes"));
  v1::Scenario scenario = Field(4000);
  scenario.mutable_world()->set_rewind_ticks(300);
  for (v1::Agent& agent : *scenario.mutable_agents()) agent.mutable_desired_velocity()->set_x(1);
  ASSERT_OK(client_.LoadScenario("w", scenario));
  ASSERT_OK(client_.Step("w", 50));
  const uint64_t bytes = client_.GetWorld("w").value().stats().memory_bytes();
  EXPECT_LE(bytes, kMegabytes << 20);
  EXPECT_GT(bytes, (kMegabytes - 1) << 20);
  const auto ask_at = [&](int tick) {
    return client_.Query("w",
                         Json<v1::QueryBatch>(absl::StrFormat(
                             R"({"queries": [{"tick": %d, "nearest": {"point": {}}}]})", tick)));
  };
  EXPECT_OK(ask_at(48));
  EXPECT_THAT(ask_at(10), FailsWith(Code::kOutOfRange, "the world has ticks"));

  EXPECT_OK(client_.Submit("w", Spawns(4000, 2000)));
  EXPECT_THAT(client_.Submit("w", Spawns(6000, 2000)),
              FailsWith(Code::kResourceExhausted, "max_world_megabytes"));
  EXPECT_OK(client_.Submit("w", BatchOf(R"({"despawn": {"id": 1}})")));
}

class OutOfMemory final : public PhaseObserver {
 public:
  void Begin(Phase /*phase*/) override {
    if (next.exchange(false)) throw std::bad_alloc();
  }
  void End(Phase /*phase*/) override {}

  std::atomic<bool> next = false;
};

class Breakdown : public ::testing::Test {
 protected:
  void Start(const std::string& data_dir) {
    server::SetLogLevel("off");
    server_ = server::Server::Listen({.listen = "127.0.0.1:0",
                                      .environment = {.threads = 1, .observer = &memory_},
                                      .data_dir = data_dir})
                  .value();
    ASSERT_OK(server_->Recover());
    client_ = client::Client(server_->address());
    for (const char* world : {"w", "other"}) ASSERT_OK(client_.LoadScenario(world, Field(3)));
  }

  void BreakDown() {
    memory_.next = true;
    EXPECT_THAT(client_.Step("w"), FailsWith(Code::kUnavailable, "ran out of memory"));
    EXPECT_OK(client_.Step("other"));
  }

  const Folder folder_;
  OutOfMemory memory_;
  std::unique_ptr<server::Server> server_;
  client::Client client_{"127.0.0.1:0"};
};

TEST_F(Breakdown, AWorldFailsAloneAndCanBeDeleted) {
  Start("");
  BreakDown();
  while (client_.GetWorld("w").ok()) std::this_thread::yield();
  EXPECT_THAT(client_.ListWorlds().value().worlds(1).failure(), HasSubstr("out of memory"));
  EXPECT_OK(client_.DeleteWorld("w"));
  EXPECT_OK(client_.CreateWorld("w"));
}

TEST_F(Breakdown, AStoredWorldComesBackFromItsFile) {
  Start(folder_.Path("data"));
  ASSERT_OK(client_.Submit("w", Durable(SpawnAt(9, 9))));
  const uint64_t epoch = client_.GetWorld("w").value().epoch();
  BreakDown();
  while (!client_.Step("w").ok()) std::this_thread::yield();
  EXPECT_EQ(client_.GetWorld("w").value().agent_count(), 4);
  EXPECT_NE(client_.GetWorld("w").value().epoch(), epoch);
}

TEST_F(Resilience, AStepEndsWithItsCallersDeadline) {
  v1::Scenario scenario = Field(20'000);
  for (v1::Agent& agent : *scenario.mutable_agents()) agent.mutable_desired_velocity()->set_x(1);
  ASSERT_OK(client_.LoadScenario("w", scenario));
  EXPECT_EQ(client_.WithTimeout(std::chrono::milliseconds(50)).Step("w", 100'000).status().code(),
            Code::kDeadlineExceeded);
  EXPECT_LT(client_.Step("w").value().tick(), 100'000);
}

TEST_F(Resilience, AThousandCallsAtOnceAreAllAnswered) {
  ASSERT_OK(client_.LoadScenario("w", Field(1000)));
  const auto stub = v1::WorldService::NewStub(ChannelTo(server_->address()));
  const auto request = Json<v1::GetWorldRequest>(R"({"world": "w", "include_hash": true})");
  constexpr int kCalls = 1000;
  std::vector<std::pair<grpc::ClientContext, v1::GetWorldResponse>> calls(kCalls);
  std::latch answered(kCalls);
  std::atomic<int> failed = 0;
  for (auto& [context, response] : calls) {
    stub->async()->GetWorld(&context, &request, &response, [&](const grpc::Status& status) {
      failed += status.ok() ? 0 : 1;
      answered.count_down();
    });
  }
  answered.wait();
  EXPECT_EQ(failed, 0);
}

TEST_F(Resilience, AStreamThatAskedForHeartbeatsEndsIfItDoesNotAnswerThem) {
  ASSERT_OK(client_.LoadScenario("w", Field(1)));
  const auto alive = Join(R"({"world": "w", "heartbeat_seconds": 0.2})");
  const auto stub = v1::SimulationService::NewStub(ChannelTo(server_->address()));
  grpc::ClientContext context;
  const auto stream = stub->Join(&context);
  stream->Write(Json<v1::JoinRequest>(R"({"open": {"world": "w", "heartbeat_seconds": 0.3}})"));
  int beats = 0;
  for (v1::JoinResponse response; stream->Read(&response);)
    beats += response.has_heartbeat() ? 1 : 0;
  EXPECT_GE(beats, 3);
  EXPECT_THAT(stream->Finish().error_message(), HasSubstr("stopped answering heartbeats"));
  EXPECT_OK(alive->Submit({}).get());
  EXPECT_EQ(alive->reconnects(), 0);
}

TEST_F(Resilience, AClientNoticesASilentServerByItsHeartbeats) {
  ASSERT_OK(client_.LoadScenario("w", Field(1)));
  Relay relay(server_->address());
  const client::Client far(relay.address(), {.keepalive = std::chrono::hours(1)});
  const auto session =
      far.Join(Json<v1::Open>(R"({"world": "w", "heartbeat_seconds": 0.2})"), {.reconnect_for = {}})
          .value();
  const auto watch =
      far.Watch(Json<v1::WatchRequest>(R"({"world": "w", "heartbeat_seconds": 0.2})"));
  Next(*session);
  ASSERT_OK(watch->Next());
  relay.Freeze();
  EXPECT_THAT(session->NextFrame(std::chrono::minutes(1)),
              FailsWith(Code::kUnavailable, "heartbeats"));
  EXPECT_THAT(watch->Next(), FailsWith(Code::kUnavailable, "heartbeats"));
}

int ConnectTo(const std::string& address) {
  const sockaddr_in peer{
      AF_INET, htons(std::stoi(address.substr(address.find(':') + 1))), {htonl(INADDR_LOOPBACK)}};
  const int handle = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT_EQ(connect(handle, reinterpret_cast<const sockaddr*>(&peer), sizeof(peer)), 0);
  return handle;
}

// `limit` is a flag of prlimit.
std::vector<std::string> ServeWithin(const std::string& limit, const std::string& data_dir) {
  return {"prlimit",  limit,        std::string(THRONG_BIN_DIR) + "/throng",
          "serve",    "--data-dir", data_dir,
          "--listen", "127.0.0.1:0"};
}

TEST(FileDescriptors, ConnectionsLeaveSomeAndAreAcceptedAgainAfterAFlood) {
  const Folder folder;
  Process server(ServeWithin("--nofile=64:200", folder.Path("data")));
  const std::string address = server.AwaitLine("listening on ");
  const client::Client early(address);
  EXPECT_EQ(early.GetServerInfo().value().limits().max_worlds(), 13);
  std::vector<int> flood(300);
  for (int& handle : flood) handle = ConnectTo(address);
  server.AwaitLine("connections are being refused");
  EXPECT_OK(early.CreateWorld("w"));
  for (const int handle : flood) close(handle);
  while (!client::Client(address).GetWorld("w").ok()) std::this_thread::yield();
}

TEST(FullDisk, AWorldThatWasRefusedStartsOnceThereIsRoom) {
  StoredServer first;
  ASSERT_OK(first.Start().LoadScenario("w", Field(3)));
  first.Stop();
  Process server(ServeWithin("--fsize=1:unlimited", first.folder.Path("data")));
  const client::Client client(server.AwaitLine("listening on "));
  ASSERT_THAT(client.GetWorld("w"), FailsWith(Code::kFailedPrecondition, "is not running"));
  const rlimit room{RLIM_INFINITY, RLIM_INFINITY};
  ASSERT_EQ(prlimit(server.pid(), RLIMIT_FSIZE, &room, nullptr), 0);
  while (!client.GetWorld("w").ok()) std::this_thread::yield();
  EXPECT_EQ(client.GetWorld("w").value().agent_count(), 3);
}

TEST(Stopping, DropsATickThatWouldTakeMinutesAndKeepsItsBatch) {
  StoredServer server({"--threads", "1"});
  v1::Scenario scenario = Field(0);
  v1::Obstacle& fence = *scenario.add_obstacles();
  fence.set_id(1);
  for (int i = 0; i < 10'000; ++i) {
    v1::Vec2& point = *fence.mutable_polyline()->add_points();
    point.set_x(static_cast<float>(i));
    point.set_y(static_cast<float>(i % 2));
  }
  ASSERT_OK(server.Start().LoadScenario("w", scenario));
  v1::CommandBatch giants = Spawns(0, 100'000);
  for (v1::Command& command : *giants.mutable_commands()) command.mutable_spawn()->set_radius(1e5);
  ASSERT_OK(server.client.Submit("w", giants));
  EXPECT_FALSE(server.client.WithTimeout(std::chrono::milliseconds(200)).Step("w").ok());
  EXPECT_EQ(server.Stop().status, 0);
  EXPECT_EQ(server.Start().GetWorld("w").value().tick(), 0);
  EXPECT_THAT(server.client.Submit("w", Spawns(0, 1)), FailsWith(Code::kAlreadyExists, "id is 1"));
}

TEST(Recovery, ShowsEveryDurableBatchThatWasShownBeforeTheCrash) {
  StoredServer server;
  server.Start();
  ASSERT_OK(server.client.CreateWorld("slow", Json<v1::WorldConfig>(R"({"tick_rate": 2})")));
  ASSERT_OK(server.client.Submit("slow", Durable(SpawnAt(1, 0))));
  EXPECT_THAT(server.Restart(SIGKILL).ListAgents("slow").value(), SizeIs(1));

  ASSERT_OK(server.client.CreateWorld("fast"));
  v1::CommandBatch later = Durable(SpawnAt(1, 0));
  later.set_tick(server.client.GetWorld("fast").value().tick() + 20);
  ASSERT_OK(server.client.Submit("fast", later));
  EXPECT_THAT(server.Restart(SIGKILL).ListAgents("fast").value(), SizeIs(1));

  ASSERT_OK(server.client.LoadScenario("manual", Field(0)));
  ASSERT_OK(server.client.Submit("manual", Durable(SpawnAt(1, 0))));
  ASSERT_OK(server.client.Step("manual"));
  EXPECT_THAT(server.Restart(SIGKILL).ListAgents("manual").value(), SizeIs(1));
}

TEST(Health, IsFoundWithAProxyAndTwoSecretsInTheEnvironment) {
  const Folder folder;
  const std::string secrets =
      absl::StrCat("THRONG_TOKEN_SECRET_FILE=", folder.Write("new", kSecret), ",",
                   folder.Write("old", std::string(40, 'x')));
  const std::string programs = THRONG_BIN_DIR;
  Process server({"env", secrets, programs + "/throng", "serve", "--listen", "127.0.0.1:0"});
  const std::string address = server.AwaitLine("listening on ");
  Relay proxy(address);
  proxy.SetDown(true);
  for (const char* command : {"health", "worlds"}) {
    const Finished finished =
        Execute({"env", "-u", "no_proxy", secrets, "https_proxy=http://" + proxy.address(),
                 programs + "/throngctl", command, "--server", address});
    EXPECT_EQ(finished.status, 0) << finished.err;
  }
}

}  // namespace
}  // namespace throng::testing
