#pragma once

#include <array>
#include <optional>

#include "absl/status/statusor.h"
#include "host/height_range.h"
#include "stream/columns.h"
#include "throng/region.h"
#include "throng/v1/frame.pb.h"
#include "world/vision.h"

namespace throng::server {

// Of the region's half width. Much less would let a jostled agent flicker, and much more would send
// agents that nobody looks at.
inline constexpr float kDefaultMarginShare = 0.05F;

// How agents are written. A delta frame can follow only one of the same format.
struct Format {
  bool delta() const { return precision > 0; }
  double PrecisionOf(v1::Column stepped) const {
    if (stepped == v1::COLUMN_HEADING) return heading_precision;
    return stepped == v1::COLUMN_VELOCITY ? velocity_precision : precision;
  }

  ColumnSet columns;
  double precision = 0;
  double velocity_precision = 0;
  double heading_precision = 0;
  bool packed = false;

  friend bool operator==(const Format&, const Format&) = default;
};

// A v1::View that has been checked, with its defaults filled in.
struct ViewSpec {
  static absl::StatusOr<ViewSpec> For(const v1::View& view, const v1::WorldConfig& config);

  // Holds every agent that there can be.
  static constexpr Region kEverywhere{{-kMaxCoordinate, -kMaxCoordinate},
                                      {kMaxCoordinate, kMaxCoordinate}};

  bool everywhere() const { return region == kEverywhere; }

  Audience audience() const { return {vision, follows}; }

  // Where it is at one tick, without its margin.
  struct Extent {
    bool Holds(AgentView agent) const {
      return region.Touches(agent.position(), agent.radius()) && heights.Contains(agent.z());
    }

    Region region;
    HeightRange heights;
  };

  Extent ExtentAround(Place followed) const {
    return {region.Moved(followed.position), heights.Moved(followed.z)};
  }
  // Empty if the agent that it moves with is not there.
  std::optional<Extent> ExtentIn(const State& state) const;

  Region region = kEverywhere;  // If it follows an agent, relative to that.
  HeightRange heights;          // Likewise.
  AgentId follows = 0;
  std::optional<Vision> vision;
  float margin = 0;
  uint32_t layers = kAllLayers;
  double frames_per_tick = 1;
  Format format;
  bool clip_obstacles = false;
  uint32_t frame_bytes = 0;  // 0 is no limit.

  friend bool operator==(const ViewSpec&, const ViewSpec&) = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const ViewSpec& spec) {
    const Region& r = spec.region;
    return Hash::combine(std::move(hash), r.low.x, r.low.y, r.high.x, r.high.y, r.radius,
                         spec.heights.low, spec.heights.high, spec.follows, spec.margin,
                         spec.layers, spec.frames_per_tick, spec.format.precision);
  }
};

}  // namespace throng::server
