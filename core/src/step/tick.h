#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "simd/target.h"
#include "state/column.h"
#include "state/editor.h"
#include "state/world.h"
#include "step/sleep.h"
#include "step/workers.h"

namespace throng::internal {

inline constexpr uint32_t kMaxNeighbors = 10;

// Batches start at multiples of this, so that no vector of any width spans two.
inline constexpr uint32_t kWidestVector = 16;
static_assert(Sleep::kGroup % kWidestVector == 0);

// How often an agent that rests short of its destination looks whether its way has cleared.
inline constexpr uint64_t kTicksBetweenLooks = 16;

// The sort and the contact events split the table into blocks of this many rows.
inline constexpr uint32_t kBlockRows = 2048;

// Room in Scratch::near_walls, for each agent of a vector.
inline constexpr uint32_t kNearWallsPerAgent = 2;

// An agent whose cell has changed.
struct Mover {
  Place place;
  Row row;

  friend bool operator<(const Mover& a, const Mover& b) { return a.place < b.place; }
};

struct alignas(64) SortBlock {
  std::vector<Row> stayers;
  std::vector<Mover> locals;     // Their new place is in this block's part of the order.
  std::vector<Mover> emigrants;  // Theirs is in another's.
  uint32_t stayer_count = 0;
  uint32_t first_immigrant = 0;
  Row first_output = 0;
};

struct alignas(64) ContactBlock {
  struct Link {
    Row row;
    uint32_t value;

    friend auto operator<=>(const Link&, const Link&) = default;
  };

  std::vector<Link> entered;  // The value is the other's row.
  std::vector<Link> pairs;    // The value is the other's slot.
  std::vector<Event> events;
  uint32_t first_list = 0;  // In World::partners.
  uint32_t list_size = 0;
};

struct alignas(64) EventBlock {
  std::vector<Event> events;
};

// An army on the march is a loose pack: this times the radius of a circle with the area of its
// agents. Any tighter and it jams before it is in place.
inline constexpr float kLoosePack = 1.35F;

// A handful cannot jam.
inline bool IsArmy(float crowd_radius, float agent_radius) {
  return crowd_radius > 3 * agent_radius;
}

// An agent that has just been sent to a point with others.
struct Marcher {
  uint64_t point;  // Its bits.
  Row row;

  friend auto operator<=>(const Marcher&, const Marcher&) = default;
};

// What navigation has changed of one agent.
struct Revision {
  Row row;
  Goal goal;
  Progress progress;
  Course course;
};

// An agent that waits for a route.
struct Lost {
  AgentId id;
  Row row;

  friend bool operator<(Lost a, Lost b) { return a.id < b.id; }
};

struct alignas(64) RouteBlock {
  std::vector<Revision> revisions;
  std::vector<Lost> lost;
};

// An agent as its flockmates see it.
struct Mate {
  Vec2 heading;
  FlockId flock;  // 0 for none.
  uint32_t padding;
};

// What phases hand to each other. No result depends on what a step leaves here.
struct Scratch {
  Sleep sleep;

  // For each vector of agents, a vector of rows for each rank, nearest first. An agent without a
  // neighbour of some rank has its own row there.
  Column<Row> neighbors;
  size_t neighbor_lanes = 1;  // In each of those vectors.
  // How many ranks may come into contact in the solver's later iterations, and whether one has
  // moved the agent.
  Column<int32_t> close_ranks;

  std::vector<Marcher> marchers;
  std::vector<RouteBlock> route_blocks;
  std::vector<Lost> lost;
  Column<Mate> mates;
  // Emptied when the step publishes its events.
  std::vector<EventBlock> goal_events;

  Column<float> steered_x;
  Column<float> steered_y;
  Column<float> wall_side;

  // For each vector of agents, a count and then the walls that are within some lane's leeway.
  Column<uint32_t> near_walls;
  // How far an agent may go and still meet no other wall.
  Column<float> wall_leeway;
  // From the agent's rim to the nearest wall; negative inside one.
  Column<float> wall_gap;

  std::vector<SortBlock> sort_blocks;
  std::vector<Mover> immigrants;
  Column<Slot> sorted_slots;
  std::vector<ContactBlock> contact_blocks;
};

class Atlas;

// All that a phase may touch.
struct Tick {
  World& world;
  Scratch& scratch;
  Atlas& atlas;
  const Editor& editor;
  const Workers& workers;
  const SimdTarget& simd;
  float seconds;
  bool diagnostics;

  static constexpr Row kRowsBetweenStops = 128 * kWidestVector;

  // Calls `job` on batches of rows that make up the table, in parallel.
  void ForEachBatch(absl::FunctionRef<void(RowRange)> job) const {
    const size_t rows = world.agents.size();
    // Waking a second thread costs more than it saves on a crowd this small.
    const size_t wanted =
        rows <= kBlockRows / 2 ? kBlockRows : world.settings.inner_loop_batch_count;
    const size_t batch = (wanted + kWidestVector - 1) / kWidestVector * kWidestVector;
    workers.ForEach((rows + batch - 1) / batch, [&](size_t begin, size_t end) {
      const auto last = static_cast<Row>(std::min(end * batch, rows));
      for (auto first = static_cast<Row>(begin * batch); first < last; first += kRowsBetweenStops) {
        workers.MayStop();
        job({first, std::min(first + kRowsBetweenStops, last)});
      }
    });
  }

  // The same, with a job of its own for the rows that sleep, which must stay as they are.
  void ForEachBatch(absl::FunctionRef<void(RowRange)> awake,
                    absl::FunctionRef<void(RowRange)> asleep) const {
    ForEachBatch([&](RowRange batch) { scratch.sleep.Split(batch, awake, asleep); });
  }

  // Calls `job` on each of `count` blocks, in parallel.
  void ForEachBlock(size_t count, absl::FunctionRef<void(uint32_t)> job) const {
    workers.ForEach(count, [&](size_t begin, size_t end) {
      for (size_t block = begin; block < end; ++block) {
        workers.MayStop();
        job(static_cast<uint32_t>(block));
      }
    });
  }
};

// The job for rows that sleep, in a phase that rewrites these columns.
template <typename... Records>
auto Keep(const Rewrite<Records>&... columns) {
  return [&](RowRange rows) { (columns.Keep(rows.begin, rows.end), ...); };
}

// For drawing lots that are the same everywhere.
inline uint32_t Scramble(uint64_t number) { return number * 0x9E3779B97F4A7C15 >> 40; }

inline uint32_t BlockCount(size_t rows) {
  return static_cast<uint32_t>((rows + kBlockRows - 1) / kBlockRows);
}

inline RowRange RowsOfBlock(uint32_t block, size_t rows) {
  return {block * kBlockRows,
          static_cast<Row>(std::min<size_t>((block + 1) * size_t{kBlockRows}, rows))};
}

// Where the vector of agents that starts at `first` has its part of Scratch::neighbors.
inline size_t NeighborsAt(const Settings& settings, Row first) {
  return size_t{first} * static_cast<size_t>(settings.maximum_neighbors);
}

}  // namespace throng::internal
