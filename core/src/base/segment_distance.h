#pragma once

#include <algorithm>

#include "base/point.h"

namespace throng::internal {

inline double DistanceToSegment(Point a, Point b, Point point) {
  return (NearestOnSegment(a, b, point) - point).Length();
}

// Two segments cross, or come nearest at an end of one.
inline double DistanceBetweenSegments(Point from, Point to, Point a, Point b) {
  if (SegmentsCross(from, to, a, b)) return 0;
  return std::min({DistanceToSegment(from, to, a), DistanceToSegment(from, to, b),
                   DistanceToSegment(a, b, from), DistanceToSegment(a, b, to)});
}

}  // namespace throng::internal
