// The files in golden/release_1 were made by the first release, from the scenario.json beside them.
// They must never be made again. The world is at tick 45, with checkpoints at 0, 20 and 40. Agent
// 100 came at tick 43, 101 is applied and yet to show, 102 is scheduled and 103 is in the script.

#include <filesystem>

#include "absl/strings/str_split.h"
#include "google/protobuf/util/message_differencer.h"
#include "support/stored_server.h"
#include "throng/proto/files.h"

namespace throng::testing {
namespace {

std::string Golden(const std::string& name) {
  return THRONG_SOURCE_DIR "/tests/server/golden/release_1/" + name;
}

class Upgrade : public ::testing::Test {
 protected:
  Upgrade() { std::filesystem::create_directory(server_.folder.Path("data")); }

  void Install(const std::string& name) {
    for (const char* suffix : {"", "-wal"}) {
      if (std::filesystem::exists(Golden(name + suffix)))
        std::filesystem::copy(Golden(name + suffix), file_ + suffix);
    }
  }

  // If ticks were played again, positions and velocities may differ.
  void ExpectTheWorldWhole(bool played_again) {
    const client::Client& client = server_.client;
    const v1::World world = client.GetWorld("w").value();
    EXPECT_EQ(world.tick(), 45);
    EXPECT_EQ(world.obstacle_count(), 5);
    EXPECT_EQ(world.config().max_flockmates(), 100);
    EXPECT_EQ(world.config().settings().solver_iterations(), 3);
    EXPECT_EQ(world.config().settings().neighbor_distance(), 2.4F);
    EXPECT_EQ(client.ListFlocks("w").value().at(0).behaviors(2).composite().behaviors_size(), 1);
    const std::vector<v1::Agent> agents = client.ListAgents("w").value();
    ASSERT_THAT(agents, SizeIs(released_.agents_size()));
    for (size_t i = 0; i < agents.size(); ++i) {
      v1::Agent expected = released_.agents(static_cast<int>(i));
      if (played_again) {
        EXPECT_NEAR(agents[i].position().x(), expected.position().x(), 1);
        *expected.mutable_position() = agents[i].position();
        *expected.mutable_velocity() = agents[i].velocity();
      }
      EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(agents[i], expected))
          << proto::ToJson(agents[i]);
    }
    EXPECT_TRUE(
        client.Submit("w", BatchOf("", R"("client_id": "golden", "sequence": 1)"))->duplicate());
    ExpectOrdersToBeCarriedOut();
  }

  void ExpectOrdersToBeCarriedOut() {
    const client::Client& client = server_.client;
    const auto session = client.Join(Json<v1::Open>(R"({"world": "w"})")).value();
    ASSERT_OK(client.Step("w", 250));
    std::vector<uint64_t> arrived;
    for (uint64_t tick = 0; tick < 295;) {
      const v1::Frame frame = session->NextFrame(std::chrono::minutes(1)).value().value();
      tick = frame.tick();
      for (const v1::Event& event : frame.events()) {
        if (event.kind() == v1::EVENT_KIND_ARRIVED) arrived.push_back(event.agent());
        EXPECT_NE(event.kind(), v1::EVENT_KIND_UNREACHABLE) << "the release has reported agent 16";
      }
    }
    EXPECT_THAT(arrived, UnorderedElementsAre(1, 2, 3, 4, 5, 6, 7, 19, 20, 21, 22));
    EXPECT_THAT(client.ListAgents("w", {100, 101, 102, 103}).value(), SizeIs(4));
    EXPECT_GT(client.ListAgents("w", {8}).value().at(0).position().x(), 8) << "it follows agent 1";
  }

  StoredServer server_;
  const std::string file_ = server_.FileOf("w");
  const v1::Scenario released_ = proto::ReadScenarioFile(Golden("agents_at_45.json")).value();
};

TEST_F(Upgrade, ASnapshotOpensWhole) {
  ASSERT_OK(server_.Start().ImportSnapshot("w", proto::ReadFile(Golden("world.snapshot")).value()));
  ExpectTheWorldWhole(false);
}

TEST_F(Upgrade, AWorldThatStoppedCleanlyOpensWhole) {
  Install("stopped.throng");
  server_.Start();
  ExpectTheWorldWhole(false);
}

TEST_F(Upgrade, AWorldThatCrashedOpensWhole) {
  Install("crashed.throng");
  server_.Start();
  ExpectTheWorldWhole(true);
  EXPECT_THAT(server_.Stop().err, HasSubstr("is of simulation version 1"));
}

TEST_F(Upgrade, ARecordingPlaysFromEachCheckpointAndSaysThatItIsUnchecked) {
  for (const char* name : {"stopped.throng", "crashed.throng"}) {
    std::filesystem::remove(file_);
    Install(name);
    const Finished replay = Execute({"throng", "replay", file_, "--trace", server_.folder.Path("t"),
                                     "--events", server_.folder.Path("e")});
    EXPECT_EQ(replay.status, 3);
    EXPECT_THAT(replay.out, AllOf(HasSubstr(R"("first_tick":0,"ticks":45,"agents":24)"),
                                  HasSubstr(R"("hashes_checked":0)")));
    EXPECT_THAT(replay.err,
                AllOf(HasSubstr("ticks 0 to 45 were made by simulation version 1"),
                      HasSubstr("hashes could not be checked"), HasSubstr("motion may differ")));
    const std::vector<std::string> rows = absl::StrSplit(server_.folder.Read("t"), '\n');
    for (int tick = 0; tick <= 45; ++tick)
      EXPECT_THAT(rows, Contains(::testing::StartsWith(absl::StrCat(tick, ",1,"))).Times(1))
          << tick;
    // At a checkpoint, these are the release's own bits.
    const std::vector<std::string> stored =
        absl::StrSplit(proto::ReadFile(Golden("trace_at_40.csv")).value(), '\n');
    EXPECT_THAT(rows, ::testing::IsSupersetOf(stored));
    EXPECT_THAT(server_.folder.Read("e"), HasSubstr(R"("kind":"EVENT_KIND_ARRIVED","agent":"15")"));
  }
}

TEST_F(Upgrade, ARecordingThatGoesOnKeepsItsOldCheckpointsAndIsCheckedFromTheUpgrade) {
  Install("stopped.throng");
  ASSERT_OK(server_.Start().Step("w", 50));
  server_.Stop();
  const Finished replay = Execute({"throng", "replay", file_});
  EXPECT_EQ(replay.status, 3);
  EXPECT_THAT(replay.out,
              ::testing::ContainsRegex(R"("first_tick":0,"ticks":95,.*"hashes_checked":[1-9])"));
  EXPECT_THAT(replay.err, AllOf(HasSubstr("ticks 0 to 44"), HasSubstr("stored checkpoints (3)")));
}

}  // namespace
}  // namespace throng::testing
