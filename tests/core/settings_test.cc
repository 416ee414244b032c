#include <cmath>
#include <limits>

#include "support/testing.h"

namespace throng::testing {
namespace {

template <typename T>
Scene Set(Scene scene, T Settings::*setting, std::type_identity_t<T> value) {
  scene.settings.*setting = value;
  return scene;
}

int NeighborCount(const Scene& scene) {
  return After(1, scene).Find(1)->diagnostics()->neighbor_count;
}

Scene IdlePair(float distance) { return Scene().Add(Idler(0)).Add(Idler(distance)); }

// Agent 1 walks east at one that stands `distance` ahead, a little to its left.
Scene Approach(float distance) {
  return Scene().Add(Walker({}, {2, 0})).Add(Idler(distance, 0.1F));
}

// Agent 1 walks east with another alongside.
Scene Abreast(float distance) {
  return Scene().Add(Walker({}, {2, 0})).Add(Walker({0, distance}, {2, 0}));
}

// Agent 1 is in the middle of a crowd that is not touching.
Scene Surrounded() {
  Random random(1);
  Scene scene = Scene().Add(Idler(0));
  for (const Vec2 point : Block({-3.6F, -3.6F}, 9, 9, 0.9F, random)) {
    if (Length(point) > 0.1F) scene.Add(Agent{.position = point});
  }
  return scene;
}

// Agent 1, without avoidance, follows another at its own pace, within the skin.
Scene Convoy() {
  return Scene()
      .Add(With(Walker({}, {2, 0}), &Agent::avoidance_weight, 0))
      .Add(Walker({0.8F, 0}, {2, 0}));
}

TEST(Settings, CellSizeRaisesAnAutomaticNeighborDistance) {
  EXPECT_EQ(NeighborCount(IdlePair(4)), 0);
  EXPECT_EQ(NeighborCount(Set(IdlePair(4), &Settings::cell_size, 5)), 1);
}

TEST(Settings, SmallerCellsWasteFewerCandidateChecks) {
  // A queue that is out of range shares a tall strip with the pair, but not a thin one.
  Scene scene = Scene().Add(Idler(0, 0.1F)).Add(Idler(3.5F, 0.1F));
  for (int i = 0; i < 12; ++i) scene.Add(Idler(2.5F, 3.9F));
  scene.settings = {.neighbor_distance = 4, .maximum_candidate_checks = 8};
  EXPECT_EQ(NeighborCount(Set(scene, &Settings::cell_size, 1)), 1);
  EXPECT_EQ(NeighborCount(Set(scene, &Settings::cell_size, 4)), 0);
}

TEST(Settings, NeighborDistanceBoundsWhoIsSeen) {
  EXPECT_EQ(NeighborCount(Set(IdlePair(3), &Settings::neighbor_distance, 2.9F)), 0);
  EXPECT_EQ(NeighborCount(Set(IdlePair(3), &Settings::neighbor_distance, 3.1F)), 1);
}

TEST(Settings, MaximumNeighborsCapsTheList) {
  for (int most = 1; most <= 10; ++most) {
    EXPECT_EQ(NeighborCount(Set(Surrounded(), &Settings::maximum_neighbors, most)), most);
  }
}

TEST(Settings, MaximumCandidateChecksCapsTheSearch) {
  Scene scene = Scene().Add(Idler(0));
  for (int i = 0; i < 30; ++i) scene.Add(With(Idler(0), &Agent::collision_mask, 0));
  scene.Add(Idler(1.5F));
  EXPECT_EQ(NeighborCount(Set(scene, &Settings::maximum_candidate_checks, 31)), 1);
  EXPECT_EQ(NeighborCount(Set(scene, &Settings::maximum_candidate_checks, 30)), 0);
}

TEST(Settings, CollisionPredictionTimeStartsAvoidanceEarlier) {
  EXPECT_EQ(
      VelocityOf(After(1, Set(Approach(2.2F), &Settings::collision_prediction_time, 0.2F)), 1),
      (Vec2{2, 0}));
  const Vec2 early =
      VelocityOf(After(1, Set(Approach(2.2F), &Settings::collision_prediction_time, 2)), 1);
  EXPECT_LT(early.y, -0.1);
  EXPECT_LT(early.x, 2);
}

TEST(Settings, VelocityResponseSmoothsExponentiallyAtAnyTickRate) {
  for (const float response : {0.0F, 0.5F, 10.0F, 500.0F}) {
    for (const int rate : {5, 30, 240}) {
      Simulation simulation =
          Set(Scene().Add(Agent{.velocity = {1, 0}, .desired_velocity = {3, 0}}),
              &Settings::velocity_response, response)
              .Build();
      for (int i = 0; i < rate / 5; ++i) ASSERT_OK(simulation.Step(1.0F / rate));
      EXPECT_NEAR(VelocityOf(simulation.state(), 1).x, 3 - 2 * std::exp(-0.2 * response), 1e-4);
    }
  }
}

TEST(Settings, SeparationSpeedRatioPushesCloseAgentsApart) {
  const auto drift = [](float ratio) {
    return -VelocityOf(After(1, Set(Abreast(0.85F), &Settings::separation_speed_ratio, ratio)), 1)
                .y;
  };
  EXPECT_EQ(drift(0), 0);
  EXPECT_GT(drift(0.2F), 0);
  EXPECT_GT(drift(0.6F), 2 * drift(0.2F));
}

TEST(Settings, LateralSpeedRatioSetsTheSidestep) {
  const auto sidestep = [](float ratio) {
    return -VelocityOf(After(1, Set(Approach(1.6F), &Settings::lateral_speed_ratio, ratio)), 1).y;
  };
  EXPECT_NEAR(sidestep(0), 0, 1e-6);
  EXPECT_GT(sidestep(0.1F), 0);
  EXPECT_GT(sidestep(0.3F), 2 * sidestep(0.1F));
}

TEST(Settings, LateralFlowFollowingAdoptsTheLeadersDrift) {
  const Scene scene = Scene().Add(Walker({}, {2, 0})).Add(Walker({1.5F, 0}, {2.5F, 0.5F}));
  const auto drift = [&](float share) {
    return VelocityOf(After(1, Set(scene, &Settings::lateral_flow_following, share)), 1).y;
  };
  EXPECT_EQ(drift(0), 0);
  EXPECT_NEAR(drift(0.5F), 0.25, 0.02);
  EXPECT_NEAR(drift(1), 0.5, 0.02);
}

TEST(Settings, MinimumSpacingRatioIsWhereAPairRests) {
  for (const float ratio : {0.7F, 0.95F, 1.0F}) {
    EXPECT_NEAR(
        Distance(After(30, Set(IdlePair(0.3F), &Settings::minimum_spacing_ratio, ratio)), 1, 2),
        0.8 * ratio, 1e-4);
  }
}

TEST(Settings, MaximumCorrectionRatioCapsEachIteration) {
  for (const float ratio : {0.0F, 0.1F, 0.25F}) {
    EXPECT_THAT(
        PositionOf(After(1, Set(IdlePair(0.1F), &Settings::maximum_correction_ratio, ratio)), 1),
        IsAt(-2 * ratio * kRadius, 0));
  }
}

TEST(Settings, EachSolverIterationCorrectsFurther) {
  const Scene scene = Set(IdlePair(0.1F), &Settings::maximum_correction_ratio, 0.05F);
  for (const int iterations : {1, 2, 8}) {
    EXPECT_THAT(PositionOf(After(1, Set(scene, &Settings::solver_iterations, iterations)), 1),
                IsAt(-0.02F * iterations, 0));
  }
}

TEST(Settings, ContactSlowdownCutsTheDesiredSpeed) {
  const Scene scene = Set(Convoy(), &Settings::contacts_for_maximum_slowdown, 1);
  EXPECT_THAT(VelocityOf(After(2, Set(scene, &Settings::contact_slowdown, 0)), 1), IsAt(2, 0));
  EXPECT_THAT(VelocityOf(After(2, Set(scene, &Settings::contact_slowdown, 0.8F)), 1),
              IsAt(0.4F, 0));
}

TEST(Settings, ContactsForMaximumSlowdownScalesThePressure) {
  const Scene scene = Set(Convoy(), &Settings::contact_slowdown, 1);
  EXPECT_THAT(VelocityOf(After(2, Set(scene, &Settings::contacts_for_maximum_slowdown, 2)), 1),
              IsAt(1, 0));
  EXPECT_THAT(VelocityOf(After(2, Set(scene, &Settings::contacts_for_maximum_slowdown, 4)), 1),
              IsAt(1.5F, 0));
}

TEST(Settings, CorrectionVelocityInfluenceCarriesACorrectionOn) {
  Scene scene = Abreast(0.74F);
  scene.settings.separation_speed_ratio = 0;
  for (const float influence : {0.0F, 0.1F, 0.2F}) {
    const State state = After(1, Set(scene, &Settings::correction_velocity_influence, influence));
    EXPECT_NEAR(VelocityOf(state, 1).y, -0.01 / kTimeStep * influence, 1e-3);
  }
}

TEST(Settings, ContactSkinRatioWidensWhatCountsAsContact) {
  EXPECT_EQ(ContactOf(After(1, Set(IdlePair(0.83F), &Settings::contact_skin_ratio, 0.05F)), 1)
                .agent_contact_count,
            0);
  EXPECT_EQ(ContactOf(After(1, Set(IdlePair(0.83F), &Settings::contact_skin_ratio, 0.1F)), 1)
                .agent_contact_count,
            1);
}

TEST(Settings, PreferredSeparationMultiplierStartsSeparationFurtherOut) {
  EXPECT_EQ(
      VelocityOf(After(1, Set(Abreast(1.1F), &Settings::preferred_separation_multiplier, 1.2F)), 1)
          .y,
      0);
  EXPECT_LT(
      VelocityOf(After(1, Set(Abreast(1.1F), &Settings::preferred_separation_multiplier, 1.6F)), 1)
          .y,
      -0.1);
}

TEST(Settings, ContactRetentionSkinMultiplierKeepsTheConstraintFurtherOut) {
  const auto is_kept = [](float multiplier) {
    Simulation simulation =
        Set(IdlePair(0.8F), &Settings::contact_retention_skin_multiplier, multiplier).Build();
    EXPECT_TRUE(ContactOf(Advance(simulation), 1).constraint);
    EXPECT_OK(simulation.Teleport(2, {0.95F, 0}));
    return ContactOf(Advance(simulation), 1).constraint.has_value();
  };
  EXPECT_FALSE(is_kept(2));
  EXPECT_TRUE(is_kept(3));
}

TEST(Settings, DominantMassRatioThresholdPicksTheHeavyContact) {
  const Scene scene = IdlePair(0.77F).Add(With(Idler(-0.82F), &Agent::mass, 5));
  const Constraint heavy =
      *ContactOf(After(1, Set(scene, &Settings::dominant_mass_ratio_threshold, 5)), 1).constraint;
  EXPECT_EQ(heavy.agent, 3);
  EXPECT_TRUE(heavy.is_dominant);
  const Constraint deepest =
      *ContactOf(After(1, Set(scene, &Settings::dominant_mass_ratio_threshold, 6)), 1).constraint;
  EXPECT_EQ(deepest.agent, 2);
  EXPECT_FALSE(deepest.is_dominant);
}

TEST(Settings, TakeEffectWhileTheWorldRuns) {
  Simulation simulation = IdlePair(0.77F).Build();
  EXPECT_NEAR(Distance(Advance(simulation, 5), 1, 2), 0.77, 1e-6);
  ASSERT_OK(simulation.SetSettings(
      {.cell_size = 7, .maximum_neighbors = 10, .minimum_spacing_ratio = 1}));
  EXPECT_NEAR(Distance(Advance(simulation), 1, 2), 0.8, 1e-6);
}

TEST(Settings, AreClampedWithAWarningEach) {
  const ClampedSettings clamped = *Clamp({.cell_size = -1,
                                          .neighbor_distance = 0.005F,
                                          .maximum_neighbors = 50,
                                          .maximum_candidate_checks = 3,
                                          .collision_prediction_time = 0,
                                          .lateral_flow_following = 2,
                                          .minimum_spacing_ratio = 0,
                                          .solver_iterations = 9,
                                          .preferred_separation_multiplier = 0.5F});
  EXPECT_EQ(clamped.settings, (Settings{.cell_size = 0.01F,
                                        .neighbor_distance = 0.01F,
                                        .maximum_neighbors = 10,
                                        .maximum_candidate_checks = 10,
                                        .lateral_flow_following = 1,
                                        .minimum_spacing_ratio = 0.01F,
                                        .solver_iterations = 8,
                                        .preferred_separation_multiplier = 1}));
  EXPECT_THAT(clamped.warnings,
              AllOf(SizeIs(9), Contains("solver_iterations is 9, which is out of range; using 8")));
  EXPECT_THAT(Clamp({})->warnings, IsEmpty());
}

TEST(Settings, ThatAreNotFiniteAreRefusedByName) {
  ForEachSetting([]<typename T>(const char* name, T Settings::*member) {
    if constexpr (!std::is_integral_v<T>) {
      for (const float bad :
           {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
        Settings settings;
        settings.*member = bad;
        EXPECT_THAT(Clamp(settings), FailsWith(Code::kInvalidArgument, name));
      }
    }
  });
}

TEST(Settings, AutomaticLengthsFollowTheMedianCollidingRadius) {
  Scene scene =
      Scene().Add(Agent{.radius = 50}).Add(Agent{.radius = 50}).Add(Agent{.radius = 9000});
  for (int i = 0; i < 5; ++i) scene.Add(Agent{.radius = 1, .collision_mask = 0});
  EXPECT_EQ(After(1, Scene()).settings_in_force(), Settings{});
  const Settings automatic = After(0, scene).settings_in_force();
  EXPECT_EQ(automatic.neighbor_distance, 300);
  EXPECT_EQ(automatic.cell_size, 300);
  EXPECT_EQ(After(0, Set(scene, &Settings::neighbor_distance, 7)).settings_in_force().cell_size, 7);
}

TEST(Settings, AutomaticLengthsDoNotFlipInAnEvenMix) {
  Scene scene;
  for (int i = 0; i < 20; ++i)
    scene.Add(Agent{.position = {10.0F * i, 0}, .radius = i % 2 == 0 ? 0.5F : 2});
  Simulation simulation = scene.Build();
  EXPECT_EQ(Advance(simulation).settings_in_force().neighbor_distance, 3);
  ASSERT_OK(simulation.Despawn(1));
  EXPECT_EQ(Advance(simulation).settings_in_force().neighbor_distance, 3);
  for (const AgentId id : {3, 5, 7, 9, 11, 13}) ASSERT_OK(simulation.Despawn(id));
  EXPECT_EQ(Advance(simulation).settings_in_force().neighbor_distance, 12);
}

}  // namespace
}  // namespace throng::testing
