#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "system/mutex.h"
#include "throng/state.h"
#include "throng/v1/agent.pb.h"

namespace throng::server {

// A v1::Vision that has been checked.
struct Vision {
  static absl::StatusOr<Vision> For(const v1::Vision& message);
  v1::Vision ToProto() const;

  uint32_t team = 0;
  bool fog = false;
  uint32_t blocked_by = 0;

  friend auto operator<=>(const Vision&, const Vision&) = default;
};

// What one Vision sees at one tick. By default, everything.
struct VisibleSet {
  bool Has(AgentView agent) const {
    return (agent.hidden_from() & for_teams) == 0 &&
           (sight == nullptr || sight->is_seen[agent.index()] != 0);
  }
  // False too if the agent is missing or inactive.
  bool Has(AgentId id, const Space& space) const { return space.Shows(id, for_teams, sight.get()); }

  uint64_t for_teams = 0;
  std::shared_ptr<const TeamSight> sight;  // Only with fog.
};

// Agent::hidden_from, of an inactive agent too. 0 if there is no such agent.
uint64_t HiddenFrom(AgentId id, const State& state);

// The sights of one tick. Each is worked out once, for all the frames, events, queries and orders
// of a team. Any thread may call it.
class SightCache {
 public:
  explicit SightCache(Space space) : space_(std::move(space)) {}

  VisibleSet For(const std::optional<Vision>& vision) const;

 private:
  struct Entry {
    std::once_flag found;
    TeamSight sight;
  };

  const Space space_;

  mutable Mutex mutex_;
  mutable std::vector<std::pair<Vision, std::shared_ptr<Entry>>> entries_ ABSL_GUARDED_BY(mutex_);
};

// Whom a view's frames are for. By default, someone who may know everything.
struct Audience {
  std::optional<Vision> vision;
  AgentId self = 0;  // The agent that the view moves with, which is never kept from it.
};

}  // namespace throng::server
