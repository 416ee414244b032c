// From inside a solid, one sees only the backs of faces. This looks up from every triangle of an
// island, and outwards from its four ends. A model need not be watertight for that, and a room, or
// a floor under a one-sided bridge, shows a front or nothing in some direction.

#include "import/ground/enclosure.h"

namespace throng::maps {
namespace {

using Vector = std::array<double, 3>;

constexpr size_t kUp = 2;

Vector VectorOf(const Point3& point) { return {point.x, point.y, point.z}; }

Vector EyeAbove(const Triangle& triangle, double eye_height) {
  Vector eye{0, 0, eye_height};
  for (const Point3& corner : triangle) {
    for (size_t axis = 0; axis < 3; ++axis) eye[axis] += VectorOf(corner)[axis] / 3;
  }
  return eye;
}

// Looks along an axis, forwards if `sign` is 1 and backwards if it is -1.
bool SeesBack(const Vector& eye, size_t axis, double sign, const FacesNear& faces_near) {
  double nearest_back = INFINITY;
  double nearest_front = INFINITY;
  for (const Triangle* face : faces_near({eye[0], eye[1]})) {
    const auto across = [&](size_t corner) {
      const Vector at = VectorOf((*face)[corner]);
      const size_t u = (axis + 1) % 3;
      const size_t v = (axis + 2) % 3;
      return Point{at[u] - eye[u], at[v] - eye[v]};
    };
    // Barycentric weights. Their sum is the part of the face's normal that is along the axis.
    const Vector weights{Cross(across(1), across(2)), Cross(across(2), across(0)),
                         Cross(across(0), across(1))};
    const auto [least, most] = std::ranges::minmax(weights);
    const double facing = weights[0] + weights[1] + weights[2];
    if ((least < 0 && most > 0) || facing == 0) continue;
    double distance = 0;
    for (size_t i = 0; i < 3; ++i)
      distance += sign * weights[i] / facing * (VectorOf((*face)[i])[axis] - eye[axis]);
    double& nearest = sign * facing > 0 ? nearest_back : nearest_front;
    if (distance > 0) nearest = std::min(nearest, distance);
  }
  // A face with two sides counts as a front, whatever the rounding.
  constexpr double kRounding = 1e-4;
  return nearest_back * (1 + kRounding) < nearest_front;
}

}  // namespace

bool IsInsideSolid(std::span<const Triangle> island, double eye_height,
                   const FacesNear& faces_near) {
  for (const size_t axis : {0, 1}) {
    for (const double sign : {-1.0, 1.0}) {
      const Triangle end = std::ranges::max(island, {}, [&](const Triangle& triangle) {
        const auto out = [&](size_t i) { return sign * VectorOf(triangle[i])[axis]; };
        return std::max({out(0), out(1), out(2)});
      });
      if (!SeesBack(EyeAbove(end, eye_height), axis, sign, faces_near)) return false;
    }
  }
  return std::ranges::all_of(island, [&](const Triangle& triangle) {
    return SeesBack(EyeAbove(triangle, eye_height), kUp, 1, faces_near);
  });
}

}  // namespace throng::maps
