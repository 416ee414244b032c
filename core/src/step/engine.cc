#include "step/engine.h"

#include <array>
#include <utility>

#include "route/path_finder.h"
#include "step/phases.h"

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
  world_.paths = std::make_shared<PathFinder>();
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
  const Tick tick = MakeTick(seconds);
  world_.piled_up = false;
  bool any_evicted = false;
  workers_.Run([&] {
    Run(Phase::kCommands, [&] {
      editor_.Flush();
      world_.typical_radius = editor_.census().TypicalRadius(world_.typical_radius);
      any_evicted = EvictFromSolids(tick, editor_.TakePlacements());
      Regrid(tick, any_evicted);
      scratch_.sleep.Update(tick, editor_.edits(), editor_.has_unlisted_edits());
      editor_.ForgetEdits();
    });
    Run(Phase::kNeighbors, [&] { FindNeighbors(tick); });
    Run(Phase::kIntent, [&] {
      // An eviction starts a route afresh.
      if (editor_.TakeFreshOrders() || any_evicted) MarchAbreast(tick);
      PursueGoals(tick);
      SteerFlocks(tick);
    });
    Run(Phase::kRoutes, [&] { Navigate(tick); });
    Run(Phase::kSteer, [&] { Steer(tick); });
    Run(Phase::kMove, [&] { Move(tick); });
    Run(Phase::kSolve, [&] {
      for (int i = 0; i < world_.settings.solver_iterations; ++i) SolveOverlaps(tick, i);
    });
    Run(Phase::kGrid, [&] { Regrid(tick, true); });
    Run(Phase::kContacts, [&] { TrackContacts(tick); });
  });
  editor_.RecycleSlots();
  ++world_.tick;
}

const World& Engine::Settle() {
  workers_.Run([&] {
    editor_.Flush();
    Regrid(MakeTick(0), false);
  });
  return world_;
}

absl::Status Engine::RestoreRoutes() {
  absl::Status status;
  workers_.Run([&] {
    status = atlas_.Restore(world_.routes, world_.limits.max_route_bytes,
                            [&](size_t count, auto job) { MakeTick(0).ForEachBlock(count, job); });
  });
  return status;
}

GridLayout Engine::NextLayout() const {
  return GridLayout::For(world_.settings, editor_.census().TypicalRadius(world_.typical_radius));
}

Tick Engine::MakeTick(float seconds) {
  return {world_, scratch_, atlas_, editor_, workers_, simd_, seconds, diagnostics_};
}

void Engine::Regrid(const Tick& tick, bool moved) {
  const GridLayout layout = NextLayout();
  const bool same_layout = std::exchange(world_.grid.layout, layout) == layout;
  if (!editor_.TakeDisorder() && same_layout && !moved) return;
  SortIntoGrid(tick, same_layout ? sorted_rows_ : 0);
  sorted_rows_ = world_.agents.size();
}

}  // namespace internal
}  // namespace throng
