// Every agent reads the positions of the last iteration and writes only its own, so the order in
// which agents are solved changes nothing.

#include "step/phases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "step/overlap_solver.cc"
#include "hwy/foreach_target.h"
#include "step/contact_summary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace throng::internal::HWY_NAMESPACE {
namespace {

// Corrections shared with peers are divided by their summed shares times this, if that is over 1.
// Added in full they overshoot, and a packed crowd shivers.
constexpr float kRelaxation = 0.85F;

// An agent that stands still ignores a push of less than this many radii. Without that, a pack
// would take minutes to spread the last of its overlap, and never sleep.
constexpr float kLeastPush = 2e-4F;

// In Scratch::close_ranks.
constexpr int32_t kShoved = 1 << 8;

// A direction for two agents on one point: opposite for the two, and different from pair to pair,
// so that a stack spreads out and does not form a line. Rows depend on cells and ids alone.
HWY_NOINLINE Vec2s TieBreakNormal(Ints self, Ints other) {
  const auto scrambled = [](Ints row, uint32_t odd) HWY_ATTR {
    const auto word = WordsOf(row) * hn::Set(WordTag(), odd);
    const auto mixed = hn::Xor(word, hn::ShiftRight<15>(word)) * hn::Set(WordTag(), odd);
    return ToFloats(Ints(hn::BitCast(IntTag(), hn::ShiftRight<8>(mixed))));
  };
  const auto spot = [&](Ints row) HWY_ATTR {
    return Vec2s{scrambled(row, 0x9E3779B1), scrambled(row, 0x85EBCA77)};
  };
  return Normalized(spot(self) - spot(other));
}

struct Columns {
  const Body* bodies;
  const Motion* motions;
  Body* solved_bodies;
  int32_t* close_ranks;
  float* wall_gap;

  // For the last iteration.
  const Hold* holds = nullptr;
  Motion* solved_motions = nullptr;
  Touch* solved_touches = nullptr;
  Hold* solved_holds = nullptr;
  Diagnostics* diagnostics = nullptr;
};

// One vector of agents in one iteration.
class Solver {
 public:
  HWY_INLINE Solver(const Tick& tick, const Columns& columns, Row first, Mask lanes)
      : tick_(tick),
        settings_(tick.world.settings),
        columns_(columns),
        first_(first),
        lanes_(lanes),
        body_(LoadRecords(columns.bodies + first)),
        motion_(LoadRecords(columns.motions + first)) {}

  // Sums the corrections, and calls `also(const Encounter&)` for the neighbours within `margin`
  // times the summed radii of the minimum spacing.
  template <typename Visitor>
  HWY_INLINE void MeetNeighbors(int iteration, float margin, const Visitor& also) {
    const Ints self = CountFrom(first_);
    const Row* rows = &tick_.scratch.neighbors[NeighborsAt(settings_, first_)];
    PrefetchAhead(rows, NeighborsAt(settings_, kLanes));
    const Ints noted =
        iteration == 0 ? Ints(settings_.maximum_neighbors) : Load(columns_.close_ranks + first_);
    const Ints ranks = noted & (kShoved - 1);
    shoved_ = noted > kShoved - 1;
    // Beyond this many summed radii, the iterations to come cannot bring a pair into contact.
    const float close =
        settings_.minimum_spacing_ratio +
        settings_.contact_skin_ratio * settings_.contact_retention_skin_multiplier +
        settings_.maximum_correction_ratio * static_cast<float>(settings_.solver_iterations - 1);
    Ints close_ranks = 0;
    for (int rank = 0; rank < settings_.maximum_neighbors; ++rank, rows += kLanes) {
      const Mask present = (Load(rows) != self) & (ranks > rank);
      if (!Any(present)) break;
      const Bodies other = FetchRecords(columns_.bodies, rows);
      const Vec2s offset = body_.position - other.position;
      const Floats radii = body_.radius + other.radius;
      const Floats distance_squared = LengthSquared(offset);
      Set(present & (distance_squared < Square(radii * close)), close_ranks, rank + 1);
      const Floats relevant = radii * ((settings_.minimum_spacing_ratio + margin) * 1.0001F);
      const Mask near = present & (distance_squared < Square(relevant));
      if (!Any(near)) continue;

      const Floats distance = Sqrt(distance_squared);
      Vec2s normal = offset * Inverse(distance);
      const Mask coincident = near & (distance < kTiny);
      if (Any(coincident)) {
        Set(coincident, normal, TieBreakNormal(self, Load(rows)));
        shoved_ = shoved_ | coincident;
      }
      const Motions motion = FetchRecords(columns_.motions, rows);
      const Encounter encounter{near,
                                normal,
                                radii,
                                radii * settings_.minimum_spacing_ratio - distance,
                                other,
                                motion,
                                RightOfWay(body_.mass, motion_, other.mass, motion,
                                           settings_.dominant_mass_ratio_threshold)};
      Correct(encounter);
      also(encounter);
    }
    close_ranks_ = iteration == 0 ? close_ranks : ranks;
  }

  // Applies the corrections, within their caps and the walls.
  HWY_INLINE void Apply(ContactSummary* summary) {
    const AgentTable& agents = tick_.world.agents;
    moved_ = LoadRecords(&agents.trails[first_]).moved_position;
    Mask pushed = deepest_ > 0;
    Vec2s position = body_.position;
    if (Any(pushed) || columns_.diagnostics != nullptr) {
      const Floats speed_cap = LoadRecords(&agents.filters[first_]).maximum_correction_speed;
      limit_ = body_.radius * settings_.maximum_correction_ratio;
      if (Any(speed_cap > 0)) {
        const Floats unspent = Max(speed_cap * tick_.seconds - Length(position - moved_), 0);
        Set(speed_cap > 0, limit_, Min(limit_, unspent));
      }
      const Vec2s push =
          Select(motion_.Has(Motion::kStable), deepest_push_,
                 firm_push_ + shared_push_ * (1 / Max(total_share_ * kRelaxation, 1)));
      pushed = pushed & ~((motion_.velocity == Vec2s()) &
                          (LengthSquared(push) < Square(body_.radius * kLeastPush)));
      Set(pushed, position, position + ClampLength(push, limit_));
    }
    if (!tick_.world.obstacles->walls().items.empty()) {
      WallCollider walls(tick_, first_, lanes_, body_.radius, moved_);
      if (Any(pushed)) {
        Vec2s unused{};
        Set(pushed, position, walls.Move(pushed, body_.position, position, unused));
        Store(walls.gap(), columns_.wall_gap + first_);
      }
      if (summary != nullptr) summary->Add(walls.Contacts(position));
    }
    body_.position = ClampToWorld(position);
    shoved_ = shoved_ | ~(body_.position == moved_);
    Store(body_, columns_.solved_bodies + first_);
  }

  HWY_INLINE void Iterate(int iteration) {
    MeetNeighbors(iteration, 0, [](const Encounter& /*other*/) {});
    Apply(nullptr);
    Store(close_ranks_ | Where(shoved_, kShoved), columns_.close_ranks + first_);
  }

  HWY_INLINE void Finish(int iteration) {
    const Drives drive = LoadRecords(&tick_.world.agents.drives[first_]);
    const Ints last_partner = LoadRecords(columns_.holds + first_).partner;
    ContactSummary summary(settings_, drive.desired_velocity, motion_.Has(Motion::kStable),
                           last_partner);
    MeetNeighbors(iteration,
                  settings_.contact_skin_ratio * settings_.contact_retention_skin_multiplier,
                  [&](const Encounter& other) HWY_ATTR { summary.Add(other); });
    Apply(&summary);
    RetainCorrection(drive);
    const Holds hold = summary.hold(tick_.seconds);
    motion_.traits =
        motion_.traits | Where(shoved_ | (hold.partner != last_partner), Motion::kStirred);
    Store(motion_, columns_.solved_motions + first_);
    Store(summary.touch(), columns_.solved_touches + first_);
    Store(hold, columns_.solved_holds + first_);
    if (columns_.diagnostics != nullptr) {
      summary.StoreDiagnostics(NeighborCount(), limit_, columns_.diagnostics + first_);
    }
  }

 private:
  HWY_INLINE void Correct(const Encounter& other) {
    const Floats share = other.way.Share(body_.mass, other.body.mass);
    const Floats amount = other.penetration * share;
    const Mask pushes = other.present & (amount > 0);
    const Vec2s push = other.normal * amount;
    const Mask firm = other.way.takes_all | other.way.dominated;
    Set(pushes & firm, firm_push_, firm_push_ + push);
    Set(pushes & ~firm, shared_push_, shared_push_ + push);
    Set(pushes & ~firm, total_share_, total_share_ + share);
    const Mask deepest = pushes & (other.penetration > deepest_);
    Set(deepest, deepest_, other.penetration);
    Set(deepest, deepest_push_, push);
  }

  HWY_INLINE void RetainCorrection(const Drives& drive) {
    const Vec2s correction = body_.position - moved_;
    const Floats gain = drive.correction_velocity_weight *
                        (settings_.correction_velocity_influence / tick_.seconds);
    const Mask retains = ~motion_.Has(Motion::kDirect) & (LengthSquared(correction) * gain > 0);
    if (!Any(retains)) return;
    const Floats top_speed =
        Sqrt(Max(LengthSquared(drive.desired_velocity), LengthSquared(motion_.velocity)));
    Set(retains, motion_.velocity, ClampLength(motion_.velocity + correction * gain, top_speed));
  }

  HWY_INLINE Ints NeighborCount() const {
    const Row* rows = &tick_.scratch.neighbors[NeighborsAt(settings_, first_)];
    Ints count = 0;
    for (int rank = 0; rank < settings_.maximum_neighbors; ++rank, rows += kLanes) {
      count = count + Where(Load(rows) != CountFrom(first_), 1);
    }
    return count;
  }

  const Tick& tick_;
  const Settings& settings_;
  const Columns& columns_;
  const Row first_;
  const Mask lanes_;
  Bodies body_;
  Motions motion_;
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

}  // namespace

void SolveOverlapsWide(const Tick& tick, int iteration) {
  AgentTable& agents = tick.world.agents;
  const size_t rows = agents.size();
  const Rewrite bodies(agents.bodies, rows);
  Columns columns{.bodies = bodies.before,
                  .motions = agents.motions.data(),
                  .solved_bodies = bodies.after,
                  .close_ranks = iteration == 0 ? tick.scratch.close_ranks.Overwrite(rows)
                                                : tick.scratch.close_ranks.Edit(),
                  .wall_gap = tick.scratch.wall_gap.Edit()};
  const auto for_each_vector = [&](const auto& solve, const auto& keep) HWY_ATTR {
    const auto solve_batch = [&](RowRange batch) HWY_ATTR {
      for (Row first = batch.begin; first < batch.end; first += kLanes) {
        Solver solver(tick, columns, first, FirstLanes(batch.end - first));
        solve(solver);
      }
    };
    tick.ForEachBatch(solve_batch, keep);
  };
  if (iteration + 1 < tick.world.settings.solver_iterations) {
    for_each_vector([&](Solver& solver) HWY_ATTR { solver.Iterate(iteration); }, Keep(bodies));
    return;
  }
  const Rewrite motions(agents.motions, rows);
  const Rewrite holds(agents.holds, rows);
  const Rewrite touches(agents.touches, rows);
  columns.holds = holds.before;
  columns.solved_motions = motions.after;
  columns.solved_holds = holds.after;
  columns.solved_touches = touches.after;
  if (tick.diagnostics) columns.diagnostics = agents.diagnostics.Overwrite(rows);
  for_each_vector([&](Solver& solver) HWY_ATTR { solver.Finish(iteration); },
                  Keep(bodies, motions, holds, touches));
}

}  // namespace throng::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace throng::internal {

HWY_EXPORT(SolveOverlapsWide);

void SolveOverlaps(const Tick& tick, int iteration) {
  THRONG_DISPATCH(tick.simd, SolveOverlapsWide)(tick, iteration);
}

}  // namespace throng::internal
#endif
