#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "base/column.h"
#include "base/exponential.h"
#include "base/hash.h"
#include "base/workers.h"
#include "obstacles/heights.h"
#include "simd/target.h"
#include "step/sleep.h"
#include "throng/settings.h"

namespace throng::internal {

// Batches start at multiples of this, so that no vector of any width spans two.
inline constexpr uint32_t kWidestVector = 16;
static_assert(Sleep::kGroup % kWidestVector == 0);

// A phase with output of varying size splits the table into blocks of this many rows, each with a
// buffer of its own. Their contents then do not depend on the number of threads.
inline constexpr uint32_t kBlockRows = 2048;

// What every phase is told, and how it runs in parallel. The data that a phase reads and writes
// are its other parameters.
struct StepContext {
  const Settings& settings;
  uint64_t tick;
  float seconds;
  Floors floors;
  const Workers& workers;
  const SimdTarget& simd;
  const Sleep& sleep;
  // What the crowd lacks lets a kernel do less. That must change no result.
  const PopulationStats& stats;
  // If not, no Motion has a valid team or stance.
  bool has_stances;
  // If so, nobody has right of way over another.
  bool all_are_peers;

  // How much work an interrupted step may still do on each thread.
  static constexpr Row kRowsBetweenStops = 128 * kWidestVector;

  // About as many ticks as take so long, as a power of two.
  uint32_t PeriodOf(float duration) const {
    return std::bit_floor(static_cast<uint32_t>(std::max(duration / seconds, 1.0F)));
  }
  // True for each agent once in such a period, in a tick that depends on its id.
  bool IsDue(AgentId id, uint32_t period) const {
    return ((HashNumber(id) + tick) & (period - 1)) == 0;
  }
  // The share of the way to the steered velocity that smoothing goes in this step.
  float response() const { return ApproachShare(double{settings.velocity_response} * seconds); }
  // How many seconds' worth of its velocity an agent coasts when it stops wanting to move.
  float lag() const {
    // With no response at all it would be infinite, and no order could move the agent anyway.
    const float share = std::max(response(), 1e-6F);
    return seconds * (1 - share) / share;
  }

  // Calls `job` on batches that make up a table of `rows` rows, in parallel.
  void ForEachBatch(size_t rows, absl::FunctionRef<void(RowRange)> job) const {
    // Waking a second thread costs more than it saves on a crowd this small.
    const size_t wanted = rows <= kBlockRows / 2 ? kBlockRows : settings.inner_loop_batch_count;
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
  void ForEachBatch(size_t rows, absl::FunctionRef<void(RowRange)> awake,
                    absl::FunctionRef<void(RowRange)> asleep) const {
    ForEachBatch(rows, [&](RowRange batch) { sleep.Split(batch, awake, asleep); });
  }
};

// The job for rows that sleep, in a phase that rewrites these columns.
template <typename... Records>
auto Keep(const Rewrite<Records>&... columns) {
  return [&](RowRange rows) { (columns.Keep(rows.begin, rows.end), ...); };
}

// The same for a report column, which a step writes by row. `contacts` are the last step's.
template <typename Record>
void KeepReports(const Rewrite<Record>& column, const ContactSummary* contacts, RowRange rows) {
  for (Row row = rows.begin; row < rows.end; ++row)
    column.after[row] = column.before[contacts[row].report];
}

inline uint32_t BlockCount(size_t rows) {
  return static_cast<uint32_t>((rows + kBlockRows - 1) / kBlockRows);
}

inline RowRange RowsOfBlock(uint32_t block, size_t rows) {
  return {block * kBlockRows,
          static_cast<Row>(std::min<size_t>((block + 1) * size_t{kBlockRows}, rows))};
}

}  // namespace throng::internal
