#pragma once

// The state format, which docs/formats.md lays out. It is columnar, as in Dremel and Parquet: each
// field has a named section, which lists the records where that field is not at its default. A
// field that nobody uses has no section, so adding one changes no stored file and no hash.
//
// Each record is described once, by a function that serves writing, hashing and reading:
//
//   fields(name, value, default)   a number, a point, a string, or a list of those
//   fields.Bits(name, word, mask)  part of a word, whose place in that word is not stored
//   fields.Group(name, record)     a nested record
//   fields.List(name, records)     any number of them
//   fields.Optional(name, record)  at most one
//   fields.Choice<T>(name, variant)
//
// The order of these calls is not stored, but must not depend on the values. Once released, a name
// keeps its meaning and its default for ever.

#include <array>
#include <cstdint>
#include <string_view>

#include "snapshot/records.h"
#include "throng/internal/agent_fields.h"

namespace throng::internal {

inline constexpr std::string_view kSnapshotMagic = "THRONGST";
inline constexpr uint32_t kSnapshotFormat = 2;

// A kind is stored as its index here, so a new one goes at the end.
inline constexpr std::array kStoredEventKinds = {
    EventKind::kContactExit, EventKind::kContactEnter, EventKind::kArrived,    EventKind::kStuck,
    EventKind::kLeaderLost,  EventKind::kUnreachable,  EventKind::kLinkEnter,  EventKind::kLinkExit,
    EventKind::kSensorExit,  EventKind::kSensorEnter,  EventKind::kOutOfRange, EventKind::kInRange,
    EventKind::kTargetLost,  EventKind::kLeashed,      EventKind::kWaypoint};

void Describe(auto& fields, Limits& limits) {
  fields("max_agents", limits.max_agents);
  fields("max_obstacles", limits.max_obstacles);
  fields("max_contact_pairs", limits.max_contact_pairs);
  fields("max_flockmates", limits.max_flockmates);
  fields("route_work", limits.route_work);
  fields("max_route_bytes", limits.max_route_bytes);
}

void Describe(auto& fields, Settings& settings) {
  const Settings defaults;
  ForEachSetting(
      [&](const char* name, auto member) { fields(name, settings.*member, defaults.*member); });
}

void Describe(auto& fields, WorldRecord& world) {
  fields("tick", world.tick);
  fields.Group("limits", world.limits);
  fields.Group("settings", world.settings);
  fields("typical_radius", world.typical_radius);
  fields("sight", world.sight, GridLayout::kLeastSight);
  fields("new_solids_low", world.new_solids.low, Box{}.low);
  fields("new_solids_high", world.new_solids.high, Box{}.high);
  fields("piled_up", world.piled_up);
  fields("awaiting_routes", world.awaiting_routes);
}

void Describe(auto& fields, Place& place) {
  fields("position", place.position);
  fields("z", place.z);
}

void Describe(auto& fields, GroundRecord& ground) {
  fields("positions", ground.positions);
  fields("heights", ground.heights);
  fields("corners", ground.corners);
  fields("agent_height", ground.agent_height);
  fields("max_step", ground.max_step);
  fields("inset", ground.inset);
}

void Describe(auto& fields, Circle& circle) {
  fields("center", circle.center);
  fields("radius", circle.radius);
}

void Describe(auto& fields, Segment& segment) {
  fields("a", segment.a);
  fields("b", segment.b);
  fields("radius", segment.radius);
}

void Describe(auto& fields, Polyline& line) {
  fields("points", line.points);
  fields("radius", line.radius);
}

void Describe(auto& fields, Polygon& polygon) {
  fields("points", polygon.points);
  fields("holes", polygon.holes);
  fields("inverted", polygon.inverted);
}

void Describe(auto& fields, GridRecord& grid) {
  fields("origin", grid.layout.origin);
  fields("cell_size", grid.layout.cell_size);
  fields("columns", grid.layout.columns);
  fields("rows", grid.layout.rows);
  fields("cells", grid.cells);
}

void Describe(auto& fields, ObstacleRecord& obstacle) {
  fields("id", obstacle.id);
  fields("layer", obstacle.layer, 1);
  fields("collides_with", obstacle.collides_with, kAllLayers);
  fields.template Choice<Circle>("circle", obstacle.shape);
  fields.template Choice<Segment>("segment", obstacle.shape);
  fields.template Choice<Polyline>("polyline", obstacle.shape);
  fields.template Choice<Polygon>("polygon", obstacle.shape);
  fields.template Choice<GridRecord>("grid", obstacle.shape);
  fields("z", obstacle.z);
}

void Describe(auto& fields, Area& area) {
  fields("id", area.id);
  fields.Group("polygon", area.polygon);
  fields("cost", area.cost, 1);
  fields("speed_scale", area.speed_scale, 1);
  fields("layers", area.layers, kAllLayers);
  fields("z", area.z);
}

void Describe(auto& fields, Link& link) {
  fields("id", link.id);
  fields.Group("start", link.start);
  fields.Group("end", link.end);
  fields("seconds", link.seconds);
  fields("two_way", link.two_way);
  fields("layers", link.layers, kAllLayers);
}

void Describe(auto& fields, Behavior& behavior) {
  fields("kind", behavior.kind);
  fields("weight", behavior.weight, 1);
  fields("parameters", behavior.parameters);
  fields.List("children", behavior.children);
}

void Describe(auto& fields, Flock& flock) {
  fields("id", flock.id);
  fields("neighbor_radius", flock.neighbor_radius);
  fields("speed", flock.speed);
  fields.List("behaviors", flock.behaviors);
}

void Describe(auto& fields, Destination& destination) {
  fields("position", destination.position);
  fields("speed", destination.speed);
  fields("waypoints", destination.waypoints);
  fields("patrol", destination.patrol);
  fields("navigate", destination.navigate);
  fields("offset", destination.offset);
  fields("z", destination.z);
  fields("waypoint_heights", destination.waypoint_heights);
  fields("report_waypoints", destination.report_waypoints);
}

void Describe(auto& fields, Follow& follow) {
  fields("agent", follow.agent);
  fields("speed", follow.speed);
  fields("distance", follow.distance);
  fields("navigate", follow.navigate);
}

void Describe(auto& fields, InFlock& member) { fields("id", member.flock); }

void Describe(auto& fields, Pursue& pursue) {
  fields("agent", pursue.agent);
  fields("obstacle", pursue.obstacle);
  fields("speed", pursue.speed);
  fields("range", pursue.range);
  fields("navigate", pursue.navigate);
  fields("blocked_by", pursue.blocked_by);
  fields("leash", pursue.leash);
  fields("leash_anchor", pursue.leash_anchor);
  fields.Optional("afterwards", pursue.afterwards);
}

void Describe(auto& fields, Wander& wander) {
  fields("center", wander.center);
  fields("radius", wander.radius);
  fields("speed", wander.speed);
  fields("pause_seconds", wander.pause_seconds);
  fields("z", wander.z);
}

void Describe(auto& fields, Agent& agent) {
  fields("id", agent.id);
  fields("position", agent.position);
  fields("desired_velocity", agent.desired_velocity);
  fields.template Choice<Destination>("destination", agent.intent);
  fields.template Choice<Follow>("follow", agent.intent);
  fields.template Choice<InFlock>("flock", agent.intent);
  fields.template Choice<Pursue>("pursue", agent.intent);
  fields.template Choice<Wander>("wander", agent.intent);
  fields("sensor_radius", agent.sensor.radius);
  fields("sensor_layers", agent.sensor.layers, kAllLayers);
  fields("data", agent.data);
#define THRONG_DESCRIBE(name, ...) fields(#name, agent.name, Agent{}.name);
  THRONG_AGENT_FIELDS(THRONG_DESCRIBE)
#undef THRONG_DESCRIBE
}

void Describe(auto& fields, GoalRecord& goal) {
  const auto state = [&](const char* name, OrderStatePart auto part) {
    fields.Bits(name, goal.state, OrderState::BitsOf(part));
  };
  fields("target", goal.target);
  fields.Bits("leg", goal.state, ~0U << OrderState::kLegShift);
  state("new_order", Fact::kNewOrder);
  state("passing_waypoint", Fact::kOnWaypointLeg);
  state("cut_corner", Aim::kShortcut);
  state("keeping_group_offset", Aim::kOwnPlace);
  state("resting", Activity::kResting);
  state("stuck", Activity::kStuck);
  state("waiting", Activity::kWaiting);
  state("arrival_reported", Fact::kArrivalReported);
  state("leader_inactive", Activity::kAwaitingLeader);
  state("awaiting_path", PathStatus::kAwaitingPath);
  state("revising_path", PathStatus::kRevisingPath);
  state("goal_moved", Fact::kGoalMoved);
  state("target_at_corner", Aim::kCorner);
  state("path_outdated", Fact::kPathOutdated);
  state("unreachable", Reach::kUnreachable);
  state("unreachable_reported", Fact::kUnreachableReported);
  state("target_out_of_sight", Aim::kBehindPack);
}

void Describe(auto& fields, Progress& progress) {
  fields("nearest", progress.nearest, Progress::kUnmeasured);
  fields("stalled_seconds", progress.stalled_seconds);
  fields("queued_seconds", progress.queued_seconds);
}

void Describe(auto& fields, Waypoint& waypoint) {
  Describe(fields, waypoint.place);
  fields("outward", waypoint.outward);
  fields("room", waypoint.room);
  fields("length_left", waypoint.length_left);
  fields("link", waypoint.link);
}

void Describe(auto& fields, RouteRecord& route) { fields.List("waypoints", route.waypoints); }

void Describe(auto& fields, CorridorRecord& record) {
  Corridor& corridor = record.corridor;
  fields("route", record.route);
  fields("waypoints_left", record.waypoints_left);
  fields("end", corridor.end.position);
  fields("end_z", corridor.end.z);
  fields("anchor", corridor.anchor.position);
  fields("anchor_z", corridor.anchor.z);
  fields("forward", corridor.forward);
  fields("group_offset", corridor.group_offset);
  fields("length_left", corridor.length_left);
  fields("berth", corridor.berth);
  fields("since", corridor.since);
  fields.Bits("offset_turns_with_route", corridor.flags, Corridor::kOffsetTurns);
  fields.Bits("own_search", corridor.flags, Corridor::kOwnSearch);
  fields.Bits("partial", corridor.flags, Corridor::kPartial);
  fields.Bits("rounding_corner", corridor.flags, Corridor::kRounding);
  fields.Bits("planned", corridor.flags, Corridor::kPlanned);
  fields.Bits("blocked", corridor.flags, Corridor::kBlocked);
  fields.Bits("detour", corridor.flags, Corridor::kDetour);
  fields.Bits("queued", corridor.flags, Corridor::kQueued);
}

void Describe(auto& fields, TransitRecord& record) {
  fields("link", record.transit.link);
  fields.Group("from", record.transit.from);
  fields.Group("to", record.transit.to);
  fields("seconds", record.transit.seconds);
  fields("elapsed", record.elapsed);
}

void Describe(auto& fields, AgentRef& ref) {
  fields("id", ref.id);
  fields("gone", ref.gone);
}

void Describe(auto& fields, ContactRecord& contact) {
  fields.Bits("placed", contact.traits, Motion::kPlaced);
  fields.Bits("awaiting_eviction", contact.traits, Motion::kAwaitingEviction);
  AgentResults& results = contact.results;
  fields("moved_position", results.moved_position);
  fields("wall_side", results.wall_side);
  fields("combined_normal", results.normals.combined);
  fields("forward_penetration", results.contact.forward_penetration);
  uint32_t& tally = results.contact.tally;
  fields.Bits("agents", tally, ContactSummary::kAgents);
  fields.Bits("blocking_agents", tally, ContactSummary::kBlocking);
  fields.Bits("obstacles", tally, ContactSummary::kObstacles);
  fields.Bits("constraint_blocks", tally, ContactSummary::kConstraintBlocks);
  fields.Bits("constraint_is_dominant", tally, ContactSummary::kConstraintIsDominant);
  fields("constraint_normal", results.normals.primary);
  fields("constraint_speed", results.allowed_speed);
  fields.Group("constraint_agent", contact.constraint_agent);
  fields.List("partners", contact.partners);
  fields.List("sensed", contact.sensed);
}

void Describe(auto& fields, UnitRecord& unit) {
  fields("facing_agent", unit.look_target.agent);
  fields("facing_angle", unit.look_target.angle, LookTarget{}.angle);
  fields.Bits("facing_while_moving", unit.look_target.while_moving, 1);
  fields.Bits("displaced", unit.knockback.is_under_way, 1);
  fields("displacement_left", unit.knockback.offset);
  fields("displacement_seconds", unit.knockback.seconds);
  fields("place", unit.station.place);
  fields("place_seconds", unit.station.seconds);
  fields.Bits("place_chosen", unit.station.flags, Station::kChosen);
  fields.Bits("waiting_for_place", unit.station.flags, Station::kWaits);
  fields.Bits("skirting", unit.station.flags, Station::kSkirts);
  fields.Bits("clockwise", unit.station.flags, Station::kClockwise);
}

void Describe(auto& fields, AgentRecord& record) {
  Describe(fields, record.agent);
  fields("face", record.face);
  fields.Optional("transit", record.transit);
  fields.Group("goal", record.goal);
  fields.Group("progress", record.progress);
  fields.Group("path", record.path);
  fields.Group("contact", record.contact);
  fields.Group("unit", record.unit);
}

void Describe(auto& fields, Event& event) {
  fields("kind", event.kind, kStoredEventKinds[0]);
  fields("agent", event.agent);
  fields("other", event.other);
}

void Describe(auto& fields, MapChange& change) {
  fields("low", change.box.low);
  fields("high", change.box.high);
  fields.Bits("may_block", change.effects, MapChange::kMayBlock);
  fields.Bits("may_shorten", change.effects, MapChange::kMayShorten);
  fields.Bits("link", change.effects, MapChange::kLink);
  fields.Bits("merged", change.effects, MapChange::kMerged);
  fields("tick", change.tick);
  fields("period", change.period);
}

void Describe(auto& fields, TrafficState& state) {
  fields("agent", state.id);
  fields("involvement", state.involvement);
  fields("wait_left", state.wait_left);
  fields("waited", state.waited);
  fields("claim_left", state.claim_left);
  fields("in_passage", state.in_passage);
  fields("closing", state.closing);
  fields("blocked", state.blocked);
  fields("way_out", state.way_out);
  fields("borrowed_speed", state.borrowed_speed);
  fields("home", state.home);
}

void Describe(auto& fields, Blockade& blockade) {
  fields("agent", blockade.id);
  Describe(fields, blockade.place);
  fields("radius", blockade.radius);
  fields("layer", blockade.layer);
  fields("collision_mask", blockade.collision_mask);
}

void Describe(auto& fields, TailRecord& tail) {
  fields.List("owed_exits", tail.owed_exits);
  fields.List("events", tail.events);
  fields.List("map_changes", tail.map_changes);
  fields.List("traffic", tail.traffic);
  fields.List("blockades", tail.blockades);
}

}  // namespace throng::internal
