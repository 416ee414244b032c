#include "step/wayfinding.h"

#include "space/raycast.h"

namespace throng::internal {

bool Sees(const World& world, Row row, Vec2 point, float girth) {
  const Body& body = world.agents.bodies[row];
  const Filter& filter = world.agents.filters[row];
  const Vec2 way = point - body.position;
  return !HitsObstacle(world, {body.position, way, Length(way), body.radius * girth, filter.layer,
                               filter.collision_mask});
}

void TryNextLeg(const World& world, Row row, float reach, Goal& goal, Progress& progress) {
  const uint32_t next = goal.leg() + 1;
  const bool navigating = (goal.state & Goal::kNavigating) != 0;
  const bool early = Length(goal.target - world.agents.bodies[row].position) > reach;
  if (early && !navigating && !Sees(world, row, world.orders.TargetOf(progress.order, next)))
    return;
  world.orders.StartLeg(next, goal, progress);
  if (early && !navigating) goal.state |= Goal::kCutCorner;
}

void RetraceIfCutOff(const World& world, Row row, Goal& goal, Progress& progress) {
  if ((goal.state & Goal::kCutCorner) == 0 || Sees(world, row, goal.target)) return;
  const uint32_t last = world.orders[progress.order].point_count - 1;
  world.orders.StartLeg(goal.leg() + last, goal, progress);
}

Leader TrackLeader(const Tick& tick, Row row, Goal& goal, Progress& progress,
                   std::vector<Event>& events) {
  const World& world = tick.world;
  const OrderBook::Order& order = world.orders[progress.order];
  const std::optional<Home> home = tick.editor.HomeOf(order.leader);
  if (!home) {
    events.push_back({EventKind::kLeaderLost, world.agents.places[row].id, order.leader});
    goal = {};
    progress = {};
    return {};
  }
  if (home->inactive) {
    goal.state = Goal::kFollow | Goal::kWaiting;
    progress = {.order = progress.order};
    return {};
  }
  const Row leader = world.row_of_slot[home->index];
  const Body& body = world.agents.bodies[leader];
  const Vec2 position = world.agents.bodies[row].position;
  // What the leader gains is not the follower's lack of progress.
  if ((goal.state & Goal::kResting) == 0 && progress.nearest != Progress::kUnmeasured) {
    progress.nearest += Length(body.position - position) - Length(goal.target - position);
  }
  goal.target = body.position;
  goal.state &= ~Goal::kWaiting;
  const float touching = (body.radius + world.agents.bodies[row].radius) *
                         world.settings.preferred_separation_multiplier;
  return {world.agents.motions[leader].velocity, std::max(order.distance, touching)};
}

}  // namespace throng::internal
