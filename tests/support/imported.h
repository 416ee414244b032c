#pragma once

#include <string>
#include <vector>

#include "import/import.h"
#include "support/messages.h"
#include "support/process.h"
#include "throng/proto/files.h"
#include "world/world_instance.h"

namespace throng::testing {

// A map as a world has it, after a trip through the text that `throngctl import` prints.
class Imported {
 public:
  explicit Imported(const maps::ImportOptions& options) : map(Checked(maps::Import(options))) {}

  bool IsSolid(float x, float y, float radius = 0) const {
    return !state.ObstaclesIn(Region::Circle({x, y}, radius)).empty();
  }

  // A line of # and . for each row, by the cells' centres.
  std::vector<std::string> Picture(int columns, int rows, Vec2 cell = {1, 1},
                                   Vec2 origin = {}) const {
    std::vector<std::string> lines(rows);
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column)
        lines[row] += IsSolid(origin.x + (column + 0.5F) * cell.x, origin.y + (row + 0.5F) * cell.y)
                          ? '#'
                          : '.';
    }
    return lines;
  }

  const maps::ImportedMap map;
  const std::string text = maps::ScenarioText(map);
  std::vector<std::string> load_warnings;
  const State state = Checked(server::WorldInstance::Create(Json<v1::Scenario>(text),
                                                            {.threads = 1}, load_warnings))
                          .state();

 private:
  template <typename T>
  static T Checked(absl::StatusOr<T> result) {
    EXPECT_OK(result);
    return std::move(result).value();
  }
};

class MapFiles : public ::testing::Test {
 protected:
  Imported Import(const std::string& name, const std::string& bytes,
                  maps::ImportOptions options = {}) const {
    options.file = folder_.Write(name, bytes);
    return Imported(options);
  }

  std::string Refusal(const std::string& name, const std::string& bytes,
                      maps::ImportOptions options = {}) const {
    options.file = folder_.Write(name, bytes);
    const absl::Status status = maps::Import(options).status();
    EXPECT_THAT(status, FailsWith(Code::kInvalidArgument, name));
    return std::string(status.message());
  }

  // With other line ends, byte-order marks and encodings. The text must be ASCII.
  void ExpectTheSameHoweverSaved(const std::string& name, const std::string& text) const {
    std::string windows;
    std::string wide = "\xFF\xFE";
    for (const char c : text) {
      windows += c == '\n' ? "\r\n" : std::string(1, c);
      wide += {c, '\0'};
    }
    const std::string clean = Import(name, text).text;
    for (const std::string& variant : {windows, "\xEF\xBB\xBF" + windows + "\r\n", wide}) {
      EXPECT_EQ(Import(name, variant).text, clean);
      EXPECT_EQ(Import("no_ending", variant).text, clean);
    }
  }

  // `slack` is how many of its last bytes say nothing.
  void ExpectRefusalWhereverCut(const std::string& name, const std::string& bytes,
                                size_t slack) const {
    for (size_t size = 0; size + slack < bytes.size(); size += 1 + size / 50)
      Refusal(name, bytes.substr(0, size));
  }

  const Folder folder_;
};

}  // namespace throng::testing
