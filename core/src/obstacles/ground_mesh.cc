#include "obstacles/ground_mesh.h"

namespace throng::internal {
namespace {

// In agent heights. An edge stops the agents up to this far above and below it: those beside it on
// a slope, but not those on the next floor.
constexpr float kEdgeReach = 0.5F;
// A sloping edge is cut into pieces that each rise by this much at most, for the same reason.
constexpr float kEdgeRise = 0.25F;
constexpr float kMostEdgePieces = 64;

}  // namespace

float GroundMesh::Profile::HeightAt(double share) const {
  const auto* after = std::partition_point(points_.begin() + 1, points_.end() - 1,
                                           [&](const auto& point) { return point.first < share; });
  const auto [start, z] = after[-1];
  const float span = after->first - start;
  return span > 0 ? z + (after->second - z) * (static_cast<float>(share) - start) / span : z;
}

GroundMesh::GroundMesh(Ground source, std::vector<Face> faces)
    : source_(std::move(source)), faces_(std::move(faces)) {
  std::vector<Box> boxes;
  boxes.reserve(faces_.size());
  for (const Face& face : faces_) boxes.push_back(BoundsOf(face.corners));
  tree_ = BoxTree(std::move(boxes));
}

std::vector<GroundMesh::Edge> GroundMesh::Edges() const {
  const float height = source_.agent_height;
  std::vector<Edge> edges;
  for (const Face& face : faces_) {
    for (int side = 0; side < 3; ++side) {
      if (face.neighbors[side] != Face::kNone) continue;
      const Place a = face.Corner(side);
      const Place b = face.Corner((side + 1) % 3);
      const int pieces = static_cast<int>(
          std::min(std::abs(b.z - a.z) / (kEdgeRise * height), kMostEdgePieces - 1) + 1);
      Place from = a;
      for (int piece = 1; piece <= pieces; ++piece) {
        const float share = static_cast<float>(piece) / static_cast<float>(pieces);
        const Place to = piece == pieces ? b
                                         : Place{a.position + (b.position - a.position) * share,
                                                 a.z + (b.z - a.z) * share};
        edges.push_back({from.position,
                         to.position,
                         {std::min(from.z, to.z) - kEdgeReach * height,
                          std::max(from.z, to.z) + kEdgeReach * height}});
        from = to;
      }
    }
  }
  return edges;
}

size_t GroundMesh::bytes() const {
  return faces_.size() * (sizeof(Face) + sizeof(Box)) + std::span(source_.vertices).size_bytes() +
         std::span(source_.triangles).size_bytes();
}

GroundMesh::Walk GroundMesh::WalkTo(const Footprint& from, Point to, Profile* profile) const {
  if (profile != nullptr) profile->Add(0, from.z);
  uint32_t index = from.face;
  for (size_t crossed = 0;; ++crossed) {
    const Face& face = faces_[index];
    // It leaves by the first edge that has `to` beyond it.
    int exit = -1;
    double share = 1;
    for (int side = 0; side < 3; ++side) {
      const Point a = face.corners[side];
      const Point along = Point(face.corners[(side + 1) % 3]) - a;
      const double beyond = along.Cross(to - a);
      if (beyond >= 0) continue;
      const double before = std::max(along.Cross(from.position - a), 0.0);
      if (exit >= 0 && before / (before - beyond) >= share) continue;
      exit = side;
      share = before / (before - beyond);
    }
    // Rounding could lead it round a vertex for ever.
    const bool ends = exit < 0 || face.neighbors[exit] == Face::kNone || crossed > faces_.size();
    if (ends || profile != nullptr) {
      const Point at = exit < 0 ? to : from.position + (to - from.position) * share;
      const float z = face.HeightAt(at);
      if (profile != nullptr) profile->Add(share, z);
      if (ends) return {{at, z, index}, exit >= 0, crossed};
    }
    index = face.neighbors[exit];
  }
}

absl::InlinedVector<GroundMesh::Footprint, 4> GroundMesh::FloorsAt(Point point) const {
  absl::InlinedVector<Footprint, 4> floors;
  tree_.ForEachIn({point.Rounded(), point.Rounded()}, [&](uint32_t index) {
    if (!faces_[index].Contains(point)) return true;
    const float z = faces_[index].HeightAt(point);
    // A point on an edge is in both its faces.
    const auto same = [&](const Footprint& other) { return std::abs(other.z - z) < reach() / 2; };
    if (std::ranges::none_of(floors, same)) floors.push_back({point, z, index});
    return true;
  });
  std::ranges::sort(floors, {}, &Footprint::z);
  return floors;
}

std::optional<GroundMesh::Footprint> GroundMesh::FloorNear(Point point, float z) const {
  std::optional<Footprint> nearest;
  float least = reach();
  tree_.ForEachIn({point.Rounded(), point.Rounded()}, [&](uint32_t index) {
    if (!faces_[index].Contains(point)) return true;
    const float height = faces_[index].HeightAt(point);
    if (std::abs(height - z) < least) {
      least = std::abs(height - z);
      nearest = {point, height, index};
    }
    return true;
  });
  return nearest;
}

GroundMesh::Footprint GroundMesh::Nearest(Place place) const {
  if (const std::optional<Footprint> floor = FloorNear(place.position, place.z)) return *floor;
  // Just off the edge of a balcony, it is the balcony that is meant, and not the floor below.
  if (const std::optional<Footprint> near = NearestWithin(place, reach())) return *near;
  const auto floors = FloorsAt(place.position);
  if (!floors.empty())
    return std::ranges::min(floors, {}, [&](const auto& at) { return std::abs(at.z - place.z); });
  for (double distance = 4 * reach();; distance *= 4) {
    if (const std::optional<Footprint> near = NearestWithin(place, distance)) return *near;
  }
}

std::optional<GroundMesh::Footprint> GroundMesh::NearestWithin(Place place, double distance) const {
  // As a share of the way to the middle of the face, so that the result is inside it.
  constexpr double kInward = 1e-3;
  std::optional<Footprint> nearest;
  const auto consider = [&](uint32_t index) {
    const Face& face = faces_[index];
    const Point middle = (Point(face.corners[0]) + face.corners[1] + face.corners[2]) * (1.0 / 3);
    for (int side = 0; side < 3; ++side) {
      Point at = NearestOnSegment(face.corners[side], face.corners[(side + 1) % 3], place.position);
      at = (at + (middle - at) * kInward).Rounded();
      const float z = face.HeightAt(at);
      const double apart =
          std::sqrt((at - place.position).LengthSquared() + double{z - place.z} * (z - place.z));
      if (apart >= distance) continue;
      distance = apart;
      nearest = {at, z, index};
    }
  };
  tree_.ForEach(
      [&](const Box& box) { return !box.empty() && box.DistanceTo(place.position) < distance; },
      consider);
  return nearest;
}

}  // namespace throng::internal
