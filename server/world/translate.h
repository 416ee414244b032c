#pragma once

// The one place where protobuf messages and core types become each other. Whatever comes in is
// checked on the way, and an error names the field.

#include <optional>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "throng/agent.h"
#include "throng/area.h"
#include "throng/event.h"
#include "throng/flock.h"
#include "throng/formation.h"
#include "throng/ground.h"
#include "throng/obstacle.h"
#include "throng/path.h"
#include "throng/query.h"
#include "throng/settings.h"
#include "throng/v1/agent.pb.h"
#include "throng/v1/area.pb.h"
#include "throng/v1/command.pb.h"
#include "throng/v1/event.pb.h"
#include "throng/v1/ground.pb.h"
#include "throng/v1/obstacle.pb.h"
#include "throng/v1/query.pb.h"
#include "throng/v1/settings.pb.h"

namespace throng::server {

absl::Status Required(const char* field);
absl::Status CheckDistance(const char* field, float distance);

// An optional field of a message.
template <typename T>
std::optional<T> If(bool present, T value) {
  return present ? std::optional(value) : std::nullopt;
}

using Points = google::protobuf::RepeatedPtrField<v1::Vec2>;

inline Vec2 FromProto(const v1::Vec2& v) { return {v.x(), v.y()}; }
inline Place FromProto(const v1::Place& p) { return {{p.x(), p.y()}, p.z()}; }
std::vector<Vec2> FromProto(const Points& messages);
Polygon PolygonFromProto(const v1::Polygon& message);

absl::StatusOr<Agent> AgentFromProto(const v1::Agent& message);
absl::StatusOr<AgentUpdate> UpdateFromProto(const v1::Agent& message);
absl::StatusOr<Flock> FlockFromProto(const v1::Flock& message);
absl::StatusOr<Obstacle> ObstacleFromProto(const v1::Obstacle& message);
absl::StatusOr<CellPatch> PatchFromProto(const v1::SetCells& message);
absl::StatusOr<Area> AreaFromProto(const v1::Area& message);
absl::StatusOr<Link> LinkFromProto(const v1::Link& message);

// The result depends only on the triangles and their order, and not on how they were cut into
// pieces. So a client may cut them again without changing the world's hash.
using GroundPieces = google::protobuf::RepeatedPtrField<v1::GroundPiece>;
absl::StatusOr<Ground> GroundFromProto(const GroundPieces& pieces,
                                       const v1::GroundSettings& settings);

absl::StatusOr<Region> RegionFromProto(const v1::Circle& message);
absl::StatusOr<Region> RegionFromProto(const v1::Rectangle& message);

struct MoveOrder {
  Destination destination;
  std::vector<float> speeds;  // Empty if all go at the destination's.
  std::optional<Formation> formation;
  bool append = false;
};
absl::StatusOr<MoveOrder> MoveFromProto(const v1::Move& message);

struct PursueOrder {
  Pursue pursue;
  std::vector<float> speeds;  // Empty if all go at the pursuit's.
};
absl::StatusOr<PursueOrder> PursuitFromProto(const v1::Pursuit& message);
absl::StatusOr<Facing> FacingFromProto(const v1::Face& message);
absl::StatusOr<Displacement> DisplacementFromProto(const v1::Displace& message);

// The queries that the core has no one type for.
namespace query {

struct FreePlace {
  PlaceRequest request;
  float max_distance;
};

struct RandomPlace {
  PlaceRequest request;
  float distance;
  uint64_t seed;
};

struct MeshAround {
  PlaceRequest request;
  float distance;
};

struct AgentRoute {
  AgentId agent;
};

struct AreasAndLinks {
  Region circle;
  bool clip;
};

struct NearestEnemies {
  std::span<const AgentId> agents;
  EnemySearch search;
};

}  // namespace query

// It refers to the message's lists of ids.
using AnyQuery =
    std::variant<Ray, Probe, PathRequest, query::FreePlace, query::RandomPlace, query::MeshAround,
                 query::AgentRoute, query::AreasAndLinks, query::NearestEnemies, SightLine>;
absl::StatusOr<AnyQuery> QueryFromProto(const v1::Query& message);

// `settings` with the changes made, not yet clamped.
Settings Updated(Settings settings, const v1::Settings& changes);
absl::StatusOr<Settings> Reset(Settings settings, const v1::ResetSettings& reset);

void ToProto(Vec2 v, v1::Vec2& message);
void ToProto(Place place, v1::Place& message);
void ToProto(const std::vector<Vec2>& points, Points& messages);
void ToProto(const Polygon& polygon, v1::Polygon& message);
void ToProto(const Agent& agent, v1::Agent& message);
void ToProto(const Flock& flock, v1::Flock& message);
// Leaves out the cells of a tile grid.
void ToProto(const Obstacle& obstacle, v1::Obstacle& message);
void ToProto(const Area& area, v1::Area& message);
void ToProto(const Link& link, v1::Link& message);
void ToProto(const Ground& ground, v1::GroundSettings& message);
// The triangles from `begin` up to `end`, and the vertices that they use.
void ToProto(const Ground& ground, size_t begin, size_t end, v1::GroundPiece& message);
void ToProto(const NavigationMesh& mesh, v1::NavigationMesh& message);
void ToProto(const Settings& settings, v1::Settings& message);
void ToProto(const Hit& hit, v1::Hit& message);
void ToProto(const Path& path, v1::Path& message);
void ToProto(const Event& event, uint64_t tick, v1::Event& message);

// Its kind must be one that there is.
Event EventFromProto(const v1::Event& message);

v1::AgentStatus ToProto(AgentStatus status);

std::string HashText(uint64_t hash);

}  // namespace throng::server
