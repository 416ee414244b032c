#include "world/leases.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "throng/proto/errors.h"

namespace throng::server {

absl::Status Leases::Restore(const v1::SavedWorld& saved) {
  for (const v1::SavedLeases& group : saved.leases()) {
    const absl::StatusOr<TargetSight> checked = TargetSight::For(group.sight());
    if (!checked.ok() || group.agents_size() != group.values_size())
      return absl::DataLossError("its leases do not add up");
    const auto sight = group.has_sight() ? std::make_shared<const TargetSight>(*checked) : nullptr;
    for (int i = 0; i < group.agents_size(); ++i)
      leases_[group.agents(i)] = {group.values(i), sight};
  }
  return absl::OkStatus();
}

void Leases::Save(v1::SavedWorld& saved) const {
  std::vector<std::pair<AgentId, const Lease*>> by_id;
  by_id.reserve(leases_.size());
  for (const auto& [id, lease] : leases_) by_id.emplace_back(id, &lease);
  std::ranges::sort(by_id);
  // Equal sights make one group, so that a restored world saves the same bytes.
  absl::flat_hash_map<const TargetSight*, v1::SavedLeases*> by_address;
  std::map<std::string, v1::SavedLeases*> by_value;
  for (const auto& [id, lease] : by_id) {
    v1::SavedLeases*& group = by_address[lease->sight.get()];
    if (group == nullptr) {
      v1::SavedLeases fresh;
      if (lease->sight != nullptr) *fresh.mutable_sight() = lease->sight->ToProto();
      v1::SavedLeases*& equal = by_value[fresh.SerializeAsString()];
      if (equal == nullptr) equal = &(*saved.add_leases() = std::move(fresh));
      group = equal;
    }
    group->add_agents(id);
    group->add_values(lease->value);
  }
}

const Leases::Lease* Leases::Find(AgentId id) const {
  if (const auto change = changes_.find(id); change != changes_.end())
    return change->second ? &*change->second : nullptr;
  const auto lease = leases_.find(id);
  return lease != leases_.end() ? &lease->second : nullptr;
}

// Whether the agent would have no desired velocity of its own in the coming step, had no batch
// come.
bool Leases::WouldRest(AgentId id, const State& last) const {
  const auto lease = leases_.find(id);
  if (lease != leases_.end() && lease->second.sight == nullptr &&
      lease->second.value <= last.tick()) {
    return true;
  }
  const std::optional<AgentView> view = last.Find(id);
  if (!view) return false;
  const Agent agent = view->agent();
  return agent.desired_velocity == Vec2{} || !std::holds_alternative<std::monostate>(agent.intent);
}

bool Leases::TakeInput(AgentId id, Vec2 velocity, bool keep_taps, const State& last) {
  if (velocity == Vec2{}) {
    const Lease* lease = keep_taps ? Find(id) : nullptr;
    const bool is_tap = lease != nullptr && lease->is_press;
    if (is_tap) changes_[id]->value = last.tick() + 1;
    if (!is_tap) End(id);
    return !is_tap;
  }
  const bool is_press = keep_taps && WouldRest(id, last);
  if (is_press || input_ticks_ != 0) {
    changes_[id] =
        Lease{input_ticks_ != 0 ? last.tick() + input_ticks_ : kNever, nullptr, 0, is_press};
  } else {
    End(id);
  }
  return true;
}

void Leases::Watch(AgentId id, AgentId target, std::shared_ptr<const TargetSight> sight,
                   AgentId witness) {
  changes_[id] = Lease{target, std::move(sight), witness};
}

void Leases::End(AgentId id) {
  if (Find(id) != nullptr) changes_[id] = std::nullopt;
}

void Leases::EndInput(AgentId id) {
  if (const Lease* lease = Find(id); lease != nullptr && lease->sight == nullptr) End(id);
}

void Leases::Vanish(AgentId id, uint64_t from_teams) { vanished_[id] |= from_teams; }

bool Leases::IsWatching(AgentId id) const {
  const Lease* lease = Find(id);
  return lease != nullptr && lease->sight != nullptr;
}

void Leases::EndDue(const Timeline& timeline, Simulation& simulation) {
  std::vector<std::pair<AgentId, AgentId>> due;  // Each with its target, or 0.
  absl::flat_hash_map<std::pair<const TargetSight*, AgentId>, AgentId> found_by_lookouts;
  const auto sees = [&](AgentId id, Lease& lease) {
    const TargetSight& sight = *lease.sight;
    const auto gone = vanished_.find(lease.value);
    if (gone != vanished_.end() && (gone->second & TeamBit(sight.vision.team)) != 0) return false;
    TargetSight::Search near{id, lease.witness, /*ask_all=*/false};
    if (sight.WhoSeesAgent(lease.value, timeline, near) != 0) return true;
    if (sight.vision.fog) return false;
    // A whole army may have lost sight of one target, and then asks its lookouts once.
    const auto [found, is_new] = found_by_lookouts.try_emplace({&sight, lease.value});
    TargetSight::Search all{0};
    if (is_new) found->second = sight.WhoSeesAgent(lease.value, timeline, all);
    lease.witness = found->second;
    return lease.witness != 0;
  };
  const auto check = [&](AgentId id, Lease& lease) {
    if (lease.sight == nullptr) {
      if (lease.value <= timeline.newest().tick()) due.emplace_back(id, 0);
    } else if (!sees(id, lease)) {
      due.emplace_back(id, lease.value);
    }
  };
  for (auto& [id, lease] : leases_) {
    if (!changes_.contains(id)) check(id, lease);
  }
  for (auto& [id, lease] : changes_) {
    if (lease) check(id, *lease);
  }
  std::ranges::sort(due);
  for (const auto& [id, target] : due) {
    target != 0 ? simulation.LoseTarget(id, target) : simulation.Steer(id, {}).IgnoreError();
    End(id);
  }
}

void Leases::Commit() {
  for (auto& [id, lease] : changes_) {
    if (lease && (lease->sight != nullptr || lease->value != kNever)) {
      leases_[id] = {lease->value, std::move(lease->sight), lease->witness};
    } else {
      leases_.erase(id);
    }
  }
  changes_.clear();
  vanished_.clear();
}

}  // namespace throng::server
