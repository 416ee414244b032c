#include "world/map_queries.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "world/clip.h"

namespace throng::server {
namespace {

// An area without its points, or a link, takes as many bytes of a reply as this many hits.
constexpr size_t kHitsOfRecord = 2;

// Whether an edge comes within the circle, or the circle's centre is inside by the even-odd rule.
bool Touches(const Polygon& polygon, const Region& circle) {
  bool inside = false;
  const auto edge_touches = [&](const std::vector<Vec2>& outline) {
    Vec2 last = outline.back();
    for (const Vec2 point : outline) {
      // From the centre to the edge's start, and from there to its end.
      const double x = double{last.x} - circle.low.x;
      const double y = double{last.y} - circle.low.y;
      const double dx = double{point.x} - last.x;
      const double dy = double{point.y} - last.y;
      const double squared = dx * dx + dy * dy;
      const double along = squared > 0 ? std::clamp(-(x * dx + y * dy) / squared, 0.0, 1.0) : 0;
      if (std::hypot(x + along * dx, y + along * dy) <= circle.radius) return true;
      if ((last.y > circle.low.y) != (point.y > circle.low.y) && x - y * dx / dy > 0)
        inside = !inside;
      last = point;
    }
    return false;
  };
  return edge_touches(polygon.points) || std::ranges::any_of(polygon.holes, edge_touches) || inside;
}

}  // namespace

absl::Status MapQueries::Answer(const PathRequest& request) {
  absl::StatusOr<Path> path = space_.FindPath(request, allowance_.work);
  return path.ok() ? Write(*std::move(path)) : path.status();
}

absl::Status MapQueries::Answer(const query::FreePlace& query) {
  const absl::StatusOr<FoundPlace> found = space_.NearestFreePlace(query.request, allowance_.work);
  THRONG_RETURN_IF_ERROR(found.status());
  const std::optional<Place>& place = found->place;
  if (place && Length(place->position - query.request.near.position) <= query.max_distance)
    ToProto(*place, *result_.mutable_place());
  return Spend(found->work);
}

absl::Status MapQueries::Answer(const query::RandomPlace& query) {
  const absl::StatusOr<FoundPlace> found =
      space_.RandomPlace(query.request, query.distance, query.seed, allowance_.work);
  THRONG_RETURN_IF_ERROR(found.status());
  if (const std::optional<Place>& place = found->place) ToProto(*place, *result_.mutable_place());
  return Spend(found->work);
}

absl::Status MapQueries::Answer(const query::MeshAround& query) {
  absl::StatusOr<NavigationMesh> mesh =
      space_.MeshAround(query.request, query.distance, allowance_.work);
  THRONG_RETURN_IF_ERROR(mesh.status());
  mesh->tiles.resize(TakeRoom(mesh->tiles.size()));
  mesh->gates.resize(TakeRoom(mesh->gates.size()));
  mesh->portals.resize(TakeRoom(mesh->portals.size()));
  mesh->triangles.resize(TakeRoom(mesh->triangles.size()));
  ToProto(*mesh, *result_.mutable_mesh());
  return Spend(mesh->work);
}

absl::Status MapQueries::Answer(const query::AgentRoute& query) {
  THRONG_RETURN_IF_ERROR(CheckNewest("route"));
  const std::optional<AgentView> agent = newest_.Find(query.agent);
  Path route = agent ? agent->route() : Path();
  route.work = route.points.size();
  return Write(std::move(route));
}

absl::Status MapQueries::Answer(const query::AreasAndLinks& query) {
  THRONG_RETURN_IF_ERROR(CheckNewest("areas_and_links"));
  const auto fits = [&](size_t hits) { return TakeRoom(hits) == hits; };
  THRONG_RETURN_IF_ERROR(Spend(newest_.links().size()));
  for (const Link& link : newest_.links()) {
    const bool start = query.circle.Touches(link.start.position, 0);
    const bool end = query.circle.Touches(link.end.position, 0);
    if ((query.clip ? start && end : start || end) && fits(kHitsOfRecord))
      ToProto(link, *result_.add_links());
  }
  for (const std::shared_ptr<const Area>& whole : newest_.areas()) {
    THRONG_RETURN_IF_ERROR(Spend(EdgeCount(*whole)));
    if (result_.truncated()) break;
    if (!Touches(whole->polygon, query.circle)) continue;
    Area area = *whole;
    if (query.clip) Clip(area.polygon, query.circle);
    if (area.polygon.points.size() >= 3 && fits(kHitsOfRecord + EdgeCount(area)))
      ToProto(area, *result_.add_areas());
  }
  return absl::OkStatus();
}

// Past ticks keep only where things were.
absl::Status MapQueries::CheckNewest(const char* kind) const {
  if (space_.tick() == newest_.tick()) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrFormat("tick is %d, but %s is known only for the newest tick, which is %d",
                      space_.tick(), kind, newest_.tick()));
}

absl::Status MapQueries::Spend(size_t work) {
  if (work > allowance_.work) return absl::ResourceExhaustedError("the query needs too much work");
  allowance_.work -= work;
  return absl::OkStatus();
}

size_t MapQueries::TakeRoom(size_t wanted) {
  const size_t taken = std::min(wanted, allowance_.hits);
  allowance_.hits -= taken;
  if (taken < wanted) result_.set_truncated(true);
  return taken;
}

absl::Status MapQueries::Write(Path path) {
  const size_t points = TakeRoom(path.points.size());
  path.points.resize(points);
  path.heights.resize(std::min(path.heights.size(), points));
  std::erase_if(path.links, [&](const Path::LinkTaken& link) { return link.point + 1 >= points; });
  ToProto(path, *result_.mutable_path());
  return Spend(path.work);
}

}  // namespace throng::server
