#include "throng/settings.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "absl/strings/str_format.h"
#include "throng/limits.h"

namespace throng {
namespace {

// Ratios have no natural ceiling. This one only keeps the arithmetic finite.
constexpr float kMaxRatio = 1000;

// A skin wider than this would make every neighbour a contact.
constexpr float kMaxSkinRatio = 10;

// What a cell size of 0 or less becomes.
constexpr float kFallbackCellSize = 0.01F;

// Holds `value` to a range. With a `fallback`, 0 or less means that instead.
template <typename T>
void Limit(T& value, std::type_identity_t<T> low, std::type_identity_t<T> high,
           std::optional<std::type_identity_t<T>> fallback = {}) {
  if (fallback && value <= 0) value = *fallback;
  value = std::clamp(value, low, high);
}

Settings Limited(Settings s) {
  const Settings defaults;
  if (s.cell_size) Limit(*s.cell_size, kMinRadius, kMaxCoordinate, kFallbackCellSize);
  if (s.neighbor_distance) {
    Limit(*s.neighbor_distance, s.cell_size.value_or(kMinRadius), kMaxCoordinate,
          s.cell_size.value_or(kFallbackCellSize));
  }
  Limit(s.maximum_neighbors, 1, 10, defaults.maximum_neighbors);
  Limit(s.maximum_candidate_checks, s.maximum_neighbors, 16384, defaults.maximum_candidate_checks);
  Limit(s.collision_prediction_time, kMinTimeStep, kMaxTimeStep,
        defaults.collision_prediction_time);
  Limit(s.velocity_response, 0, 1 / kMinTimeStep);
  Limit(s.separation_speed_ratio, 0, kMaxRatio);
  Limit(s.lateral_speed_ratio, 0, kMaxRatio);
  Limit(s.lateral_flow_following, 0, 1);
  Limit(s.minimum_spacing_ratio, 0.01F, 1);
  Limit(s.maximum_correction_ratio, 0, kMaxRatio);
  Limit(s.solver_iterations, 1, 8);
  Limit(s.inner_loop_batch_count, 1, std::numeric_limits<int32_t>::max());
  Limit(s.contact_slowdown, 0, 1);
  Limit(s.contacts_for_maximum_slowdown, 1, kMaxRatio);
  Limit(s.correction_velocity_influence, 0, kMaxRatio);
  Limit(s.contact_skin_ratio, 0, kMaxSkinRatio);
  Limit(s.preferred_separation_multiplier, 1, kMaxRatio, defaults.preferred_separation_multiplier);
  Limit(s.contact_retention_skin_multiplier, 1, kMaxRatio);
  Limit(s.dominant_mass_ratio_threshold, 1, kMaxMass);
  return s;
}

double Number(double value) { return value; }
double Number(const std::optional<float>& value) { return value.value_or(0); }

}  // namespace

absl::StatusOr<ClampedSettings> Clamp(const Settings& settings) {
  absl::Status status;
  ForEachSetting([&](const char* name, auto member) {
    const double value = Number(settings.*member);
    if (std::isfinite(value)) return;
    status.Update(
        absl::InvalidArgumentError(absl::StrFormat("%s is %g, but must be finite", name, value)));
  });
  if (!status.ok()) return status;

  ClampedSettings clamped{.settings = Limited(settings)};
  ForEachSetting([&](const char* name, auto member) {
    if (settings.*member == clamped.settings.*member) return;
    clamped.warnings.push_back(absl::StrFormat("%s is %g, which is out of range; using %g", name,
                                               Number(settings.*member),
                                               Number(clamped.settings.*member)));
  });
  return clamped;
}

}  // namespace throng
