#include "agents/records.h"

#include "base/packed_bits.h"
#include "throng/internal/agent_fields.h"

namespace throng::internal {

void AgentInputs::Set(const Agent& agent) {
  id = agent.id;
  body.position = agent.position;
  sensor = agent.sensor;
  steering.desired_velocity = agent.desired_velocity;
#define THRONG_STORE(name, rule, storage, effects) (storage) = agent.name;
  THRONG_AGENT_FIELDS(THRONG_STORE)
#undef THRONG_STORE
}

Agent AgentInputs::Get() const {
  Agent agent{.id = id, .position = body.position, .desired_velocity = steering.desired_velocity};
  agent.sensor = sensor;
#define THRONG_LOAD(name, rule, storage, effects) agent.name = (storage);
  THRONG_AGENT_FIELDS(THRONG_LOAD)
#undef THRONG_LOAD
  return agent;
}

}  // namespace throng::internal
