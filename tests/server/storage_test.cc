#include <sys/resource.h>

#include <filesystem>

#include "storage/database.h"
#include "storage/world_file.h"
#include "support/stored_server.h"
#include "throng/proto/files.h"
#include "world/snapshot_file.h"

namespace throng::testing {
namespace {

using server::Database;

uint64_t Sql(const std::string& path, const char* sql) {
  return Database::Open(path, Database::Mode::kWrite).value().Number(sql).value();
}

v1::Scenario Recorded() {
  v1::Scenario scenario = FlyBy();
  scenario.mutable_world()->set_record(true);
  return scenario;
}

class Storage : public ::testing::Test {
 protected:
  // One batch for each of `ticks` ticks, all on disk.
  void Play(const std::string& world, int ticks) {
    for (int i = 0; i < ticks; ++i) {
      ASSERT_OK(client_.Step(world));
      ++spawned_;
      ASSERT_TRUE(client_.Submit(world, Durable(SpawnAt(spawned_, spawned_)))->durable());
    }
  }

  // Starts with a file for "w" that has been through `harm`, and says why the world is not running.
  std::string RefusalAfter(const std::function<void(const std::string&)>& harm) {
    for (const char* world : {"w", "other"}) EXPECT_OK(client_.LoadScenario(world, Recorded()));
    Play("w", 20);
    server_.Stop();
    harm(file_);
    const std::string bytes = proto::ReadFile(file_).value();
    server_.Start();
    EXPECT_OK(client_.Step("other"));
    EXPECT_THAT(client_.CreateWorld("w"), FailsWith(Code::kAlreadyExists, "w.throng"));
    EXPECT_THAT(client_.ListWorlds()->worlds(1).failure(), HasSubstr("w.throng"));
    const std::string refusal(client_.DeleteWorld("w").message());
    EXPECT_THAT(server_.Stop().err, HasSubstr(refusal));
    EXPECT_EQ(Execute({"throng", "replay", file_}).status, 2);
    EXPECT_TRUE(proto::ReadFile(file_).value() == bytes);
    return refusal;
  }

  void LimitFileSize(rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(server_.process->pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }

  StoredServer server_{{"--checkpoint-seconds", "1", "--retain-seconds", "2", "--hash-seconds", "0",
                        "--max-unsaved-bytes", "20000"}};
  const client::Client& client_ = server_.Start();
  const std::string file_ = server_.FileOf("w");
  int spawned_ = 10;
};

TEST_F(Storage, AfterACleanStopAWorldAndItsSessionsGoOnAsIfNothingHappened) {
  const uint64_t epoch = client_.LoadScenario("w", FlyBy())->world().epoch();
  ASSERT_OK(client_.CreateWorld("paused", {}, true));
  const auto session =
      client_
          .Join(Json<v1::Open>(
              R"({"world": "w", "frame_window": 1, "view": {"around": {"agent": 1, "radius": 3}}})"))
          .value();
  ASSERT_OK(client_.Step("w", 15));
  const v1::CommandBatch pending = BatchOf(SpawnAt(3, 9), R"("client_id": "c", "sequence": 1)");
  ASSERT_OK(client_.Submit("w", pending));
  const std::string hash = HashOf(client_, "w");
  EXPECT_EQ(server_.Stop().status, 0);
  EXPECT_FALSE(std::filesystem::exists(file_ + "-wal"));

  server_.Start();
  EXPECT_EQ(client_.GetWorld("w")->epoch(), epoch);
  EXPECT_EQ(HashOf(client_, "w"), hash);
  EXPECT_TRUE(client_.GetWorld("paused")->paused());
  EXPECT_TRUE(client_.Submit("w", pending)->duplicate());
  ASSERT_OK(session->NextFrame(std::chrono::minutes(1)));
  EXPECT_THAT(session->NextFrame(std::chrono::minutes(1))->value().events(), AreFlyByEvents());
}

TEST_F(Storage, AfterACrashAWorldIsBackUnderANewEpochWithWhatWasDurable) {
  const uint64_t epoch = client_.LoadScenario("w", FlyBy())->world().epoch();
  ASSERT_OK(client_.Submit("w", BatchOf(SpawnAt(3, -9), R"("tick": 30)")));
  Play("w", 25);
  const std::string hash = HashOf(client_, "w");
  server_.Restart(SIGKILL);
  EXPECT_NE(client_.GetWorld("w")->epoch(), epoch);
  EXPECT_EQ(HashOf(client_, "w"), hash);
  ASSERT_OK(client_.Step("w", 6));
  EXPECT_EQ(client_.GetWorld("w")->agent_count(), 2 + 25 + 1);
}

TEST_F(Storage, TicksReachTheDiskWithoutBeingAsked) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  ASSERT_OK(client_.Step("w", 7));
  while (client_.GetWorld("w")->storage().durable_tick() < 7) {
  }
  EXPECT_EQ(server_.Restart(SIGKILL).GetWorld("w")->tick(), 7);
}

TEST_F(Storage, RetentionBoundsAFileUnlessItsWorldIsRecorded) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  ASSERT_OK(client_.LoadScenario("match", Recorded()));
  Play("w", 150);
  Play("match", 150);
  const std::string hash = HashOf(client_, "match");
  ASSERT_OK(client_.DeleteWorld("match"));
  server_.Stop();
  EXPECT_THAT(Sql(file_, "SELECT count(*) FROM batches"),
              AllOf(::testing::Ge(20), ::testing::Lt(75)));
  EXPECT_EQ(Execute({"throng", "replay", file_}).status, 0);

  const std::string recording =
      std::filesystem::directory_iterator(server_.folder.Path("data/recordings"))->path();
  EXPECT_LT(Sql(recording, "SELECT count(*) FROM checkpoints"), 7);
  const Finished replay =
      Execute({"throng", "replay", recording, "--trace", server_.folder.Path("t")});
  EXPECT_THAT(replay.out, HasSubstr(R"({"first_tick":0,"ticks":150,"agents":151,"hash":")" + hash));
  EXPECT_THAT(server_.folder.Read("t"), AllOf(HasSubstr("\n0,1,"), HasSubstr("\n150,309,")));
  EXPECT_THAT(server_.Start().ListWorlds()->worlds(), SizeIs(1));
}

TEST_F(Storage, ReplayNamesTheFirstTickThatDiffers) {
  ASSERT_OK(client_.LoadScenario("w", Recorded()));
  Play("w", 30);
  EXPECT_EQ(Execute({"throng", "replay", file_}).status, 0) << "while the server has it";
  server_.Stop();
  const uint64_t tick = Sql(file_, "SELECT min(tick) FROM hashes WHERE tick > 5");
  Sql(file_, "UPDATE hashes SET hash = 1 WHERE tick > 5");
  const Finished replay = Execute({"throng", "replay", file_});
  EXPECT_EQ(replay.status, 1);
  EXPECT_THAT(replay.err, HasSubstr(absl::StrCat("tick ", tick, " differs")));
  EXPECT_EQ(Execute({"throng", "replay", file_, "--trace", file_}).status, 2);
  EXPECT_THAT(server_.Start().GetWorld("w"), FailsWith(Code::kDataLoss, "tick 30 differs"));
}

TEST_F(Storage, ADeletedWorldStaysDeleted) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  Play("w", 3);
  ASSERT_OK(client_.DeleteWorld("w"));
  EXPECT_THAT(server_.Restart(SIGKILL).ListWorlds()->worlds(), IsEmpty());
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(server_.folder.Path("data")), {}), 1);
}

TEST_F(Storage, ASecondServerOnTheDirectoryIsRefused) {
  const Finished second = Execute(
      {"throng", "serve", "--listen", "127.0.0.1:0", "--data-dir", server_.folder.Path("data")});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("another server is using"));
}

TEST_F(Storage, AFileCutInHalfIsRefused) {
  EXPECT_THAT(RefusalAfter([](auto& path) { std::filesystem::resize_file(path, 8192); }),
              HasSubstr("cut short"));
}

TEST_F(Storage, AFileShortOfOneByteIsRefused) {
  EXPECT_THAT(RefusalAfter([](auto& path) {
                std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
              }),
              HasSubstr("cut short"));
}

TEST_F(Storage, AnEmptyFileIsRefused) {
  EXPECT_THAT(RefusalAfter([](auto& path) { std::filesystem::resize_file(path, 0); }),
              HasSubstr("not a Throng world file"));
}

TEST_F(Storage, AFileOfAnotherKindIsRefused) {
  EXPECT_THAT(
      RefusalAfter([](auto& path) { EXPECT_OK(proto::WriteFile(path, std::string(5000, 'x'))); }),
      HasSubstr("not a world file"));
}

TEST_F(Storage, ANewerFileIsRefused) {
  EXPECT_THAT(RefusalAfter([](auto& path) { Sql(path, "PRAGMA user_version = 2"); }),
              HasSubstr("has format 2"));
}

TEST_F(Storage, AChangedBatchIsRefused) {
  EXPECT_THAT(
      RefusalAfter([](auto& path) { Sql(path, "UPDATE batches SET tick = 9 WHERE number = 4"); }),
      HasSubstr("batch 4"));
}

TEST_F(Storage, AMissingLastBatchIsRefused) {
  EXPECT_THAT(RefusalAfter([](auto& path) { Sql(path, "DELETE FROM batches WHERE number = 20"); }),
              HasSubstr("batch 20"));
}

TEST_F(Storage, AChangedCheckpointIsRefused) {
  EXPECT_THAT(RefusalAfter([](auto& path) {
                Sql(path, "UPDATE checkpoints SET data = substr(data, 2) WHERE tick = 0");
              }),
              HasSubstr("checkpoint of tick 0"));
}

TEST_F(Storage, AChangedHeadIsRefused) {
  EXPECT_THAT(RefusalAfter([](auto& path) { Sql(path, "UPDATE head SET checksum = 0"); }),
              HasSubstr("its head"));
}

TEST_F(Storage, ADamagedSideFileIsRefusedAndALostOneChangesTheEpoch) {
  const uint64_t epoch = client_.LoadScenario("w", FlyBy())->world().epoch();
  server_.Restart(SIGTERM);
  Play("w", 3);
  server_.Stop(SIGKILL);
  const std::string whole = proto::ReadFile(file_ + "-wal").value();
  for (const size_t offset : {17, 41, 200}) {
    std::string log = whole;
    log[offset] ^= 1;
    ASSERT_OK(proto::WriteFile(file_ + "-wal", log));
    EXPECT_THAT(server_.Start().GetWorld("w"), FailsWith(Code::kDataLoss, "-wal file is damaged"));
    server_.Stop();
  }
  std::filesystem::remove(file_ + "-wal");
  EXPECT_NE(server_.Start().GetWorld("w")->epoch(), epoch);
}

TEST_F(Storage, AClientReachesARestartedServerAtOnce) {
  const client::Client same = client_;
  server_.Stop();
  for (int i = 0; i < 2; ++i) EXPECT_FALSE(same.ListWorlds().ok());
  server_.Start();
  EXPECT_TRUE(same.ListWorlds().ok() || same.ListWorlds().ok());
}

TEST_F(Storage, ACheckpointThatIsPackedInPiecesComesBackWhole) {
  server_.Stop();
  v1::Scenario scenario = FlyBy();
  std::vector<std::string> warnings;
  server::WorldInstance world = server::WorldInstance::Create(scenario, {}, warnings).value();
  for (int id = 10; id < 20'000; ++id)
    ASSERT_OK(world.Submit(*server::Batch::DecodeStored(BatchOf(SpawnAt(id, id)))));
  world.Step();
  int pieces = 0;
  ASSERT_OK(server::WorldFile::Create(
      file_, Json<v1::WorldHead>(R"({"epoch": 7, "tick": 1})"),
      server::PackedCheckpoint::Of({1}, world.Save().Encode(), [&] { ++pieces; }).value()));
  EXPECT_GT(pieces, 3);
  EXPECT_EQ(HashOf(server_.Start(), "w"), absl::StrFormat("%016x", world.state().Hash()));
}

TEST_F(Storage, AFileOfAnotherSimulationVersionKeepsEveryCommandAndSaysSo) {
  server_.Stop();
  std::vector<std::string> warnings;
  const server::WorldInstance world =
      server::WorldInstance::Create(Recorded(), {}, warnings).value();
  auto head = Json<v1::WorldHead>(R"({"epoch": 7, "tick": 9, "batch_count": 1, "closed": true})");
  ASSERT_OK(server::WorldFile::Create(
      file_, head,
      server::PackedCheckpoint::Of({.simulation_version = 0}, world.Save().Encode()).value()));
  const server::LoggedBatch logged{
      1, 4, server::Batch::DecodeStored(BatchOf(SpawnAt(3, 9)))->packed.wire};
  ASSERT_OK(server::WorldFile::Write(file_)->Commit(head, {&logged, 1}, {{5, 12345}}));
  EXPECT_THAT(Execute({"throng", "replay", file_}).err, HasSubstr("made by simulation version 0"));

  const v1::World recovered = server_.Start().GetWorld("w").value();
  EXPECT_EQ(recovered.tick(), 9);
  EXPECT_EQ(recovered.agent_count(), 3);
  EXPECT_NE(recovered.epoch(), 7);
  Play("w", 2);
  EXPECT_THAT(server_.Stop().err, HasSubstr("its last 1 batches were applied at their ticks"));
  const Finished replay = Execute({"throng", "replay", file_});
  EXPECT_EQ(replay.status, 3);
  EXPECT_THAT(replay.err, HasSubstr("ticks 0 to 8"));
}

TEST_F(Storage, OnAFullDiskNothingIsCalledDurableAndNothingIsLostOnceThereIsRoom) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  const auto session = client_.Join(Json<v1::Open>(R"({"world": "w"})")).value();
  LimitFileSize(1);
  auto waiting = session->Submit(Durable(SpawnAt(3, 9)));
  server_.process->AwaitLine("world w cannot store its commands");
  EXPECT_THAT(client_.GetWorld("w")->storage().error(), HasSubstr("disk"));
  EXPECT_THAT(client_.Submit("w", Durable("")),
              FailsWith(Code::kResourceExhausted, "cannot be stored"));
  EXPECT_THAT(client_.CreateWorld("v"), FailsWith(Code::kFailedPrecondition, "v.throng"));
  EXPECT_FALSE(client_.Submit("w", BatchOf(SpawnAt(4, 19)))->durable());
  ASSERT_OK(client_.Step("w", 3));
  absl::Status status;
  while (status.ok()) status = client_.Submit("w", {}).status();
  EXPECT_THAT(status, FailsWith(Code::kResourceExhausted, "max_unsaved_bytes is 20000"));
  EXPECT_EQ(waiting.wait_for(std::chrono::seconds(0)), std::future_status::timeout);

  LimitFileSize(RLIM_INFINITY);
  EXPECT_TRUE(waiting.get()->durable());
  while (!client_.Submit("w", Durable("")).ok()) {
  }
  EXPECT_EQ(server_.Restart(SIGKILL).GetWorld("w")->agent_count(), 4);
}

TEST_F(Storage, AStopThatCannotStoreSaysSo) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  LimitFileSize(1);
  const Finished stopped = server_.Stop();
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.err, HasSubstr("world w could not be stored"));
  EXPECT_OK(server_.Start().GetWorld("w"));
}

// The files were made by the first release, from golden/scenario.json. They must never be made
// again.
TEST_F(Storage, TheFirstFormatsStillOpenWhole) {
  const std::string golden = THRONG_SOURCE_DIR "/tests/server/golden/";
  server_.Stop();
  std::filesystem::copy(golden + "format_1.throng", file_);
  server_.Start();
  ASSERT_EQ(Execute({"throngctl", "restore", "copy", golden + "format_1.snapshot", "--server",
                     client_.address()})
                .status,
            0);
  const v1::Scenario scenario = proto::ReadScenarioFile(golden + "scenario.json").value();
  for (const char* world : {"w", "copy"}) {
    const v1::World opened = client_.GetWorld(world).value();
    EXPECT_EQ(opened.tick(), 20);
    EXPECT_EQ(opened.obstacle_count(), scenario.obstacles_size());
    EXPECT_EQ(opened.config().settings().solver_iterations(), 3);
    EXPECT_THAT(client_.ListFlocks(world).value(), SizeIs(1));
    const std::vector<v1::Agent> agents = client_.ListAgents(world).value();
    ASSERT_THAT(agents, SizeIs(scenario.agents_size() + 1));
    EXPECT_EQ(agents[0].mass(), 3);
    EXPECT_NEAR(agents[0].position().x(), 4, 1e-3);
    EXPECT_THAT(agents[1].destination().waypoints(), SizeIs(1));
    EXPECT_EQ(agents[8].destination().offset().x(), 1);
    EXPECT_TRUE(
        client_.Submit(world, BatchOf("", R"("client_id": "golden", "sequence": 1)"))->duplicate());
    ASSERT_OK(client_.Step(world, 20));
    EXPECT_THAT(client_.ListAgents(world, {101, 102, 103}).value(), SizeIs(3))
        << "pending, scheduled and scripted";
  }
}

TEST_F(Storage, ThrongctlSavesAndRestoresASnapshot) {
  ASSERT_OK(client_.LoadScenario("w", FlyBy()));
  Play("w", 3);
  const std::string path = server_.folder.Path("s");
  EXPECT_EQ(Execute({"throngctl", "snapshot", "w", path, "--server", client_.address()}).status, 0);
  EXPECT_THAT(Execute({"throngctl", "restore", "v", path, "--server", client_.address()}).out,
              HasSubstr("at tick 3"));
  EXPECT_EQ(HashOf(server_.Restart(SIGKILL), "v"), HashOf(client_, "w"));
  std::filesystem::resize_file(path, 100);
  EXPECT_THAT(Execute({"throngctl", "restore", "u", path, "--server", client_.address()}).err,
              HasSubstr(path + ": the snapshot is damaged"));
}

TEST(Snapshot, OfEmptyMessagesCannotAllocateWithoutBound) {
  v1::SavedWorld saved;
  for (int i = 0; i < 100'000; ++i) saved.add_applied();
  const std::string bytes = server::EncodeSnapshotFile(saved).value();
  EXPECT_THAT(server::WorldInstance::Restore(bytes, {.limits = {.max_upload_bytes = 300'000}}),
              FailsWith(Code::kResourceExhausted, "four times max_upload_bytes"));
}

}  // namespace
}  // namespace throng::testing
