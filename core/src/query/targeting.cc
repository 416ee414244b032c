// The queries that start from an agent: what it can see, and which enemy is nearest. They read only
// the columns that a Space keeps.

#include "query/targeting.h"

#include <algorithm>
#include <optional>

#include "query/overlap.h"
#include "query/raycast.h"

namespace throng::internal {
namespace {

// Finding an agent by its id takes about as long as looking at this many.
constexpr size_t kLookupWork = 4;

float HeightOf(const AgentTable& agents, Row row) {
  return agents.has_levels() ? agents.footings[row].z : 0;
}

// An end that has no row is the line's point.
Sight Look(const WorldState& world, const SightLine& line, std::optional<Row> from,
           std::optional<Row> to, size_t max_work) {
  const AgentTable& agents = world.agents;
  Ray ray{.origin = line.from, .z = line.z};
  std::optional<uint32_t> layers = line.blocked_by.value_or(kAllLayers);
  if (from) {
    ray.origin = agents.bodies[*from].position;
    ray.z = HeightOf(agents, *from);
    ray.layer = agents.filters[*from].layer;
    ray.collision_mask = agents.filters[*from].collision_mask;
    layers = line.blocked_by;
  }
  ray.direction = (to ? agents.bodies[*to].position : line.to) - ray.origin;
  ray.distance = Length(ray.direction);
  const std::optional<float> end_z = to ? std::optional(HeightOf(agents, *to)) : std::nullopt;
  return CastSight(world, ray, layers, end_z, max_work);
}

}  // namespace

std::optional<Row> RowOf(const WorldState& world, AgentId id) {
  const std::span<const IdIndexEntry> all = world.by_id.span();
  const auto entry = std::ranges::lower_bound(all, id, {}, &IdIndexEntry::id);
  if (entry == all.end() || entry->id != id || entry->handle.inactive) return std::nullopt;
  return world.agents.row_of_slot[entry->handle.index];
}

bool Sees(const WorldState& world, Row from, Row to, uint32_t blocked_by) {
  return Look(world, {.blocked_by = blocked_by}, from, to, SIZE_MAX).visible;
}

Sight LineOfSight(const WorldState& world, const SightLine& line, size_t max_work) {
  const std::optional<Row> from = RowOf(world, line.from_agent);
  const std::optional<Row> to = RowOf(world, line.to_agent);
  if ((line.from_agent != 0 && !from) || (line.to_agent != 0 && !to)) return {.work = kLookupWork};
  return Look(world, line, from, to, max_work);
}

Enemy NearestEnemy(const WorldState& world, AgentId agent, const EnemySearch& search,
                   size_t max_work) {
  const AgentTable& agents = world.agents;
  const std::optional<Row> own = RowOf(world, agent);
  if (!own || agents.TeamOf(*own) == 0) return {.work = kLookupWork};
  const Body& body = agents.bodies[*own];
  Probe probe{.region = Region::Circle(body.position, body.radius + search.max_distance),
              .filter = AgentFilter{search.layers, EnemiesOf(agents.TeamOf(*own))},
              .for_teams = search.for_teams,
              .sight = search.sight};
  if (search.same_floor) probe.z = HeightOf(agents, *own);
  const auto is_wanted = [&](Row other, size_t& work) {
    if (!search.in_sight) return true;
    const Sight sight = Look(world, {.blocked_by = search.blocked_by}, own, other, max_work);
    work += sight.work;
    return sight.visible;
  };
  Hit nearest;
  const Found found = Overlap(world, probe, {&nearest, 1}, max_work, is_wanted);
  return {nearest.agent, std::max(nearest.distance - body.radius, 0.0F), kLookupWork + found.work};
}

}  // namespace throng::internal
