#include "world/map_warnings.h"

#include "absl/strings/str_cat.h"

namespace throng::server {

void MapWarnings::Note(AgentId agent, Vec2 position, std::optional<float> z) {
  if (has_ground_ && z) heights_.push_back({agent, false, {position, *z}});
}

void MapWarnings::Note(AgentId agent, const Intent& intent) {
  if (const auto* pursue = std::get_if<Pursue>(&intent); pursue != nullptr && pursue->obstacle != 0)
    pursued_.insert(pursue->obstacle);
  const auto* destination = std::get_if<Destination>(&intent);
  if (!has_ground_ || destination == nullptr || !destination->z) return;
  const Place place{destination->position, *destination->z};
  // A group that shares a destination gets one warning.
  if (heights_.empty() || heights_.back().place != place) heights_.push_back({agent, true, place});
}

void MapWarnings::Check(Simulation& simulation, std::vector<std::string>& warnings) const {
  for (const ObstacleId id : pursued_) {
    if (std::ssize(warnings) >= kMostWarnings) return;
    const std::shared_ptr<const Obstacle> target = simulation.FindObstacle(id);
    if (target == nullptr || CanBePursued(*target)) continue;
    warnings.push_back(absl::StrCat(
        "pursue.obstacle is ", id, ", which ",
        target->grid ? "is a tile grid" : absl::StrCat("has over ", Pursue::kMaxEdges, " edges"),
        ", so its pursuers report TARGET_LOST"));
  }
  for (const Link& link : links_) {
    if (std::ssize(warnings) >= kMostWarnings) return;
    if (!simulation.HasLink(link.id)) continue;
    if (std::optional<std::string> warning = simulation.WarningFor(link))
      warnings.push_back(*std::move(warning));
  }
  for (const auto& [agent, of_destination, place] : heights_) {
    if (std::ssize(warnings) >= kMostWarnings) return;
    if (const std::optional<std::string> warning = simulation.WarningFor(place)) {
      warnings.push_back(absl::StrCat(of_destination ? "the destination of " : "", "agent ", agent,
                                      ": ", *warning));
    }
  }
}

}  // namespace throng::server
