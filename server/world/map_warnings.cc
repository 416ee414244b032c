#include "world/map_warnings.h"

#include "absl/strings/str_cat.h"

namespace throng::server {

void MapWarnings::Note(AgentId agent, Vec2 position, std::optional<float> z) {
  if (has_ground_ && z) heights_.push_back({agent, false, {position, *z}});
}

void MapWarnings::Note(AgentId agent, const Intent& intent) {
  const auto* destination = std::get_if<Destination>(&intent);
  if (!has_ground_ || destination == nullptr || !destination->z) return;
  const Place place{destination->position, *destination->z};
  // A group that shares a destination gets one warning.
  if (heights_.empty() || heights_.back().place != place) heights_.push_back({agent, true, place});
}

void MapWarnings::Check(Simulation& simulation, std::vector<std::string>& warnings) const {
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
