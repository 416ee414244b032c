#include "nav/corner_graph.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/hash.h"
#include "model/outline.h"

namespace throng::internal {
namespace {

// Enough to share between threads, and little to overshoot the budget by.
constexpr size_t kTipsAtOnce = 64;

constexpr Work kWorkPerTipListed = 8;
constexpr Work kWorkPerCornerIndexed = 2;

constexpr size_t kBytesPerTip = 600;

std::vector<Box> BoxesOf(const ObstacleSet& before, const ObstacleChanges& changes) {
  std::vector<Box> boxes;
  // A little more than its radius, since corners stand off a large circle.
  const auto add = [&](const Segment& edge) {
    boxes.push_back(BoundsOf(std::array{edge.a, edge.b}).Grown(1.05F * edge.radius));
  };
  for (const auto& [id, now] : changes)
    ForEachChangedEdge(before.Find(id).get(), now.get(), add, add);
  return boxes;
}

uint32_t Root(std::vector<uint32_t>& parents, uint32_t item) {
  while (parents[item] != item) item = parents[item] = parents[parents[item]];
  return item;
}

}  // namespace

MapChange::MapChange(const ObstacleSet& before, const ObstacleChanges& changes)
    : MapChange(BoxesOf(before, changes)) {}

MapChange::MapChange(std::vector<Box> boxes) : boxes_(std::move(boxes)) {
  std::vector<std::pair<uint64_t, uint32_t>> order;
  order.reserve(boxes_.size());
  for (const Box& box : boxes_) {
    const Vec2 middle = (box.low + box.high) / 2;
    order.emplace_back(CurvePosition({std::clamp(middle.x, -kMaxCoordinate, kMaxCoordinate),
                                      std::clamp(middle.y, -kMaxCoordinate, kMaxCoordinate)}),
                       order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<Box> sorted;
  sorted.reserve(order.size());
  for (const auto& entry : order) sorted.push_back(boxes_[entry.second]);
  tree_ = BoxTree(std::move(sorted));
}

bool MapChange::Touches(const Box& box) const {
  if (boxes_.size() <= BoxTree::kFanOut) {
    return std::any_of(boxes_.begin(), boxes_.end(),
                       [&](const Box& own) { return own.Overlaps(box); });
  }
  bool touches = false;
  tree_.ForEach([&](const Box& own) { return !touches && own.Overlaps(box); },
                [&](uint32_t /*index*/) { touches = true; });
  return touches;
}

CornerGraph::CornerGraph(std::shared_ptr<const ObstacleSet> map, AgentType type) : type_(type) {
  Update(std::move(map), MapChange({Box{Vec2{}, Vec2{}}.Grown(2 * kMaxCoordinate)}));
}

Work CornerGraph::Update(std::shared_ptr<const ObstacleSet> map, const MapChange& change) {
  map_ = std::move(map);
  backlog_ = {};
  const Terrain layout = terrain();
  const auto changed = [&](Vec2 point) { return change.Touches({point, point}); };
  std::vector<Box> moved(change.boxes().begin(), change.boxes().end());
  std::erase_if(sites_, [&](const Site& site) {
    if (!changed(site.tip.center)) return false;
    moved.push_back(ReachOfCorners(site.tip, layout));
    return true;
  });
  const auto kept = std::ssize(sites_);
  for (const Tip& tip : FindTips(layout, changed)) sites_.push_back({tip});
  std::inplace_merge(sites_.begin(), sites_.begin() + kept, sites_.end(),
                     [](const Site& a, const Site& b) { return a.tip.key() < b.tip.key(); });
  for (uint32_t i = 0; i < sites_.size(); ++i) {
    Site& site = sites_[i];
    if (!change.Touches(ReachOfRoom(site.tip, layout))) continue;
    backlog_.to_shape.push_back(i);
    const Box reach = ReachOfCorners(site.tip, layout);
    if (!change.Touches(reach)) continue;
    site.depends_on = {};
    if (kept > 0) moved.push_back(reach);
  }
  const MapChange upheaval(std::move(moved));
  for (uint32_t i = 0; i < sites_.size(); ++i) {
    const Site& site = sites_[i];
    if (site.depends_on.empty() || upheaval.Touches(site.depends_on)) backlog_.to_link.push_back(i);
  }
  return kWorkPerTipListed * sites_.size();
}

Work CornerGraph::Shape(Site& site) const {
  Terrain layout = terrain();
  site.corners = CornersOf(site.tip, layout);
  return layout.work;
}

Work CornerGraph::Look(Site& site) const {
  Terrain layout = terrain();
  site.seen.clear();
  Box depends_on{site.tip.center, site.tip.center};
  for (const Corner& corner : site.corners) {
    const Sighting sighting = LookAround(corner.position, layout);
    for (const uint32_t other : sighting.corners()) site.seen.push_back(corners_[other].position);
    site.seen.push_back({NAN, NAN});
    depends_on.Include(sighting.depends_on);
  }
  // As far as the corners of a wall's end can be from it.
  site.depends_on = depends_on.Grown(2 * type_.radius + 4 * layout.Margin(site.tip.center));
  return layout.work;
}

Work CornerGraph::Index() {
  corners_.clear();
  for (const Site& site : sites_)
    corners_.insert(corners_.end(), site.corners.begin(), site.corners.end());
  std::vector<Box> boxes;
  boxes.reserve(corners_.size());
  by_position_.clear();
  by_position_.reserve(corners_.size());
  for (const Corner& corner : corners_) {
    by_position_.try_emplace(KeyOf(corner.position), boxes.size());
    boxes.push_back({corner.position, corner.position});
  }
  tree_ = BoxTree(std::move(boxes));
  backlog_.indexed = true;
  return kWorkPerCornerIndexed * corners_.size();
}

// Each link goes both ways, whichever end saw the other.
Work CornerGraph::Connect() {
  std::vector<uint32_t> first_seen = {0};
  std::vector<uint32_t> seen;
  for (const Site& site : sites_) {
    for (const Vec2 position : site.seen) {
      std::isnan(position.x) ? first_seen.push_back(seen.size())
                             : seen.push_back(CornerAt(position).value());
    }
  }
  std::vector<std::pair<uint32_t, uint32_t>> pairs;
  pairs.reserve(seen.size());
  first_link_.assign(size() + 2, 0);
  for (uint32_t from = 0; from < size(); ++from) {
    for (const uint32_t to :
         std::span(seen).subspan(first_seen[from], first_seen[from + 1] - first_seen[from])) {
      if (to < from &&
          std::count(seen.begin() + first_seen[to], seen.begin() + first_seen[to + 1], from) > 0)
        continue;
      pairs.emplace_back(from, to);
      ++first_link_[from + 2];
      ++first_link_[to + 2];
    }
  }
  std::partial_sum(first_link_.begin(), first_link_.end(), first_link_.begin());
  links_.resize(2 * pairs.size());
  regions_.resize(size());
  std::iota(regions_.begin(), regions_.end(), 0);
  for (const auto& [a, b] : pairs) {
    const float length = Length(corners_[a].position - corners_[b].position);
    links_[first_link_[a + 1]++] = {b, length};
    links_[first_link_[b + 1]++] = {a, length};
    const auto [low, high] = std::minmax({Root(regions_, a), Root(regions_, b)});
    regions_[high] = low;
  }
  for (uint32_t corner = 0; corner < size(); ++corner) regions_[corner] = Root(regions_, corner);
  backlog_.ready = true;
  return seen.size();
}

Work CornerGraph::Build(Work budget, ForEachIndex for_each) {
  Work done = 0;
  const auto take = [&](std::vector<uint32_t>& list, Work (CornerGraph::*job)(Site&) const) {
    const size_t count = std::min(list.size(), kTipsAtOnce);
    std::array<Work, kTipsAtOnce> works{};
    for_each(count,
             [&](uint32_t i) { works[i] = (this->*job)(sites_[list[list.size() - 1 - i]]); });
    list.resize(list.size() - count);
    return std::accumulate(works.begin(), works.end(), Work{count});
  };
  while (!ready() && done < budget) {
    if (!backlog_.to_shape.empty()) {
      done += take(backlog_.to_shape, &CornerGraph::Shape);
    } else if (!backlog_.indexed) {
      done += Index();
    } else {
      done += backlog_.to_link.empty() ? Connect() : take(backlog_.to_link, &CornerGraph::Look);
    }
  }
  return done;
}

bool CornerGraph::Redo(Backlog backlog) {
  for (const std::vector<uint32_t>* list : {&backlog.to_shape, &backlog.to_link}) {
    if (std::adjacent_find(list->begin(), list->end(), std::greater_equal()) != list->end() ||
        (!list->empty() && (backlog.ready || list->back() >= sites_.size()))) {
      return false;
    }
  }
  backlog_ = std::move(backlog);
  return true;
}

std::optional<uint32_t> CornerGraph::CornerAt(Vec2 position) const {
  const auto found = by_position_.find(KeyOf(position));
  return found != by_position_.end() ? std::optional(found->second) : std::nullopt;
}

size_t CornerGraph::bytes() const {
  return kBytesPerTip * (1 + std::max(sites_.size(), ready() ? size() : 0));
}

}  // namespace throng::internal
