// Each change to the route map costs about as much as a building, and avoidance takes agents round
// a few that hold in the open. So a holder becomes a blockade only once it stands near a wall or
// holds up a navigator, and then so do all that stand in a line or a block with it.

#include "step/units/blockades.h"

#include <algorithm>

#include "base/hash.h"
#include "nav/terrain.h"
#include "query/overlap.h"

namespace throng::internal {
namespace {

// A gap narrower than this many radii, the holder's or typical ones, may be closed to somebody.
constexpr float kNarrowGap = 4;
// Each agent is looked at about this often.
constexpr float kSearchSeconds = 0.3F;
// A navigator is held up after this long without progress.
constexpr float kHeldUpSeconds = 0.5F;
// In one tick, it adds at most so many, and looks at so many agents for each.
constexpr size_t kMostAdded = 64;
constexpr size_t kMostLooks = 256;

std::optional<Blockade> BlockadeAt(const AgentTable& agents, Row row) {
  const Filter& filter = agents.filters[row];
  if (!agents.Holds(row) || agents.IsDisplaced(row) || agents.IsOnLink(row) || filter.layer == 0 ||
      filter.collision_mask == 0) {
    return std::nullopt;
  }
  return Blockade{agents.keys[row].id, agents.PlaceOf(row), agents.bodies[row].radius, filter.layer,
                  filter.collision_mask};
}

class BlockadeSearch {
 public:
  BlockadeSearch(const StepContext& step, const WorldState& world) : step_(step), world_(world) {}

  // The rows of the new blockades.
  std::vector<Row> Run() {
    const uint32_t period = step_.PeriodOf(kSearchSeconds);
    for (Row row = 0; row < agents_.size() && has_room(); ++row) {
      if (!step_.IsDue(agents_.keys[row].id, period)) continue;
      if (const std::optional<Row> holder = SeedAt(row)) Flood(*holder);
    }
    return std::move(found_);
  }

 private:
  bool has_room() const {
    return found_.size() < std::min(kMostAdded, Blockade::kMost - world_.blockades.size());
  }

  bool IsNew(Row row) const {
    return BlockadeAt(agents_, row) &&
           !std::ranges::binary_search(world_.blockades.span(), agents_.keys[row].id, {},
                                       &Blockade::id) &&
           std::ranges::find(found_, row) == found_.end();
  }

  float NarrowGapAt(Row row) const {
    return kNarrowGap * std::max(agents_.bodies[row].radius, world_.typical_radius);
  }

  std::optional<Row> SeedAt(Row row) const {
    if (agents_.Holds(row)) {
      Terrain terrain(*world_.map.obstacles, agents_, row);
      const bool is_seed = IsNew(row) && terrain.NearestWall(agents_.bodies[row].position,
                                                             NarrowGapAt(row)) != nullptr;
      return is_seed ? std::optional(row) : std::nullopt;
    }
    const Slot partner = agents_.contacts[row].partner;
    if (partner == kNoSlot || !agents_.goals[row].Is(Fact::kNavigates) ||
        agents_.progresses[row].stalled_seconds < kHeldUpSeconds) {
      return std::nullopt;
    }
    const std::optional<Row> other = agents_.RowOf(partner);
    return other && IsNew(*other) ? other : std::nullopt;
  }

  void Flood(Row seed) {
    found_.push_back(seed);
    for (size_t i = found_.size() - 1; i < found_.size(); ++i) {
      const Row row = found_[i];
      const Body& body = agents_.bodies[row];
      const Region near = Region::Circle(body.position, body.radius + NarrowGapAt(row));
      size_t looks = 0;
      ForEachRunIn(world_.grid, near, [&](RowRange rows) {
        for (Row other = rows.begin; other < rows.end && has_room() && ++looks < kMostLooks;
             ++other) {
          if (near.Touches(agents_.bodies[other].position, agents_.bodies[other].radius) &&
              step_.floors.AreOne(agents_.LevelOf(row), agents_.LevelOf(other)) && IsNew(other)) {
            found_.push_back(other);
          }
        }
      });
    }
  }

  const StepContext& step_;
  const WorldState& world_;
  const AgentTable& agents_ = world_.agents;
  std::vector<Row> found_;
};

}  // namespace

void UpdateBlockades(const StepContext& step, const Editor& editor, WorldState& world) {
  const AgentTable& agents = world.agents;
  const auto note = [&](const Blockade& blockade, uint32_t effects) {
    const Box middle{blockade.place.position, blockade.place.position};
    world.map_changes.Add(middle.Grown(blockade.radius + step.floors.inset), effects, world.tick);
  };
  const auto has_gone = [&](const Blockade& blockade) {
    const std::optional<AgentHandle> handle = editor.HandleOf(blockade.id);
    return !handle || handle->inactive ||
           BlockadeAt(agents, agents.row_of_slot[handle->index]) != blockade;
  };
  const std::vector<Row> added = editor.stats().holders() > 0 && editor.stats().navigators() > 0
                                     ? BlockadeSearch(step, world).Run()
                                     : std::vector<Row>();
  if (added.empty() && std::ranges::none_of(world.blockades.span(), has_gone)) return;

  std::vector<Blockade> blockades;
  for (const Blockade& blockade : world.blockades.span())
    has_gone(blockade) ? note(blockade, MapChange::kMayShorten) : blockades.push_back(blockade);
  for (const Row row : added)
    note(blockades.emplace_back(*BlockadeAt(agents, row)), MapChange::kMayBlock);
  std::ranges::sort(blockades, {}, &Blockade::id);
  std::ranges::copy(blockades, world.blockades.Overwrite(blockades.size()));
}

const Map& RouteMap::For(const WorldState& world) {
  const std::span<const Blockade> blockades = world.blockades.span();
  if (blockades.empty()) {
    if (!blockades_.empty()) *this = {};
    return world.map;
  }
  map_.areas = world.map.areas;
  map_.links = world.map.links;
  if (obstacles_ == world.map.obstacles && std::ranges::equal(blockades, blockades_)) return map_;

  obstacles_ = world.map.obstacles;
  ObstacleChanges changes;
  std::vector<std::shared_ptr<const Obstacle>> pillars;
  for (const Blockade& blockade : blockades) {
    // Callers may use any id, so a pillar takes a random one that is free.
    ObstacleId id = 0;
    for (uint64_t draw = 0;
         id == 0 || id == kGroundEdge || changes.contains(id) || obstacles_->Find(id) != nullptr;
         ++draw) {
      id = RandomBits(blockade.id, draw);
    }
    // The graph rebuilds its tiles round any obstacle that is not the same object as before.
    const size_t old =
        std::ranges::lower_bound(blockades_, blockade.id, {}, &Blockade::id) - blockades_.begin();
    const bool is_same =
        old < blockades_.size() && blockades_[old] == blockade && pillars_[old]->id == id;
    changes[id] = pillars.emplace_back(
        is_same ? pillars_[old]
                : std::make_shared<const Obstacle>(
                      Obstacle{.id = id,
                               .shape = Circle{blockade.place.position, blockade.radius},
                               .layer = blockade.layer,
                               .collides_with = blockade.collision_mask,
                               .z = blockade.place.z}));
  }
  blockades_.assign(blockades.begin(), blockades.end());
  pillars_ = std::move(pillars);
  map_.obstacles = std::make_shared<const ObstacleSet>(*obstacles_, changes);
  return map_;
}

}  // namespace throng::internal
