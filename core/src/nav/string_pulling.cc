// String pulling without a corridor, by the rubber band method. A pivot that holds nothing back is
// replaced by the convex hull of the corners in the triangle that it makes with its neighbours. The
// path only ever sweeps over empty ground, so it keeps to the gates that the search chose.

#include "nav/string_pulling.h"

#include "absl/container/inlined_vector.h"

namespace throng::internal {
namespace {

using Chain = absl::InlinedVector<Pivot, 8>;

int SignOf(double value) { return (value > 0) - (value < 0); }

class RubberBand {
 public:
  RubberBand(const NavGraph& graph, Work& work)
      : graph_(graph), work_(work), has_costs_(graph.map().areas->any_cost()) {}

  std::vector<Pivot> Pull(std::span<const PathNode> path) {
    std::vector<Pivot> ahead;  // The next is last.
    ahead.reserve(path.size());
    for (size_t i = path.size() - 1; i > 0; --i) ahead.push_back(PivotAt(path, i));
    std::vector<Pivot> taut;
    taut.reserve(path.size());
    taut.push_back({path[0].at});
    // Every change shortens the path, but rounding could make two undo each other.
    size_t changes_left = 64 * path.size();
    while (!ahead.empty()) {
      const Pivot next = ahead.back();
      const Pivot& last = taut.back();
      if (next.corner != nullptr && next.corner == last.corner && next.side == last.side) {
        ahead.pop_back();
        continue;
      }
      Chain hull;
      if (taut.size() < 2 || changes_left == 0 || Holds(taut.end()[-2], last, next) ||
          !Bypass(taut.end()[-2], taut.back(), next, hull)) {
        taut.push_back(next);
        ahead.pop_back();
        continue;
      }
      --changes_left;
      taut.pop_back();
      ahead.insert(ahead.end(), hull.rbegin(), hull.rend());
    }
    return taut;
  }

 private:
  // A node stands for its corner if it has that on the same side before and after.
  static Pivot PivotAt(std::span<const PathNode> path, size_t i) {
    const PathNode& node = path[i];
    if (node.corner == nullptr) return {node.at};
    const Point at = node.at.position;
    const int side = SignOf((at - path[i - 1].at.position).Cross(node.corner->vertex - at));
    if (side == 0 || side != SignOf((path[i + 1].at.position - at).Cross(node.corner->vertex - at)))
      return {node.at};
    return {{node.corner->vertex, node.at.z, node.at.face}, node.corner, side};
  }

  static double TurnAt(const Pivot& a, const Pivot& b, const Pivot& c) {
    return (b.at.position - a.at.position).Cross(c.at.position - b.at.position);
  }

  static bool Holds(const Pivot& a, const Pivot& b, const Pivot& c) {
    return b.corner != nullptr && b.side * TurnAt(a, b, c) >= 0;
  }

  Chain CornersWithin(const Pivot& first, const Pivot& middle, const Pivot& last, int side) {
    const Point a = first.at.position;
    const Point b = middle.at.position;
    const Point c = last.at.position;
    Box box = BoxAround(a.Rounded(), c.Rounded());
    box.Include(b.Rounded());
    const double margin = 4 * graph_.profile().nudge();
    const Point axis = (c - a).Unit();
    const double half_height = axis.Cross(b - a) / 2;
    Chain within;
    const auto consider = [&](const Corner& corner) {
      const Point inside = InsideOf(corner, graph_.profile());
      if (side * (b - a).Cross(inside - a) <= 0 || side * (c - b).Cross(inside - b) <= 0 ||
          side * (a - c).Cross(corner.vertex - c) <= 0 || corner.vertex == a ||
          corner.vertex == b || corner.vertex == c) {
        return;
      }
      // Those of the hull are in sight of the middle, and on its floor.
      if (const auto floor = WalkToCorner(graph_, Beside(middle, graph_.profile()), corner))
        within.push_back({{corner.vertex, floor->z, floor->face}, &corner, side});
    };
    work_ += 2 + graph_.ForEachCornerNear(box.Grown(static_cast<float>(margin)),
                                          a + axis.Left() * half_height, axis,
                                          std::abs(half_height) + margin, consider);
    return within;
  }

  // By gift wrapping. False if the way by the hull would cost more; `b` is then a plain point.
  bool Bypass(const Pivot& a, Pivot& b, const Pivot& c, Chain& hull) {
    const int side = SignOf(TurnAt(a, b, c));
    Chain within = side != 0 ? CornersWithin(a, b, c, side) : Chain();
    for (Point from = a.at.position; !within.empty(); from = hull.back().at.position) {
      Point to = c.at.position;
      Pivot* outermost = nullptr;
      for (Pivot& pivot : within) {
        const Point offset = pivot.at.position - from;
        const double turn = side * (to - from).Cross(offset);
        if (turn < 0 || (turn == 0 && (to - from).Dot(offset) > (to - from).LengthSquared() &&
                         outermost != nullptr)) {
          to = pivot.at.position;
          outermost = &pivot;
        }
      }
      if (outermost == nullptr) break;
      hull.push_back(*outermost);
      *outermost = within.back();
      within.pop_back();
    }
    if (!has_costs_) return true;
    constexpr double kRounding = 1.0001;
    if (CostOf(a, hull, c) <= kRounding * CostOf(a, {&b, 1}, c)) return true;
    b = {Beside(b, graph_.profile())};
    return false;
  }

  double CostOf(const Pivot& first, std::span<const Pivot> between, const Pivot& last) {
    double cost = 0;
    Place from = PlaceOf(first.at);
    for (size_t i = 0; i <= between.size(); ++i, work_ += kCostOfLineWork) {
      const Place to = PlaceOf(i < between.size() ? between[i].at : last.at);
      cost += CostOfLine(graph_.map(), graph_.profile().layer, std::exchange(from, to), to);
    }
    return cost;
  }

  const NavGraph& graph_;
  Work& work_;
  const bool has_costs_;
};

}  // namespace

std::vector<Pivot> PullTaut(const NavGraph& graph, std::span<const PathNode> path, Work& work) {
  return RubberBand(graph, work).Pull(path);
}

std::optional<Footprint> WalkToCorner(const NavGraph& graph, const Footprint& from,
                                      const Corner& corner) {
  const GroundMesh* ground = graph.map().ground();
  if (ground == nullptr) return Footprint{corner.vertex, 0, 0};
  const double nudge = graph.profile().nudge();
  const Point beside = corner.vertex + Point(corner.outward) * nudge;
  const Footprint end = ground->WalkTo(from, beside).end;
  // A walk along one of the corner's own walls may brush it.
  constexpr double kBrush = 64;
  if ((end.position - beside).Length() > kBrush * nudge ||
      std::abs(end.z - corner.z) >= ground->reach()) {
    return std::nullopt;
  }
  return end.position == beside ? end : ground->FloorNear(beside, corner.z);
}

}  // namespace throng::internal
