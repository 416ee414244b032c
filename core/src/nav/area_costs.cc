// The weighted region problem, by Steiner points along the regions' edges.

#include "nav/area_costs.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

namespace throng::internal {
namespace {

// In Profile::unit. A long edge has its entrances further apart, so that it has no more than this.
constexpr double kEntranceSpacing = 1.5;
constexpr double kMostEntrances = 128;

}  // namespace

std::vector<CostEdge> CostEdgesIn(const Map& map, uint32_t layer, const Box& region) {
  std::vector<CostEdge> edges;
  if (!map.areas->any_cost()) return edges;
  map.areas->ForEachEdgeIn(
      region, layer, [&](const Box& box) { return box.Overlaps(region); },
      [&](const Segment& edge) {
        edges.push_back({edge.a, edge.b});
      });
  std::sort(edges.begin(), edges.end());
  return edges;
}

void ForEachEntrance(const CostEdge& edge, const Profile& profile,
                     absl::FunctionRef<void(Point, Point)> visit) {
  const Point along = edge.b - edge.a;
  const Point axis = along.Unit();
  // Whatever the angle at the end is, one of these is on its outer side.
  visit(edge.a, (axis.Left() + axis).Unit());
  visit(edge.a, (axis.Left() - axis).Unit());
  const int pieces = static_cast<int>(
      std::min(along.Length() / (kEntranceSpacing * profile.unit), kMostEntrances) + 1);
  for (int i = 1; i < pieces; ++i) visit(edge.a + along * (1.0 * i / pieces), axis.Left());
}

float CostAt(const Map& map, uint32_t layer, Place place) {
  if (!map.areas->any_cost()) return 1;
  const Area* area = map.areas->At(place, layer, map.obstacles->reach());
  return area != nullptr ? area->cost : 1;
}

double CostOfLine(const Map& map, uint32_t layer, std::span<const CostEdge> edges, Place from,
                  Place to) {
  absl::InlinedVector<double, 8> shares = {1};
  for (const auto& [a, b] : edges) {
    if (SegmentsCross(from.position, to.position, a, b))
      shares.push_back(CrossingShare(from.position, to.position, a, b));
  }
  std::sort(shares.begin(), shares.end());
  const Point way = Point(to.position) - from.position;
  double cost = 0;
  double last = 0;
  for (const double share : shares) {
    const double middle = (last + share) / 2;
    const double piece = share - last;
    last = share;
    cost += piece * CostAt(map, layer,
                           {(Point(from.position) + way * middle).Rounded(),
                            from.z + (to.z - from.z) * static_cast<float>(middle)});
  }
  return cost * way.Length();
}

double CostOfLine(const Map& map, uint32_t layer, Place from, Place to) {
  absl::InlinedVector<CostEdge, 8> edges;
  if (map.areas->any_cost()) {
    map.areas->ForEachEdgeIn(
        BoxAround(from.position, to.position), layer,
        [&](const Box& box) { return Touches(box, from.position, to.position); },
        [&](const Segment& edge) {
          edges.push_back({edge.a, edge.b});
        });
  }
  return CostOfLine(map, layer, edges, from, to);
}

}  // namespace throng::internal
