#pragma once

#include <string>
#include <string_view>

#include "support/testing.h"
#include "throng/proto/json.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::testing {

template <typename Message>
Message Json(std::string_view text) {
  Message message;
  EXPECT_OK(proto::ParseJson(text, message));
  return message;
}

// `commands` is the inside of a JSON list, and `rest` more fields.
inline v1::CommandBatch BatchOf(const std::string& commands, const std::string& rest = "") {
  return Json<v1::CommandBatch>(R"({"commands": [)" + commands + "]" + (rest.empty() ? "" : ", ") +
                                rest + "}");
}

inline std::string SpawnAt(uint64_t id, float x, const std::string& rest = "") {
  return R"({"spawn": {"id": )" + std::to_string(id) + R"(, "radius": 0.4, "position": {"x": )" +
         std::to_string(x) + "}" + (rest.empty() ? "" : ", ") + rest + "}}";
}

// Agents that stand apart in rows of a thousand.
inline v1::Scenario Field(int agents) {
  v1::Scenario scenario;
  scenario.mutable_world()->set_manual_step(true);
  for (int i = 0; i < agents; ++i) {
    v1::Agent& agent = *scenario.add_agents();
    agent.set_id(i + 1);
    agent.set_radius(kRadius);
    const int row = i / 1000;
    agent.mutable_position()->set_x(static_cast<float>(i % 1000));
    agent.mutable_position()->set_y(static_cast<float>(row));
  }
  return scenario;
}

// Agent 2 passes through agent 1: they enter at tick 3 and exit at tick 11.
inline v1::Scenario FlyBy() {
  return Json<v1::Scenario>(R"({"world": {"tick_rate": 10, "manual_step": true}, "agents": [
      {"id": 1, "position": {}, "radius": 0.4, "collision_mask": 0, "contact_event_mask": 1},
      {"id": 2, "position": {"x": -1.3}, "radius": 0.4, "desired_velocity": {"x": 2}, "immediate_velocity": true}]})");
}

MATCHER_P2(IsEvent, tick, kind, "") { return arg.tick() == uint64_t(tick) && arg.kind() == kind; }

inline auto AreFlyByEvents() {
  return ElementsAre(IsEvent(3, v1::EVENT_KIND_CONTACT_ENTER),
                     IsEvent(11, v1::EVENT_KIND_CONTACT_EXIT));
}

}  // namespace throng::testing
