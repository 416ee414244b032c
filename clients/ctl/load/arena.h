#pragma once

#include <cstdint>

#include "throng/v1/scenario.pb.h"

namespace throng::ctl {

// The world of a load test: a square in which the crowd walks to and fro, so that its density holds
// and nobody rests. The players are agents 1 and up.
class Arena {
 public:
  static constexpr float kSpeed = 2;

  Arena(uint32_t agents, uint32_t players, uint32_t view_agents);

  v1::Scenario Scenario(double tick_rate) const;

  // Of a circle that holds `view_agents`.
  float view_radius() const { return view_radius_; }

  // Where a player starts and roams, with room for its view.
  v1::Vec2 Home(uint64_t player) const;

 private:
  uint32_t agents_;
  uint32_t players_;
  float half_side_;
  float view_radius_;
};

}  // namespace throng::ctl
