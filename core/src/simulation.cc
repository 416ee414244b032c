#include "throng/simulation.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/float_mode.h"
#include "model/checks.h"
#include "nav/formation.h"
#include "nav/places.h"
#include "nav/warnings.h"
#include "snapshot/snapshot.h"
#include "step/engine.h"
#include "step/scheduler.h"
#include "world/building.h"

namespace throng {
namespace {

constexpr int kMaxThreads = 1024;

absl::Status CheckTimeStep(float seconds) {
  return internal::CheckRange("the time step", seconds, kMinTimeStep, kMaxTimeStep);
}

absl::Status CheckOneEach(const char* name, size_t size, std::span<const AgentId> ids) {
  if (size == 0 || size == ids.size()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("there are %d %s, but %d ids", size, name, ids.size()));
}

absl::Status CheckSpeeds(std::span<const float> speeds, std::span<const AgentId> ids) {
  absl::Status status = CheckOneEach("speeds", speeds.size(), ids);
  for (const float speed : speeds) status.Update(internal::CheckSpeed("speeds", speed));
  return status;
}

// Returns the indexes of the ids that are missing, or for which `give(handle, index)` is false.
std::vector<size_t> OrderEach(internal::Editor& editor, std::span<const AgentId> ids,
                              const auto& give) {
  std::vector<size_t> skipped;
  for (const auto& [handle, i] : editor.InTableOrder(ids)) {
    if (!handle || !give(*handle, i)) skipped.push_back(i);
  }
  std::ranges::sort(skipped);
  return skipped;
}

// The same, with each agent's own speed and offset in `destination` during `give(handle)`.
absl::StatusOr<std::vector<size_t>> MoveEach(internal::Editor& editor, std::span<const AgentId> ids,
                                             Destination& destination,
                                             std::span<const float> speeds,
                                             std::span<const Vec2> offsets, const auto& give) {
  const internal::DefaultFloatMode mode;
  const absl::Status status =
      internal::FirstError({CheckSpeeds(speeds, ids), CheckOneEach("offsets", offsets.size(), ids),
                            Validate(1, {.intent = destination})});
  if (!status.ok()) return status;
  return OrderEach(editor, ids, [&](internal::AgentHandle handle, size_t i) {
    if (!speeds.empty()) destination.speed = speeds[i];
    if (offsets.empty()) return give(handle);
    destination.offset = offsets[i];
    return ValidatePosition("offset", offsets[i]).ok() &&
           ValidatePosition("offset", destination.position + offsets[i]).ok() && give(handle);
  });
}

}  // namespace

struct Simulation::Impl {
  Impl(const Options& options, internal::SimdTarget simd) : engine(options, std::move(simd)) {}

  internal::Engine engine;
  internal::Editor& editor = engine.editor();
  internal::Scheduler scheduler{[this](float seconds) { engine.Step(seconds); }};
};

absl::StatusOr<Simulation> Simulation::Create(const Options& options, const Limits& limits) {
  if (options.threads < 0 || options.threads > kMaxThreads) {
    return absl::InvalidArgumentError(
        absl::StrFormat("threads is %d, but must be from 0 to %d", options.threads, kMaxThreads));
  }
  if (absl::Status status = internal::CheckLimits(limits); !status.ok()) return status;
  absl::StatusOr<internal::SimdTarget> simd = internal::SimdTarget::Named(options.simd);
  if (!simd.ok()) return simd.status();
  auto impl = std::make_unique<Impl>(options, *std::move(simd));
  impl->engine.world().limits = limits;
  return Simulation(std::move(impl));
}

absl::StatusOr<Simulation> Simulation::Restore(std::string_view snapshot, const Options& options,
                                               const std::optional<Limits>& ceiling) {
  const internal::DefaultFloatMode mode;
  absl::StatusOr<Simulation> simulation = Create(options);
  if (!simulation.ok()) return simulation;
  Impl& impl = *simulation->impl_;
  const absl::Status status =
      internal::ReadSnapshot(snapshot, ceiling, impl.engine.world(), impl.editor);
  if (!status.ok()) return status;
  return simulation;
}

// The snapshot is what defines a world's future, so all but the map goes through one.
absl::StatusOr<Simulation> Simulation::Clone(const State& state, const Options& options) {
  const internal::DefaultFloatMode mode;
  absl::StatusOr<Simulation> simulation = Create(options);
  if (!simulation.ok()) return simulation;
  Impl& impl = *simulation->impl_;
  internal::WorldState original = *state.world_;
  impl.editor.ShareMap(std::exchange(original.map, {}));
  internal::WorldState& world = impl.engine.world();
  world.graphs = internal::GraphCache::ForClone(original.graphs, world.map);
  const absl::Status status =
      internal::ReadSnapshot(internal::WriteSnapshot(original, {}), {}, world, impl.editor);
  if (!status.ok()) return status;
  return simulation;
}

Simulation::Simulation(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

Simulation::Impl& Simulation::Idle() {
  impl_->scheduler.Drain();
  return *impl_;
}

absl::Status Simulation::Spawn(const Agent& agent) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.Spawn(agent);
}

absl::Status Simulation::Update(AgentId id, const AgentUpdate& update) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.Update(id, update);
}

absl::Status Simulation::Despawn(AgentId id) { return Idle().editor.Despawn(id); }

absl::Status Simulation::Steer(AgentId id, Vec2 desired_velocity) {
  return Idle().editor.Steer(id, desired_velocity);
}

absl::Status Simulation::Teleport(AgentId id, Vec2 position, bool keep_velocity) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.Teleport(id, position, std::nullopt, keep_velocity);
}

absl::Status Simulation::TeleportTo(AgentId id, Place place, bool keep_velocity) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.Teleport(id, place.position, place.z, keep_velocity);
}

absl::StatusOr<std::vector<size_t>> Simulation::Send(std::span<const AgentId> ids,
                                                     Destination destination,
                                                     std::span<const float> speeds,
                                                     std::span<const Vec2> offsets) {
  internal::Editor& editor = Idle().editor;
  return MoveEach(editor, ids, destination, speeds, offsets, [&](internal::AgentHandle handle) {
    editor.Send(handle, destination);
    return true;
  });
}

absl::StatusOr<std::vector<size_t>> Simulation::Append(std::span<const AgentId> ids,
                                                       Destination destination,
                                                       std::span<const float> speeds,
                                                       std::span<const Vec2> offsets) {
  internal::Editor& editor = Idle().editor;
  return MoveEach(editor, ids, destination, speeds, offsets,
                  [&](internal::AgentHandle handle) { return editor.Append(handle, destination); });
}

absl::StatusOr<std::vector<size_t>> Simulation::SendAfter(std::span<const AgentId> ids,
                                                          Pursue pursue,
                                                          std::span<const float> speeds) {
  const internal::DefaultFloatMode mode;
  const absl::Status status = internal::FirstError({Validate(pursue), CheckSpeeds(speeds, ids)});
  if (!status.ok()) return status;
  internal::Editor& editor = Idle().editor;
  Intent intent = std::move(pursue);
  Pursue& order = std::get<Pursue>(intent);
  return OrderEach(editor, ids, [&](internal::AgentHandle handle, size_t i) {
    if (ids[i] == order.agent) return false;
    if (!speeds.empty()) order.speed = speeds[i];
    editor.Send(handle, intent);
    return true;
  });
}

void Simulation::LoseTarget(AgentId id, AgentId target) {
  const internal::DefaultFloatMode mode;
  Idle().editor.LoseTarget(id, target);
}

absl::Status Simulation::Face(AgentId id, const Facing& facing) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.Face(id, facing);
}

absl::Status Simulation::Displace(AgentId id, const Displacement& displacement) {
  return Idle().editor.Displace(id, displacement);
}

void Simulation::TrackHeadings() { Idle().engine.TrackHeadings(); }

absl::StatusOr<std::vector<Vec2>> Simulation::Arrange(std::span<const AgentId> ids, Vec2 center,
                                                      const Formation& formation) {
  size_t work = SIZE_MAX;
  return Arrange(ids, center, formation, work);
}

absl::StatusOr<std::vector<Vec2>> Simulation::Arrange(std::span<const AgentId> ids, Vec2 center,
                                                      const Formation& formation, size_t& work) {
  const internal::DefaultFloatMode mode;
  const absl::Status status =
      internal::FirstError({ValidatePosition("center", center), Validate(formation)});
  if (!status.ok()) return status;
  internal::Editor& editor = Idle().editor;
  if (work > 0) editor.FlushMap();
  const internal::WorldState& world = impl_->engine.world();
  // By id, so that neither the order of the list nor a repeat in it matters.
  std::vector<AgentId> members(ids.begin(), ids.end());
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
  std::erase_if(members, [&](AgentId id) { return !editor.HasAgent(id); });
  std::vector<internal::Body> bodies;
  bodies.reserve(members.size());
  internal::AgentType largest{};
  double heights = 0;
  for (const AgentId id : members) {
    const internal::AgentInputs agent = world.InputsAt(*editor.HandleOf(id));
    bodies.push_back(agent.body);
    heights += agent.footing.z;
    largest = {std::max(largest.radius, agent.body.radius), largest.layer | agent.filter.layer,
               largest.collision_mask | agent.filter.collision_mask};
  }
  const float z = formation.z.value_or(
      static_cast<float>(heights / static_cast<double>(std::max<size_t>(members.size(), 1))));
  const internal::ObstacleSet& obstacles = *world.map.obstacles;
  internal::Terrain terrain(obstacles, largest, internal::FootprintOf(obstacles, {center, z}).z);
  const std::vector<Vec2> places = internal::Arrange(bodies, center, formation, terrain, work);
  work -= std::min(work, terrain.work);
  std::vector<Vec2> offsets;
  offsets.reserve(ids.size());
  for (const AgentId id : ids) {
    const auto member = std::lower_bound(members.begin(), members.end(), id);
    offsets.push_back(member != members.end() && *member == id ? places[member - members.begin()]
                                                               : Vec2{});
  }
  return offsets;
}

absl::Status Simulation::PutObstacle(Obstacle obstacle) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.PutObstacle(std::move(obstacle));
}

absl::Status Simulation::Build(Obstacle obstacle, const SiteRules& rules) {
  const internal::DefaultFloatMode mode;
  if (absl::Status status = Validate(obstacle, rules); !status.ok()) return status;
  internal::Editor& editor = Idle().editor;
  if (editor.FindObstacle(obstacle.id) != nullptr) {
    return absl::AlreadyExistsError(
        absl::StrFormat("id is %d, but an obstacle already has it", obstacle.id));
  }
  editor.FlushMap();
  const absl::Status site = internal::CheckSite(impl_->engine.world(), obstacle, rules);
  return site.ok() ? editor.PutObstacle(std::move(obstacle)) : site;
}

absl::Status Simulation::SetCells(ObstacleId id, const CellPatch& patch) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.SetCells(id, patch);
}

absl::Status Simulation::RemoveObstacle(ObstacleId id) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.RemoveObstacle(id);
}

absl::Status Simulation::PutArea(Area area) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.PutArea(std::move(area));
}

absl::Status Simulation::PutLink(const Link& link) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.PutLink(link);
}

absl::Status Simulation::RemoveArea(AreaId id) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.RemoveArea(id);
}

absl::Status Simulation::RemoveLink(LinkId id) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.RemoveLink(id);
}

absl::StatusOr<std::vector<std::string>> Simulation::SetGround(Ground ground) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.SetGround(std::move(ground));
}

std::optional<std::string> Simulation::WarningFor(Place place) {
  const internal::DefaultFloatMode mode;
  return internal::WarningAbout(*Idle().engine.world().map.obstacles, place);
}

std::optional<std::string> Simulation::WarningFor(const Link& link) {
  const internal::DefaultFloatMode mode;
  Idle().editor.FlushMap();
  return internal::WarningAbout(*impl_->engine.world().map.obstacles, link);
}

bool Simulation::ShareMap(const State& other) {
  const auto bytes_of = [](const internal::Map& map) {
    return internal::WriteSnapshot({.map = map}, {});
  };
  Idle().editor.FlushMap();
  internal::WorldState& world = impl_->engine.world();
  if (bytes_of(world.map) != bytes_of(other.world_->map)) return false;
  world.map = other.world_->map;
  world.graphs = internal::GraphCache::ForClone(other.world_->graphs, world.map);
  return true;
}

void Simulation::PrepareRoutes() {
  try {
    Idle().engine.PrepareRoutes();
  } catch (const internal::Workers::Interrupted&) {
    return;  // The next step says so.
  }
}

absl::Status Simulation::PutFlock(Flock flock) {
  const internal::DefaultFloatMode mode;
  return Idle().editor.PutFlock(std::move(flock));
}
absl::Status Simulation::RemoveFlock(FlockId id) { return Idle().editor.RemoveFlock(id); }

absl::StatusOr<std::vector<std::string>> Simulation::SetSettings(const Settings& settings) {
  const internal::DefaultFloatMode mode;
  absl::StatusOr<ClampedSettings> clamped = Clamp(settings);
  if (!clamped.ok()) return clamped.status();
  Idle().engine.world().settings = clamped->settings;
  return std::move(clamped->warnings);
}

absl::Status Simulation::Step(float seconds) {
  if (seconds <= 0) return absl::OkStatus();
  absl::Status status = CheckTimeStep(seconds);
  try {
    if (status.ok()) Idle().engine.Step(seconds);
  } catch (const internal::Workers::Interrupted&) {
    return absl::CancelledError("the step was interrupted");
  }
  return status;
}

void Simulation::Interrupt() { impl_->engine.Interrupt(); }

absl::StatusOr<StepHandle> Simulation::Schedule(float seconds, StepHandle dependency) {
  if (seconds <= 0) return dependency;
  if (absl::Status status = CheckTimeStep(seconds); !status.ok()) return status;
  return impl_->scheduler.Add(seconds, std::move(dependency));
}

State Simulation::state() {
  return State(std::make_shared<const internal::WorldState>(Idle().engine.Settle()));
}

bool Simulation::HasAgent(AgentId id) { return Idle().editor.HasAgent(id); }
std::optional<Agent> Simulation::FindAgent(AgentId id) {
  const std::optional<internal::AgentHandle> handle = Idle().editor.HandleOf(id);
  if (!handle) return std::nullopt;
  const internal::WorldState& world = impl_->engine.world();
  return world.AgentOf(world.InputsAt(*handle));
}
uint32_t Simulation::NextWaypointOf(AgentId id) {
  const std::optional<internal::AgentHandle> handle = Idle().editor.HandleOf(id);
  if (!handle) return 0;
  const internal::WorldState& world = impl_->engine.world();
  const internal::AgentInputs inputs = world.InputsAt(*handle);
  if (!inputs.goal.Is(internal::IntentKind::kDestination)) return 0;
  return inputs.goal.state.leg() % world.intents[inputs.progress.order].point_count;
}
bool Simulation::HasFlock(FlockId id) { return Idle().editor.HasFlock(id); }
std::shared_ptr<const Obstacle> Simulation::FindObstacle(ObstacleId id) {
  return Idle().editor.FindObstacle(id);
}
std::shared_ptr<const Area> Simulation::FindArea(AreaId id) { return Idle().editor.FindArea(id); }
bool Simulation::HasLink(LinkId id) { return Idle().editor.HasLink(id); }
size_t Simulation::flock_count() { return Idle().editor.counts().flocks; }
size_t Simulation::agent_count() { return Idle().editor.counts().agents; }
size_t Simulation::edge_count(ObstacleId id) { return Idle().editor.EdgeCountOf(id); }
size_t Simulation::edge_count() { return Idle().editor.counts().edges; }

size_t Simulation::BytesFor(size_t agents, size_t edges) {
  // With the buffers that a step writes the next state into.
  constexpr size_t kAgentBytes = 600;
  constexpr size_t kEdgeBytes = 100;
  return agents * kAgentBytes + edges * kEdgeBytes;
}

size_t Simulation::memory_bytes() {
  // Its entry in two states, and what a step needs to follow it.
  constexpr size_t kPairBytes = 32;
  const size_t edges = edge_count();
  const internal::WorldState& world = impl_->engine.world();
  const size_t unindexed = edges - std::min(edges, world.map.obstacles->walls().items.size());
  return BytesFor(agent_count(), unindexed) + world.map.obstacles->bytes() +
         world.agents.partners.size() * kPairBytes + 3 * world.agents.sensed.span().size_bytes() +
         world.data.bytes() + world.events.span().size_bytes() + impl_->engine.route_bytes();
}
Settings Simulation::settings() { return Idle().engine.world().settings; }

Settings Simulation::settings_in_force() {
  const internal::DefaultFloatMode mode;
  return Idle().engine.NextLayout().FilledInto(settings());
}

int Simulation::threads() const { return impl_->engine.threads(); }
std::string_view Simulation::simd() const { return impl_->engine.simd().name; }

}  // namespace throng
