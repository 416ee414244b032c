// Each sensor lists afresh what it senses, and events are the difference from its last list.
// Sensors that stand together share one search of the grid, which leaves their candidates packed
// for a vector scan. Both lists are in the order of the table, so most are alike but for a few
// entries.

#include "step/broadphase/sensors.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/set_bits.h"
#include "query/overlap.h"
#include "step/broadphase/contact_events.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/broadphase/sensors.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "simd/wide-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Writes the slots of those of `count` candidates that the sensor at `row` senses. Returns how
// many. Without `is_plain`, the candidates may be on other layers or floors.
size_t ScanCandidates(const AgentTable& agents, Row row, float floor_reach, bool is_plain,
                      const SensorBlock::Candidates& candidates, size_t count, Slot* sensed) {
  const Sensor sensor = agents.sensors[row];
  const Vec2s center = agents.bodies[row].position;
  const Floats radius = sensor.radius;
  const Slot self = agents.motions[row].slot;
  const float* const x = candidates.x.data();
  const float* const y = candidates.y.data();
  const float* const radii = candidates.radius.data();
  const Slot* const slots = candidates.slot.data();
  size_t found = 0;
  for (size_t first = 0; first < count; first += 64) {
    const size_t size = std::min<size_t>(count - first, 64);
    uint64_t hits = 0;
    for (size_t lane = 0, i = first; lane < size; lane += kLanes, i += kLanes) {
      Mask senses = LengthSquared(Vec2s{Load(x + i), Load(y + i)} - center) <=
                    Square(Load(radii + i) + radius);
      if (!is_plain) {
        senses = senses & (Abs(Load(&candidates.level[i]) - agents.LevelOf(row)) < floor_reach);
        if (sensor.layers != kAllLayers)
          senses = senses & HasAny(Load(&candidates.layer[i]), sensor.layers);
      }
      hits |= uint64_t{Bits(senses)} << lane;
    }
    for (const uint32_t i : SetBits(hits & ~uint64_t{0} >> (64 - size))) {
      sensed[found] = slots[first + i];
      found += sensed[found] != self;
    }
  }
  return found;
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(ScanCandidates);

namespace {

// At most so many sensors share a search, over at most this many times the area of the least's own.
constexpr size_t kLargestGroup = 32;
constexpr float kGroupSpread = 2.5F;
// Once so many do, a sensor for other layers starts a new group.
constexpr size_t kLeastGroup = 6;
// Listing an agent takes about as long as scanning this many.
constexpr int64_t kScansPerPair = 16;

// A rationed sensor that lists this many takes no more. It looks at so many agents for them, within
// so many cells.
constexpr size_t kRation = 32;
constexpr size_t kRationedLooks = 1024;
constexpr float kRationedCells = 32;

// In scans.
int64_t BudgetFor(const Limits& limits, size_t agents) {
  constexpr int64_t kTimesContacts = 8;
  return kScansPerPair * kTimesContacts * PairLimit(limits, agents);
}

Box ReachOf(const AgentTable& agents, Row row) {
  const Vec2 position = agents.bodies[row].position;
  return Box{position, position}.Grown(agents.sensors[row].radius);
}

float AreaOf(const Box& box) { return (box.high.x - box.low.x) * (box.high.y - box.low.y); }

void MakeRoom(auto& list, size_t size) {
  if (list.size() < size + kWidestVector) list.resize(std::bit_ceil(size + kWidestVector));
}

class Sensing {
 public:
  Sensing(const StepContext& step, const Grid& grid, const AgentTable& agents, RowRange rows,
          SensorBlock& block)
      : step_(step), grid_(grid), agents_(agents), rows_(rows), block_(block) {
    block_.size = 0;
  }

  // Gives up once the budget is spent. Whether it is depends on the total alone.
  void Exactly(std::atomic<int64_t>& budget) {
    const float cell = grid_.layout.cell_size;
    for (Row next = rows_.begin; next < rows_.end && budget >= 0;) {
      Row group[kLargestGroup];
      size_t size = 0;
      Box reach;
      float least_area = INFINITY;
      uint32_t layers = 0;
      for (; next < rows_.end && size < kLargestGroup; ++next) {
        if (agents_.sensors[next].radius == 0) continue;
        Box wider = ReachOf(agents_, next);
        least_area = std::min(least_area, AreaOf(wider.Grown(cell)));
        wider.Include(reach);
        if (size > 0 && AreaOf(wider.Grown(cell)) > kGroupSpread * least_area) break;
        if (size >= kLeastGroup &&
            agents_.sensors[next].layers != agents_.sensors[group[size - 1]].layers)
          break;
        reach = wider;
        layers |= agents_.sensors[next].layers;
        group[size++] = next;
      }
      if (size > 0) budget -= Sense({group, size}, reach, layers);
    }
  }

  // Exits stay exact, and so does a sensor that has few agents near it.
  void Rationed() {
    for (Row row = rows_.begin; row < rows_.end; ++row) {
      const Sensor& sensor = agents_.sensors[row];
      if (sensor.radius == 0) continue;
      step_.workers.MayStop();
      const std::span<const Slot> old = agents_.SensedBy(row);
      Slot* const list = StartList(old.size() + kRation);
      size_t count = 0;
      for (const Slot slot : old) {
        const std::optional<Row> other = agents_.RowOf(slot);
        if (other && Senses(row, *other)) list[count++] = slot;
      }
      const std::span kept(list, count);
      size_t looks = 0;
      const float radius = std::min(sensor.radius, kRationedCells * grid_.layout.cell_size);
      ForEachRunIn(grid_, Region::Circle(agents_.bodies[row].position, radius), [&](RowRange run) {
        for (Row other = run.begin; other < run.end && count < kRation && ++looks <= kRationedLooks;
             ++other) {
          const Slot slot = agents_.motions[other].slot;
          if (Senses(row, other) && std::ranges::find(kept, slot) == kept.end())
            list[count++] = slot;
        }
      });
      EndList(count);
    }
  }

 private:
  bool Senses(Row row, Row other) const {
    const Sensor& sensor = agents_.sensors[row];
    const Vec2 offset = agents_.bodies[other].position - agents_.bodies[row].position;
    const float reach = agents_.bodies[other].radius + sensor.radius;
    return other != row && Dot(offset, offset) <= reach * reach &&
           OnLayers(agents_.filters[other].layer, sensor.layers) &&
           step_.floors.AreOne(agents_.LevelOf(row), agents_.LevelOf(other));
  }

  Slot* StartList(size_t most) {
    MakeRoom(block_.lists, block_.size + 1 + most);
    return &block_.lists[block_.size + 1];
  }
  void EndList(size_t count) {
    block_.lists[block_.size] = static_cast<Slot>(count);
    block_.size += 1 + count;
  }

  // Returns its cost.
  int64_t Sense(std::span<const Row> group, const Box& reach, uint32_t layers) {
    SensorBlock::Candidates& all = block_.candidates;
    size_t count = 0;
    size_t cost = 0;
    const Body* const bodies = agents_.bodies.data();
    const Filter* const filters = agents_.filters.data();
    const Motion* const motions = agents_.motions.data();
    ForEachRunIn(grid_, Region::Rectangle(reach.low, reach.high), [&](RowRange run) {
      cost += kScansPerPair * (1 + run.size());
      for (auto* list : {&all.x, &all.y, &all.radius, &all.level})
        MakeRoom(*list, count + run.size());
      for (auto* list : {&all.layer, &all.slot}) MakeRoom(*list, count + run.size());
      size_t next = count;
      for (Row row = run.begin; row < run.end; ++row) {
        if (!OnLayers(filters[row].layer, layers)) continue;
        all.x[next] = bodies[row].position.x;
        all.y[next] = bodies[row].position.y;
        all.radius[next] = bodies[row].radius;
        all.level[next] = agents_.LevelOf(row);
        all.layer[next] = filters[row].layer;
        all.slot[next++] = motions[row].slot;
      }
      count = next;
    });
    for (const Row row : group) {
      const size_t found = THRONG_DISPATCH(step_.simd, ScanCandidates)(
          agents_, row, step_.floors.reach,
          !agents_.has_levels() && agents_.sensors[row].layers == layers, all, count,
          StartList(count));
      EndList(found);
      cost += count + kScansPerPair * found;
    }
    return static_cast<int64_t>(cost);
  }

  const StepContext& step_;
  const Grid& grid_;
  const AgentTable& agents_;
  const RowRange rows_;
  SensorBlock& block_;
};

void ReportChanges(const AgentTable& agents, Row row, std::span<const Slot> now, SensorBlock& block,
                   std::vector<Event>& events) {
  std::span<const Slot> old = agents.SensedBy(row);
  const auto same = static_cast<size_t>(std::ranges::mismatch(old, now).in1 - old.begin());
  old = old.subspan(same);
  now = now.subspan(same);
  while (!old.empty() && !now.empty() && old.back() == now.back()) {
    old = old.first(old.size() - 1);
    now = now.first(now.size() - 1);
  }
  if (old.empty() && now.empty()) return;

  // Up to this many, comparing all with all is faster than sorting.
  constexpr size_t kFew = 24;
  const bool are_few = std::min(old.size(), now.size()) <= kFew;
  if (!are_few) {
    block.gone.assign(old.begin(), old.end());
    block.come.assign(now.begin(), now.end());
    std::ranges::sort(block.gone);
    std::ranges::sort(block.come);
    old = block.gone;
    now = block.come;
  }
  const auto report = [&](EventKind kind, std::span<const Slot> from, std::span<const Slot> in) {
    for (const Slot slot : from) {
      if (are_few ? std::ranges::count(in, slot) == 0 : !std::ranges::binary_search(in, slot))
        events.push_back({kind, agents.keys[row].id, agents.id_of_slot[slot]});
    }
  };
  report(EventKind::kSensorExit, old, now);
  report(EventKind::kSensorEnter, now, old);
}

}  // namespace

bool TrackSensors(const StepContext& step, const Grid& grid, const Limits& limits,
                  AgentTable& agents, EventBuffers& events, std::vector<SensorBlock>& scratch) {
  const size_t rows = agents.size();
  if (scratch.size() < BlockCount(rows)) scratch.resize(BlockCount(rows));
  const std::span blocks = std::span(scratch).first(BlockCount(rows));
  const auto sense = [&](const auto& how) {
    step.workers.ForEachBlock(blocks.size(), [&](uint32_t index) {
      how(Sensing(step, grid, agents, RowsOfBlock(index, rows), blocks[index]));
    });
  };
  std::atomic<int64_t> budget = BudgetFor(limits, rows);
  sense([&](Sensing sensing) { sensing.Exactly(budget); });
  const bool rationed = budget < 0;
  if (rationed) sense([](Sensing sensing) { sensing.Rationed(); });

  size_t size = 1;
  for (SensorBlock& block : blocks) block.first_list = std::exchange(size, size + block.size);
  // These take the place of the table's own once all the old lists have been read.
  Column<Slot> sensed = agents.sensed;
  Column<uint32_t> sensed_lists = agents.sensed_lists;
  Slot* const pool = sensed.Overwrite(size);
  uint32_t* const starts = sensed_lists.Overwrite(rows);
  pool[0] = 0;
  step.workers.ForEachBlock(blocks.size(), [&](uint32_t index) {
    SensorBlock& block = blocks[index];
    std::copy_n(block.lists.begin(), block.size, pool + block.first_list);
    auto next = static_cast<uint32_t>(block.first_list);
    const RowRange own = RowsOfBlock(index, rows);
    for (Row row = own.begin; row < own.end; ++row) {
      starts[row] = agents.sensors[row].radius > 0 ? std::exchange(next, next + 1 + pool[next]) : 0;
      ReportChanges(agents, row, {pool + starts[row] + 1, pool[starts[row]]}, block, events[index]);
    }
  });
  agents.sensed = sensed;
  agents.sensed_lists = sensed_lists;
  return rationed;
}

}  // namespace throng::internal
#endif
