// Turns a triangle soup into a mesh, by vertex welding and T-junction removal. Vertices are welded
// on the plane only, and each face keeps its own heights, so that stairs stay stairs.

#include "obstacles/stitching.h"

#include <algorithm>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/box_tree.h"

namespace throng::internal {
namespace {

// In agent heights: points this near each other on the plane are one.
constexpr float kWeldDistance = 1e-3F;

// Vertices that are looked at for one weld or one split. Only a pile of them has more.
constexpr int kMostLooks = 4096;

struct Triangle {
  std::array<uint32_t, 3> vertices;
  std::array<float, 3> heights;
};

using SideKey = std::pair<uint32_t, uint32_t>;

SideKey SideOf(const Triangle& triangle, int side) {
  return {triangle.vertices[side], triangle.vertices[(side + 1) % 3]};
}
SideKey Reversed(SideKey side) { return {side.second, side.first}; }

class Stitcher {
 public:
  explicit Stitcher(const Ground& ground) : ground_(ground), places_(ground.vertices) {
    float furthest = 0;
    std::vector<Box> boxes;
    for (const Place& place : places_) {
      furthest = std::max({furthest, std::abs(place.position.x), std::abs(place.position.y)});
      boxes.push_back({place.position, place.position});
    }
    tolerance_ = kWeldDistance * ground.agent_height + 0x1p-22F * furthest;
    index_ = BoxIndex(boxes);
  }

  absl::StatusOr<StitchedGround> Run() {
    Weld();
    KeepSoundTriangles();
    if (triangles_.empty())
      return absl::InvalidArgumentError("the ground has no triangle with any area on the plane");
    SplitAtJunctions();
    Connect();
    return std::move(result_);
  }

 private:
  bool AreLevel(float a, float b) const { return std::abs(a - b) <= ground_.max_step + tolerance_; }
  Point At(uint32_t vertex) const { return places_[vertex].position; }

  void Weld() {
    welded_.assign(places_.size(), Face::kNone);
    for (uint32_t vertex = 0; vertex < places_.size(); ++vertex) {
      if (welded_[vertex] != Face::kNone) continue;
      welded_[vertex] = vertex;
      const Place& place = places_[vertex];
      int looks = 0;
      index_.ForEachIn(Box{place.position, place.position}.Grown(tolerance_), [&](uint32_t other) {
        if (welded_[other] == Face::kNone && AreLevel(places_[other].z, place.z))
          welded_[other] = vertex;
        return ++looks < kMostLooks;
      });
    }
  }

  // Twice the area, or 0 for a sliver.
  double AreaOf(const Triangle& triangle) const {
    const Point a = At(triangle.vertices[0]);
    const Point b = At(triangle.vertices[1]);
    const Point c = At(triangle.vertices[2]);
    const double area = (b - a).Cross(c - a);
    const double longest = std::max({(b - a).Length(), (c - b).Length(), (a - c).Length()});
    return std::abs(area) > longest * tolerance_ / 2 ? area : 0;
  }

  void KeepSoundTriangles() {
    absl::flat_hash_set<std::array<uint32_t, 3>> seen;
    size_t clockwise = 0;
    for (const std::array<uint32_t, 3>& given : ground_.triangles) {
      Triangle triangle;
      for (int i = 0; i < 3; ++i) {
        triangle.vertices[i] = welded_[given[i]];
        triangle.heights[i] = places_[given[i]].z;
      }
      const double area = AreaOf(triangle);
      std::array<uint32_t, 3> sorted = triangle.vertices;
      std::ranges::sort(sorted);
      if (area == 0 || !seen.insert(sorted).second) {
        ++(area == 0 ? result_.degenerate : result_.repeated);
        continue;
      }
      if (area < 0) {
        ++clockwise;
        std::swap(triangle.vertices[1], triangle.vertices[2]);
        std::swap(triangle.heights[1], triangle.heights[2]);
      }
      triangles_.push_back(triangle);
    }
    result_.flipped = std::min(clockwise, triangles_.size() - clockwise);
  }

  // A vertex of an open side that lies within this side, and the side's height there.
  std::optional<std::pair<uint32_t, float>> JunctionOn(const Triangle& triangle, int side) const {
    const uint32_t a = triangle.vertices[side];
    const uint32_t b = triangle.vertices[(side + 1) % 3];
    std::optional<std::pair<uint32_t, float>> found;
    int looks = 0;
    const Box near = BoxAround(places_[a].position, places_[b].position).Grown(tolerance_);
    index_.ForEachIn(near, [&](uint32_t vertex) {
      if (!on_open_side_[vertex] || std::ranges::count(triangle.vertices, vertex) > 0) return true;
      const double share = NearestShare(At(a), At(b), At(vertex));
      const float rise = triangle.heights[(side + 1) % 3] - triangle.heights[side];
      const float z = triangle.heights[side] + rise * static_cast<float>(share);
      const Point apex = At(triangle.vertices[(side + 2) % 3]);
      if (share > 0 && share < 1 && AreLevel(z, places_[vertex].z) &&
          (At(a) + (At(b) - At(a)) * share - At(vertex)).Length() <= tolerance_ &&
          (At(vertex) - At(a)).Cross(apex - At(a)) > 0 &&
          (At(b) - At(vertex)).Cross(apex - At(vertex)) > 0) {
        found = {vertex, z};
      }
      return !found && ++looks < kMostLooks;
    });
    return found;
  }

  void SplitAtJunctions() {
    absl::flat_hash_set<SideKey> sides;
    for (const Triangle& triangle : triangles_) {
      for (int side = 0; side < 3; ++side) sides.insert(SideOf(triangle, side));
    }
    on_open_side_.assign(places_.size(), false);
    for (const SideKey& side : sides) {
      if (!sides.contains(Reversed(side)))
        on_open_side_[side.first] = on_open_side_[side.second] = true;
    }
    // In a sound mesh, a vertex splits one or two sides.
    const size_t most = triangles_.size() + 2 * places_.size();
    for (size_t i = 0; i < triangles_.size(); ++i) {
      for (int side = 0; side < 3 && triangles_.size() < most; ++side) {
        if (sides.contains(Reversed(SideOf(triangles_[i], side)))) continue;
        const auto junction = JunctionOn(triangles_[i], side);
        if (!junction) continue;
        Triangle second = triangles_[i];
        const int next = (side + 1) % 3;
        std::tie(triangles_[i].vertices[next], triangles_[i].heights[next]) = *junction;
        std::tie(second.vertices[side], second.heights[side]) = *junction;
        sides.insert({SideOf(triangles_[i], next), Reversed(SideOf(triangles_[i], next))});
        triangles_.push_back(second);
        --side;
      }
    }
  }

  void Connect() {
    std::vector<std::pair<uint64_t, uint32_t>> order;
    for (const Triangle& triangle : triangles_) {
      const auto [a, b, c] = triangle.vertices;
      order.emplace_back(CurvePosition(((At(a) + At(b) + At(c)) * (1.0 / 3)).Rounded()),
                         order.size());
    }
    std::ranges::sort(order);
    absl::flat_hash_map<SideKey, std::pair<uint32_t, int>> open;
    std::vector<Face>& faces = result_.faces;
    for (const auto& [position, source] : order) {
      const Triangle& triangle = triangles_[source];
      const auto index = static_cast<uint32_t>(faces.size());
      Face& face = faces.emplace_back(Face{.heights = triangle.heights});
      for (int side = 0; side < 3; ++side) {
        face.corners[side] = places_[triangle.vertices[side]].position;
        const auto other = open.find(Reversed(SideOf(triangle, side)));
        if (other == open.end()) {
          open.try_emplace(SideOf(triangle, side), index, side);
          continue;
        }
        face.neighbors[side] = other->second.first;
        faces[other->second.first].neighbors[other->second.second] = index;
        open.erase(other);
      }
    }
  }

  const Ground& ground_;
  const std::vector<Place>& places_;
  float tolerance_;
  BoxIndex index_;
  std::vector<uint32_t> welded_;
  std::vector<Triangle> triangles_;
  std::vector<bool> on_open_side_;
  StitchedGround result_;
};

}  // namespace

absl::StatusOr<StitchedGround> Stitch(const Ground& ground) { return Stitcher(ground).Run(); }

}  // namespace throng::internal
