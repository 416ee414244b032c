#pragma once

#include "route/atlas.h"
#include "state/editor.h"
#include "state/world.h"
#include "step/tick.h"
#include "throng/options.h"

namespace throng::internal {

// A world and the means to step it.
class Engine {
 public:
  Engine(const Options& options, SimdTarget simd);

  void Step(float seconds);

  // Takes in the edits made since the last step, so that the world can be read. Whether and when
  // this is called changes no later result.
  const World& Settle();

  // Makes again what World::routes lists.
  absl::Status RestoreRoutes();

  GridLayout NextLayout() const;

  World& world() { return world_; }
  Editor& editor() { return editor_; }

  // How many agents the last step left alone.
  size_t sleepers() const { return scratch_.sleep.count(); }
  void Interrupt() { workers_.Interrupt(); }
  size_t route_bytes() const { return atlas_.bytes(); }
  int threads() const { return workers_.threads(); }
  const SimdTarget& simd() const { return simd_; }

 private:
  Tick MakeTick(float seconds);
  void Regrid(const Tick& tick, bool moved);

  template <typename Work>
  void Run(Phase phase, const Work& work);

  World world_;
  Editor editor_{world_};
  Scratch scratch_;
  Atlas atlas_;
  Workers workers_;
  const SimdTarget simd_;
  const bool diagnostics_;
  PhaseObserver* const observer_;
  size_t sorted_rows_ = 0;
};

}  // namespace throng::internal
