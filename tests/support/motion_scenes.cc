#include "support/motion_scenes.h"

#include <cmath>
#include <numbers>

namespace throng::testing {
namespace {

constexpr float kPitch = 1.5F;

float Times(int count, float pitch) { return static_cast<float>(count) * pitch; }

}  // namespace

Agent Traveller(Vec2 from, Vec2 to, float speed) {
  return {.position = from, .intent = Destination{to, speed}};
}

Agent Navigator(Vec2 from, Vec2 to, float speed) {
  return {.position = from,
          .intent = Destination{.position = to, .speed = speed, .navigate = true}};
}

Scene Passage(float width, float length, int each) {
  Random random(1);
  Scene scene;
  scene.AddBox({-30, -15}, {30, 15});
  for (const float side : {-1.0F, 1.0F}) {
    const float x = length / 2;
    const float y = side * width / 2;
    scene.Add(Obstacle{.shape = Polygon{{{-x, y}, {x, y}, {x, side * 15}, {-x, side * 15}}}});
    const std::vector<Vec2> places = Block({14, -4}, 8, (each + 7) / 8, 1.2F, random, 0.1F);
    for (int i = 0; i < each; ++i) scene.Add(Navigator(places[i] * side, {-side * 22, 0}, 4));
  }
  return scene;
}

Scene Ring(int count, float radius) {
  Scene scene;
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    const Vec2 point =
        Vec2{static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))} * radius;
    scene.Add(Traveller(point, -point));
  }
  return scene;
}

Scene Corridor(int columns, int rows, uint64_t seed) {
  Random random(seed);
  const float width = Times(rows, kPitch);
  const Vec2 trip{Times(columns, kPitch) + 30, 0};
  Scene scene;
  for (const Vec2 point : Block({5, kPitch / 2}, columns, rows, kPitch, random, 0.2F)) {
    const Vec2 opposite = Vec2{0, width} - point;
    scene.Add(Traveller(point, point - trip)).Add(Traveller(opposite, opposite + trip));
  }
  return scene.AddWall({-120, 0}, {120, 0}).AddWall({-120, width}, {120, width});
}

Scene Crossing(int side, uint64_t seed) {
  Random random(seed);
  const float size = Times(side, kPitch);
  const float trip = 2 * size + 20;
  Scene scene;
  for (const Vec2 point : Block({-size * 1.5F - 3, -size / 2}, side, side, kPitch, random, 0.2F)) {
    scene.Add(Traveller(point, point + Vec2{trip, 0}));
  }
  for (const Vec2 point : Block({-size / 2, -size * 1.5F - 3}, side, side, kPitch, random, 0.2F)) {
    scene.Add(Traveller(point, point + Vec2{0, trip}));
  }
  return scene;
}

Scene Door(int side, float width, uint64_t seed) {
  Random random(seed);
  const float depth = Times(side, 1.2F);
  const float half = depth / 2 + 1;
  Scene scene;
  for (const Vec2 point : Block({-depth - 1, 0.6F - depth / 2}, side, side, 1.2F, random, 0.15F)) {
    scene.Add(Agent{.position = point, .intent = Destination{{200, 0}, kSpeed, {{1, 0}}}});
  }
  const float back = -depth - 3;
  scene.AddWall({0, width / 2}, {0, half}).AddWall({0, -width / 2}, {0, -half});
  return scene.AddWall({0, half}, {back, half})
      .AddWall({0, -half}, {back, -half})
      .AddWall({back, -half}, {back, half});
}

Scene Rally(int count, uint64_t seed) {
  Random random(seed);
  const int side = static_cast<int>(std::ceil(std::sqrt(count)));
  Scene scene;
  for (const Vec2 point :
       Block({20, -Times(side, kPitch) / 2}, side, side, kPitch, random, 0.25F)) {
    if (std::ssize(scene.agents) < count) scene.Add(Traveller(point, {}));
  }
  return scene;
}

Scene Forest(int side, uint64_t seed) {
  Random random(seed);
  const float size = Times(side, kPitch);
  Scene scene;
  for (const Vec2 point : Block({3, -16}, 8, 9, 4.6F, random, 0.6F))
    scene.AddPillar(point, random.Between(0.4F, 1.1F));
  for (const Vec2 point : Block({-size, -size / 2}, side, side, kPitch, random, 0.2F)) {
    scene.Add(Traveller(point, point + Vec2{size + 44, 0}));
  }
  return scene;
}

Scene Crush(int side, uint64_t seed) {
  Random random(seed);
  Scene scene;
  for (const Vec2 point : Block({1, 1}, side, side, 1.1F, random, 0.1F)) {
    scene.Add(Agent{.position = point, .desired_velocity = {-4, -4}, .avoidance_weight = 0});
  }
  const float size = Times(side, 1.1F) + 2;
  return scene.AddBox({}, {size, size});
}

Scene Scaled(Scene scene, float factor) {
  const auto scale = [&](auto&... values) { ((values = values * factor), ...); };
  for (Agent& agent : scene.agents) {
    scale(agent.position, agent.radius, agent.velocity, agent.desired_velocity);
    if (auto* follow = std::get_if<Follow>(&agent.intent)) scale(follow->speed, follow->distance);
    if (auto* destination = std::get_if<Destination>(&agent.intent)) {
      scale(destination->position, destination->speed);
      for (Vec2& point : destination->waypoints) scale(point);
    }
  }
  for (Obstacle& obstacle : scene.obstacles) {
    if (auto* circle = std::get_if<Circle>(&obstacle.shape)) scale(circle->center, circle->radius);
    if (auto* wall = std::get_if<Segment>(&obstacle.shape)) scale(wall->a, wall->b, wall->radius);
  }
  return scene;
}

}  // namespace throng::testing
