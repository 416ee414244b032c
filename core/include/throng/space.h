#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/path.h"
#include "throng/query.h"

namespace throng {

namespace internal {
struct WorldState;
}

// Where everything was at one moment. It never changes, so any thread may ask it.
//
// A query fills `hits` with the nearest hits, by distance and then id, and allocates nothing. It
// fails with RESOURCE_EXHAUSTED rather than let Found::work pass `max_work`.
class Space {
 public:
  // How many steps led here.
  uint64_t tick() const;

  // Of the active agents with ids from `first` to `last`.
  std::vector<Vec2> PositionsOf(AgentId first, AgentId last) const;

  // Whether the agent is active, and a query with this `for_teams` and `sight` could find it.
  bool Shows(AgentId agent, uint64_t for_teams, const TeamSight* sight) const;
  // False only if no active agent has an Agent::hidden_from.
  bool may_hide_agents() const;

  // The memory that State::space keeps of this, less what it shares with `other`.
  size_t BytesBeyond(const Space& other) const;

  absl::StatusOr<Found> Raycast(const Ray& ray, std::span<Hit> hits,
                                size_t max_work = SIZE_MAX) const;

  // The search spreads from the centre and stops when nothing nearer can remain. So for the nearest
  // k, give it a circle of any size and room for k.
  absl::StatusOr<Found> Overlap(const Probe& probe, std::span<Hit> hits,
                                size_t max_work = SIZE_MAX) const;

  absl::StatusOr<Sight> LineOfSight(const SightLine& line, size_t max_work = SIZE_MAX) const;

  // An agent that is missing, inactive or of no team has none.
  absl::StatusOr<Enemy> NearestEnemy(AgentId agent, const EnemySearch& search,
                                     size_t max_work = SIZE_MAX) const;

  // Unlike those, the rest allocate.

  // The team's agents, and the agents and obstacles whose rims are within the sight_radius of one
  // of them, less the agents that are hidden from the team. Obstacles on the layers `blocked_by`
  // hide agents, as for a SightLine. With 0, nothing does, and the team sees every floor.
  absl::StatusOr<TeamSight> SightOf(uint32_t team, uint32_t blocked_by = 0) const;

  // Queries and steps share the navigation graph. If one has to
  // build it, that counts as work, and is not lost if the query then fails.
  absl::StatusOr<Path> FindPath(const PathRequest& request, size_t max_work = SIZE_MAX) const;

  // The nearest place where the agent fits: where it would be put, were it spawned there.
  absl::StatusOr<FoundPlace> NearestFreePlace(const PlaceRequest& request,
                                              size_t max_work = SIZE_MAX) const;
  // A place within `distance` that the agent can reach, chosen evenly by area. The same seed gives
  // the same place.
  absl::StatusOr<FoundPlace> RandomPlace(const PlaceRequest& request, float distance, uint64_t seed,
                                         size_t max_work = SIZE_MAX) const;
  // The part of the agent's navigation mesh that is within `distance` along both axes.
  absl::StatusOr<NavigationMesh> MeshAround(const PlaceRequest& request, float distance,
                                            size_t max_work = SIZE_MAX) const;

 protected:
  friend class State;
  explicit Space(std::shared_ptr<const internal::WorldState> world) : world_(std::move(world)) {}

  std::shared_ptr<const internal::WorldState> world_;
};

}  // namespace throng
