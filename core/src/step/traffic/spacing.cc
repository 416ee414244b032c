// The agents move one at a time, each against where the others are by then, as in a Gauss-Seidel
// sweep. So no pair ends nearer than the minimum spacing, whatever their wishes, masses or speeds.

#include "step/traffic/spacing.h"

namespace throng::internal {
namespace {

// A step shorter than this many radii is rest.
constexpr float kRestingStep = 1e-4F;

// Of the minimum spacing: how much more an agent leaves to one straight in front of it. A file that
// had closed right up could wedge at a bend, since nobody in it could slide past another's rim.
constexpr float kSlack = 0.08F;

// After a step of more than this many radii, an agent must stop before it can turn by more than the
// angle with the cosine below. A long step is exempt, since it may take in a whole hairpin.
constexpr float kVisibleStep = 0.01F;
constexpr float kSharpestTurn = 0.05F;

void Move(Participant& agent, const StepContext& step, float response) {
  Vec2 smoothed =
      agent.is_unsmoothed ? agent.wish : agent.velocity + (agent.wish - agent.velocity) * response;
  if (agent.wish == Vec2{} && Length(smoothed) * step.seconds < kRestingStep * agent.radius)
    smoothed = {};
  const float last_step = Length(agent.velocity) * step.seconds / agent.radius;
  const Vec2 last =
      last_step > kVisibleStep && last_step < kLongStep ? Normalized(agent.velocity) : Vec2{};
  const float least_onward = 2 * kSharpestTurn * std::abs(Cross(last, smoothed));
  smoothed = smoothed + last * std::max(least_onward - Dot(last, smoothed), 0.0F);
  const Vec2 heading = Normalized(smoothed);
  HalfPlanes velocities(smoothed, Length(smoothed));
  agent.walls.Limit(velocities, step.seconds);
  for (const Neighbor& other : agent.neighbors) {
    const Participant* them = other.participant;
    Vec2 offset = other.toward * other.distance;
    if (them != nullptr && them->stage == Participant::Stage::kMoved)
      offset = offset + them->result * step.seconds;
    const Vec2 toward = Normalized(offset);
    const float head_on = std::clamp(2 * Dot(heading, toward) - 1, 0.0F, 1.0F);
    const float gap = Dot(offset, toward) -
                      other.radii * step.settings.minimum_spacing_ratio * (1 + kSlack * head_on);
    const float coming = them == nullptr ? std::max(-Dot(other.velocity, toward), 0.0F) : 0;
    velocities.Limit(toward, std::max(gap / step.seconds - coming, 0.0F));
  }
  const bool turns_back =
      last != Vec2{} && Dot(Normalized(velocities.best()), last) < kSharpestTurn;
  agent.result = turns_back ? Vec2{} : velocities.best();
  agent.stage = Participant::Stage::kMoved;
}

}  // namespace

// Whoever frees room for another goes first: the far end of a push, and the head of a queue.
void KeepSpacing(Cluster order, const StepContext& step) {
  const float response = step.response();
  for (size_t i = order.size(); i-- > 0;) {
    if (order[i]->holder != nullptr) Move(*order[i], step, response);
  }
  for (Participant* agent : order) {
    if (agent->holder == nullptr) Move(*agent, step, response);
  }
}

}  // namespace throng::internal
