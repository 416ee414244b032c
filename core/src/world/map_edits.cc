// The commands that change obstacles, areas, links and the ground. Changes collect until FlushMap,
// so that a batch of them indexes the map once.

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "model/outline.h"
#include "world/editor.h"

namespace throng::internal {
namespace {

std::vector<std::string> WarningsAbout(const StitchedGround& stitched) {
  if (stitched.degenerate + stitched.repeated + stitched.flipped == 0) return {};
  return {absl::StrFormat(
      "of the ground's triangles, %d degenerate and %d repeated ones were dropped, and %d flipped "
      "ones were turned over",
      stitched.degenerate, stitched.repeated, stitched.flipped)};
}

}  // namespace

void Editor::NoteChange(const Box& box, uint32_t effects) {
  if (!box.empty())
    world_.map_changes.Add(box.Grown(world_.map.obstacles->inset()), effects, world_.tick);
}

std::shared_ptr<const Obstacle> Editor::FindObstacle(ObstacleId id) const {
  const auto change = obstacle_changes_.find(id);
  return change != obstacle_changes_.end() ? change->second : world_.map.obstacles->Find(id);
}

absl::Status Editor::StoreObstacle(Obstacle obstacle, const Box& new_solid) {
  if (absl::Status status = CanPutObstacle(obstacle); !status.ok()) return status;
  const ObstacleId id = obstacle.id;
  edge_count_ = edge_count_ - EdgeCountOf(id) + EdgeCount(obstacle);
  if (!new_solid.empty()) world_.new_solids.Include(new_solid.Grown(world_.map.obstacles->inset()));
  obstacle_changes_[id] = std::make_shared<const Obstacle>(std::move(obstacle));
  return absl::OkStatus();
}

absl::Status Editor::PutObstacle(Obstacle obstacle) {
  if (absl::Status status = Validate(obstacle); !status.ok()) return status;
  if (obstacle.grid) obstacle.shape = {};
  std::visit(
      [](auto& shape) {
        if constexpr (requires { shape.radius; }) shape.radius = std::max(0.0F, shape.radius);
      },
      obstacle.shape);
  const bool solid = HasInside(obstacle) || std::holds_alternative<Circle>(obstacle.shape);
  const Box bounds = BoundsOf(obstacle);
  const std::shared_ptr<const Obstacle> replaced = FindObstacle(obstacle.id);
  absl::Status status = StoreObstacle(std::move(obstacle), solid ? bounds : Box{});
  if (!status.ok()) return status;
  NoteChange(bounds, MapChange::kMayBlock);
  if (replaced != nullptr) NoteChange(BoundsOf(*replaced), MapChange::kMayShorten);
  return absl::OkStatus();
}

absl::Status Editor::SetCells(ObstacleId id, const CellPatch& patch) {
  absl::StatusOr<Obstacle> obstacle = PatchedGrid(id, patch);
  if (!obstacle.ok()) return obstacle.status();
  const TileGrid& grid = *obstacle->grid;
  const Box covered{grid.CornerOf(patch.column, patch.row),
                    grid.CornerOf(patch.column + patch.columns, patch.row + patch.rows)};
  absl::Status status = StoreObstacle(*std::move(obstacle), covered);
  if (status.ok()) NoteChange(covered, MapChange::kBoth);
  return status;
}

absl::Status Editor::RemoveObstacle(ObstacleId id) {
  const size_t edges = EdgeCountOf(id);
  if (edges == 0) return NoSuch("obstacle", id);
  edge_count_ -= edges;
  NoteChange(BoundsOf(*FindObstacle(id)), MapChange::kMayShorten);
  obstacle_changes_[id] = nullptr;
  return absl::OkStatus();
}

std::shared_ptr<const Area> Editor::FindArea(AreaId id) const {
  const auto change = area_changes_.find(id);
  return change != area_changes_.end() ? change->second : world_.map.areas->Find(id);
}

absl::Status Editor::PutArea(Area area) {
  if (absl::Status status = Validate(area); !status.ok()) return status;
  if (absl::Status status = CanPutArea(area); !status.ok()) return status;
  const AreaId id = area.id;
  RemoveArea(id).IgnoreError();
  edge_count_ += EdgeCount(area);
  NoteChange(BoundsOf(area), MapChange::kMayShorten);
  area_changes_[id] = std::make_shared<const Area>(std::move(area));
  return absl::OkStatus();
}

absl::Status Editor::RemoveArea(AreaId id) {
  const std::shared_ptr<const Area> area = FindArea(id);
  if (area == nullptr) return NoSuch("area", id);
  edge_count_ -= EdgeCount(*area);
  NoteChange(BoundsOf(*area), MapChange::kMayShorten);
  area_changes_[id] = nullptr;
  return absl::OkStatus();
}

const Link* Editor::FindLink(LinkId id) const {
  const auto change = link_changes_.find(id);
  return change != link_changes_.end() ? change->second.get() : world_.map.links->Find(id);
}

void Editor::NoteChange(const Link& link) {
  NoteChange(BoxAround(link.start.position, link.end.position),
             MapChange::kBoth | MapChange::kLink);
}

absl::Status Editor::PutLink(const Link& link) {
  if (absl::Status status = Validate(link); !status.ok()) return status;
  if (absl::Status status = CanPutLink(link.id); !status.ok()) return status;
  RemoveLink(link.id).IgnoreError();
  ++edge_count_;
  NoteChange(link);
  link_changes_[link.id] = std::make_shared<const Link>(link);
  return absl::OkStatus();
}

absl::Status Editor::RemoveLink(LinkId id) {
  const Link* link = FindLink(id);
  if (link == nullptr) return NoSuch("link", id);
  --edge_count_;
  NoteChange(*link);
  link_changes_[id] = nullptr;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> Editor::SetGround(Ground ground) {
  if (world_.map.ground() != nullptr)
    return absl::FailedPreconditionError("the world has its ground already");
  if (absl::Status status = Validate(ground); !status.ok()) return status;
  const size_t edges = edge_count_ + ground.triangles.size();
  if (edges > world_.limits.max_obstacles) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "no room for the ground: triangles and obstacle edges would be %d, but max_obstacles is %d",
        edges, world_.limits.max_obstacles));
  }
  absl::StatusOr<StitchedGround> stitched = Stitch(ground);
  if (!stitched.ok()) return stitched.status();
  edge_count_ = edges;

  // Obstacles are indexed again, since they take their heights and thickness from the ground.
  for (const auto& obstacle : world_.map.obstacles->by_id())
    obstacle_changes_.try_emplace(obstacle->id, obstacle);
  world_.map.obstacles = std::make_shared<const ObstacleSet>(
      std::make_shared<const GroundMesh>(std::move(ground), std::move(stitched->faces)));
  const Vec2 corner{kMaxCoordinate, kMaxCoordinate};
  NoteChange({-corner, corner}, MapChange::kBoth);

  world_.agents.Enable(Feature::kLevels);
  for (const auto& [id, handle] : handles_) {
    const AgentInputs agent = world_.InputsAt(handle);
    Teleport(id, agent.body.position, std::nullopt, true).IgnoreError();
  }
  return WarningsAbout(*stitched);
}

void Editor::ShareMap(Map map) {
  edge_count_ = map.links->by_id().size();
  for (const auto& obstacle : map.obstacles->by_id()) edge_count_ += EdgeCount(*obstacle);
  for (const auto& area : map.areas->by_id()) edge_count_ += EdgeCount(*area);
  if (const GroundMesh* ground = map.ground()) {
    edge_count_ += ground->source().triangles.size();
    world_.agents.Enable(Feature::kLevels);
  }
  world_.map = std::move(map);
}

void Editor::FlushMap() {
  const auto flush = []<typename Set>(std::shared_ptr<const Set>& set, auto& changes) {
    if (!changes.empty()) set = std::make_shared<const Set>(*set, changes);
    changes.clear();
  };
  flush(world_.map.obstacles, obstacle_changes_);
  flush(world_.map.areas, area_changes_);
  flush(world_.map.links, link_changes_);
}

}  // namespace throng::internal
