// Traces the outline of the solid cells, and bridges runs of steps with chords from one outer
// corner to another. A gap between two solids is narrowest at a corner of one of them, and a chord
// makes no new corner. So to know that a chord closes no passage, it is enough to check the corners
// that face it.

#include "import/smoothing.h"

#include <array>
#include <map>
#include <span>

namespace throng::maps {
namespace {

// In cells. Each such square gives polygons of its own, which keeps them under kMostPoints.
constexpr int kBlockSide = 64;
// In cells. A longer chord would turn a wall with one jog in it into a slope.
constexpr double kLongestChord = 12;
// The share of its width that a gap may lose. Routes keep as wide a margin from walls.
constexpr double kMostNarrowing = 0.02;

struct Cell {
  Cell operator+(Cell other) const { return {x + other.x, y + other.y}; }
  Cell Left() const { return {-y, x}; }
  Cell Right() const { return {y, -x}; }
  Point point() const { return {static_cast<double>(x), static_cast<double>(y)}; }

  int x;
  int y;

  friend bool operator==(Cell, Cell) = default;
};

double DistanceToSegment(Point point, Point a, Point b) {
  const double share = std::clamp(Dot(point - a, b - a) / Dot(b - a, b - a), 0.0, 1.0);
  return Length(point - a - (b - a) * share);
}

// The outer corners of everything in a level, by place.
class Corners {
 public:
  explicit Corners(const Level& level) : bucket_side_(16 * level.cell_size) {
    for (const Grid& grid : level.grids) {
      for (int row = 0; row <= grid.rows(); ++row) {
        for (int column = 0; column <= grid.columns(); ++column) {
          if (grid.SolidCellsAround(column, row) == 1) Add({grid.CornerOf(column, row)});
        }
      }
    }
    for (const Shape& shape : level.shapes) {
      Add(shape.points);
      for (const Ring& hole : shape.holes) Add(hole);
    }
  }

  // Whether a chord from the first of the steps to the last would narrow a gap too much. Solid is
  // on their left.
  bool AreCrowdedBy(const Ring& steps) const {
    const Point start = steps.front();
    const double length = Length(steps.back() - start);
    const Point axis = (steps.back() - start) * (1 / length);
    double depth = 0;
    for (const Point step : steps) depth = std::max(depth, Cross(axis, step - start));
    // No gap loses more than the depth, so a wider one is safe.
    const double reach = depth / kMostNarrowing;
    const auto crowded = [&](Point corner) {
      const double along = Dot(corner - start, axis);
      const double gap = Cross(corner - start, axis);
      if (along <= 0 || along >= length || gap <= -depth || gap >= reach) return false;
      double old_gap = INFINITY;
      for (size_t i = 1; i < steps.size(); ++i)
        old_gap = std::min(old_gap, DistanceToSegment(corner, steps[i - 1], steps[i]));
      return std::max(gap, 0.0) + 1e-6 * length < (1 - kMostNarrowing) * old_gap;
    };
    Rectangle facing;
    for (const Point step : steps) facing.Include(BucketOf(step));
    for (const Point end : {start, steps.back()})
      facing.Include(BucketOf(end + Point{axis.y, -axis.x} * reach));
    for (int i = 0; facing.low.x + i <= facing.high.x; ++i) {
      const auto end = buckets_.upper_bound({facing.low.x + i, facing.high.y});
      for (auto bucket = buckets_.lower_bound({facing.low.x + i, facing.low.y}); bucket != end;
           ++bucket) {
        if (std::ranges::any_of(bucket->second, crowded)) return true;
      }
    }
    return false;
  }

 private:
  Point BucketOf(Point point) const {
    return {std::floor(point.x / bucket_side_), std::floor(point.y / bucket_side_)};
  }

  void Add(const Ring& points) {
    for (const Point point : points) buckets_[BucketOf(point)].push_back(point);
  }

  const double bucket_side_;
  std::map<Point, Ring> buckets_;
};

// One square of a grid, as if all round it were open.
class Block {
 public:
  Block(const Grid& grid, Cell low, const Corners& corners)
      : grid_(grid), low_(low), corners_(corners) {}

  void AddPolygonsTo(std::vector<Shape>& shapes) {
    for (int y = low_.y; y < low_.y + kBlockSide; ++y) {
      for (int x = low_.x; x < low_.x + kBlockSide; ++x) {
        const Cell cell{x, y};
        if (!IsSolid(cell) || IsSolid({x, y - 1}) || traced_[IndexOf(cell)]) continue;
        // In this order, the first edge of each solid is on its outside.
        if (const size_t polygon = polygon_of_[IndexOf(cell)]; polygon != 0) {
          shapes[polygon - 1].holes.push_back(Smoothed(Trace(cell)));
        } else {
          shapes.push_back({.points = Smoothed(Trace(cell))});
          Label(cell, shapes.size());
        }
      }
    }
  }

 private:
  size_t IndexOf(Cell cell) const { return (cell.y - low_.y) * kBlockSide + cell.x - low_.x; }

  bool IsSolid(Cell cell) const {
    return cell.x >= low_.x && cell.x < low_.x + kBlockSide && cell.y >= low_.y &&
           cell.y < low_.y + kBlockSide && grid_.IsSolid(cell.x, cell.y);
  }

  // A flood fill, in which cells that meet at their tips are joined.
  void Label(Cell first, size_t polygon) {
    for (std::vector<Cell> open = {first}; !open.empty();) {
      const Cell cell = open.back();
      open.pop_back();
      if (!IsSolid(cell) || std::exchange(polygon_of_[IndexOf(cell)], polygon) != 0) continue;
      for (int i = 0; i < 9; ++i) open.push_back(cell + Cell{i % 3 - 1, i / 3 - 1});
    }
  }

  // The corners of the outline that runs along the low side of a cell, with solid on its left.
  std::vector<Cell> Trace(Cell start) {
    const auto solid_on_left = [&](Cell corner, Cell way) {
      const Cell diagonal = way + way.Left();
      return IsSolid(corner + Cell{std::min(diagonal.x, 0), std::min(diagonal.y, 0)});
    };
    std::vector<Cell> ring;
    Cell at = start;
    Cell way{1, 0};
    do {
      if (way == Cell{1, 0}) traced_[IndexOf(at)] = true;
      at = at + way;
      const Cell next = solid_on_left(at, way.Right()) ? way.Right()
                        : solid_on_left(at, way)       ? way
                                                       : way.Left();
      if (std::exchange(way, next) != next) ring.push_back(at);
    } while (at != start || way != Cell{1, 0});
    return ring;
  }

  bool IsOuterCorner(Cell corner) const { return grid_.SolidCellsAround(corner.x, corner.y) == 1; }

  Ring PointsOf(std::span<const Cell> corners) const {
    Ring points;
    for (const Cell corner : corners) points.push_back(grid_.CornerOf(corner.x, corner.y));
    return points;
  }

  // Whether all the steps lie behind the chord, and by less than a cell.
  static bool HugTheirChord(std::span<const Cell> steps) {
    const Point chord = steps.back().point() - steps.front().point();
    return std::ranges::all_of(steps, [&](Cell step) {
      const double behind = Cross(chord, step.point() - steps.front().point());
      return behind >= 0 && behind < Length(chord);
    });
  }

  // How many corners along `rest` the next edge leads.
  size_t NextEdge(std::span<const Cell> rest) const {
    // A staircase has inner and outer corners by turns.
    size_t last = 0;
    while (last + 2 < rest.size() && IsOuterCorner(rest[0]) && !IsOuterCorner(rest[last + 1]) &&
           IsOuterCorner(rest[last + 2]) &&
           Length(rest[last + 2].point() - rest[0].point()) <= kLongestChord) {
      last += 2;
    }
    for (; last > 0; last -= 2) {
      const std::span steps = rest.first(last + 1);
      if (HugTheirChord(steps) && !corners_.AreCrowdedBy(PointsOf(steps))) return last;
    }
    return 1;
  }

  Ring Smoothed(std::vector<Cell> ring) const {
    // No chord passes over the start, so that had better be an outer corner.
    const auto start =
        std::ranges::find_if(ring, [&](Cell corner) { return IsOuterCorner(corner); });
    std::rotate(ring.begin(), start, ring.end());
    ring.push_back(ring.front());
    std::vector<Cell> kept;
    for (size_t i = 0; i + 1 < ring.size();) {
      const Point here = ring[i].point();
      const size_t next = i + NextEdge(std::span(ring).subspan(i));
      if (kept.empty() || Cross(here - kept.back().point(), ring[next].point() - here) != 0)
        kept.push_back(ring[i]);
      i = next;
    }
    return PointsOf(kept);
  }

  const Grid& grid_;
  const Cell low_;
  const Corners& corners_;
  std::array<size_t, size_t{kBlockSide} * kBlockSide> polygon_of_{};  // From 1.
  std::array<bool, size_t{kBlockSide} * kBlockSide> traced_{};        // The cell's low side.
};

}  // namespace

void SmoothStaircases(Level& level) {
  const Corners corners(level);
  for (const Grid& grid : level.grids) {
    for (int y = 0; y < grid.rows(); y += kBlockSide) {
      for (int x = 0; x < grid.columns(); x += kBlockSide)
        Block(grid, {x, y}, corners).AddPolygonsTo(level.shapes);
    }
  }
  level.grids.clear();
}

}  // namespace throng::maps
