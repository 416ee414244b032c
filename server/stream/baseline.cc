#include "stream/baseline.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "stream/scratch.h"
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

// A radix sort of their indexes, over only the bits in which any ids differ. Comparing would take
// half the time of a frame.
void OrderById(std::span<const NearAgent> agents, std::span<uint32_t> result) {
  // Two such digits cover the ids of a crowd of a quarter of a million.
  constexpr AgentId kDigit = (1 << 9) - 1;
  Scratch<uint32_t> spare(agents.size());
  Scratch<uint16_t> digits(agents.size());
  std::span<uint32_t> order = result;
  std::span<uint32_t> sorted = spare;
  std::iota(order.begin(), order.end(), 0);
  AgentId differing = 0;
  for (const NearAgent& agent : agents) differing |= agent.id ^ agents[0].id;
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    const size_t bins = std::bit_ceil((differing >> shift & kDigit) + 1);
    differing &= ~(kDigit << shift);
    std::array<uint32_t, kDigit + 1> starts{};
    for (size_t i = 0; i < agents.size(); ++i)
      ++starts[digits[i] = agents[i].id >> shift & (bins - 1)];
    std::exclusive_scan(starts.data(), starts.data() + bins, starts.data(), 0U);
    for (const uint32_t i : order) sorted[starts[digits[i]]++] = i;
    std::swap(order, sorted);
  }
  if (order.data() != result.data()) std::ranges::copy(order, result.begin());
}

// Returns their positions too.
std::vector<Vec2> FindAgents(const ViewSpec& spec, const ViewSpec::Extent& extent,
                             const State& state, const IsSeen& is_seen,
                             std::span<const AgentId> previous, Baseline& baseline) {
  std::vector<NearAgent> near;
  const auto keep_if = [&](const auto& test) {
    std::erase_if(near, [&](const NearAgent& agent) { return !test(state.active(agent.index)); });
  };
  if (spec.everywhere()) {
    near.reserve(is_seen.visible.sight->agents.size());
    for (const uint32_t index : is_seen.visible.sight->agents) {
      const AgentView agent = state.active(index);
      if (spec.layers == kAllLayers || OnLayers(agent.layer(), spec.layers))
        near.push_back({agent.id(), agent.position(), index, /*in_margin=*/false});
    }
  } else {
    state.AppendAgentsNear(extent.region, spec.margin, spec.layers, near);
    if (spec.vision) keep_if(is_seen);
  }
  if (!extent.heights.all())
    keep_if([&](AgentView agent) { return extent.heights.Contains(agent.z()); });

  Scratch<uint32_t> order(near.size());
  OrderById(near, order);
  baseline.ids.resize(near.size());
  baseline.indexes.resize(near.size());
  std::vector<Vec2> positions(near.size());
  size_t count = 0;
  auto old = previous.begin();
  for (const uint32_t i : order) {
    const NearAgent& agent = near[i];
    if (agent.in_margin) {
      while (old != previous.end() && *old < agent.id) ++old;
      if (old == previous.end() || *old != agent.id) continue;
    }
    baseline.ids[count] = agent.id;
    baseline.indexes[count] = agent.index;
    positions[count++] = agent.position;
  }
  baseline.ids.resize(count);
  baseline.indexes.resize(count);
  positions.resize(count);
  return positions;
}

std::shared_ptr<const Obstacle> FindObstacle(const ObstacleList& list, ObstacleId id) {
  if (list == nullptr) return nullptr;
  const auto found = std::partition_point(list->begin(), list->end(),
                                          [&](const auto& obstacle) { return obstacle->id < id; });
  return found != list->end() && (*found)->id == id ? *found : nullptr;
}

ObstacleList FindObstacles(const std::optional<Region>& region, float margin, const State& state,
                           const ObstacleList& previous) {
  ObstacleList all = state.obstacles();
  if (all->empty()) return all;
  auto found = std::make_shared<std::vector<std::shared_ptr<const Obstacle>>>();
  if (!region) return found;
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

// `positions` is empty, or spares it looking those up.
void ReadValues(const State& state, std::span<const Vec2> positions, Baseline& baseline) {
  const Format& format = baseline.format;
  for (size_t v = 0; v < kVectorColumns.size(); ++v) {
    if (!format.columns.Has(kVectorColumns[v].column)) continue;
    const double per_unit = 1 / format.PrecisionOf(kVectorColumns[v].column);
    baseline.vectors[v].resize(baseline.ids.size());
    const auto to_steps = [per_unit](Vec2 value) {
      return Baseline::Steps<2>{Round(value.x * per_unit), Round(value.y * per_unit)};
    };
    if (kVectorColumns[v].column == v1::COLUMN_POSITION && !positions.empty()) {
      std::ranges::transform(positions, baseline.vectors[v].begin(), to_steps);
    } else {
      std::ranges::transform(baseline.indexes, baseline.vectors[v].begin(), [&](uint32_t index) {
        return to_steps((state.active(index).*kVectorColumns[v].value)());
      });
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
  static const Baseline kNothing;
  if (previous == nullptr) previous = &kNothing;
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
  std::vector<Vec2> positions;
  if (spec.everywhere() && sight == nullptr) {
    FindAgentsEverywhere(spec, state, is_seen, baseline);
  } else {
    positions = FindAgents(spec, *extent, state, is_seen, previous->ids, baseline);
  }
  THRONG_RETURN_IF_ERROR(CheckLimit("the number of agents in view", baseline.ids.size(),
                                    "max_view_agents", max_agents));
  if (spec.format.columns.has_contacts() && spec.vision &&
      (sight != nullptr || state.may_hide_agents()))
    baseline.contacts = FindSeenContacts(state, baseline.indexes, is_seen);
  if (spec.format.delta()) ReadValues(state, positions, baseline);
  return baseline;
}

}  // namespace throng::server
