// Position-based dynamics for non-penetration, by Jacobi iteration with averaged corrections. Every
// agent reads the positions of the last iteration and writes only its own, so the order in which
// agents are solved changes nothing.

#include "step/solve/overlap_solver.h"

#include "base/hash.h"
#include "base/set_bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/solve/overlap_solver.cc"
#include "hwy/foreach_target.h"
// Once for each instruction set, so after foreach_target.h:
#include "simd/tile-inl.h"
#include "step/solve/contact_accumulator-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// Corrections shared with peers are divided by their summed shares times this, if that is over 1.
// Added in full they overshoot, and a packed crowd shivers.
constexpr float kRelaxation = 0.85F;

// An agent that stands still ignores a push of less than this many radii. Without that, a pack
// would take minutes to spread the last of its overlap, and never sleep.
constexpr float kLeastPush = 2e-4F;

// In SolverScratch, above the number of ranks.
constexpr int32_t kShoved = 1 << 8;

// Widens a test on squared distances, so that rounding hides no pair from the exact one.
constexpr float kRoundingMargin = 1.0001F;

// A direction for two agents on one point: opposite for the two, and different from pair to pair,
// so that a stack spreads out and does not form a line. It depends on their ids alone.
HWY_NOINLINE Vec2s TieBreakNormal(const AgentTable& agents, Mask lanes, Row first,
                                  const RecordOffset* others) {
  const auto spot = [&](Row row) {
    const uint64_t bits = RandomBits(agents.keys[row].id, 0);
    return Vec2{static_cast<float>(bits >> 40), static_cast<float>(bits & 0xFFFFFF)};
  };
  LaneArray offsets(Vec2s{});
  for (const uint32_t lane : SetBits(Bits(lanes))) {
    offsets.Put(lane, spot(first + lane) - spot(others[lane] >> kRecordShift));
  }
  return Normalized(offsets.All());
}

// What one iteration reads and writes.
struct Columns {
  const AgentTable& agents;  // For the columns that no iteration writes.
  const NeighborLists& neighbors;
  WallInputs walls;
  const Body* bodies;
  const Motion* motions;
  Body* solved_bodies;
  int32_t* close_ranks;
  float* wall_gap;

  // For the last iteration.
  const ContactSummary* contacts = nullptr;
  Motion* solved_motions = nullptr;
  ContactSummary* solved_contacts = nullptr;
  ContactNormals* normals = nullptr;
  float* allowed_speeds = nullptr;
  Diagnostics* diagnostics = nullptr;
};

// From the neighbours of one rank.
struct Separation {
  Vec2s offset;
  Mask is_near;
};

// Returns a bit for each rank at which some neighbour is within `near` summed radii. With `kFirst`
// it looks at all ranks, and sets `close_ranks` to as many as take in those within `close`.
// Otherwise it looks at that many. A function of its own keeps the loop's values in registers.
template <bool kFirst>
HWY_NOINLINE uint32_t FindNear(const Columns& columns, Row first, const Bodies& body, float near,
                               float close, Ints& close_ranks,
                               Separation* HWY_RESTRICT separations) {
  const Ints self = OffsetsFrom(first);
  const RecordOffset* others = columns.neighbors.OfVector(first);
  const Body* const bodies = columns.bodies;
  Ints ranks = kFirst ? Ints(0) : close_ranks;
  Ints count = 0;
  uint32_t near_ranks = 0;
  for (size_t rank = 0, end = columns.neighbors.ranks; rank < end; ++rank, others += kLanes) {
    const Mask present = kFirst ? Load(others) != self : ranks > count;
    if (!Any(present)) break;
    count = count + 1;
    const Bodies other = FetchRecords(bodies, others);
    const Vec2s offset = body.position - other.position;
    const Floats radii = body.radius + other.radius;
    const Floats distance_squared = LengthSquared(offset);
    if (kFirst) Set(present & (distance_squared < Square(radii * close)), ranks, count);
    const Mask is_near = present & (distance_squared < Square(radii * near));
    separations[rank] = {offset, is_near};
    near_ranks |= uint32_t{Any(is_near)} << rank;
  }
  close_ranks = ranks;
  return near_ranks;
}

// One vector of agents in one iteration.
template <bool kPeers>
class Solver {
 public:
  HWY_INLINE Solver(const StepContext& step, const Columns& columns, Row first, Mask lanes)
      : step_(step),
        settings_(step.settings),
        seconds_(step.seconds),
        columns_(columns),
        first_(first),
        lanes_(lanes),
        body_(LoadRecords(columns.bodies + first)),
        motion_(LoadRecords(columns.motions + first)) {}

  // Finds the neighbours within `margin` times the summed radii of the minimum spacing. The first
  // iteration also notes how many ranks the others need look at.
  HWY_INLINE void Measure(int iteration, float margin) {
    PrefetchAhead(columns_.neighbors.OfVector(first_), kLanes * NeighborLists::kUsualRanks);
    const float near = (settings_.minimum_spacing_ratio + margin) * kRoundingMargin;
    if (iteration > 0) {
      const Ints noted = Load(columns_.close_ranks + first_);
      close_ranks_ = noted & (kShoved - 1);
      shoved_ = noted > kShoved - 1;
      near_ranks_ = FindNear<false>(columns_, first_, body_, near, 0, close_ranks_, separations_);
      return;
    }
    // Beyond this many summed radii, the iterations to come cannot bring a pair into contact.
    const float close =
        settings_.minimum_spacing_ratio +
        settings_.contact_skin_ratio * settings_.contact_retention_skin_multiplier +
        settings_.maximum_correction_ratio * static_cast<float>(settings_.solver_iterations - 1);
    near_ranks_ = FindNear<true>(columns_, first_, body_, near, close, close_ranks_, separations_);
  }

  // Sums the corrections from those, and calls `also(const NeighborContact&)` for them.
  template <typename Visitor>
  HWY_INLINE void SumCorrections(const Visitor& also) {
    for (const uint32_t rank : SetBits(near_ranks_)) {
      const Separation& apart = separations_[rank];
      const RecordOffset* others = columns_.neighbors.OfVector(first_) + size_t{rank} * kLanes;
      const Floats distance = Sqrt(LengthSquared(apart.offset));
      Vec2s normal = apart.offset * Inverse(distance);
      const Mask coincident = apart.is_near & (LengthSquared(apart.offset) < kTiny * kTiny);
      if (Any(coincident)) {
        Set(coincident, normal,
            TieBreakNormal(columns_.agents, coincident & lanes_, first_, others));
        shoved_ = shoved_ | coincident;
      }
      const Bodies other = FetchRecords(columns_.bodies, others);
      const Motions motion = FetchRecords(columns_.motions, others);
      const Floats radii = body_.radius + other.radius;
      const NeighborContact contact{
          apart.is_near,
          normal,
          radii,
          radii * settings_.minimum_spacing_ratio - distance,
          other,
          motion,
          RightOfWay::Between<kPeers>(step_, body_.mass, motion_, other.mass, motion)};
      Correct(contact);
      also(contact);
    }
  }

  // Applies the corrections, within their caps and the walls.
  HWY_INLINE void Apply(ContactAccumulator* accumulator) {
    const AgentTable& agents = columns_.agents;
    moved_ = Load(&agents.moved_positions[first_]);
    Mask pushed = deepest_ > 0;
    Vec2s position = body_.position;
    if (Any(pushed) || columns_.diagnostics != nullptr) {
      limit_ = body_.radius * settings_.maximum_correction_ratio;
      if (step_.stats.any_correction_capped()) {
        const Floats speed_cap = LoadRecords(&agents.filters[first_]).maximum_correction_speed;
        const Floats unspent = Max(speed_cap * seconds_ - Length(position - moved_), 0);
        Set(speed_cap > 0, limit_, Min(limit_, unspent));
      }
      const Vec2s push =
          Select(IsStable(), deepest_push_,
                 firm_push_ + shared_push_ * (1 / Max(total_share_ * kRelaxation, 1)));
      pushed = pushed & ~((motion_.velocity == Vec2s()) &
                          (LengthSquared(push) < Square(body_.radius * kLeastPush)));
      Set(pushed, position, position + ClampLength(push, limit_));
    }
    if (columns_.walls.any()) {
      WallCollider walls(columns_.walls, first_, lanes_, body_.radius, moved_);
      if (Any(pushed)) {
        Vec2s unused{};
        Set(pushed, position, walls.Move(pushed, body_.position, position, unused));
        Store(walls.gap(), columns_.wall_gap + first_);
      }
      if (accumulator != nullptr) accumulator->Add(walls.Contacts(position));
    }
    body_.position = ClampToWorld(position);
    shoved_ = shoved_ | ~(body_.position == moved_);
    Store(body_, columns_.solved_bodies + first_);
  }

  HWY_INLINE void NoteForNextIteration() const {
    Store(close_ranks_ | Where(shoved_, kShoved), columns_.close_ranks + first_);
  }

  HWY_INLINE void Finish(const ContactAccumulator& accumulator) {
    RetainCorrection(LoadRecords(&columns_.agents.steering[first_]));
    motion_.traits =
        motion_.traits | Where(shoved_ | accumulator.has_new_partner(), Motion::kChanged);
    Store(motion_, columns_.solved_motions + first_);
    accumulator.StoreResults(first_, seconds_, columns_.solved_contacts, columns_.normals,
                             columns_.allowed_speeds);
    if (columns_.diagnostics != nullptr) {
      accumulator.StoreDiagnostics(NeighborCount(), limit_, columns_.diagnostics + first_);
    }
  }

  HWY_INLINE ContactAccumulator MakeAccumulator() const {
    return {settings_, LoadRecords(&columns_.agents.steering[first_]).desired_velocity, IsStable(),
            LoadRecords(columns_.contacts + first_).partner, columns_.diagnostics != nullptr};
  }

 private:
  HWY_INLINE Mask IsStable() const { return kPeers ? Mask{} : motion_.Has(Motion::kStable); }

  HWY_INLINE void Correct(const NeighborContact& other) {
    const Floats share = other.way.Share(body_.mass, other.body.mass);
    const Floats amount = other.penetration * share;
    const Mask pushes = other.present & (amount > 0);
    const Vec2s push = other.normal * amount;
    const Mask firm = other.way.takes_all | other.way.dominated;
    if (!kPeers) firm_push_ = firm_push_ + OrZero(pushes & firm, push);
    shared_push_ = shared_push_ + OrZero(pushes & ~firm, push);
    total_share_ = total_share_ + OrZero(pushes & ~firm, share);
    const Mask deepest = pushes & (other.penetration > deepest_);
    Set(deepest, deepest_, other.penetration);
    if (!kPeers) Set(deepest, deepest_push_, push);
  }

  HWY_INLINE void RetainCorrection(const SteeringInputs& input) {
    const Vec2s correction = body_.position - moved_;
    const Floats gain =
        input.correction_velocity_weight * (settings_.correction_velocity_influence / seconds_);
    const Mask retains = ~motion_.Has(Motion::kDirect) & (LengthSquared(correction) * gain > 0);
    if (!Any(retains)) return;
    const Floats top_speed =
        Sqrt(Max(LengthSquared(input.desired_velocity), LengthSquared(motion_.velocity)));
    Set(retains, motion_.velocity, ClampLength(motion_.velocity + correction * gain, top_speed));
  }

  HWY_INLINE Ints NeighborCount() const {
    const RecordOffset* rows = columns_.neighbors.OfVector(first_);
    Ints count = 0;
    for (int rank = 0; rank < settings_.maximum_neighbors; ++rank, rows += kLanes) {
      count = count + Where(Load(rows) != OffsetsFrom(first_), 1);
    }
    return count;
  }

  const StepContext& step_;
  const Settings& settings_;
  const float seconds_;
  const Columns& columns_;
  const Row first_;
  const Mask lanes_;
  Bodies body_;
  Motions motion_;
  Separation separations_[kMaxNeighbors];
  uint32_t near_ranks_ = 0;  // A bit for each.
  Ints close_ranks_{};
  Mask shoved_{};  // In this iteration or an earlier one.
  Vec2s moved_{};
  Vec2s firm_push_{};  // From those that will not give way.
  Vec2s shared_push_{};
  Floats total_share_{};
  Vec2s deepest_push_{};
  Floats deepest_{};
  Floats limit_{};
};

template <bool kPeers>
void Iterate(const StepContext& step, const Columns& columns, int iteration, RowRange batch) {
  using Kernel = Solver<kPeers>;
  ForEachTile(
      batch.begin, batch.end,
      [&](Row first)
          HWY_ATTR { return Kernel(step, columns, first, FirstLanes(batch.end - first)); },
      [&](Kernel& solver) HWY_ATTR { solver.Measure(iteration, 0); },
      [&](Kernel& solver)
          HWY_ATTR { solver.SumCorrections([](const NeighborContact& /*other*/) {}); },
      [&](Kernel& solver) HWY_ATTR {
        solver.Apply(nullptr);
        solver.NoteForNextIteration();
      });
}

// The last iteration, which also notes what each agent touches.
template <bool kPeers>
void Finish(const StepContext& step, const Columns& columns, int iteration, RowRange batch) {
  struct Kernel {
    HWY_INLINE Kernel(const StepContext& step, const Columns& columns, Row first, Mask lanes)
        : solver(step, columns, first, lanes), contacts(solver.MakeAccumulator()) {}

    Solver<kPeers> solver;
    ContactAccumulator contacts;
  };
  const float margin =
      step.settings.contact_skin_ratio * step.settings.contact_retention_skin_multiplier;
  ForEachTile(
      batch.begin, batch.end,
      [&](Row first)
          HWY_ATTR { return Kernel(step, columns, first, FirstLanes(batch.end - first)); },
      [&](Kernel& kernel) HWY_ATTR { kernel.solver.Measure(iteration, margin); },
      [&](Kernel& kernel) HWY_ATTR {
        kernel.solver.SumCorrections([&](const NeighborContact& other)
                                         HWY_ATTR { kernel.contacts.Add(other); });
      },
      [&](Kernel& kernel) HWY_ATTR { kernel.solver.Apply(&kernel.contacts); },
      [&](Kernel& kernel) HWY_ATTR { kernel.solver.Finish(kernel.contacts); });
}

}  // namespace

void SolveOnce(const StepContext& step, const SpatialIndex<Wall>& walls,
               const NeighborLists& neighbors, int iteration, AgentTable& agents,
               NearWalls& near_walls, SolverScratch& scratch) {
  const size_t rows = agents.size();
  const Rewrite bodies(agents.bodies, rows);
  Columns columns{.agents = agents,
                  .neighbors = neighbors,
                  .walls = {walls, near_walls, agents, step.stats.all_collide(),
                            step.settings.contact_skin_ratio, step.floors.inset},
                  .bodies = bodies.before,
                  .motions = agents.motions.data(),
                  .solved_bodies = bodies.after,
                  .close_ranks = iteration == 0 ? scratch.Overwrite(rows) : scratch.Edit(),
                  .wall_gap = near_walls.gaps.Edit()};
  const auto run = [&](auto solve, const auto& keep) {
    step.ForEachBatch(
        rows, [&](RowRange batch) { solve(step, columns, iteration, batch); }, keep);
  };

  if (iteration + 1 < step.settings.solver_iterations) {
    run(step.all_are_peers ? Iterate<true> : Iterate<false>, Keep(bodies));
    return;
  }
  const Rewrite motions(agents.motions, rows);
  const Rewrite normals(agents.contact_normals, rows);
  const Rewrite allowed_speeds(agents.allowed_speeds, rows);
  const Rewrite contacts(agents.contacts, rows);
  columns.contacts = contacts.before;
  columns.solved_motions = motions.after;
  columns.normals = normals.after;
  columns.allowed_speeds = allowed_speeds.after;
  columns.solved_contacts = contacts.after;
  if (!agents.diagnostics.empty()) columns.diagnostics = agents.diagnostics.Overwrite(rows);
  run(step.all_are_peers ? Finish<true> : Finish<false>, [&](RowRange asleep) {
    Keep(bodies, motions, contacts)(asleep);
    KeepReports(normals, contacts.before, asleep);
    KeepReports(allowed_speeds, contacts.before, asleep);
    for (Row row = asleep.begin; row < asleep.end; ++row) contacts.after[row].report = row;
  });
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(SolveOnce);

void SolveOverlaps(const StepContext& step, const SpatialIndex<Wall>& walls,
                   const NeighborLists& neighbors, AgentTable& agents, NearWalls& near_walls,
                   SolverScratch& scratch) {
  for (int i = 0; i < step.settings.solver_iterations; ++i)
    THRONG_DISPATCH(step.simd, SolveOnce)(step, walls, neighbors, i, agents, near_walls, scratch);
}

}  // namespace throng::internal
#endif
