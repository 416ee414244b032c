#include "host/witnesses.h"

#include <algorithm>

namespace throng::server {

Witnesses::Witnesses(std::span<const Party> parties, std::span<const Vision> visions,
                     const SightCache& before, const SightCache& after) {
  if (std::ranges::any_of(parties, [](const Party& party) { return party.hidden_from != 0; })) {
    hidden_from_.reserve(parties.size());
    for (const Party& party : parties) hidden_from_.push_back(party.hidden_from);
  }
  const bool any_before = std::ranges::any_of(parties, &Party::before);
  for (const Vision& vision : visions) {
    const VisibleSet now = after.For(vision);
    const VisibleSet earlier = any_before ? before.For(vision) : now;
    std::vector<bool>& seen = seen_.emplace_back(vision, std::vector<bool>()).second;
    seen.reserve(parties.size());
    for (const Party& party : parties)
      seen.push_back(party.agent && (party.before ? earlier : now).Has(*party.agent));
  }
}

bool Witnesses::AddsUp(const v1::SavedTick& saved, int parties) {
  return (saved.hidden_from().empty() || saved.hidden_from_size() == parties) &&
         std::ranges::all_of(saved.sights(), [&](const v1::SavedSight& sight) {
           return sight.seen_size() == parties && Vision::For(sight.vision()).ok();
         });
}

Witnesses::Witnesses(const v1::SavedTick& saved)
    : hidden_from_(saved.hidden_from().begin(), saved.hidden_from().end()) {
  for (const v1::SavedSight& sight : saved.sights()) {
    seen_.emplace_back(*Vision::For(sight.vision()),
                       std::vector<bool>(sight.seen().begin(), sight.seen().end()));
  }
}

void Witnesses::Save(v1::SavedTick& saved) const {
  saved.mutable_hidden_from()->Add(hidden_from_.begin(), hidden_from_.end());
  for (const auto& [vision, seen] : seen_) {
    v1::SavedSight& sight = *saved.add_sights();
    *sight.mutable_vision() = vision.ToProto();
    for (const bool one : seen) sight.add_seen(one);
  }
}

std::optional<bool> Witnesses::Saw(const Vision& vision, size_t party) const {
  if (!hidden_from_.empty() && (hidden_from_[party] & TeamBit(vision.team)) != 0) return false;
  if (!vision.fog) return true;
  for (const auto& [known, seen] : seen_) {
    if (known == vision) return seen[party];
  }
  return std::nullopt;
}

}  // namespace throng::server
