// Reads the faces of a Wavefront OBJ file with tinyobjloader. Materials are never opened.

#include <sstream>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "import/ground/triangle_soup.h"
#include "import/level.h"
#include "import/name_choice.h"
#include "import/refusal.h"
#include "re2/re2.h"
#include "tiny_obj_loader.h"

namespace throng::maps {
namespace {

using Words = std::vector<absl::string_view>;

Words WordsOf(absl::string_view line) {
  return absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
}

bool IsFiniteVertex(const Words& words, absl::string_view line, size_t line_number) {
  // As older Microsoft compilers print NaN and infinity.
  static const RE2 kWindowsNotFinite(R"(-?1\.#(IND|INF|QNAN|SNAN)\d*)");
  bool finite = true;
  for (size_t axis = 1; axis <= 3; ++axis) {
    float value = NAN;
    if (axis >= words.size() || !(absl::SimpleAtof(words[axis], &value) ||
                                  RE2::FullMatch(std::string(words[axis]), kWindowsNotFinite))) {
      Refuse("line %d is %s, but a vertex is three numbers with decimal points, as in v 1.5 0 -2",
             line_number, Name({line.data(), line.size()}));
    }
    finite = finite && std::isfinite(value);
  }
  return finite;
}

void CheckFace(const Words& words, absl::string_view line, size_t line_number) {
  for (const absl::string_view word : std::span(words).subspan(1)) {
    if (int number = 0; absl::SimpleAtoi(word.substr(0, word.find('/')), &number)) continue;
    Refuse("line %d is %s, but a face is the numbers of its vertices, as in f 1 2 3", line_number,
           Name({line.data(), line.size()}));
  }
}

// The library reads a number that it does not understand as 0, and "1,5" as 1, so the lines are
// checked on their way to it. Vertices that are not finite are noted by their index.
std::string CheckedLines(std::string_view text, absl::flat_hash_set<size_t>& not_finite) {
  std::string checked;
  std::string
      joined;  // A line that ends in a backslash goes on in the next, unless it is a comment.
  size_t line_number = 0;
  size_t vertices = 0;
  for (absl::string_view line : absl::StrSplit(WithUnixLineEnds(text), '\n')) {
    ++line_number;
    line = absl::StripAsciiWhitespace(line);
    if (!absl::StrContains(line, '#') && absl::ConsumeSuffix(&line, "\\")) {
      absl::StrAppend(&joined, line, " ");
      continue;
    }
    const std::string whole = absl::StrCat(std::exchange(joined, {}), line);
    line = whole;
    if (line.size() < 2 || !absl::ascii_isblank(line[1])) continue;
    if (line[0] == 'v') {
      const Words words = WordsOf(line.substr(0, line.find(" #")));
      if (!IsFiniteVertex(words, line, line_number)) not_finite.insert(vertices);
      ++vertices;
    }
    if (line[0] == 'f') {
      line = absl::StripTrailingAsciiWhitespace(line.substr(0, line.find('#')));
      CheckFace(WordsOf(line), line, line_number);
    }
    absl::StrAppend(&checked, line, "\n");
  }
  return checked;
}

// What the library reports, in the order of the file.
struct Contents {
  // A run of faces with one object and the same groups.
  struct Part {
    std::string object;
    std::vector<std::string> groups;
    std::vector<uint32_t> face_sizes;
  };

  static Contents& Of(void* self) { return *static_cast<Contents*>(self); }

  std::vector<Point3> vertices;
  std::vector<int64_t> corners;  // Vertex numbers, from 1, face after face.
  std::vector<Part> parts{1};
};

Contents Parse(std::string_view text) {
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* self, float x, float y, float z, float /*weight*/) {
    Contents::Of(self).vertices.push_back({x, y, z});
  };
  callbacks.index_cb = [](void* self, tinyobj::index_t* indexes, int count) {
    Contents& contents = Contents::Of(self);
    contents.parts.back().face_sizes.push_back(count);
    for (const tinyobj::index_t& index : std::span(indexes, count)) {
      // A negative index counts back from the latest vertex.
      const int64_t number = index.vertex_index;
      contents.corners.push_back(number < 0 ? std::ssize(contents.vertices) + 1 + number : number);
    }
  };
  callbacks.object_cb = [](void* self, const char* name) {
    Contents::Of(self).parts.push_back({.object = name});
  };
  callbacks.group_cb = [](void* self, const char** names, int count) {
    std::vector<Contents::Part>& parts = Contents::Of(self).parts;
    parts.push_back({.object = parts.back().object, .groups = {names, names + count}});
  };

  absl::flat_hash_set<size_t> not_finite;
  std::istringstream lines(CheckedLines(text, not_finite));
  Contents contents;
  std::string warning;
  std::string error;
  if (!tinyobj::LoadObjWithCallback(lines, callbacks, &contents, nullptr, &warning, &error))
    Refuse("it is not a valid OBJ file (%s); %s", Name(error), kSaveAgain);
  for (size_t i = 0; i < contents.vertices.size(); ++i) {
    if (not_finite.contains(i)) contents.vertices[i].x = NAN;
  }
  return contents;
}

bool IsChosen(const Contents::Part& part, NameChoice& choice) {
  if (!choice.given()) return true;
  bool chosen = !part.object.empty() && choice.Wants(part.object);
  for (const std::string& group : part.groups) chosen = choice.Wants(group) || chosen;
  return chosen;
}

}  // namespace

TriangleSoup ReadObj(std::string_view text, const ImportOptions& options) {
  const Contents contents = Parse(text);
  NameChoice choice(options.layers, "--layer", "objects and groups");
  TriangleSoup soup(options);
  auto next = contents.corners.begin();
  size_t face_number = 0;
  std::vector<Point3> face;
  for (const Contents::Part& part : contents.parts) {
    const bool chosen = IsChosen(part, choice);
    for (const uint32_t size : part.face_sizes) {
      ++face_number;
      face.clear();
      for (const int64_t number : std::span(std::exchange(next, next + size), size)) {
        if (number < 1 || number > std::ssize(contents.vertices)) {
          Refuse("face %d has vertex %d, but the vertices are numbered from 1 to %d; %s",
                 face_number, number, contents.vertices.size(), kSaveAgain);
        }
        face.push_back(contents.vertices[number - 1]);
      }
      if (chosen) soup.AddFace(face);
    }
  }
  choice.CheckAllFound();
  return soup;
}

}  // namespace throng::maps
