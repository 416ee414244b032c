// Adds up what a vector of agents touches in the solver's last iteration.

#if defined(THRONG_STEP_SOLVE_CONTACT_ACCUMULATOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_SOLVE_CONTACT_ACCUMULATOR_INL_H_
#undef THRONG_STEP_SOLVE_CONTACT_ACCUMULATOR_INL_H_
#else
#define THRONG_STEP_SOLVE_CONTACT_ACCUMULATOR_INL_H_
#endif

#include "step/right_of_way-inl.h"
#include "step/wall_collision-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// An agent against one neighbour, as the solver finds them.
struct NeighborContact {
  Mask present;
  Vec2s normal;  // From the neighbour to the agent.
  Floats radii;
  Floats penetration;  // Of the minimum spacing; negative while there is room.
  Bodies body;
  Motions motion;
  RightOfWay way;
};

class ContactAccumulator {
 public:
  HWY_INLINE ContactAccumulator(const Settings& settings, Vec2s desired_velocity, Mask stable,
                                Ints last_partner, bool diagnostics)
      : settings_(settings),
        diagnostics_(diagnostics),
        heading_(Normalized(desired_velocity)),
        stable_(stable),
        last_partner_(last_partner) {}

  HWY_INLINE void Add(const NeighborContact& other) {
    // A contact is ahead within this cosine of the heading, which takes in the two forward
    // neighbours of a packed crowd and leaves out those that walk alongside.
    constexpr float kAhead = 0.45F;
    // The share of the summed radii at which penetration makes full pressure.
    constexpr float kFullPenetration = 0.25F;

    const Floats depth = other.penetration / other.radii;
    const Mask touching = other.present & (depth >= -settings_.contact_skin_ratio);
    const Mask blocking =
        touching & other.way.is_blocked() & (Dot(heading_, other.normal) < -kAhead);
    tally_ = tally_ + Where(touching, 1 << ContactSummary::kAgentsShift) +
             Where(blocking, 1 << ContactSummary::kBlockingShift);
    combined_normal_ = combined_normal_ + OrZero(touching, other.normal);
    penetration_ = Max(OrZero(blocking, Min(depth * (1 / kFullPenetration), 1)), penetration_);
    ConsiderAsPrimary(other, touching, depth);
    if (!diagnostics_) return;
    by_priority_ =
        by_priority_ + Where(touching, Select(other.way.outranks, 1,
                                              Select(other.way.outranked, Ints(1 << 16), 1 << 8)));
  }

  HWY_INLINE void Add(const WallContacts& walls) {
    tally_ = tally_ + ShiftLeft<ContactSummary::kObstaclesShift>(walls.count);
    Set(walls.count != 0, combined_normal_, combined_normal_ + walls.combined_normal);
  }

  HWY_INLINE Mask has_new_partner() const { return primary_partner_ != last_partner_; }

  // Of the agents from `first` on, into the columns by row.
  HWY_INLINE void StoreResults(Row first, float seconds, ContactSummary* summaries,
                               ContactNormals* normals, float* allowed_speeds) const {
    Store({penetration_, tally_ | primary_flags_, primary_partner_, CountFrom(first)},
          summaries + first);
    StoreQuad({combined_normal_.x, combined_normal_.y, primary_normal_.x, primary_normal_.y},
              normals + first);
    PrefetchAhead(allowed_speeds + first);
    Store(primary_speed_ + Min(primary_penetration_, 0) / seconds, allowed_speeds + first);
  }

  HWY_INLINE void StoreDiagnostics(Ints neighbor_count, Floats correction_limit,
                                   Diagnostics* to) const {
    const Floats limit = Select(primary_partner_ != kNoSlot, correction_limit, 0);
    alignas(64) uint32_t counts[kLanes];
    alignas(64) float details[4][kLanes];
    Store(by_priority_ | ShiftLeft<24>(neighbor_count), counts);
    Store(primary_mass_, details[0]);
    Store(primary_radius_, details[1]);
    Store(Max(primary_penetration_, 0), details[2]);
    Store(limit, details[3]);
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      const auto count = [&](int byte) { return static_cast<uint8_t>(counts[lane] >> 8 * byte); };
      to[lane] = {count(0),         count(1),         count(2),         count(3),
                  details[0][lane], details[1][lane], details[2][lane], details[3][lane]};
    }
  }

 private:
  // A dominant contact comes before one that blocks, and that before the rest. Among equals the
  // deepest wins, with a head start for last tick's. A stable agent goes by depth alone.
  HWY_INLINE void ConsiderAsPrimary(const NeighborContact& other, Mask touching, Floats depth) {
    const float retention =
        settings_.contact_skin_ratio * settings_.contact_retention_skin_multiplier;
    const Mask retained =
        other.present & (other.motion.slot == last_partner_) & (depth >= -retention);
    const Mask blocks = other.way.yields();
    const Ints flags = Where(blocks, ContactSummary::kConstraintBlocks) |
                       Where(blocks & other.way.dominated, ContactSummary::kConstraintIsDominant);
    const Floats score =
        Select(retained & ~stable_, depth + (retention - settings_.contact_skin_ratio), depth);
    const Mask same_kind = stable_ | (flags == primary_flags_);
    const Mask better = (touching | retained) & ((same_kind & (score > primary_score_)) |
                                                 (~same_kind & (flags > primary_flags_)));
    Set(better, primary_flags_, flags);
    Set(better, primary_score_, score);
    Set(better, primary_partner_, other.motion.slot);
    Set(better, primary_normal_, other.normal);
    Set(better, primary_speed_, Min(Dot(other.normal, other.motion.velocity), 0));
    Set(better, primary_penetration_, other.penetration);
    if (!diagnostics_) return;
    Set(better, primary_mass_, other.body.mass);
    Set(better, primary_radius_, other.body.radius);
  }

  const Settings& settings_;
  const bool diagnostics_;
  const Vec2s heading_;
  const Mask stable_;
  const Ints last_partner_;
  Ints tally_{};
  Vec2s combined_normal_{};
  Floats penetration_{};  // Forward.
  Ints by_priority_{};    // A byte each for lower, equal and higher.

  Ints primary_flags_{};
  Ints primary_partner_ = kNoSlot;
  Floats primary_score_ = -kHuge;
  Vec2s primary_normal_{};
  Floats primary_speed_{};
  Floats primary_penetration_{};
  Floats primary_mass_{};
  Floats primary_radius_{};
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
