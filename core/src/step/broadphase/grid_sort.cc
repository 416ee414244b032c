// An incremental parallel merge sort. In one tick about nine agents in ten keep their cell, and so
// their order. Only the movers are sorted, and merged back in. Each block of the old order owns the
// keys from its first agent's up to the next block's, so blocks merge in parallel; the few movers
// that leave their block are handed over in between.

#include "step/broadphase/grid_sort.h"

#include <algorithm>
#include <numeric>

#include "absl/numeric/int128.h"
#include "base/float_bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/broadphase/grid_sort.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "agents/records-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// 0 for typical radii, and one more or less for each doubling or halving beyond them. The
// difference of two floats' bits, without the mantissa, is the base-2 logarithm of their ratio,
// rounded down.
HWY_INLINE Ints SizeClass(const GridLayout& layout, Floats radius) {
  const Ints above = BitsOf(radius) - BitsOf(layout.largest_typical) + ((1 << kMantissaBits) - 1);
  const Ints below = BitsOf(radius) - BitsOf(layout.smallest_typical);
  return Max(ShiftRight<kMantissaBits>(above), Ints(0)) +
         Min(ShiftRight<kMantissaBits>(below), Ints(0));
}

// Lists the rows whose cell is not the one in their key, and those from `sorted_rows` on, each with
// its new cell. A removed row gets all ones for the high half. Returns the end of the list.
SortScratch::Mover* ListMovers(const AgentColumns& agents, const GridLayout& layout, RowRange rows,
                               Row sorted_rows, SortScratch::Mover* movers) {
  // Who has moved is a matter of chance, so one loop serves many vectors.
  constexpr uint32_t kAtOnce = 64;
  const Ints typical_scale = BitsOf(1 / layout.cell_size);
  const Body* const bodies = agents.bodies.data();
  const Motion* const motions = agents.motions.data();
  const SortKey* const keys = agents.keys.data();
  for (Row first = rows.begin; first < rows.end; first += kAtOnce) {
    uint32_t high[kAtOnce];
    uint32_t low[kAtOnce];
    uint64_t moved = 0;
    const uint32_t count = std::min(rows.end - first, kAtOnce);
    for (uint32_t i = 0; i < count; i += kLanes) {
      const Bodies body = LoadRecords(bodies + first + i);
      const Motions motion = LoadRecords(motions + first + i);
      const Ints size_class = Where(FirstLanes(count - i), SizeClass(layout, body.radius));
      const Ints tier = ShiftLeft<1>(size_class + GridLayout::kClassBias) +
                        Where(motion.Has(Motion::kPushesOthers), 1);
      const Floats strips_per_unit = FromBits(typical_scale - ShiftLeft<kMantissaBits>(size_class));
      const Floats columns_per_unit = strips_per_unit * float{GridLayout::kColumnsPerCell};
      const Ints strip = Floor(body.position.y * strips_per_unit, GridLayout::kMaxStrip);
      const Ints band = ShiftLeft<GridLayout::kTierShift - 32>(tier) |
                        (strip + GridLayout::kMaxStrip) |
                        AllOnesWhere(motion.Has(Motion::kRemoved));
      const Ints column = Floor(body.position.x * columns_per_unit, GridLayout::kMaxColumn) +
                          GridLayout::kMaxColumn;
      Store(band, high + i);
      Store(column, low + i);
      static_assert(std::endian::native == std::endian::little);
      PrefetchAhead(keys + first + i);
      const Quad key = LoadQuad(keys + first + i);
      moved |= uint64_t{Bits((column != BitsOf(key.a)) | (band != BitsOf(key.b)))} << i;
    }
    if (first + count > sorted_rows)
      moved |= ~uint64_t{0} << (std::max(sorted_rows, first) - first);
    for (const uint32_t i : SetBits(moved & ~uint64_t{0} >> (kAtOnce - count)))
      *movers++ = {.key = {uint64_t{high[i]} << 32 | low[i], keys[first + i].id}, .row = first + i};
  }
  return movers;
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(ListMovers);

namespace {

using Mover = SortScratch::Mover;

// The high half of a removed row's cell.
constexpr uint32_t kRemovedBand = 0xFFFFFFFF;

// Every thread that lists rows reads all of them, which pays only for this many blocks each.
constexpr uint32_t kBlocksPerLister = 8;

// Unlike the key's own comparison, this number's has no branch.
absl::uint128 RankOf(const SortKey& key) { return absl::MakeUint128(key.cell, key.id); }

int32_t ColumnOf(const SortKey& key) {
  return static_cast<int32_t>(static_cast<uint32_t>(key.cell) - GridLayout::kMaxColumn);
}

void SortMovers(std::vector<Mover>& movers) {
  std::ranges::sort(movers, {}, [](const Mover& mover) { return RankOf(mover.key); });
}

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

  void Run() {
    step_.workers.ForEachBlock(block_count_, [&](uint32_t block) { FindMovers(block); });
    Allocate(HandOverEmigrants());
    step_.workers.ForEachBlock(owner_count_, [&](uint32_t block) { Merge(block); });
    const uint32_t parts =
        std::min<uint32_t>(step_.workers.threads(), owner_count_ / kBlocksPerLister + 1);
    step_.workers.ForEachBlock(parts, [&](uint32_t part) {
      if (part == 0) grid_.Index(agents_.keys.span(), step_.stats);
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
    Mover movers[kBlockRows];
    Mover* end = movers;
    step_.sleep.Split(
        rows,
        [&](RowRange awake) {
          end = THRONG_DISPATCH(step_.simd, ListMovers)(old_, grid_.layout, awake,
                                                        static_cast<Row>(sorted_rows_), end);
        },
        [](RowRange /*asleep*/) {});

    SortScratch::Block& block = blocks_[index];
    block.stays.fill(1);
    block.stayer_count = rows.size() - (end - movers);
    block.locals.clear();
    block.emigrants.clear();
    block.locals.reserve(kBlockRows / 4);
    block.emigrants.reserve(kBlockRows / 16);
    for (const Mover& mover : std::span(movers, end)) {
      block.stays[mover.row - rows.begin] = 0;
      if (mover.key.cell >> 32 == kRemovedBand) continue;
      (Owns(index, mover.key) ? block.locals : block.emigrants).push_back(mover);
    }
    SortMovers(block.locals);
  }

  // Returns how many rows the new table has.
  Row HandOverEmigrants() {
    immigrants_.clear();
    immigrants_.reserve(old_.size() / 32);
    for (const SortScratch::Block& block : std::span(blocks_).first(block_count_)) {
      immigrants_.insert(immigrants_.end(), block.emigrants.begin(), block.emigrants.end());
    }
    SortMovers(immigrants_);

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

  // The order is settled first, and then each column follows in a loop of its own.
  void Merge(uint32_t index) {
    SortScratch::Block& block = blocks_[index];
    const std::span locals(block.locals);
    const std::span immigrants(immigrants_.data() + block.first_immigrant,
                               immigrants_.data() + blocks_[index + 1].first_immigrant);
    const size_t count = block.stayer_count + locals.size() + immigrants.size();
    // The loop below writes one too many.
    if (block.sources.size() <= count) block.sources.resize(count + kBlockRows);

    const Row first = index * kBlockRows;
    const Row end = std::min<size_t>(first + kBlockRows, sorted_rows_);
    const SortKey* const keys = old_.keys.data();
    Row* const sources = block.sources.data();
    Row* next = sources;
    Row row = first;
    const auto pass_stayers = [&](absl::uint128 rank) {
      for (; row < end && RankOf(keys[row]) < rank; ++row) {
        *next = row;
        next += block.stays[row - first];
      }
    };
    auto local = locals.begin();
    auto immigrant = immigrants.begin();
    while (local != locals.end() || immigrant != immigrants.end()) {
      const bool take_local =
          immigrant == immigrants.end() ||
          (local != locals.end() && RankOf(local->key) < RankOf(immigrant->key));
      Mover& mover = take_local ? *local++ : *immigrant++;
      pass_stayers(RankOf(mover.key));
      mover.output = block.first_output + (next - sources);
      *next++ = mover.row;
    }
    pass_stayers(absl::Uint128Max());

    Copy({sources, count}, block.first_output);
    for (const std::span<Mover> movers : {locals, immigrants}) {
      for (const Mover& mover : movers) {
        keys_[mover.output] = mover.key;
        columns_[mover.output] = ColumnOf(mover.key);
      }
    }
  }

  // Movers get their old keys.
  void Copy(std::span<const Row> sources, Row first) const {
    const auto gather = [&](const auto* from, auto* to) {
#pragma GCC unroll 4
      for (const Row source : sources) *to++ = from[source];
    };
    gather(old_.keys.data(), keys_ + first);
    std::transform(keys_ + first, keys_ + first + sources.size(), columns_ + first, ColumnOf);
    // Allocate has left no column shared, so Edit copies nothing, and any thread may call it.
    ForEachColumn(
        [&](Feature /*feature*/, const auto& old_column, auto& new_column) {
          if (!new_column.empty()) gather(old_column.data(), new_column.Edit() + first);
        },
        old_, agents_);
    std::ranges::transform(agents_.motions.span().subspan(first, sources.size()), slots_ + first,
                           &Motion::slot);
  }

  // Slots are in no order, so threads that shared out the rows would fight over every cache line.
  // They share out the slots.
  void ListRows(uint32_t part, uint32_t parts) const {
    const auto first = static_cast<Slot>(agents_.row_of_slot.size() * part / parts);
    const auto count = static_cast<Slot>(agents_.row_of_slot.size() * (part + 1) / parts - first);
    const Slot* const slots = slots_;
    // The other threads' slots all land here, which saves a branch.
    Row elsewhere = 0;
    const std::array<Row*, 2> targets = {&elsewhere, row_of_slot_};
    for (Row row = 0, rows = agents_.size(); row < rows; ++row) {
      const size_t is_own = slots[row] - first < count ? 1 : 0;
      targets[is_own][slots[row] & -is_own] = row;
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

void SortIntoGrid(const StepContext& step, size_t sorted_rows, AgentTable& agents, Grid& grid,
                  SortScratch& scratch) {
  THRONG_ASSERT(sorted_rows <= agents.size());
  Sort(step, sorted_rows, agents, grid, scratch).Run();
}

}  // namespace throng::internal
#endif
