#include "import/polygon_union.h"

#include "clipper.hpp"

namespace throng::maps {
namespace {

namespace clipper = ClipperLib;

// Clipper works in whole numbers.
constexpr double kStepsPerPixel = 1024;
constexpr double kMostSteps = 0x1p60;

void Add(clipper::Clipper& job, const Ring& ring, clipper::PolyType role) {
  const auto steps = [](double pixels) {
    return std::llround(std::clamp(pixels * kStepsPerPixel, -kMostSteps, kMostSteps));
  };
  clipper::Path path;
  for (const Point point : ring) path.emplace_back(steps(point.x), steps(point.y));
  // Rings of opposite winding would cancel out where they overlap.
  if (!clipper::Orientation(path)) clipper::ReversePath(path);
  job.AddPath(path, role, /*Closed=*/true);
}

Ring RingOf(const clipper::Path& path) {
  Ring ring;
  for (const clipper::IntPoint point : path)
    ring.push_back({static_cast<double>(point.X) / kStepsPerPixel,
                    static_cast<double>(point.Y) / kStepsPerPixel});
  return ring;
}

std::vector<Shape> Run(clipper::Clipper& job, clipper::ClipType operation) {
  clipper::PolyTree tree;
  job.Execute(operation, tree, clipper::pftNonZero, clipper::pftNonZero);
  std::vector<Shape> shapes;
  for (const clipper::PolyNode* node = tree.GetFirst(); node != nullptr; node = node->GetNext()) {
    if (node->IsHole()) continue;
    Shape& shape = shapes.emplace_back(Shape{.points = RingOf(node->Contour)});
    for (const clipper::PolyNode* hole : node->Childs) shape.holes.push_back(RingOf(hole->Contour));
  }
  return shapes;
}

}  // namespace

std::vector<Shape> Union(std::span<const Ring> rings) {
  clipper::Clipper job;
  for (const Ring& ring : rings) Add(job, ring, clipper::ptSubject);
  std::vector<Shape> shapes = Run(job, clipper::ctUnion);
  const auto fits = [](const Shape& shape) { return shape.point_count() <= kMostPoints; };
  if (rings.size() == 1 || std::ranges::all_of(shapes, fits)) return shapes;
  shapes = Union(rings.first(rings.size() / 2));
  std::ranges::move(Union(rings.subspan(rings.size() / 2)), std::back_inserter(shapes));
  return shapes;
}

std::vector<Shape> Uncovered(const Rectangle& area, std::span<const Rectangle> rectangles) {
  clipper::Clipper job;
  Add(job, area.corners(), clipper::ptSubject);
  for (const Rectangle& rectangle : rectangles) Add(job, rectangle.corners(), clipper::ptClip);
  return Run(job, clipper::ctDifference);
}

}  // namespace throng::maps
