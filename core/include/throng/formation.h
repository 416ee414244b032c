#pragma once

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "throng/vec2.h"

namespace throng {

// How a group stands round its destination.
struct Formation {
  enum class Shape : uint8_t {
    kKeep,  // As it stands now.
    kLine,  // Side by side.
    kBox,
    kWedge,  // With its point ahead.
  };

  Shape shape = Shape::kKeep;
  // Of any length but 0. By default, the way from the group to its destination. With one, kKeep
  // turns the group by as much as the two differ.
  std::optional<Vec2> facing;
  // From centre to centre, and never less than an agent's diameter. Default: 1.5 times that
  // diameter. Two of different sizes stand the mean of their spacings apart.
  std::optional<float> spacing;
  // Only obstacles within this distance of the member nearest to the destination move a place. By
  // default, all do.
  std::optional<float> sight_radius;
  // In a world with ground, as in Destination.
  std::optional<float> z;
};

absl::Status Validate(const Formation& formation);

}  // namespace throng
