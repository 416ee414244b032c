// Clones of a template, and their expiry.

#include <malloc.h>

#include "host/await.h"
#include "host/registry.h"
#include "support/process.h"
#include "support/storeys.h"
#include "support/travel_steps.h"
#include "system/log.h"

namespace throng::testing {
namespace {

using server::Runner;
using server::WorldInstance;

class Instances : public ::testing::Test {
 protected:
  // Its worlds are stepped by hand, so none waits on it.
  struct SetClock : server::Clock {
    server::Time Now() override { return server::Time(std::chrono::seconds(seconds)); }
    std::atomic<int> seconds = 0;
  };

  Instances() {
    server::SetLogLevel("off");
    EXPECT_OK(registry_.Recover());
    Add("template", TwoStoreys());
  }

  void Add(const std::string& name, const v1::Scenario& scenario) {
    std::vector<std::string> warnings;
    EXPECT_OK(registry_.Add(
        name, WorldInstance::Create(scenario, registry_.environment(), warnings).value(), false));
  }

  absl::StatusOr<v1::World> Clone(const std::string& name, double idle_timeout_seconds = 60,
                                  const std::string& original = "template") {
    v1::CloneWorldRequest request;
    request.set_world(original);
    request.set_name(name);
    request.set_idle_timeout_seconds(idle_timeout_seconds);
    return registry_.Clone(request);
  }

  Runner& Find(const std::string& name) { return *registry_.Find(name).value(); }

  server::Outcome Submit(const std::string& name, const v1::CommandBatch& batch) {
    return server::Await<v1::CommandResult>([&](auto reply) { Find(name).Submit(batch, reply); });
  }

  State Step(const std::string& name) { return Step(Find(name)); }
  static State Step(Runner& runner) {
    const auto step = [&](auto reply) { runner.Step({}, reply); };
    return server::Await<Runner::Published>(step).value()->state();
  }

  bool SurvivesUntil(int seconds) {
    clock_.seconds = seconds;
    registry_.Tend();
    return registry_.Find("copy").ok();
  }

  SetClock clock_;
  server::ThreadPool pool_{1, "replies"};
  server::Registry registry_{{.threads = 1}, nullptr, clock_, pool_};
};

TEST_F(Instances, ACloneHasItsTemplatesPendingBatchesAndOutlivesIt) {
  ASSERT_OK(Submit("template", BatchOf(SpawnAt(3, 5))));
  ASSERT_OK(Submit("template", BatchOf(SpawnAt(4, -5), R"("tick": 1)")));
  ASSERT_OK(Clone("copy"));
  Step("template");
  const State expected = Step("template");
  ASSERT_OK(registry_.Remove("template"));
  Step("copy");
  const State state = Step("copy");
  EXPECT_EQ(state.agent_count(), 4);
  EXPECT_EQ(state.Hash(), expected.Hash());
  EXPECT_EQ(state.ground(), expected.ground());
}

TEST_F(Instances, AnInputTimesOutInACloneAsInItsTemplate) {
  v1::Scenario scenario = Field(1);
  scenario.mutable_world()->set_input_timeout_seconds(0.5);
  Add("zone", scenario);
  ASSERT_OK(Submit("zone", BatchOf(R"({"steer": {"ids": [1], "velocities": [2, 0]}})")));
  ASSERT_EQ(Step("zone").agent(0).desired_velocity, (Vec2{2, 0}));
  ASSERT_OK(Clone("copy", 60, "zone"));
  for (int tick = 0; tick < 30; ++tick) ASSERT_EQ(Step("copy").Hash(), Step("zone").Hash());
  EXPECT_EQ(Step("copy").agent(0).desired_velocity, Vec2{});
}

TEST_F(Instances, ClonesShareTheirMapAgainAfterARestart) {
  const Folder folder;
  const auto store = server::Store::Open(folder.Path("data"), {}, 1).value();
  std::vector<std::string> warnings;
  for (const bool is_restart : {false, true}) {
    server::Registry stored({.threads = 1}, store.get(), clock_, pool_);
    ASSERT_OK(stored.Recover());
    if (!is_restart) {
      ASSERT_OK(stored.Add(
          "a", WorldInstance::Create(TwoStoreys(), {.threads = 1}, warnings).value(), false));
      ASSERT_OK(stored.Clone(Json<v1::CloneWorldRequest>(R"({"world": "a", "name": "b"})")));
    }
    EXPECT_EQ(Step(*stored.Find("a").value()).ground(), Step(*stored.Find("b").value()).ground());
    ASSERT_OK(stored.Close());
  }
}

TEST_F(Instances, ACloneIsInUseThroughoutALongStep) {
  ASSERT_OK(Clone("copy", 60));
  Runner& copy = Find("copy");
  std::vector<bool> idle;
  const auto between_ticks = [&] {
    clock_.seconds = clock_.seconds + 40;
    idle.push_back(copy.LooksIdle());
    return false;
  };
  ASSERT_OK(server::Await<Runner::Published>([&](auto reply) {
    copy.Step(Json<v1::StepRequest>(R"({"ticks": 3})"), reply, between_ticks);
  }));
  EXPECT_THAT(idle, ElementsAre(false, false, false));
}

TEST_F(Instances, ABadCloneIsRefusedByCause) {
  EXPECT_THAT(Clone("template"), FailsWith(Code::kAlreadyExists, "taken"));
  EXPECT_THAT(Clone("../up"), FailsWith(Code::kInvalidArgument, "the clone"));
  EXPECT_THAT(Clone("copy", NAN), FailsWith(Code::kInvalidArgument, "idle_timeout_seconds"));
  EXPECT_THAT(Clone("copy", 60, "nowhere"), FailsWith(Code::kNotFound, "nowhere"));
}

TEST_F(Instances, ACloneOfALargeMapTakesAFractionOfItsMemory) {
  const auto heap = [] {
    const struct mallinfo2 info = mallinfo2();
    return static_cast<double>(info.uordblks + info.hblkhd);
  };
  v1::Scenario city = Field(20);
  for (int i = 0; i < 5000; ++i) {
    v1::Obstacle& house = *city.add_obstacles();
    house.set_id(i + 1);
    const int row = i / 100;
    for (const auto& [x, y] : {std::pair(0, 2), {2, 2}, {2, 4}, {0, 4}}) {
      v1::Vec2& corner = *house.mutable_polygon()->add_points();
      corner.set_x(static_cast<float>(i % 100 * 5 + x));
      corner.set_y(static_cast<float>(row * 5 + y));
    }
  }
  const auto walk = [&](const std::string& name) {
    ASSERT_OK(Submit(name, BatchOf(SendTo(1, 200, 0))));
    Step(name);
  };
  const double start = heap();
  Add("city", city);
  walk("city");
  const double original = heap() - start;
  if (original == 0) GTEST_SKIP() << "a sanitizer has replaced the allocator";
  constexpr int kClones = 10;
  for (int i = 0; i < kClones; ++i) {
    ASSERT_OK(Clone(absl::StrCat("copy", i), 60, "city"));
    walk(absl::StrCat("copy", i));
  }
  const double each = (heap() - start - original) / kClones;
  absl::PrintF("the template takes %.0f kB, and each clone %.0f kB\n", original / 1e3, each / 1e3);
  EXPECT_LT(each, original / 10);
}

TEST_F(Instances, ACloneExpiresOnceNobodyHasUsedItForItsIdleSeconds) {
  struct Stream : server::Feed::Listener {
    void Wake() override {}
  };
  ASSERT_OK(Clone("copy"));
  EXPECT_TRUE(SurvivesUntil(59));
  ASSERT_OK(Submit("copy", {}));
  EXPECT_TRUE(SurvivesUntil(118));
  const std::shared_ptr<server::Feed> feed = Find("copy").feed();
  {
    const auto stream = std::make_shared<Stream>();
    feed->AddListener(stream);
    EXPECT_TRUE(SurvivesUntil(1000));
  }
  EXPECT_TRUE(SurvivesUntil(1059));
  EXPECT_FALSE(SurvivesUntil(1060));
  EXPECT_THAT(feed->status().closed, FailsWith(Code::kNotFound, "idle"));
  EXPECT_OK(registry_.Find("template"));
}

TEST_F(Instances, AWorldWithAnOpenDepartureNeitherExpiresNorIsDeleted) {
  ASSERT_OK(Clone("copy"));
  v1::Departure departure;
  *departure.mutable_ticket() =
      Submit("copy", DepartBatch(R"({"world": "town", "travellers": [{"id": 1}]})"))
          .value()
          .travel()
          .ticket();
  EXPECT_TRUE(SurvivesUntil(1000));
  EXPECT_THAT(registry_.Remove("copy"), FailsWith(Code::kFailedPrecondition, "1 open departures"));
  ASSERT_OK(Submit("copy", SettleBatch(departure, v1::TRAVEL_STATE_ARRIVED)));
  EXPECT_TRUE(SurvivesUntil(1059));
  EXPECT_FALSE(SurvivesUntil(1060));
}

}  // namespace
}  // namespace throng::testing
