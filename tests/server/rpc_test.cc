// The server as a client in any language meets it: bare stubs and default settings.

#include "grpcpp/create_channel.h"
#include "support/live_server.h"
#include "throng/v1/simulation_service.grpc.pb.h"
#include "throng/v1/world_service.grpc.pb.h"

namespace throng::testing {
namespace {

class BareStubs : public LiveServer {
 protected:
  using RawCall = std::unique_ptr<grpc::ClientReader<grpc::ByteBuffer>>;

  // Sends one message to a service that has no stub here.
  RawCall StartRaw(const char* method, const std::string& request) {
    const grpc::Slice slice(request);
    return RawCall(grpc::internal::ClientReaderFactory<grpc::ByteBuffer>::Create(
        channel_.get(), {method, grpc::internal::RpcMethod::SERVER_STREAMING}, &context_,
        grpc::ByteBuffer(&slice, 1)));
  }

  static std::string NextReply(const RawCall& call) {
    grpc::ByteBuffer reply;
    grpc::Slice bytes;
    EXPECT_TRUE(call->Read(&reply) && reply.DumpToSingleSlice(&bytes).ok());
    return {bytes.begin(), bytes.end()};
  }

  std::string CallRaw(const char* method, const std::string& request) {
    return NextReply(StartRaw(method, request));
  }

  const std::shared_ptr<grpc::Channel> channel_ =
      grpc::CreateChannel(server_->address(), grpc::InsecureChannelCredentials());
  const std::unique_ptr<v1::SimulationService::Stub> simulation_ =
      v1::SimulationService::NewStub(channel_);
  const std::unique_ptr<v1::WorldService::Stub> worlds_ = v1::WorldService::NewStub(channel_);
  grpc::ClientContext context_;
};

TEST_F(BareStubs, ReadAFrameOfAMillionAgents) {
  ASSERT_OK(client_.LoadScenario("w", Field(1'000'000)));
  ASSERT_OK(client_.Step("w"));
  const auto reader = simulation_->Watch(&context_, Json<v1::WatchRequest>(R"({"world": "w"})"));
  std::vector<bool> seen(1'000'001);
  for (v1::WatchResponse response; !response.frame().last_chunk();) {
    ASSERT_TRUE(reader->Read(&response));
    ASSERT_LE(response.ByteSizeLong(), 1 << 20);
    const v1::AgentColumns& agents = response.frame().agents();
    for (int i = 0; i < agents.ids_size(); ++i) {
      ASSERT_EQ(agents.x(i) + 1000 * agents.y(i) + 1, agents.ids(i));
      seen[agents.ids(i)] = true;
    }
  }
  EXPECT_EQ(std::count(seen.begin(), seen.end(), true), 1'000'000);
  context_.TryCancel();
}

TEST_F(BareStubs, MustOpenAJoinFirst) {
  const auto stream = simulation_->Join(&context_);
  stream->Write(Json<v1::JoinRequest>(R"({"acknowledge": 1})"));
  for (v1::JoinResponse response; stream->Read(&response);) EXPECT_TRUE(response.has_end());
  EXPECT_THAT(stream->Finish().error_message(), HasSubstr("must be an open"));
}

TEST_F(BareStubs, HearWhyAJoinEndsInItsLastMessageToo) {
  const auto stream = simulation_->Join(&context_);
  stream->Write(Json<v1::JoinRequest>(R"({"open": {"world": "w"}})"));
  v1::JoinResponse last;
  ASSERT_TRUE(stream->Read(&last));
  EXPECT_THAT(last.end().message(), HasSubstr("no such world"));
  EXPECT_EQ(stream->Finish().error_message(), last.end().message());
}

TEST_F(BareStubs, GetFramesAfterTheyStopSending) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  const auto stream = simulation_->Join(&context_);
  stream->WriteLast(Json<v1::JoinRequest>(R"({"open": {"world": "w"}})"), {});
  v1::JoinResponse response;
  ASSERT_TRUE(stream->Read(&response));
  ASSERT_OK(client_.Step("w"));
  ASSERT_TRUE(stream->Read(&response));
  EXPECT_EQ(response.frame().tick(), 1);
  context_.TryCancel();
}

TEST_F(BareStubs, AHeaderForAnotherWorldIsRefused) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  context_.AddMetadata("x-throng-world", "other");
  v1::StepResponse response;
  EXPECT_THAT(simulation_->Step(&context_, Json<v1::StepRequest>(R"({"world": "w"})"), &response)
                  .error_message(),
              HasSubstr("header is \"other\""));
}

TEST_F(BareStubs, AnUploadThatIsBrokenOffMakesNoWorld) {
  v1::LoadScenarioResponse response;
  const auto writer = worlds_->LoadScenario(&context_, &response);
  writer->WriteLast(Json<v1::LoadScenarioRequest>(R"({"world": "w", "more": true})"), {});
  EXPECT_THAT(writer->Finish().error_message(), HasSubstr("more is set"));
  EXPECT_THAT(client_.ListWorlds()->worlds(), IsEmpty());
}

TEST_F(BareStubs, PageThroughWorlds) {
  for (const char* name : {"a", "b", "c"}) ASSERT_OK(client_.LoadScenario(name, Field(0)));
  v1::ListWorldsResponse page;
  ASSERT_TRUE(
      worlds_
          ->ListWorlds(&context_,
                       Json<v1::ListWorldsRequest>(R"({"page_size": 1, "page_token": "b"})"), &page)
          .ok());
  ASSERT_THAT(page.worlds(), SizeIs(1));
  EXPECT_EQ(page.worlds(0).name(), "b");
  EXPECT_EQ(page.next_page_token(), "c");
}

TEST_F(BareStubs, FindTheServerHealthy) {
  EXPECT_EQ(CallRaw("/grpc.health.v1.Health/Check", ""), "\x08\x01");  // status: SERVING
}

TEST_F(BareStubs, WatchTheHealthOfAService) {
  const RawCall call = StartRaw("/grpc.health.v1.Health/Watch", "\x0A\x16throng.v1.WorldService");
  EXPECT_EQ(NextReply(call), "\x08\x01");
  server_->Drain();
  EXPECT_EQ(NextReply(call), "\x08\x02");  // NOT_SERVING
  EXPECT_OK(server_->Stop());
  EXPECT_FALSE(call->Finish().ok());
}

TEST_F(BareStubs, FindNoHealthOfAnUnknownService) {
  EXPECT_EQ(StartRaw("/grpc.health.v1.Health/Check", "\x0A\x01?")->Finish().error_code(),
            grpc::StatusCode::NOT_FOUND);
}

TEST_F(BareStubs, WatchAnUnknownService) {
  EXPECT_EQ(CallRaw("/grpc.health.v1.Health/Watch", "\x0A\x01?"), "\x08\x03");  // SERVICE_UNKNOWN
}

TEST_F(BareStubs, AreToldOfAMethodThatTheServerLacks) {
  EXPECT_EQ(StartRaw("/throng.v1.WorldService/Nothing", "")->Finish().error_code(),
            grpc::StatusCode::UNIMPLEMENTED);
}

TEST_F(BareStubs, AreToldOfARequestThatDoesNotParse) {
  EXPECT_FALSE(StartRaw("/throng.v1.WorldService/GetWorld", "\xFF")->Finish().ok());
  EXPECT_THAT(client_.GetWorld("w"), FailsWith(Code::kNotFound, "w"));
}

TEST(EventLoops, ShareTheCallsOfAServerWithManyThreads) {
  server::SetLogLevel("off");
  const auto server =
      server::Server::Listen({.listen = "127.0.0.1:0", .environment = {.threads = 6}}).value();
  ASSERT_OK(server->Recover());
  const client::Client client(server->address());
  ASSERT_OK(client.LoadScenario("w", FlyBy()));
  std::vector<std::unique_ptr<client::Session>> sessions(9);
  for (auto& session : sessions)
    session = client.WithOwnConnection().Join(Json<v1::Open>(R"({"world": "w"})")).value();
  ASSERT_OK(client.Step("w"));
  for (const auto& session : sessions) {
    for (const uint64_t tick : {0, 1})
      EXPECT_EQ(session->NextFrame(std::chrono::minutes(2)).value()->tick(), tick);
  }
  EXPECT_OK(server->Stop());
}

TEST_F(BareStubs, FindTheServicesByReflection) {
  const std::string list_services = "\x3A\x01*";
  EXPECT_THAT(
      CallRaw("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", list_services),
      AllOf(HasSubstr("throng.v1.WorldService"), HasSubstr("throng.v1.SimulationService")));
}

TEST_F(BareStubs, CannotStartThreadsWithoutLimitByReflection) {
  using Stream = grpc::ClientReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;
  const grpc::Slice list_services(std::string("\x3A\x01*"));
  std::deque<grpc::ClientContext> contexts(400);
  std::vector<std::unique_ptr<Stream>> streams;
  size_t answered = 0;
  for (grpc::ClientContext& context : contexts) {
    Stream& stream = *streams.emplace_back(
        grpc::internal::ClientReaderWriterFactory<grpc::ByteBuffer, grpc::ByteBuffer>::Create(
            channel_.get(),
            {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
             grpc::internal::RpcMethod::BIDI_STREAMING},
            &context));
    grpc::ByteBuffer reply;
    if (!stream.Write(grpc::ByteBuffer(&list_services, 1)) || !stream.Read(&reply)) break;
    ++answered;
  }
  ASSERT_THAT(answered, AllOf(::testing::Gt(256), ::testing::Lt(contexts.size())));
  EXPECT_EQ(streams.back()->Finish().error_code(), grpc::StatusCode::RESOURCE_EXHAUSTED);
  EXPECT_OK(client_.CreateWorld("w"));
  for (grpc::ClientContext& context : contexts) context.TryCancel();
}

}  // namespace
}  // namespace throng::testing
