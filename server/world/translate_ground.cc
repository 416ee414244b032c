// Ground, areas, links and the navigation mesh, to and from their messages.

#include <array>
#include <bit>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

constexpr float kDefaultStepShare = 0.25F;  // Of agent_height.

// Joins pieces into one ground. Equal vertices become one, numbered in the order of their first
// use.
class GroundJoiner {
 public:
  explicit GroundJoiner(Ground& ground) : ground_(ground) {}

  absl::Status Add(const v1::GroundPiece& piece) {
    THRONG_RETURN_IF_ERROR(CheckTriples("vertices", piece.vertices_size()));
    THRONG_RETURN_IF_ERROR(CheckTriples("triangles", piece.triangles_size()));
    const uint32_t vertex_count = piece.vertices_size() / 3;
    for (int i = 0; i < piece.triangles_size(); ++i) {
      const uint32_t vertex = piece.triangles(i);
      if (vertex >= vertex_count) {
        return absl::InvalidArgumentError(absl::StrFormat(
            "triangles[%d] is %d, but the piece has only %d vertices", i, vertex, vertex_count));
      }
      if (i % 3 == 0) ground_.triangles.emplace_back();
      ground_.triangles.back()[i % 3] = IndexOf(piece.vertices().data() + size_t{3} * vertex);
    }
    return absl::OkStatus();
  }

 private:
  using Bits = std::array<uint32_t, 3>;

  static absl::Status CheckTriples(const char* field, int size) {
    if (size % 3 == 0) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrFormat("%s has %d numbers, which is not a multiple of 3", field, size));
  }

  uint32_t IndexOf(const float* xyz) {
    const auto bits = std::bit_cast<Bits>(std::array{xyz[0], xyz[1], xyz[2]});
    const auto [entry, added] = indexes_.try_emplace(bits, ground_.vertices.size());
    if (added) ground_.vertices.push_back({{xyz[0], xyz[1]}, xyz[2]});
    return entry->second;
  }

  Ground& ground_;
  absl::flat_hash_map<Bits, uint32_t> indexes_;
};

void Append(Place place, google::protobuf::RepeatedField<float>& numbers) {
  for (const float number : {place.position.x, place.position.y, place.z}) numbers.Add(number);
}

}  // namespace

absl::StatusOr<Area> AreaFromProto(const v1::Area& message) {
  if (!message.has_polygon()) return Required("polygon");
  Area area{.id = message.id(),
            .polygon = PolygonFromProto(message.polygon()),
            .z = If(message.has_z(), message.z())};
  if (message.has_cost()) area.cost = message.cost();
  if (message.has_speed_scale()) area.speed_scale = message.speed_scale();
  if (message.has_layers()) area.layers = message.layers();
  THRONG_RETURN_IF_ERROR(Validate(area));
  return area;
}

absl::StatusOr<Link> LinkFromProto(const v1::Link& message) {
  if (!message.has_start()) return Required("start");
  if (!message.has_end()) return Required("end");
  Link link{message.id(), FromProto(message.start()), FromProto(message.end()), message.seconds(),
            message.two_way()};
  if (message.has_layers()) link.layers = message.layers();
  THRONG_RETURN_IF_ERROR(Validate(link));
  return link;
}

absl::StatusOr<Ground> GroundFromProto(const GroundPieces& pieces,
                                       const v1::GroundSettings& settings) {
  Ground ground{.inset = settings.inset()};
  if (settings.has_agent_height()) ground.agent_height = settings.agent_height();
  ground.max_step =
      settings.has_max_step() ? settings.max_step() : kDefaultStepShare * ground.agent_height;
  // It has no triangles yet, so this checks the settings alone.
  THRONG_RETURN_IF_ERROR(proto::At("world.ground", Validate(ground)));
  GroundJoiner joiner(ground);
  for (int i = 0; i < pieces.size(); ++i)
    THRONG_RETURN_IF_ERROR(proto::At(absl::StrFormat("ground[%d]", i), joiner.Add(pieces[i])));
  THRONG_RETURN_IF_ERROR(proto::At("ground", Validate(ground)));
  return ground;
}

void ToProto(Place place, v1::Place& message) {
  message.set_x(place.position.x);
  message.set_y(place.position.y);
  message.set_z(place.z);
}

void ToProto(const Area& area, v1::Area& message) {
  message.set_id(area.id);
  ToProto(area.polygon, *message.mutable_polygon());
  message.set_cost(area.cost);
  message.set_speed_scale(area.speed_scale);
  message.set_layers(area.layers);
  if (area.z) message.set_z(*area.z);
}

void ToProto(const Link& link, v1::Link& message) {
  message.set_id(link.id);
  ToProto(link.start, *message.mutable_start());
  ToProto(link.end, *message.mutable_end());
  message.set_seconds(link.seconds);
  message.set_two_way(link.two_way);
  message.set_layers(link.layers);
}

void ToProto(const Ground& ground, v1::GroundSettings& message) {
  message.set_agent_height(ground.agent_height);
  message.set_max_step(ground.max_step);
  message.set_inset(ground.inset);
}

void ToProto(const Ground& ground, size_t begin, size_t end, v1::GroundPiece& message) {
  absl::flat_hash_map<uint32_t, uint32_t> in_piece;
  for (size_t i = begin; i < end; ++i) {
    for (const uint32_t vertex : ground.triangles[i]) {
      const auto [entry, added] = in_piece.try_emplace(vertex, message.vertices_size() / 3);
      if (added) Append(ground.vertices[vertex], *message.mutable_vertices());
      message.add_triangles(entry->second);
    }
  }
}

void ToProto(const NavigationMesh& mesh, v1::NavigationMesh& message) {
  for (const std::array<Place, 3>& triangle : mesh.triangles) {
    for (const Place corner : triangle) Append(corner, *message.mutable_triangles());
  }
  for (const auto& [low, high] : mesh.tiles) {
    for (const float number : {low.x, low.y, high.x, high.y}) message.add_tiles(number);
  }
  for (const NavigationMesh::Gate& gate : mesh.gates) {
    for (const Place end : {gate.a, gate.b}) Append(end, *message.mutable_gates());
    message.add_gates(gate.width);
  }
  for (const Place portal : mesh.portals) Append(portal, *message.mutable_portals());
}

}  // namespace throng::server
