// A program of its own, since it replaces the global allocator.

#include <atomic>
#include <cstdlib>
#include <new>

#include "support/testing.h"

namespace {

std::atomic<int> allocations = 0;

}  // namespace

// Not inlined, or the compiler takes `free` for the wrong match to `new`.
[[gnu::noinline]] void* operator new(size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<size_t>(alignment);
  void* memory = std::aligned_alloc(unit, (size + unit) / unit * unit);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void* operator new(size_t size) {
  return operator new (size, std::align_val_t{16});
}
[[gnu::noinline]] void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, size_t /*size*/,
                                       std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

namespace throng::testing {
namespace {

int AllocationsIn(const auto& work) {
  const int before = allocations;
  work();
  return allocations - before;
}

// Walls, contact events, several sizes, direct control and every intent.
Simulation WarmCrowd(int threads) {
  Scene scene = City(6000);
  for (Agent& agent : scene.agents) {
    agent.contact_event_mask = 1;
    agent.direct_control = agent.id % 50 == 0;
    if (agent.id % 200 == 1) agent.radius = 1.2F;
    if (agent.id % 9 == 2) agent.intent = Destination{{}, kSpeed, {agent.position}, true};
    if (agent.id % 9 == 3) agent.intent = InFlock{1};
    if (agent.id % 9 == 4) agent.intent = Follow{agent.id - 1, kSpeed};
  }
  scene.flocks = Boids(1).flocks;
  Simulation simulation =
      scene.AddBox({-1, -1}, {155, 155}).Build({.threads = threads, .diagnostics = true});
  Advance(simulation, 200);
  return simulation;
}

TEST(Allocation, IsCounted) {
  EXPECT_GT(AllocationsIn([] { WarmCrowd(1); }), 0);
}

TEST(Allocation, AWarmStepMakesNone) {
  for (const int threads : {1, 2}) {
    Simulation simulation = WarmCrowd(threads);
    const int count = AllocationsIn([&] {
      for (AgentId tick = 1; tick <= 50; ++tick) {
        simulation.Steer(tick, {1, 1}).IgnoreError();
        simulation.Teleport(tick + 100, {1, static_cast<float>(tick)}).IgnoreError();
        simulation.Step(kTimeStep).IgnoreError();
      }
    });
    EXPECT_EQ(count, 0) << threads << " threads";
    EXPECT_THAT(simulation.state().events(), ::testing::Not(IsEmpty()));
  }
}

TEST(Allocation, AWarmStepMakesNoneWhileAReaderHoldsTheLastState) {
  Simulation simulation = WarmCrowd(2);
  for (int tick = 0; tick < 30; ++tick) {
    const State held = simulation.state();
    const int count = AllocationsIn([&] { simulation.Step(kTimeStep).IgnoreError(); });
    EXPECT_TRUE(count == 0 || tick < 5) << count << " at tick " << tick;
  }
}

TEST(Allocation, AWarmScheduledStepMakesNone) {
  Simulation simulation = WarmCrowd(2);
  const auto schedule = [&] {
    for (int tick = 0; tick < 20; ++tick) simulation.Schedule(kTimeStep)->wait();
  };
  schedule();
  EXPECT_EQ(AllocationsIn(schedule), 0);
}

TEST(Allocation, ARaycastMakesNone) {
  const State state = WarmCrowd(1).state();
  Hit hits[8];
  size_t found = 0;
  EXPECT_EQ(
      AllocationsIn([&] {
        found =
            state.Raycast({.direction = {1, 1}, .distance = 99, .include_obstacles = true}, hits)
                ->hit_count;
      }),
      0);
  EXPECT_EQ(found, 8);
}

}  // namespace
}  // namespace throng::testing
