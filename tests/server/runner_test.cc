#include "host/runner.h"

#include <future>

#include "stream/subscription.h"
#include "support/fake_clock.h"
#include "support/messages.h"
#include "support/travel_steps.h"
#include "system/log.h"

namespace throng::testing {
namespace {

using server::Runner;
using std::chrono::milliseconds;

template <typename T>
using Answer = std::future<absl::StatusOr<T>>;

// Calls `start(reply)`.
template <typename T>
Answer<T> Ask(const auto& start) {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<T>>>();
  start([promise](absl::StatusOr<T> value) { promise->set_value(std::move(value)); });
  return promise->get_future();
}

class RunnerTest : public ::testing::Test {
 protected:
  // Ten ticks a second.
  void Start(bool manual, const server::ServerLimits& limits = {},
             v1::Scenario scenario = FlyBy()) {
    server::SetLogLevel("off");
    scenario.mutable_world()->set_manual_step(manual);
    std::vector<std::string> warnings;
    server::WorldInstance world =
        server::WorldInstance::Create(scenario, {.threads = 1}, warnings).value();
    const auto feed =
        std::make_shared<server::Feed>(1, server::Publication{world.timeline()}, limits);
    runner_.emplace("w", std::move(world), false, feed, nullptr, limits, clock_, pool_);
  }

  // Returns when the world has taken the batch.
  Answer<v1::CommandResult> Submit(const v1::CommandBatch& batch) {
    auto answer = Ask<v1::CommandResult>([&](auto reply) { runner_->Submit(batch, reply); });
    Ask<server::Checkpoint>([&](auto reply) { runner_->Save(reply); }).wait();
    return answer;
  }

  absl::StatusOr<uint64_t> Step(const std::string& request) {
    const auto last = Ask<Runner::Published>([&](auto reply) {
                        runner_->Step(Json<v1::StepRequest>(request), reply);
                      }).get();
    return last.ok() ? absl::StatusOr<uint64_t>((*last)->state().tick()) : last.status();
  }

  absl::Status SetPaused(bool paused) {
    return Ask<Runner::Published>([&](auto reply) { runner_->SetPaused(paused, reply); })
        .get()
        .status();
  }

  std::unique_ptr<server::Subscription> Subscribe(const v1::Open& open) {
    return server::Subscription::Open(open, views_, runner_->feed(), runner_->config()).value();
  }

  uint64_t tick() const { return runner_->feed()->Latest()->state().tick(); }
  v1::TickStats stats() const { return runner_->feed()->Latest()->stats; }

  FakeClock clock_;
  server::ThreadPool pool_{1, "test"};
  server::ViewTable views_{UINT32_MAX};
  std::optional<Runner> runner_;
};

v1::Frame NextChunk(server::Subscription& subscription) {
  v1::Frame chunk;
  EXPECT_TRUE(chunk.ParseFromString(*subscription.NextChunk().value().value().bytes));
  return chunk;
}

bool IsReady(const auto& answer) {
  return answer.wait_for(milliseconds(0)) == std::future_status::ready;
}

TEST_F(RunnerTest, TicksAtItsRateWithoutDrift) {
  Start(false);
  clock_.Advance(milliseconds(99));
  EXPECT_EQ(tick(), 0);
  for (int i = 0; i < 100; ++i) clock_.Advance(milliseconds(70));
  EXPECT_EQ(tick(), 70);
  EXPECT_EQ(stats().late_ticks(), 0);
}

TEST_F(RunnerTest, CatchesUpByABoundedNumberOfTicksAndSaysSo) {
  Start(false, {.max_catch_up_ticks = 3});
  clock_.Advance(milliseconds(10'000));
  EXPECT_EQ(tick(), 4);
  EXPECT_GE(stats().late_ticks(), 2);
  EXPECT_DOUBLE_EQ(stats().lost_seconds(), 9.6);
  clock_.Advance(milliseconds(100));
  EXPECT_EQ(tick(), 5);
}

TEST_F(RunnerTest, ARunningWorldAnswersOnceTheBatchShows) {
  Start(false);
  auto now = Submit(BatchOf(SpawnAt(3, 9)));
  auto later = Submit(BatchOf(R"({"despawn": {"id": 77}})", R"("tick": 2)"));
  auto doomed = Submit(BatchOf(SpawnAt(3, 9), R"("tick": 2)"));
  EXPECT_FALSE(IsReady(now));
  clock_.Advance(milliseconds(100));
  EXPECT_EQ(now.get()->tick(), 1);
  EXPECT_FALSE(IsReady(later));
  clock_.Advance(milliseconds(200));
  const v1::CommandResult result = later.get().value();
  EXPECT_EQ(result.applied_tick(), 2);
  EXPECT_EQ(result.skipped_total(), 1);
  EXPECT_FALSE(result.scheduled());
  EXPECT_THAT(doomed.get(), FailsWith(Code::kAlreadyExists, "id is 3"));
}

TEST_F(RunnerTest, APausedWorldAnswersAtOnceAndCanBeStepped) {
  Start(false);
  EXPECT_THAT(Step("{}"), FailsWith(Code::kFailedPrecondition, "own clock"));
  auto waiting = Submit(BatchOf("", R"("tick": 50)"));
  ASSERT_OK(SetPaused(true));
  EXPECT_TRUE(waiting.get()->scheduled());
  EXPECT_EQ(Submit(BatchOf(SpawnAt(3, 9))).get()->tick(), 0);
  EXPECT_EQ(*Step(R"({"ticks": 2})"), 2);
  ASSERT_OK(SetPaused(false));
  clock_.Advance(milliseconds(100));
  EXPECT_EQ(tick(), 3);
}

TEST_F(RunnerTest, AResentStepRunsOnce) {
  Start(true, {.max_step_ticks = 10});
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_EQ(*Step(R"({"ticks": 3, "expected_tick": 0})"), 3);
  EXPECT_THAT(Step(R"({"expected_tick": 0})"),
              FailsWith(Code::kFailedPrecondition, "expected_tick is 0, but the world is at 3"));
  EXPECT_THAT(Step(R"({"ticks": 11})"),
              FailsWith(Code::kResourceExhausted, "max_step_ticks is 10"));
  EXPECT_THAT(SetPaused(false), FailsWith(Code::kFailedPrecondition, "manual_step"));
  EXPECT_EQ(tick(), 3);
}

TEST_F(RunnerTest, AResentCancelSaysHowManyItCancelled) {
  Start(true);
  ASSERT_OK(Submit(BatchOf(SpawnAt(3, 9), R"("tick": 5)")).get());
  const auto cancel = BatchOf("", R"("client_id": "c", "sequence": 1, "cancel": {})");
  for (int sent = 0; sent < 2; ++sent) EXPECT_EQ(Submit(cancel).get().value().cancelled(), 1);
}

// As when a copy of a world's file is put back.
TEST_F(RunnerTest, TwoRunsOfOneEpochIssueDifferentTickets) {
  const auto first_origin = [&] {
    Start(true);
    return Submit(DepartBatch(R"({"world": "x", "travellers": [{"id": 1}]})"))
        .get()
        .value()
        .travel()
        .ticket()
        .origin();
  };
  EXPECT_NE(first_origin(), first_origin());
}

TEST_F(RunnerTest, StoppingAnswersEveryoneWhoWaits) {
  Start(false);
  auto waiting = Submit(BatchOf(""));
  runner_->Stop(absl::NotFoundError("deleted"));
  EXPECT_THAT(waiting.get(), FailsWith(Code::kNotFound, "deleted"));
  EXPECT_THAT(Submit(BatchOf("")).get(), FailsWith(Code::kNotFound, "deleted"));
}

TEST_F(RunnerTest, AWindowHoldsBackStatesAndNoEvent) {
  Start(true);
  const auto subscription = Subscribe(Json<v1::Open>(R"({"frame_window": 1})"));
  EXPECT_EQ(subscription->NextChunk()->value().sequence, 1);
  ASSERT_OK(Step(R"({"ticks": 20})"));
  EXPECT_FALSE(subscription->NextChunk()->has_value());
  EXPECT_THAT(subscription->Acknowledge(2), FailsWith(Code::kInvalidArgument, "acknowledge is 2"));
  ASSERT_OK(subscription->Acknowledge(1));
  const v1::Frame frame = NextChunk(*subscription);
  EXPECT_EQ(frame.tick(), 20);
  EXPECT_THAT(frame.events(), AreFlyByEvents());
}

TEST_F(RunnerTest, AReaderThatFallsOutOfTheHistoryIsToldSo) {
  for (const server::ServerLimits& limits : {server::ServerLimits{.max_history_ticks = 5},
                                             server::ServerLimits{.max_history_events = 1}}) {
    Start(true, limits);
    const auto subscription = Subscribe({});
    ASSERT_OK(subscription->NextChunk());
    ASSERT_OK(Step(R"({"ticks": 12})"));
    EXPECT_THAT(subscription->NextChunk(), FailsWith(Code::kOutOfRange, "events after tick 0"));
  }
}

TEST_F(RunnerTest, EqualViewsAreEncodedOnce) {
  Start(true);
  const auto open = Json<v1::Open>(
      R"({"view": {"around": {"agent": 1, "radius": 5}, "delta": {"precision": 0.01}}})");
  const auto bytes = [](const auto& subscription) {
    return subscription->NextChunk()->value().bytes;
  };
  const auto early = Subscribe(open);
  bytes(early);
  ASSERT_OK(Step("{}"));
  const auto late = Subscribe(open);
  EXPECT_NE(bytes(early), bytes(late));
  ASSERT_OK(Step("{}"));
  EXPECT_EQ(bytes(early), bytes(late));
}

TEST_F(RunnerTest, AFrameRateSkipsStatesEvenlyAndNoEvent) {
  Start(false);
  const auto subscription = Subscribe(Json<v1::Open>(R"({"view": {"frame_rate": 2.5}})"));
  v1::Frame all = NextChunk(*subscription);
  std::vector<uint64_t> ticks;
  for (int i = 0; i < 17; ++i) {
    clock_.Advance(milliseconds(100));
    if (subscription->Pending() == server::Subscription::Work::kNone) continue;
    all.MergeFrom(NextChunk(*subscription));
    ticks.push_back(all.tick());
  }
  EXPECT_THAT(ticks, ElementsAre(4, 8, 12, 16));
  EXPECT_THAT(all.events(), AreFlyByEvents());
  ASSERT_OK(SetPaused(true));
  EXPECT_EQ(NextChunk(*subscription).tick(), 17);
}

TEST_F(RunnerTest, NoChunkPassesAMebibyteWhateverTheFrameHolds) {
  v1::Scenario scenario = Field(60'000);
  scenario.mutable_world()->set_diagnostics(true);
  for (v1::Agent& agent : *scenario.mutable_agents()) {
    agent.set_id(UINT64_MAX - agent.id());
    agent.set_radius(0.51F);
    agent.set_layer(kAllLayers);
    agent.set_contact_event_mask(1);
  }
  for (int id = 1; id <= 12; ++id) {
    v1::Obstacle& obstacle = *scenario.add_obstacles();
    obstacle.set_id(id);
    for (int i = 0; i < 10'000; ++i)
      *obstacle.mutable_polyline()->add_points() = Json<v1::Vec2>(R"({"x": -99, "y": -99})");
  }
  Start(true, {}, scenario);
  v1::Open open;
  for (int column = 1; column <= v1::Column_MAX; ++column)
    open.mutable_view()->add_columns(static_cast<v1::Column>(column));
  const auto whole_frame = [](server::Subscription& subscription) {
    v1::Frame frame;
    while (!frame.last_chunk()) {
      const v1::Frame chunk = NextChunk(subscription);
      EXPECT_LT(chunk.ByteSizeLong(), 1'000'000);
      frame.MergeFrom(chunk);
    }
    return frame;
  };
  const auto early = Subscribe(open);
  EXPECT_EQ(whole_frame(*early).obstacles_size(), 12);
  ASSERT_OK(Step("{}"));
  constexpr int kPairs = 999 * 60 + 1000 * 59;
  EXPECT_EQ(whole_frame(*early).events_size(), kPairs);
  const v1::Frame first = whole_frame(*Subscribe(open));
  EXPECT_EQ(first.touching_pairs_size(), 2 * kPairs);
  for (int i = 0; i < v1::AgentColumns::descriptor()->field_count(); ++i) {
    const auto* column = v1::AgentColumns::descriptor()->field(i);
    EXPECT_EQ(v1::AgentColumns::GetReflection()->FieldSize(first.agents(), column), 60'000)
        << column->name();
  }
}

}  // namespace
}  // namespace throng::testing
