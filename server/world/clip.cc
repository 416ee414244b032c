// Sutherland-Hodgman clipping against a 16-sided polygon round the window. Where an outline leaves
// and comes back, the method joins the two ends along the cut, so it stays one outline.

#include "world/clip.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace throng::server {
namespace {

constexpr int kSides = 16;

using Points = std::vector<Vec2>;

// Keeps the part whose distance along (x, y) is at most `limit`. Says whether any went.
bool Cut(Points& points, bool closed, double x, double y, double limit) {
  const auto beyond = [&](Vec2 point) { return point.x * x + point.y * y - limit; };
  if (std::ranges::none_of(points, [&](Vec2 point) { return beyond(point) > 0; })) return false;
  Points kept;
  Vec2 last = closed ? points.back() : points.front();
  for (const Vec2 point : points) {
    if ((beyond(last) > 0) != (beyond(point) > 0)) {
      const double share = beyond(last) / (beyond(last) - beyond(point));
      kept.push_back({static_cast<float>(last.x + (double{point.x} - last.x) * share),
                      static_cast<float>(last.y + (double{point.y} - last.y) * share)});
    }
    if (beyond(point) <= 0) kept.push_back(point);
    last = point;
  }
  points = std::move(kept);
  return true;
}

bool Cut(Points& points, bool closed, const Region& window) {
  bool cut = false;
  for (int side = 0; side < kSides; ++side) {
    const double x = std::cos(2 * std::numbers::pi * side / kSides);
    const double y = std::sin(2 * std::numbers::pi * side / kSides);
    cut |= Cut(points, closed, x, y,
               std::max(window.low.x * x, window.high.x * x) +
                   std::max(window.low.y * y, window.high.y * y) + window.radius);
  }
  return cut;
}

}  // namespace

bool Clip(Polygon& polygon, const Region& window) {
  bool cut = Cut(polygon.points, /*closed=*/true, window);
  for (Points& hole : polygon.holes) cut |= Cut(hole, /*closed=*/true, window);
  std::erase_if(polygon.holes, [](const Points& hole) { return hole.size() < 3; });
  return cut;
}

std::shared_ptr<const Obstacle> Clipped(const std::shared_ptr<const Obstacle>& obstacle,
                                        const Region& window) {
  if (obstacle->grid || std::holds_alternative<Circle>(obstacle->shape)) return obstacle;
  Obstacle part = *obstacle;
  bool cut = false;
  if (auto* segment = std::get_if<Segment>(&part.shape)) {
    Points ends = {segment->a, segment->b};
    cut = Cut(ends, /*closed=*/false, window.Grown(segment->radius));
    if (ends.size() < 2) return nullptr;
    *segment = {ends.front(), ends.back(), segment->radius};
  } else if (auto* line = std::get_if<Polyline>(&part.shape)) {
    cut = Cut(line->points, /*closed=*/false, window.Grown(line->radius));
    if (line->points.size() < 2) return nullptr;
  } else if (auto* polygon = std::get_if<Polygon>(&part.shape)) {
    cut = Clip(*polygon, window);
    if (polygon->points.size() < 3) return nullptr;
  }
  return cut ? std::make_shared<const Obstacle>(std::move(part)) : obstacle;
}

}  // namespace throng::server
