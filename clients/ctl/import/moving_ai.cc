// The grid maps of the Moving AI Lab's benchmarks: a short header, then a line of text for each
// row.

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "import/level.h"
#include "import/refusal.h"

namespace throng::maps {
namespace {

using Lines = std::vector<absl::string_view>;

struct Header {
  int64_t columns = -1;
  int64_t rows = -1;
  size_t lines = 0;
};

Header ReadHeader(const Lines& lines) {
  Header header;
  while (header.lines < lines.size()) {
    const std::string line = absl::AsciiStrToLower(lines[header.lines++]);
    const Lines words = absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    if (words.empty() || words[0] == "type") continue;
    if (words[0] == "map" && std::min(header.columns, header.rows) >= 0) return header;
    int64_t& size = words[0] == "width" ? header.columns : header.rows;
    if ((words[0] != "width" && words[0] != "height") || words.size() != 2 ||
        !absl::SimpleAtoi(words[1], &size) || size < 0) {
      Refuse(
          "line %d is %s, but a Moving AI map starts with the lines \"type octile\", \"height N\", "
          "\"width N\" and \"map\"",
          header.lines, Name(line));
    }
  }
  Refuse("it is cut short before its line \"map\"; %s", kSaveAgain);
}

}  // namespace

Level ReadMovingAi(std::string_view text) {
  const std::string unix_text = WithUnixLineEnds(text);
  Lines lines = absl::StrSplit(unix_text, '\n');
  for (absl::string_view& line : lines) line = absl::StripTrailingAsciiWhitespace(line);
  while (!lines.empty() && lines.back().empty()) lines.pop_back();

  const Header header = ReadHeader(lines);
  Grid grid({}, {1, 1}, header.columns, header.rows, "cells");
  const auto rows = static_cast<int64_t>(lines.size() - header.lines);
  if (rows != header.rows) {
    Refuse("its header gives %d rows, but %d follow, so it is cut short or its height is wrong",
           header.rows, rows);
  }
  for (int row = 0; row < rows; ++row) {
    const absl::string_view line = lines[header.lines + row];
    if (std::ssize(line) != header.columns) {
      Refuse(
          "line %d has %d cells, but its header gives %d, so it is cut short or its width is wrong",
          header.lines + row + 1, line.size(), header.columns);
    }
    for (int column = 0; column < header.columns; ++column) {
      const char cell = line[column];
      if (cell != '.' && cell != 'G' && cell != 'S') grid.MakeSolid(column, row);
    }
  }
  return Level::Of(std::move(grid),
                   absl::StrFormat("a Moving AI map of %d by %d cells", header.columns, rows));
}

}  // namespace throng::maps
