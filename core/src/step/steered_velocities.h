#pragma once

#include "agents/records.h"
#include "base/column.h"

namespace throng::internal {

// The velocity that steering has chosen for each row, which the move then tries.
struct SteeredVelocities {
  Vec2 operator[](Row row) const { return {x[row], y[row]}; }

  Column<float> x;
  Column<float> y;
};

}  // namespace throng::internal
