#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/str_format.h"
#include "support/imported.h"

namespace throng::testing {

// The ground in the text that `throngctl import` prints, searched by brute force.
class ImportedGround {
 public:
  explicit ImportedGround(const maps::ImportOptions& options) {
    absl::StatusOr<maps::ImportedMap> result = maps::Import(options);
    EXPECT_OK(result);
    map = std::move(result).value();
    text = maps::ScenarioText(map);
    scenario = Json<v1::Scenario>(text);
  }

  // Of every triangle over a point, from the lowest.
  std::vector<double> HeightsAt(double x, double y) const {
    // Off the round numbers, where edges tend to be.
    x += 1.37e-4;
    y += 0.71e-4;
    std::vector<double> heights;
    for (const v1::GroundPiece& piece : scenario.ground()) {
      for (int i = 0; i < piece.triangles_size(); i += 3) {
        if (const std::optional<double> height = HeightOn(piece, i, x, y))
          heights.push_back(*height);
      }
    }
    std::ranges::sort(heights);
    return heights;
  }

  // Whether an agent that navigates in a world of this level arrives within a minute, on the right
  // floor.
  bool CanWalk(Place from, Place to, float radius = 0.4F) const {
    v1::Scenario with_agent = scenario;
    *with_agent.add_agents() = Json<v1::Agent>(absl::StrFormat(
        R"({"id": 1, "position": {"x": %g, "y": %g}, "z": %g, "radius": %g, "destination":
            {"position": {"x": %g, "y": %g}, "z": %g, "speed": 4, "navigate": true}})",
        from.position.x, from.position.y, from.z, radius, to.position.x, to.position.y, to.z));
    with_agent.mutable_world()->set_tick_rate(30);
    std::vector<std::string> warnings;
    auto world = server::WorldInstance::Create(with_agent, {.threads = 1}, warnings);
    EXPECT_OK(world);
    EXPECT_THAT(warnings, IsEmpty());
    for (int tick = 0; world.ok() && tick < 60 * 30; ++tick) {
      world->Step();
      for (const Event& event : world->state().events()) {
        if (event.kind == EventKind::kArrived)
          return std::abs(world->state().Find(1).value().z() - to.z) < 0.2F;
      }
    }
    return false;
  }

  maps::ImportedMap map;
  std::string text;
  v1::Scenario scenario;

 private:
  // By barycentric weights. A triangle that faces down holds no point.
  static std::optional<double> HeightOn(const v1::GroundPiece& piece, int first, double x,
                                        double y) {
    const uint32_t* corners = piece.triangles().data() + first;
    const float* vertices = piece.vertices().data();
    double weights = 0;
    double height = 0;
    for (int i = 0; i < 3; ++i) {
      const float* a = vertices + 3 * corners[(i + 1) % 3];
      const float* b = vertices + 3 * corners[(i + 2) % 3];
      const double weight = (a[0] - x) * (b[1] - y) - (a[1] - y) * (b[0] - x);
      if (weight < 0) return std::nullopt;
      weights += weight;
      height += weight * vertices[3 * corners[i] + 2];
    }
    return height / weights;
  }
};

// Matches heights to within a cell of the default bake.
template <typename... Heights>
auto AreFloors(Heights... heights) {
  return ElementsAre(::testing::DoubleNear(heights, 0.1)...);
}

class LevelFiles : public MapFiles {
 protected:
  ImportedGround Ground(const std::string& name, const std::string& bytes,
                        maps::ImportOptions options = {}) const {
    options.file = folder_.Write(name, bytes);
    return ImportedGround(options);
  }
};

// These give OBJ text with y up, and take the world's coordinates. Indexes are relative, so the
// texts can be joined.

inline std::string ObjFace(const std::vector<std::array<double, 3>>& corners) {
  std::string text;
  for (const auto& [x, y, z] : corners) absl::StrAppendFormat(&text, "v %.9g %.9g %.9g\n", x, z, y);
  text += "f";
  for (size_t i = 1; i <= corners.size(); ++i) absl::StrAppend(&text, " -", i);
  return text + "\n";
}

// It rises along x, and faces up if x1 and y1 are the larger.
inline std::string ObjRamp(double x0, double y0, double x1, double y1, double z0, double z1) {
  return ObjFace({{x0, y0, z0}, {x1, y0, z1}, {x1, y1, z1}, {x0, y1, z0}});
}

inline std::string ObjFloor(double x0, double y0, double x1, double y1, double z) {
  return ObjRamp(x0, y0, x1, y1, z, z);
}

inline std::string ObjBox(double x0, double y0, double x1, double y1, double z0, double z1) {
  const auto side = [&](double ax, double ay, double bx, double by) {
    return ObjFace({{ax, ay, z0}, {bx, by, z0}, {bx, by, z1}, {ax, ay, z1}});
  };
  return ObjFloor(x0, y0, x1, y1, z1) + ObjFloor(x1, y0, x0, y1, z0) + side(x0, y0, x1, y0) +
         side(x1, y0, x1, y1) + side(x1, y1, x0, y1) + side(x0, y1, x0, y0);
}

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace throng::testing
