#pragma once

#include <cstdint>

#include "agents/records.h"
#include "base/column.h"

namespace throng::internal {

// The walls near each agent. Steering finds them in the one search of the wall index that a step
// makes, and the move and the solver use them. The columns are empty in a world without walls.
struct NearWalls {
  // Room in `lists`, for each agent of a vector.
  static constexpr uint32_t kRoomPerAgent = 2;

  // Where the list of the vector that starts at `first` is.
  static size_t ListAt(Row first) { return size_t{first} * kRoomPerAgent; }

  // For each vector of agents, a count and then the walls that are within some lane's leeway.
  Column<uint32_t> lists;
  // How far an agent may go and still meet no other wall.
  Column<float> leeways;
  // From the agent's rim to the nearest wall; negative inside one.
  Column<float> gaps;
};

}  // namespace throng::internal
