#pragma once

#include "throng/state.h"
#include "world/world_state.h"

namespace throng::testing {

// What a State shows. It lives as long as the State.
inline const internal::WorldState& WorldOf(const State& state) {
  struct Access : State {
    static auto World() { return &Access::world_; }
  };
  return *(state.*Access::World());
}

}  // namespace throng::testing
