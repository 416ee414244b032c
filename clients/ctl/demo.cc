// Two teams run opposite ways round a ring of pillars, steered from here as a game backend would
// steer them, while a searchlight turns at the centre.

#include <cmath>
#include <numbers>

#include "commands.h"
#include "live.h"

namespace throng::ctl {
namespace {

constexpr uint32_t kUsualAgents = 20'000;
constexpr float kRadius = 0.4F;
constexpr float kSpeed = 2;
constexpr float kAgentsPerSquareUnit = 0.6F;
constexpr float kTurn = 2 * std::numbers::pi_v<float>;
constexpr int kPillars = 24;

// Each agent gets new input once in this many frames.
constexpr uint64_t kSteeringPeriod = 8;

void Put(float distance, float angle, v1::Vec2* point) {
  point->set_x(distance * std::cos(angle));
  point->set_y(distance * std::sin(angle));
}

// The distance from the centre within which `count` agents fit.
float Extent(uint64_t count) {
  return std::sqrt(static_cast<float>(count) / (kAgentsPerSquareUnit * kTurn / 2));
}

// Agents stand on a sunflower spiral, which is even and has no rows. The middle is left empty.
float HomeDistance(uint64_t id, uint32_t agents) { return Extent(id + agents / 8 + 8); }

v1::Scenario Arena(uint32_t agents) {
  v1::Scenario scenario;
  for (uint64_t id = 1; id <= agents; ++id) {
    v1::Agent& agent = *scenario.add_agents();
    agent.set_id(id);
    const double turns = static_cast<double>(id) / std::numbers::phi;
    Put(HomeDistance(id, agents), kTurn * static_cast<float>(turns - std::floor(turns)),
        agent.mutable_position());
    agent.set_radius(kRadius);
    agent.set_layer(id % 2 == 0 ? 1 : 2);
    agent.set_contact_event_mask(id % 2 == 0 ? 2 : 1);
  }
  for (int i = 0; i < kPillars; ++i) {
    v1::Obstacle& pillar = *scenario.add_obstacles();
    pillar.set_id(i + 1);
    Put(HomeDistance(agents / 2, agents), kTurn * static_cast<float>(i) / kPillars,
        pillar.mutable_circle()->mutable_center());
    pillar.mutable_circle()->set_radius(Extent(agents) / 50);
  }
  return scenario;
}

v1::CommandBatch Orders(const v1::Frame& frame) {
  v1::CommandBatch batch;
  v1::Steer& steer = *batch.add_commands()->mutable_steer();
  const v1::AgentColumns& agents = frame.agents();
  for (int i = 0; i < agents.ids_size(); ++i) {
    const uint64_t id = agents.ids(i);
    if (id % kSteeringPeriod != frame.sequence() % kSteeringPeriod) continue;
    const float astray =
        std::hypot(agents.x(i), agents.y(i)) - HomeDistance(id, frame.agent_count());
    const float turn = kTurn / 4 + std::atan(astray / 10);
    const float heading = std::atan2(agents.y(i), agents.x(i)) + (id % 2 == 0 ? turn : -turn);
    steer.add_ids(id);
    steer.add_velocities(kSpeed * std::cos(heading));
    steer.add_velocities(kSpeed * std::sin(heading));
  }
  return batch;
}

v1::QueryBatch Searchlight(const v1::Frame& frame) {
  v1::QueryBatch batch;
  v1::Raycast& ray = *batch.add_queries()->mutable_raycast();
  ray.mutable_origin();
  Put(1, kTurn * static_cast<float>(frame.tick() % 600) / 600, ray.mutable_direction());
  ray.set_distance(2 * HomeDistance(frame.agent_count(), frame.agent_count()));
  ray.set_max_hits(256);
  ray.set_include_obstacles(true);
  return batch;
}

absl::Status Drive(const client::Client& client, const DemoOptions& options, LiveView& live) {
  v1::Open open;
  open.set_world(options.world);
  open.mutable_view()->add_columns(v1::COLUMN_POSITION);
  const auto session = client.Join(open);
  if (!session.ok()) return session.status();

  client::Session::Answer<v1::CommandResult> last_orders;
  uint64_t events = 0;
  for (;;) {
    const auto next = live.NextFrame(**session);
    if (!next.ok() || !next->has_value()) return next.status();
    const v1::Frame& frame = **next;
    auto previous = std::exchange(last_orders, (*session)->Submit(Orders(frame)));
    const auto seen = (*session)->Query(Searchlight(frame)).get();
    if (!seen.ok()) return seen.status();
    if (previous.valid()) {
      if (const auto result = previous.get(); !result.ok()) return result.status();
    }
    events += frame.events_size();
    live.Show(absl::StrFormat("tick %d | tick time %.2f ms | %d contact events | %d raycast hits",
                              frame.tick(), frame.stats().step_ms(), events,
                              seen->results(0).hits_size()));
  }
}

}  // namespace

absl::Status RunRingDemo(const client::Client& client, const DemoOptions& options) {
  const uint32_t agents = options.agents.value_or(kUsualAgents);
  v1::Scenario arena = Arena(agents);
  if (options.tick_rate) arena.mutable_world()->set_tick_rate(*options.tick_rate);
  const auto made = client.LoadScenario(options.world, arena);
  if (!made.ok()) return made.status();
  absl::PrintF("Steering %d agents in world \"%s\" over one gRPC stream. Ctrl-C stops.\n", agents,
               options.world);
  LiveView live(options.seconds);
  absl::Status status = Drive(client, options, live);
  status.Update(client.DeleteWorld(options.world));
  return status;
}

}  // namespace throng::ctl
