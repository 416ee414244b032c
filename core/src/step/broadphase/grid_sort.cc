// An incremental parallel merge sort. In one tick about nine agents in ten keep their cell, and so
// their order. Only the movers are sorted, and merged back in. Each block of the old order owns the
// keys from its first agent's up to the next block's, so blocks merge in parallel; the few movers
// that leave their block are handed over in between.

#include "step/broadphase/grid_sort.h"

#include <algorithm>
#include <bit>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/broadphase/grid_sort.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "agents/records-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Adding 1 above these bits of a positive float doubles it.
constexpr int kMantissaBits = 23;

// 0 for typical radii, and one more or less for each doubling or halving beyond them. The
// difference of two floats' bits, without the mantissa, is the base-2 logarithm of their ratio,
// rounded down.
HWY_INLINE Ints SizeClass(const GridLayout& layout, Floats radius) {
  const Ints above = BitsOf(radius) - BitsOf(layout.largest_typical) + ((1 << kMantissaBits) - 1);
  const Ints below = BitsOf(radius) - BitsOf(layout.smallest_typical);
  return Max(ShiftRight<kMantissaBits>(above), Ints(0)) +
         Min(ShiftRight<kMantissaBits>(below), Ints(0));
}

// Writes the two halves of each row's cell, from index 0 on. A removed row gets all ones.
void ComputeCells(const AgentColumns& agents, const GridLayout& layout, RowRange rows,
                  uint32_t* high, uint32_t* low) {
  const Ints typical_scale = BitsOf(1 / layout.cell_size);
  for (Row row = rows.begin; row < rows.end; row += kLanes, high += kLanes, low += kLanes) {
    const Bodies body = LoadRecords(&agents.bodies[row]);
    const Motions motion = LoadRecords(&agents.motions[row]);
    const Ints size_class = Where(FirstLanes(rows.end - row), SizeClass(layout, body.radius));
    const Ints tier = ShiftLeft<1>(size_class + GridLayout::kClassBias) +
                      Where(motion.Has(Motion::kPushesOthers), 1);
    const Floats strips_per_unit = FromBits(typical_scale - ShiftLeft<kMantissaBits>(size_class));
    const Floats columns_per_unit = strips_per_unit * float{GridLayout::kColumnsPerCell};
    const Ints strip = Floor(body.position.y * strips_per_unit, GridLayout::kMaxStrip);
    const Ints column = Floor(body.position.x * columns_per_unit, GridLayout::kMaxColumn);
    const Ints band =
        ShiftLeft<GridLayout::kTierShift - 32>(tier) | (strip + GridLayout::kMaxStrip);
    Store(band | Where(motion.Has(Motion::kRemoved), -1), high);
    Store(column + GridLayout::kMaxColumn, low);
  }
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(ComputeCells);

namespace {

using Mover = SortScratch::Mover;

// The high half of a removed row's cell.
constexpr uint32_t kRemovedBand = 0xFFFFFFFF;

// Rows are copied this many at a time, so that their sources stay in the first-level cache.
constexpr uint32_t kRowsAtOnce = 256;

// Every thread that lists rows reads all of them, which pays only for this many blocks each.
constexpr uint32_t kBlocksPerLister = 8;

class Sort {
 public:
  Sort(const StepContext& step, size_t sorted_rows, AgentTable& agents, Grid& grid,
       SortScratch& scratch)
      : step_(step),
        agents_(agents),
        grid_(grid),
        old_(agents),
        sorted_rows_(sorted_rows),
        owner_count_(std::max(BlockCount(sorted_rows), 1U)),
        block_count_(std::max(BlockCount(old_.size()), 1U)),
        blocks_(scratch.blocks),
        immigrants_(scratch.immigrants),
        sorted_slots_(scratch.sorted_slots) {
    if (blocks_.size() <= block_count_) blocks_.resize(block_count_ + 1);
  }

  void Run(const PopulationStats& stats) {
    step_.workers.ForEachBlock(block_count_, [&](uint32_t block) { FindMovers(block); });
    Allocate(HandOverEmigrants());
    step_.workers.ForEachBlock(owner_count_, [&](uint32_t block) { Merge(block); });
    const uint32_t parts =
        std::min<uint32_t>(step_.workers.threads(), owner_count_ / kBlocksPerLister + 1);
    step_.workers.ForEachBlock(parts, [&](uint32_t part) {
      if (part == 0) grid_.Index(agents_.keys.span(), stats);
      ListRows(part, parts);
    });
    // A world that was just loaded is all immigrants. That memory is not needed again.
    if (immigrants_.size() > std::max<size_t>(old_.size() / 2, kBlockRows)) {
      blocks_ = {};
      immigrants_ = std::vector<Mover>();
    }
  }

 private:
  bool Owns(uint32_t block, const SortKey& key) const {
    return block < owner_count_ && (block == 0 || old_.keys[block * size_t{kBlockRows}] <= key) &&
           (block + 1 == owner_count_ || key < old_.keys[(block + 1) * size_t{kBlockRows}]);
  }

  void FindMovers(uint32_t index) {
    const RowRange rows = RowsOfBlock(index, old_.size());
    uint32_t high[kBlockRows];
    uint32_t low[kBlockRows];
    const auto cell_of = [&](Row row) {
      return uint64_t{high[row - rows.begin]} << 32 | low[row - rows.begin];
    };

    // Without branches, since who has moved is a matter of chance.
    SortScratch::Block& block = blocks_[index];
    block.stayers.resize(kBlockRows);
    Row* stayers = block.stayers.data();
    Row movers[kBlockRows];
    uint32_t stayer_count = 0;
    uint32_t mover_count = 0;
    const SortKey* keys = old_.keys.data();
    const auto tell_apart = [&](RowRange run) {
      const uint32_t skipped = run.begin - rows.begin;
      THRONG_DISPATCH(step_.simd, ComputeCells)
      (old_, grid_.layout, run, high + skipped, low + skipped);
      uint32_t staying = stayer_count;
      uint32_t moving = mover_count;
      for (Row row = run.begin; row < run.end; ++row) {
        const bool stays = (cell_of(row) == keys[row].cell) & (row < sorted_rows_);
        stayers[staying] = movers[moving] = row;
        staying += stays;
        moving += !stays;
      }
      stayer_count = staying;
      mover_count = moving;
    };
    step_.sleep.Split(rows, tell_apart, [&](RowRange asleep) {
      std::iota(stayers + stayer_count, stayers + stayer_count + asleep.size(), asleep.begin);
      stayer_count += asleep.size();
    });
    block.stayer_count = stayer_count;

    block.locals.clear();
    block.emigrants.clear();
    block.locals.reserve(kBlockRows / 4);
    block.emigrants.reserve(kBlockRows / 16);
    for (const Row row : std::span(movers, mover_count)) {
      if (high[row - rows.begin] == kRemovedBand) continue;
      const Mover mover{{cell_of(row), keys[row].id}, row};
      (Owns(index, mover.key) ? block.locals : block.emigrants).push_back(mover);
    }
  }

  // Returns how many rows the new table has.
  Row HandOverEmigrants() {
    immigrants_.clear();
    immigrants_.reserve(old_.size() / 32);
    for (const SortScratch::Block& block : std::span(blocks_).first(block_count_)) {
      immigrants_.insert(immigrants_.end(), block.emigrants.begin(), block.emigrants.end());
    }
    std::sort(immigrants_.begin(), immigrants_.end());

    Row output = 0;
    uint32_t next = 0;
    for (uint32_t index = 0; index < owner_count_; ++index) {
      SortScratch::Block& block = blocks_[index];
      block.first_output = output;
      block.first_immigrant = next;
      while (next < immigrants_.size() && Owns(index, immigrants_[next].key)) ++next;
      output += block.stayer_count + block.locals.size() + (next - block.first_immigrant);
    }
    blocks_[owner_count_].first_immigrant = next;
    return output;
  }

  void Allocate(Row rows) {
    keys_ = agents_.keys.Overwrite(rows);
    ForEachColumn(
        [rows](Feature /*feature*/, auto& column) {
          if (!column.empty()) column.Overwrite(rows);
        },
        agents_);
    columns_ = grid_.columns.Overwrite(rows);
    slots_ = sorted_slots_.Overwrite(rows);
    row_of_slot_ = agents_.row_of_slot.Overwrite(agents_.id_of_slot.size());
  }

  void Merge(uint32_t index) {
    SortScratch::Block& block = blocks_[index];
    std::sort(block.locals.begin(), block.locals.end());
    const Mover* local = block.locals.data();
    const Mover* const locals_end = local + block.locals.size();
    const Mover* immigrant = immigrants_.data() + block.first_immigrant;
    const Mover* const immigrants_end = immigrants_.data() + blocks_[index + 1].first_immigrant;
    const Row* stayer = block.stayers.data();
    const Row* const stayers_end = stayer + block.stayer_count;

    // The order is settled for a few rows, and then each column follows in a loop of its own.
    Row sources[kRowsAtOnce];
    uint32_t count = 0;
    Row first = block.first_output;
    const auto emit = [&](SortKey key, Row source) {
      keys_[first + count] = key;
      sources[count++] = source;
      if (count < kRowsAtOnce) return;
      Copy({sources, count}, first);
      first += std::exchange(count, 0);
    };
    const SortKey* const keys = old_.keys.data();
    while (local != locals_end || immigrant != immigrants_end) {
      const bool take_local =
          immigrant == immigrants_end || (local != locals_end && *local < *immigrant);
      const Mover mover = take_local ? *local++ : *immigrant++;
      for (; stayer != stayers_end && keys[*stayer] < mover.key; ++stayer)
        emit(keys[*stayer], *stayer);
      emit(mover.key, mover.row);
    }
    for (; stayer != stayers_end; ++stayer) emit(keys[*stayer], *stayer);
    Copy({sources, count}, first);
  }

  void Copy(std::span<const Row> sources, Row first) const {
    // Allocate has left no column shared, so Edit copies nothing, and any thread may call it.
    const auto copy = [&](Feature /*feature*/, const auto& old_column, auto& new_column) {
      if (new_column.empty()) return;
      const auto* const from = old_column.data();
      auto* to = new_column.Edit() + first;
#pragma GCC unroll 4
      for (const Row source : sources) *to++ = from[source];
    };
    ForEachColumn(copy, old_, agents_);
    const SortKey* const keys = keys_;
    const Motion* const motions = agents_.motions.data();
    int32_t* const columns = columns_;
    Slot* const slots = slots_;
    for (size_t row = first, end = row + sources.size(); row < end; ++row) {
      columns[row] =
          static_cast<int32_t>(static_cast<uint32_t>(keys[row].cell) - GridLayout::kMaxColumn);
      slots[row] = motions[row].slot;
    }
  }

  // Slots are in no order, so threads that shared out the rows would fight over every cache line.
  // They share out the slots.
  void ListRows(uint32_t part, uint32_t parts) const {
    const auto first = static_cast<Slot>(agents_.row_of_slot.size() * part / parts);
    const auto count = static_cast<Slot>(agents_.row_of_slot.size() * (part + 1) / parts - first);
    const Slot* const slots = slots_;
    Row* const row_of_slot = row_of_slot_;
    for (Row row = 0, rows = agents_.size(); row < rows;) {
      Row own[kRowsAtOnce];
      uint32_t found = 0;
      for (const Row end = std::min(rows, row + kRowsAtOnce); row < end; ++row) {
        own[found] = row;
        found += slots[row] - first < count;
      }
      for (const Row mine : std::span(own, found)) row_of_slot[slots[mine]] = mine;
    }
  }

  const StepContext& step_;
  AgentTable& agents_;
  Grid& grid_;
  const AgentColumns old_;
  const size_t sorted_rows_;
  const uint32_t owner_count_;  // Blocks past these hold only new agents, and own no keys.
  const uint32_t block_count_;
  std::vector<SortScratch::Block>& blocks_;
  std::vector<Mover>& immigrants_;
  Column<Slot>& sorted_slots_;

  SortKey* keys_ = nullptr;
  int32_t* columns_ = nullptr;
  Slot* slots_ = nullptr;
  Row* row_of_slot_ = nullptr;
};

}  // namespace

void SortIntoGrid(const StepContext& step, const PopulationStats& stats, size_t sorted_rows,
                  AgentTable& agents, Grid& grid, SortScratch& scratch) {
  THRONG_ASSERT(sorted_rows <= agents.size());
  Sort(step, sorted_rows, agents, grid, scratch).Run(stats);
}

}  // namespace throng::internal
#endif
