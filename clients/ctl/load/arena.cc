#include "load/arena.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

namespace throng::ctl {
namespace {

constexpr float kRadius = 0.4F;
constexpr float kAgentsPerSquareUnit = 0.35F;
constexpr float kLongestPatrol = 30;
constexpr float kPi = std::numbers::pi_v<float>;

// The players report their contacts, and one in this many of the rest.
constexpr uint64_t kReportingShare = 10;

v1::Vec2 Point(float x, float y) {
  v1::Vec2 point;
  point.set_x(x);
  point.set_y(y);
  return point;
}

}  // namespace

Arena::Arena(uint32_t agents, uint32_t players, uint32_t view_agents)
    : agents_(agents),
      players_(players),
      half_side_(std::sqrt(static_cast<float>(agents) / kAgentsPerSquareUnit) / 2),
      view_radius_(std::sqrt(static_cast<float>(view_agents) / (kAgentsPerSquareUnit * kPi)) -
                   kRadius) {}

v1::Vec2 Arena::Home(uint64_t player) const {
  // The multiples of these two spread evenly over a square, however many are taken.
  const auto along = [&](double step) {
    const double share = std::fmod(0.5 + step * static_cast<double>(player - 1), 1);
    return static_cast<float>(2 * share - 1) * std::max(half_side_ - view_radius_, half_side_ / 2);
  };
  return Point(along(0.7548776662), along(0.5698402910));
}

v1::Scenario Arena::Scenario(double tick_rate) const {
  v1::Scenario scenario;
  scenario.mutable_world()->set_tick_rate(tick_rate);

  // Ids say nothing about place, as in a game.
  const auto columns = static_cast<uint32_t>(std::ceil(std::sqrt(agents_)));
  std::vector<uint32_t> cells(size_t{columns} * columns);
  std::iota(cells.begin(), cells.end(), 0);
  std::mt19937 random(1);
  std::shuffle(cells.begin(), cells.end(), random);
  std::uniform_real_distribution<float> unit(-1, 1);
  const float pitch = 2 * half_side_ / static_cast<float>(columns);
  const auto in_cell = [&](uint32_t index) {
    return (static_cast<float>(index) + 0.5F + unit(random) / 4) * pitch - half_side_;
  };
  // What would lie outside the square is mirrored into it, which keeps the density even.
  const auto folded = [&](float value) {
    return std::abs(std::remainder(value + half_side_, 4 * half_side_)) - half_side_;
  };

  const float patrol_length = std::min(kLongestPatrol, half_side_ / 2);
  for (uint64_t id = 1; id <= agents_; ++id) {
    v1::Agent& agent = *scenario.add_agents();
    agent.set_id(id);
    agent.set_radius(kRadius);
    if (id <= players_ || id % kReportingShare == 0) agent.set_contact_event_mask(1);
    if (id <= players_) {
      *agent.mutable_position() = Home(id);
      continue;
    }
    const float x = in_cell(cells[id - 1] % columns);
    const float y = in_cell(cells[id - 1] / columns);
    const float heading = kPi * unit(random);
    *agent.mutable_position() = Point(x, y);
    v1::Destination& patrol = *agent.mutable_destination();
    *patrol.add_waypoints() = Point(folded(x + patrol_length * std::cos(heading)),
                                    folded(y + patrol_length * std::sin(heading)));
    *patrol.mutable_position() = agent.position();
    patrol.set_speed(kSpeed);
    patrol.set_patrol(true);
  }
  return scenario;
}

}  // namespace throng::ctl
