// The server as a client in any language meets it: bare stubs and default settings.

#include "grpcpp/create_channel.h"
#include "support/live_server.h"
#include "throng/v1/simulation_service.grpc.pb.h"
#include "throng/v1/world_service.grpc.pb.h"

namespace throng::testing {
namespace {

class BareStubs : public LiveServer {
 protected:
  // Sends one message to a service that has no stub here, and returns the first reply.
  std::string CallRaw(const char* method, const std::string& request) {
    using Bytes = grpc::ByteBuffer;
    const std::unique_ptr<grpc::ClientReader<Bytes>> call([&] {
      const grpc::Slice slice(request);
      return grpc::internal::ClientReaderFactory<Bytes>::Create(
          channel_.get(), {method, grpc::internal::RpcMethod::SERVER_STREAMING}, &context_,
          Bytes(&slice, 1));
    }());
    Bytes reply;
    grpc::Slice bytes;
    EXPECT_TRUE(call->Read(&reply) && reply.DumpToSingleSlice(&bytes).ok());
    return {bytes.begin(), bytes.end()};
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

TEST_F(BareStubs, FindTheServicesByReflection) {
  const std::string list_services = "\x3A\x01*";
  EXPECT_THAT(
      CallRaw("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", list_services),
      AllOf(HasSubstr("throng.v1.WorldService"), HasSubstr("throng.v1.SimulationService")));
}

}  // namespace
}  // namespace throng::testing
