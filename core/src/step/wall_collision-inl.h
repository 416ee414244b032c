// Keeps a vector of agents out of walls, by collide-and-slide and depenetration.
//
// A short move cannot carry a centre that starts clear across a wall, so it is simply made, and
// the agent is then ejected from whatever it overlaps. Only long moves, and agents that start deep
// in a wall, pay for a sweep.

#if defined(THRONG_STEP_WALL_COLLISION_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_WALL_COLLISION_INL_H_
#undef THRONG_STEP_WALL_COLLISION_INL_H_
#else
#define THRONG_STEP_WALL_COLLISION_INL_H_
#endif

#include "obstacles/wall_geometry-inl.h"
#include "step/near_walls.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// Room for a count and the walls of one vector in NearWalls::lists. A count this large means
// that they did not fit.
inline constexpr uint32_t kNearWallRoom = NearWalls::kRoomPerAgent * kLanes;

// `v` without its part into the surface `normal`. If that leads into `earlier`, it is a corner.
HWY_INLINE Vec2s Slide(Vec2s v, Vec2s normal, Vec2s earlier) {
  const Floats into = Dot(v, normal);
  const Vec2s along = v - normal * into;
  const Mask cornered = (Dot(along, earlier) < 0) & (Dot(normal, earlier) < 0);
  return Select(into < 0, Select(cornered, Vec2s(), along), v);
}

struct WallContacts {
  Ints count;
  Vec2s combined_normal;
};

// What a WallCollider reads.
struct WallInputs {
  const SpatialIndex<Wall>& index;
  const NearWalls& near;
  const AgentColumns& agents;
  bool all_collide;
  float skin_ratio;
  float inset;

  bool any() const { return !index.items.empty(); }
};

class WallCollider {
 public:
  // Each agent's leeway is measured from its `anchor`.
  HWY_INLINE WallCollider(const WallInputs& walls, Row first, Mask lanes, Floats radius,
                          Vec2s anchor)
      : index_(walls.index),
        near_(&walls.near.lists[NearWalls::ListAt(first)]),
        filter_(walls.agents, walls.all_collide, first),
        lanes_(lanes),
        radius_(ClearanceOf(radius, walls.inset)),
        anchor_(anchor),
        leeway_(Load(&walls.near.leeways[first])),
        gap_(Load(&walls.near.gaps[first])),
        skin_(radius * walls.skin_ratio) {
    PrefetchAhead(near_, kNearWallRoom);
    PrefetchAhead(&walls.near.leeways[first]);
    PrefetchAhead(&walls.near.gaps[first]);
    // Walls are stored along a curve, not by strip, so no prefetcher would guess the next ones.
    // What a list has past its count does no harm here.
    if (first + kRowsAhead + kLanes > walls.agents.size()) return;
    const uint32_t* later = near_ + NearWalls::ListAt(kRowsAhead);
    for (uint32_t i = 1; i < std::min(kNearWallRoom, kWallsPrefetched + 1); ++i)
      Prefetch(index_.items.data(), later[i]);
  }

  // Where the agents of `moving` end up when they try to go from `from` to `to`. Each wall that
  // they meet takes its part out of `velocity`.
  HWY_INLINE Vec2s Move(Mask moving, Vec2s from, Vec2s to, Vec2s& velocity) {
    moving = moving & lanes_;
    const Mask started_clear = gap_ > -Tolerance(from);
    Vec2s position = Travel(moving, from, to, velocity);
    Vec2s last_normal{};
    for (int round = 0;; ++round) {
      const Nearest nearest = FindNearest(moving, position);
      Set(moving, gap_, nearest.gap);
      moving = moving & (nearest.gap < (round == 0 ? Floats(0) : -Tolerance(position)));
      if (!Any(moving) || round == kEjectionRounds) break;
      const Vec2s normal = nearest.view.Normal();
      Set(moving, velocity, Slide(velocity, normal, last_normal));
      const Vec2s push = round == 0 ? normal * -nearest.gap
                                    : Ejection(nearest, normal, last_normal, started_clear);
      Set(moving, position, Travel(moving, position, position + push, velocity));
      last_normal = normal;
      if (round > 0) continue;
      const Mask freed = moving & (nearest.next_gap > -nearest.gap);
      Set(freed, gap_, 0);
      moving = moving & ~freed;
      if (!Any(moving)) break;
    }
    // There is no room where it wanted to go, as in a crack narrower than itself.
    const Mask refused = moving & started_clear;
    Set(refused, velocity, Vec2s());
    Set(refused, gap_, 0);
    return Select(refused, from, position);
  }

  // The obstacles within the skin of each agent at `position`.
  HWY_INLINE WallContacts Contacts(Vec2s position) const {
    WallContacts contacts{};
    // The walls of one obstacle count once. So few can touch one circle that a short memory does.
    Ints counted[3] = {};
    ForEachWall(lanes_, position, position, skin_, [&](const Wall& wall, Mask lanes) HWY_ATTR {
      const WallView view = WallView::Of(wall, position);
      Mask touching = lanes & (view.Distance() <= radius_ + wall.radius + skin_);
      for (const Ints& tag : counted) touching = touching & (tag != wall.tag);
      Set(touching, counted[2], counted[1]);
      Set(touching, counted[1], counted[0]);
      Set(touching, counted[0], wall.tag);
      Set(touching, contacts.count, Min(contacts.count + 1, Ints(0xFF)));
      Set(touching, contacts.combined_normal, contacts.combined_normal + view.Normal());
    });
    return contacts;
  }

  HWY_INLINE Floats gap() const { return gap_; }
  HWY_INLINE void set_gap(Floats gap) { gap_ = gap; }
  HWY_INLINE Floats LeewayAt(Vec2s position) const { return leeway_ - Length(position - anchor_); }

 private:
  // A move of up to this many radii is short: it cannot reach a wall's centre line from less than
  // the same depth, nor hop through a crack more than 1% narrower than the agent.
  static constexpr float kShortMove = 0.25F;
  // A sweep stops this share of the way to contact, so that it glides over the joints of a wall.
  static constexpr float kSweepShare = 0.998F;
  // An overlap of this many radii is rounding.
  static constexpr float kSlop = 0.001F;
  // An ejection of up to this many radii needs no second look, if no other wall is as near.
  static constexpr float kShallow = 0.2F;
  // Two walls make a corner. What is left of a move after one more is dropped.
  static constexpr int kSlides = 3;
  // An agent that this many pushes do not free is in a crack narrower than itself.
  static constexpr int kEjectionRounds = 6;
  static constexpr uint32_t kWallsPrefetched = 5;
  static constexpr Row kRowsAhead = 32;

  struct Nearest {
    Floats gap;
    Floats next_gap;  // Of the second nearest. Neither counts beyond kShallow.
    WallView view;
  };

  HWY_INLINE Floats Tolerance(Vec2s position) const {
    return radius_ * kSlop + Resolution(position);
  }

  // Calls `visit(wall, lanes)` for at least the walls within `margin` of each agent of `wanted`
  // on its way from `a` to `b`.
  template <typename Visitor>
  HWY_INLINE void ForEachWall(Mask wanted, Vec2s a, Vec2s b, Floats margin,
                              const Visitor& visit) const {
    const auto visit_index = [&](uint32_t index) HWY_ATTR {
      const Wall& wall = index_.items[index];
      visit(wall, wanted & filter_.BlockedBy(wall));
    };
    const Floats room = leeway_ - margin - Tolerance(a);
    const Floats strayed = Max(LengthSquared(a - anchor_), LengthSquared(b - anchor_));
    if (near_[0] < kNearWallRoom && !Any(wanted & ((room < 0) | (strayed > Square(room))))) {
      for (uint32_t i = 1; i <= near_[0]; ++i) visit_index(near_[i]);
    } else {
      ForEachOverlapping(index_, Boxes(wanted, a, b, radius_ + margin), visit_index);
    }
  }

  // The wall that each agent overlaps most, if any.
  HWY_INLINE Nearest FindNearest(Mask wanted, Vec2s position) const {
    const Floats margin = radius_ * kShallow;
    Nearest nearest{.gap = margin, .next_gap = margin};
    ForEachWall(wanted, position, position, margin, [&](const Wall& wall, Mask lanes) HWY_ATTR {
      const WallView view = WallView::Of(wall, position);
      const Floats gap = Select(lanes, view.Distance() - (radius_ + wall.radius), kHuge);
      Set(gap < nearest.gap, nearest.view, view);
      nearest.next_gap = Min(Max(gap, nearest.gap), nearest.next_gap);
      nearest.gap = Min(gap, nearest.gap);
    });
    return nearest;
  }

  // The push that frees an agent from `nearest` without undoing the last one.
  HWY_INLINE static Vec2s Ejection(const Nearest& nearest, Vec2s normal, Vec2s last_normal,
                                   Mask started_clear) {
    // Below this sine of the angle between two walls, the way out along one is too long to trust.
    constexpr float kLeastWedge = 0.1F;
    // How far it slips sideways in a round, in depths of its overlap.
    constexpr float kSlipDepths = 2;
    const Floats depth = -nearest.gap;
    const Floats agreement = Dot(normal, last_normal);
    const Vec2s way_out = normal - last_normal * Min(agreement, 0);
    const Floats gain = LengthSquared(way_out);
    // Between facing walls the middle is the best there is, unless it can slip round one of them.
    const Vec2s left = Left(normal);
    const Mask curved = Abs(nearest.view.along) >= nearest.view.half_length;
    const Floats lean = Select(LengthSquared(way_out) > kTiny, Dot(left, way_out),
                               Select(left.y == 0, left.x, left.y));
    const Vec2s slip = Select(curved & ~started_clear, Select(lean < 0, -left, left), Vec2s());
    return Select(gain > Square(kLeastWedge), way_out * (depth * Inverse(gain)),
                  (normal * 0.5F + slip * kSlipDepths) * depth);
  }

  HWY_INLINE Vec2s Travel(Mask moving, Vec2s from, Vec2s to, Vec2s& velocity) const {
    const Floats short_move = radius_ * kShortMove;
    const Mask risky =
        moving & ((LengthSquared(to - from) > Square(short_move)) | (gap_ < -short_move));
    return Any(risky) ? Select(risky, Sweep(risky, from, to - from, velocity), to) : to;
  }

  HWY_NOINLINE Vec2s Sweep(Mask moving, Vec2s position, Vec2s rest, Vec2s& velocity) const {
    Vec2s last_normal{};
    for (int slide = 0; slide < kSlides && Any(moving); ++slide) {
      const Floats length = Length(rest);
      const Vec2s direction = rest * Inverse(length);
      Floats free = length;
      WallView met{};
      ForEachWall(moving, position, position + rest, 0, [&](const Wall& wall, Mask lanes) HWY_ATTR {
        const WallView view = WallView::Of(wall, position);
        const Floats distance = view.Distance();
        lanes = lanes & (distance - (radius_ + wall.radius) < length);
        if (!Any(lanes)) return;
        // An agent that is already in the wall may leave it, but go no deeper.
        const Floats contact = Min(distance, radius_ + wall.radius);
        const Floats reach = contact - Min(contact, radius_) * (1 - kSweepShare) -
                             Min(Resolution(position), contact * 0.5F);
        const Floats travel = view.FreeTravel(direction, reach);
        const Mask first = lanes & (travel < free) & (distance > kTiny);
        Set(first, free, travel);
        Set(first, met, view);
      });
      const Mask hit = moving & (free < length);
      const Vec2s normal = met.Moved(direction * free).Normal();
      Set(moving, position, position + Select(hit, direction * free, rest));
      Set(hit, velocity, Slide(velocity, normal, last_normal));
      rest = Slide(direction * (length - free), normal, last_normal);
      last_normal = normal;
      moving = hit;
    }
    return position;
  }

  const SpatialIndex<Wall>& index_;
  const uint32_t* near_;
  const WallFilter filter_;
  const Mask lanes_;
  const Floats radius_;
  const Vec2s anchor_;
  const Floats leeway_;
  Floats gap_{};
  const Floats skin_;
};

HWY_INLINE Vec2s ClampToWorld(Vec2s position) {
  return {Clamp(position.x, -kMaxCoordinate, kMaxCoordinate),
          Clamp(position.y, -kMaxCoordinate, kMaxCoordinate)};
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
