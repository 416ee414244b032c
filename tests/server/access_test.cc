// What a token's holder may learn and use up, when its streams end, and mutual TLS.

#include <atomic>

#include "absl/strings/str_replace.h"
#include "support/tls_server.h"

namespace throng::testing {
namespace {

using client::Client;
using Access = TlsServer;

TEST_F(Access, APlayerLearnsOfNothingBeyondItsRadiusOrItsWorlds) {
  Start();
  const Client player = As("player");
  EXPECT_THAT(player.ListWorlds()->worlds(), SizeIs(1));
  const auto nearest =
      Json<v1::QueryBatch>(R"({"queries": [{"nearest": {"point": {"x": 9}, "count": 5}}]})");
  EXPECT_THAT(player.Query("w", nearest)->results(0).hits(), IsEmpty());

  const auto session = player.Join(Json<v1::Open>(kPlayerView)).value();
  for (const auto& [x, seen] : {std::pair(10.3, 2), {10.6, 1}}) {
    ASSERT_OK(admin_.Submit(
        "w", BatchOf(absl::StrFormat(R"({"teleport": {"id": 2, "position": {"x": %g}}})", x))));
    EXPECT_EQ(Until(admin_.Step("w")->tick(), *session).agent_count(), seen);
  }
}

TEST_F(Access, AViewersAnswerInChunksHasALimit) {
  Start();
  ASSERT_OK(admin_.LoadScenario("new", Field(1000)));
  v1::QueryBatch batch;
  for (int i = 0; i < 140; ++i)
    *batch.add_queries() = Json<v1::Query>(R"({"nearest": {"point": {}, "count": 1000}})");
  const auto hits = [&](const Client& caller) {
    const v1::QueryBatchResult answer = caller.Query("new", batch).value();
    int total = 0;
    for (const v1::QueryResult& result : answer.results()) total += result.hits_size();
    return total;
  };
  EXPECT_EQ(hits(As("viewer")), 131'072);
  EXPECT_EQ(hits(As("authority")), 140'000);
}

TEST_F(Access, APlayerCanNeitherPoseAsAnotherClientNorMakeTheWorldForgetOne) {
  Start({.max_remembered_clients = 20});
  const auto from = [](const std::string& id) {
    return BatchOf("", R"("sequence": 1, "client_id": ")" + id + "\"");
  };
  const Client player = As("player");
  ASSERT_OK(player.Submit("w", from("backend")));
  EXPECT_FALSE(admin_.Submit("w", from("backend"))->duplicate());
  EXPECT_TRUE(player.Submit("w", from("backend"))->duplicate());
  const Client other =
      client_.WithToken(Signed(absl::StrReplaceAll(ClaimsOf("player"), {{"[1, ", "["}})));
  ASSERT_OK(other.Submit("w", from("own")));
  for (int id = 0; id < 40; ++id) ASSERT_OK(player.Submit("w", from(std::to_string(id))));
  EXPECT_TRUE(other.Submit("w", from("own"))->duplicate());
  EXPECT_TRUE(admin_.Submit("w", from("backend"))->duplicate());
}

TEST_F(Access, APlayerHasOneAllowanceOverAllItsConnections) {
  Start({.max_player_requests_per_second = 5, .max_player_streams = 1});
  const auto only = As("player").Join(Json<v1::Open>(kPlayerView)).value();
  const Client again = As("player").WithOwnConnection();
  EXPECT_THAT(again.Join(Json<v1::Open>(kPlayerView)),
              FailsWith(Code::kResourceExhausted, "max_player_streams is 1"));
  for (int i = 0; i < 4; ++i) ASSERT_OK(again.Submit("w", {}));
  EXPECT_THAT(only->Submit({}).get(),
              FailsWith(Code::kResourceExhausted, "max_player_requests_per_second is 5"));
  EXPECT_OK(admin_.Submit("w", {}));
}

TEST_F(Access, PlayersAndViewersCannotFillAWorldsQueueOrTheServersStreams) {
  Start({.max_queued_commands = 8, .max_viewer_streams = 1, .max_guest_bytes = 100});
  const auto exhausted = [](const char* text) { return FailsWith(Code::kResourceExhausted, text); };
  const Client player = As("player");
  EXPECT_THAT(player.Submit("w", BatchOf("", R"("client_id": ")" + std::string(100, 'x') + "\"")),
              exhausted("max_guest_bytes is 100"));
  EXPECT_THAT(player.ListAgents("w", std::vector<uint64_t>(100, 1)),
              exhausted("max_guest_bytes is 100"));
  for (int i = 0; i < 4; ++i) ASSERT_OK(player.Submit("w", {}));
  EXPECT_THAT(player.Submit("w", {}), exhausted("half of max_queued_commands"));
  EXPECT_OK(admin_.Submit("w", {}));
  ASSERT_OK(admin_.Step("w"));
  EXPECT_OK(player.Submit("w", {}));

  const auto only = As("viewer").Join(Json<v1::Open>(kPlayerView)).value();
  EXPECT_THAT(As("viewer").Join(Json<v1::Open>(kPlayerView)), exhausted("max_viewer_streams is 1"));
}

TEST_F(Access, AStreamEndsWhenItsTokenExpiresAndASessionGoesOnWithTheNext) {
  Start();
  const std::string brief = Signed(ClaimsOf("viewer", 3));
  std::atomic<int> asked = 0;
  const Client renewing(server_->address(),
                        {.tls = client::Tls{folder_.Read("server.crt")}, .token = [&] {
                           return asked++ == 0 ? brief : Signed(ClaimsOf("viewer"));
                         }});
  const auto renewed = renewing.Join(Json<v1::Open>(kPlayerView)).value();
  const auto ending = client_.WithToken(brief).Join(Json<v1::Open>(kPlayerView)).value();
  Next(*ending);
  EXPECT_THAT(ending->NextFrame(std::chrono::minutes(1)),
              FailsWith(Code::kUnauthenticated, "expired"));
  Next(*renewed);
  EXPECT_TRUE(Next(*renewed).first());
}

TEST_F(Access, MutualTlsAdmitsOnlyCertificatesOfItsAuthority) {
  Start({}, folder_.Path("backend.crt"));
  const auto reach = [&](std::optional<client::Tls> tls) {
    const std::string url = (tls ? "wss://" : "ws://") + server_->websocket_address();
    const Client client(server_->address(), {.tls = tls, .websocket = url});
    const Code joined = client.WithToken(Signed(ClaimsOf("viewer")))
                            .Join(Json<v1::Open>(kPlayerView))
                            .status()
                            .code();
    EXPECT_EQ(client.CheckHealth().code(), joined);
    return joined;
  };
  const std::string authority = folder_.Read("server.crt");
  EXPECT_EQ(reach({{authority, folder_.Read("backend.crt"), folder_.Read("backend.key")}}),
            Code::kOk);
  EXPECT_EQ(reach(std::nullopt), Code::kUnavailable);
  EXPECT_EQ(reach({{authority}}), Code::kUnavailable);
  EXPECT_EQ(reach({{authority, authority, folder_.Read("server.key")}}), Code::kUnavailable);
  EXPECT_EQ(reach({{folder_.Read("backend.crt"), folder_.Read("backend.crt"),
                    folder_.Read("backend.key")}}),
            Code::kUnavailable);
}

}  // namespace
}  // namespace throng::testing
