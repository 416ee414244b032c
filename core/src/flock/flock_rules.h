#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/flock.h"

namespace throng::internal {

// A flock, checked and made ready to run.
class FlockRules {
 public:
  // For each of close_radii.
  using CloseSums = std::array<Vec2, kMaxCloseRadii>;

  static absl::StatusOr<FlockRules> For(Flock flock);

  const Flock& flock() const { return flock_; }
  std::span<const float> close_radii() const { return close_radii_; }

  // The weighted sum of the behaviours. It fills in Boid::away_from_close for each.
  Vec2 Urge(Boid& boid, const CloseSums& close) const { return Sum(rules_, boid, close); }

 private:
  struct Rule {
    const BehaviorKind* kind;  // Null for a composite.
    float weight;
    std::vector<float> parameters;
    std::optional<size_t> close_radius;  // In close_radii_.
    std::vector<Rule> children;
  };

  absl::Status Compile(const std::vector<Behavior>& behaviors, const std::string& path,
                       std::vector<Rule>& rules);
  absl::Status Bind(const Behavior& behavior, const std::string& path, Rule& rule);
  static Vec2 Sum(const std::vector<Rule>& rules, Boid& boid, const CloseSums& close);

  Flock flock_;
  std::vector<Rule> rules_;
  std::vector<float> close_radii_;
  size_t rule_count_ = 0;
};

// By id.
using FlockList = std::vector<std::shared_ptr<const FlockRules>>;

// Null if there is none.
const FlockRules* FindFlock(const FlockList& flocks, FlockId id);

}  // namespace throng::internal
