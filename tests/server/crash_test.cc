// Kills a busy server at random moments, and holds each recovery against a world that never
// stopped.

#include <random>

#include "support/stored_server.h"
#include "world/translate.h"
#include "world/world_instance.h"

namespace throng::testing {
namespace {

constexpr uint64_t kCrowd = 1500;
constexpr uint64_t kFirstSpawn = 1'000'000;

// The server remembers a client's last 256.
constexpr size_t kMostInFlight = 200;

v1::Scenario Busy() {
  v1::Scenario scenario = Field(kCrowd);
  *scenario.mutable_world() = Json<v1::WorldConfig>(R"({"tick_rate": 200})");
  for (v1::Agent& agent : *scenario.mutable_agents()) {
    agent.set_contact_event_mask(1);
    *agent.mutable_destination() =
        Json<v1::Destination>(R"({"position": {"x": 300}, "speed": 20})");
  }
  return scenario;
}

// Applying one twice would be refused, since its id is taken, and the agent of a lost one is
// missing.
v1::CommandBatch Numbered(uint64_t n) {
  v1::CommandBatch batch = BatchOf(absl::StrFormat(
      R"(%s, {"steer": {"ids": [%d], "velocities": [%d, 3]}})",
      SpawnAt(kFirstSpawn + n, 0, R"("active": false)"), 1 + n * 7 % kCrowd, n % 9));
  batch.set_client_id("c");
  batch.set_sequence(n + 1);
  batch.set_durable(n % 4 != 3);
  return batch;
}

class Crashes : public ::testing::Test {
 protected:
  void SubmitFor(std::chrono::microseconds time) {
    const auto session =
        client_.Join(Json<v1::Open>(R"({"world": "w"})"), {.reconnect_for = {}}).value();
    const auto end = std::chrono::steady_clock::now() + time;
    std::deque<client::Session::Answer<v1::CommandResult>> answers;
    uint64_t answered = sent_;
    const auto take = [&] {
      const absl::StatusOr<v1::CommandResult> result = answers.front().get();
      answers.pop_front();
      ++answered;
      if (result.ok() && result->durable()) durable_ = answered;
      if (result.ok()) promised_[answered - 1] = result->applied_tick();
      EXPECT_TRUE(result.ok() || !absl::IsAlreadyExists(result.status()));
    };
    while (std::chrono::steady_clock::now() < end) {
      while (answers.size() < 4 && sent_ - durable_ < kMostInFlight)
        answers.push_back(session->Submit(Numbered(sent_++)));
      if (answers.front().wait_until(end) == std::future_status::ready) take();
    }
    server_.Stop(SIGKILL);
    while (!answers.empty()) take();
  }

  void RecoverAndCompare() {
    server_.Start();
    ASSERT_OK(client_.SetPaused("w", true));
    const auto session = client_.Join(Json<v1::Open>(R"({"world": "w"})")).value();
    ASSERT_OK(client_.Step("w"));
    ASSERT_GE(client_.GetWorld("w")->agent_count(), kCrowd + durable_) << "a durable batch is lost";
    for (uint64_t n = compared_; n < sent_; ++n) {
      v1::CommandBatch batch = Numbered(n);
      batch.set_durable(true);
      // An answer may be lost in the crash though a later one, which overtook it, was not.
      const bool answered = promised_.contains(n);
      uint64_t tick = promised_[n];
      if (sent_ - n <= kMostInFlight) {
        const absl::StatusOr<v1::CommandResult> again = session->Submit(batch).get();
        ASSERT_OK(again);
        ASSERT_TRUE(n >= durable_ || again->duplicate()) << n << " is lost";
        ASSERT_TRUE(n >= durable_ || !answered || again->applied_tick() == tick) << n << " moved";
        tick = again->applied_tick();
      }
      StepOracleTo(tick);
      ASSERT_OK(oracle_.Submit(*server::Batch::DecodeStored(batch)));
    }
    durable_ = compared_ = sent_;
    const v1::StepResponse last =
        client_.Step(Json<v1::StepRequest>(R"({"world": "w", "include_hash": true})")).value();
    StepOracleTo(last.tick());
    ASSERT_EQ(oracle_.state().agent_count(), kCrowd + sent_);
    ASSERT_EQ(last.hash(), server::HashText(oracle_.state().Hash()));
    ASSERT_OK(client_.SetPaused("w", false));
  }

  void StepOracleTo(uint64_t tick) {
    ASSERT_GE(tick, oracle_.state().tick());
    while (oracle_.state().tick() < tick) oracle_.Step();
  }

  StoredServer server_{
      {"--checkpoint-seconds", "0.1", "--retain-seconds", "0.5", "--hash-seconds", "0.02"}};
  const client::Client& client_ = server_.Start();
  std::vector<std::string> warnings_;
  server::WorldInstance oracle_ =
      server::WorldInstance::Create(Busy(), {.threads = 1}, warnings_).value();
  uint64_t sent_ = 0;
  uint64_t durable_ = 0;  // The first this many were said to be on disk.
  uint64_t compared_ = 0;
  std::map<uint64_t, uint64_t> promised_;  // The tick of each that was answered.
};

TEST_F(Crashes, LoseNoDurableBatchApplyNoneTwiceAndKeepTheBits) {
  const char* asked = std::getenv("THRONG_CRASH_ROUNDS");
  const int rounds = asked != nullptr ? std::stoi(asked) : 5;
  const char* seed = std::getenv("THRONG_CRASH_SEED");
  Random random(seed != nullptr ? std::stoull(seed) : std::random_device{}());
  ASSERT_OK(client_.LoadScenario("w", Busy()));
  for (int round = 0; round < rounds && !HasFailure(); ++round) {
    SubmitFor(std::chrono::microseconds(random.Below(600'000)));
    if (random.Chance(0.3F)) {
      // Again, just as recovery turns to writing.
      server_.Launch();
      server_.process->AwaitLine("recovered at tick");
      server_.Stop(SIGKILL);
    }
    RecoverAndCompare();
  }
  server_.Stop(SIGKILL);
  EXPECT_EQ(Execute({"throng", "replay", server_.FileOf("w")}).status, 0);
  EXPECT_GT(sent_, 0);
  absl::PrintF("%d rounds, %d batches, %d ticks\n", rounds, sent_, oracle_.state().tick());
}

}  // namespace
}  // namespace throng::testing
