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

namespace throng::internal {

inline constexpr std::string_view kSnapshotMagic = "THRONGST";
inline constexpr uint32_t kSnapshotFormat = 2;

// A kind is stored as its index here, so a new one goes at the end.
inline constexpr std::array kStoredEventKinds = {EventKind::kContactExit, EventKind::kContactEnter,
                                                 EventKind::kArrived,     EventKind::kStuck,
                                                 EventKind::kLeaderLost,  EventKind::kUnreachable};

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
  fields("new_solids_low", world.new_solids.low, Box{}.low);
  fields("new_solids_high", world.new_solids.high, Box{}.high);
  fields("piled_up", world.piled_up);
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
}

void Describe(auto& fields, Follow& follow) {
  fields("agent", follow.agent);
  fields("speed", follow.speed);
  fields("distance", follow.distance);
}

void Describe(auto& fields, InFlock& member) { fields("id", member.flock); }

void Describe(auto& fields, Agent& agent) {
  fields("id", agent.id);
  fields("position", agent.position);
  fields("radius", agent.radius);
  fields("velocity", agent.velocity);
  fields("desired_velocity", agent.desired_velocity);
  fields.template Choice<Destination>("destination", agent.intent);
  fields.template Choice<Follow>("follow", agent.intent);
  fields.template Choice<InFlock>("flock", agent.intent);
  fields("mass", agent.mass, 1);
  fields("avoidance_priority", agent.avoidance_priority);
  fields("avoidance_weight", agent.avoidance_weight, 1);
  fields("correction_velocity_weight", agent.correction_velocity_weight, 1);
  fields("maximum_correction_speed", agent.maximum_correction_speed);
  fields("layer", agent.layer, 1);
  fields("collision_mask", agent.collision_mask, kAllLayers);
  fields("contact_event_mask", agent.contact_event_mask);
  fields("active", agent.active, true);
  fields("immediate_velocity", agent.immediate_velocity);
  fields("direct_control", agent.direct_control);
  fields("stable_contact_resolution", agent.stable_contact_resolution);
}

void Describe(auto& fields, Goal& goal) {
  fields("target", goal.target);
  fields.Bits("leg", goal.state, ~0U << Goal::kLegShift);
  fields.Bits("new_order", goal.state, Goal::kFresh);
  fields.Bits("passing_waypoint", goal.state, Goal::kPassing);
  fields.Bits("cut_corner", goal.state, Goal::kCutCorner);
  fields.Bits("keeping_group_offset", goal.state, Goal::kAbreast);
  fields.Bits("resting", goal.state, Goal::kResting);
  fields.Bits("stuck", goal.state, Goal::kStuck);
  fields.Bits("arrival_reported", goal.state, Goal::kAnnounced);
  fields.Bits("leader_inactive", goal.state, Goal::kWaiting);
  fields.Bits("awaiting_path", goal.state, Goal::kLost);
  fields.Bits("target_at_corner", goal.state, Goal::kDetour);
  fields.Bits("path_outdated", goal.state, Goal::kStale);
  fields.Bits("unreachable", goal.state, Goal::kCutOff);
  fields.Bits("unreachable_reported", goal.state, Goal::kRefused);
  fields.Bits("target_out_of_sight", goal.state, Goal::kHidden);
}

void Describe(auto& fields, Progress& progress) {
  fields("nearest", progress.nearest, Progress::kUnmeasured);
  fields("stalled_seconds", progress.stalled_seconds);
  fields("queued_seconds", progress.queued_seconds);
}

void Describe(auto& fields, Course& course) {
  fields("end", course.end);
  fields("anchor", course.anchor);
  fields("corner", course.corner);
  fields("next", course.next);
  fields("forward", course.forward);
  fields("group_offset", course.place);
  fields("length_left", course.left);
  fields.Bits("offset_turns_with_route", course.flags, Course::kFramed);
  fields.Bits("own_search", course.flags, Course::kOwnField);
  fields.Bits("last_corner", course.flags, Course::kLastCorner);
  fields.Bits("rounding_corner", course.flags, Course::kRounding);
}

void Describe(auto& fields, AgentRef& ref) {
  fields("id", ref.id);
  fields("gone", ref.gone);
}

void Describe(auto& fields, ContactRecord& contact) {
  fields.Bits("placed", contact.traits, Motion::kPlaced);
  fields.Bits("awaiting_eviction", contact.traits, Motion::kAwaitingEviction);
  fields("moved_position", contact.moved_position);
  fields("wall_side", contact.wall_side);
  fields("combined_normal", contact.touch.combined_normal);
  fields("forward_penetration", contact.touch.forward_penetration);
  fields.Bits("agents", contact.touch.tally, 0xFFU << Touch::kAgentsShift);
  fields.Bits("blocking_agents", contact.touch.tally, 0xFFU << Touch::kBlockingShift);
  fields.Bits("obstacles", contact.touch.tally, 0xFFU << Touch::kObstaclesShift);
  fields.Bits("constraint_blocks", contact.touch.tally, Touch::kHoldBlocks);
  fields.Bits("constraint_is_dominant", contact.touch.tally, Touch::kHoldIsDominant);
  fields("constraint_normal", contact.hold_normal);
  fields("constraint_speed", contact.hold_speed);
  fields.Group("constraint_agent", contact.hold_partner);
  fields.List("partners", contact.partners);
}

void Describe(auto& fields, AgentRecord& record) {
  Describe(fields, record.agent);
  fields.Group("goal", record.goal);
  fields.Group("progress", record.progress);
  fields.Group("path", record.course);
  fields.Group("contact", record.contact);
}

void Describe(auto& fields, Event& event) {
  fields("kind", event.kind, kStoredEventKinds[0]);
  fields("agent", event.agent);
  fields("other", event.other);
}

void Describe(auto& fields, Berth& berth) {
  fields("radius", berth.radius);
  fields("layer", berth.layer);
  fields("collision_mask", berth.collision_mask);
}

void Describe(auto& fields, RouteLedger::Graph& graph) {
  Describe(fields, graph.berth);
  fields("last_used", graph.last_used);
  fields("to_shape", graph.to_shape);
  fields("to_link", graph.to_link);
  fields("indexed", graph.indexed);
  fields("ready", graph.ready);
}

void Describe(auto& fields, RouteLedger::Field& field) {
  Describe(fields, field.berth);
  fields("goal", field.goal);
  fields("focus", field.focus);
  fields("settled", field.settled);
  fields("last_used", field.last_used);
}

void Describe(auto& fields, RoutesRecord& routes) {
  fields.List("old_obstacles", routes.old_obstacles);
  fields("turn", routes.turn);
  fields.List("graphs", routes.graphs);
  fields("backlogs", routes.backlogs);
  fields.List("searches", routes.fields);
}

void Describe(auto& fields, TailRecord& tail) {
  fields.List("owed_exits", tail.owed_exits);
  fields.List("events", tail.events);
  fields.Optional("routes", tail.routes);
}

}  // namespace throng::internal
