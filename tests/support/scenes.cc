#include "support/scenes.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <map>
#include <utility>

namespace throng::testing {
namespace {

void Require(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << "the scene was refused: " << status << '\n';
  std::abort();
}

struct Scatter {
  Scatter(int count, float density, uint64_t seed) : random(seed) {
    const int side = static_cast<int>(std::ceil(std::sqrt(count)));
    const float pitch = 1 / std::sqrt(density);
    size = static_cast<float>(side) * pitch;
    points = Block({}, side, side, pitch, random, std::max(0.0F, pitch / 2 - kRadius));
    points.resize(count);
    random.Shuffle(points);
    scene.settings.neighbor_distance = 2.4F;
  }

  Random random;
  float size;
  std::vector<Vec2> points;
  Scene scene;
};

}  // namespace

Vec2 Random::Direction() {
  for (;;) {
    const Vec2 v = Within(1);
    if (Length(v) <= 1 && Length(v) > 0.1F) return v / Length(v);
  }
}

Scene& Scene::Add(Agent agent) {
  if (agent.id == 0) agent.id = agents.size() + 1;
  if (agent.radius == 0) agent.radius = kRadius;
  agents.push_back(agent);
  return *this;
}

Scene& Scene::Add(Obstacle obstacle) {
  if (obstacle.id == 0) obstacle.id = obstacles.size() + 1;
  obstacles.push_back(std::move(obstacle));
  return *this;
}

Scene& Scene::AddWall(Vec2 a, Vec2 b, float radius) {
  return Add(Obstacle{.shape = Segment{a, b, radius}});
}

Scene& Scene::AddPillar(Vec2 center, float radius) {
  return Add(Obstacle{.shape = Circle{center, radius}});
}

Scene& Scene::AddBox(Vec2 low, Vec2 high) {
  return AddWall(low, {high.x, low.y})
      .AddWall({high.x, low.y}, high)
      .AddWall(high, {low.x, high.y})
      .AddWall({low.x, high.y}, low);
}

Simulation Scene::Build(const Options& options) const {
  absl::StatusOr<Simulation> simulation = Simulation::Create(options, limits);
  Require(simulation.status());
  Require(simulation->SetSettings(settings).status());
  if (!ground.triangles.empty()) Require(simulation->SetGround(ground).status());
  for (const Area& area : areas) Require(simulation->PutArea(area));
  for (const Link& link : links) Require(simulation->PutLink(link));
  for (const Flock& flock : flocks) Require(simulation->PutFlock(flock));
  for (const Agent& agent : agents) Require(simulation->Spawn(agent));
  for (const Obstacle& obstacle : obstacles) Require(simulation->PutObstacle(obstacle));
  return *std::move(simulation);
}

Scene& Scene::AddFloor(Vec2 low, Vec2 high, float left_z, float right_z, int cells) {
  const auto first = static_cast<uint32_t>(ground.vertices.size());
  const auto side = static_cast<uint32_t>(cells + 1);
  const auto between = [&](float from, float to, uint32_t step) {
    return step + 1 == side
               ? to
               : from + (to - from) * static_cast<float>(step) / static_cast<float>(cells);
  };
  for (uint32_t row = 0; row < side; ++row) {
    for (uint32_t column = 0; column < side; ++column) {
      ground.vertices.push_back({{between(low.x, high.x, column), between(low.y, high.y, row)},
                                 between(left_z, right_z, column)});
      if (row == 0 || column == 0) continue;
      const uint32_t corner = first + row * side + column;
      ground.triangles.push_back({corner - side - 1, corner - side, corner});
      ground.triangles.push_back({corner - side - 1, corner, corner - 1});
    }
  }
  return *this;
}

Scene Storeys(float size) {
  const float inner = 0.6F * size;
  return Scene()
      .AddFloor({-size, -size}, {size, size}, 0, 0, 3)
      .AddFloor({size, -size}, {2 * size, -inner}, 0, 2)
      .AddFloor({2 * size, -size}, {2.4F * size, size}, 2, 2)
      .AddFloor({size, inner}, {2 * size, size}, 4, 2)
      .AddFloor({-size, -size}, {size, size}, 4, 4);
}

std::vector<Vec2> Block(Vec2 corner, int columns, int rows, float pitch, Random& random,
                        float jitter) {
  std::vector<Vec2> points;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      points.push_back(corner + Vec2{static_cast<float>(column), static_cast<float>(row)} * pitch +
                       random.Within(jitter));
    }
  }
  return points;
}

Scene Plaza(int count) {
  Scatter plaza(count, 0.35F, 7);
  for (const Vec2 point : plaza.points) {
    plaza.scene.Add(
        Agent{.position = point, .desired_velocity = plaza.random.Direction() * kSpeed});
  }
  return std::move(plaza.scene);
}

Scene Melee(int count) {
  Scatter melee(count, 1, 8);
  for (const Vec2 point : melee.points) {
    melee.scene.Add(Agent{.position = point,
                          .desired_velocity = {melee.random.OneOf({-kSpeed, kSpeed}), 0},
                          .contact_event_mask = 1});
  }
  return std::move(melee.scene);
}

Scene City(int count) {
  Scatter city(static_cast<int>(count * 1.36), 0.35F, 9);
  const auto in_lot = [](float coordinate) {
    return std::abs(std::fmod(coordinate, 10.0F) - 5) < 2.5F;
  };
  for (const Vec2 point : city.points) {
    if ((in_lot(point.x) && in_lot(point.y)) || std::ssize(city.scene.agents) == count) continue;
    city.scene.Add(Agent{.position = point, .desired_velocity = city.random.Direction() * kSpeed});
  }
  const int lots = static_cast<int>(city.size / 10);
  for (const Vec2 corner : Block({3, 3}, lots, lots, 10, city.random))
    city.scene.AddBox(corner, corner + Vec2{4, 4});
  return std::move(city.scene);
}

Scene Battle(int count) {
  constexpr int kRanks = 10;
  Scatter battle(count, 1, 8);
  std::map<std::pair<int, int>, AgentId> ids;
  const auto cell_of = [](Vec2 point) {
    return std::pair<int, int>(std::lround(point.x), std::lround(point.y));
  };
  for (size_t i = 0; i < battle.points.size(); ++i) ids[cell_of(battle.points[i])] = i + 1;
  for (const Vec2 point : battle.points) {
    const auto [column, row] = cell_of(point);
    const uint32_t team = 1 + column / kRanks % 2;
    const int front = column / (2 * kRanks) * 2 * kRanks + kRanks;
    const int rank = team == 1 ? front - 1 - column : column - front;
    const auto enemy = ids.find({team == 1 ? front + rank % 3 : front - 1 - rank % 3, row});
    Agent agent{.position = point, .layer = team, .team = team, .sensor = {4, 3 - team}};
    if (enemy != ids.end()) {
      agent.intent = Pursue{
          .agent = enemy->second, .speed = kSpeed, .range = rank < 3 ? 0.1F : 4, .navigate = true};
    }
    battle.scene.Add(agent);
  }
  return std::move(battle.scene);
}

Scene Wanderers(int count) {
  Scene scene = City(count);
  for (Agent& agent : scene.agents) agent.intent = Wander{agent.position, 12, kSpeed, 2};
  return scene;
}

Scene Errands(int count) {
  Scene scene = Plaza(count);
  for (Agent& agent : scene.agents) {
    agent.intent =
        Destination{agent.position + std::exchange(agent.desired_velocity, {}) * 50, kSpeed};
  }
  return scene;
}

Scene Boids(int count) {
  Scene scene = Plaza(count);
  scene.flocks = {{1, 4.3F, kSpeed, {{"cohesion", 0.3F}, {"alignment"}, {"avoidance", 2, {2.4F}}}}};
  for (Agent& agent : scene.agents) {
    agent.velocity = agent.desired_velocity;
    agent.intent = InFlock{1};
  }
  return scene;
}

Scene Camp(int count) {
  Scene scene = Plaza(count);
  float width = 0;
  for (const Agent& agent : scene.agents) width = std::max(width, agent.position.x);
  for (Agent& agent : scene.agents) {
    if (std::max(agent.position.x, agent.position.y) > width * std::sqrt(0.1F))
      agent.desired_velocity = {};
  }
  return scene;
}

Scene Idlers(int count) {
  Scene scene = Plaza(count);
  for (Agent& agent : scene.agents) {
    if (agent.id % 10 != 0) agent.desired_velocity = {};
  }
  return scene;
}

double MeanFlockmates(const State& state) {
  constexpr size_t kSamples = 500;
  std::vector<Hit> hits(1000);
  double sum = 0;
  for (size_t i = 0; i < kSamples; ++i) {
    const AgentView agent = state.active(i * state.active_count() / kSamples);
    const Ray disc{agent.position(), {1, 0}, 0, state.flock(0).neighbor_radius - agent.radius()};
    sum += static_cast<double>(state.Raycast(disc, hits)->hit_count - 1);
  }
  return sum / kSamples;
}

}  // namespace throng::testing
