#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "support/scenes.h"

namespace throng {

inline void PrintTo(Vec2 v, std::ostream* out) { *out << "(" << v.x << ", " << v.y << ")"; }

inline void PrintTo(const Event& event, std::ostream* out) {
  *out << "kind " << static_cast<int>(event.kind) << " of " << event.agent << " and "
       << event.other;
}

namespace testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using ::testing::UnorderedElementsAre;
using Code = absl::StatusCode;

inline const bool kPrintsSeeds = Random::print_seeds = true;

inline absl::Status StatusOf(absl::Status status) { return status; }

template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

#define ASSERT_OK(expression) ASSERT_EQ(::throng::testing::StatusOf(expression), absl::OkStatus())
#define EXPECT_OK(expression) EXPECT_EQ(::throng::testing::StatusOf(expression), absl::OkStatus())

MATCHER_P2(FailsWith, code, text, "") {
  *result_listener << StatusOf(arg);
  return StatusOf(arg).code() == code && StatusOf(arg).message().find(text) != std::string::npos;
}

MATCHER_P2(IsNear, point, tolerance, "") { return Length(arg - point) <= tolerance; }

inline auto IsAt(float x, float y, double tolerance = 1e-4) {
  return IsNear(Vec2{x, y}, tolerance);
}

inline State Advance(Simulation& simulation, int ticks = 1) {
  for (int i = 0; i < ticks; ++i) EXPECT_OK(simulation.Step(kTimeStep));
  return simulation.state();
}

inline State After(int ticks, const Scene& scene) {
  Simulation simulation = scene.Build({.threads = 1, .diagnostics = true});
  return Advance(simulation, ticks);
}

inline Vec2 PositionOf(const State& state, AgentId id) { return state.Find(id).value().position(); }
inline Vec2 VelocityOf(const State& state, AgentId id) { return state.Find(id).value().velocity(); }
inline ContactState ContactOf(const State& state, AgentId id) {
  return state.Find(id).value().contact();
}

inline float Distance(const State& state, AgentId a, AgentId b) {
  return Length(PositionOf(state, a) - PositionOf(state, b));
}

inline std::vector<Event> EventsOf(const State& state) {
  return {state.events().begin(), state.events().end()};
}

// An agent that is already at its desired velocity, and takes changes to it at once.
inline Agent Walker(Vec2 position, Vec2 velocity) {
  return {.position = position,
          .velocity = velocity,
          .desired_velocity = velocity,
          .immediate_velocity = true};
}

inline Agent Idler(float x, float y = 0) { return {.position = {x, y}}; }

// `agent` with one field changed.
template <typename T>
Agent With(Agent agent, T Agent::*field, std::type_identity_t<T> value) {
  agent.*field = value;
  return agent;
}

}  // namespace testing
}  // namespace throng
