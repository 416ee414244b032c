#pragma once

#include <array>
#include <vector>

#include "agents/agent_table.h"
#include "agents/grid.h"
#include "step/context.h"

namespace throng::internal {

// Memory that the sort reuses. No result depends on what it holds.
struct SortScratch {
  // An agent whose cell has changed.
  struct Mover {
    SortKey key;
    Row row;
    Row output;  // Its new row, once that is known.

    friend bool operator<(const Mover& a, const Mover& b) { return a.key < b.key; }
  };

  struct alignas(64) Block {
    std::array<uint8_t, kBlockRows> stays;  // 1 for each row that keeps its cell.
    std::vector<Mover> locals;              // Their new key is in this block's part of the order.
    std::vector<Mover> emigrants;           // Theirs is in another's.
    std::vector<Row> sources;               // The old row of each new one.
    uint32_t stayer_count = 0;
    uint32_t first_immigrant = 0;
    Row first_output = 0;
  };

  std::vector<Block> blocks;
  std::vector<Mover> immigrants;
  Column<Slot> sorted_slots;
};

// Sorts every column by cell, drops the rows of removed agents, and indexes the rest in `grid`. The
// first `sorted_rows` rows must be in the order of the last sort, under the same layout.
void SortIntoGrid(const StepContext& step, size_t sorted_rows, AgentTable& agents, Grid& grid,
                  SortScratch& scratch);

}  // namespace throng::internal
