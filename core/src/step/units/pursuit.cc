#include "step/units/pursuit.h"

#include "base/hash.h"
#include "base/parallel_edit.h"
#include "base/vectors.h"
#include "step/intent/arrival.h"
#include "step/units/surrounding.h"

namespace throng::internal {
namespace {

// Within this many radii of its range, a pursuer closes in: it needs no path, and chooses a place.
constexpr float kClosingIn = 10;
// It stands inside its range by this share of it, or of its radius if that is less.
constexpr float kInset = 0.5F;
// It aims this many radii beyond its place, or it would only creep up to it.
constexpr float kBeyondPlace = 0.1F;
// Within this many radii of the place that it has chosen, it is there.
constexpr float kOnPlace = 0.15F;
// To make room for those behind it, it goes on to this share of its range.
constexpr float kDeepest = 0.6F;
// It closes the last of the gap over this long.
constexpr float kClosingSeconds = 0.1F;
// On its way round the ring, it bears inward by this much.
constexpr float kBearInward = 0.3F;
// It looks this many radii ahead for agents that stand firm.
constexpr float kLookAhead = 4;

// Shares of its speed. A slower target is standing, and a slower pursuer is held up.
constexpr float kStanding = 0.05F;
constexpr float kHeldUpPace = 0.2F;
// After being held up for this long, it stays where it is if that is in range,
constexpr float kSettleSeconds = 0.25F;
// and after this long it waits if not.
constexpr float kGiveUpSeconds = 1;
// How often it chooses again, on average: under way, and while it waits.
constexpr float kChoiceSeconds = 0.25F;
constexpr float kWaitSeconds = 1;

struct Columns {
  const Goal* old_goals;
  Goal* goals;
  Progress* progresses;
  SteeringInput* steering;
  Quarry* quarries;
  Station* stations;
};

class Pursuer {
 public:
  Pursuer(const StepContext& step, const IntentInputs& inputs, const Grid& grid,
          const AgentTable& agents, const Columns& columns, Row row, const Target& target,
          float lag)
      : step_(step),
        inputs_(inputs),
        agents_(agents),
        columns_(columns),
        row_(row),
        target_(target),
        lag_(agents.IsUnsmoothed(row) ? 0 : lag),
        ring_(step, inputs, agents, columns.old_goals, grid, row, target, standoff_) {}

  void Run() {
    station_.seconds -= step_.seconds;
    const bool is_due = station_.seconds <= 0;
    if (is_due) ChooseAgainIn(kChoiceSeconds);
    if (!ClosesIn(is_due)) return Chase();
    goal_.state.Apply(transition::kCloseIn);

    Vec2 desired;
    if (Rests(is_due)) {
      goal_.state.Apply(transition::kComeToRest);
      station_.flags &= Station::kHasTerms;
      progress_.stalled_seconds = 0;
      goal_.target = body_.position;
    } else {
      goal_.state.Apply(transition::kSetOffAgain);
      if (speed_ > 0) desired = makes_room_ ? MakeRoom() : Approach(is_due);
    }
    columns_.steering[row_].desired_velocity = desired;
  }

 private:
  // The spread keeps those who were ordered together from all choosing in one tick.
  void ChooseAgainIn(float seconds) {
    station_.seconds = seconds * (0.75F + RandomShare(agents_.keys[row_].id, step_.tick) / 2);
  }

  bool TargetStands() const { return Length(target_.velocity()) <= kStanding * goal_.speed; }

  bool ClosesIn(bool is_due) {
    if (agents_.IsOnLink(row_)) return false;
    if (goal_.IsInRange()) return true;
    const bool was_closing = goal_.Is(Aim::kOwnPlace);
    if (!is_due && !(was_closing && goal_.Is(Activity::kResting))) return was_closing;
    if (bearing_.gap > target_.range() + kClosingIn * body_.radius) {
      // It stays on its path, unless a crowd that will not move is between it and a clear way.
      if (goal_.Is(Aim::kCorner, PathStatus::kAwaitingPath)) return false;
      const bool is_blocked = station_.Has(Station::kSkirts) || IsBehindOneThatWaits() ||
                              ring_.FirstInWay(-bearing_.normal, kLookAhead * body_.radius);
      if (!is_blocked) return false;
    }
    return ring_.CanWalkUp();
  }

  void Chase() {
    if (goal_.Is(Aim::kOwnPlace)) {
      goal_.state.Apply(transition::kFallBehind);
      if (goal_.Is(Fact::kNavigates)) goal_.state.Apply(transition::kRevisePath);
      station_.flags &= Station::kHasTerms;
      progress_ = {.order = progress_.order};
    } else if (goal_.Is(Aim::kCorner, Reach::kUnreachable, PathStatus::kAwaitingPath)) {
      return;
    }
    goal_.state.Apply(transition::kSetOffAgain);
    // A path to an obstacle ends at a side that it can reach.
    if (!target_.is_agent() && goal_.Is(Fact::kNavigates) && !goal_.Is(PathStatus::kRevisingPath))
      return;
    // What the target gains is not the pursuer's lack of progress.
    const Vec2 rim = ClampToWorld(body_.position - bearing_.normal * (bearing_.gap + body_.radius));
    if (progress_.nearest != Progress::kUnmeasured)
      progress_.nearest += Length(rim - body_.position) - Length(goal_.target - body_.position);
    goal_.target = rim;
  }

  // Whether `matches(row)` holds for a pursuer within two summed radii, on the side of the unit
  // vector `side`.
  bool AnyPursuerBeside(Vec2 side, const auto& matches, float least_cosine = 0.5F) const {
    bool found = false;
    inputs_.neighbors.ForEach(row_, [&](Row other) {
      if (found || !columns_.old_goals[other].Is(Fact::kPursues)) return;
      const Body& body = agents_.bodies[other];
      const Vec2 offset = body.position - body_.position;
      const float distance = Length(offset);
      found = distance < kLooselyBeside * (body_.radius + body.radius) &&
              Dot(offset, side) > least_cosine * distance && matches(other);
    });
    return found;
  }

  bool IsBehindOneThatWaits() const {
    return AnyPursuerBeside(-bearing_.normal, [&](Row other) {
      const Goal& goal = columns_.old_goals[other];
      return goal.Is(Aim::kOwnPlace) && goal.Is(Activity::kWaiting);
    });
  }

  // How fast the target moves away, and where the gap would end if the pursuer only kept up.
  float Receding() const { return -Dot(target_.velocity(), bearing_.normal); }
  float CoastingGap() const {
    return bearing_.gap +
           (Dot(agents_.motions[row_].velocity, bearing_.normal) + Receding()) * lag_;
  }

  bool Rests(bool is_due) {
    if (!goal_.IsInRange()) return false;
    if (speed_ == 0) return true;
    const bool was_resting = goal_.Is(Activity::kResting);
    const float soon = bearing_.gap + Receding() * (lag_ + step_.seconds);
    if (Receding() > kStanding * goal_.speed && soon > standoff_) return false;
    if (progress_.stalled_seconds > kSettleSeconds) return true;
    if (was_resting && !is_due) return true;
    if (HasPlaceAtHand() && Length(station_.place - body_.position) > kOnPlace * body_.radius)
      return false;
    if (ShouldLetPass()) return false;
    makes_room_ = ShouldMakeRoom();
    return !makes_room_ && (was_resting || CoastingGap() <= standoff_);
  }

  // Whether its range has no room for one pursuer behind another, so that every gap counts.
  bool HasOneRank() const { return (1 - kDeepest) * target_.range() < body_.radius; }

  // Whether it has chosen a place that is worth going on to though it is in range.
  bool HasPlaceAtHand() const {
    return station_.Has(Station::kChosen) && HasOneRank() &&
           Length(station_.place - body_.position) < 3 * body_.radius;
  }

  // A friend with a much shorter range needs to get through, and can push only one that is not at
  // rest. That moves it towards the enemy or aside, and so hardly out of range.
  bool ShouldLetPass() const {
    return !HasOneRank() &&
           AnyPursuerBeside(
               bearing_.normal,
               [&](Row other) {
                 return !columns_.old_goals[other].IsInRange() &&
                        agents_.quarries[other].range < kDeepest * target_.range() &&
                        !AreEnemies(agents_.motions[other].team(), agents_.motions[row_].team());
               },
               0);
  }

  bool ShouldMakeRoom() const {
    if (CoastingGap() - body_.radius <= kDeepest * target_.range()) return false;
    const auto comes_on = [&](Row other) {
      return !columns_.old_goals[other].Is(Activity::kResting) &&
             Dot(agents_.motions[other].velocity, bearing_.normal) < 0 &&
             !AreEnemies(agents_.motions[other].team(), agents_.motions[row_].team());
    };
    return AnyPursuerBeside(bearing_.normal, comes_on) &&
           !ring_.FirstInWay(-bearing_.normal, body_.radius);
  }

  Vec2 MakeRoom() {
    MeasurePace();
    return Toward(-bearing_.normal, body_.radius, speed_);
  }

  // One that presses on a comrade who stands firm keeps its velocity, and is pushed back each step.
  void MeasurePace() {
    const Vec2 pushed = body_.position - agents_.moved_positions[agents_.ReportOf(row_)];
    const bool is_held_up = Length(agents_.motions[row_].velocity + pushed / step_.seconds) <
                            kHeldUpPace * Length(columns_.steering[row_].desired_velocity);
    progress_.stalled_seconds = is_held_up ? progress_.stalled_seconds + step_.seconds : 0;
  }

  // Takes a place that leaves no useless gap beside it, if the nearest would.
  void CloseRanks(Vec2 nearest) {
    const Vec2 left = Left(bearing_.normal);
    const float to_left = ring_.RoomAlong(nearest, left);
    const float to_right = ring_.RoomAlong(nearest, -left);
    const float gap = std::min(to_left, to_right);
    if (gap < kOnPlace * body_.radius || gap > 2 * body_.radius) return;
    station_.flags |= Station::kChosen;
    station_.Set(Station::kClockwise, to_right < to_left);
    station_.place =
        ClampToWorld(ring_.PlaceNear(nearest + left * (to_right < to_left ? -gap : gap)));
  }

  void Choose() {
    if (HasPlaceAtHand() && TargetStands() && ring_.IsFree(station_.place)) return;
    const bool was_chosen = station_.Has(Station::kChosen);
    const bool has_side = station_.Has(Station::kChosen | Station::kWaits | Station::kSkirts);
    station_.flags &= ~(Station::kChosen | Station::kWaits);
    if (!TargetStands()) return;
    bool clockwise = has_side ? station_.Has(Station::kClockwise)
                              : Cross(bearing_.normal, agents_.motions[row_].velocity) < 0;
    std::optional<Surrounding::FreePlace> place = ring_.FindFreePlace(clockwise, INFINITY);
    if (place && place->walk == 0) return HasOneRank() ? CloseRanks(place->position) : void();

    // It turns back only for a much nearer place.
    float longest = INFINITY;
    if (place) longest = was_chosen ? place->walk / 2 - body_.radius : place->walk;
    if (const auto other = ring_.FindFreePlace(!clockwise, longest)) {
      place = other;
      clockwise = !clockwise;
    }
    station_.Set(Station::kClockwise, clockwise);
    if (!place) return Wait();
    station_.flags |= Station::kChosen;
    station_.place = ClampToWorld(place->position);
  }

  void Wait() {
    station_.flags = (station_.flags & ~(Station::kChosen | Station::kSkirts)) | Station::kWaits;
    ChooseAgainIn(kWaitSeconds);
  }

  Vec2 Approach(bool is_due) {
    MeasurePace();
    if (progress_.stalled_seconds > kGiveUpSeconds) {
      station_.flags ^= Station::kClockwise;
      Wait();
    } else if (is_due && (!goal_.IsInRange() || HasPlaceAtHand())) {
      Choose();
    }
    if (!TargetStands()) station_.flags &= ~(Station::kChosen | Station::kWaits);
    if (station_.Has(Station::kWaits) && IsAsNearAsItCanWait()) {
      goal_.state.Apply(transition::kWaitForTurn);
      progress_.stalled_seconds = 0;
      return {};
    }
    goal_.state.Apply(transition::kMakeProgress);
    if (!station_.Has(Station::kChosen) || (goal_.IsInRange() && !HasPlaceAtHand()))
      return Straight();

    const Vec2 way = station_.place - body_.position;
    if (Length(way) <= (HasOneRank() ? kOnPlace : 1) * body_.radius) {
      station_.flags &= ~Station::kChosen;
      return Straight();
    }
    if (HasOneRank() && Length(way) < 2 * body_.radius) {
      goal_.target = station_.place;
      const Vec2 from_rest = way - agents_.motions[row_].velocity * lag_;
      return ClampLength(from_rest / std::max(kClosingSeconds / 2, step_.seconds), speed_);
    }
    if (Dot(target_.From(station_.place).normal, way) <= 0)
      return Toward(Normalized(way), Length(way), speed_);
    // The place is over the horizon of the ring.
    const Vec2 round = Left(bearing_.normal) * (station_.Has(Station::kClockwise) ? -1.0F : 1.0F);
    const float inward = std::min((bearing_.gap - standoff_) / body_.radius, 1.0F) * kBearInward;
    return Toward(Normalized(round - bearing_.normal * inward), 2 * body_.radius, speed_);
  }

  // It leaves a lane behind those in the ring.
  bool IsAsNearAsItCanWait() const {
    return goal_.Is(Activity::kWaiting) || progress_.stalled_seconds > kSettleSeconds ||
           CoastingGap() < standoff_ + kLookAhead * body_.radius || IsBehindOneThatWaits();
  }

  // Keeps up with the target, and closes the gap.
  Vec2 Straight() {
    const float beyond = standoff_ - kBeyondPlace * body_.radius;
    const float closing =
        Receding() + (CoastingGap() - beyond) / std::max(kClosingSeconds, step_.seconds);
    if (closing <= 0) return {};
    const Vec2 across = Left(bearing_.normal);
    const Vec2 alongside = ClampLength(across * Dot(across, target_.velocity()), speed_ / 2);
    const Vec2 velocity =
        ClampLength(alongside - bearing_.normal * std::min(closing, speed_), speed_);
    // A vehicle brakes for the end of this, so it allows for what the target gains in a second.
    const float length = bearing_.gap - beyond + std::max(Receding(), 0.0F);
    return Toward(Normalized(velocity), length, Length(velocity));
  }

  Vec2 Toward(Vec2 way, float length, float speed) {
    const float ahead = std::min(length, kLookAhead * body_.radius);
    const std::optional<Row> blocker =
        length > body_.radius ? ring_.FirstInWay(way, ahead) : std::nullopt;
    if (blocker && !station_.Has(Station::kChosen | Station::kSkirts)) {
      station_.Set(Station::kClockwise,
                   Cross(way, agents_.bodies[*blocker].position - body_.position) < 0);
    }
    station_.Set(Station::kSkirts, blocker.has_value());
    if (blocker) way = ring_.WayRound(way, ahead, station_.Has(Station::kClockwise));
    goal_.target = ClampToWorld(body_.position + way * (blocker ? ahead : length));
    return way * std::min(speed, std::max(length, 0.0F) / step_.seconds);
  }

  const StepContext& step_;
  const IntentInputs& inputs_;
  const AgentTable& agents_;
  const Columns& columns_;
  const Row row_;
  const Target& target_;
  const float lag_;
  const Body& body_ = agents_.bodies[row_];
  Goal& goal_ = columns_.goals[row_];
  Progress& progress_ = columns_.progresses[row_];
  Station& station_ = columns_.stations[row_];
  const float speed_ = inputs_.SpeedOf(row_, goal_);
  const Target::Bearing bearing_ = target_.From(body_.position);
  const float standoff_ = target_.range() - kInset * std::min(target_.range(), body_.radius);
  const Surrounding ring_;
  bool makes_room_ = false;
};

}  // namespace

void SteerPursuers(const StepContext& step, const IntentInputs& inputs, const Grid& grid,
                   AgentTable& agents) {
  const Rewrite goals(agents.goals, agents.size());
  const Columns columns{goals.before,
                        goals.after,
                        EditInParallel(step.workers, agents.progresses),
                        EditInParallel(step.workers, agents.steering),
                        EditInParallel(step.workers, agents.quarries),
                        EditInParallel(step.workers, agents.stations)};
  const float lag = step.lag();
  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    goals.Keep(rows.begin, rows.end);
    for (Row row = rows.begin; row < rows.end; ++row) {
      if (!goals.before[row].Is(Fact::kPursues)) continue;
      if (row + Target::kAhead < rows.end) Target::Prefetch(agents, row + Target::kAhead);
      const std::optional<Target> target =
          Target::Of(inputs, agents, row, columns.progresses[row].order, columns.quarries[row]);
      if (target) {
        Pursuer(step, inputs, grid, agents, columns, row, *target, lag).Run();
      } else {
        goals.after[row].state.Apply(transition::kCloseIn);
        columns.steering[row].desired_velocity = {};
      }
    }
  });
}

}  // namespace throng::internal
