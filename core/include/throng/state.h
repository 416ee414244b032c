#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/agent.h"
#include "throng/contact.h"
#include "throng/event.h"
#include "throng/flock.h"
#include "throng/limits.h"
#include "throng/obstacle.h"
#include "throng/region.h"
#include "throng/settings.h"
#include "throng/space.h"

namespace throng {

// Obstacles by id. From state to state, the list keeps its address until it changes, and an
// obstacle until it is put again. Holding the list holds nothing else of its State.
using ObstacleList = std::shared_ptr<const std::vector<std::shared_ptr<const Obstacle>>>;

// One active agent of a State, valid as long as that State is.
class AgentView {
 public:
  AgentId id() const;
  // For State::active.
  uint32_t index() const { return row_; }
  float radius() const;
  uint32_t layer() const;

  // After avoidance, movement, overlap correction and obstacles.
  Vec2 position() const;
  // After movement and obstacles, before overlap correction.
  Vec2 moved_position() const;
  float z() const;
  Vec2 velocity() const;
  // From -pi to pi. For an agent without an Agent::heading, see Simulation::TrackHeadings; until
  // then it is the direction of the velocity.
  float heading() const;
  uint32_t team() const;
  uint32_t kind() const;
  std::string_view data() const;
  uint64_t hidden_from() const;
  float sight_radius() const;
  AgentStatus status() const;
  // 0 if it is in none.
  FlockId flock() const;
  ContactState contact() const;
  // Empty unless the step that made this state kept diagnostics.
  std::optional<Diagnostics> diagnostics() const;

  // What is left of the route that a navigating agent has planned, from where it is.
  Path route() const;

  // Every input, as it now stands.
  Agent agent() const;

 private:
  friend class State;
  AgentView(const internal::WorldState* world, uint32_t row) : world_(world), row_(row) {}

  const internal::WorldState* world_;
  uint32_t row_;
};

// An active agent that State::AppendAgentsNear has found.
struct NearAgent {
  AgentId id;
  Vec2 position;
  uint32_t index;  // For State::active.
  bool in_margin;  // It does not touch the region itself.
};

// A long read calls this every few kilobytes. On a background thread it can block for as long as a
// step needs the core.
using GiveWay = std::function<void()>;

// A whole world at one moment. It never changes, so any thread may read it while the simulation
// goes on, and it may outlive the simulation. Taking or copying one copies no agents.
class State : public Space {
 public:
  // Only what queries need, which is about 56 bytes an agent. Keep these to ask about past ticks.
  Space space() const;
  // The same, but it shares the obstacles that have not changed with the space of an earlier tick.
  Space space(const Space& earlier) const;

  // The active agents, by place: near agents are near in this order, which changes every tick.
  size_t active_count() const;
  AgentView active(size_t index) const { return {world_.get(), static_cast<uint32_t>(index)}; }

  // All agents, inactive ones included, by id.
  size_t agent_count() const;
  Agent agent(size_t index) const;
  // The index of the first agent whose id is `id` or more.
  size_t LowerBound(AgentId id) const;

  // Empty if there is no such agent, or it is inactive.
  std::optional<AgentView> Find(AgentId id) const;
  // The agent at `index` by id. Empty if it is inactive.
  std::optional<AgentView> FindAt(size_t index) const;

  // Appends the active agents that touch `region` and are OnLayers, by place.
  void AppendAgentsIn(const Region& region, uint32_t layers, std::vector<AgentView>& agents) const;
  // The same for `region.Grown(margin)`. It is much quicker than asking each of those.
  void AppendAgentsNear(const Region& region, float margin, uint32_t layers,
                        std::vector<NearAgent>& agents) const;

  ObstacleList obstacles() const;
  // Null if there is none.
  std::shared_ptr<const Obstacle> FindObstacle(ObstacleId id) const;
  // Those that touch `region`, in rising order.
  std::vector<ObstacleId> ObstaclesIn(const Region& region) const;
  // Whether that has this one. It looks at each of its edges, and at no other obstacle.
  bool Touches(const Obstacle& obstacle, const Region& region) const;

  // By id.
  std::span<const std::shared_ptr<const Area>> areas() const;
  std::span<const Link> links() const;
  // Null in a flat world.
  const Ground* ground() const;

  // By id.
  size_t flock_count() const;
  const Flock& flock(size_t index) const;

  // As set, after clamping.
  const Settings& settings() const;
  // With the automatic lengths filled in.
  Settings settings_in_force() const;
  const Limits& limits() const;

  // What the step that made this state reported, in order.
  std::span<const Event> events() const;

  // Appends an enter for each pair of `agent` that has entered and not exited. Over all active
  // agents, each such pair comes once.
  void AppendTouchingPairs(AgentView agent, std::vector<Event>& pairs) const;
  // Likewise, its kSensorEnter and kInRange events that still hold.
  void AppendSensedAndInRange(AgentView agent, std::vector<Event>& events) const;

  // The last step passed Limits::max_contact_pairs or max_flockmates. Agents in the pile then
  // report at most 32 partners or sensed agents at a time, or flock by a sample. All others, and
  // every exit, stay exact.
  bool piled_up() const;

  // How many agents wait for a route, if the last step ran out of Limits::route_work.
  size_t awaiting_routes() const;

  // Covers everything that the next step depends on. Equal hashes mean equal futures.
  uint64_t Hash(const GiveWay& give_way = {}) const;

  // Bytes from which Simulation::Restore continues exactly, on any machine.
  std::string Snapshot(const GiveWay& give_way = {}) const;

 private:
  friend class Simulation;
  explicit State(std::shared_ptr<const internal::WorldState> world) : Space(std::move(world)) {}
};

}  // namespace throng
