#include "obstacles/edge_tree.h"

#include "model/outline.h"
#include "throng/limits.h"

namespace throng::internal {

EdgeTree::EdgeTree(const Polygon& polygon) : inverted_(polygon.inverted) {
  std::vector<Box> boxes;
  ForEachEdge(polygon, [&](const Segment& edge) {
    edges_.push_back(edge);
    boxes.push_back(BoxAround(edge.a, edge.b));
  });
  tree_ = BoxTree(std::move(boxes));
}

bool EdgeTree::Contains(Vec2 point) const {
  bool inside = inverted_;
  tree_.ForEachIn({point, {kMaxCoordinate, point.y}}, [&](uint32_t i) {
    inside ^= CrossesRayFrom(point, edges_[i].a, edges_[i].b);
    return true;
  });
  return inside;
}

}  // namespace throng::internal
