#include "step/engine.h"

#include <array>
#include <utility>

#include "step/intent/goal_seeking.h"
#include "step/intent/path_planning.h"
#include "step/intent/speed_scales.h"
#include "step/solve/footing.h"
#include "step/solve/movement.h"
#include "step/solve/solid_eviction.h"
#include "step/units/headings.h"
#include "step/units/knockbacks.h"
#include "step/units/pursuit.h"
#include "step/units/ranges.h"
#include "step/units/stances.h"
#include "step/units/vehicles.h"
#include "step/units/wandering.h"

namespace throng {

std::string_view PhaseName(Phase phase) {
  constexpr std::array<std::string_view, kPhaseCount> kNames = {
      "commands", "neighbors", "intent", "routes", "steer", "move", "solve", "grid", "contacts"};
  return kNames[static_cast<size_t>(phase)];
}

namespace internal {

Engine::Engine(const Options& options, SimdTarget simd)
    : workers_(options.threads),
      simd_(std::move(simd)),
      diagnostics_(options.diagnostics),
      observer_(options.observer) {
  world_.graphs = std::make_shared<GraphCache>();
}

template <typename Work>
void Engine::Run(Phase phase, const Work& work) {
  if (observer_ != nullptr) observer_->Begin(phase);
  work();
  if (observer_ != nullptr) observer_->End(phase);
}

// The sort comes at the end, so that events, raycasts and the next tick's neighbours all share one
// exact grid. A second sort is needed only after commands that add, remove or displace agents.
void Engine::Step(float seconds) {
  const StepContext step = MakeContext(seconds);
  AgentTable& agents = world_.agents;
  const bool was_piled_up = std::exchange(world_.piled_up, false);
  workers_.Run([&] {
    bool any_evicted = false;
    Run(Phase::kCommands, [&] { any_evicted = TakeInEdits(step); });
    const IntentInputs inputs{world_.intents,  world_.map,        neighbors_,
                              editor_.stats(), editor_.handles(), speed_scales_};
    // A vehicle may be turning on the spot, and a change to the map takes some ticks to review.
    if (sleep_.is_total() && !was_piled_up && editor_.stats().vehicles() == 0 &&
        world_.map_changes.all().empty()) {
      return StandStill(step, inputs);
    }
    const IntentInputs route_inputs{world_.intents,  route_map_.For(world_), neighbors_,
                                    editor_.stats(), editor_.handles(),      speed_scales_};
    const NavContext nav{
        step,   route_inputs,     inputs,        world_.limits,   world_.map_changes.all(),
        agents, world_.corridors, world_.routes, world_.transits, *world_.graphs,
        events_};
    Run(Phase::kNeighbors, [&] { FindNeighbors(step, agents, world_.grid, neighbors_); });
    Run(Phase::kRoutes, [&] { FindRoutes(nav, any_evicted); });
    Run(Phase::kIntent, [&] { CarryOutOrders(step, inputs); });
    MoveAgents(nav);
    Run(Phase::kGrid, [&] { Regrid(step, true); });
    Run(Phase::kContacts, [&] {
      FindPairs(step);
      CollectEvents();
    });
  });
  for (const EventKind end :
       {EventKind::kLeaderLost, EventKind::kTargetLost, EventKind::kLeashed}) {
    const std::span events = world_.events.span();
    for (const Event& event : std::span(std::ranges::lower_bound(events, end, {}, &Event::kind),
                                        std::ranges::upper_bound(events, end, {}, &Event::kind)))
      editor_.EndOrder(event);
  }
  editor_.RecycleSlots();
  ++world_.tick;
}

void Engine::StandStill(const StepContext& step, const IntentInputs& inputs) {
  // An observer hears of every phase in every step.
  for (const Phase phase :
       {Phase::kNeighbors, Phase::kRoutes, Phase::kIntent, Phase::kSteer, Phase::kMove})
    Run(phase, [] {});
  Run(Phase::kSolve, [&] { TurnHeadings(step, inputs, tracks_headings_, world_.agents); });
  Run(Phase::kGrid, [&] { sleep_.WakeAll(); });
  Run(Phase::kContacts, [&] { CollectEvents(); });
}

bool Engine::TakeInEdits(const StepContext& step) {
  editor_.Flush();
  world_.typical_radius = editor_.stats().TypicalRadius(world_.typical_radius);
  world_.sight =
      GridLayout::SightFor(world_.typical_radius, editor_.stats().MeanSpeed() * step.seconds);
  const bool any_evicted = Evict(step);
  Regrid(step, any_evicted);
  events_.Prepare(world_.agents.size());
  if (diagnostics_) world_.agents.Enable(Feature::kDiagnostics);
  if (const PopulationStats& stats = editor_.stats(); stats.pursuers() + stats.wanderers() > 0)
    world_.agents.Enable(Feature::kStations);
  if (editor_.stats().wanderers() > 0)
    SendWanderers(step, world_.intents, *world_.map.obstacles, world_.agents);
  UpdateBlockades(step, editor_, world_);
  world_.map_changes.StartTick(world_.tick, editor_.stats().navigators());
  for (const TrafficState& state : world_.traffic.span()) editor_.KeepAwake(state.id);
  sleep_.Update(step, world_.agents, world_.grid,
                {editor_.edits(), world_.map_changes.Of(world_.tick),
                 editor_.has_unlisted_edits() || diagnostics_});
  editor_.ForgetEdits();
  return any_evicted;
}

bool Engine::Evict(const StepContext& step) {
  const Box new_solids = std::exchange(world_.new_solids, Box{});
  const bool any_suspect = (editor_.TakePlacements() || !new_solids.empty()) &&
                           !world_.map.obstacles->walls().items.empty();
  if (!any_suspect && !world_.evictions_waiting) return false;
  const Evictions evictions =
      EvictFromSolids(step, *world_.map.obstacles, new_solids, world_.intents, world_.agents);
  world_.evictions_waiting = evictions.any_waiting;
  return evictions.any_moved;
}

void Engine::Regrid(const StepContext& step, bool moved) {
  const GridLayout layout = NextLayout();
  const bool same_layout = std::exchange(world_.grid.layout, layout) == layout;
  if (!editor_.TakeDisorder() && same_layout && !moved) return;
  SortIntoGrid(step, same_layout ? sorted_rows_ : 0, world_.agents, world_.grid, sort_scratch_);
  sorted_rows_ = world_.agents.size();
  sleep_.WakeAll();
}

void Engine::FindRoutes(const NavContext& nav, bool any_evicted) {
  AgentTable& agents = world_.agents;
  FindSpeedScales(nav.step, world_.map, editor_.stats(), agents, speed_scales_);
  // An eviction starts a route afresh.
  size_t new_orders = 0;
  if ((editor_.TakeNewOrders() || any_evicted) && agents.has_goals())
    new_orders =
        AssignGroupOffsets(nav.tick(), nav.inputs, agents, world_.corridors, group_scratch_);
  world_.awaiting_routes = static_cast<uint32_t>(Navigate(nav, new_orders, nav_scratch_));
}

void Engine::MoveAgents(const NavContext& nav) {
  const StepContext& step = nav.step;
  AgentTable& agents = world_.agents;
  const SpatialIndex<Wall>& walls = world_.map.obstacles->walls();
  const GroundMesh* ground = world_.map.ground();
  const ScaledSteering scaled(step, speed_scales_, agents);
  std::optional<Column<Body>> before;
  if (ground != nullptr) before = agents.bodies;
  Run(Phase::kSteer, [&] {
    Steer(step, walls, neighbors_, agents, velocities_, near_walls_);
    DirectTraffic({nav, near_walls_, velocities_, world_.sight > GridLayout::kLeastSight},
                  world_.traffic, traffic_scratch_);
    if (editor_.stats().vehicles() > 0) DriveVehicles(step, nav.world_inputs, agents, velocities_);
    if (!speed_scales_.empty())
      ImposeVelocities(step, world_.grid, speed_scales_, agents, velocities_);
  });
  Run(Phase::kMove, [&] { Move(step, walls, world_.grid, velocities_, agents, near_walls_); });
  Run(Phase::kSolve, [&] {
    SolveOverlaps(step, walls, neighbors_, agents, near_walls_, solver_scratch_);
    if (ground != nullptr) FollowGround(step, *ground, *before, agents);
    if (!world_.transits.empty())
      world_.evictions_waiting |=
          CarryAlongLinks(step, world_.map, world_.transits, agents, events_);
    if (!agents.knockbacks.empty()) AdvanceKnockbacks(step, agents);
    if (editor_.stats().pursuers() > 0) JudgeRanges(step, nav.world_inputs, agents, events_);
    TurnHeadings(step, nav.world_inputs, tracks_headings_, agents);
  });
}

void Engine::CarryOutOrders(const StepContext& step, const IntentInputs& inputs) {
  AgentTable& agents = world_.agents;
  if (step.has_stances) TakeStances(step, speed_scales_, agents);
  if (!agents.has_goals()) return;
  if (editor_.stats().pursuers() > 0) SteerPursuers(step, inputs, world_.grid, agents);
  SeekGoals(step, inputs, agents, events_);
  if (world_.flocks->empty()) return;
  world_.piled_up |=
      SteerFlocks(step, *world_.flocks, world_.grid, world_.limits, agents, flock_scratch_);
}

void Engine::FindPairs(const StepContext& step) {
  AgentTable& agents = world_.agents;
  const bool has_listeners = editor_.stats().has_listeners();
  if (has_listeners || agents.has_contact_pairs()) {
    const bool rationed =
        TrackContacts(step, world_.grid, world_.limits, agents, events_, contact_scratch_);
    world_.piled_up |= rationed && has_listeners;
  } else {
    agents.partner_lists.Drop();
  }
  if (editor_.stats().sensors() > 0 || (agents.sensed.size() > 1 && !agents.sensors.empty()))
    world_.piled_up |=
        TrackSensors(step, world_.grid, world_.limits, agents, events_, sensor_scratch_);
}

void Engine::CollectEvents() {
  world_.events.Overwrite(0);
  for (const Event& event : world_.owed_exits.span()) world_.events.Append(event);
  world_.owed_exits.Overwrite(0);
  events_.MoveTo(world_.events);
  workers_.Sort({world_.events.Edit(), world_.events.size()});
}

const WorldState& Engine::Settle() {
  workers_.Run([&] {
    editor_.Flush();
    Regrid(MakeContext(0), false);
  });
  return world_;
}

void Engine::PrepareRoutes() {
  workers_.Run([&] {
    editor_.Flush();
    const AgentTable& agents = world_.agents;
    std::vector<AgentType> types;
    const auto want = [&](AgentType type) {
      const auto is_alike = [&](AgentType other) {
        return Profile::For(other).IsAlike(Profile::For(type), world_.map);
      };
      if (std::ranges::none_of(types, is_alike)) types.push_back(type);
    };
    // The first few kinds of agent stand for the rest.
    constexpr size_t kMostTypes = 2;
    for (Row row = 0; row < agents.size() && types.size() < kMostTypes; ++row)
      want(TypeOf(agents, row));
    if (types.empty()) want({0.5F, Agent().layer, Agent().collision_mask});
    for (const AgentType type : types) {
      size_t tiles_built = 0;
      const auto for_each = [&](size_t count, auto job) { workers_.ForEachBlock(count, job); };
      const auto graph = world_.graphs->Get(world_.map, Profile::For(type), GraphCache::User::kStep,
                                            for_each, tiles_built);
      const float diameter = Terrain(*world_.map.obstacles, type).diameter();
      for_each(graph->tile_count(), [&](uint32_t i) { graph->tile(i).TableFor(diameter); });
    }
  });
}

GridLayout Engine::NextLayout() const {
  return GridLayout::For(world_.settings, editor_.stats().TypicalRadius(world_.typical_radius),
                         world_.sight);
}

StepContext Engine::MakeContext(float seconds) const {
  const Floors floors{world_.map.obstacles->reach(), world_.map.obstacles->inset()};
  const PopulationStats& stats = editor_.stats();
  const bool has_stances = stats.any_stance() || !world_.agents.knockbacks.empty();
  return {.settings = world_.settings,
          .tick = world_.tick,
          .seconds = seconds,
          .floors = floors,
          .workers = workers_,
          .simd = simd_,
          .sleep = sleep_,
          .stats = stats,
          .has_stances = has_stances,
          .all_are_peers =
              !has_stances && stats.AllArePeers(world_.settings.dominant_mass_ratio_threshold)};
}

}  // namespace internal
}  // namespace throng
