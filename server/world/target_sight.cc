#include "world/target_sight.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// More than a token has room for.
constexpr int kMostRanges = 4096;

// The first agent for whose circle `passes(circle)`, or 0.
AgentId FindCircle(const TargetSight& sight, const State& state, TargetSight::Search& search,
                   absl::FunctionRef<bool(const Region&)> passes) {
  if (!sight.radius) return search.agent;
  const auto sees = [&](const std::optional<AgentView>& agent) {
    ++search.work;
    return agent && passes(Region::Circle(agent->position(), *sight.radius));
  };
  for (const AgentId id : {search.agent, search.likely}) {
    if (sees(state.Find(id))) return id;
  }
  if (!search.ask_all) return 0;
  for (const auto& [first, last] : sight.lookout_ranges) {
    const size_t end = last == UINT64_MAX ? state.agent_count() : state.LowerBound(last + 1);
    ++search.work;
    for (size_t index = state.LowerBound(first); index < end; ++index) {
      if (const std::optional<AgentView> agent = state.FindAt(index); sees(agent))
        return agent->id();
    }
  }
  return 0;
}

}  // namespace

absl::StatusOr<TargetSight> TargetSight::For(const v1::TargetSight& message) {
  const absl::StatusOr<Vision> vision = Vision::For(message.vision());
  if (!vision.ok()) return proto::At("vision", vision.status());
  THRONG_RETURN_IF_ERROR(CheckDistance("radius", message.radius()));
  const auto& ids = message.lookout_ranges();
  if (ids.size() % 2 != 0 || ids.size() > 2 * kMostRanges) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "lookout_ranges has %d ids, but must have two for each of at most %d ranges", ids.size(),
        kMostRanges));
  }
  TargetSight sight{*vision, If(message.has_radius(), message.radius())};
  for (int i = 0; i < ids.size(); i += 2) sight.lookout_ranges.emplace_back(ids[i], ids[i + 1]);
  return sight;
}

v1::TargetSight TargetSight::ToProto() const {
  v1::TargetSight message;
  *message.mutable_vision() = vision.ToProto();
  if (radius) message.set_radius(*radius);
  for (const auto& [first, last] : lookout_ranges) {
    message.add_lookout_ranges(first);
    message.add_lookout_ranges(last);
  }
  return message;
}

bool TargetSight::IsLookout(AgentId id) const {
  return std::ranges::any_of(lookout_ranges,
                             [&](auto range) { return range.first <= id && id <= range.second; });
}

AgentId TargetSight::WhoSeesAgent(AgentId target, const Timeline& timeline, Search& search) const {
  const std::optional<AgentView> agent = timeline.newest().Find(target);
  if (!agent || !timeline.sights()->For(vision).Has(*agent)) return 0;
  if (vision.fog) return search.agent;
  return FindCircle(*this, timeline.newest(), search, [&](const Region& circle) {
    return circle.Touches(agent->position(), agent->radius());
  });
}

AgentId TargetSight::WhoSeesObstacle(ObstacleId target, const Timeline& timeline,
                                     Search& search) const {
  const std::shared_ptr<const Obstacle> obstacle = timeline.newest().FindObstacle(target);
  if (obstacle == nullptr || !CanBePursued(*obstacle)) return 0;
  if (vision.fog) {
    const VisibleSet visible = timeline.sights()->For(vision);
    return std::ranges::binary_search(visible.sight->obstacles, target) ? search.agent : 0;
  }
  return FindCircle(*this, timeline.newest(), search, [&](const Region& circle) {
    search.work += EdgeCount(*obstacle);
    return timeline.newest().Touches(*obstacle, circle);
  });
}

}  // namespace throng::server
