#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

// Each is checked against every hit.
constexpr int kMaxIgnored = 1024;

template <typename Message, typename Query>
void ReadMasks(const Message& message, Query& query) {
  if (message.has_layer()) query.layer = message.layer();
  if (message.has_collision_mask()) query.collision_mask = message.collision_mask();
}

// Adds the fields that all queries for hits have.
template <typename Query, typename Message>
absl::StatusOr<AnyQuery> Filtered(Query query, const Message& message) {
  if (message.ignore_size() > kMaxIgnored) {
    return absl::InvalidArgumentError(absl::StrFormat("ignore has %d ids, but may have at most %d",
                                                      message.ignore_size(), kMaxIgnored));
  }
  THRONG_RETURN_IF_ERROR(CheckHeight("z", message.z()));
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

absl::StatusOr<AnyQuery> QueryOf(const v1::Overlap& message) {
  if (!message.has_circle() && !message.has_rectangle())
    return Required("one of circle and rectangle");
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
    case v1::Query::KIND_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError("the query is empty, or of a kind that this server lacks");
}

}  // namespace throng::server
