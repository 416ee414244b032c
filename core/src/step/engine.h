#pragma once

#include "step/avoid/steering.h"
#include "step/broadphase/contact_events.h"
#include "step/broadphase/grid_sort.h"
#include "step/broadphase/neighbor_search.h"
#include "step/broadphase/sensors.h"
#include "step/context.h"
#include "step/event_buffers.h"
#include "step/intent/flocking.h"
#include "step/intent/group_offsets.h"
#include "step/intent/path_following.h"
#include "step/solve/overlap_solver.h"
#include "step/traffic/traffic.h"
#include "step/units/blockades.h"
#include "throng/options.h"
#include "world/editor.h"
#include "world/world_state.h"

namespace throng::internal {

// A world and the means to step it.
class Engine {
 public:
  Engine(const Options& options, SimdTarget simd);

  void Step(float seconds);

  // Takes in the edits made since the last step, so that the world can be read. Whether and when
  // this is called changes no later result.
  const WorldState& Settle();

  // Builds the graph for the agents that are there, or for a default agent.
  void PrepareRoutes();

  GridLayout NextLayout() const;

  WorldState& world() { return world_; }
  Editor& editor() { return editor_; }

  // How many agents the last step left alone.
  size_t sleepers() const { return sleep_.count(); }
  void Interrupt() { workers_.Interrupt(); }
  void TrackHeadings() { tracks_headings_ = true; }
  size_t route_bytes() const {
    return world_.graphs->bytes() + world_.routes.size() * sizeof(Waypoint);
  }
  int threads() const { return workers_.threads(); }
  const SimdTarget& simd() const { return simd_; }

 private:
  StepContext MakeContext(float seconds) const;

  // Returns whether an agent had to be moved out of a solid.
  bool TakeInEdits(const StepContext& step);
  bool Evict(const StepContext& step);
  void Regrid(const StepContext& step, bool moved);
  void FindRoutes(const NavContext& nav, bool any_evicted);
  void CarryOutOrders(const StepContext& step, const IntentInputs& inputs);
  void MoveAgents(const NavContext& nav);
  void FindPairs(const StepContext& step);
  void CollectEvents();
  // In place of the other phases, while all sleep.
  void StandStill(const StepContext& step, const IntentInputs& inputs);

  template <typename Work>
  void Run(Phase phase, const Work& work);

  WorldState world_;
  Workers workers_;
  Editor editor_{world_, workers_};
  Sleep sleep_;
  const SimdTarget simd_;
  const bool diagnostics_;
  PhaseObserver* const observer_;
  size_t sorted_rows_ = 0;
  bool tracks_headings_ = false;

  // What phases hand to later phases. No result depends on what a step leaves here.
  NeighborLists neighbors_;
  RouteMap route_map_;
  Column<float> speed_scales_;
  SteeredVelocities velocities_;
  NearWalls near_walls_;
  EventBuffers events_;

  // Each phase's own memory, kept so that a step allocates nothing.
  SortScratch sort_scratch_;
  std::vector<GroupMember> group_scratch_;
  Column<Flockmate> flock_scratch_;
  NavScratch nav_scratch_;
  TrafficScratch traffic_scratch_;
  SolverScratch solver_scratch_;
  std::vector<ContactBlock> contact_scratch_;
  std::vector<SensorBlock> sensor_scratch_;
};

}  // namespace throng::internal
