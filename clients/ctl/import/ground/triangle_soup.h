#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/ground/triangle.h"
#include "import/import.h"

namespace throng::maps {

// Refuses a count of triangles that is too much to hold. Without a limit, a small file of instances
// could take all memory.
void CheckTriangleCount(size_t count);

// The floors, walls and ceilings of a model, as triangles that need not share anything.
class TriangleSoup {
 public:
  explicit TriangleSoup(const ImportOptions& options)
      : scale_(options.scale), y_up_(options.up != UpAxis::kZ), mirror_x_(options.mirror_x) {}

  // These take the file's coordinates. Faces that are not finite or have no area are only counted.
  void Add(Triangle triangle);
  // It may be concave.
  void AddFace(std::span<const Point3> corners);

  // In the world's coordinates.
  const std::vector<Triangle>& triangles() const { return triangles_; }
  // On what was left out.
  std::vector<std::string> Warnings() const;

 private:
  const double scale_;
  const bool y_up_;
  const bool mirror_x_;
  std::vector<Triangle> triangles_;
  size_t not_finite_ = 0;
  size_t degenerate_ = 0;
};

// Each throws a Refusal for a file that it cannot use.
TriangleSoup ReadObj(std::string_view text, const ImportOptions& options);
// Text or binary.
TriangleSoup ReadGltf(std::string_view bytes, const ImportOptions& options);

}  // namespace throng::maps
