// A world with floors, areas and links, as its clients and its files see it.

#include "absl/strings/str_split.h"
#include "support/live_server.h"
#include "support/stored_server.h"
#include "support/storeys.h"
#include "throng/client/mirror.h"

namespace throng::testing {
namespace {

MATCHER_P2(IsLinkEvent, kind, link, "") {
  return arg.kind() == kind && arg.agent() == 1 && arg.other() == 0 && arg.link() == uint64_t(link);
}

v1::Scenario WithLadder() { return TwoStoreys(absl::StrCat(R"({"links": [)", kLadder, "]}")); }

class Floors : public LiveServer {
 protected:
  std::unique_ptr<client::Session> Watch(const std::string& view) {
    return Join(R"({"world": "w", "view": )" + view + "}");
  }

  void Play(const std::string& commands, uint32_t ticks = 1) {
    ASSERT_OK(client_.Submit("w", BatchOf(commands)));
    ASSERT_OK(client_.Step("w", ticks));
  }
};

TEST_F(Floors, AViewHasOnlyTheAgentsAndObstaclesAtItsHeights) {
  ASSERT_OK(client_.LoadScenario("w", TwoStoreys(R"({"obstacles": [
      {"id": 1, "z": 0, "circle": {"center": {"y": 3}, "radius": 1}},
      {"id": 2, "z": 4, "circle": {"center": {"y": 3}, "radius": 1}},
      {"id": 3, "circle": {"center": {"y": -3}, "radius": 1}}]})")));
  for (const std::string region : {"", R"("circle": {"center": {}, "radius": 9},)"}) {
    const v1::Frame frame = Next(*Watch("{" + region + R"("heights": {"low": 2}})"));
    EXPECT_THAT(frame.agents().ids(), ElementsAre(2));
    ASSERT_THAT(frame.obstacles(), SizeIs(2));
    EXPECT_EQ(frame.obstacles(0).z(), 4);
    EXPECT_FALSE(frame.obstacles(1).has_z());
  }
  EXPECT_THAT(
      client_.Join(Json<v1::Open>(R"({"world": "w", "view": {"heights": {"low": 2, "high": 1}}})")),
      FailsWith(Code::kInvalidArgument, "heights.high is 1"));
}

TEST_F(Floors, AViewAroundAnAgentChangesFloorsWithIt) {
  ASSERT_OK(client_.LoadScenario("w", TwoStoreys()));
  const auto session =
      Watch(R"({"around": {"agent": 1, "radius": 9}, "heights": {"low": -1, "high": 1}})");
  EXPECT_THAT(Next(*session).agents().ids(), ElementsAre(1));
  Play(R"({"teleport": {"id": 1, "position": {"x": 2}, "z": 4}})");
  EXPECT_THAT(Next(*session).entered(), ElementsAre(2));
  Play(R"({"update": {"id": 2, "z": 0}})");
  EXPECT_THAT(Next(*session).left(), ElementsAre(2));
}

TEST_F(Floors, ALinkEventIsWhereItsAgentIsAndNotWhereAnAgentWithTheLinksIdIs) {
  ASSERT_OK(client_.LoadScenario("w", WithLadder()));
  const auto all = Watch("{}");
  const auto upstairs = Watch(R"({"heights": {"low": 3}})");
  const auto by_agent_2 = Watch(R"({"circle": {"center": {}, "radius": 1}})");
  Play(SendTo(1, -8, 4), 200);
  const auto enter = IsLinkEvent(v1::EVENT_KIND_LINK_ENTER, 2);
  const auto exit = IsLinkEvent(v1::EVENT_KIND_LINK_EXIT, 2);
  const auto arrival = IsLinkEvent(v1::EVENT_KIND_ARRIVED, 0);
  EXPECT_THAT(Until(200, *all).events(), ElementsAre(enter, exit, arrival));
  EXPECT_THAT(Until(200, *upstairs).events(), ElementsAre(exit, arrival));
  EXPECT_THAT(Until(200, *by_agent_2).events(), IsEmpty());
}

TEST_F(Floors, HeightsAreSentOnlyOnRequestAndAsDeltasStayWithinHalfAStep) {
  ASSERT_OK(client_.LoadScenario("w", TwoStoreys()));
  EXPECT_THAT(Next(*Watch("{}")).agents().z(), IsEmpty());
  const auto exact = Watch(R"({"columns": ["COLUMN_Z"]})");
  const auto delta =
      Watch(R"({"columns": ["COLUMN_Z", "COLUMN_POSITION"], "delta": {"precision": 0.01}})");
  client::Mirror mirror;
  ASSERT_OK(mirror.Apply(Next(*delta)));
  ASSERT_OK(client_.Submit("w", BatchOf(SendTo(1, 3, 4))));
  for (uint64_t tick = 50; tick <= 800; tick += 50) {
    ASSERT_OK(client_.Step("w", 50));
    while (mirror.tick() < tick) {
      const v1::Frame frame = Next(*delta);
      EXPECT_THAT(frame.agents().ids(), IsEmpty()) << "a change of height sends no row";
      ASSERT_OK(mirror.Apply(frame));
    }
    EXPECT_THAT(mirror.agents().z(), ::testing::Pointwise(::testing::FloatNear(0.00501F),
                                                          Until(tick, *exact).agents().z()));
  }
  EXPECT_THAT(mirror.agents().z(), ElementsAre(4, 4));
}

TEST_F(Floors, ALevelLargerThanAMessageIsLoadedInPartsAndListedInPages) {
  constexpr int kSide = 140;
  constexpr int kLinks = 4100;
  Restart({.max_message_bytes = 1 << 20});
  v1::Scenario scenario = Field(0);
  v1::GroundPiece& piece = *scenario.add_ground();
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide;
    const Vec2 low{static_cast<float>(i % kSide), static_cast<float>(row)};
    AddSlab(piece, low, low + Vec2{1, 1}, 0, 0);
  }
  for (int i = 0; i < kLinks; ++i) {
    v1::Link& link = *scenario.add_links();
    link.set_id(i + 1);
    link.mutable_start()->set_x(static_cast<float>(i) / 30);
    link.mutable_end()->set_y(static_cast<float>(i) / 30);
  }
  *scenario.add_areas() = BatchOf(PutSwamp(1, 5)).commands(0).put_area();
  ASSERT_GT(piece.ByteSizeLong(), 1 << 20);

  const v1::World world = client_.LoadScenario("w", scenario).value().world();
  EXPECT_EQ(world.ground_triangle_count(), 2 * kSide * kSide);
  EXPECT_EQ(world.link_count(), kLinks);
  EXPECT_EQ(world.area_count(), 1);
  EXPECT_THAT(client_.ListLinks("w").value(), SizeIs(kLinks));
  EXPECT_EQ(client_.ListAreas("w").value().at(0).cost(), 4);
  scenario.clear_ground();
  const std::vector<v1::GroundPiece> pieces = client_.ListGround("w").value();
  EXPECT_GT(pieces.size(), 1);
  scenario.mutable_ground()->Add(pieces.begin(), pieces.end());
  ASSERT_OK(client_.LoadScenario("copy", scenario));
  EXPECT_EQ(HashOf(client_, "copy"), HashOf(client_, "w"));
}

// Agent 1 is halfway up the ladder, and an area that was put durably is not yet in force.
class StoredFloors : public ::testing::Test {
 protected:
  void SetUp() override {
    v1::Scenario scenario = WithLadder();
    scenario.mutable_world()->set_record(true);
    epoch_ = client_.LoadScenario("w", scenario).value().world().epoch();
    ASSERT_OK(client_.Submit("w", BatchOf(SendTo(1, -8, 4))));
    ASSERT_OK(client_.Step("w", 68));
    const float z = client_.ListAgents("w", {1}).value().at(0).z();
    ASSERT_TRUE(z > 0 && z < 4) << z;
    ASSERT_OK(client_.Submit("w", Durable(PutSwamp(1, -7, R"("speed_scale": 0.5)"))));
    ASSERT_OK(client_.ImportSnapshot("copy", client_.ExportSnapshot("w").value()));
    ASSERT_OK(client_.Step("copy", 132));
    future_ = HashOf(client_, "copy");
  }

  void ExpectTheSameFuture(const client::Client& client) {
    const v1::World world = client.GetWorld("w").value();
    EXPECT_EQ(world.ground_triangle_count(), 10);
    EXPECT_EQ(world.config().ground().agent_height(), 2);
    ASSERT_OK(client.Step("w", 200 - world.tick()));
    EXPECT_EQ(HashOf(client, "w"), future_);
    EXPECT_EQ(client.ListAgents("w", {1}).value().at(0).z(), 4);
    EXPECT_THAT(client.ListAreas("w").value(), SizeIs(1));
  }

  StoredServer server_{{"--hash-seconds", "1"}};
  const client::Client& client_ = server_.Start();
  uint64_t epoch_ = 0;
  std::string future_;
};

TEST_F(StoredFloors, ContinueExactlyAfterACrash) { ExpectTheSameFuture(server_.Restart(SIGKILL)); }

TEST_F(StoredFloors, MoveToAnotherServerWithTheHeightsOfTheirEvents) {
  ASSERT_OK(client_.Step("w", 100));
  StoredServer other;
  const client::Client& destination = other.Start();
  const Finished moved = Execute({"throngctl", "move", "w", "--server", client_.address(), "--to",
                                  destination.address(), "--linger-seconds", "0"});
  ASSERT_EQ(moved.status, 0) << moved.err;
  auto watch = Json<v1::WatchRequest>(R"({"world": "w", "view": {"heights": {"low": 3}}})");
  watch.mutable_resume()->set_epoch(epoch_);
  const v1::Frame resumed = destination.Watch(watch)->Next().value();
  ASSERT_FALSE(resumed.events().empty());
  EXPECT_THAT(resumed.events(0), IsLinkEvent(v1::EVENT_KIND_LINK_EXIT, 2));
  ExpectTheSameFuture(destination);
}

TEST_F(StoredFloors, AreReplayedWithTheirHeightsAndLinkEvents) {
  ExpectTheSameFuture(client_);
  server_.Stop();
  const Folder& folder = server_.folder;
  const Finished replay = Execute({"throng", "replay", "--columns", "z", server_.FileOf("w"),
                                   "--trace", folder.Path("t"), "--events", folder.Path("e")});
  ASSERT_EQ(replay.status, 0) << replay.err;
  EXPECT_THAT(replay.out, HasSubstr(future_));
  const std::vector<std::string> trace = absl::StrSplit(folder.Read("t"), '\n');
  EXPECT_EQ(trace.at(0), "tick,id,x,y,vx,vy,agent_contacts,obstacle_contacts,z");
  EXPECT_EQ(trace.at(2), "0,2,0,0,0,0,0,0,4");
  EXPECT_THAT(folder.Read("e"),
              HasSubstr(R"("kind":"EVENT_KIND_LINK_EXIT","agent":"1","other":"0","link":"2")"));
}

TEST(OfflineFloors, WarnOfAHeightWithNoFloorAndRefuseAnUnknownColumn) {
  const Folder folder;
  const std::string file = folder.Write(
      "s.json", proto::ToJson(TwoStoreys(R"({"ticks": 2, "script": [{"tick": 1, "commands": [)" +
                                         SendTo(1, 3, 40) + "]}]}")));
  const Finished run = Execute({"throng", "run", file});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("tick 1: the destination of agent 1: "));
  const Finished refused = Execute({"throng", "run", file, "--columns", "z,w"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("w not in {z"));
}

}  // namespace
}  // namespace throng::testing
