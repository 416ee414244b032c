#include "host/tick_record.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "world/translate.h"

namespace throng::server {

namespace {

std::vector<Event> EventsIn(const v1::SavedTick& saved) {
  std::vector<Event> events;
  events.reserve(saved.events_size());
  for (const v1::Event& event : saved.events()) events.push_back(EventFromProto(event));
  return events;
}

// Whether a despawn can cause it.
bool IsExit(EventKind kind) {
  return kind == EventKind::kContactExit || kind == EventKind::kLinkExit ||
         kind == EventKind::kSensorExit || kind == EventKind::kOutOfRange;
}

// A sensor or a pursuer can be any way off, and a view of its `other` must not give it away.
bool IsOnlyItsAgents(EventKind kind) {
  return kind >= EventKind::kSensorExit && kind <= EventKind::kLeashed;
}

// Whether it tells of its agent's own order, and so holds without naming the other.
bool EndsOrder(EventKind kind) {
  return kind == EventKind::kLeaderLost || kind == EventKind::kOutOfRange ||
         kind == EventKind::kTargetLost || kind == EventKind::kLeashed;
}

// A list of heights is saved empty if all are 0, as they are in a flat world.
using Heights = google::protobuf::RepeatedField<float>;

float HeightAt(const Heights& heights, int index) { return heights.empty() ? 0 : heights[index]; }

void ClearIfFlat(Heights& heights) {
  if (std::all_of(heights.begin(), heights.end(), [](float z) { return z == 0; })) heights.Clear();
}

bool AddsUp(const v1::SavedTick& saved) {
  const int sites = saved.site_numbers_size() / 2;
  bool whole = saved.site_circles_size() == 3 * sites &&
               saved.followed_positions_size() == 2 * saved.followed_size() &&
               std::is_sorted(saved.followed().begin(), saved.followed().end()) &&
               std::is_sorted(saved.despawned().begin(), saved.despawned().end());
  whole &= saved.site_heights().empty() || saved.site_heights_size() == sites;
  whole &=
      saved.followed_heights().empty() || saved.followed_heights_size() == saved.followed_size();
  for (int i = 0; i < sites; ++i) {
    whole &= saved.site_numbers(2 * i) <
             static_cast<uint32_t>(saved.events_size() + saved.despawned_size());
  }
  for (const float number : saved.site_circles()) whole &= std::isfinite(number);
  for (const v1::Event& event : saved.events())
    whole &= event.kind() != 0 && v1::EventKind_IsValid(event.kind());
  return whole && Witnesses::AddsUp(saved, 2 * (saved.events_size() + saved.despawned_size()));
}

}  // namespace

TickRecord::TickRecord(const Timeline& before, const Timeline& after,
                       std::vector<AgentId> despawned, std::vector<AgentId> teleported,
                       IdList followed, std::shared_ptr<VisionsInUse> visions)
    : tick_(after.newest().tick()),
      events_(after.newest().events().begin(), after.newest().events().end()),
      despawned_(std::move(despawned)),
      teleported_(std::move(teleported)),
      followed_(std::move(followed)),
      visions_(std::move(visions)),
      before_(before.newest()),
      after_(after.newest()),
      sights_before_(before.sights()),
      sights_after_(after.sights()) {}

TickRecord::TickRecord(const v1::SavedTick& saved)
    : tick_(saved.tick()),
      events_(EventsIn(saved)),
      despawned_(saved.despawned().begin(), saved.despawned().end()),
      followed_(std::make_shared<const std::vector<AgentId>>(saved.followed().begin(),
                                                             saved.followed().end())) {
  std::call_once(located_, [&] {
    witnesses_ = Witnesses(saved);
    for (int i = 0; i < saved.site_numbers_size() / 2; ++i) {
      const float* circle = &saved.site_circles()[3 * i];
      sites_.push_back({{circle[0], circle[1]},
                        circle[2],
                        saved.site_numbers(2 * i + 1),
                        saved.site_numbers(2 * i),
                        HeightAt(saved.site_heights(), i)});
      largest_radius_ = std::max(largest_radius_, circle[2]);
    }
    for (int i = 0; i < saved.followed_size(); ++i) {
      const Vec2 position{saved.followed_positions(2 * i), saved.followed_positions(2 * i + 1)};
      places_.push_back(
          If(!std::isnan(position.x), Place{position, HeightAt(saved.followed_heights(), i)}));
    }
  });
}

absl::StatusOr<std::shared_ptr<const TickRecord>> TickRecord::Restore(const v1::SavedTick& saved) {
  if (!AddsUp(saved)) return absl::DataLossError("the saved events do not add up");
  return std::shared_ptr<const TickRecord>(new TickRecord(saved));
}

void TickRecord::Save(v1::SavedTick& saved) const {
  Sort();
  saved.set_tick(tick_);
  for (const Event& event : events_) ToProto(event, tick_, *saved.add_events());
  saved.mutable_despawned()->Add(despawned_.begin(), despawned_.end());
  for (const Site& site : sites_) {
    for (const uint32_t number : {site.item, site.layer}) saved.add_site_numbers(number);
    for (const float number : {site.position.x, site.position.y, site.radius})
      saved.add_site_circles(number);
    saved.add_site_heights(site.z);
  }
  saved.mutable_followed()->Add(followed_->begin(), followed_->end());
  for (const std::optional<Place>& place : places_) {
    saved.add_followed_positions(place ? place->position.x : NAN);
    saved.add_followed_positions(place ? place->position.y : NAN);
    saved.add_followed_heights(place ? place->z : 0);
  }
  witnesses_.Save(saved);
  ClearIfFlat(*saved.mutable_site_heights());
  ClearIfFlat(*saved.mutable_followed_heights());
}

Witnesses::Party TickRecord::PartyOf(AgentId id, bool parting) const {
  const bool gone = parting && std::binary_search(despawned_.begin(), despawned_.end(), id);
  const std::optional<AgentView> now = gone ? std::nullopt : after_->Find(id);
  return {now ? now : before_->Find(id), !now};
}

void TickRecord::FindWitnesses() const {
  // Asking only now takes in every view whose first frame was of an earlier tick.
  const std::vector<Vision> visions = visions_->At(tick_);
  if (visions.empty() && !before_->may_hide_agents() && !after_->may_hide_agents()) return;
  std::vector<Witnesses::Party> parties;
  parties.reserve(2 * (events_.size() + despawned_.size()));
  const auto note = [&](AgentId id, bool parting) {
    Witnesses::Party& party = parties.emplace_back();
    if (id == 0) return;
    party = PartyOf(id, parting);
    party.hidden_from = party.agent ? party.agent->hidden_from()
                                    : HiddenFrom(id, *before_) | HiddenFrom(id, *after_);
  };
  for (const auto& [kind, agent, other] : events_) {
    note(agent, IsExit(kind));
    note(MayNameOtherAgent(kind) ? other : 0, IsExit(kind));
  }
  for (const AgentId id : despawned_) {
    note(id, true);
    note(0, false);
  }
  witnesses_ = Witnesses(parties, visions, *sights_before_, *sights_after_);
}

std::optional<Event> TickRecord::EventFor(const Audience& audience, size_t index,
                                          const State& newest) const {
  Event event = events_[index];
  if (!audience.vision) return event;
  Locate();
  const auto saw = [&](AgentId id, size_t party) {
    if (id == audience.self) return true;
    if (const std::optional<bool> known = witnesses_.Saw(*audience.vision, party)) return *known;
    // Nobody kept track of the team's sight then, but it always sees its own.
    const std::optional<AgentView> agent = newest.Find(id);
    return agent && agent->team() == audience.vision->team;
  };
  if (!saw(event.agent, 2 * index)) return std::nullopt;
  if (!MayNameOtherAgent(event.kind) || event.other == 0 || saw(event.other, 2 * index + 1))
    return event;
  event.other = 0;
  return If(EndsOrder(event.kind), event);
}

bool TickRecord::SawDespawn(const Audience& audience, size_t index) const {
  if (!audience.vision || despawned_[index] == audience.self) return true;
  Locate();
  return witnesses_.Saw(*audience.vision, 2 * (events_.size() + index)).value_or(false);
}

void TickRecord::Locate() const {
  std::call_once(located_, [&] {
    const auto find = [&](AgentId id, bool parting) { return PartyOf(id, parting).agent; };
    const auto note = [&](AgentId id, bool parting, size_t item) {
      const std::optional<AgentView> agent = find(id, parting);
      if (!agent) return;
      sites_.push_back({agent->position(), agent->radius(), agent->layer(),
                        static_cast<uint32_t>(item), agent->z()});
      largest_radius_ = std::max(largest_radius_, agent->radius());
    };
    sites_.reserve(2 * events_.size() + despawned_.size());
    for (size_t i = 0; i < events_.size(); ++i) {
      const auto& [kind, agent, other] = events_[i];
      note(agent, IsExit(kind), i);
      if (MayNameOtherAgent(kind) && !IsOnlyItsAgents(kind)) note(other, IsExit(kind), i);
    }
    for (size_t i = 0; i < despawned_.size(); ++i) note(despawned_[i], true, events_.size() + i);
    places_.reserve(followed_->size());
    for (const AgentId id : *followed_) {
      const std::optional<AgentView> agent = find(id, false);
      places_.push_back(agent ? std::optional(Place{agent->position(), agent->z()}) : std::nullopt);
    }
    FindWitnesses();
    sights_before_.reset();
    sights_after_.reset();
    before_.reset();
    after_.reset();
  });
}

bool TickRecord::Follows(AgentId id) const {
  return std::binary_search(followed_->begin(), followed_->end(), id);
}

std::optional<Place> TickRecord::PlaceOf(AgentId id) const {
  Locate();
  return places_[std::lower_bound(followed_->begin(), followed_->end(), id) - followed_->begin()];
}

void TickRecord::Sort() const {
  Locate();
  std::call_once(sorted_, [&] {
    std::sort(sites_.begin(), sites_.end(),
              [](const Site& a, const Site& b) { return a.position.x < b.position.x; });
  });
}

std::vector<uint32_t> TickRecord::Select(const Region& region, HeightRange heights,
                                         uint32_t layers) const {
  Sort();
  const double reach = double{region.radius} + largest_radius_;
  // Enough for most views, which then allocate once.
  constexpr size_t kUsualItems = 64;
  std::vector<uint32_t> items;
  items.reserve(kUsualItems);
  for (auto site =
           std::partition_point(sites_.begin(), sites_.end(),
                                [&](const Site& s) { return s.position.x < region.low.x - reach; });
       site != sites_.end() && site->position.x <= region.high.x + reach; ++site) {
    if (region.Touches(site->position, site->radius) && heights.Contains(site->z) &&
        OnLayers(site->layer, layers)) {
      items.push_back(site->item);
    }
  }
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

}  // namespace throng::server
