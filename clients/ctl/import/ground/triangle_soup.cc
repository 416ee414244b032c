// Faces are cut into triangles by ear clipping, in the plane of two axes that shows them largest.

#include "import/ground/triangle_soup.h"

#include "import/ground/ground_level.h"
#include "import/refusal.h"

namespace throng::maps {
namespace {

// They take 720 MB.
constexpr size_t kMostTriangles = 20'000'000;
// Ear clipping takes up to the cube of this.
constexpr size_t kMostCorners = 2048;

// The face as a ring that runs anticlockwise.
Ring Flattened(std::span<const Point3> corners) {
  std::array<Ring, 3> views;
  for (const auto& [x, y, z] : corners) {
    views[0].push_back({y, z});
    views[1].push_back({z, x});
    views[2].push_back({x, y});
  }
  Ring ring =
      std::ranges::max(views, {}, [](const Ring& view) { return std::abs(SignedArea(view)); });
  if (SignedArea(ring) < 0) {
    for (Point& point : ring) point.x = -point.x;
  }
  return ring;
}

// Whether the corner at `b` is convex, with no other point in its triangle.
bool IsEar(Point a, Point b, Point c, const Ring& ring) {
  return Cross(b - a, c - b) > 0 && std::ranges::none_of(ring, [&](Point point) {
           return point != a && point != b && point != c && Cross(b - a, point - a) >= 0 &&
                  Cross(c - b, point - b) >= 0 && Cross(a - c, point - c) >= 0;
         });
}

}  // namespace

void CheckTriangleCount(size_t count) {
  if (count <= kMostTriangles) return;
  Refuse("it has more than %d triangles; export its collision meshes only, or choose with --layer",
         kMostTriangles);
}

void TriangleSoup::Add(Triangle triangle) {
  CheckTriangleCount(triangles_.size() + not_finite_ + degenerate_ + 1);
  if (!std::ranges::all_of(triangle, &Point3::IsFinite)) {
    ++not_finite_;
    return;
  }
  for (Point3& corner : triangle) {
    if (y_up_) std::swap(corner.y, corner.z);
    if (mirror_x_) corner.x = -corner.x;
    for (float* value : {&corner.x, &corner.y, &corner.z})
      *value = static_cast<float>(*value * scale_);
    CheckWithinWorld(corner);
  }
  // Swapping two axes mirrors the triangle, which would turn its front into its back.
  if (y_up_ != mirror_x_) std::swap(triangle[1], triangle[2]);
  if (NormalOf(triangle) == std::array<double, 3>{}) {
    ++degenerate_;
    return;
  }
  triangles_.push_back(triangle);
}

void TriangleSoup::AddFace(std::span<const Point3> corners) {
  if (corners.size() == 3) return Add({corners[0], corners[1], corners[2]});
  if (corners.size() > kMostCorners) {
    Refuse("a face has %d corners, but may have at most %d; triangulate it on export",
           corners.size(), kMostCorners);
  }
  if (corners.size() < 3 || !std::ranges::all_of(corners, &Point3::IsFinite)) {
    ++(corners.size() < 3 ? degenerate_ : not_finite_);
    return;
  }
  Ring ring = Flattened(corners);
  std::vector<Point3> left(corners.begin(), corners.end());
  size_t misses = 0;
  for (size_t at = 1; left.size() >= 3; at %= left.size()) {
    const size_t before = (at + left.size() - 1) % left.size();
    const size_t after = (at + 1) % left.size();
    // A face that crosses itself may have no ear. The rest of it then becomes a fan.
    if (misses < left.size() && !IsEar(ring[before], ring[at], ring[after], ring)) {
      ++misses;
      ++at;
      continue;
    }
    if (misses < left.size()) misses = 0;
    Add({left[before], left[at], left[after]});
    left.erase(left.begin() + static_cast<ptrdiff_t>(at));
    ring.erase(ring.begin() + static_cast<ptrdiff_t>(at));
  }
}

std::vector<std::string> TriangleSoup::Warnings() const {
  std::vector<std::string> warnings;
  if (not_finite_ > 0) {
    warnings.push_back(absl::StrFormat(
        "%d faces have a corner that is NaN or infinite, and are left out", not_finite_));
  }
  if (degenerate_ > 0)
    warnings.push_back(absl::StrFormat("%d faces have no area, and are left out", degenerate_));
  return warnings;
}

}  // namespace throng::maps
