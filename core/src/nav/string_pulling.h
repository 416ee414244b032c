#pragma once

#include <span>
#include <vector>

#include "nav/portal_search.h"

namespace throng::internal {

// A point at which a path bends.
struct Pivot {
  Footprint at;
  // If set, `at` is its vertex, and `side` is 1 if it is on the path's left and -1 on its right.
  const Corner* corner = nullptr;
  int side = 0;
};

// The shortest path for a point that passes each wall on the same side as `path` does, and costs no
// more. Apart from its ends, it has a pivot without a corner only where an area calls for one.
// `path` takes no link.
std::vector<Pivot> PullTaut(const NavGraph& graph, std::span<const PathNode> path, Work& work);

// Where a corner's walls are sure to be, for telling its side of a line through its vertex.
inline Point InsideOf(const Corner& corner, const Profile& profile) {
  return corner.vertex - Point(corner.outward) * (4 * profile.nudge());
}

// The floor beside the corner, if that is where a straight walk from `from` leads.
std::optional<Footprint> WalkToCorner(const NavGraph& graph, const Footprint& from,
                                      const Corner& corner);

// A point beside the pivot from which such a walk can start.
inline Footprint Beside(const Pivot& pivot, const Profile& profile) {
  Footprint at = pivot.at;
  if (pivot.corner != nullptr)
    at.position = at.position + Point(pivot.corner->outward) * profile.nudge();
  return at;
}

}  // namespace throng::internal
