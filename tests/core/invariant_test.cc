#include <functional>

#include "support/chaos.h"
#include "support/internals.h"
#include "support/testing.h"
#include "world/validator.h"

namespace throng::internal {
namespace {

using namespace testing;

TEST(Validator, NamesEachKindOfDamage) {
  Simulation simulation = Chaos(1, 500).scene().Build();
  const State state = Advance(simulation, 3);
  ASSERT_OK(CheckInvariants(WorldOf(state)));
  const auto& lists = WorldOf(state).agents.partner_lists.span();
  const uint32_t list = *std::ranges::max_element(lists);
  ASSERT_GT(list, 0);

  const std::pair<std::function<void(WorldState&)>, const char*> damage[] = {
      {[](WorldState& w) { w.agents.progresses.Drop(); }, "in_use"},
      {[](WorldState& w) { w.agents.keys.Edit()[7].cell = 0; }, "keys[row - 1]"},
      {[](WorldState& w) { w.agents.motions.Edit()[7].traits |= Motion::kRemoved; }, "kRemoved"},
      {[](WorldState& w) { ++w.agents.row_of_slot.Edit()[w.agents.motions[7].slot]; },
       "row_of_slot"},
      {[](WorldState& w) { w.agents.bodies.Edit()[7].mass = NAN; }, "Validate"},
      {[](WorldState& w) {
         w.agents.goals.Edit()[7].state.Apply(transition::kWayMayHaveOpened.Leave(Fact::kNavigates));
       },
       "IsValid"},
      {[](WorldState& w) { w.by_id.Edit()[7].handle = w.by_id[8].handle; }, ".id == id"},
      {[](WorldState& w) { w.agents.bodies.Edit()[7].position.y += 50; }, "StripAt"},
      {[](WorldState& w) { ++w.grid.columns.Edit()[7]; }, "ColumnAt"},
      {[](WorldState& w) { ++w.grid.strips.Edit()[0].rows.begin; }, "next_row"},
      {[&](WorldState& w) { w.agents.partners.Edit()[list + 1] = kNoSlot; }, "partner"},
      {[](WorldState& w) { w.agents.partners.Append(0); }, "used"}};
  for (const auto& [harm, named] : damage) {
    WorldState world = WorldOf(state);
    harm(world);
    EXPECT_THAT(CheckInvariants(world), FailsWith(Code::kInternal, named));
  }
}

std::vector<Feature> FeaturesOf(const State& state) {
  std::vector<Feature> features;
  ForEachColumn(
      [&](Feature feature, const auto& column) {
        if (!column.empty() && feature != Feature::kAlways &&
            !std::ranges::count(features, feature))
          features.push_back(feature);
      },
      WorldOf(state).agents);
  return features;
}

TEST(OptionalColumns, ExistOnlyInWorldsThatUseThem) {
  Simulation simulation = Scene().Add(Idler(0)).Add(Idler(0.5F)).Build();
  EXPECT_THAT(FeaturesOf(Advance(simulation)), IsEmpty());

  ASSERT_OK(simulation.Update(1, {.contact_event_mask = kAllLayers}));
  EXPECT_THAT(FeaturesOf(Advance(simulation)), ElementsAre(Feature::kContactEvents));
  ASSERT_OK(simulation.Update(1, {.contact_event_mask = 0}));
  EXPECT_THAT(FeaturesOf(Advance(simulation, 2)), IsEmpty());

  ASSERT_OK(simulation.PutObstacle({.id = 1, .shape = Circle{{9, 9}, 1}}));
  EXPECT_THAT(FeaturesOf(Advance(simulation)), ElementsAre(Feature::kWalls));
  ASSERT_OK(simulation.RemoveObstacle(1));
  EXPECT_THAT(FeaturesOf(Advance(simulation)), IsEmpty());

  ASSERT_OK(simulation.Update(1, {.intent = Destination{{5, 5}, 1}}));
  EXPECT_THAT(FeaturesOf(Advance(simulation)), ElementsAre(Feature::kIntents));
  EXPECT_THAT(FeaturesOf(After(1, Scene().Add(Idler(0)))), ElementsAre(Feature::kDiagnostics));
}

TEST(OrderState, ReportsEachEventOnceAndNoArrivalShortOfTheDestination) {
  OrderState state;
  state.StartLeg(0, /*is_waypoint=*/false, /*navigates=*/true);
  EXPECT_TRUE(state.Apply(transition::kGetStuck));
  EXPECT_FALSE(state.Apply(transition::kGetStuck));
  state.Apply(transition::kProveUnreachable);
  state.Apply(transition::kComeToRest);
  EXPECT_FALSE(state.Is(Activity::kStuck));
  EXPECT_FALSE(state.Apply(transition::kReportArrival));
  state.Apply(transition::kProveReachable);
  EXPECT_TRUE(state.Apply(transition::kReportArrival));
  state.Apply(transition::kSetOffAgain);
  EXPECT_FALSE(state.Apply(transition::kReportArrival));
  EXPECT_TRUE(state.IsValid());
}

TEST(Assertions, StopTheProgramOnlyInBuildsThatHaveThem) {
  int evaluated = 0;
  THRONG_ASSERT(++evaluated == 1);
  EXPECT_EQ(evaluated, kAssertions ? 1 : 0);
  if (kAssertions) {
    EXPECT_DEATH(Column<int>()[0], "assertion failed: index < size_");
  }
}

}  // namespace
}  // namespace throng::internal
