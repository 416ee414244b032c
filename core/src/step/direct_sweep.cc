#include "step/direct_sweep.h"

#include "space/sweep.h"

namespace throng::internal {
namespace {

// An agent that overlaps more than this many is in a pile, where looking further is quadratic.
constexpr int kMostOverlaps = 64;

}  // namespace

DirectSweep::DirectSweep(const Tick& tick)
    : tick_(tick), bodies_(tick.world.agents.bodies), motions_(tick.world.agents.motions) {
  for (const Tier& tier : tick.world.grid.tiers.span()) {
    for (Row row = tier.rows.begin; tier.assertive && row < tier.rows.end; ++row) {
      const Vec2 velocity{tick.scratch.steered_x[row], tick.scratch.steered_y[row]};
      longest_move_ = std::max(longest_move_, Length(velocity) * tick.seconds);
    }
  }
}

Vec2 DirectSweep::OncomingMove(Row other, Vec2 toward_it) const {
  if ((motions_[other].traits & Motion::kDirect) == 0) return {};
  const Vec2 velocity{tick_.scratch.steered_x[other], tick_.scratch.steered_y[other]};
  return Dot(velocity, toward_it) < 0 ? velocity * tick_.seconds : Vec2{};
}

std::optional<DirectSweep::Blocker> DirectSweep::FirstBlocker(Row row, Vec2 position, Vec2 move,
                                                              float elapsed, Row touching) const {
  const World& world = tick_.world;
  const Filter& filter = world.agents.filters[row];
  const Body& body = bodies_[row];
  const Path path(position, move, Length(move));
  std::optional<Blocker> first;
  int overlaps = 0;
  for (const Tier& tier : world.grid.tiers.span()) {
    const float reach = body.radius + tier.largest_radius + (tier.assertive ? longest_move_ : 0);
    WalkGrid(world.grid, bodies_.data(), tier, path, reach, [&](Row other) {
      const Filter& theirs = world.agents.filters[other];
      if (other == row || other == touching ||
          !Collide(filter.layer, filter.collision_mask, theirs.layer, theirs.collision_mask)) {
        return true;
      }
      const Vec2 oncoming = OncomingMove(other, bodies_[other].position - body.position);
      const Vec2 offset = bodies_[other].position - position + oncoming * elapsed;
      const Vec2 relative = move - oncoming * (1 - elapsed);
      const Path approach({}, relative, Length(relative));
      const float spacing =
          (body.radius + bodies_[other].radius) * world.settings.minimum_spacing_ratio;
      const std::optional<double> distance = approach.DistanceTo(offset.x, offset.y, spacing);
      if (!distance || *distance >= approach.length) return true;

      const auto share = static_cast<float>(*distance / approach.length);
      const Vec2 away = relative * share - offset;
      if (Dot(move, away) < 0 && Length(away) > 0 && (!first || share < first->share)) {
        first = Blocker{other, share, away / Length(away)};
      }
      return *distance > 0 || ++overlaps < kMostOverlaps;
    });
  }
  return first;
}

Vec2 DirectSweep::Constrain(Row row, Vec2 move, int slides, Vec2& velocity) const {
  Vec2 made;
  float elapsed = 0;
  Blocker last{.row = row};
  for (; slides >= 0 && move != Vec2{}; --slides) {
    const std::optional<Blocker> blocker =
        FirstBlocker(row, bodies_[row].position + made, move, elapsed, last.row);
    if (!blocker) return made + move;
    const auto slide = [&](Vec2 v) {
      const Vec2 along = v - blocker->normal * std::min(Dot(v, blocker->normal), 0.0F);
      return Dot(along, last.normal) < 0 ? Vec2{} : along;
    };
    made = made + move * blocker->share;
    elapsed += (1 - elapsed) * blocker->share;
    move = slide(move * (1 - blocker->share));
    velocity = slide(velocity);
    last = *blocker;
  }
  return made;
}

}  // namespace throng::internal
