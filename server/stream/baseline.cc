#include "stream/baseline.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "throng/proto/errors.h"
#include "world/clip.h"
#include "world/limits.h"

namespace throng::server {
namespace {

// Whether the view's audience sees an agent, wherever the view is.
struct IsSeen {
  bool operator()(AgentView agent) const {
    return visible.for_teams == 0 || visible.Has(agent) || agent.id() == self;
  }

  VisibleSet visible;
  AgentId self;
};

void FindAgentsEverywhere(const ViewSpec& spec, const State& state, const IsSeen& is_seen,
                          Baseline& baseline) {
  const uint32_t layers = spec.layers;
  const bool all_heights = spec.heights.all();
  for (size_t i = 0; i < state.agent_count(); ++i) {
    const std::optional<AgentView> agent = state.FindAt(i);
    if (!agent || (layers != kAllLayers && !OnLayers(agent->layer(), layers))) continue;
    if ((!all_heights && !spec.heights.Contains(agent->z())) || !is_seen(*agent)) continue;
    baseline.ids.push_back(agent->id());
    baseline.indexes.push_back(agent->index());
  }
}

struct Member {
  AgentId id;
  uint32_t index;
};

// By each byte in which any ids differ. Comparing would take a third of the time of a frame.
void SortById(std::vector<Member>& members) {
  AgentId differing = 0;
  for (const Member& member : members) differing |= member.id ^ members[0].id;
  std::vector<Member> sorted(members.size());
  for (int shift = 0; shift < 64; shift += 8) {
    if ((differing >> shift & 0xFF) == 0) continue;
    std::array<uint32_t, 256> starts{};
    for (const Member& member : members) ++starts[member.id >> shift & 0xFF];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Member& member : members) sorted[starts[member.id >> shift & 0xFF]++] = member;
    members.swap(sorted);
  }
}

void FindAgents(const ViewSpec& spec, const ViewSpec::Extent& extent, const State& state,
                const IsSeen& is_seen, std::span<const AgentId> previous, Baseline& baseline) {
  const Region& region = extent.region;
  std::vector<AgentView> near;
  near.reserve(previous.size() + previous.size() / 4);
  if (spec.everywhere()) {
    for (const uint32_t index : is_seen.visible.sight->agents) {
      if (spec.layers == kAllLayers || OnLayers(state.active(index).layer(), spec.layers))
        near.push_back(state.active(index));
    }
  } else {
    state.AppendAgentsIn(region.Grown(spec.margin), spec.layers, near);
    if (spec.vision) std::erase_if(near, std::not_fn(std::cref(is_seen)));
  }
  if (!extent.heights.all())
    std::erase_if(near, [&](AgentView agent) { return !extent.heights.Contains(agent.z()); });
  std::vector<Member> by_id;
  by_id.reserve(near.size());
  for (const AgentView agent : near) by_id.push_back({agent.id(), agent.index()});
  SortById(by_id);

  baseline.ids.reserve(by_id.size());
  baseline.indexes.reserve(by_id.size());
  auto old = previous.begin();
  for (const auto& [id, index] : by_id) {
    while (old != previous.end() && *old < id) ++old;
    const AgentView agent = state.active(index);
    if ((old != previous.end() && *old == id) || region.Touches(agent.position(), agent.radius())) {
      baseline.ids.push_back(id);
      baseline.indexes.push_back(index);
    }
  }
}

std::shared_ptr<const Obstacle> FindObstacle(const ObstacleList& list, ObstacleId id) {
  if (list == nullptr) return nullptr;
  const auto found = std::partition_point(list->begin(), list->end(),
                                          [&](const auto& obstacle) { return obstacle->id < id; });
  return found != list->end() && (*found)->id == id ? *found : nullptr;
}

ObstacleList FindObstacles(const std::optional<Region>& region, float margin, const State& state,
                           const ObstacleList& previous) {
  auto found = std::make_shared<std::vector<std::shared_ptr<const Obstacle>>>();
  if (!region) return found;
  const ObstacleList all = state.obstacles();
  const std::vector<ObstacleId> inside = state.ObstaclesIn(*region);
  for (const ObstacleId id : state.ObstaclesIn(region->Grown(margin))) {
    if (std::binary_search(inside.begin(), inside.end(), id) ||
        FindObstacle(previous, id) != nullptr) {
      found->push_back(FindObstacle(all, id));
    }
  }
  return found;
}

ObstacleList InSight(const ObstacleList& obstacles, const TeamSight& sight) {
  auto kept = std::make_shared<std::vector<std::shared_ptr<const Obstacle>>>();
  for (const ObstacleId id : sight.obstacles) {
    if (auto obstacle = FindObstacle(obstacles, id)) kept->push_back(std::move(obstacle));
  }
  return kept;
}

ObstacleList AtHeights(const ObstacleList& obstacles, HeightRange heights) {
  auto kept = std::make_shared<std::vector<std::shared_ptr<const Obstacle>>>();
  for (const std::shared_ptr<const Obstacle>& obstacle : *obstacles) {
    if (!obstacle->z || heights.Contains(*obstacle->z)) kept->push_back(obstacle);
  }
  return kept;
}

// The window stays until the view has moved out of it, and so do the parts that the client has.
void ClipObstacles(const Baseline& previous, float margin, Baseline& baseline) {
  const Region fresh = baseline.region.Grown(margin);
  const bool stays = previous.window && previous.window->radius == fresh.radius &&
                     Length(previous.window->low - fresh.low) <= margin &&
                     Length(previous.window->high - fresh.high) <= margin;
  baseline.window = stays ? previous.window : fresh;
  auto parts = std::make_shared<std::vector<std::shared_ptr<const Obstacle>>>();
  for (const std::shared_ptr<const Obstacle>& whole : *baseline.obstacles) {
    const bool known = stays && FindObstacle(previous.whole_obstacles, whole->id) == whole;
    auto part =
        known ? FindObstacle(previous.obstacles, whole->id) : Clipped(whole, *baseline.window);
    if (part != nullptr) parts->push_back(std::move(part));
  }
  baseline.whole_obstacles = std::exchange(baseline.obstacles, std::move(parts));
}

int64_t Round(double steps) { return static_cast<int64_t>(steps + std::copysign(0.5, steps)); }

void ReadValues(const State& state, Baseline& baseline) {
  const Format& format = baseline.format;
  for (size_t v = 0; v < kVectorColumns.size(); ++v) {
    if (!format.columns.Has(kVectorColumns[v].column)) continue;
    const double per_unit = 1 / format.PrecisionOf(kVectorColumns[v].column);
    baseline.vectors[v].reserve(baseline.ids.size());
    for (const uint32_t index : baseline.indexes) {
      const Vec2 value = (state.active(index).*kVectorColumns[v].value)();
      baseline.vectors[v].push_back({Round(value.x * per_unit), Round(value.y * per_unit)});
    }
  }
  for (size_t s = 0; s < kScalarColumns.size(); ++s) {
    const ScalarColumn& scalar = kScalarColumns[s];
    if (!format.columns.Has(scalar.column)) continue;
    const double precision = format.PrecisionOf(scalar.column);
    baseline.scalars[s].reserve(baseline.ids.size());
    for (const uint32_t index : baseline.indexes)
      baseline.scalars[s].push_back({Round((state.active(index).*scalar.value)() / precision)});
  }
  const ColumnSet rest = format.columns.WithoutStepped();
  if (rest.empty()) return;
  baseline.digests.reserve(baseline.ids.size());
  for (const uint32_t index : baseline.indexes)
    baseline.digests.push_back(rest.Digest(state.active(index), baseline.contacts));
}

}  // namespace

absl::StatusOr<Baseline> Baseline::Take(const ViewSpec& spec, const Timeline& timeline,
                                        const Baseline* previous, uint32_t max_agents) {
  const State& state = timeline.newest();
  const IsSeen is_seen{timeline.sights()->For(spec.vision), spec.follows};
  const TeamSight* sight = is_seen.visible.sight.get();
  const Baseline nothing;
  if (previous == nullptr) previous = &nothing;
  const std::optional<ViewSpec::Extent> extent = spec.ExtentIn(state);
  const std::optional<Region> region = extent ? std::optional(extent->region) : std::nullopt;
  Baseline baseline{.tick = state.tick(),
                    .format = spec.format,
                    .region = region.value_or(Region{}),
                    .audience = spec.audience()};
  baseline.obstacles = spec.everywhere()
                           ? state.obstacles()
                           : FindObstacles(region, spec.margin, state, previous->obstacles);
  if (sight != nullptr) baseline.obstacles = InSight(baseline.obstacles, *sight);
  if (extent && !extent->heights.all())
    baseline.obstacles = AtHeights(baseline.obstacles, extent->heights);
  if (spec.clip_obstacles && !spec.everywhere()) ClipObstacles(*previous, spec.margin, baseline);
  if (spec.format.columns.empty() || !extent) return baseline;
  if (spec.everywhere() && sight == nullptr) {
    FindAgentsEverywhere(spec, state, is_seen, baseline);
  } else {
    FindAgents(spec, *extent, state, is_seen, previous->ids, baseline);
  }
  THRONG_RETURN_IF_ERROR(CheckLimit("the number of agents in view", baseline.ids.size(),
                                    "max_view_agents", max_agents));
  if (spec.format.columns.has_contacts() && spec.vision &&
      (sight != nullptr || state.may_hide_agents()))
    baseline.contacts = FindSeenContacts(state, baseline.indexes, is_seen);
  if (spec.format.delta()) ReadValues(state, baseline);
  return baseline;
}

}  // namespace throng::server
