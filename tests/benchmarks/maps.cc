// Times `throngctl import` and `throng run` on a map of 1024 by 1024 cells, and on one of ten times
// as many, in each format whose size matters.

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "stb/stb_image_write.h"
#include "support/process.h"
#include "support/scenes.h"

namespace throng::testing {
namespace {

constexpr int kSmallSide = 1024;
constexpr int kLargeSide = 3239;
constexpr int kRuns = 5;
constexpr double kMostSeconds = 2;
constexpr double kMostGrowth = 12;

// Round rocks over a third of the ground, with one edge for about 20 cells.
std::vector<bool> Rocks(int side) {
  std::vector<bool> solid(size_t{1} * side * side);
  Random random(1);
  for (int rock = 0; rock < side * side / 450; ++rock) {
    const auto x = static_cast<int>(random.Below(side));
    const auto y = static_cast<int>(random.Below(side));
    const auto radius = static_cast<int>(2 + random.Below(11));
    for (int row = std::max(y - radius, 0); row < std::min(y + radius, side); ++row) {
      for (int column = std::max(x - radius, 0); column < std::min(x + radius, side); ++column) {
        if ((row - y) * (row - y) + (column - x) * (column - x) < radius * radius)
          solid[row * side + column] = true;
      }
    }
  }
  return solid;
}

// Returns the path.
std::string WriteMap(const Folder& folder, const std::string& ending, int side) {
  const std::string name = absl::StrCat(side, ending);
  const std::vector<bool> solid = Rocks(side);
  std::string cells;
  for (size_t i = 0; i < solid.size(); ++i) {
    if (ending == ".png") cells += solid[i] ? '\0' : '\xFF';
    if (ending == ".map") cells += solid[i] ? '@' : '.';
    if (ending == ".tmx") cells += solid[i] ? "1," : "0,";
    if (ending != ".png" && (i + 1) % side == 0) cells += '\n';
  }
  if (ending == ".map")
    return folder.Write(
        name, absl::StrFormat("type octile\nheight %d\nwidth %d\nmap\n%s", side, side, cells));
  if (ending == ".tmx") {
    return folder.Write(
        name, absl::StrFormat(R"(<map width="%1$d" height="%1$d" tilewidth="16" tileheight="16">)"
                              R"(<layer name="Walls" width="%1$d" height="%1$d">)"
                              R"(<data encoding="csv">%2$s</data></layer></map>)",
                              side, cells));
  }
  stbi_write_png(folder.Path(name).c_str(), side, side, 1, cells.data(), 0);
  return folder.Path(name);
}

struct Cost {
  double seconds = 0;
  double megabytes = 0;  // The larger program's peak.
};

// The least of a few runs.
Cost Measure(const Folder& folder, const std::string& map) {
  const std::string scenario = folder.Path("scenario.json");
  const std::string programs = THRONG_BIN_DIR;
  Cost least{.seconds = 1e9};
  for (int run = 0; run < kRuns; ++run) {
    const auto start = std::chrono::steady_clock::now();
    for (std::vector<std::string> command :
         {std::vector<std::string>{programs + "/throngctl", "import", map, "--output", scenario},
          {programs + "/throng", "run", scenario, "--ticks", "1"}}) {
      // A child of this program would start out with its memory on the bill.
      command.insert(command.begin(),
                     {"time", "--format=%M", "--output", folder.Path("kilobytes")});
      const Finished finished = Execute(command);
      if (finished.status != 0) throw std::runtime_error(finished.err);
      least.megabytes = std::max(least.megabytes, std::stod(folder.Read("kilobytes")) / 1024);
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    least.seconds = std::min(least.seconds, time.count());
  }
  return least;
}

bool Run() {
  const Folder folder;
  absl::PrintF("Importing and loading maps of %d and %d cells a side.\n\n", kSmallSide, kLargeSide);
  bool all_met = true;
  for (const char* ending : {".map", ".png", ".tmx"}) {
    const Cost small = Measure(folder, WriteMap(folder, ending, kSmallSide));
    const Cost large = Measure(folder, WriteMap(folder, ending, kLargeSide));
    const double slower = large.seconds / small.seconds;
    const double larger = large.megabytes / small.megabytes;
    const bool met = small.seconds < kMostSeconds && std::max(slower, larger) <= kMostGrowth;
    absl::PrintF("%-4s %s  %.2f s and %.2f s, %.1f times; %.0f MB and %.0f MB, %.1f times\n",
                 met ? "ok" : "MISS", ending, small.seconds, large.seconds, slower, small.megabytes,
                 large.megabytes, larger);
    all_met = all_met && met;
  }
  return all_met;
}

}  // namespace
}  // namespace throng::testing

int main() { return throng::testing::Run() ? 0 : 1; }
