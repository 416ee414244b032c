// The layers of docs/architecture.md.

#include <filesystem>
#include <fstream>

#include "support/testing.h"

namespace throng::testing {
namespace {

namespace fs = std::filesystem;

// Each may include itself and those before it.
const std::vector<std::string> kLayers = {"base",  "simd",  "model", "agents",   "obstacles", "nav",
                                          "flock", "world", "query", "snapshot", "step"};

size_t LayerOf(const fs::path& path) {
  return std::ranges::find(kLayers, path.begin()->string()) - kLayers.begin();
}

// The paths in quotes, which take in HWY_TARGET_INCLUDE.
std::vector<fs::path> IncludesOf(const fs::path& path) {
  std::vector<fs::path> includes;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const size_t open = line.find('"');
    if (line.starts_with('#') && open != std::string::npos)
      includes.emplace_back(line.substr(open + 1, line.rfind('"') - open - 1));
  }
  return includes;
}

TEST(CoreSource, IncludesOnlyFromLowerLayers) {
  const fs::path root = THRONG_SOURCE_DIR "/core/src";
  int checked = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    const fs::path path = entry.path().lexically_relative(root);
    // The files at the top implement the public classes, and stand above all layers.
    if (!entry.is_regular_file() || !path.has_parent_path()) continue;
    ASSERT_LT(LayerOf(path), kLayers.size()) << path << " is in no layer";
    for (const fs::path& included : IncludesOf(entry.path())) {
      EXPECT_NE(*included.begin(), "..") << path << " includes " << included;
      if (!fs::exists(root / included)) continue;
      EXPECT_LE(LayerOf(included), LayerOf(path)) << path << " includes " << included;
      ++checked;
    }
  }
  EXPECT_GT(checked, 100);
}

TEST(PublicHeaders, IncludeNothingThatIsNotInstalled) {
  const fs::path root = THRONG_SOURCE_DIR "/core/include";
  int checked = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(root / "throng")) {
    if (!entry.is_regular_file()) continue;
    for (const fs::path& included : IncludesOf(entry.path())) {
      EXPECT_TRUE(included.parent_path() == "throng" || *included.begin() == "absl")
          << entry.path() << " includes " << included;
      ++checked;
    }
  }
  EXPECT_GT(checked, 20);
}

}  // namespace
}  // namespace throng::testing
