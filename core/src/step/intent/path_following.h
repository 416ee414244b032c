#pragma once

#include <vector>

#include "step/intent/nav_agent.h"

namespace throng::internal {

// An agent that waits for a path.
struct WaitingAgent {
  AgentId id;
  Row row;

  friend bool operator<(WaitingAgent a, WaitingAgent b) { return a.id < b.id; }
};

// Memory that path following reuses. No result depends on what a step leaves here.
struct NavScratch {
  struct alignas(64) Block {
    std::vector<NavUpdate> updates;
    std::vector<WaitingAgent> waiting;
  };

  std::vector<Block> blocks;
  std::vector<WaitingAgent> waiting;
};

// Gives navigating agents their next targets. Returns those that wait for a path, which it keeps
// in `scratch`.
std::vector<WaitingAgent>& FollowPaths(const NavContext& nav, NavScratch& scratch);

}  // namespace throng::internal
