#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace throng {

// How a whole crowd behaves. Only the first two are lengths, so the defaults suit any unit.
// docs/settings.md has the ranges and how to tune them.
struct Settings {
  // Height of a grid row. Unset, it equals the neighbour distance.
  std::optional<float> cell_size;
  // How far an agent of typical size looks for neighbours. Unset, it is six typical radii, or
  // up to twelve where agents with orders take long steps.
  std::optional<float> neighbor_distance;
  // How many of the nearest agents it avoids and is corrected against.
  int32_t maximum_neighbors = 8;
  // How many agents of one size class it examines to find them.
  int32_t maximum_candidate_checks = 512;

  // How many seconds ahead a collision starts to turn and slow it.
  float collision_prediction_time = 1.1F;
  // How fast, per second, its velocity approaches the steered one.
  float velocity_response = 10;
  // Share of its desired speed spent on moving away from close neighbours.
  float separation_speed_ratio = 0.2F;
  // Share of its desired speed spent on sidestepping what is ahead.
  float lateral_speed_ratio = 0.7F;
  // How much of the sideways velocity of the agents ahead it adopts.
  float lateral_flow_following = 0.95F;

  // The distance that correction keeps between two agents, as a share of their summed radii.
  float minimum_spacing_ratio = 0.95F;
  // The most that one solver iteration moves an agent, as a share of its radius.
  float maximum_correction_ratio = 0.25F;
  int32_t solver_iterations = 2;
  // The fewest agents that a thread takes at a time. It never changes a result.
  int32_t inner_loop_batch_count = 128;

  // Share of its desired speed that an agent loses at full contact pressure.
  float contact_slowdown = 0.75F;
  // How many blocking contacts make full pressure.
  float contacts_for_maximum_slowdown = 6;
  // Share of a correction that carries on as velocity.
  float correction_velocity_influence = 0.3F;
  // The gap, as a share of the summed radii, that still counts as contact.
  float contact_skin_ratio = 0.1F;
  // The distance, in summed radii, at which separation starts.
  float preferred_separation_multiplier = 1.2F;
  // How many skins away the primary constraint is kept.
  float contact_retention_skin_multiplier = 2;
  // An agent dominates another when it is this many times as heavy.
  float dominant_mass_ratio_threshold = 4;

  friend bool operator==(const Settings&, const Settings&) = default;
};

struct ClampedSettings {
  Settings settings;
  std::vector<std::string> warnings;  // One for each value that was changed.
};

// Brings every value into its range. Fails, naming the field, on NaN or infinity.
absl::StatusOr<ClampedSettings> Clamp(const Settings& settings);

// Calls `visit(name, &Settings::member)` for each of the twenty.
template <typename Visitor>
void ForEachSetting(Visitor&& visit) {
  visit("cell_size", &Settings::cell_size);
  visit("neighbor_distance", &Settings::neighbor_distance);
  visit("maximum_neighbors", &Settings::maximum_neighbors);
  visit("maximum_candidate_checks", &Settings::maximum_candidate_checks);
  visit("collision_prediction_time", &Settings::collision_prediction_time);
  visit("velocity_response", &Settings::velocity_response);
  visit("separation_speed_ratio", &Settings::separation_speed_ratio);
  visit("lateral_speed_ratio", &Settings::lateral_speed_ratio);
  visit("lateral_flow_following", &Settings::lateral_flow_following);
  visit("minimum_spacing_ratio", &Settings::minimum_spacing_ratio);
  visit("maximum_correction_ratio", &Settings::maximum_correction_ratio);
  visit("solver_iterations", &Settings::solver_iterations);
  visit("inner_loop_batch_count", &Settings::inner_loop_batch_count);
  visit("contact_slowdown", &Settings::contact_slowdown);
  visit("contacts_for_maximum_slowdown", &Settings::contacts_for_maximum_slowdown);
  visit("correction_velocity_influence", &Settings::correction_velocity_influence);
  visit("contact_skin_ratio", &Settings::contact_skin_ratio);
  visit("preferred_separation_multiplier", &Settings::preferred_separation_multiplier);
  visit("contact_retention_skin_multiplier", &Settings::contact_retention_skin_multiplier);
  visit("dominant_mass_ratio_threshold", &Settings::dominant_mass_ratio_threshold);
}

}  // namespace throng
