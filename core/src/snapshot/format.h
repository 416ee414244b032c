#pragma once

// The records of a snapshot. Each is described once, by a Transfer function that serves writing,
// hashing and reading, so that the three cannot drift apart.

#include <cstdint>
#include <string_view>
#include <vector>

#include "state/world.h"

namespace throng::internal {

inline constexpr std::string_view kSnapshotMagic = "THRONGST";
inline constexpr uint32_t kSnapshotFormat = 1;

// Another agent, by id. One that has gone is not the same as a newcomer with its id.
struct AgentRef {
  AgentId id = 0;
  bool gone = false;

  friend auto operator<=>(const AgentRef&, const AgentRef&) = default;
};

// What an active agent carries besides its inputs.
struct AgentMemory {
  bool placed = false;
  Vec2 moved_position;
  float wall_side = 0;
  Touch touch;
  Vec2 hold_normal;
  float hold_speed = 0;
  AgentRef hold_partner;
  std::vector<AgentRef> partners;
};

struct WorldHeader {
  uint64_t tick = 0;
  Limits limits;
  Settings settings;
  float typical_radius = 0;
  Box new_solids;
  bool piled_up = false;
};

// An archive takes any number of values: `archive(a, b, c)`.

void Transfer(auto& archive, Vec2& v) { archive(v.x, v.y); }
void Transfer(auto& archive, AgentRef& ref) { archive(ref.id, ref.gone); }
void Transfer(auto& archive, Event& event) { archive(event.kind, event.agent, event.other); }
void Transfer(auto& archive, Circle& circle) { archive(circle.center, circle.radius); }
void Transfer(auto& archive, Segment& segment) { archive(segment.a, segment.b, segment.radius); }
void Transfer(auto& archive, Polyline& line) { archive(line.points, line.radius); }
void Transfer(auto& archive, Polygon& polygon) { archive(polygon.points); }

void Transfer(auto& archive, Obstacle& obstacle) {
  archive(obstacle.id, obstacle.layer, obstacle.collides_with, obstacle.shape);
}

void Transfer(auto& archive, WorldHeader& header) {
  archive(header.tick, header.limits.max_agents, header.limits.max_obstacles,
          header.limits.max_contact_pairs, header.limits.max_flockmates, header.limits.route_work,
          header.limits.max_route_bytes);
  ForEachSetting([&](const char* /*name*/, auto member) { archive(header.settings.*member); });
  archive(header.typical_radius, header.new_solids.low, header.new_solids.high, header.piled_up);
}

void Transfer(auto& archive, Behavior& behavior) {
  archive(behavior.kind, behavior.weight, behavior.parameters, behavior.children);
}

void Transfer(auto& archive, Flock& flock) {
  archive(flock.id, flock.neighbor_radius, flock.speed, flock.behaviors);
}

void Transfer(auto& /*archive*/, std::monostate& /*nothing*/) {}
void Transfer(auto& archive, Follow& follow) {
  archive(follow.agent, follow.speed, follow.distance);
}
void Transfer(auto& archive, InFlock& member) { archive(member.flock); }

void Transfer(auto& archive, Destination& destination) {
  archive(destination.position, destination.speed, destination.waypoints, destination.patrol,
          destination.navigate, destination.offset);
}

// How far an agent has got with its intent.
void TransferPursuit(auto& archive, Inputs& inputs) {
  archive(inputs.goal.target, inputs.goal.state, inputs.progress.nearest,
          inputs.progress.stalled_seconds, inputs.progress.queued_seconds);
}

void Transfer(auto& archive, Agent& agent) {
  archive(agent.id, agent.position, agent.radius, agent.velocity, agent.desired_velocity,
          agent.intent, agent.mass, agent.avoidance_priority, agent.avoidance_weight,
          agent.correction_velocity_weight, agent.maximum_correction_speed, agent.layer,
          agent.collision_mask, agent.contact_event_mask, agent.active, agent.immediate_velocity,
          agent.direct_control, agent.stable_contact_resolution);
}

void Transfer(auto& archive, Course& course) {
  archive(course.end, course.anchor, course.corner, course.next, course.forward, course.place,
          course.left, course.flags);
}

void Transfer(auto& archive, Berth& berth) {
  archive(berth.radius, berth.layer, berth.collision_mask);
}

void Transfer(auto& archive, RouteLedger::Graph& graph) {
  archive(graph.berth, graph.last_used, graph.to_shape, graph.to_link, graph.indexed, graph.ready);
}

void Transfer(auto& archive, RouteLedger::Field& field) {
  archive(field.berth, field.goal, field.focus, field.settled, field.last_used);
}

// Whether an active agent's record ends with a Course.
inline bool HasCourse(const Goal& goal) {
  return (goal.state & (Goal::kNavigating | Goal::kFresh)) == Goal::kNavigating;
}

void Transfer(auto& archive, AgentMemory& memory) {
  archive(memory.placed, memory.moved_position, memory.wall_side, memory.touch.combined_normal,
          memory.touch.forward_penetration, memory.touch.tally, memory.hold_normal,
          memory.hold_speed, memory.hold_partner, memory.partners);
}

}  // namespace throng::internal
