// Packed frames and byte budgets. MirrorTest checks them under skips, view changes and breaks.

#include "support/live_server.h"
#include "throng/client/mirror.h"

namespace throng::testing {
namespace {

constexpr int kSide = 41;
constexpr int kAgents = kSide * kSide;
constexpr uint64_t kMiddleAgent = kAgents / 2 + 1;

class Packed : public LiveServer {
 protected:
  // A square of agents that drift and jostle, and report their contacts.
  Packed() {
    Random random(1);
    v1::Scenario scenario = Json<v1::Scenario>(R"({"world": {"manual_step": true}})");
    for (int i = 0; i < kAgents; ++i) {
      v1::Agent& agent = *scenario.add_agents();
      agent.set_id(i + 1);
      agent.set_radius(0.4F);
      agent.set_contact_event_mask(i % 20 == 0);
      const int column = i % kSide - kSide / 2;
      const int row = i / kSide - kSide / 2;
      agent.mutable_position()->set_x(1.6F * column);
      agent.mutable_position()->set_y(1.6F * row);
      agent.mutable_desired_velocity()->set_x(random.Between(-2, 2));
      agent.mutable_desired_velocity()->set_y(random.Between(1, 2));
    }
    EXPECT_OK(client_.LoadScenario("w", scenario));
  }

  struct Reader {
    void Take() {
      frame = Next(*session);
      ASSERT_OK(mirror.Apply(frame));
    }

    std::unique_ptr<client::Session> session;
    v1::Frame frame;
    client::Mirror mirror;
  };

  Reader Read(const std::string& delta) {
    Reader reader{Join(absl::StrFormat(R"({"world": "w", "view": {"columns": ["COLUMN_POSITION"],
        "around": {"agent": %d, "radius": 60}, "delta": {"precision": 0.01, %s}}})",
                                       kMiddleAgent, delta))};
    reader.Take();
    return reader;
  }
};

TEST_F(Packed, GivesTheSameValuesInUnderHalfTheBytesAlsoWhenFramesComeUnevenly) {
  Reader plain = Read(R"("packed": false)");
  Reader packed = Read(R"("packed": true)");
  ASSERT_OK(client_.Step("w"));
  for (Reader* reader : {&plain, &packed}) reader->Take();
  size_t plain_bytes = 0;
  size_t packed_bytes = 0;
  for (int round = 0; round < 40; ++round) {
    const uint64_t tick = client_.Step("w", 1 + round % 3)->tick();
    for (auto [reader, bytes] : {std::pair(&plain, &plain_bytes), {&packed, &packed_bytes}}) {
      do reader->Take();
      while (reader->mirror.tick() < tick);
      *bytes += reader->frame.deltas().ByteSizeLong();
    }
    ASSERT_EQ(packed.mirror.agents().SerializeAsString(),
              plain.mirror.agents().SerializeAsString());
  }
  EXPECT_LT(packed_bytes, plain_bytes / 2);
}

TEST_F(Packed, ABudgetDefersFarAgentsMostStarvesNoneAndLosesNoEvent) {
  Reader truth = Read(R"("packed": true)");
  Reader thrifty = Read(R"("packed": true, "frame_bytes": 700)");
  Reader starving = Read(R"("packed": true, "frame_bytes": 128)");
  const auto is_current = [&](const Reader& reader, int row) {
    return reader.mirror.agents().x(row) == truth.mirror.agents().x(row) &&
           reader.mirror.agents().y(row) == truth.mirror.agents().y(row);
  };
  constexpr int kTicks = 150;
  std::vector<int> updates(kAgents);
  std::vector<int> starved_updates(kAgents);
  int events = 0;
  for (int tick = 1; tick <= kTicks; ++tick) {
    ASSERT_OK(client_.Step("w"));
    for (Reader* reader : {&truth, &thrifty, &starving}) reader->Take();
    ASSERT_EQ(thrifty.mirror.agents().ids_size(), kAgents);
    ASSERT_LE(thrifty.frame.ByteSizeLong(), 700);
    ASSERT_EQ(starving.frame.events_size(), truth.frame.events_size());
    ASSERT_TRUE(is_current(starving, kMiddleAgent - 1));
    events += truth.frame.events_size();
    for (int row = 0; row < kAgents; ++row) {
      updates[row] += is_current(thrifty, row);
      starved_updates[row] += is_current(starving, row);
    }
  }
  EXPECT_GT(events, 20);
  EXPECT_GT(std::ranges::min(starved_updates), 0);
  EXPECT_GE(std::ranges::min(updates), kTicks / 15);
  const int beside_the_middle = updates[kMiddleAgent];
  EXPECT_GT(beside_the_middle, 3 * updates[0]);

  ASSERT_OK(thrifty.session
                ->SetView(Json<v1::View>(R"({"columns": ["COLUMN_POSITION"],
      "delta": {"precision": 0.01, "packed": true}})"))
                .get());
  thrifty.Take();
  EXPECT_FALSE(thrifty.frame.deltas().has_precision());
  for (int row = 0; row < kAgents; ++row) ASSERT_TRUE(is_current(thrifty, row)) << row;
}

TEST_F(Packed, ABadBudgetIsRefused) {
  for (const char* delta : {R"("frame_bytes": 500)", R"("frame_bytes": 127, "packed": true)"}) {
    EXPECT_THAT(client_.Join(Json<v1::Open>(absl::StrCat(
                    R"({"world": "w", "view": {"delta": {"precision": 1, )", delta, "}}}"))),
                FailsWith(Code::kInvalidArgument, "at least 128, and needs delta.packed"));
  }
}

TEST(PackedMirror, ReadsABlockAsTheContractDescribesItAndRefusesOneThatIsCutShort) {
  v1::Frame frame = Json<v1::Frame>(R"({"first": true, "agent_count": 2, "agents": {"ids": [1, 2]},
      "deltas": {"precision": {"precision": 1, "packed": true},
                 "position": {"runs": [0, 2], "changes": [1000]}}})");
  // With one low bit: 0, -1, 3 and an outlier.
  std::string& block = *frame.mutable_deltas()->mutable_position()->add_blocks();
  block = {1, 4, 0, 0b0010, 0b0010'0011, 0, 0b0010'0000};
  client::Mirror mirror;
  ASSERT_OK(mirror.Apply(frame));
  EXPECT_THAT(mirror.agents().x(), ::testing::ElementsAre(0, 3));
  EXPECT_THAT(mirror.agents().y(), ::testing::ElementsAre(-1, 1000));
  block.pop_back();
  EXPECT_THAT(mirror.Apply(frame), FailsWith(Code::kDataLoss, "does not fit"));
}

}  // namespace
}  // namespace throng::testing
