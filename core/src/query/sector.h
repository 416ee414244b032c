#pragma once

#include <array>
#include <cmath>

#include "base/angle.h"
#include "base/segment_distance.h"
#include "throng/query.h"

namespace throng::internal {

// A slice of a disc.
//
// The part of a convex shape that is in the disc is convex too, and holds the shape's nearest point
// to the apex. So the shape touches the slice if that point is in the wedge, and otherwise only by
// way of one of the two straight edges.
class Sector {
 public:
  Sector(Vec2 apex, float radius, const Wedge& wedge)
      : apex_(apex),
        middle_(Point(wedge.direction).Unit()),
        side_(Point(DirectionAt(wedge.half_angle)).Unit()),
        whole_(wedge.half_angle >= kPi),
        corners_{apex_ + (middle_ * side_.x + middle_.Left() * side_.y) * radius,
                 apex_ + (middle_ * side_.x - middle_.Left() * side_.y) * radius} {}

  // For a capsule that touches the disc.
  bool Touches(Point a, Point b, double radius) const {
    const Point nearest = NearestOnSegment(a, b, apex_) - apex_;
    const Point folded{middle_.Dot(nearest), std::abs(middle_.Cross(nearest))};
    return whole_ || folded.Cross(side_) > 0 ||
           DistanceBetweenSegments(apex_, corners_[0], a, b) <= radius ||
           DistanceBetweenSegments(apex_, corners_[1], a, b) <= radius;
  }

 private:
  Point apex_;
  Point middle_;
  Point side_;  // The left edge, in the frame of `middle_`.
  bool whole_;
  std::array<Point, 2> corners_;
};

}  // namespace throng::internal
