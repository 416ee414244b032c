#pragma once

#include <compare>
#include <vector>

#include "step/intent/nav_agent.h"

namespace throng::internal {

// An agent that has asked for a path. The one that has waited longest is the least.
struct WaitingAgent {
  int32_t since;  // In ticks from now, so never positive.
  Row row;

  friend auto operator<=>(const WaitingAgent&, const WaitingAgent&) = default;
};

struct WaitingAgents {
  std::vector<WaitingAgent> urgent;
  std::vector<WaitingAgent> blocked;   // Their path is, but not yet where they are.
  std::vector<WaitingAgent> outdated;  // There may be a shorter path.
};

// Memory that path following reuses. No result depends on what a step leaves here.
struct NavScratch {
  struct alignas(64) Block {
    std::vector<NavUpdate> updates;
    WaitingAgents waiting;
  };

  std::vector<Block> blocks;
  WaitingAgents waiting;
};

// Gives navigating agents their next targets. Returns those that wait for a path, which it keeps
// in `scratch`.
WaitingAgents& FollowPaths(const NavContext& nav, NavScratch& scratch);

}  // namespace throng::internal
