#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/v1/command.pb.h"
#include "world/timeline.h"

namespace throng::server {

// A v1::TargetSight that has been checked. It goes by a timeline's newest state.
struct TargetSight {
  static absl::StatusOr<TargetSight> For(const v1::TargetSight& message);
  v1::TargetSight ToProto() const;

  bool IsLookout(AgentId id) const;

  // One search for an agent that sees a target.
  struct Search {
    AgentId agent;        // The one with the order.
    AgentId likely = 0;   // A lookout to try next.
    bool ask_all = true;  // Whether to go on to the other lookouts.
    size_t work = 0;      // What it has done, in steps of about 30 ns.
  };

  // These give an agent that sees the target, or 0.
  AgentId WhoSeesAgent(AgentId target, const Timeline& timeline, Search& search) const;
  AgentId WhoSeesObstacle(ObstacleId target, const Timeline& timeline, Search& search) const;

  Vision vision;
  std::optional<float> radius;
  std::vector<std::pair<AgentId, AgentId>> lookout_ranges;
};

}  // namespace throng::server
