// Batches that name a later tick, and the limits on what a world queues.

#include <future>

#include "support/live_server.h"
#include "support/stored_server.h"

namespace throng::testing {
namespace {

using ::testing::Property;

v1::CommandBatch SpawnLater(uint64_t id, uint64_t tick, const std::string& client = "") {
  v1::CommandBatch batch = BatchOf(SpawnAt(id, static_cast<float>(id)));
  batch.set_tick(tick);
  batch.set_client_id(client);
  batch.set_sequence(client.empty() ? 0 : id);
  return batch;
}

auto ForTick(uint64_t tick) { return Property(&v1::ScheduledBatch::tick, tick); }

using Schedule = LiveServer;

TEST_F(Schedule, ATimeInPlaceOfATickIsRefused) {
  ASSERT_OK(client_.LoadScenario("w", Field(1)));
  EXPECT_THAT(client_.Submit("w", SpawnLater(2, 1'800'000'000)),
              FailsWith(Code::kOutOfRange, "max_schedule_ticks"));
}

TEST_F(Schedule, AFullOneLocksNoOtherCommandOut) {
  Restart({.max_queued_commands = 2});
  ASSERT_OK(client_.LoadScenario("w", Field(1)));
  for (const uint64_t id : {2, 3}) ASSERT_OK(client_.Submit("w", SpawnLater(id, 100)));
  EXPECT_THAT(client_.Submit("w", SpawnLater(4, 100)),
              FailsWith(Code::kResourceExhausted, "scheduled commands"));
  EXPECT_OK(client_.Submit("w", BatchOf(SpawnAt(5, 5))));
  EXPECT_EQ(client_.CancelScheduled("w").value(), 2);
  EXPECT_OK(client_.Submit("w", SpawnLater(4, 100)));
}

TEST_F(Schedule, QueuesCountBytes) {
  Restart({.max_queued_bytes = 300'000});
  ASSERT_OK(client_.LoadScenario("w", Field(1)));
  v1::CommandBatch batch;
  v1::Obstacle& wall = *batch.add_commands()->mutable_put_obstacle();
  wall.set_id(1);
  for (int i = 1; i <= 10'000; ++i) {
    v1::Vec2& point = *wall.mutable_polyline()->add_points();
    point.set_x(static_cast<float>(i));
    point.set_y(5);
  }
  for (int i = 0; i < 2; ++i) ASSERT_OK(client_.Submit("w", batch));
  EXPECT_THAT(client_.Submit("w", batch), FailsWith(Code::kResourceExhausted, "max_queued_bytes"));
  ASSERT_OK(client_.Step("w"));
  EXPECT_OK(client_.Submit("w", batch));
}

TEST_F(Schedule, IsListedInOrderAndInPagesAndCancelledByAFilter) {
  ASSERT_OK(client_.LoadScenario("w", Field(1)));
  const auto session = Join();
  for (uint64_t id = 1100; id > 100; --id) session->Submit(SpawnLater(id, id));
  ASSERT_OK(session->Submit(SpawnLater(2, 2000)).get());
  ASSERT_OK(client_.Submit("w", SpawnLater(3, 5, "ai")));
  ASSERT_OK(client_.Submit("w", SpawnLater(4, 6)));
  const std::vector<v1::ScheduledBatch> all = client_.ListScheduled("w").value();
  ASSERT_THAT(all, SizeIs(1003));
  EXPECT_TRUE(std::ranges::is_sorted(all, {}, &v1::ScheduledBatch::tick));
  EXPECT_EQ(all[0].client_id(), "ai");

  const auto filter = Json<v1::ScheduleFilter>;
  EXPECT_EQ(client_.CancelScheduled("w", filter(R"({"first_tick": 7, "last_tick": 1100})")).value(),
            1000);
  EXPECT_EQ(client_.CancelScheduled("w", filter(R"({"client_id": "ai"})")).value(), 1);
  EXPECT_THAT(client_.ListScheduled("w").value(), ElementsAre(ForTick(6), ForTick(2000)));
  EXPECT_THAT(client_.Submit("w", SpawnLater(3, 5, "ai")), FailsWith(Code::kAborted, "cancelled"));
  ASSERT_OK(client_.Step("w", 10));
  EXPECT_EQ(client_.GetWorld("w").value().agent_count(), 2);
}

TEST_F(Schedule, OnlyTheLatestResendsOfABatchAreKeptWaiting) {
  ASSERT_OK(client_.CreateWorld("w"));
  const auto session = Join();
  std::vector<client::Session::Answer<v1::CommandResult>> answers;
  answers.reserve(20);
  for (int i = 0; i < 20; ++i) answers.push_back(session->Submit(SpawnLater(1, 50, "ai")));
  for (int i = 0; i < 16; ++i) EXPECT_TRUE(answers[i].get().value().scheduled());
  session->Submit(Json<v1::CommandBatch>(R"({"cancel": {}})"));
  for (int i = 16; i < 20; ++i)
    EXPECT_THAT(answers[i].get(), FailsWith(Code::kAborted, "cancelled"));
}

TEST(StoredSchedule, ACancellationOutlastsACrash) {
  StoredServer server;
  ASSERT_OK(server.Start().LoadScenario("w", Field(1)));
  for (const uint64_t id : {2, 3}) ASSERT_OK(server.client.Submit("w", SpawnLater(id, 10 * id)));
  const Finished cancelled = Execute({"throngctl", "scheduled", "w", "--to", "20", "--cancel",
                                      "--server", server.client.address()});
  EXPECT_EQ(cancelled.out, "cancelled: 1\n") << cancelled.err;
  EXPECT_THAT(server.Restart(SIGKILL).ListScheduled("w").value(), ElementsAre(ForTick(30)));
}

}  // namespace
}  // namespace throng::testing
