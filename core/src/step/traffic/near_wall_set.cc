#include "step/traffic/near_wall_set.h"

#include <algorithm>
#include <cmath>

namespace throng::internal {
namespace {

// Two walls are on opposite sides if the directions to them have a cosine below this.
constexpr float kOpposite = -0.2F;
// Of the radius. A way that only brushes a wall is free.
constexpr float kSolidCore = 0.9F;

// How far a point can go in a direction before it is within `radius` of the point at `offset`.
float TravelToDisc(Vec2 offset, float radius, Vec2 direction) {
  const float along = Dot(offset, direction);
  const float across = Cross(direction, offset);
  if (along <= 0 || std::abs(across) >= radius) return INFINITY;
  return std::max(along - std::sqrt(radius * radius - across * across), 0.0F);
}

}  // namespace

NearWallSet::NearWallSet(Terrain& terrain, Vec2 position, float horizon)
    : position_(position), clearance_(terrain.radius()), radius_(terrain.type().radius) {
  terrain.ForEachWallNear(position, horizon, [&](const Wall& wall, float gap) {
    walls_.insert(std::ranges::upper_bound(walls_, gap, {}, &Near::gap),
                  {&wall, Normalized(NearestOn(wall, position) - position), gap});
    if (walls_.size() > kMostWalls) walls_.pop_back();
    if (walls_.size() == kMostWalls) horizon = walls_.back().gap;
  });
}

NearWallSet::Passage NearWallSet::Narrowest() const {
  Passage passage;
  for (size_t i = 1; i < walls_.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const Near& a = walls_[i];
      const Near& b = walls_[j];
      if (Dot(a.toward, b.toward) > kOpposite) continue;
      const float width = Length(a.toward * (a.gap + radius_) - b.toward * (b.gap + radius_));
      if (width < passage.width) passage = {width, &a, &b};
    }
  }
  return passage;
}

std::pair<Vec2, Vec2> NearWallSet::PassageSides() const {
  const Passage passage = Narrowest();
  return {NearestOn(*passage.one_side->wall, position_),
          NearestOn(*passage.other_side->wall, position_)};
}

bool NearWallSet::Hides(Vec2 offset) const {
  const float distance = Length(offset);
  for (const Near& near : walls_) {
    if (near.gap + clearance_ > distance) break;
    const Vec2 a = near.wall->a - position_;
    const Vec2 b = near.wall->b - position_;
    if (Cross(offset, a) * Cross(offset, b) < 0 && Cross(a, b) * Cross(a - offset, b - offset) < 0)
      return true;
  }
  return false;
}

float NearWallSet::FreeTravel(Vec2 direction, float most) const {
  for (const Near& near : walls_) {
    if (near.gap >= most) break;
    const Wall& wall = *near.wall;
    const float thickness = wall.radius + clearance_ - (1 - kSolidCore) * radius_;
    most = std::min({most, TravelToDisc(wall.a - position_, thickness, direction),
                     TravelToDisc(wall.b - position_, thickness, direction)});
    const Vec2 offset = position_ - wall.center;
    const float height = Cross(wall.axis, offset);
    const float approach = Cross(wall.axis, direction) * (height > 0 ? -1.0F : 1.0F);
    if (approach <= 0) continue;
    const float travel = std::max(std::abs(height) - thickness, 0.0F) / approach;
    if (std::abs(Dot(wall.axis, offset + direction * travel)) <= wall.half_length)
      most = std::min(most, travel);
  }
  return most;
}

void NearWallSet::Limit(HalfPlanes& velocities, float seconds) const {
  for (const Near& near : walls_) velocities.Limit(near.toward, std::max(near.gap, 0.0F) / seconds);
}

}  // namespace throng::internal
