#include "world/vision.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace throng::server {

absl::StatusOr<Vision> Vision::For(const v1::Vision& message) {
  if (message.team() > kMaxTeam) {
    return absl::InvalidArgumentError(
        absl::StrFormat("team is %d, but must be at most %d", message.team(), kMaxTeam));
  }
  if (message.fog() && message.team() == 0)
    return absl::InvalidArgumentError("fog is set, but team is 0, which sees nothing");
  if (message.sight_blocked_by() != 0 && !message.fog())
    return absl::InvalidArgumentError("sight_blocked_by is set, but fog is not");
  return Vision{message.team(), message.fog(), message.sight_blocked_by()};
}

v1::Vision Vision::ToProto() const {
  v1::Vision message;
  message.set_team(team);
  message.set_fog(fog);
  message.set_sight_blocked_by(blocked_by);
  return message;
}

uint64_t HiddenFrom(AgentId id, const State& state) {
  const size_t index = state.LowerBound(id);
  if (index == state.agent_count()) return 0;
  if (const std::optional<AgentView> agent = state.FindAt(index))
    return agent->id() == id ? agent->hidden_from() : 0;
  const Agent inactive = state.agent(index);
  return inactive.id == id ? inactive.hidden_from : 0;
}

VisibleSet SightCache::For(const std::optional<Vision>& vision) const {
  if (!vision) return {};
  if (!vision->fog) return {TeamBit(vision->team)};
  // One for each team. A paused world must not collect one for every set of layers.
  constexpr size_t kMostEntries = kMaxTeam + 1;
  MutexLock lock(mutex_);
  auto found = std::ranges::find(entries_, *vision, [](const auto& entry) { return entry.first; });
  if (found == entries_.end()) {
    if (entries_.size() == kMostEntries) entries_.pop_back();
    found = entries_.emplace(entries_.end(), *vision, std::make_shared<Entry>());
  }
  const std::shared_ptr<Entry> entry = found->second;
  lock.Unlock();
  std::call_once(entry->found,
                 [&] { entry->sight = *space_.SightOf(vision->team, vision->blocked_by); });
  return {TeamBit(vision->team), {entry, &entry->sight}};
}

}  // namespace throng::server
