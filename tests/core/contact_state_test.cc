#include "support/testing.h"

namespace throng::testing {
namespace {

// Agent 1 creeps east, so that it has a heading and yet stays in place.
Scene Creeper(float mass = 1) {
  Scene scene = Scene().Add(Agent{.desired_velocity = {1e-4F, 0}, .mass = mass});
  scene.settings.solver_iterations = 1;
  return scene;
}

TEST(ContactState, IsEmptyAlone) {
  const ContactState contact = ContactOf(After(1, Creeper().Add(Idler(1))), 1);
  EXPECT_EQ(contact, ContactState{});
  EXPECT_FALSE(contact.is_touching());
}

TEST(ContactState, SumsTheNormalsOfAgentsAndObstacles) {
  const ContactState contact =
      ContactOf(After(1, Creeper().Add(Idler(0.8F)).AddWall({-5, -0.42F}, {5, -0.42F})), 1);
  EXPECT_EQ(contact.agent_contact_count, 1);
  EXPECT_EQ(contact.obstacle_contact_count, 1);
  EXPECT_THAT(contact.combined_normal, IsAt(-1, 1));
  EXPECT_TRUE(contact.is_touching());
}

TEST(ContactState, CountsOnlyWhatIsAheadAndWillNotYieldAsBlocking) {
  const auto blocking = [](const Scene& scene) {
    return ContactOf(After(1, scene), 1).blocking_agent_contact_count;
  };
  EXPECT_EQ(blocking(Creeper().Add(Idler(0.69F, 0.4F)).Add(Idler(0.69F, -0.4F))), 2);
  EXPECT_EQ(blocking(Creeper().Add(Idler(0, 0.8F)).Add(Idler(-0.8F))), 0);
  EXPECT_EQ(blocking(Creeper().Add(With(Idler(0.8F), &Agent::avoidance_priority, -1))), 0);
  EXPECT_EQ(blocking(Creeper().Add(With(Idler(0.8F), &Agent::avoidance_priority, 1))), 1);
  EXPECT_EQ(blocking(Creeper(4).Add(Idler(0.8F))), 0);
}

TEST(ContactState, ForwardPenetrationReachesOneAtAQuarterOfTheRadii) {
  const auto pressure = [](float x) {
    return ContactOf(After(1, Creeper().Add(Idler(x))), 1).forward_penetration_pressure;
  };
  EXPECT_EQ(pressure(0.8F), 0);
  EXPECT_NEAR(pressure(0.66F), 0.5, 1e-3);
  EXPECT_EQ(pressure(0.3F), 1);
  EXPECT_EQ(pressure(-0.3F), 0);
}

TEST(ContactState, TheConstraintSaysHowFastThePairMayClose) {
  const State state =
      After(1, Scene().Add(Idler(0)).Add(With(Idler(0, 0.8F), &Agent::avoidance_priority, 1)));
  const Constraint constraint = *ContactOf(state, 1).constraint;
  EXPECT_EQ(constraint.agent, 2);
  EXPECT_THAT(constraint.normal, IsAt(0, -1));
  EXPECT_NEAR(constraint.allowed_normal_speed, -0.04 / kTimeStep, 1e-3);
  EXPECT_TRUE(constraint.blocks_movement);
  EXPECT_FALSE(ContactOf(state, 2).constraint->blocks_movement);
}

TEST(ContactState, TheConstraintDoesNotFlipToASlightlyDeeperContact) {
  for (const bool stable : {false, true}) {
    Simulation simulation = Scene()
                                .Add(Agent{.stable_contact_resolution = stable})
                                .Add(Idler(0.8F))
                                .Add(Idler(-2))
                                .Build();
    Advance(simulation);
    ASSERT_OK(simulation.Teleport(3, {-0.78F, 0}));
    EXPECT_EQ(ContactOf(Advance(simulation), 1).constraint->agent, stable ? 3 : 2);
  }
}

TEST(ContactState, MovedPositionComesBeforeCorrection) {
  const State state = After(
      1, Scene().Add(With(Walker({}, {3, 0}), &Agent::avoidance_weight, 0)).Add(Idler(0, 0.6F)));
  EXPECT_THAT(state.Find(1)->moved_position(), IsAt(0.1F, 0));
  EXPECT_LT(PositionOf(state, 1).y, -0.05);
}

TEST(Diagnostics, CountContactsByPriorityAndDescribeTheConstraint) {
  const Scene scene =
      Creeper()
          .Add(Agent{.position = {0.8F, 0}, .radius = 0.5F, .mass = 2, .avoidance_priority = 1})
          .Add(Idler(-0.8F))
          .Add(Idler(0, 0.8F))
          .Add(With(Idler(0, -0.8F), &Agent::avoidance_priority, -1))
          .Add(Idler(-1.5F, -1.5F));
  const Diagnostics found = *After(1, scene).Find(1)->diagnostics();
  EXPECT_EQ(found.lower_priority_contacts, 1);
  EXPECT_EQ(found.equal_priority_contacts, 2);
  EXPECT_EQ(found.higher_priority_contacts, 1);
  EXPECT_EQ(found.neighbor_count, 5);
  EXPECT_EQ(found.other_mass, 2);
  EXPECT_EQ(found.other_radius, 0.5F);
  EXPECT_NEAR(found.penetration, 0.9 * 0.95 - 0.8, 1e-4);
  EXPECT_FLOAT_EQ(found.correction_limit, 0.1F);
}

TEST(Diagnostics, AreKeptOnlyWhenAskedFor) {
  Simulation simulation = Creeper().Build();
  EXPECT_FALSE(Advance(simulation).Find(1)->diagnostics());
}

}  // namespace
}  // namespace throng::testing
