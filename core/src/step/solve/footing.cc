#include "step/solve/footing.h"

#include "nav/free_place.h"
#include "nav/places.h"

namespace throng::internal {

void FollowGround(const StepContext& step, const GroundMesh& ground, const Column<Body>& before,
                  AgentTable& agents) {
  Body* bodies = agents.bodies.Edit();
  const Rewrite footings(agents.footings, agents.size());
  const std::span<const Face> faces = ground.faces();
  const auto follow = [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      Footing& footing = footings.after[row] = footings.before[row];
      Vec2& position = bodies[row].position;
      if (position == before[row].position || footing.is_on_link()) continue;
      if (faces[footing.face].Contains(position)) {
        footing.z = footing.level = faces[footing.face].HeightAt(position);
        continue;
      }
      const GroundMesh::Walk walk =
          ground.WalkTo({before[row].position, footing.z, footing.face}, position);
      if (walk.blocked) {
        position = before[row].position;
      } else {
        footing = {.z = walk.end.z, .level = walk.end.z, .face = walk.end.face};
      }
    }
  };
  step.ForEachBatch(agents.size(), follow, Keep(footings));
}

bool CarryAlongLinks(const StepContext& step, const Map& map, const Column<Transit>& transits,
                     AgentTable& agents, EventBuffers& events) {
  bool any_trapped = false;
  for (Row row = 0; row < agents.footings.size(); ++row) {
    if (!agents.footings[row].is_on_link()) continue;
    Footing& footing = agents.footings.Edit()[row];
    Motion& motion = agents.motions.Edit()[row];
    const Transit& transit = transits[motion.slot];
    footing.seconds_on_link += step.seconds;
    // To the nearest tick, so that rounding adds none.
    const bool lands = footing.seconds_on_link + step.seconds / 2 >= transit.seconds;
    const float share = lands ? 1 : footing.seconds_on_link / transit.seconds;
    const Vec2 way = transit.to.position - transit.from.position;
    Vec2 position = lands ? transit.to.position : transit.from.position + way * share;
    if (map.ground() != nullptr)
      footing.z = transit.from.z + (transit.to.z - transit.from.z) * share;
    const Vec2 velocity = lands ? Vec2{} : way / transit.seconds;
    motion.velocity = velocity * std::min(1.0F, kMaxSpeed / 2 / std::max(Length(velocity), 1.0F));
    motion.traits |= Motion::kChanged;
    if (agents.has_goals()) {
      Progress& progress = agents.progresses.Edit()[row];
      progress = {.order = progress.order};
    }
    if (lands) {
      const GroundMesh* ground = map.ground();
      footing = ground != nullptr ? StandOn(*ground, position, footing.z) : Footing{.z = footing.z};
      // A solid may have been put there since it planned its route.
      Terrain terrain(*map.obstacles, TypeOf(agents, row), footing.level);
      if (IsTrapped(terrain, position)) {
        motion.traits |= Motion::kAwaitingEviction;
        any_trapped = true;
      }
      events[0].push_back({EventKind::kLinkExit, agents.keys[row].id, transit.link});
    }
    agents.bodies.Edit()[row].position = agents.moved_positions.Edit()[agents.ReportOf(row)] =
        position;
  }
  return any_trapped;
}

}  // namespace throng::internal
