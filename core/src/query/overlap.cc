// Region and k-nearest queries, by branch and bound. The search spreads from the region's centre,
// strip by strip, and skips whatever is further away than the furthest hit of a full list.

#include "query/overlap.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "model/outline.h"
#include "obstacles/sweep.h"
#include "query/hit_list.h"
#include "query/sector.h"
#include "throng/internal/prefetch.h"

namespace throng::internal {
namespace {

// How far the interval from `low` to `high` is from the one from `other_low` to `other_high`.
double Gap(double low, double high, double other_low, double other_high) {
  return std::max({other_low - high, low - other_high, 0.0});
}

// How far to either side a circle reaches, at `gap` from its centre; negative if not at all.
double HalfChord(double radius, double gap) {
  return gap > radius ? -1 : std::sqrt(radius * radius - gap * gap);
}

// What the grid's rounding can come to around a region.
double Rounding(const Region& region, double reach) {
  return 0x1p-21 *
         (std::max(-region.low.x, region.high.x) + std::max(-region.low.y, region.high.y) + reach);
}

double GapTo(const Tier& tier, const Strip& strip, double low, double high) {
  if (std::abs(strip.number) == GridLayout::kMaxStrip) return 0;
  const double height = 1 / double{tier.strips_per_unit};
  return Gap(strip.number * height, (strip.number + 1) * height, low, high);
}

bool Touches(const Region& region, const Box& box, double reach) {
  const double x = Gap(region.low.x, region.high.x, box.low.x, box.high.x);
  const double y = Gap(region.low.y, region.high.y, box.low.y, box.high.y);
  return !box.empty() && x * x + y * y <= reach * reach;
}

// The point of a wall's axis that is nearest to `point`.
std::pair<double, double> Nearest(const Wall& wall, Vec2 point) {
  const double along = (double{point.x} - wall.center.x) * wall.axis.x +
                       (double{point.y} - wall.center.y) * wall.axis.y;
  const double offset = std::clamp<double>(along, -wall.half_length, wall.half_length);
  return {wall.center.x + wall.axis.x * offset, wall.center.y + wall.axis.y * offset};
}

// A segment crosses a box, or they come nearest at an end of the one or a corner of the other.
bool Touches(const Region& region, const Wall& wall) {
  Span inside{-wall.half_length, wall.half_length};
  inside.Clip(wall.center.x, wall.axis.x, region.low.x, region.high.x);
  inside.Clip(wall.center.y, wall.axis.y, region.low.y, region.high.y);
  const Vec2 half = wall.axis * wall.half_length;
  const auto near = [&](Vec2 corner) {
    const auto [x, y] = Nearest(wall, corner);
    const double reach = double{region.radius} + wall.radius;
    return (x - corner.x) * (x - corner.x) + (y - corner.y) * (y - corner.y) <= reach * reach;
  };
  return !inside.empty() || near(region.low) || near(region.high) ||
         near({region.low.x, region.high.y}) || near({region.high.x, region.low.y}) ||
         region.Touches(wall.center - half, wall.radius) ||
         region.Touches(wall.center + half, wall.radius);
}

template <typename T>
void PrefetchRows(const Column<T>& column, RowRange rows) {
  Prefetch(column.span().subspan(rows.begin, rows.size()));
}

// The arithmetic of Region::Touches, on both axes at once and with no branch.
class SquaredGap {
 public:
  explicit SquaredGap(const Region& region)
      : low_{region.low.x, region.low.y}, high_{region.high.x, region.high.y} {}

  double To(Vec2 point) const {
    const Pair at{point.x, point.y};
    const Pair gap = Max(Max(low_ - at, at - high_), Pair{});
    const Pair squares = gap * gap;
    return squares[0] + squares[1];
  }

 private:
  using Pair = double __attribute__((vector_size(2 * sizeof(double))));

  static Pair Max(Pair a, Pair b) { return a > b ? a : b; }

  Pair low_;
  Pair high_;
};

class Prober {
 public:
  Prober(const WorldState& world, const Probe& probe, std::span<Hit> hits, size_t max_work,
         const SlowTest* passes)
      : world_(world),
        probe_(probe),
        passes_(passes),
        list_(probe, *world.map.obstacles, hits, max_work) {
    if (probe.wedge) sector_.emplace(center_, region_.radius, *probe.wedge);
  }

  Found Search() {
    for (const Tier& tier : world_.grid.tiers.span()) Search(tier);
    if (probe_.include_obstacles) Search(*world_.map.obstacles);
    return list_.found();
  }

 private:
  // Strips are taken in turn above and below the centre, so the horizon closes in early.
  void Search(const Tier& tier) {
    const std::span strips = world_.grid.strips.span().subspan(tier.first_strip, tier.strip_count);
    auto up = std::partition_point(strips.begin(), strips.end(), [&](const Strip& strip) {
      return strip.number < tier.StripAt(center_.y);
    });
    auto down = std::make_reverse_iterator(up);
    while (up != strips.end() || down != strips.rend()) {
      if (up != strips.end()) up = Search(tier, *up) ? up + 1 : strips.end();
      if (down != strips.rend()) down = Search(tier, *down) ? down + 1 : strips.rend();
    }
  }

  // False if the strips beyond this one have nothing to add.
  bool Search(const Tier& tier, const Strip& strip) {
    const auto slack_at = [&](double distance) {
      return tier.largest_radius + Rounding(region_, distance + tier.largest_radius);
    };
    const double slack = slack_at(region_.radius);
    const auto sight = [&] { return list_.horizon() + slack_at(list_.horizon()); };
    const double gap = GapTo(tier, strip, center_.y, center_.y);
    const double beside =
        HalfChord(region_.radius + slack, GapTo(tier, strip, region_.low.y, region_.high.y));
    if (!list_.Spend(1) || beside < 0 || gap > sight()) return false;

    // The rows of one column are in the order of their ids, so a scan goes on a column further.
    const double column = 1 / double{tier.strips_per_unit} / GridLayout::kColumnsPerCell;
    const double half_width = (double{region_.high.x} - region_.low.x) / 2 + beside;
    const auto goes_on = [&](Row row) {
      const Body& body = world_.agents.bodies[row];
      const double aside = std::abs(double{body.position.x} - center_.x) - column;
      const bool clamped = std::abs(world_.grid.columns[row]) == GridLayout::kMaxColumn;
      if (!clamped && aside > 0 &&
          (aside > half_width + slack || aside * aside + gap * gap > sight() * sight())) {
        return false;
      }
      if (region_.Touches(body.position, body.radius) && list_.Selects(world_.agents, row))
        TryAgent(row, body);
      return list_.Spend(1);
    };
    const Row middle = world_.grid.Seek(strip, tier.ColumnAt(center_.x));
    Row right = middle;
    Row left = middle;
    while (right < strip.rows.end || left > strip.rows.begin) {
      if (right < strip.rows.end) right = goes_on(right) ? right + 1 : strip.rows.end;
      if (left > strip.rows.begin) left = goes_on(left - 1) ? left - 1 : strip.rows.begin;
    }
    return true;
  }

  void TryAgent(Row row, const Body& body) {
    if (sector_ && !sector_->Touches(body.position, body.position, body.radius)) return;
    const Hit hit =
        On({.agent = world_.agents.keys[row].id}, body.position.x, body.position.y, body.radius);
    if (passes_ != nullptr) {
      size_t work = 0;
      const bool passed = hit.distance <= list_.horizon() && (*passes_)(row, work);
      if (!list_.Spend(work) || !passed) return;
    }
    list_.Add(hit);
  }

  void Search(const ObstacleSet& set) {
    const PatchedObstacles obstacles(set, world_.obstacle_patch.get());
    const Region point = Region::Circle(center_, 0);
    obstacles.ForEachWall(
        [&](const Box& box) {
          return Touches(region_, box, region_.radius) && Touches(point, box, list_.horizon()) &&
                 list_.Spend(1);
        },
        [&](Wall wall) {
          wall.radius = list_.RadiusOf(wall);
          if (!list_.Selects(wall) || !Touches(region_, wall)) return;
          if (sector_ && !sector_->Touches(wall.a, wall.b, wall.radius)) return;
          const auto [x, y] = Nearest(wall, center_);
          list_.AddObstacle(On({.obstacle = wall.obstacle}, x, y, wall.radius));
        });
    obstacles.ForEachSolid(
        [&](const Box& box) { return box.Contains(center_) && list_.Spend(1); },
        [&](const Solid& solid) {
          if (list_.Selects(solid) && list_.Spend(ContainsWork(*solid.shape)) &&
              Contains(*solid.shape, center_)) {
            list_.AddObstacle(On({.obstacle = solid.obstacle}, center_.x, center_.y, 0));
          }
        });
  }

  Hit On(Hit hit, double x, double y, double radius) const {
    const double out_x = center_.x - x;
    const double out_y = center_.y - y;
    hit.distance =
        static_cast<float>(std::max(std::sqrt(out_x * out_x + out_y * out_y) - radius, 0.0));
    return OnCircle(hit, x, y, radius, out_x, out_y, {1, 0});
  }

  const WorldState& world_;
  const Probe& probe_;
  const SlowTest* const passes_;
  const Region& region_ = probe_.region;
  const Vec2 center_ = region_.center();
  HitList list_;
  std::optional<Sector> sector_;
};

}  // namespace

Found Overlap(const WorldState& world, const Probe& probe, std::span<Hit> hits, size_t max_work) {
  return Prober(world, probe, hits, max_work, nullptr).Search();
}

Found Overlap(const WorldState& world, const Probe& probe, std::span<Hit> hits, size_t max_work,
              SlowTest passes) {
  return Prober(world, probe, hits, max_work, &passes).Search();
}

void ForEachRunIn(const Grid& grid, const Region& region, absl::FunctionRef<void(RowRange)> visit) {
  for (const Tier& tier : grid.tiers.span()) {
    double reach = double{region.radius} + tier.largest_radius;
    reach += Rounding(region, reach);
    const std::span strips = grid.StripsBetween(tier, static_cast<float>(region.low.y - reach),
                                                static_cast<float>(region.high.y + reach));
    const int32_t first_column = tier.ColumnAt(static_cast<float>(region.low.x - reach));
    const int32_t last_column = tier.ColumnAt(static_cast<float>(region.high.x + reach));
    for (const Strip& strip : strips) {
      // In a crowd that is not quite even, the search ends up to about this far from its guess.
      constexpr Row kDoubt = 32;
      const Row begin = std::max(Grid::Guess(strip, first_column), kDoubt) - kDoubt;
      const Row end = std::min(Grid::Guess(strip, last_column) + kDoubt, strip.rows.end);
      PrefetchRows(grid.columns, {std::min(begin, end), end});
    }
    for (const Strip& strip : strips) {
      const double beside = HalfChord(reach, GapTo(tier, strip, region.low.y, region.high.y));
      if (beside < 0) continue;
      visit(grid.RowsBetween(tier, strip, static_cast<float>(region.low.x - beside),
                             static_cast<float>(region.high.x + beside)));
    }
  }
}

void AppendAgentsNear(const WorldState& world, const Region& region, float margin, uint32_t layers,
                      std::vector<NearAgent>& found) {
  const AgentTable& agents = world.agents;
  const Region grown = region.Grown(margin);
  absl::InlinedVector<RowRange, 64> runs;
  size_t most = 0;
  ForEachRunIn(world.grid, grown, [&](RowRange rows) {
    PrefetchRows(agents.bodies, rows);
    PrefetchRows(agents.keys, rows);
    runs.push_back(rows);
    most += rows.size();
  });
  found.resize(found.size() + most);
  // Each is written, and then kept or overwritten, which spares a branch that is hard to predict.
  auto next = found.end() - static_cast<ptrdiff_t>(most);
  const SquaredGap squared_gap(region);
  const double radius = region.radius;
  const std::span keys = agents.keys.span();
  const std::span bodies = agents.bodies.span();
  for (const RowRange rows : runs) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      if (layers != kAllLayers && !OnLayers(agents.filters[row].layer, layers)) continue;
      const double gap = squared_gap.To(bodies[row].position);
      const double reach = radius + bodies[row].radius;
      const double grown_reach = double{grown.radius} + bodies[row].radius;
      // Field by field, or the compiler builds it on the stack and stalls on reading that back.
      next->id = keys[row].id;
      next->position = bodies[row].position;
      next->index = row;
      next->in_margin = gap > reach * reach;
      next += gap <= grown_reach * grown_reach;
    }
  }
  found.erase(next, found.end());
}

void ForEachObstacleIn(const ObstacleSet& obstacles, const Region& region,
                       absl::FunctionRef<void(ObstacleId)> visit) {
  // The walls of one obstacle mostly come in runs.
  ObstacleId last = 0;
  obstacles.walls().tree.ForEach(
      [&](const Box& box) { return Touches(region, box, region.radius); },
      [&](uint32_t i) {
        const Wall& wall = obstacles.walls().items[i];
        if (wall.obstacle != last && Touches(region, wall)) visit(last = wall.obstacle);
      });
  obstacles.solids().tree.ForEach([&](const Box& box) { return box.Contains(region.low); },
                                  [&](uint32_t i) {
                                    const Solid& solid = obstacles.solids().items[i];
                                    if (Contains(*solid.shape, region.low)) visit(solid.obstacle);
                                  });
}

bool Touches(const ObstacleSet& obstacles, const Obstacle& obstacle, const Region& region) {
  bool touches = Contains(obstacle, region.low);
  ForEachEdge(obstacle, [&](Segment edge) {
    edge.radius += obstacles.inset();
    touches = touches || Touches(region, WallAlong(edge));
  });
  return touches;
}

}  // namespace throng::internal
