#include "stream/view_spec.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// The furthest position then takes 10^13 steps, which any language's numbers hold exactly.
constexpr double kFinestPrecision = 1e-6;
constexpr double kCoarsestPrecision = 1e6;
constexpr double kDefaultVelocityCoarseness = 10;
// In radians.
constexpr double kDefaultHeadingPrecision = 0.01;
constexpr double kCoarsestHeadingPrecision = 1;
// A frame's own fields take over half of this.
constexpr uint32_t kLeastFrameBytes = 128;

absl::Status CheckPrecision(const char* field, double precision, double coarsest) {
  if (precision >= kFinestPrecision && precision <= coarsest) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat("%s is %g, but must be from %g to %g", field,
                                                    precision, kFinestPrecision, coarsest));
}

absl::StatusOr<Region> RegionOf(const v1::View& view) {
  if (view.has_circle()) return RegionFromProto(view.circle());
  if (view.has_rectangle()) return RegionFromProto(view.rectangle());
  if (!view.has_around()) return ViewSpec::kEverywhere;
  if (view.around().agent() == 0) return Required("around.agent");
  if (!view.around().has_radius()) return Required("around.radius");
  THRONG_RETURN_IF_ERROR(CheckDistance("around.radius", view.around().radius()));
  return Region::Circle({}, view.around().radius());
}

absl::StatusOr<HeightRange> HeightsOf(const v1::HeightRange& message) {
  THRONG_RETURN_IF_ERROR(ValidateHeight("heights.low", message.low()));
  THRONG_RETURN_IF_ERROR(ValidateHeight("heights.high", message.high()));
  HeightRange heights;
  if (message.has_low()) heights.low = message.low();
  if (message.has_high()) heights.high = message.high();
  if (heights.low <= heights.high) return heights;
  return absl::InvalidArgumentError(
      absl::StrFormat("heights.high is %g, but must be at least heights.low, which is %g",
                      heights.high, heights.low));
}

absl::StatusOr<Format> FormatOf(const v1::View& view, const v1::WorldConfig& config) {
  const absl::StatusOr<ColumnSet> columns = ColumnSet::For(view, config);
  if (!columns.ok()) return columns.status();
  if (!view.has_delta()) return Format{*columns};
  const v1::Delta& delta = view.delta();
  const Format format{
      *columns, delta.precision(),
      delta.has_velocity_precision() ? delta.velocity_precision()
                                     : kDefaultVelocityCoarseness * delta.precision(),
      delta.has_heading_precision() ? delta.heading_precision() : kDefaultHeadingPrecision,
      delta.packed()};
  THRONG_RETURN_IF_ERROR(CheckPrecision("delta.precision", format.precision, kCoarsestPrecision));
  THRONG_RETURN_IF_ERROR(CheckPrecision("delta.velocity_precision", format.velocity_precision,
                                        kDefaultVelocityCoarseness * kCoarsestPrecision));
  THRONG_RETURN_IF_ERROR(CheckPrecision("delta.heading_precision", format.heading_precision,
                                        kCoarsestHeadingPrecision));
  if (delta.frame_bytes() != 0 && (!delta.packed() || delta.frame_bytes() < kLeastFrameBytes)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("delta.frame_bytes is %d, but must be at least %d, and needs delta.packed",
                        delta.frame_bytes(), kLeastFrameBytes));
  }
  return format;
}

absl::StatusOr<std::optional<Vision>> VisionOf(const v1::View& view) {
  const bool fog = view.seen_by_team() != 0;
  const uint32_t team = fog ? view.seen_by_team() : view.for_team();
  if (team > kMaxTeam) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%s is %d, but must be at most %d", fog ? "seen_by_team" : "for_team", team, kMaxTeam));
  }
  if (view.has_for_team() && view.for_team() != team) {
    return absl::InvalidArgumentError(
        absl::StrFormat("for_team is %d, but must be the same as seen_by_team, which is %d",
                        view.for_team(), team));
  }
  if (view.sight_blocked_by() != 0 && !fog)
    return absl::InvalidArgumentError("sight_blocked_by is set, but seen_by_team is not");
  return If(fog || view.has_for_team(), Vision{team, fog, view.sight_blocked_by()});
}

absl::StatusOr<ViewSpec> SpecOf(const v1::View& view, const v1::WorldConfig& config) {
  const absl::StatusOr<Region> region = RegionOf(view);
  if (!region.ok()) return region.status();
  const absl::StatusOr<HeightRange> heights = HeightsOf(view.heights());
  if (!heights.ok()) return heights.status();
  const absl::StatusOr<Format> format = FormatOf(view, config);
  if (!format.ok()) return format.status();
  const absl::StatusOr<std::optional<Vision>> vision = VisionOf(view);
  if (!vision.ok()) return vision.status();
  THRONG_RETURN_IF_ERROR(CheckDistance("margin", view.margin()));
  if (view.has_frame_rate() && !(view.frame_rate() > 0)) {
    return absl::InvalidArgumentError(
        absl::StrFormat("frame_rate is %g, but must be above 0", view.frame_rate()));
  }
  const Vec2 size = region->high - region->low;
  const float half_width = region->radius + std::min(size.x, size.y) / 2;
  return ViewSpec{.region = *region,
                  .heights = *heights,
                  .follows = view.around().agent(),
                  .vision = *vision,
                  .margin = view.has_margin() ? view.margin() : kDefaultMarginShare * half_width,
                  .layers = view.has_layers() ? view.layers() : kAllLayers,
                  .frames_per_tick = view.has_frame_rate()
                                         ? std::min(view.frame_rate() / config.tick_rate(), 1.0)
                                         : 1,
                  .format = *format,
                  .clip_obstacles = view.clip_obstacles(),
                  .frame_bytes = view.delta().frame_bytes()};
}

}  // namespace

absl::StatusOr<ViewSpec> ViewSpec::For(const v1::View& view, const v1::WorldConfig& config) {
  absl::StatusOr<ViewSpec> spec = SpecOf(view, config);
  return spec.ok() ? spec : proto::At("view", spec.status());
}

std::optional<ViewSpec::Extent> ViewSpec::ExtentIn(const State& state) const {
  if (follows == 0) return Extent{region, heights};
  const std::optional<AgentView> agent = state.Find(follows);
  return agent ? std::optional(ExtentAround({agent->position(), agent->z()})) : std::nullopt;
}

}  // namespace throng::server
