#include "host/tick_record.h"

#include <algorithm>
#include <utility>

namespace throng::server {

TickRecord::TickRecord(State before, State after, std::vector<AgentId> despawned, IdList followed)
    : tick_(after.tick()),
      events_(after.events().begin(), after.events().end()),
      despawned_(std::move(despawned)),
      followed_(std::move(followed)),
      before_(std::move(before)),
      after_(std::move(after)) {}

void TickRecord::Locate() const {
  std::call_once(located_, [&] {
    // An agent that has gone is where it was last seen, even if its id has been taken again.
    const auto find = [&](AgentId id, bool parting) {
      const bool gone = parting && std::binary_search(despawned_.begin(), despawned_.end(), id);
      const std::optional<AgentView> now = gone ? std::nullopt : after_->Find(id);
      return now ? now : before_->Find(id);
    };
    const auto note = [&](AgentId id, bool parting, size_t item) {
      const std::optional<AgentView> agent = find(id, parting);
      if (!agent) return;
      sites_.push_back(
          {agent->position(), agent->radius(), agent->layer(), static_cast<uint32_t>(item)});
      largest_radius_ = std::max(largest_radius_, agent->radius());
    };
    sites_.reserve(2 * events_.size() + despawned_.size());
    for (size_t i = 0; i < events_.size(); ++i) {
      for (const AgentId id : {events_[i].agent, events_[i].other}) {
        note(id, events_[i].kind == EventKind::kContactExit, i);
      }
    }
    for (size_t i = 0; i < despawned_.size(); ++i) note(despawned_[i], true, events_.size() + i);
    positions_.reserve(followed_->size());
    for (const AgentId id : *followed_) {
      const std::optional<AgentView> agent = find(id, false);
      positions_.push_back(agent ? std::optional(agent->position()) : std::nullopt);
    }
    before_.reset();
    after_.reset();
  });
}

bool TickRecord::Follows(AgentId id) const {
  return std::binary_search(followed_->begin(), followed_->end(), id);
}

std::optional<Vec2> TickRecord::PositionOf(AgentId id) const {
  Locate();
  return positions_[std::lower_bound(followed_->begin(), followed_->end(), id) -
                    followed_->begin()];
}

std::vector<uint32_t> TickRecord::Select(const Region& region, uint32_t layers) const {
  Locate();
  std::call_once(sorted_, [&] {
    std::sort(sites_.begin(), sites_.end(),
              [](const Site& a, const Site& b) { return a.position.x < b.position.x; });
  });
  const double reach = double{region.radius} + largest_radius_;
  std::vector<uint32_t> items;
  for (auto site =
           std::partition_point(sites_.begin(), sites_.end(),
                                [&](const Site& s) { return s.position.x < region.low.x - reach; });
       site != sites_.end() && site->position.x <= region.high.x + reach; ++site) {
    if (region.Touches(site->position, site->radius) && OnLayers(site->layer, layers)) {
      items.push_back(site->item);
    }
  }
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

}  // namespace throng::server
