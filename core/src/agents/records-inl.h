// The 16-byte records of the agent table, transposed so that each field is a vector.

#if defined(THRONG_AGENTS_RECORDS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef THRONG_AGENTS_RECORDS_INL_H_
#undef THRONG_AGENTS_RECORDS_INL_H_
#else
#define THRONG_AGENTS_RECORDS_INL_H_
#endif

#include "agents/records.h"
#include "base/column.h"
#include "simd/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {

struct Bodies {
  Vec2s position;
  Floats radius;
  Floats mass;
};

struct Motions {
  HWY_INLINE Mask Has(uint32_t flags) const { return HasAny(traits, flags); }
  HWY_INLINE Ints priority() const { return ShiftRight<Motion::kPriorityShift>(traits); }
  HWY_INLINE Ints team() const { return traits & Motion::kTeam; }
  HWY_INLINE Ints stance() const {
    return ShiftRight<Motion::kStanceShift>(traits & Motion::kStance);
  }

  Vec2s velocity;
  Ints slot;
  Ints traits;
};

struct SteeringInputs {
  Vec2s desired_velocity;
  Floats avoidance_weight;
  Floats correction_velocity_weight;
};

struct Filters {
  // Whether the two pass through each other.
  HWY_INLINE Mask Passes(uint32_t other_layer, uint32_t other_mask) const {
    return ((collision_mask & other_layer) == 0) | ((layer & other_mask) == 0);
  }
  HWY_INLINE Mask CollidesWith(uint32_t other_layer, uint32_t other_mask) const {
    return ~Passes(other_layer, other_mask);
  }

  Ints layer;
  Ints collision_mask;
  Ints contact_event_mask;
  Floats maximum_correction_speed;
};

struct ContactSummaries {
  Floats forward_penetration;
  Ints tally;
  Ints partner;
  Ints report;
};

struct Goals {
  // As in OrderState.
  HWY_INLINE Mask Is(OrderStatePart auto... states) const {
    return HasAny(state, OrderState::BitsOf(states...));
  }
  HWY_INLINE Mask Apply(Mask lanes, Transition transition) {
    if (transition.unless != 0) lanes = lanes & ~HasAny(state, transition.unless);
    Set(lanes, state, (state & ~transition.clear) | transition.set);
    return lanes;
  }

  Vec2s target;
  Floats speed;
  Ints state;
};

struct Progresses {
  Ints order;
  Floats nearest;
  Floats stalled_seconds;
  Floats queued_seconds;
};

// The pointer only picks the overload.
HWY_INLINE Goals Unpack(const Goal*, const Quad& q) { return {{q.a, q.b}, q.c, BitsOf(q.d)}; }
HWY_INLINE Progresses Unpack(const Progress*, const Quad& q) {
  return {BitsOf(q.a), q.b, q.c, q.d};
}
HWY_INLINE Bodies Unpack(const Body*, const Quad& q) { return {{q.a, q.b}, q.c, q.d}; }
HWY_INLINE Motions Unpack(const Motion*, const Quad& q) {
  return {{q.a, q.b}, BitsOf(q.c), BitsOf(q.d)};
}
HWY_INLINE SteeringInputs Unpack(const SteeringInput*, const Quad& q) {
  return {{q.a, q.b}, q.c, q.d};
}
HWY_INLINE Filters Unpack(const Filter*, const Quad& q) {
  return {BitsOf(q.a), BitsOf(q.b), BitsOf(q.c), q.d};
}
HWY_INLINE ContactSummaries Unpack(const ContactSummary*, const Quad& q) {
  return {q.a, BitsOf(q.b), BitsOf(q.c), BitsOf(q.d)};
}

// The agents from `records` on.
template <typename Record>
HWY_INLINE auto LoadRecords(const Record* records) {
  PrefetchAhead(records);
  return Unpack(records, LoadQuad(records));
}

HWY_INLINE Floats LoadLevels(const Footing* footings) { return LoadQuad(footings).b; }

HWY_INLINE Ints LoadTargetSlots(const Quarry* quarries) { return BitsOf(LoadQuad(quarries).c); }

// AgentTable::IsUnsmoothed for the agents from `first` on.
HWY_INLINE Mask AreUnsmoothed(const Motions& motion, const Column<Locomotion>& locomotions,
                              Row first) {
  const Mask immediate = motion.Has(Motion::kImmediate);
  if (locomotions.empty()) return immediate;
  const Quad locomotion = LoadQuad(&locomotions[first]);
  return immediate | (Min(locomotion.b, locomotion.c) < kNoLimit);
}

// Of the agents from `first` on.
HWY_INLINE Ints OffsetsFrom(Row first) { return ShiftLeft<kRecordShift>(CountFrom(first)); }

// The agent that each lane's offset names.
template <typename Record>
HWY_INLINE auto FetchRecords(const Record* table, const RecordOffset* offsets) {
  return Unpack(table, FetchQuad(table, offsets));
}

HWY_INLINE void Store(const Goals& v, Goal* to) {
  StoreQuad({v.target.x, v.target.y, v.speed, FromBits(v.state)}, to);
}
HWY_INLINE void Store(const Progresses& v, Progress* to) {
  StoreQuad({FromBits(v.order), v.nearest, v.stalled_seconds, v.queued_seconds}, to);
}
HWY_INLINE void Store(const SteeringInputs& v, SteeringInput* to) {
  StoreQuad({v.desired_velocity.x, v.desired_velocity.y, v.avoidance_weight,
             v.correction_velocity_weight},
            to);
}
HWY_INLINE void Store(const Bodies& v, Body* to) {
  StoreQuad({v.position.x, v.position.y, v.radius, v.mass}, to);
}
HWY_INLINE void Store(const Motions& v, Motion* to) {
  StoreQuad({v.velocity.x, v.velocity.y, FromBits(v.slot), FromBits(v.traits)}, to);
}
HWY_INLINE void Store(const ContactSummaries& v, ContactSummary* to) {
  StoreQuad({v.forward_penetration, FromBits(v.tally), FromBits(v.partner), FromBits(v.report)},
            to);
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
