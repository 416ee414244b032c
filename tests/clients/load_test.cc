#include "load/event_audit.h"
#include "load/report.h"
#include "support/messages.h"

namespace throng::testing {
namespace {

v1::Frame FrameOf(uint64_t tick, const std::string& events) {
  return Json<v1::Frame>(absl::StrCat(R"({"tick": )", tick, R"(, "events": [)", events, "]}"));
}

TEST(EventAudit, CountsWhatAClientHadToHearAndDidNot) {
  const std::string heard = R"({"tick": 1, "agent": 1, "other": 2})";
  ctl::EventAudit audit(1);
  audit.AddHeard(0, 0, FrameOf(2, heard), {1, 2});
  EXPECT_FALSE(audit.AwaitReference({}));
  audit.AddReference(FrameOf(3, heard + R"(, {"tick": 2, "agent": 2, "other": 5},
      {"tick": 2, "agent": 7, "other": 8}, {"tick": 3, "agent": 1, "other": 9})"));
  EXPECT_TRUE(audit.AwaitReference({}));
  EXPECT_EQ(audit.tally().checked, 2);
  EXPECT_EQ(audit.tally().lost, 1);
  audit.AddReference(FrameOf(4, ""));
  audit.AddHeard(0, 2, FrameOf(4, ""), {1});
  EXPECT_EQ(audit.tally().lost, 2);
}

TEST(LoadReport, NamesEachThresholdThatIsMissed) {
  ctl::Counts counts{.clients = 2,
                     .seconds = 5,
                     .ticks = 100,
                     .late_ticks = 2,
                     .frames = 100,
                     .frame_bytes = 900,
                     .agent_updates = 300,
                     .events = {10, 1}};
  for (int ms = 1; ms <= 200; ++ms) counts.latencies_ms.push_back(ms);
  EXPECT_OK(ctl::Judge(counts, {0.02, 1, 198, 3, 10}));
  EXPECT_THAT(std::string(ctl::Judge(counts, {0.01, 0, 197, 2.9, 11}).message()),
              AllOf(HasSubstr("late_tick_ratio is 0.02"), HasSubstr("lost_events is 1"),
                    HasSubstr("p99 is 198"), HasSubstr("update is 3"), HasSubstr("second is 10")));
  counts.failed_clients = 1;
  EXPECT_THAT(ctl::Judge(counts, {}), FailsWith(Code::kAborted, "1 clients failed"));
}

}  // namespace
}  // namespace throng::testing
