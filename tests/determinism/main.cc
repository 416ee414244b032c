// Prints the hash of each tick of each trial. Without arguments, it lists the instruction sets.
//
//   throng_hashes THREADS SIMD [save|load FOLDER]
//
// Half way through each trial, `save` writes a snapshot, and `load` goes on from one.

#include <fstream>
#include <iostream>
#include <sstream>

#include "support/trials.h"

namespace throng::testing {
namespace {

void PrintHashes(const Options& options, const std::string& action, const std::string& folder) {
  for (Trial& trial : Trials()) {
    const std::string path = folder + "/" + std::string(trial.name);
    Play(trial, options, [&](Simulation& simulation, int tick) {
      if (tick == trial.ticks / 2 && action == "save")
        std::ofstream(path, std::ios::binary) << simulation.state().Snapshot();
      if (tick == trial.ticks / 2 && action == "load") {
        std::ostringstream bytes;
        bytes << std::ifstream(path, std::ios::binary).rdbuf();
        simulation = Simulation::Restore(bytes.str(), options).value();
      }
      std::cout << trial.name << ' ' << tick << ' ' << simulation.state().Hash() << '\n';
    });
  }
}

}  // namespace
}  // namespace throng::testing

int main(int argc, char** argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.empty()) {
    for (const std::string& simd : throng::SimdTargets()) std::cout << simd << '\n';
    return 0;
  }
  arguments.resize(4);
  throng::testing::PrintHashes({.threads = std::stoi(arguments[0]), .simd = arguments[1]},
                               arguments[2], arguments[3]);
}
