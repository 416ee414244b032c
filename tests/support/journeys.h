#pragma once

#include <functional>
#include <map>

#include "support/testing.h"

namespace throng::testing {

inline Destination To(Vec2 position, float speed = kSpeed) {
  return {.position = position, .speed = speed, .navigate = true};
}
inline Agent Sent(Vec2 from, Vec2 to, float radius = kRadius) {
  return {.position = from, .radius = radius, .intent = To(to)};
}

// What each agent did until all had come to rest, or time ran out.
struct Journeys {
  Journeys(Simulation& simulation, double seconds,
           const std::function<void(const State&)>& watch = {})
      : last(simulation.state()) {
    for (int still = 0; ticks < seconds / kTimeStep && still < 30; ++ticks) {
      const State before = std::exchange(last, Advance(simulation));
      if (watch) watch(last);
      ++still;
      for (size_t i = 0; i < last.active_count(); ++i) {
        const AgentView agent = last.active(i);
        lengths[agent.id()] += Length(agent.position() - PositionOf(before, agent.id()));
        if (agent.agent().desired_velocity != Vec2{}) still = 0;
      }
      for (const Event& event : last.events()) events[event.kind].push_back(event.agent);
    }
  }

  State last;
  int ticks = 0;
  std::map<AgentId, double> lengths;
  std::map<EventKind, std::vector<AgentId>> events;
};

inline Polygon Rectangle(Vec2 low, Vec2 high) {
  return {{low, {high.x, low.y}, high, {low.x, high.y}}};
}

}  // namespace throng::testing
