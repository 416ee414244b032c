// A vehicle is a differential drive, like a tank: it can turn on the spot. So it can follow any
// velocity that avoidance and traffic ask of it, only later. It turns towards that velocity, drives
// as far as its heading agrees, and keeps its braking distance from what is ahead.

#include "step/units/vehicles.h"

#include "base/angle.h"
#include "base/parallel_edit.h"
#include "step/traffic/near_wall_set.h"
#include "step/units/headings.h"

namespace throng::internal {
namespace {

// It plans to brake with this share of its acceleration,
constexpr float kBraking = 0.7F;
// and to close no gap in less than this long.
constexpr float kHeadwaySeconds = 0.2F;
// The share of its acceleration that turning may take.
constexpr float kCornering = 0.8F;
// The cosine of the widest angle between its heading and its way at which it drives at all.
constexpr float kLeastAlignment = 0.5F;
// It backs up at this share of its speed, to make way or to a place within so many radii.
constexpr float kReversePace = 0.6F;
constexpr float kReverseReach = 3;
// Of its speed: it may close on a thing this fast in any case, or it could never graze one.
constexpr float kGrazing = 0.03F;
// Below this share of its desired speed, the velocity that is left to it has no useful direction.
constexpr float kBlocked = 0.05F;
// In radii. It bounds the search for walls.
constexpr float kLongestSight = 20;

class Vehicle {
 public:
  Vehicle(const StepContext& step, const IntentInputs& inputs, const AgentTable& agents, Row row,
          Locomotion& locomotion)
      : step_(step), inputs_(inputs), agents_(agents), row_(row), locomotion_(locomotion) {}

  // Turning towards where it is going is progress.
  bool turns_to_goal() const { return turns_to_goal_; }

  Vec2 Follow(Vec2 steered) {
    if (inputs_.ScaleOf(row_) == 0 ||
        (steered == Vec2{} && velocity_ == Vec2{} && desired_ == Vec2{})) {
      TurnToFace();
      return {};
    }
    FindObstructions(std::max(Length(steered), Length(velocity_)));
    HalfPlanes allowed(steered, std::min(Length(steered), SpeedToStopIn(WayLeft())));
    for (const Obstruction& thing : things_) allowed.Limit(thing.toward, thing.soft);
    return locomotion_.turn_rate == kNoLimit ? Accelerate(allowed.best()) : Steer(allowed.best());
  }

 private:
  struct Obstruction {
    Vec2 toward;
    float soft;  // The speed towards it from which it can still brake,
    float hard;  // and that at which it would hit it in this step.
  };

  float SpeedToStopIn(float distance) const {
    if (locomotion_.max_acceleration == kNoLimit) return INFINITY;
    return std::sqrt(2 * kBraking * locomotion_.max_acceleration * std::max(distance, 0.0F));
  }

  // To where it will stop.
  float WayLeft() const {
    if (!agents_.has_goals() || desired_ == Vec2{}) return INFINITY;
    const Goal& goal = agents_.goals[row_];
    const bool stops = goal.Is(Fact::kPursues)
                           ? goal.Is(Aim::kOwnPlace)
                           : goal.Is(IntentKind::kDestination) &&
                                 !goal.Is(Aim::kCorner, Aim::kOwnPlace, Fact::kOnWaypointLeg);
    return stops ? Length(goal.target - body_.position) : INFINITY;
  }

  void Add(Vec2 toward, float gap, float receding) {
    gap = std::max(gap, 0.0F);
    receding = std::max(receding, 0.0F);
    const float gentle = gap / std::max(kHeadwaySeconds, 2 * step_.seconds);
    things_.push_back({toward, std::min(gentle, SpeedToStopIn(gap)) + kBraking * receding,
                       (gap / step_.seconds + receding) * kBraking});
  }

  bool Shoves(Row other) const {
    const Motion& own = agents_.motions[row_];
    const Motion& theirs = agents_.motions[other];
    if (step_.has_stances && StandsFirm(theirs, own)) return false;
    return own.priority() != theirs.priority()
               ? own.priority() > theirs.priority()
               : body_.mass >=
                     agents_.bodies[other].mass * step_.settings.dominant_mass_ratio_threshold;
  }

  void FindObstructions(float speed) {
    const float braking = speed * speed / (2 * kBraking * locomotion_.max_acceleration);
    const float sight = std::max(braking, speed * std::max(kHeadwaySeconds, 2 * step_.seconds));
    Terrain terrain(*inputs_.map.obstacles, agents_, row_);
    NearWallSet(terrain, body_.position, std::min(sight, kLongestSight * body_.radius))
        .ForEach([&](Vec2 toward, float gap) { Add(toward, gap, 0); });
    inputs_.neighbors.ForEach(row_, [&](Row other) {
      const Body& body = agents_.bodies[other];
      const Vec2 offset = body.position - body_.position;
      const Vec2 toward = Normalized(offset);
      const float spacing = (body_.radius + body.radius) * step_.settings.minimum_spacing_ratio;
      if (!Shoves(other))
        Add(toward, Length(offset) - spacing, Dot(agents_.motions[other].velocity, toward));
    });
  }

  Vec2 Accelerate(Vec2 wanted) const {
    const Vec2 velocity =
        velocity_ + ClampLength(wanted - velocity_, locomotion_.max_acceleration * step_.seconds);
    HalfPlanes allowed(velocity, Length(velocity));
    for (const Obstruction& thing : things_) allowed.Limit(thing.toward, thing.hard);
    return allowed.best();
  }

  // Returns the angle that it has turned by.
  float TurnTo(float angle, float rate) {
    const float most = std::min(rate * step_.seconds, kPi);
    const float turn = std::clamp(Wrapped(angle - locomotion_.heading), -most, most);
    locomotion_.heading = Wrapped(locomotion_.heading + turn);
    return turn;
  }

  void TurnToFace() {
    if (locomotion_.turn_rate == kNoLimit || locomotion_.speed_scale == 0) return;
    if (const std::optional<float> angle = AngleToFace(inputs_, agents_, row_, false))
      TurnTo(*angle, locomotion_.turn_rate);
  }

  // `speed`, or less if it would close on something faster than `limit` allows.
  float Limited(float speed, Vec2 heading, float Obstruction::*limit) const {
    const float grazing = kGrazing * std::abs(speed);
    for (const Obstruction& thing : things_) {
      const float closing = speed * Dot(heading, thing.toward);
      if (closing > thing.*limit + grazing) speed *= (thing.*limit + grazing) / closing;
    }
    return speed;
  }

  Vec2 Steer(Vec2 wanted) {
    const Vec2 old_heading = DirectionAt(locomotion_.heading);
    const float old_speed = Dot(velocity_, old_heading);
    const bool is_blocked = Length(wanted) <= kBlocked * Length(desired_);
    const Vec2 way = Normalized(is_blocked ? desired_ : wanted);
    const bool reverses = Dot(way, old_heading) < 0 &&
                          (Dot(way, desired_) <= 0 || WayLeft() < kReverseReach * body_.radius);
    const Vec2 front = reverses ? -way : way;

    const float rate = std::min(locomotion_.turn_rate,
                                kCornering * locomotion_.max_acceleration / std::abs(old_speed));
    const float turn = way != Vec2{} ? TurnTo(AngleOf(front), rate) : 0;
    const Vec2 heading = DirectionAt(locomotion_.heading);
    turns_to_goal_ = turn * Cross(heading, desired_) > 0 && Dot(heading, front) < 1 - kBlocked;

    const float alignment = (Dot(heading, front) - kLeastAlignment) / (1 - kLeastAlignment);
    float speed = Length(wanted) * std::clamp(alignment, 0.0F, 1.0F);
    // Any faster, and its turning circle would take it round its place for ever.
    if (const float sine = std::abs(Cross(heading, front)); sine > 0)
      speed = std::min(speed, locomotion_.turn_rate * WayLeft() / (2 * sine));
    speed = Limited(reverses ? -kReversePace * speed : speed, heading, &Obstruction::soft);

    const float budget = locomotion_.max_acceleration * step_.seconds;
    const float kept = old_speed * Dot(heading, old_heading);
    const float sideways = old_speed * Cross(heading, old_heading);
    const float spare = std::sqrt(std::max(budget * budget - sideways * sideways, 0.0F));
    speed = std::clamp(speed, kept - spare, kept + spare);
    return heading * Limited(speed, heading, &Obstruction::hard);
  }

  const StepContext& step_;
  const IntentInputs& inputs_;
  const AgentTable& agents_;
  const Row row_;
  Locomotion& locomotion_;
  const Body& body_ = agents_.bodies[row_];
  const Vec2 velocity_ = agents_.motions[row_].velocity;
  const Vec2 desired_ = agents_.steering[row_].desired_velocity;
  absl::InlinedVector<Obstruction, 24> things_;
  bool turns_to_goal_ = false;
};

}  // namespace

void DriveVehicles(const StepContext& step, const IntentInputs& inputs, AgentTable& agents,
                   SteeredVelocities& velocities) {
  Locomotion* const locomotions = EditInParallel(step.workers, agents.locomotions);
  Progress* const progresses = agents.progresses.Edit();
  float* const x = velocities.x.Edit();
  float* const y = velocities.y.Edit();
  step.ForEachBatch(agents.size(), [&](RowRange rows) {
    for (Row row = rows.begin; row < rows.end; ++row) {
      if (!locomotions[row].is_vehicle() || agents.IsOnLink(row)) continue;
      Vehicle vehicle(step, inputs, agents, row, locomotions[row]);
      const Vec2 velocity = vehicle.Follow({x[row], y[row]});
      x[row] = velocity.x;
      y[row] = velocity.y;
      if (!vehicle.turns_to_goal() || !agents.has_goals()) continue;
      float& stalled = progresses[row].stalled_seconds;
      stalled = std::max(stalled - step.seconds, 0.0F);
    }
  });
}

}  // namespace throng::internal
