// In one tick about nine agents in ten keep their cell, and so their order. Only the movers are
// sorted, and merged back in. Each block of the old order owns the places from its first agent's up
// to the next block's, so blocks merge in parallel; the few movers that leave theirs are handed
// over in between.

#include <algorithm>
#include <bit>
#include <numeric>

#include "step/phases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/grid_sort.cc"
#include "hwy/foreach_target.h"
#include "simd/records-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// 0 for typical radii, and one more or less for each doubling or halving beyond them.
HWY_INLINE Ints SizeClass(const GridLayout& layout, Floats radius) {
  constexpr int kMantissaBits = 23;
  const Ints above = BitsOf(radius) - BitsOf(layout.largest_typical) + ((1 << kMantissaBits) - 1);
  const Ints below = BitsOf(radius) - BitsOf(layout.smallest_typical);
  return Max(ShiftRight<kMantissaBits>(above), Ints(0)) +
         Min(ShiftRight<kMantissaBits>(below), Ints(0));
}

// Writes the two halves of each row's cell, from index 0 on. A row that has gone gets all ones.
void ComputeCells(const World& world, RowRange rows, uint32_t* high, uint32_t* low) {
  const GridLayout& layout = world.grid.layout;
  const Ints typical_scale = BitsOf(1 / layout.cell_size);
  for (Row row = rows.begin; row < rows.end; row += kLanes, high += kLanes, low += kLanes) {
    const Bodies body = LoadRecords(&world.agents.bodies[row]);
    const Motions motion = LoadRecords(&world.agents.motions[row]);
    const Ints size_class = Where(FirstLanes(rows.end - row), SizeClass(layout, body.radius));
    const Ints tier = ShiftLeft<1>(size_class + GridLayout::kClassBias) +
                      Where(motion.Has(Motion::kAssertive), 1);
    const Floats strips_per_unit = FromBits(typical_scale - ShiftLeft<23>(size_class));
    const Floats columns_per_unit = strips_per_unit * float{GridLayout::kColumnsPerCell};
    const Ints strip = Floor(body.position.y * strips_per_unit, GridLayout::kMaxStrip);
    const Ints column = Floor(body.position.x * columns_per_unit, GridLayout::kMaxColumn);
    const Ints band =
        ShiftLeft<GridLayout::kTierShift - 32>(tier) | (strip + GridLayout::kMaxStrip);
    Store(band | Where(motion.Has(Motion::kGone), -1), high);
    Store(column + GridLayout::kMaxColumn, low);
  }
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(ComputeCells);

namespace {

constexpr uint32_t kGoneBand = 0xFFFFFFFF;

class Sort {
 public:
  Sort(const Tick& tick, size_t sorted_rows)
      : tick_(tick),
        old_(tick.world.agents),
        sorted_rows_(sorted_rows),
        owner_count_(std::max(BlockCount(sorted_rows), 1U)),
        block_count_(std::max(BlockCount(old_.size()), 1U)),
        blocks_(tick.scratch.sort_blocks),
        immigrants_(tick.scratch.immigrants) {
    if (blocks_.size() <= block_count_) blocks_.resize(block_count_ + 1);
  }

  void Run() {
    tick_.ForEachBlock(block_count_, [&](uint32_t block) { FindMovers(block); });
    Allocate(HandOverEmigrants());
    tick_.ForEachBlock(owner_count_, [&](uint32_t block) { Merge(block); });
    const uint32_t parts = std::min<uint32_t>(tick_.workers.threads(), owner_count_ / 8 + 1);
    tick_.ForEachBlock(parts, [&](uint32_t part) {
      if (part == 0)
        tick_.world.grid.Index(tick_.world.agents.places.span(), tick_.editor.census());
      ListRows(part, parts);
    });
    // A world that was just loaded is all immigrants. That memory is not needed again.
    if (immigrants_.size() > std::max<size_t>(old_.size() / 2, kBlockRows)) {
      blocks_ = {};
      immigrants_ = std::vector<Mover>();
    }
  }

 private:
  bool Owns(uint32_t block, const Place& place) const {
    return block < owner_count_ &&
           (block == 0 || old_.places[block * size_t{kBlockRows}] <= place) &&
           (block + 1 == owner_count_ || place < old_.places[(block + 1) * size_t{kBlockRows}]);
  }

  void FindMovers(uint32_t index) {
    const RowRange rows = RowsOfBlock(index, old_.size());
    uint32_t high[kBlockRows];
    uint32_t low[kBlockRows];
    const auto cell_of = [&](Row row) {
      return uint64_t{high[row - rows.begin]} << 32 | low[row - rows.begin];
    };

    // Without branches, since who has moved is a matter of chance.
    SortBlock& block = blocks_[index];
    block.stayers.resize(kBlockRows);
    Row* stayers = block.stayers.data();
    Row movers[kBlockRows];
    uint32_t stayer_count = 0;
    uint32_t mover_count = 0;
    const Place* places = old_.places.data();
    const auto tell_apart = [&](RowRange run) {
      const uint32_t skipped = run.begin - rows.begin;
      THRONG_DISPATCH(tick_.simd, ComputeCells)(tick_.world, run, high + skipped, low + skipped);
      uint32_t staying = stayer_count;
      uint32_t moving = mover_count;
      for (Row row = run.begin; row < run.end; ++row) {
        const bool stays = (cell_of(row) == places[row].cell) & (row < sorted_rows_);
        stayers[staying] = movers[moving] = row;
        staying += stays;
        moving += !stays;
      }
      stayer_count = staying;
      mover_count = moving;
    };
    tick_.scratch.sleep.Split(rows, tell_apart, [&](RowRange asleep) {
      std::iota(stayers + stayer_count, stayers + stayer_count + asleep.size(), asleep.begin);
      stayer_count += asleep.size();
    });
    block.stayer_count = stayer_count;

    block.locals.clear();
    block.emigrants.clear();
    block.locals.reserve(kBlockRows / 4);
    block.emigrants.reserve(kBlockRows / 16);
    for (const Row row : std::span(movers, mover_count)) {
      if (high[row - rows.begin] == kGoneBand) continue;
      const Mover mover{{cell_of(row), places[row].id}, row};
      (Owns(index, mover.place) ? block.locals : block.emigrants).push_back(mover);
    }
  }

  // Returns how many rows the new table has.
  Row HandOverEmigrants() {
    immigrants_.clear();
    immigrants_.reserve(old_.size() / 32);
    for (const SortBlock& block : std::span(blocks_).first(block_count_)) {
      immigrants_.insert(immigrants_.end(), block.emigrants.begin(), block.emigrants.end());
    }
    std::sort(immigrants_.begin(), immigrants_.end());

    Row output = 0;
    uint32_t next = 0;
    for (uint32_t index = 0; index < owner_count_; ++index) {
      SortBlock& block = blocks_[index];
      block.first_output = output;
      block.first_immigrant = next;
      while (next < immigrants_.size() && Owns(index, immigrants_[next].place)) ++next;
      output += block.stayer_count + block.locals.size() + (next - block.first_immigrant);
    }
    blocks_[owner_count_].first_immigrant = next;
    return output;
  }

  void Allocate(Row rows) {
    World& world = tick_.world;
    AgentTable& table = world.agents;
    places_ = table.places.Overwrite(rows);
    bodies_ = table.bodies.Overwrite(rows);
    motions_ = table.motions.Overwrite(rows);
    drives_ = table.drives.Overwrite(rows);
    filters_ = table.filters.Overwrite(rows);
    touches_ = table.touches.Overwrite(rows);
    holds_ = table.holds.Overwrite(rows);
    trails_ = table.trails.Overwrite(rows);
    if (table.has_goals()) {
      goals_ = table.goals.Overwrite(rows);
      progresses_ = table.progresses.Overwrite(rows);
    }
    if (!table.diagnostics.empty()) diagnostics_ = table.diagnostics.Overwrite(rows);
    columns_ = world.grid.columns.Overwrite(rows);
    slots_ = tick_.scratch.sorted_slots.Overwrite(rows);
    row_of_slot_ = world.row_of_slot.Overwrite(world.id_of_slot.size());
  }

  void Merge(uint32_t index) {
    SortBlock& block = blocks_[index];
    std::sort(block.locals.begin(), block.locals.end());
    const Mover* local = block.locals.data();
    const Mover* const locals_end = local + block.locals.size();
    const Mover* immigrant = immigrants_.data() + block.first_immigrant;
    const Mover* const immigrants_end = immigrants_.data() + blocks_[index + 1].first_immigrant;
    const Row* stayer = block.stayers.data();
    const Row* const stayers_end = stayer + block.stayer_count;

    // The order is settled for a few rows, and then each column follows in a loop of its own.
    constexpr uint32_t kRowsAtOnce = 256;
    Row sources[kRowsAtOnce];
    uint32_t count = 0;
    Row first = block.first_output;
    const auto emit = [&](Place place, Row source) {
      places_[first + count] = place;
      sources[count++] = source;
      if (count < kRowsAtOnce) return;
      Copy({sources, count}, first);
      first += std::exchange(count, 0);
    };
    const Place* const places = old_.places.data();
    while (local != locals_end || immigrant != immigrants_end) {
      const bool take_local =
          immigrant == immigrants_end || (local != locals_end && *local < *immigrant);
      const Mover mover = take_local ? *local++ : *immigrant++;
      for (; stayer != stayers_end && places[*stayer] < mover.place; ++stayer)
        emit(places[*stayer], *stayer);
      emit(mover.place, mover.row);
    }
    for (; stayer != stayers_end; ++stayer) emit(places[*stayer], *stayer);
    Copy({sources, count}, first);
  }

  void Copy(std::span<const Row> sources, Row first) const {
    const auto copy = [&](const auto& column, auto* to) {
      const auto* const from = column.data();
      to += first;
#pragma GCC unroll 4
      for (const Row source : sources) *to++ = from[source];
    };
    copy(old_.bodies, bodies_);
    copy(old_.motions, motions_);
    copy(old_.drives, drives_);
    copy(old_.filters, filters_);
    copy(old_.touches, touches_);
    copy(old_.holds, holds_);
    copy(old_.trails, trails_);
    if (goals_ != nullptr) {
      copy(old_.goals, goals_);
      copy(old_.progresses, progresses_);
    }
    const Place* const places = places_;
    const Motion* const motions = motions_;
    int32_t* const columns = columns_;
    Slot* const slots = slots_;
    for (size_t row = first, end = row + sources.size(); row < end; ++row) {
      columns[row] =
          static_cast<int32_t>(static_cast<uint32_t>(places[row].cell) - GridLayout::kMaxColumn);
      slots[row] = motions[row].slot;
    }
    for (size_t i = 0; diagnostics_ != nullptr && i < sources.size(); ++i) {
      diagnostics_[first + i] =
          sources[i] < old_.diagnostics.size() ? old_.diagnostics[sources[i]] : Diagnostics{};
    }
  }

  // Slots are in no order, so threads that shared out the rows would fight over every cache line.
  // They share out the slots.
  void ListRows(uint32_t part, uint32_t parts) const {
    const World& world = tick_.world;
    const auto first = static_cast<Slot>(world.row_of_slot.size() * part / parts);
    const auto count = static_cast<Slot>(world.row_of_slot.size() * (part + 1) / parts - first);
    const Slot* const slots = slots_;
    Row* const row_of_slot = row_of_slot_;
    constexpr Row kRowsAtOnce = 256;
    for (Row row = 0, rows = world.agents.size(); row < rows;) {
      Row own[kRowsAtOnce];
      uint32_t found = 0;
      for (const Row end = std::min(rows, row + kRowsAtOnce); row < end; ++row) {
        own[found] = row;
        found += slots[row] - first < count;
      }
      for (const Row mine : std::span(own, found)) row_of_slot[slots[mine]] = mine;
    }
  }

  const Tick& tick_;
  const AgentTable old_;
  const size_t sorted_rows_;
  const uint32_t owner_count_;  // Blocks past these hold only new agents, and own no places.
  const uint32_t block_count_;
  std::vector<SortBlock>& blocks_;
  std::vector<Mover>& immigrants_;

  Place* places_ = nullptr;
  Body* bodies_ = nullptr;
  Motion* motions_ = nullptr;
  Drive* drives_ = nullptr;
  Filter* filters_ = nullptr;
  Touch* touches_ = nullptr;
  Hold* holds_ = nullptr;
  Trail* trails_ = nullptr;
  Goal* goals_ = nullptr;
  Progress* progresses_ = nullptr;
  Diagnostics* diagnostics_ = nullptr;
  int32_t* columns_ = nullptr;
  Slot* slots_ = nullptr;
  Row* row_of_slot_ = nullptr;
};

}  // namespace

void SortIntoGrid(const Tick& tick, size_t sorted_rows) {
  Sort(tick, sorted_rows).Run();
  tick.scratch.sleep.End();
}

}  // namespace throng::internal
#endif
