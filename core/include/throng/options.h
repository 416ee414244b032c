#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace throng {

// Goes up whenever the same inputs give other results.
inline constexpr uint32_t kSimulationVersion = 2;

// The parts of a step. They run in this order, except that routes come before intent.
enum class Phase : uint8_t {
  kCommands,
  kNeighbors,
  kIntent,
  kRoutes,
  kSteer,
  kMove,
  kSolve,
  kGrid,
  kContacts
};
inline constexpr int kPhaseCount = static_cast<int>(Phase::kContacts) + 1;

std::string_view PhaseName(Phase phase);

// The core reads no clock. To time it, or to mark it up for a profiler, implement this. It is
// called on the thread that runs the step.
class PhaseObserver {
 public:
  virtual ~PhaseObserver() = default;
  virtual void Begin(Phase phase) = 0;
  virtual void End(Phase phase) = 0;
};

// How a simulation runs on this machine. Nothing here changes a result.
struct Options {
  // The calling thread included. 0 means one for each core.
  int threads = 0;
  // One of SimdTargets(), in any case. Empty means the widest.
  std::string simd;
  // Keeps AgentView::diagnostics, at some cost in time and memory.
  bool diagnostics = false;
  // Must outlive the simulation.
  PhaseObserver* observer = nullptr;
};

// The instruction sets that this build can use on this processor, widest first and "scalar" last.
std::vector<std::string> SimdTargets();

}  // namespace throng
