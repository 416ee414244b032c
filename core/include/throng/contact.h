#pragma once

#include <cstdint>
#include <optional>

#include "throng/agent.h"
#include "throng/vec2.h"

namespace throng {

// The one contact that most limits an agent's movement. It is kept from tick to tick, so that an
// agent in a crowd does not flip between partners.
struct Constraint {
  AgentId agent = 0;
  // Unit vector from the other agent towards this one.
  Vec2 normal;
  // The lowest Dot(velocity, normal) that keeps the spacing next tick: negative while there is
  // room to close in.
  float allowed_normal_speed = 0;
  // This agent has to yield to the other, so the constraint limits its velocity.
  bool blocks_movement = false;
  // The other agent dominates this one by mass.
  bool is_dominant = false;

  friend bool operator==(const Constraint&, const Constraint&) = default;
};

// What an agent was touching in the last solver iteration. It covers the nearest neighbours only;
// events are the exact record.
struct ContactState {
  int agent_contact_count = 0;
  int obstacle_contact_count = 0;
  // Contacts ahead, of equal or higher priority, that this agent does not dominate by mass.
  int blocking_agent_contact_count = 0;
  // The deepest penetration ahead: 1 at a quarter of the summed radii.
  float forward_penetration_pressure = 0;
  // The sum of the unit normals of all contacts, each pointing at this agent.
  Vec2 combined_normal;
  std::optional<Constraint> constraint;

  bool is_touching() const { return agent_contact_count + obstacle_contact_count > 0; }

  friend bool operator==(const ContactState&, const ContactState&) = default;
};

// The solver's working figures for one agent, kept when Options::diagnostics is set.
struct Diagnostics {
  // Contacts by the other agent's priority, against this one's.
  uint8_t lower_priority_contacts = 0;
  uint8_t equal_priority_contacts = 0;
  uint8_t higher_priority_contacts = 0;
  uint8_t neighbor_count = 0;

  // Of the primary constraint; 0 without one.
  float other_mass = 0;
  float other_radius = 0;
  float penetration = 0;       // How far the pair was inside its minimum spacing.
  float correction_limit = 0;  // The most that the iteration could move this agent.
};

}  // namespace throng
