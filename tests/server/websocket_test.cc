// What is particular to WebSocket. The role table and the conformance list cover the rest.

#include "support/raw_websocket.h"
#include "support/token_server.h"
#include "throng/proto/errors.h"

namespace throng::testing {
namespace {

using proto::Role;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class WebSockets : public TokenServer {
 protected:
  std::unique_ptr<RawWebSocket> Upgraded(const std::string& target = kTarget) {
    auto socket = std::make_unique<RawWebSocket>(server_->websocket_address());
    EXPECT_THAT(socket->Upgrade(target), StartsWith("HTTP/1.1 101"));
    return socket;
  }

  std::unique_ptr<RawWebSocket> Opened(Role role, const std::string& more = "") {
    std::unique_ptr<RawWebSocket> socket = Upgraded();
    socket->Send(OpenWith(Token(role), more));
    EXPECT_TRUE(socket->Next().frame().first());
    return socket;
  }

  std::string ResponseTo(const std::string& target, const std::string& headers = "") {
    return RawWebSocket(server_->websocket_address()).Upgrade(target, headers);
  }

  // The last message, which the close frame must repeat.
  static absl::Status EndOf(const RawWebSocket& socket) {
    const v1::Error end = socket.Next(v1::JoinResponse::kEnd).end();
    const RawWebSocket::Message close = socket.NextMessage().value();
    EXPECT_EQ(close.opcode, RawWebSocket::kClose);
    EXPECT_EQ(close.close_code(), 4000 + end.code());
    EXPECT_EQ(close.payload.substr(2), end.message().substr(0, 123));
    return proto::ToStatus(end);
  }
};

TEST_F(LiveServer, WebSocketIsOffUnlessAskedFor) { EXPECT_EQ(server_->websocket_address(), ""); }

TEST(WebSocketSettings, AreCheckedAtTheStart) {
  EXPECT_THAT(server::Server::Listen({.listen = "127.0.0.1:0", .websocket_listen = "0.0.0.0:0"}),
              FailsWith(Code::kInvalidArgument, "nothing says who may call"));
  for (const char* origin : {"game.example", "https://game.example/", "https://*.example", ""}) {
    EXPECT_THAT(server::Server::Listen({.listen = "127.0.0.1:0", .websocket_origins = {origin}}),
                FailsWith(Code::kInvalidArgument, "websocket-origins has"))
        << origin;
  }
  EXPECT_THAT(client::Client("127.0.0.1:0", {.websocket = "127.0.0.1:0"}).Join({}),
              FailsWith(Code::kInvalidArgument, "ws://HOST:PORT"));
}

TEST_F(WebSockets, APlayerSteersWithMessagesThatComeInFragments) {
  const auto socket = Opened(Role::kPlayer);
  const std::string bytes = Json<v1::JoinRequest>(R"({"request_id": 5, "commands": {"commands": [
      {"steer": {"ids": [1], "velocities": [0, 3]}}]}})")
                                .SerializeAsString();
  socket->SendFrame(RawWebSocket::kBinary, bytes.substr(0, 4), /*last=*/false);
  socket->SendFrame(RawWebSocket::kContinuation, bytes.substr(4));
  const v1::JoinResponse answer = socket->Next();
  EXPECT_EQ(answer.request_id(), 5);
  EXPECT_TRUE(answer.has_command_result());
  ASSERT_OK(client_.Step("w"));
  EXPECT_GT(socket->Next().frame().agents().y(0), 0);
}

TEST_F(WebSockets, OnlyPagesOfTheAllowedOriginsConnect) {
  const auto from = [&](const std::string& origin) {
    return ResponseTo(kTarget, "Origin: " + origin + "\r\n");
  };
  EXPECT_THAT(from("http://localhost:8000"), StartsWith("HTTP/1.1 403"));
  Start({}, {.websocket_origins = {"https://Game.example:443", "http://localhost:*"}});
  for (const char* origin : {"https://game.example", "http://localhost", "http://localhost:8000"})
    EXPECT_THAT(from(origin), StartsWith("HTTP/1.1 101")) << origin;
  for (const char* origin : {"http://game.example", "https://game.example:8", "null",
                             "https://game.example.org", "http://localhost.example:8000"}) {
    EXPECT_THAT(from(origin), AllOf(StartsWith("HTTP/1.1 403"), HasSubstr(origin),
                                    HasSubstr("--websocket-origins")));
  }
  Start({}, {.websocket_origins = {"*"}});
  EXPECT_THAT(from("null"), StartsWith("HTTP/1.1 101"));
}

TEST_F(WebSockets, OtherRequestsGetAnHttpErrorThatSaysWhy) {
  for (const char* target : {"/", "/v1/worlds//join", "/v1/worlds/w/join?token=hush"}) {
    EXPECT_THAT(ResponseTo(target),
                AllOf(StartsWith("HTTP/1.1 404"), HasSubstr("Open.token"), Not(HasSubstr("hush"))));
  }
  EXPECT_THAT(ResponseTo(kTarget, "Cookie: " + std::string(40'000, 'x') + "\r\n"),
              AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("header limit")));
  for (const auto& [request, why] :
       {std::pair("GET /v1/worlds/w/join HTTP/1.1\r\n\r\n", "only for WebSocket"),
        {"\x16\x03\x01 hello\r\n\r\n", "bad HTTP"}}) {
    const RawWebSocket socket(server_->websocket_address());
    socket.SendBytes(request);
    EXPECT_THAT(socket.Rest(), AllOf(StartsWith("HTTP/1.1 400"), HasSubstr(why)));
  }
}

TEST_F(WebSockets, ABadOpenEndsTheStreamWithItsReason) {
  const auto end_after = [&](const std::string& request) {
    const auto socket = Upgraded();
    socket->Send(request);
    return EndOf(*socket);
  };
  EXPECT_THAT(end_after(OpenWith("")), FailsWith(Code::kUnauthenticated, "Open.token"));
  EXPECT_THAT(end_after(R"({"commands": {}})"),
              FailsWith(Code::kInvalidArgument, "must be an open"));
  EXPECT_THAT(end_after(OpenWith(Token(Role::kAdmin), R"(, "world": "w2")")),
              FailsWith(Code::kInvalidArgument, "the world in the address is \"w\""));
  EXPECT_THAT(end_after(OpenWith(std::string(70'000, 'x'))),
              FailsWith(Code::kResourceExhausted, "65536 bytes, which is the most for an open"));
}

TEST_F(WebSockets, ATextOrMalformedMessageEndsTheStreamWithItsReason) {
  for (const bool opened : {false, true}) {
    const auto text = opened ? Opened(Role::kPlayer) : Upgraded();
    text->SendFrame(RawWebSocket::kText, "{}");
    EXPECT_THAT(EndOf(*text), FailsWith(Code::kInvalidArgument, "must be binary"));
    const auto garbled = opened ? Opened(Role::kPlayer) : Upgraded();
    garbled->SendFrame(RawWebSocket::kBinary, "\xFF\xFF\xFF");
    EXPECT_THAT(EndOf(*garbled), FailsWith(Code::kInvalidArgument, "not a throng.v1.JoinRequest"));
  }
  const auto unmasked = Opened(Role::kPlayer);
  unmasked->SendBytes("\x82\x01x");
  constexpr int kProtocolError = 1002;
  EXPECT_EQ(unmasked->NextMessage().value().close_code(), kProtocolError);
}

TEST_F(WebSockets, AMessageIsRefusedAsSoonAsItIsTooLargeForItsSender) {
  Start({.max_message_bytes = 5000, .max_guest_bytes = 100});
  for (const auto& [role, why] : {std::pair(Role::kPlayer, "100 bytes, which is max_guest_bytes"),
                                  {Role::kAuthority, "5000 bytes, which is max_message_bytes"}}) {
    const auto socket = Opened(role);
    socket->SendFrame(RawWebSocket::kBinary, std::string(5001, 'x'), /*last=*/false);
    EXPECT_THAT(EndOf(*socket), FailsWith(Code::kResourceExhausted, why));
  }
}

TEST_F(WebSockets, ASocketThatStaysSilentIsClosed) {
  Start({}, {.keepalive_seconds = 1});
  const RawWebSocket mute(server_->websocket_address());
  const auto unopened = Upgraded();
  const auto frozen = Opened(Role::kPlayer);
  EXPECT_THAT(EndOf(*unopened), FailsWith(Code::kDeadlineExceeded, "no open came within 1 s"));
  EXPECT_EQ(mute.Rest(), "");
  EXPECT_EQ(frozen->NextMessage(), std::nullopt);
}

TEST_F(WebSockets, StreamsOfBothTransportsShareOneQuotaAndFreeIt) {
  Start({.max_player_streams = 1});
  const auto presence = Join(R"({"world": "w", "presence": true})");
  auto socket = Opened(Role::kPlayer);
  const client::Client player = client_.WithToken(Token(Role::kPlayer));
  const auto open = Json<v1::JoinRequest>(OpenWith("", R"(, "world": "w")")).open();
  EXPECT_THAT(player.Join(open), FailsWith(Code::kResourceExhausted, "max_player_streams is 1"));
  socket.reset();
  for (int changes = 0; changes < 2;) changes += Next(*presence).presence().changes_size();
  EXPECT_OK(player.Join(open));
}

TEST_F(WebSockets, AReaderThatHasStoppedSkipsStatesAndHoldsUpNobody) {
  v1::Scenario crowd = Json<v1::Scenario>(R"({"world": {"manual_step": true}})");
  for (int id = 1; id <= 20'000; ++id) {
    v1::Agent& agent = *crowd.add_agents();
    agent.set_id(id);
    agent.set_radius(0.4F);
    agent.mutable_position()->set_x(2.0F * id);
  }
  ASSERT_OK(client_.LoadScenario("wide", crowd));
  const auto stopped = Upgraded("/v1/worlds/wide/join");
  stopped->Send(R"({"open": {"token": ")" + Token(Role::kViewer) + "\"}}");
  uint64_t tick = stopped->Next().frame().tick();
  const auto prompt = Join(R"({"world": "wide", "view": {"omit_agents": true}})");
  // Their 36 MB are far more than a socket buffers.
  constexpr uint64_t kTicks = 100;
  for (uint64_t step = 1; step <= kTicks; ++step) Until(client_.Step("wide")->tick(), *prompt);
  uint64_t frames = 0;
  while (tick < kTicks) {
    const v1::Frame chunk = stopped->Next().frame();
    ASSERT_EQ(chunk.events_after(), chunk.first() ? 0 : tick);
    if (chunk.last_chunk()) tick = chunk.tick();
    frames += chunk.last_chunk();
  }
  EXPECT_LT(frames, kTicks / 2);
}

TEST_F(WebSockets, AServerThatStopsSaysSo) {
  const auto socket = Opened(Role::kPlayer);
  const auto unopened = Upgraded();
  ASSERT_OK(server_->Stop());
  EXPECT_THAT(EndOf(*socket), FailsWith(Code::kUnavailable, "shutting down"));
  EXPECT_EQ(unopened->NextMessage(), std::nullopt);
}

}  // namespace
}  // namespace throng::testing
