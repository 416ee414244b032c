#include <algorithm>
#include <numeric>

#include "support/testing.h"

namespace throng::testing {
namespace {

using Shape = Formation::Shape;

// An agent that is held up this near its destination has arrived.
constexpr float kNearEnough = 1.35F * kRadius;

class Formations : public ::testing::Test {
 protected:
  // The places of a loose crowd of `count` round (-30, 0), when it is sent to the origin.
  std::vector<Vec2> Arrange(size_t count, const Formation& formation) {
    Random random(count);
    std::vector<Vec2> positions = Block({-37, -7}, 11, 11, 1.4F, random, 0.25F);
    random.Shuffle(positions);
    scene_.agents.clear();
    for (const Vec2 position : std::span(positions).first(count))
      scene_.Add(Agent{.position = position});
    simulation_ = scene_.Build();
    ids_.resize(count);
    std::iota(ids_.begin(), ids_.end(), 1);
    return simulation_->Arrange(ids_, {}, formation).value();
  }

  // Each must then get to its place.
  void March(const std::vector<Vec2>& places) {
    for (const AgentId id : ids_) {
      ASSERT_OK(simulation_->Update(
          id,
          {.intent = Destination{.speed = kSpeed, .navigate = true, .offset = places[id - 1]}}));
    }
    int arrivals = 0;
    for (int tick = 0; tick < 60 * 30; ++tick) {
      for (const Event& event : EventsOf(Advance(*simulation_)))
        arrivals += event.kind == EventKind::kArrived;
    }
    EXPECT_EQ(arrivals, places.size());
    for (const AgentId id : ids_)
      EXPECT_THAT(PositionOf(simulation_->state(), id), IsNear(places[id - 1], kNearEnough)) << id;
  }

  Scene scene_;
  std::optional<Simulation> simulation_;
  std::vector<AgentId> ids_;
};

TEST_F(Formations, HaveTheirShapeFacingAndSpacing) {
  EXPECT_THAT(Arrange(3, {Shape::kLine, Vec2{0, 5}, 2}),
              UnorderedElementsAre(IsAt(-2, 0), IsAt(0, 0), IsAt(2, 0)));
  EXPECT_THAT(Arrange(4, {Shape::kBox, Vec2{1, 0}, 2}),
              UnorderedElementsAre(IsAt(1, 1), IsAt(1, -1), IsAt(-1, 1), IsAt(-1, -1)));
  EXPECT_THAT(Arrange(3, {Shape::kWedge, Vec2{1, 0}, 3}),
              UnorderedElementsAre(IsAt(2, 0), IsAt(-1, 1.5F), IsAt(-1, -1.5F)));
  EXPECT_THAT(Arrange(2, {Shape::kLine, Vec2{1, 0}, 0}),
              UnorderedElementsAre(IsAt(0, 0.4F), IsAt(0, -0.4F)));
}

TEST_F(Formations, KeepThePresentShape) {
  const std::vector<Vec2> places = Arrange(20, {});
  for (size_t i = 0; i < places.size(); ++i) {
    EXPECT_THAT(places[i] - places[0],
                IsNear(scene_.agents[i].position - scene_.agents[0].position, 1e-3));
  }
  March(places);
}

TEST_F(Formations, GivePlacesWhosePathsRarelyCross) {
  for (const Shape shape : {Shape::kLine, Shape::kBox, Shape::kWedge}) {
    const std::vector<Vec2> places = Arrange(100, {shape});
    // Two pass through each other if their order along the line between them turns round.
    int swaps = 0;
    for (size_t a = 0; a < places.size(); ++a) {
      for (size_t b = 0; b < a; ++b)
        swaps +=
            Dot(places[a] - places[b], scene_.agents[a].position - scene_.agents[b].position) < 0;
    }
    EXPECT_LT(swaps, 4950 / 30);
    March(places);
  }
}

TEST_F(Formations, MoveTheirPlacesOutOfObstaclesAndFromBehindWalls) {
  scene_.AddPillar({0, 0}, 1.5F)
      .AddBox({2, 2}, {6, 6})
      .AddWall({-40, -9}, {40, -9})
      .AddWall({-15, -4}, {-15, 6});
  for (const Shape shape : {Shape::kKeep, Shape::kLine, Shape::kBox}) {
    const std::vector<Vec2> places = Arrange(60, {shape});
    for (const Vec2 place : places) {
      EXPECT_GT(Length(place), 1.89);
      EXPECT_GT(place.y, -8.61);
      EXPECT_GT(std::max(std::abs(place.x - 4), std::abs(place.y - 4)), 2);
      EXPECT_THAT(places, Contains(IsNear(place, 2 * kRadius)).Times(1));
    }
    March(places);
  }
}

TEST_F(Formations, IgnoreTheOrderOfIdsAndThoseThatAreNotThere) {
  const std::vector<Vec2> places = Arrange(3, {Shape::kLine});
  const std::vector<AgentId> ids = {3, 99, 1, 2, 3};
  EXPECT_THAT(simulation_->Arrange(ids, {}, {Shape::kLine}).value(),
              ElementsAre(places[2], Vec2{}, places[0], places[1], places[2]));
  EXPECT_THAT(simulation_->Arrange(ids, {}, {.facing = Vec2{}}),
              FailsWith(Code::kInvalidArgument, "facing"));
}

}  // namespace
}  // namespace throng::testing
