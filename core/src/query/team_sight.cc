// Fog of war, exact for each agent. The circles of an army overlap almost wholly, so its lookouts
// are grouped by cells about as wide as they see. Each group searches the grid and the walls once,
// and an agent that it finds is tested only until one lookout sees it. Agents come by place, so the
// lookout that saw the last one is asked first.

#include "query/team_sight.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/container/flat_hash_set.h"
#include "model/outline.h"
#include "query/occluders.h"
#include "query/overlap.h"
#include "query/targeting.h"

namespace throng::internal {
namespace {

// In units. A smaller cell would group nobody, and its number could overflow.
constexpr float kLeastCell = 0x1p-6F;
// As a share of the coordinates: how far a group's search goes beyond its circles, for rounding.
constexpr float kRounding = 0x1p-20F;

struct Lookout {
  std::tuple<int, int32_t, int32_t> cell;  // Its size as a power of two, its row and its column.
  Vec2 position;
  float radius;
  Row row;

  bool Reaches(Vec2 center, float rim) const {
    const double x = double{center.x} - position.x;
    const double y = double{center.y} - position.y;
    const double reach = double{radius} + rim;
    return x * x + y * y <= reach * reach;
  }
};

Lookout LookoutAt(Vec2 position, float radius, Row row) {
  const int size = std::ilogb(std::max(radius, kLeastCell)) + 1;
  const float per_unit = std::ldexp(1.0F, -size);
  const auto cell = [&](float at) { return static_cast<int32_t>(std::floor(at * per_unit)); };
  return {{size, cell(position.y), cell(position.x)}, position, radius, row};
}

class SightFinder {
 public:
  SightFinder(const WorldState& world, uint32_t team, uint32_t blocked_by)
      : world_(world), team_(team), blocked_by_(blocked_by) {}

  TeamSight Find() && {
    sight_.is_seen.resize(agents_.size());
    const std::vector<Lookout> lookouts = FindOwnAgents();
    for (auto first = lookouts.begin(); first != lookouts.end();) {
      const auto last = std::find_if(first, lookouts.end(),
                                     [&](const Lookout& next) { return next.cell != first->cell; });
      LookAround({first, last});
      first = last;
    }
    sight_.obstacles.assign(obstacles_.begin(), obstacles_.end());
    std::ranges::sort(sight_.obstacles);
    return std::move(sight_);
  }

 private:
  using Group = std::span<const Lookout>;

  // Returns those that can see, by cell.
  std::vector<Lookout> FindOwnAgents() {
    std::vector<Lookout> lookouts;
    for (Row row = 0; row < agents_.tags.size(); ++row) {
      if (agents_.tags[row].team != team_) continue;
      if (!IsHidden(row)) Reveal(row);
      if (const float radius = agents_.PrivilegeOf(row).sight_radius; radius > 0)
        lookouts.push_back(LookoutAt(agents_.bodies[row].position, radius, row));
    }
    std::ranges::sort(lookouts, {}, &Lookout::cell);
    return lookouts;
  }

  bool IsHidden(Row row) const { return !IsShown(agents_, row, TeamBit(team_), nullptr); }

  void Reveal(Row row) {
    sight_.is_seen[row] = 1;
    sight_.agents.push_back(row);
  }

  void LookAround(Group group) {
    const float largest_radius = world_.grid.tiers.span().back().largest_radius;
    Box box;
    float reach = 0;
    for (const Lookout& lookout : group) {
      box.Include(lookout.position);
      reach = std::max(reach, lookout.radius);
    }
    reach += kRounding * (reach + std::abs(box.low.x) + std::abs(box.low.y));
    // The centre of an agent whose rim is just in reach is a little further off.
    FindObstacles(group, box.Grown(reach + std::min(reach / 4, largest_radius)));
    ForEachRunIn(world_.grid, {box.low, box.high, reach}, [&](RowRange rows) {
      for (Row row = rows.begin; row < rows.end; ++row) {
        if (sight_.is_seen[row] == 0 && IsInSight(row) && !IsHidden(row)) Reveal(row);
      }
    });
  }

  // Also finds the walls that may block the group's sight, and the lookouts that no solid blinds.
  void FindObstacles(Group group, const Box& around) {
    const PatchedObstacles obstacles(*world_.map.obstacles, world_.obstacle_patch.get());
    const float inset = world_.map.obstacles->inset();
    const auto blocks = [&](uint32_t layer) {
      return !has_ground_ && OnLayers(layer, blocked_by_);
    };
    occluders_.Reset(around);
    ObstacleId last_seen = 0;
    obstacles.ForEachWall(
        [&](const Box& box) { return box.Overlaps(around); },
        [&](const Wall& wall) {
          if (blocks(wall.layer)) occluders_.Add(wall);
          if (wall.is_ground_edge() || wall.obstacle == last_seen) return;
          const auto reaches = [&](const Lookout& lookout) {
            const float along = std::clamp(Dot(lookout.position - wall.center, wall.axis),
                                           -wall.half_length, wall.half_length);
            return lookout.Reaches(wall.center + wall.axis * along,
                                   std::max(wall.radius - inset, 0.0F));
          };
          if (obstacles_.contains(wall.obstacle) || std::ranges::any_of(group, reaches))
            obstacles_.insert(last_seen = wall.obstacle);
        });
    occluders_.Index();
    eyes_.clear();
    for (const Lookout& lookout : group) {
      bool is_blind = false;
      obstacles.ForEachSolid([&](const Box& box) { return box.Contains(lookout.position); },
                             [&](const Solid& solid) {
                               if (!Contains(*solid.shape, lookout.position)) return;
                               obstacles_.insert(solid.obstacle);
                               is_blind |= blocks(solid.layer);
                             });
      if (!is_blind) eyes_.push_back(lookout);
    }
  }

  bool IsInSight(Row row) {
    const Body& body = agents_.bodies[row];
    for (Lookout& lookout : eyes_) {
      if (!lookout.Reaches(body.position, body.radius) || !HasClearLine(lookout, row)) continue;
      std::swap(lookout, eyes_.front());
      return true;
    }
    return false;
  }

  bool HasClearLine(const Lookout& lookout, Row row) const {
    if (blocked_by_ == 0) return true;
    // On ground, a wall may be on another floor than the line.
    const Occluders::Verdict verdict =
        has_ground_ ? Occluders::Verdict::kDoubtful
                    : occluders_.Judge(lookout.position, agents_.bodies[row].position);
    if (verdict != Occluders::Verdict::kDoubtful) return verdict == Occluders::Verdict::kClear;
    return Sees(world_, lookout.row, row, blocked_by_);
  }

  const WorldState& world_;
  const AgentTable& agents_ = world_.agents;
  const bool has_ground_ = world_.map.obstacles->ground() != nullptr;
  const uint32_t team_;
  const uint32_t blocked_by_;
  TeamSight sight_;
  absl::flat_hash_set<ObstacleId> obstacles_;

  // Of the present group.
  std::vector<Lookout> eyes_;
  Occluders occluders_;
};

}  // namespace

TeamSight FindTeamSight(const WorldState& world, uint32_t team, uint32_t blocked_by) {
  return SightFinder(world, team, blocked_by).Find();
}

}  // namespace throng::internal
