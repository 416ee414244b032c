#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "nav/profile.h"

namespace throng::internal {

// An edge of an area, across which the cost of walking may change.
struct CostEdge {
  Point a;
  Point b;

  friend auto operator<=>(const CostEdge&, const CostEdge&) = default;
};

// Of the areas on `layer`, in an order that depends on nothing but the edges.
std::vector<CostEdge> CostEdgesIn(const Map& map, uint32_t layer, const Box& region);

// Calls `visit(point, direction across the edge)` where a route may enter or leave the area: at the
// first end, and at intervals along the edge.
void ForEachEntrance(const CostEdge& edge, const Profile& profile,
                     absl::FunctionRef<void(Point, Point)> visit);

// Of a unit of length there.
float CostAt(const Map& map, uint32_t layer, Place place);

inline constexpr Work kCostOfLineWork = 16;

// Of walking straight. `edges` must have all that the line crosses. The height is taken to change
// evenly.
double CostOfLine(const Map& map, uint32_t layer, std::span<const CostEdge> edges, Place from,
                  Place to);
double CostOfLine(const Map& map, uint32_t layer, Place from, Place to);

}  // namespace throng::internal
