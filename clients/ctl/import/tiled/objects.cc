#include "import/tiled/objects.h"

#include <numbers>

namespace throng::maps::tiled {
namespace {

// The sides of such a polygon stay within 0.3% of a radius of its circle.
constexpr int kPointsRound = 48;

// An ellipse whose quarters are drawn `apart` from each other.
Ring Oval(Point center, Point radii, Point apart) {
  Ring ring;
  for (int i = 0; i < kPointsRound; ++i) {
    const double angle = 2 * std::numbers::pi * i / kPointsRound;
    const Point way{std::cos(angle), std::sin(angle)};
    const Point quarter{std::copysign(0.5, way.x), std::copysign(0.5, way.y)};
    ring.push_back(center + way * radii + quarter * apart);
  }
  return ring;
}

// From its position.
std::optional<Shape> GroundOutlineOf(const Object& object) {
  for (const Shape::Kind kind : {Shape::Kind::kPolygon, Shape::Kind::kPolyline}) {
    const char* name = kind == Shape::Kind::kPolygon ? "polygon" : "polyline";
    if (!object.Has(name)) continue;
    Shape shape{kind};
    for (const Json& point : ListOf(object.SourceOf(name), name))
      shape.points.push_back({NumberOf(point, "x"), NumberOf(point, "y")});
    return shape;
  }
  const Point size = object.size();
  if (object.Has("point") || object.Has("text") || size == Point{}) return std::nullopt;
  if (size.x == 0 || size.y == 0) return Shape{Shape::Kind::kPolyline, {{}, size}};
  if (object.Has("ellipse")) return Shape{Shape::Kind::kEllipse, Oval(size * 0.5, size * 0.5, {})};
  if (!object.Has("capsule")) return Shape{.points = Rectangle{{}, size}.corners()};
  const Point ends = Point{1, 1} * std::min(size.x, size.y);
  return Shape{.points = Oval(size * 0.5, ends * 0.5, size - ends)};
}

}  // namespace

bool Object::Has(const char* name) const {
  const Json& field = FieldOf(SourceOf(name), name);
  return !field.is_null() && field != false;
}

Point Object::Rotated(Point point, const Projection& projection) const {
  const double degrees = Number("rotation");
  Point turn{std::cos(degrees * std::numbers::pi / 180),
             std::sin(degrees * std::numbers::pi / 180)};
  // A box that is turned on its side must still be flush with its neighbours.
  if (std::fmod(degrees, 90) == 0) turn = {std::round(turn.x), std::round(turn.y)};
  const Point pivot = projection.ToScreen(position());
  const Point arm = point - pivot;
  return pivot + Point{arm.x * turn.x - arm.y * turn.y, arm.x * turn.y + arm.y * turn.x};
}

std::optional<Shape> OutlineOf(const Object& object, const Projection& projection) {
  std::optional<Shape> shape = GroundOutlineOf(object);
  if (!shape) return shape;
  for (Point& point : shape->points)
    point = object.Rotated(projection.ToScreen(object.position() + point), projection);
  return shape;
}

}  // namespace throng::maps::tiled
