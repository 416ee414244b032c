#include "throng/space.h"

#include "absl/strings/str_format.h"
#include "base/float_mode.h"
#include "model/checks.h"
#include "query/overlap.h"
#include "query/path_query.h"
#include "query/raycast.h"
#include "query/targeting.h"
#include "query/team_sight.h"

namespace throng {
namespace {

absl::Status TooMuch(size_t max_work) {
  return absl::ResourceExhaustedError(
      absl::StrFormat("the query needs more than %d steps of work", max_work));
}

template <typename Answer>
absl::StatusOr<Answer> Within(size_t max_work, Answer answer) {
  if (answer.work <= max_work) return answer;
  return TooMuch(max_work);
}

absl::Status ValidateAround(const PlaceRequest& request, float distance) {
  return internal::FirstError(
      {Validate(request), internal::CheckRange("distance", distance, 0, kMaxDistance)});
}

}  // namespace

uint64_t Space::tick() const { return world_->tick; }

std::vector<Vec2> Space::PositionsOf(AgentId first, AgentId last) const {
  std::vector<Vec2> positions;
  const std::span<const internal::IdIndexEntry> all = world_->by_id.span();
  for (auto agent = std::ranges::lower_bound(all, first, {}, &internal::IdIndexEntry::id);
       agent != all.end() && agent->id <= last; ++agent) {
    if (agent->handle.inactive) continue;
    positions.push_back(
        world_->agents.bodies[world_->agents.row_of_slot[agent->handle.index]].position);
  }
  return positions;
}

bool Space::Shows(AgentId agent, uint64_t for_teams, const TeamSight* sight) const {
  const std::optional<internal::Row> row = internal::RowOf(*world_, agent);
  return row && internal::IsShown(world_->agents, *row, for_teams, sight);
}

bool Space::may_hide_agents() const { return !world_->agents.privileges.empty(); }

size_t Space::BytesBeyond(const Space& other) const {
  const internal::WorldState& own = *world_;
  const internal::WorldState& theirs = *other.world_;
  const auto beyond = [](const auto& column, const auto& shared) {
    return column.data() == shared.data() ? 0 : column.span().size_bytes();
  };
  size_t bytes = sizeof(own) + beyond(own.agents.keys, theirs.agents.keys) +
                 beyond(own.agents.bodies, theirs.agents.bodies) +
                 beyond(own.agents.filters, theirs.agents.filters) +
                 beyond(own.agents.footings, theirs.agents.footings) +
                 beyond(own.agents.tags, theirs.agents.tags) +
                 beyond(own.agents.privileges, theirs.agents.privileges) +
                 beyond(own.grid.columns, theirs.grid.columns) +
                 beyond(own.grid.strips, theirs.grid.strips) + beyond(own.by_id, theirs.by_id) +
                 beyond(own.agents.row_of_slot, theirs.agents.row_of_slot);
  if (own.map.obstacles != theirs.map.obstacles) bytes += own.map.obstacles->bytes();
  if (own.obstacle_patch != nullptr && own.obstacle_patch != theirs.obstacle_patch)
    bytes += own.obstacle_patch->BytesBeyond(*own.map.obstacles, theirs.obstacle_patch.get());
  return bytes;
}

absl::StatusOr<Found> Space::Raycast(const Ray& ray, std::span<Hit> hits, size_t max_work) const {
  if (absl::Status status = Validate(ray); !status.ok()) return status;
  return Within(max_work, internal::Raycast(*world_, ray, hits, max_work));
}

absl::StatusOr<Sight> Space::LineOfSight(const SightLine& line, size_t max_work) const {
  if (absl::Status status = Validate(line); !status.ok()) return status;
  return Within(max_work, internal::LineOfSight(*world_, line, max_work));
}

absl::StatusOr<Enemy> Space::NearestEnemy(AgentId agent, const EnemySearch& search,
                                          size_t max_work) const {
  if (absl::Status status = Validate(search); !status.ok()) return status;
  return Within(max_work, internal::NearestEnemy(*world_, agent, search, max_work));
}

absl::StatusOr<TeamSight> Space::SightOf(uint32_t team, uint32_t blocked_by) const {
  if (team == 0 || team > kMaxTeam) {
    return absl::InvalidArgumentError(
        absl::StrFormat("team is %d, but must be from 1 to %d", team, kMaxTeam));
  }
  const internal::DefaultFloatMode mode;
  return internal::FindTeamSight(*world_, team, blocked_by);
}

absl::StatusOr<Path> Space::FindPath(const PathRequest& request, size_t max_work) const {
  if (absl::Status status = Validate(request); !status.ok()) return status;
  const internal::DefaultFloatMode mode;
  return Within(max_work, internal::FindPath(*world_, request, max_work));
}

absl::StatusOr<FoundPlace> Space::NearestFreePlace(const PlaceRequest& request,
                                                   size_t max_work) const {
  if (absl::Status status = Validate(request); !status.ok()) return status;
  const internal::DefaultFloatMode mode;
  return Within(max_work, internal::FindFreePlace(*world_, request, max_work));
}

absl::StatusOr<FoundPlace> Space::RandomPlace(const PlaceRequest& request, float distance,
                                              uint64_t seed, size_t max_work) const {
  if (absl::Status status = ValidateAround(request, distance); !status.ok()) return status;
  const internal::DefaultFloatMode mode;
  return Within(max_work, internal::FindRandomPlace(*world_, request, distance, seed, max_work));
}

absl::StatusOr<NavigationMesh> Space::MeshAround(const PlaceRequest& request, float distance,
                                                 size_t max_work) const {
  if (absl::Status status = ValidateAround(request, distance); !status.ok()) return status;
  const internal::DefaultFloatMode mode;
  return Within(max_work, internal::MeshAround(*world_, request, distance, max_work));
}

absl::StatusOr<Found> Space::Overlap(const Probe& probe, std::span<Hit> hits,
                                     size_t max_work) const {
  if (absl::Status status = Validate(probe); !status.ok()) return status;
  return Within(max_work, internal::Overlap(*world_, probe, hits, max_work));
}

}  // namespace throng
