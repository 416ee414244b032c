#pragma once

#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "throng/agent.h"
#include "throng/flock.h"
#include "throng/formation.h"
#include "throng/limits.h"
#include "throng/obstacle.h"
#include "throng/options.h"
#include "throng/settings.h"
#include "throng/site.h"
#include "throng/state.h"

namespace throng {

// Becomes ready when a scheduled step has finished. Any other job's future can stand in for one.
using StepHandle = std::shared_future<void>;

// A deterministic 2D crowd of circles.
//
//   Simulation crowd = *Simulation::Create();
//   crowd.Spawn({.id = 1, .position = {0, 0}, .radius = 0.4f, .desired_velocity = {2, 0}});
//   crowd.Step(1.0f / 30);
//   Vec2 position = crowd.state().Find(1)->position();
//
// One thread at a time may call it; hand a State to the others. Every call but Schedule first
// waits for the scheduled steps. A call that fails changes nothing.
class Simulation {
 public:
  static absl::StatusOr<Simulation> Create(const Options& options = {}, const Limits& limits = {});

  // Continues from State::Snapshot, with the limits that it was taken under. Those on agents and
  // obstacles are lowered to `ceiling`'s, if there is one, and max_route_bytes may not pass it.
  static absl::StatusOr<Simulation> Restore(std::string_view snapshot, const Options& options = {},
                                            const std::optional<Limits>& ceiling = {});

  // Continues from `state` as Restore would from its snapshot, but shares its obstacles, ground,
  // areas, links and navigation graphs. Changing one of those copies it. Any thread may call this
  // while the original goes on.
  static absl::StatusOr<Simulation> Clone(const State& state, const Options& options = {});

  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  absl::Status Spawn(const Agent& agent);
  absl::Status Update(AgentId id, const AgentUpdate& update);
  absl::Status Despawn(AgentId id);

  // The fast way to set the desired velocity alone. It drops any intent.
  absl::Status Steer(AgentId id, Vec2 desired_velocity);

  // Puts an agent somewhere without travelling there, and clears its contact state and its chosen
  // side round obstacles.
  absl::Status Teleport(AgentId id, Vec2 position, bool keep_velocity = false);
  // The same, to the floor nearest to a height. The first form goes by the agent's own height.
  absl::Status TeleportTo(AgentId id, Place place, bool keep_velocity = false);

  // The fast way to send many agents to one destination. `speeds` and `offsets` are empty, or have
  // one for each id in place of the destination's own. Returns the indexes of the ids that were
  // skipped, since there is no such agent or their offset leads out of the world.
  absl::StatusOr<std::vector<size_t>> Send(std::span<const AgentId> ids, Destination destination,
                                           std::span<const float> speeds = {},
                                           std::span<const Vec2> offsets = {});

  // The same, but each agent first finishes its present destination, which becomes a waypoint, or
  // its pursuit. It also skips an agent that has kMaxWaypoints ahead of it.
  absl::StatusOr<std::vector<size_t>> Append(std::span<const AgentId> ids, Destination destination,
                                             std::span<const float> speeds = {},
                                             std::span<const Vec2> offsets = {});
  // The fast way to send many agents after one target. It skips that target itself.
  absl::StatusOr<std::vector<size_t>> SendAfter(std::span<const AgentId> ids, Pursue pursue,
                                                std::span<const float> speeds = {});
  // If the agent follows or pursues `target`, ends that order as if the target had gone. The next
  // step reports it, and so also ends any new order for that target.
  void LoseTarget(AgentId id, AgentId target);
  // Each replaces the agent's earlier one.
  absl::Status Face(AgentId id, const Facing& facing);
  // It overrides any input, and the intent goes on afterwards.
  absl::Status Displace(AgentId id, const Displacement& displacement);
  // From the next step on, gives every agent a smooth AgentView::heading that lasts while it
  // stands. It costs a little time, changes no result, and is no part of a snapshot.
  void TrackHeadings();
  // A Destination::offset for each of `ids`, with which they stand round `center` in formation.
  // Places are chosen so that few paths cross, and moved out of obstacles. An id that is not there
  // gets zero.
  absl::StatusOr<std::vector<Vec2>> Arrange(std::span<const AgentId> ids, Vec2 center,
                                            const Formation& formation);
  // The same, but it takes its steps of work, of about 30 ns each, out of `work`. Once that is
  // spent, the remaining places ignore obstacles.
  absl::StatusOr<std::vector<Vec2>> Arrange(std::span<const AgentId> ids, Vec2 center,
                                            const Formation& formation, size_t& work);

  // Adds the obstacle, or replaces the one with its id.
  absl::Status PutObstacle(Obstacle obstacle);
  // Adds the obstacle if its id and its site are free. FAILED_PRECONDITION names what is in the
  // way. It looks at every agent, and indexes the obstacles that have changed since the last step.
  absl::Status Build(Obstacle obstacle, const SiteRules& rules = {});
  // Changes cells of the tile grid with this id.
  absl::Status SetCells(ObstacleId id, const CellPatch& patch);
  absl::Status RemoveObstacle(ObstacleId id);

  // These add one, or replace the one with its id.
  absl::Status PutArea(Area area);
  absl::Status PutLink(const Link& link);
  absl::Status RemoveArea(AreaId id);
  // Agents that are on the link still get to its end.
  absl::Status RemoveLink(LinkId id);

  // Gives the world its ground, once, and stands each agent on it. Returns a warning that counts
  // the triangles that had to be dropped or turned over, if there were any.
  absl::StatusOr<std::vector<std::string>> SetGround(Ground ground);

  // What is probably a mistake: a height with no floor near it, or a link that ends in a solid or
  // off the ground.
  std::optional<std::string> WarningFor(Place place);
  std::optional<std::string> WarningFor(const Link& link);

  // If `other` has an equal map, drops its own and shares that one, as a clone would. It changes no
  // result, and returns whether it did.
  bool ShareMap(const State& other);

  // Builds the navigation graph now, so that the first order or path query need not. It changes no
  // result.
  void PrepareRoutes();

  // Adds the flock, or replaces the one with its id, which keeps its members.
  absl::Status PutFlock(Flock flock);
  // Its members stop.
  absl::Status RemoveFlock(FlockId id);

  // Returns a warning for each value that was clamped.
  absl::StatusOr<std::vector<std::string>> SetSettings(const Settings& settings);

  // Advances by `seconds`; 0 or less does nothing. Once its buffers have grown to fit the crowd, a
  // step allocates nothing.
  absl::Status Step(float seconds);

  // Makes a Step that another thread is in, or the next one, fail soon with CANCELLED. States that
  // were taken earlier stay whole, but the simulation can then only be destroyed. Not for use with
  // Schedule.
  void Interrupt();

  // Starts the same step on another thread, after `dependency` and after the step scheduled
  // before it. With 0 seconds or less it returns `dependency`, which may be empty.
  absl::StatusOr<StepHandle> Schedule(float seconds, StepHandle dependency = {});

  // The world as it stands, changes since the last step included.
  State state();

  bool HasAgent(AgentId id);
  // Changes since the last step included. Empty if there is none.
  std::optional<Agent> FindAgent(AgentId id);
  // The index of the waypoint of its Destination that the agent is heading for, where the index
  // after the last is the position. 0 if it has no destination.
  uint32_t NextWaypointOf(AgentId id);
  bool HasFlock(FlockId id);
  // Null if there is none.
  std::shared_ptr<const Obstacle> FindObstacle(ObstacleId id);
  std::shared_ptr<const Area> FindArea(AreaId id);
  bool HasLink(LinkId id);
  size_t flock_count();
  size_t agent_count();
  // What the obstacle counts for against Limits::max_obstacles; 0 if there is none with this id.
  size_t edge_count(ObstacleId id);
  size_t edge_count();
  Settings settings();
  // As `settings`, with the automatic lengths that the next step will use.
  Settings settings_in_force();

  // An estimate of the memory that it holds: agents, obstacles, contacts and routes.
  size_t memory_bytes();
  // What so many agents and obstacle edges would add to that.
  static size_t BytesFor(size_t agents, size_t edges);

  int threads() const;
  std::string_view simd() const;

 private:
  struct Impl;
  explicit Simulation(std::unique_ptr<Impl> impl);

  // Waits for the scheduled steps.
  Impl& Idle();

  std::unique_ptr<Impl> impl_;
};

}  // namespace throng
