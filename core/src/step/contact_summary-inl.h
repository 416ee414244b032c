// Adds up what a vector of agents touches in the solver's last iteration.

#if defined(THRONG_STEP_CONTACT_SUMMARY_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_STEP_CONTACT_SUMMARY_INL_H_
#undef THRONG_STEP_CONTACT_SUMMARY_INL_H_
#else
#define THRONG_STEP_CONTACT_SUMMARY_INL_H_
#endif

#include "step/right_of_way-inl.h"
#include "step/wall_collision-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

// An agent against one neighbour, as the solver finds them.
struct Encounter {
  Mask present;
  Vec2s normal;  // From the neighbour to the agent.
  Floats radii;
  Floats penetration;  // Of the minimum spacing; negative while there is room.
  Bodies body;
  Motions motion;
  RightOfWay way;
};

class ContactSummary {
 public:
  HWY_INLINE ContactSummary(const Settings& settings, Vec2s desired_velocity, Mask stable,
                            Ints last_partner)
      : settings_(settings),
        heading_(Normalized(desired_velocity)),
        stable_(stable),
        last_partner_(last_partner) {}

  HWY_INLINE void Add(const Encounter& other) {
    // A contact is ahead within this cosine of the heading, which takes in the two forward
    // neighbours of a packed crowd and leaves out those that walk alongside.
    constexpr float kAhead = 0.45F;
    // The share of the summed radii at which penetration makes full pressure.
    constexpr float kFullPenetration = 0.25F;

    const Floats depth = other.penetration / other.radii;
    const Mask touching = other.present & (depth >= -settings_.contact_skin_ratio);
    const Mask blocking =
        touching & other.way.is_blocked() & (Dot(heading_, other.normal) < -kAhead);
    touch_.tally = touch_.tally + Where(touching, 1 << Touch::kAgentsShift) +
                   Where(blocking, 1 << Touch::kBlockingShift);
    Set(touching, touch_.combined_normal, touch_.combined_normal + other.normal);
    Set(blocking & (depth > 0), touch_.forward_penetration,
        Max(touch_.forward_penetration, Min(depth * (1 / kFullPenetration), 1)));
    by_priority_ =
        by_priority_ + Where(touching, Select(other.way.outranks, 1,
                                              Select(other.way.outranked, Ints(1 << 16), 1 << 8)));
    ConsiderAsHold(other, touching, depth);
  }

  HWY_INLINE void Add(const WallContacts& walls) {
    touch_.tally = touch_.tally + ShiftLeft<Touch::kObstaclesShift>(walls.count);
    Set(walls.count != 0, touch_.combined_normal, touch_.combined_normal + walls.combined_normal);
  }

  HWY_INLINE Touches touch() const {
    return {touch_.combined_normal, touch_.forward_penetration, touch_.tally | hold_flags_};
  }

  HWY_INLINE Holds hold(float seconds) const {
    return {hold_normal_, hold_speed_ + Min(hold_penetration_, 0) / seconds, hold_partner_};
  }

  HWY_INLINE void StoreDiagnostics(Ints neighbor_count, Floats correction_limit,
                                   Diagnostics* to) const {
    const Floats limit = Select(hold_partner_ != kNoSlot, correction_limit, 0);
    alignas(64) uint32_t counts[kLanes];
    alignas(64) float details[4][kLanes];
    Store(by_priority_ | ShiftLeft<24>(neighbor_count), counts);
    Store(hold_mass_, details[0]);
    Store(hold_radius_, details[1]);
    Store(Max(hold_penetration_, 0), details[2]);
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
  HWY_INLINE void ConsiderAsHold(const Encounter& other, Mask touching, Floats depth) {
    const float retention =
        settings_.contact_skin_ratio * settings_.contact_retention_skin_multiplier;
    const Mask retained =
        other.present & (other.motion.slot == last_partner_) & (depth >= -retention);
    const Mask blocks = other.way.yields();
    const Ints flags = Where(blocks, Touch::kHoldBlocks) |
                       Where(blocks & other.way.dominated, Touch::kHoldIsDominant);
    const Floats score =
        Select(retained & ~stable_, depth + (retention - settings_.contact_skin_ratio), depth);
    const Mask same_kind = stable_ | (flags == hold_flags_);
    const Mask better = (touching | retained) & ((same_kind & (score > hold_score_)) |
                                                 (~same_kind & (flags > hold_flags_)));
    Set(better, hold_flags_, flags);
    Set(better, hold_score_, score);
    Set(better, hold_partner_, other.motion.slot);
    Set(better, hold_normal_, other.normal);
    Set(better, hold_speed_, Min(Dot(other.normal, other.motion.velocity), 0));
    Set(better, hold_penetration_, other.penetration);
    Set(better, hold_mass_, other.body.mass);
    Set(better, hold_radius_, other.body.radius);
  }

  const Settings& settings_;
  const Vec2s heading_;
  const Mask stable_;
  const Ints last_partner_;
  Touches touch_{};
  Ints by_priority_{};  // A byte each for lower, equal and higher.

  Ints hold_flags_{};
  Ints hold_partner_ = kNoSlot;
  Floats hold_score_ = -kHuge;
  Vec2s hold_normal_{};
  Floats hold_speed_{};
  Floats hold_penetration_{};
  Floats hold_mass_{};
  Floats hold_radius_{};
};

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
