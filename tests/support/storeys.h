#pragma once

#include "absl/strings/str_format.h"
#include "support/messages.h"

namespace throng::testing {

// A rectangle whose height goes from `left_z` to `right_z` along x.
inline void AddSlab(v1::GroundPiece& piece, Vec2 low, Vec2 high, float left_z, float right_z) {
  const uint32_t first = piece.vertices_size() / 3;
  for (const float number : {low.x, low.y, left_z, high.x, low.y, right_z, high.x, high.y, right_z,
                             low.x, high.y, left_z}) {
    piece.add_vertices(number);
  }
  for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) piece.add_triangles(first + corner);
}

// Two floors from -10 to 10, at heights 0 and 4. A ramp leads east from the lower one's south-east
// corner to a landing at x = 20, and another back west to the upper one's north-east corner. Agent
// 1 stands in the middle of the lower floor, and agent 2 right above it. `more` is merged in.
inline v1::Scenario TwoStoreys(const std::string& more = "{}") {
  auto scenario = Json<v1::Scenario>(R"({"world": {"manual_step": true}, "agents": [
      {"id": 1, "position": {}, "radius": 0.4}, {"id": 2, "position": {}, "radius": 0.4, "z": 4}]})");
  AddSlab(*scenario.add_ground(), {-10, -10}, {10, 10}, 0, 0);
  AddSlab(*scenario.add_ground(), {10, -10}, {20, -6}, 0, 2);
  AddSlab(*scenario.add_ground(), {20, -10}, {24, 10}, 2, 2);
  AddSlab(*scenario.add_ground(), {10, 6}, {20, 10}, 4, 2);
  AddSlab(*scenario.add_ground(), {-10, -10}, {10, 10}, 4, 4);
  scenario.MergeFrom(Json<v1::Scenario>(more));
  return scenario;
}

// From the lower floor to the upper one, and much quicker than the ramps.
inline constexpr char kLadder[] =
    R"({"id": 2, "start": {"x": -5}, "end": {"x": -6, "z": 4}, "seconds": 1})";

// A command that puts a square area of side 2.
inline std::string PutSwamp(uint64_t id, float x, const std::string& rest = R"("cost": 4)") {
  return absl::StrFormat(R"({"put_area": {"id": %d, %s, "polygon": {"points": [{"x": %g, "y": -1},
      {"x": %g, "y": -1}, {"x": %g, "y": 1}, {"x": %g, "y": 1}]}}})",
                         id, rest, x - 1, x + 1, x + 1, x - 1);
}

inline std::string PutLink(const std::string& link) { return R"({"put_link": )" + link + "}"; }

// A command that has the agent navigate to (x, 0) on the floor at `z`.
inline std::string SendTo(uint64_t id, float x, float z) {
  return absl::StrFormat(R"({"move": {"ids": [%d], "destination":
      {"position": {"x": %g}, "z": %g, "speed": 3, "navigate": true}}})",
                         id, x, z);
}

}  // namespace throng::testing
