// Recast's pipeline for one tile: triangles become voxels, the tops with headroom become regions,
// and their simplified outlines become polygons with a detail mesh for the heights. The walkable
// area is not eroded, since a world keeps each agent its own radius away from the edges.
//
// Recast is given the tile in its own frame: y is up, a cell is one unit wide, and the origin is
// the tile's corner. Its floats are then as exact far from the world's origin as near it.

#include "import/ground/bake_tile.h"

#include <memory>

#include "Recast.h"
#include "import/ground/ground_level.h"
#include "import/refusal.h"

namespace throng::maps {
namespace {

constexpr int kSide = kTileCells + 2 * kBorderCells;
// In cell widths.
constexpr float kVoxelHeight = 0.5F;

// Where both meet in a voxel, Recast keeps the higher id.
constexpr unsigned char kFrontArea = RC_WALKABLE_AREA;
constexpr unsigned char kBackArea = RC_WALKABLE_AREA - 1;

// In cells: how far an outline may stray from the voxels. Up to 1, a slanted wall keeps its steps,
// and beyond that, passages only get narrower.
constexpr float kOutlineError = 1.1F;
// In cells: smaller regions are merged, since each border between regions adds vertices.
constexpr int kMergedRegionArea = 40 * 40;
// In cells: how far apart heights are sampled, and how far from them the triangles may be.
constexpr float kHeightSpacing = 4;
constexpr float kHeightError = 1;
constexpr int kPolygonCorners = 6;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Recast only logs it when it leaves out a region that it cannot outline or triangulate.
class Context : public rcContext {
 public:
  bool complained() const { return complained_; }

 private:
  void doLog(rcLogCategory category, const char* /*message*/, int /*length*/) override {
    complained_ = complained_ || category != RC_LOG_PROGRESS;
  }

  bool complained_ = false;
};

enum class Partition : bool { kWatershed, kMonotone };

class TileBaker {
 public:
  TileBaker(TileKey key, const BakeSettings& settings)
      : settings_(settings),
        corner_{static_cast<double>(key.column * kTileCells - kBorderCells),
                static_cast<double>(key.row * kTileCells - kBorderCells)},
        headroom_(static_cast<int>(std::ceil(Voxels(settings.agent_height) - kRounding))),
        climb_(static_cast<int>(Voxels(settings.max_step) + kRounding)) {}

  BakedGround Bake(std::span<const Triangle* const> nearby) {
    if (!FindHeights(nearby)) return {};
    Voxelize(nearby);
    // Watershed regions give the better mesh, but monotone ones never have holes or overlaps, which
    // are what Recast can fail on.
    Context context;
    Owned<rcPolyMesh> mesh = BuildPolygons(context, Partition::kWatershed);
    if (context.complained() || mesh == nullptr)
      mesh = BuildPolygons(context, Partition::kMonotone);
    Require(mesh != nullptr);
    const Owned<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    Require(rcBuildPolyMeshDetail(&context, *mesh, *tops_, kHeightSpacing, kHeightError, *detail));
    return Collect(*mesh, *detail);
  }

 private:
  // In voxels, so that 0.9 / 0.05 counts as 18.
  static constexpr double kRounding = 1e-3;

  double Voxels(double height) const { return height / settings_.cell_height(); }

  Point PlanOf(Point cells) const {
    return {settings_.CoordinateOf(corner_.x + cells.x),
            settings_.CoordinateOf(corner_.y + cells.y)};
  }

  void Require(bool succeeded) const {
    if (succeeded) return;
    const Point middle = PlanOf({kSide / 2.0, kSide / 2.0});
    Refuse("it is too intricate to bake near (%g, %g); give another --cell-size", middle.x,
           middle.y);
  }

  // Recast counts heights in 13 bits, so they are counted from the tile's own lowest floor. Returns
  // false if it has no floor.
  bool FindHeights(std::span<const Triangle* const> nearby) {
    const Ring corners = Rectangle{PlanOf({0, 0}), PlanOf({kSide, kSide})}.corners();
    double low = INFINITY;
    double high = -INFINITY;
    for (const Triangle* face : nearby) {
      const Triangle& triangle = *face;
      if (!settings_.IsLevelEnough(triangle)) continue;
      const auto [least, most] = std::minmax({triangle[0].z, triangle[1].z, triangle[2].z});
      for (const Point corner : corners) {
        const double height = std::clamp<double>(HeightAt(triangle, corner), least, most);
        low = std::min(low, height);
        high = std::max(high, height);
      }
    }
    if (low > high) return false;
    // Round heights are in the middle of a voxel too.
    bottom_ = std::floor(Voxels(low)) - 1.5;
    const double voxels = Voxels(high) - bottom_ + headroom_ + 2;
    if (voxels > RC_SPAN_MAX_HEIGHT) {
      Refuse(
          "near (%g, %g) it has floors from height %g to %g, which is too far apart; leave out "
          "its sky, or give a larger --cell-size",
          corners[0].x, corners[0].y, low, high);
    }
    top_ = static_cast<float>(std::ceil(voxels)) * kVoxelHeight;
    return true;
  }

  void Voxelize(std::span<const Triangle* const> nearby) {
    rcContext context(false);
    const Owned<rcHeightfield> solid(rcAllocHeightfield(), rcFreeHeightField);
    const std::array<float, 3> low{};
    const std::array<float, 3> high{kSide, top_, kSide};
    Require(rcCreateHeightfield(&context, *solid, kSide, kSide, low.data(), high.data(), 1,
                                kVoxelHeight));
    for (const Triangle* face : nearby) {
      const Triangle& triangle = *face;
      const unsigned char area = !settings_.IsLevelEnough(triangle) ? RC_NULL_AREA
                                 : PlanArea(triangle) > 0           ? kFrontArea
                                                                    : kBackArea;
      Require(rcRasterizeTriangle(&context, ToRecast(triangle[0]).data(),
                                  ToRecast(triangle[1]).data(), ToRecast(triangle[2]).data(), area,
                                  *solid, climb_));
    }
    rcFilterLowHangingWalkableObstacles(&context, climb_, *solid);
    rcFilterLedgeSpans(&context, headroom_, climb_, *solid);
    rcFilterWalkableLowHeightSpans(&context, headroom_, *solid);
    Require(rcBuildCompactHeightfield(&context, headroom_, climb_, *solid, *tops_));
  }

  // Null if Recast gives up.
  Owned<rcPolyMesh> BuildPolygons(rcContext& context, Partition partition) {
    const Owned<rcContourSet> outlines(rcAllocContourSet(), rcFreeContourSet);
    Owned<rcPolyMesh> mesh(rcAllocPolyMesh(), rcFreePolyMesh);
    const bool partitioned =
        partition == Partition::kWatershed
            ? rcBuildDistanceField(&context, *tops_) &&
                  rcBuildRegions(&context, *tops_, kBorderCells, 0, kMergedRegionArea)
            : rcBuildRegionsMonotone(&context, *tops_, kBorderCells, 0, 0);
    if (!partitioned || !rcBuildContours(&context, *tops_, kOutlineError, 0, *outlines) ||
        (outlines->nconts > 0 && !rcBuildPolyMesh(&context, *outlines, kPolygonCorners, *mesh)))
      mesh.reset();
    return mesh;
  }

  BakedGround Collect(const rcPolyMesh& mesh, const rcPolyMeshDetail& detail) const {
    BakedGround baked;
    for (ptrdiff_t polygon = 0; polygon < detail.nmeshes; ++polygon) {
      // Its first vertex and their count, and the same for triangles.
      const unsigned* part = &detail.meshes[4 * polygon];
      const auto vertex = [&](size_t i) { return FromRecast(&detail.verts[3 * (part[0] + i)]); };
      // The detail mesh starts with the polygon's own corners.
      std::vector<Point3> corners;
      const unsigned short* indexes = &mesh.polys[polygon * 2 * kPolygonCorners];
      while (corners.size() < kPolygonCorners && indexes[corners.size()] != RC_MESH_NULL_IDX)
        corners.push_back(vertex(corners.size()));
      std::vector<Triangle> triangles;
      for (size_t i = 0; i < part[3]; ++i) {
        const unsigned char* triangle = &detail.tris[4 * (part[2] + i)];
        triangles.push_back({vertex(triangle[0]), vertex(triangle[1]), vertex(triangle[2])});
      }
      AddPolygon(corners, triangles, baked.triangles);
      baked.on_back.resize(baked.triangles.size(), mesh.areas[polygon] == kBackArea);
    }
    return baked;
  }

  std::array<float, 3> ToRecast(const Point3& point) const {
    return {static_cast<float>(settings_.CellsOf(point.x) - corner_.x),
            static_cast<float>((Voxels(point.z) - bottom_) * kVoxelHeight),
            static_cast<float>(settings_.CellsOf(point.y) - corner_.y)};
  }

  Point3 FromRecast(const float* point) const {
    // Recast gives the top of the voxel, and lifts a detail mesh by one more.
    constexpr double kLift = 1.5;
    const Point plan = PlanOf({point[0], point[2]});
    const double voxels = bottom_ + point[1] / kVoxelHeight - kLift;
    return {static_cast<float>(plan.x), static_cast<float>(plan.y),
            static_cast<float>(voxels * settings_.cell_height())};
  }

  const BakeSettings& settings_;
  const Point corner_;  // Of the border, in cells.
  // These three are in voxels.
  const int headroom_;
  const int climb_;
  double bottom_ = 0;
  float top_ = 0;  // In Recast's frame.
  // The open space above each walkable voxel.
  const Owned<rcCompactHeightfield> tops_{rcAllocCompactHeightfield(), rcFreeCompactHeightfield};
};

}  // namespace

bool BakeSettings::IsLevelEnough(const Triangle& triangle) const {
  // In radians, so that a ramp of exactly the steepest slope counts.
  constexpr double kRounding = 1e-4;
  const auto [x, y, z] = NormalOf(triangle);
  return std::atan2(std::hypot(x, y), std::abs(z)) <= max_slope + kRounding;
}

BakedGround BakeTile(TileKey key, std::span<const Triangle* const> nearby,
                     const BakeSettings& settings) {
  return TileBaker(key, settings).Bake(nearby);
}

}  // namespace throng::maps
