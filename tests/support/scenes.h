#pragma once

#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

#include "throng/simulation.h"

namespace throng::testing {

inline constexpr float kRadius = 0.4F;
inline constexpr float kSpeed = 2;
inline constexpr float kTimeStep = 1.0F / 30;

// The same numbers from a seed with every standard library, which the distributions do not give.
class Random {
 public:
  // Tests set this, so that the output of one that fails says how to repeat it.
  static inline bool print_seeds = false;

  explicit Random(uint64_t seed) : bits_(seed) {
    if (print_seeds) std::cout << "random seed " << seed << '\n' << std::flush;
  }

  float Between(float low, float high) {
    return low + (high - low) * (static_cast<float>(bits_() >> 40) * 0x1p-24F);
  }
  size_t Below(size_t count) { return bits_() % count; }
  bool Chance(float share) { return Between(0, 1) < share; }
  Vec2 Within(float extent) { return {Between(-extent, extent), Between(-extent, extent)}; }
  Vec2 Direction();

  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[Below(i)]);
  }

 private:
  std::mt19937_64 bits_;
};

struct Scene {
  // These number what has no id from 1, in the order added.
  Scene& Add(Agent agent);
  Scene& AddWall(Vec2 a, Vec2 b, float radius = 0);
  Scene& AddPillar(Vec2 center, float radius);
  Scene& AddBox(Vec2 low, Vec2 high);
  Scene& Add(Obstacle obstacle);
  // Ground: a rectangle whose height goes from `left_z` to `right_z` along x, cut into `cells` by
  // `cells` pairs of triangles.
  Scene& AddFloor(Vec2 low, Vec2 high, float left_z, float right_z, int cells = 1);

  // Aborts if anything is refused.
  Simulation Build(const Options& options = {.threads = 1}) const;

  std::vector<Agent> agents;
  std::vector<Obstacle> obstacles;
  std::vector<Area> areas;
  std::vector<Link> links;
  Ground ground;  // The world is flat if it has no triangles.
  std::vector<Flock> flocks;
  Settings settings;
  Limits limits;
};

// Rows of points from `corner` on, each shaken by up to `jitter`.
std::vector<Vec2> Block(Vec2 corner, int columns, int rows, float pitch, Random& random,
                        float jitter = 0);

// Two floors from -`size` to `size`, at heights 0 and 4. A ramp leads east from the lower one's
// south-east corner to a landing at x = 2 `size`, and another back to the upper one's north-east
// corner.
Scene Storeys(float size = 10);

// In these every agent keeps moving, and ids say nothing about place.

// 0.35 agents to the square unit, each with its own heading.
Scene Plaza(int count);
// One agent to the square unit, half heading east and half west, with contact events on.
Scene Melee(int count);
// The plaza with a 4 by 4 building every 10 units: about one wall for nine agents.
Scene City(int count);
// The plaza, with each agent's heading given as a far destination.
Scene Errands(int count);
// The melee's crowd as armies ten ranks deep, that face each other in pairs. Each agent pursues an
// enemy in the first three ranks, those behind from a range of 4, and senses enemies within 4.
Scene Battle(int count);
// The city, with each agent wandering within 12 of where it starts, and pausing for about 2 s.
Scene Wanderers(int count);
// The plaza as one flock that coheres, aligns and avoids, with about 20 flockmates each.
Scene Boids(int count);
// The plaza with nine in ten standing still. Those who walk start in one corner,
Scene Camp(int count);
// or all over it.
Scene Idlers(int count);

// The mean over a sample of the members of the state's first flock.
double MeanFlockmates(const State& state);

}  // namespace throng::testing
