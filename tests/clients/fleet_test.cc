#include "fleet/move.h"
#include "fleet/placement.h"
#include "fleet/route.h"
#include "support/stored_server.h"

namespace throng::testing {
namespace {

using ::testing::Pair;

class Moves : public ::testing::Test {
 protected:
  void SetUp() override {
    epoch_ = source_.LoadScenario("w", FlyBy())->world().epoch();
    ASSERT_OK(source_.Step("w", 15));
    ASSERT_OK(source_.Submit("w", pending_));
    hash_ = HashOf(source_, "w");
  }

  // Takes the first `steps` of a move by hand.
  void Interrupt(int steps) {
    const uint64_t id = source_.BeginMove("w", destination_.address()).value().transfer().id();
    absl::Status status;
    if (steps > 1)
      status.Update(destination_.ImportMove("w", source_.ExportMove("w").value()).status());
    if (steps > 2) status.Update(source_.AdvanceMove("w", id, v1::MOVE_STEP_COMMIT));
    if (steps > 3) status.Update(destination_.AdvanceMove("w", id, v1::MOVE_STEP_START));
    ASSERT_OK(status);
  }

  void ExpectWholeOn(const client::Client& owner, const client::Client& other) {
    EXPECT_THAT(other.ListWorlds()->worlds(), IsEmpty());
    EXPECT_EQ(HashOf(owner, "w"), hash_);
    EXPECT_TRUE(owner.Submit("w", pending_)->duplicate());
    auto watch = Json<v1::WatchRequest>(
        R"({"world": "w", "view": {"circle": {"center": {}, "radius": 1}}, "resume": {}})");
    watch.mutable_resume()->set_epoch(epoch_);
    EXPECT_THAT(owner.Watch(watch)->Next().value().events(), AreFlyByEvents());
    ASSERT_OK(owner.Step("w"));
    EXPECT_EQ(owner.GetWorld("w")->agent_count(), 3);
  }

  StoredServer first_;
  StoredServer second_;
  const client::Client& source_ = first_.Start();
  const client::Client& destination_ = second_.Start();
  const v1::CommandBatch pending_ = BatchOf(SpawnAt(3, 9), R"("client_id": "c", "sequence": 1)");
  uint64_t epoch_ = 0;
  std::string hash_;
};

TEST_F(Moves, TakeTheEpochTheEventsAndTheResendTableAlong) {
  const Finished moved = Execute({"throngctl", "move", "w", "--server", source_.address(), "--to",
                                  destination_.address(), "--linger-seconds", "0"});
  ASSERT_EQ(moved.status, 0) << moved.err;
  EXPECT_OK(ctl::MoveWorld(source_, destination_, "w", {}));
  ExpectWholeOn(destination_, first_.Restart(SIGKILL));
}

class InterruptedMoves : public Moves, public ::testing::WithParamInterface<int> {};

TEST_P(InterruptedMoves, LeaveTheWorldInOnePlaceAtMostAndCanBeFinished) {
  Interrupt(GetParam());
  first_.Restart(SIGKILL);
  // One that crashed after the start would rightly have a new epoch.
  second_.Restart(GetParam() < 4 ? SIGKILL : SIGTERM);
  EXPECT_THAT(source_.Step("w"), FailsWith(Code::kUnavailable, "is moving"));
  EXPECT_EQ(source_.CreateWorld("w").status().code(), Code::kAlreadyExists);
  EXPECT_EQ(destination_.GetWorld("w").ok(), GetParam() == 4);
  EXPECT_THAT(source_.BeginMove("w", "elsewhere"),
              FailsWith(Code::kFailedPrecondition, "another move"));
  ASSERT_OK(ctl::MoveWorld(source_, destination_, "w", {}));
  ExpectWholeOn(destination_, source_);
}

TEST_P(InterruptedMoves, CanBeCancelledOnlyBeforeTheCommit) {
  Interrupt(GetParam());
  const absl::Status cancelled = ctl::CancelMove(source_, destination_, "w");
  if (GetParam() < 3) return ExpectWholeOn(source_, destination_);
  EXPECT_THAT(cancelled, FailsWith(Code::kFailedPrecondition, "before it commits"));
  const uint64_t id = source_.ListWorlds()->worlds(0).transfer().id();
  EXPECT_THAT(source_.AdvanceMove("w", id, v1::MOVE_STEP_CANCEL),
              FailsWith(Code::kFailedPrecondition, "GONE"));
}

INSTANTIATE_TEST_SUITE_P(After, InterruptedMoves, ::testing::Range(1, 5));

TEST_F(Moves, ThatTheDestinationRefusesLeaveTheWorldRunning) {
  StoredServer small({"--max-agents", "1"});
  EXPECT_THAT(ctl::MoveWorld(source_, small.Start(), "w", {}),
              FailsWith(Code::kResourceExhausted, "goes on where it was"));
  EXPECT_THAT(ctl::MoveWorld(source_, source_, "w", {}),
              FailsWith(Code::kAlreadyExists, "already has"));
  second_.Stop();
  EXPECT_THAT(ctl::MoveWorld(source_, destination_, "w", {}),
              FailsWith(Code::kUnavailable, "cannot reach"));
  ExpectWholeOn(source_, small.client);
}

TEST_F(Moves, AreNotForgottenBeforeTheyStartAndCanOutliveTheirSource) {
  Interrupt(3);
  EXPECT_THAT(ctl::ForgetMove(source_, destination_, "w"),
              FailsWith(Code::kFailedPrecondition, "yet to start"));
  EXPECT_THAT(ctl::ForceStart(source_, destination_, "w"),
              FailsWith(Code::kFailedPrecondition, "still has"));
  first_.Stop(SIGKILL);
  ASSERT_OK(ctl::ForceStart(source_, destination_, "w"));
  ASSERT_OK(ctl::ForgetMove(first_.Start(), destination_, "w"));
  ExpectWholeOn(destination_, source_);
}

using Fleet = Moves;

TEST_F(Fleet, IsListedInPagesWithEachWorldOnceAndSaysWhoIsMissing) {
  for (const char* name : {"a", "c"}) ASSERT_OK(source_.CreateWorld(name));
  ASSERT_OK(destination_.CreateWorld("b"));
  Interrupt(4);
  std::vector<std::pair<std::string, bool>> listed;
  auto request = Json<v1::ListWorldsRequest>(R"({"page_size": 1})");
  do {
    const v1::ListWorldsResponse page = ctl::ListFleet({source_, destination_}, request).value();
    for (const v1::World& world : page.worlds())
      listed.emplace_back(world.name(), world.server() == source_.address());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_THAT(listed,
              ElementsAre(Pair("a", true), Pair("b", false), Pair("c", true), Pair("w", false)));
  second_.Stop();
  EXPECT_THAT(ctl::ListFleet({source_, destination_}, {})->unreachable(),
              ElementsAre(destination_.address()));
}

TEST(Placement, KeepsTheWorldsOfASilentServerAndPlacesNoneUntilAllHaveAnswered) {
  const auto list = [](const char* worlds) {
    return Json<v1::ListWorldsResponse>(absl::StrCat(R"({"worlds": [)", worlds, "]}"));
  };
  ctl::Placement placement(2, 1);
  placement.Heard(0, list(R"({"name": "a"})"));
  placement.Missed(1);
  EXPECT_THAT(placement.Map(), ElementsAre(Pair("a", "0"), Pair("~ready", "1")));
  placement.Heard(
      1, list(R"({"name": "a", "transfer": {"stage": "TRANSFER_STAGE_ARRIVING"}}, {"name": "b"})"));
  placement.Missed(1);
  EXPECT_THAT(placement.Map(), ElementsAre(Pair("a", "0"), Pair("b", "1"), Pair("~accepting", "1"),
                                           Pair("~ready", "1")));
  placement.Heard(0, list(R"({"name": "a", "transfer": {"stage": "TRANSFER_STAGE_GONE"}})"));
  EXPECT_THAT(placement.Map(), Contains(Pair("a", "1")));
}

}  // namespace
}  // namespace throng::testing
