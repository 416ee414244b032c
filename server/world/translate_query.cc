#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// Each is checked against every hit.
constexpr int kMaxIgnored = 1024;
// Their answers must fit one reply.
constexpr int kMaxEnemySeekers = 16'384;

absl::Status CheckCount(const char* field, int count, int most) {
  if (count <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s has %d ids, but may have at most %d", field, count, most));
}

absl::Status CheckTeam(const char* field, uint32_t team, uint32_t lowest) {
  if (team >= lowest && team <= kMaxTeam) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %d, but must be from %d to %d", field, team, lowest, kMaxTeam));
}

absl::StatusOr<AgentFilter> FilterOf(const v1::AgentFilter& message) {
  AgentFilter filter{.teams = message.teams().empty() ? kAllTeams : 0};
  if (message.has_layers()) filter.layers = message.layers();
  for (const uint32_t team : message.teams()) {
    THRONG_RETURN_IF_ERROR(CheckTeam("one of filter.teams", team, 0));
    filter.teams |= TeamBit(team);
  }
  if (message.has_enemies_of()) {
    THRONG_RETURN_IF_ERROR(CheckTeam("filter.enemies_of", message.enemies_of(), 1));
    filter.teams &= EnemiesOf(message.enemies_of());
  }
  return filter;
}

template <typename Message, typename Query>
void ReadMasks(const Message& message, Query& query) {
  if (message.has_layer()) query.layer = message.layer();
  if (message.has_collision_mask()) query.collision_mask = message.collision_mask();
}

// Adds the fields that all queries for hits have.
template <typename Query, typename Message>
absl::StatusOr<AnyQuery> Filtered(Query query, const Message& message) {
  THRONG_RETURN_IF_ERROR(CheckCount("ignore", message.ignore_size(), kMaxIgnored));
  if (message.has_filter()) {
    const absl::StatusOr<AgentFilter> filter = FilterOf(message.filter());
    THRONG_RETURN_IF_ERROR(filter.status());
    query.filter = *filter;
  }
  THRONG_RETURN_IF_ERROR(ValidateHeight("z", message.z()));
  ReadMasks(message, query);
  query.z = If(message.has_z(), message.z());
  query.include_obstacles = message.include_obstacles();
  query.ignore = {message.ignore().data(), static_cast<size_t>(message.ignore_size())};
  return query;
}

absl::StatusOr<AnyQuery> QueryOf(const v1::Raycast& message) {
  if (!message.has_origin()) return Required("origin");
  if (!message.has_distance()) return Required("distance");
  const Ray ray{FromProto(message.origin()), FromProto(message.direction()), message.distance(),
                message.radius()};
  THRONG_RETURN_IF_ERROR(Validate(ray));
  return Filtered(ray, message);
}

absl::StatusOr<Probe> ProbeOf(const v1::Sector& message) {
  if (!message.has_center()) return Required("center");
  if (!message.has_radius()) return Required("radius");
  if (!message.has_half_angle()) return Required("half_angle");
  THRONG_RETURN_IF_ERROR(ValidatePosition("center", FromProto(message.center())));
  const Probe probe{.region = Region::Circle(FromProto(message.center()), message.radius()),
                    .wedge = Wedge{FromProto(message.direction()), message.half_angle()}};
  THRONG_RETURN_IF_ERROR(Validate(probe));
  return probe;
}

absl::StatusOr<AnyQuery> QueryOf(const v1::Overlap& message) {
  if (message.has_sector()) {
    const absl::StatusOr<Probe> probe = ProbeOf(message.sector());
    return probe.ok() ? Filtered(*probe, message) : proto::At("sector", probe.status());
  }
  if (!message.has_circle() && !message.has_rectangle())
    return Required("one of circle, rectangle and sector");
  const absl::StatusOr<Region> region = message.has_circle() ? RegionFromProto(message.circle())
                                                             : RegionFromProto(message.rectangle());
  return region.ok() ? Filtered(Probe{*region}, message) : region.status();
}

absl::StatusOr<AnyQuery> QueryOf(const v1::Nearest& message) {
  if (!message.has_point()) return Required("point");
  THRONG_RETURN_IF_ERROR(ValidatePosition("point", FromProto(message.point())));
  THRONG_RETURN_IF_ERROR(CheckDistance("max_distance", message.max_distance()));
  const float distance = message.has_max_distance() ? message.max_distance() : kMaxDistance;
  return Filtered(Probe{Region::Circle(FromProto(message.point()), distance)}, message);
}

absl::StatusOr<AnyQuery> QueryOf(const v1::NearestEnemy& message) {
  THRONG_RETURN_IF_ERROR(CheckCount("agents", message.agents_size(), kMaxEnemySeekers));
  if (message.has_blocked_by() && !message.in_sight())
    return absl::InvalidArgumentError("blocked_by is set, but in_sight is not");
  const EnemySearch search{message.has_max_distance() ? message.max_distance() : kMaxDistance,
                           message.has_layers() ? message.layers() : kAllLayers, message.in_sight(),
                           If(message.has_blocked_by(), message.blocked_by()),
                           message.same_floor()};
  THRONG_RETURN_IF_ERROR(Validate(search));
  return query::NearestEnemies{
      {message.agents().data(), static_cast<size_t>(message.agents_size())}, search};
}

absl::StatusOr<AnyQuery> QueryOf(const v1::LineOfSight& message) {
  if (message.from_agent() == 0 && !message.has_from_point())
    return Required("one of from_agent and from_point");
  if (message.to_agent() == 0 && !message.has_to_point())
    return Required("one of to_agent and to_point");
  const Place from = FromProto(message.from_point());
  const SightLine line{message.from_agent(),
                       from.position,
                       from.z,
                       message.to_agent(),
                       FromProto(message.to_point()),
                       If(message.has_blocked_by(), message.blocked_by())};
  THRONG_RETURN_IF_ERROR(Validate(line));
  return line;
}

absl::StatusOr<AnyQuery> QueryOf(const v1::FindPath& message) {
  if (!message.has_start()) return Required("start");
  if (!message.has_goal()) return Required("goal");
  if (!message.has_radius()) return Required("radius");
  PathRequest request{FromProto(message.start()), FromProto(message.goal()), message.radius()};
  ReadMasks(message, request);
  request.start_z = message.start_z();
  request.goal_z = If(message.has_goal_z(), message.goal_z());
  if (message.has_speed()) request.speed = message.speed();
  THRONG_RETURN_IF_ERROR(Validate(request));
  return request;
}

template <typename Message>
absl::StatusOr<PlaceRequest> PlaceRequestOf(const Message& message) {
  if (!message.has_near()) return Required("near");
  if (!message.has_radius()) return Required("radius");
  PlaceRequest request{FromProto(message.near()), message.radius()};
  ReadMasks(message, request);
  THRONG_RETURN_IF_ERROR(Validate(request));
  return request;
}

absl::StatusOr<AnyQuery> QueryOf(const v1::FreePlace& message) {
  const absl::StatusOr<PlaceRequest> request = PlaceRequestOf(message);
  THRONG_RETURN_IF_ERROR(request.status());
  THRONG_RETURN_IF_ERROR(CheckDistance("max_distance", message.max_distance()));
  return query::FreePlace{*request,
                          message.has_max_distance() ? message.max_distance() : kMaxDistance};
}

// For the queries that look a required `distance` round a place.
template <typename Query, typename Message>
absl::StatusOr<AnyQuery> Around(const Message& message, auto... rest) {
  const absl::StatusOr<PlaceRequest> request = PlaceRequestOf(message);
  THRONG_RETURN_IF_ERROR(request.status());
  if (!message.has_distance()) return Required("distance");
  THRONG_RETURN_IF_ERROR(CheckDistance("distance", message.distance()));
  return Query{*request, message.distance(), rest...};
}

absl::StatusOr<AnyQuery> QueryOf(const v1::AgentRoute& message) {
  if (message.agent() == 0) return Required("agent");
  return query::AgentRoute{message.agent()};
}

absl::StatusOr<AnyQuery> QueryOf(const v1::AreasAndLinks& message) {
  const absl::StatusOr<Region> circle = RegionFromProto(message.circle());
  THRONG_RETURN_IF_ERROR(circle.status());
  return query::AreasAndLinks{*circle, message.clip()};
}

}  // namespace

absl::Status CheckDistance(const char* field, float distance) {
  if (distance >= 0 && distance <= kMaxDistance) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("%s is %g, but must be from 0 to %g", field, distance, kMaxDistance));
}

absl::StatusOr<Region> RegionFromProto(const v1::Circle& message) {
  if (!message.has_center()) return Required("circle.center");
  if (!message.has_radius()) return Required("circle.radius");
  THRONG_RETURN_IF_ERROR(ValidatePosition("circle.center", FromProto(message.center())));
  THRONG_RETURN_IF_ERROR(CheckDistance("circle.radius", message.radius()));
  return Region::Circle(FromProto(message.center()), message.radius());
}

absl::StatusOr<Region> RegionFromProto(const v1::Rectangle& message) {
  if (!message.has_low()) return Required("rectangle.low");
  if (!message.has_high()) return Required("rectangle.high");
  const Region region = Region::Rectangle(FromProto(message.low()), FromProto(message.high()));
  THRONG_RETURN_IF_ERROR(proto::At("rectangle", Validate(region)));
  return region;
}

absl::StatusOr<AnyQuery> QueryFromProto(const v1::Query& message) {
  switch (message.kind_case()) {
    case v1::Query::kRaycast:
      return QueryOf(message.raycast());
    case v1::Query::kOverlap:
      return QueryOf(message.overlap());
    case v1::Query::kNearest:
      return QueryOf(message.nearest());
    case v1::Query::kPath:
      return QueryOf(message.path());
    case v1::Query::kFreePlace:
      return QueryOf(message.free_place());
    case v1::Query::kRandomPlace:
      return Around<query::RandomPlace>(message.random_place(), message.random_place().seed());
    case v1::Query::kMesh:
      return Around<query::MeshAround>(message.mesh());
    case v1::Query::kRoute:
      return QueryOf(message.route());
    case v1::Query::kAreasAndLinks:
      return QueryOf(message.areas_and_links());
    case v1::Query::kNearestEnemy:
      return QueryOf(message.nearest_enemy());
    case v1::Query::kLineOfSight:
      return QueryOf(message.line_of_sight());
    case v1::Query::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("the query is empty, or of a kind that this server lacks");
}

}  // namespace throng::server
