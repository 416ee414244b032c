// What a frame says of the inputs in it, which prediction relies on.

#include <random>

#include "support/raw_websocket.h"
#include "support/token_server.h"

namespace throng::testing {
namespace {

class InputOrder : public TokenServer {
 protected:
  void Open(const std::string& world) {
    socket_.emplace(server_->websocket_address());
    socket_->Upgrade("/v1/worlds/" + world + "/join");
    socket_->Send(R"({"open": {"token": ")" + Token(proto::Role::kAuthority) + "\"}}");
  }

  // The batch puts agent 1 at x = `sequence`, so that a frame shows which it includes.
  void Send(int sequence, const std::string& more = "") {
    socket_->Send(
        absl::StrFormat(R"({"request_id": %d, "commands": {"client_id": "c", "sequence": %d,
        "commands": [{"teleport": {"id": 1, "position": {"x": %d}}}] %s}})",
                        sequence, sequence, sequence, more));
  }

  v1::Frame AfterAStep() {
    EXPECT_OK(client_.Step("w"));
    return socket_->Next().frame();
  }

  std::optional<RawWebSocket> socket_;
};

TEST_F(InputOrder, AnswersComeBeforeTheFramesThatShowThemWhichNameTheHighest) {
  ASSERT_OK(client_.LoadScenario("w2", Json<v1::Scenario>(R"({"world": {"tick_rate": 10},
      "agents": [{"id": 1, "position": {}, "radius": 0.4}]})")));
  Open("w2");
  std::mt19937 random(1);
  int sent = 0;
  uint64_t answered = 0;
  for (int round = 0; round < 150; ++round) {
    for (int burst = 1 + static_cast<int>(random() % 6); burst > 0; --burst) Send(++sent);
    for (uint64_t shown = 0; shown < static_cast<uint64_t>(sent);) {
      clock_->Advance(std::chrono::milliseconds(100));
      v1::JoinResponse response = socket_->Next();
      for (; !response.has_frame(); response = socket_->Next()) {
        ASSERT_TRUE(response.has_command_result());
        ASSERT_EQ(response.request_id(), ++answered);
      }
      shown = response.frame().input_sequence();
      ASSERT_EQ(response.frame().agents().x(0), shown);
      ASSERT_LE(shown, answered);
    }
  }
}

TEST_F(InputOrder, OnlyTheStreamsOwnBatchesCountAndOnlyOnceTheyShow) {
  Open("w");
  EXPECT_EQ(socket_->Next().frame().input_sequence(), 0);
  Send(3);
  ASSERT_TRUE(socket_->Next().has_command_result());
  socket_->Send(R"({"view": {}})");
  EXPECT_EQ(socket_->Next().frame().input_sequence(), 0);
  EXPECT_EQ(AfterAStep().input_sequence(), 3);

  Send(4, R"(, "tick": 0)");
  ASSERT_TRUE(socket_->Next().has_error());
  ASSERT_OK(client_.Submit("w", BatchOf("", R"("client_id": "d", "sequence": 9)")));
  const auto other = Join();
  EXPECT_EQ(AfterAStep().input_sequence(), 3);
  EXPECT_EQ(Until(2, *other).input_sequence(), 0);

  // A new stream learns of what an old one sent by sending it again.
  Open("w");
  socket_->Next();
  Send(3);
  EXPECT_TRUE(socket_->Next().command_result().duplicate());
  EXPECT_EQ(AfterAStep().input_sequence(), 3);
}

TEST_F(InputOrder, FramesHaveTheServersTimeAndTheFirstHasTheTickRate) {
  const auto now = [] { return absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()); };
  Open("w");
  EXPECT_EQ(socket_->Next().frame().tick_rate(), client_.GetWorld("w")->config().tick_rate());
  const double before = now();
  const v1::Frame frame = AfterAStep();
  EXPECT_GE(frame.server_time(), before);
  EXPECT_LE(frame.server_time(), now());
  EXPECT_EQ(frame.tick_rate(), 0);
}

}  // namespace
}  // namespace throng::testing
