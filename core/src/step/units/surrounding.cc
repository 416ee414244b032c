// Nobody reserves a place round a target. Each pursuer slides a disc of its size along the ring,
// past the agents that stand there, to the first gap. So each newcomer stands next to an earlier
// one, and the ring fills closely whatever the sizes. On its way there it follows their outline, as
// in the Bug algorithms.

#include "step/units/surrounding.h"

#include "query/overlap.h"

namespace throng::internal {
namespace {

// One way round tries at most so many places, and looks at so many agents.
constexpr int kMostPlaces = 64;
constexpr int kMostLooks = 2048;
// Of the spacing: a gap and a way that are this much too tight will do.
constexpr float kTightGap = 0.99F;
constexpr float kSqueeze = 0.97F;
// In radii. One that is this near to the ring is about to take the nearest place.
constexpr float kClaimReach = 2;
// In radii. A longer step along the ring could pass through a wall, or cut a corner of the target.
constexpr float kLongestStep = 1.5F;

}  // namespace

bool Surrounding::CanWalkUp() const {
  const ObstacleSet& obstacles = *inputs_.map.obstacles;
  if (obstacles.walls().items.empty()) return true;
  const Vec2 place = PlaceNear(body_.position);
  Terrain terrain(obstacles, agents_, row_);
  const std::optional<float> z = terrain.HeightAfter({body_.position, terrain.z()}, place);
  return z && target_.IsSeenFrom({place, *z}, target_.From(place));
}

std::optional<Vec2> Surrounding::ClaimOf(Row other, Vec2 place) const {
  const Vec2 position = agents_.bodies[other].position;
  if (IsFirm(other)) return position;
  const bool is_rival = other != row_ && goals_[other].Is(Fact::kPursues) &&
                        !goals_[other].Is(Activity::kWaiting) &&
                        agents_.quarries[other].id == agents_.quarries[row_].id &&
                        Length(position - place) < Length(body_.position - place);
  if (!is_rival) return std::nullopt;
  const Vec2 theirs = PlaceNear(position);
  return Length(theirs - position) < kClaimReach * body_.radius ? std::optional(theirs)
                                                                : std::nullopt;
}

float Surrounding::ShiftToClear(Vec2 place, Vec2 way, int& looks) const {
  const Filter& filter = agents_.filters[row_];
  const Region near = Region::Circle(place, kClaimReach * body_.radius);
  float shift = 0;
  ForEachRunIn(grid_, near, [&](RowRange rows) {
    for (Row other = rows.begin; other < rows.end && ++looks < kMostLooks; ++other) {
      const Vec2 apart = agents_.bodies[other].position - place;
      const float reach = near.radius + agents_.bodies[other].radius;
      if (Dot(apart, apart) >= reach * reach) continue;
      const Filter& theirs = agents_.filters[other];
      const std::optional<Vec2> claim = ClaimOf(other, place);
      const Vec2 offset = claim.value_or(place) - place;
      const float spacing = SpacingFrom(other);
      if (!claim || Length(offset) >= kTightGap * spacing ||
          !Collide(filter.layer, filter.collision_mask, theirs.layer, theirs.collision_mask) ||
          !step_.floors.AreOne(agents_.LevelOf(row_), agents_.LevelOf(other))) {
        continue;
      }
      const float aside = Cross(way, offset);
      shift = std::max(shift, Dot(way, offset) + std::sqrt(spacing * spacing - aside * aside));
    }
  });
  return shift;
}

std::optional<Surrounding::FreePlace> Surrounding::FindFreePlace(bool clockwise,
                                                                 float longest) const {
  const ObstacleSet& obstacles = *inputs_.map.obstacles;
  Terrain terrain(obstacles, agents_, row_);
  const Vec2 start = PlaceNear(body_.position);
  FreePlace place{start, 0};
  int looks = 0;
  for (int tried = 0; tried < kMostPlaces && place.walk <= longest; ++tried) {
    const Target::Bearing bearing = target_.From(place.position);
    const Vec2 way = Left(bearing.normal) * (clockwise ? -1.0F : 1.0F);
    const float shift = ShiftToClear(place.position, way, looks);
    if (looks >= kMostLooks) break;
    const bool has_walls = tried > 0 && !obstacles.walls().items.empty();
    if (has_walls && !terrain.Fits(place.position + bearing.normal * terrain.Margin(start))) break;
    if (shift == 0) {
      if (has_walls && !target_.IsSeenFrom({place.position, terrain.z()}, bearing)) break;
      return place;
    }
    const float stride = std::min(shift, kLongestStep * body_.radius);
    place = {PlaceNear(place.position + way * stride), place.walk + stride};
    // It has been all round.
    if (place.walk > 4 * body_.radius && Length(place.position - start) < body_.radius) break;
  }
  return std::nullopt;
}

float Surrounding::RoomAlong(Vec2 from, Vec2 way) const {
  float room = INFINITY;
  inputs_.neighbors.ForEach(row_, [&](Row other) {
    const Vec2 offset = agents_.bodies[other].position - from;
    const float spacing = SpacingFrom(other);
    const float aside = Cross(way, offset);
    if (IsFirm(other) && Dot(way, offset) > 0 && std::abs(aside) < spacing)
      room = std::min(room, Dot(way, offset) - std::sqrt(spacing * spacing - aside * aside));
  });
  return room;
}

std::optional<Row> Surrounding::FirstInWay(Vec2 way, float length) const {
  std::optional<Row> first;
  inputs_.neighbors.ForEach(row_, [&](Row other) {
    if (first || !IsFirm(other)) return;
    const Vec2 offset = agents_.bodies[other].position - body_.position;
    const float along = Dot(offset, way);
    // One that it already overlaps is in the way only of coming nearer still.
    const float clearance = kSqueeze * std::min(SpacingFrom(other), Length(offset));
    if (along > 0 && Length(offset - way * std::min(along, length)) < clearance) first = other;
  });
  return first;
}

Vec2 Surrounding::WayRound(Vec2 way, float length, bool clockwise) const {
  for (size_t turns = 0; turns <= inputs_.neighbors.ranks; ++turns) {
    const std::optional<Row> other = FirstInWay(way, length);
    if (!other) return way;
    const Body& body = agents_.bodies[*other];
    const Vec2 offset = body.position - body_.position;
    const Vec2 toward = Normalized(offset);
    const float sine = std::min((body_.radius + body.radius) / Length(offset), 1.0F);
    way = toward * std::sqrt(1 - sine * sine) + Left(toward) * (clockwise ? sine : -sine);
    length = std::min(length, 2 * body_.radius);
  }
  return {};
}

}  // namespace throng::internal
