// Sessions on connections that stall and break.

#include <malloc.h>

#include "support/live_server.h"
#include "support/relay.h"

#ifdef __SANITIZE_ADDRESS__
extern "C" size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace throng::testing {
namespace {

constexpr std::chrono::minutes kPatience{1};

size_t HeapInUse() {
#ifdef __SANITIZE_ADDRESS__
  return __sanitizer_get_current_allocated_bytes();
#else
  return mallinfo2().uordblks + mallinfo2().hblkhd;
#endif
}

class Sessions : public LiveServer {
 protected:
  void Start(const v1::Scenario& scenario, const client::SessionOptions& options = {},
             const client::ClientOptions& client_options = {}) {
    ASSERT_OK(client_.LoadScenario("w", scenario));
    relay_.emplace(server_->address());
    session_ = client::Client(relay_->address(), client_options)
                   .Join(Json<v1::Open>(R"({"world": "w"})"), options)
                   .value();
    Next(*session_);
  }

  // Steps the world while the session cannot reach it.
  void StepUnseen(int ticks) {
    relay_->SetDown(true);
    ASSERT_OK(client_.Step("w", ticks));
    relay_->SetDown(false);
  }

  std::optional<Relay> relay_;
  std::unique_ptr<client::Session> session_;
};

TEST_F(Sessions, ResumeWithTheEventsThatTheyMissed) {
  Start(FlyBy());
  StepUnseen(15);
  const v1::Frame frame = Next(*session_);
  EXPECT_THAT(frame.events(), AreFlyByEvents());
  EXPECT_EQ(frame.sequence(), 2);
  EXPECT_EQ(session_->reconnects(), 1);
}

TEST_F(Sessions, ResendABatchWhoseAnswerWasLostAndItAppliesOnce) {
  Start(Field(0));
  relay_->DropReplies();
  auto answer = session_->Submit(BatchOf(SpawnAt(1, 0)));
  while (client_.GetWorld("w")->agent_count() == 0) ASSERT_OK(client_.Step("w"));
  relay_->Cut();
  EXPECT_TRUE(answer.get().value().duplicate());
}

TEST_F(Sessions, ApplyThousandsOfBatchesOnceAndInOrderAcrossBreaks) {
  Start(Field(0));
  std::vector<client::Session::Answer<v1::CommandResult>> answers;
  answers.reserve(4000);
  for (int i = 0; i < 4000; ++i)
    answers.push_back(
        session_->Submit(BatchOf(i % 2 == 0 ? SpawnAt(1, 0) : R"({"despawn": {"id": 1}})")));
  for (size_t i = 0; i < answers.size(); ++i) {
    ASSERT_EQ(answers[i].get().value().skipped_total(), 0);
    if (i % 500 == 0) relay_->Cut();
  }
}

TEST_F(Sessions, FailRatherThanSkipEvents) {
  Restart({.max_history_ticks = 5});
  Start(FlyBy());
  StepUnseen(15);
  EXPECT_THAT(session_->NextFrame(kPatience), FailsWith(Code::kOutOfRange, "events after tick 0"));
}

TEST_F(Sessions, StartAfreshAfterAGapIfAskedTo) {
  Restart({.max_history_ticks = 5});
  Start(FlyBy(), {.start_afresh = true});
  StepUnseen(15);
  const v1::Frame frame = Next(*session_);
  EXPECT_TRUE(frame.first());
  EXPECT_EQ(frame.events_after(), 15);
}

TEST_F(Sessions, GiveUpInTheEndAndAnswerWhatIsWaiting) {
  Start(FlyBy(), {.reconnect_for = std::chrono::milliseconds(50)});
  relay_->SetDown(true);
  EXPECT_EQ(session_->Submit({}).get().status().code(), Code::kUnavailable);
  EXPECT_EQ(session_->NextFrame(kPatience).status().code(), Code::kUnavailable);
}

TEST_F(Sessions, FindOutThatTheServerHasGoneSilent) {
  Start(FlyBy(), {}, {.keepalive = std::chrono::seconds(1)});
  relay_->Freeze();
  EXPECT_OK(session_->Submit({}).get());
  EXPECT_EQ(session_->reconnects(), 1);
}

TEST_F(Sessions, ThatHaveGoneSilentAreDropped) {
  Restart({.max_streams = 1}, {.keepalive_seconds = 1});
  Start(FlyBy());
  relay_->Freeze();
  const auto join = [&] { return client_.Join(Json<v1::Open>(R"({"world": "w"})")).status(); };
  EXPECT_THAT(join(), FailsWith(Code::kResourceExhausted, "max_streams"));
  while (!join().ok()) ASSERT_OK(session_->NextFrame(std::chrono::milliseconds(100)));
}

TEST_F(Sessions, ThatStopReadingLeaveTheMemoryFlat) {
  Start(Field(20'000));
  const auto stalled =
      client_.WithOwnConnection().Watch(Json<v1::WatchRequest>(R"({"world": "w"})"));
  const auto run = [&](int ticks) {
    for (int i = 0; i < ticks; ++i) ASSERT_OK(client_.Step("w"));
  };
  // By then the connection's buffers are full. Each frame after that would be another 370 kB.
  run(100);
  const size_t before = HeapInUse();
  run(300);
  EXPECT_LT(HeapInUse(), before + 8'000'000);
  EXPECT_EQ(Until(400, *session_).sequence(), 4);
}

}  // namespace
}  // namespace throng::testing
