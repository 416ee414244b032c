// If a whole army aimed at one point, it would jam in its own funnel well short of it, and heap up
// on the near side. So each agent first aims for its place in the army's present shape, shrunk to a
// loose pack and centred on the destination.

#include <algorithm>
#include <cmath>
#include <span>

#include "step/phases.h"

namespace throng::internal {
namespace {

// The sums are in the order of the table, which no order of commands changes.
void KeepShape(std::span<const Marcher> army, World& world, Goal* goals) {
  const Body* bodies = world.agents.bodies.data();
  const auto count = static_cast<double>(army.size());
  double x = 0;
  double y = 0;
  double area = 0;
  for (const Marcher& marcher : army) {
    const Body& body = bodies[marcher.row];
    x += body.position.x;
    y += body.position.y;
    area += body.radius * body.radius;
  }
  const Vec2 middle{static_cast<float>(x / count), static_cast<float>(y / count)};
  double spread = 0;
  for (const Marcher& marcher : army) {
    const Vec2 offset = bodies[marcher.row].position - middle;
    spread += Dot(offset, offset);
  }
  const float pack = kLoosePack * static_cast<float>(std::sqrt(area));
  // The radius of an evenly filled disc with that spread.
  const auto extent = static_cast<float>(std::sqrt(2 * spread / count));
  for (const Marcher& marcher : army) {
    Goal& goal = goals[marcher.row];
    const Vec2 offset = bodies[marcher.row].position - middle;
    const Vec2 shrunk = offset * (pack / std::max({extent, pack, Length(offset)}));
    if ((goal.state & Goal::kNavigating) != 0) {
      world.courses.Edit()[world.agents.motions[marcher.row].slot].place = shrunk;
      continue;
    }
    const Vec2 place = goal.target + shrunk;
    if (std::max(std::abs(place.x), std::abs(place.y)) > kMaxCoordinate) continue;
    goal.target = place;
    goal.state |= Goal::kAbreast;
  }
}

}  // namespace

void MarchAbreast(const Tick& tick) {
  AgentTable& agents = tick.world.agents;
  Goal* goals = agents.goals.Edit();
  std::vector<Marcher>& marchers = tick.scratch.marchers;
  marchers.clear();
  for (Row row = 0; row < agents.goals.size(); ++row) {
    Goal& goal = goals[row];
    if ((goal.state & Goal::kFresh) == 0) continue;
    goal.state &= ~Goal::kFresh;
    const bool navigating = (goal.state & Goal::kNavigating) != 0;
    if (navigating) {
      Column<Course>& courses = tick.world.courses;
      courses.GrowTo(tick.world.id_of_slot.size());
      courses.Edit()[agents.motions[row].slot] = {};
    }
    const OrderBook::Order& order = tick.world.orders[agents.progresses[row].order];
    const Vec2 point = tick.world.orders.RouteOf(agents.progresses[row].order).back();
    // One that collides with nothing needs no room, and one in a formation has its place.
    const Filter& filter = agents.filters[row];
    if (filter.layer != 0 && filter.collision_mask != 0 && (navigating || !order.has_offset()) &&
        IsArmy(tick.editor.census().CrowdRadiusAt(point), agents.bodies[row].radius)) {
      marchers.push_back({KeyOf(point), row});
    }
  }
  std::sort(marchers.begin(), marchers.end());
  for (auto first = marchers.begin(); first != marchers.end();) {
    const auto last = std::find_if(first, marchers.end(),
                                   [&](const Marcher& m) { return m.point != first->point; });
    KeepShape({first, last}, tick.world, goals);
    first = last;
  }
}

}  // namespace throng::internal
