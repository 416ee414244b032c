#include "obstacles/obstacle_patch.h"

namespace throng::internal {
namespace {

// Patches grow as changes add up. Past this fraction of the map, a new set is the cheaper base.
constexpr size_t kLargestShare = 16;

}  // namespace

std::shared_ptr<const ObstaclePatch> ObstaclePatch::Between(
    const ObstacleSet& from, const std::shared_ptr<const ObstacleSet>& to) {
  if (from.ground() != to->ground()) return nullptr;
  auto patch = std::make_shared<ObstaclePatch>(
      ObstaclePatch{.result = to,
                    .changes = from.ChangesTo(*to),
                    .walls = PatchBetween(from.walls(), to->walls()),
                    .solids = PatchBetween(from.solids(), to->solids())});
  const size_t size = patch->changes.size() + patch->walls.size() + patch->solids.size();
  return size * kLargestShare <= to->walls().items.size() ? patch : nullptr;
}

size_t ObstaclePatch::BytesBeyond(const ObstacleSet& from, const ObstaclePatch* earlier) const {
  size_t bytes = sizeof(*this) + walls.bytes() + solids.bytes() +
                 changes.size() * sizeof(ObstacleChanges::value_type);
  for (const auto& [id, obstacle] : changes) {
    const bool known = earlier != nullptr && earlier->changes.contains(id);
    bytes += BytesOf(obstacle.get(), (known ? earlier->changes.at(id) : from.Find(id)).get());
  }
  return bytes;
}

}  // namespace throng::internal
