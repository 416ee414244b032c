#include "flock/flock_rules.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "flock/behaviors.h"
#include "model/checks.h"

namespace throng {

absl::Status Validate(const Flock& flock) { return internal::FlockRules::For(flock).status(); }

namespace internal {

absl::StatusOr<FlockRules> FlockRules::For(Flock flock) {
  FlockRules rules;
  rules.flock_ = std::move(flock);
  absl::Status status = FirstError(
      {CheckId(rules.flock_.id),
       CheckRange("neighbor_radius", rules.flock_.neighbor_radius, kMinRadius, kMaxCoordinate),
       CheckSpeed("speed", rules.flock_.speed)});
  if (status.ok()) status = rules.Compile(rules.flock_.behaviors, "behaviors", rules.rules_);
  if (!status.ok()) return status;
  return rules;
}

absl::Status FlockRules::Compile(const std::vector<Behavior>& behaviors, const std::string& path,
                                 std::vector<Rule>& rules) {
  for (const Behavior& behavior : behaviors) {
    if (++rule_count_ > kMaxBehaviors) {
      return absl::InvalidArgumentError(
          absl::StrFormat("behaviors has more than %d, nested ones included", kMaxBehaviors));
    }
    const std::string here = absl::StrFormat("%s[%d].", path, rules.size());
    Rule& rule =
        rules.emplace_back(Rule{FindBehavior(behavior.kind), behavior.weight, behavior.parameters});
    absl::Status status = CheckRange(here + "weight", behavior.weight, -kMaxWeight, kMaxWeight);
    status.Update(behavior.kind == kComposite
                      ? Compile(behavior.children, here + "composite.behaviors", rule.children)
                      : Bind(behavior, here, rule));
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status FlockRules::Bind(const Behavior& behavior, const std::string& path, Rule& rule) {
  if (rule.kind == nullptr) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%skind is \"%s\", but no such behaviour is registered", path,
                        absl::CHexEscape(behavior.kind.substr(0, 80))));
  }
  const std::vector<BehaviorKind::Parameter>& expected = rule.kind->parameters;
  if (behavior.parameters.size() != expected.size() || !behavior.children.empty()) {
    return absl::InvalidArgumentError(absl::StrFormat("%s%s takes %d parameters and no children",
                                                      path, behavior.kind, expected.size()));
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    // A close radius cannot reach past the flockmates.
    const float high = i == rule.kind->close_radius
                           ? std::min(expected[i].high, flock_.neighbor_radius)
                           : expected[i].high;
    absl::Status status = CheckRange(path + behavior.kind + "." + expected[i].name,
                                     behavior.parameters[i], expected[i].low, high);
    if (!status.ok()) return status;
  }
  if (!rule.kind->close_radius) return absl::OkStatus();
  const float radius = behavior.parameters[*rule.kind->close_radius];
  rule.close_radius =
      std::find(close_radii_.begin(), close_radii_.end(), radius) - close_radii_.begin();
  if (rule.close_radius == close_radii_.size()) close_radii_.push_back(radius);
  if (close_radii_.size() <= kMaxCloseRadii) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s%s has another radius, but a flock may have only %d", path, behavior.kind,
                      kMaxCloseRadii));
}

Vec2 FlockRules::Sum(const std::vector<Rule>& rules, Boid& boid, const CloseSums& close) {
  Vec2 sum;
  for (const Rule& rule : rules) {
    boid.away_from_close = rule.close_radius ? close[*rule.close_radius] : Vec2{};
    Vec2 urge = rule.kind != nullptr ? rule.kind->steer(boid, rule.parameters)
                                     : Sum(rule.children, boid, close);
    // This also keeps a faulty behaviour's NaN out of the world.
    if (!(Dot(urge, urge) <= 1)) urge = Normalized(urge);
    sum = sum + urge * rule.weight;
  }
  return sum;
}

const FlockRules* FindFlock(const FlockList& flocks, FlockId id) {
  const auto found = std::partition_point(
      flocks.begin(), flocks.end(), [&](const auto& rules) { return rules->flock().id < id; });
  return found != flocks.end() && (*found)->flock().id == id ? found->get() : nullptr;
}

}  // namespace internal
}  // namespace throng
