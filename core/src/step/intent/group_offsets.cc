// Group movement by scaled offsets from the centroid. If a whole group aimed at one point, it would
// jam in its own funnel well short of it, and heap up on the near side. So each agent first aims
// for its place in the group's present shape, shrunk to a loose pack and centred on the
// destination.

#include "step/intent/group_offsets.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/hash.h"

namespace throng::internal {
namespace {

// The sums are in the order of the table, which no order of commands changes.
void KeepShape(std::span<const GroupMember> group, AgentTable& agents,
               Column<Corridor>& corridors) {
  Goal* goals = agents.goals.Edit();
  const Body* bodies = agents.bodies.data();
  const auto count = static_cast<double>(group.size());
  double x = 0;
  double y = 0;
  double area = 0;
  for (const GroupMember& member : group) {
    const Body& body = bodies[member.row];
    x += body.position.x;
    y += body.position.y;
    area += body.radius * body.radius;
  }
  const Vec2 middle{static_cast<float>(x / count), static_cast<float>(y / count)};
  double spread = 0;
  for (const GroupMember& member : group) {
    const Vec2 offset = bodies[member.row].position - middle;
    spread += Dot(offset, offset);
  }
  const float pack = kLoosePack * static_cast<float>(std::sqrt(area));
  // The radius of an evenly filled disc with that spread.
  const auto extent = static_cast<float>(std::sqrt(2 * spread / count));
  for (const GroupMember& member : group) {
    Goal& goal = goals[member.row];
    const Vec2 offset = bodies[member.row].position - middle;
    const Vec2 shrunk = offset * (pack / std::max({extent, pack, Length(offset)}));
    if (goal.Is(Fact::kNavigates)) {
      corridors.Edit()[agents.motions[member.row].slot].group_offset = shrunk;
      continue;
    }
    const Vec2 place = goal.target + shrunk;
    if (std::max(std::abs(place.x), std::abs(place.y)) > kMaxCoordinate) continue;
    goal.target = place;
    goal.state.Apply(transition::kKeepGroupOffset);
  }
}

}  // namespace

size_t AssignGroupOffsets(uint32_t tick, const IntentInputs& inputs, AgentTable& agents,
                          Column<Corridor>& corridors, std::vector<GroupMember>& scratch) {
  Goal* goals = agents.goals.Edit();
  std::vector<GroupMember>& members = scratch;
  members.clear();
  size_t new_orders = 0;
  uint64_t last_point = 0;
  float crowd = -1;  // The radius of those sent to that point.
  for (Row row = 0; row < agents.goals.size(); ++row) {
    Goal& goal = goals[row];
    if (!goal.Is(Fact::kNewOrder)) continue;
    goal.state.Apply(transition::kBegin);
    ++new_orders;
    const bool navigating = goal.Is(Fact::kNavigates);
    if (navigating) {
      corridors.GrowTo(agents.id_of_slot.size());
      corridors.Edit()[agents.motions[row].slot] = {.since = tick, .flags = Corridor::kQueued};
    }
    if (goal.Is(IntentKind::kFollow, Fact::kWanders)) continue;
    const IntentPool::Order& order = inputs.intents[agents.progresses[row].order];
    const Vec2 point = inputs.intents.RouteOf(agents.progresses[row].order).back();
    // One that collides with nothing needs no room, and one in a formation has its place.
    const Filter& filter = agents.filters[row];
    if (std::exchange(last_point, KeyOf(point)) != KeyOf(point) || crowd < 0)
      crowd = inputs.stats.CrowdRadiusAt(point);
    if (filter.layer != 0 && filter.collision_mask != 0 && (navigating || !order.has_offset()) &&
        IsLargeGroup(crowd, agents.bodies[row].radius)) {
      members.push_back({KeyOf(point), row});
    }
  }
  if (!std::ranges::is_sorted(members)) std::sort(members.begin(), members.end());
  for (auto first = members.begin(); first != members.end();) {
    const auto last = std::find_if(first, members.end(),
                                   [&](const GroupMember& m) { return m.point != first->point; });
    KeepShape({first, last}, agents, corridors);
    first = last;
  }
  return new_orders;
}

}  // namespace throng::internal
