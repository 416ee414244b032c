#include "scenario_parts.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace throng::client {
namespace {

// Of a triangle with three vertices of its own.
constexpr size_t kTriangleBytes = 48;

// Pieces of about `bytes`. The server joins the vertices that they repeat. A malformed piece stays
// whole, for the server to refuse.
std::vector<v1::GroundPiece> Cut(const v1::GroundPiece& whole, size_t bytes) {
  const auto& corners = whole.triangles();
  const uint32_t vertex_count = whole.vertices_size() / 3;
  if (whole.ByteSizeLong() <= bytes || whole.vertices_size() % 3 != 0 ||
      std::any_of(corners.begin(), corners.end(), [&](uint32_t v) { return v >= vertex_count; })) {
    return {whole};
  }
  const size_t corners_in_piece = 3 * std::max<size_t>(bytes / kTriangleBytes, 1);
  std::vector<v1::GroundPiece> pieces;
  for (int i = 0; i < corners.size(); ++i) {
    if (i % corners_in_piece == 0) pieces.emplace_back();
    const auto vertex = whole.vertices().begin() + size_t{3} * corners[i];
    pieces.back().mutable_vertices()->Add(vertex, vertex + 3);
    pieces.back().add_triangles(i % corners_in_piece);
  }
  return pieces;
}

}  // namespace

void ForEachPart(const v1::Scenario& scenario, size_t bytes,
                 const std::function<void(v1::Scenario, bool)>& send) {
  v1::Scenario part;
  *part.mutable_world() = scenario.world();
  part.set_ticks(scenario.ticks());
  size_t size = 0;
  const auto make_room_for = [&](const google::protobuf::Message& item) {
    constexpr size_t kTagAndLength = 4;
    const size_t added = item.ByteSizeLong() + kTagAndLength;
    if (size > 0 && size + added > bytes) {
      send(std::exchange(part, {}), true);
      size = 0;
    }
    size += added;
  };

  const auto share_out = [&](const auto& items, auto add) {
    for (const auto& item : items) {
      make_room_for(item);
      *(part.*add)() = item;
    }
  };

  share_out(scenario.flocks(), &v1::Scenario::add_flocks);
  share_out(scenario.agents(), &v1::Scenario::add_agents);
  share_out(scenario.obstacles(), &v1::Scenario::add_obstacles);
  share_out(scenario.areas(), &v1::Scenario::add_areas);
  share_out(scenario.links(), &v1::Scenario::add_links);
  for (const v1::GroundPiece& piece : scenario.ground())
    share_out(Cut(piece, bytes), &v1::Scenario::add_ground);
  for (const v1::ScriptEntry& entry : scenario.script()) {
    if (entry.ByteSizeLong() <= bytes) {
      make_room_for(entry);
      *part.add_script() = entry;
      continue;
    }
    // Entries for one tick play in order, so a large one can become many. A server passes over
    // the queries.
    for (const v1::Command& command : entry.commands()) {
      make_room_for(command);
      if (part.script().empty() || part.script().rbegin()->tick() != entry.tick()) {
        part.add_script()->set_tick(entry.tick());
      }
      *part.mutable_script()->rbegin()->add_commands() = command;
    }
  }
  send(std::move(part), false);
}

}  // namespace throng::client
