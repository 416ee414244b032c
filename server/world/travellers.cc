#include "world/travellers.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

using NewIds = absl::flat_hash_map<AgentId, AgentId>;

AgentId TargetOf(const v1::Agent& agent) {
  return agent.has_follow() ? agent.follow().agent() : agent.pursue().agent();
}

// Keeps only an order that means the same in another world.
void CarryOrder(v1::Agent& agent, const NewIds& party, bool keep_orders) {
  if (const auto companion = party.find(TargetOf(agent)); companion != party.end()) {
    if (agent.has_follow()) return agent.mutable_follow()->set_agent(companion->second);
    agent.mutable_pursue()->set_agent(companion->second);
    if (keep_orders) return;
    agent.mutable_pursue()->clear_leash_anchor();
    agent.mutable_pursue()->clear_afterwards();
  } else if (agent.has_follow() || agent.has_pursue() ||
             !(keep_orders || agent.has_desired_velocity())) {
    agent.mutable_desired_velocity();
  }
}

// A plain merge would keep the old x of a position whose new x is 0, and add to the waypoints.
void Overlay(const v1::Agent& changes, v1::Agent& agent) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Agent::GetReflection()->ListFields(changes, &fields);
  for (const auto* field : fields) v1::Agent::GetReflection()->ClearField(&agent, field);
  agent.MergeFrom(changes);
}

// A new order starts at its first waypoint, so this makes `next` the first.
void StartAt(uint32_t next, Destination& way) {
  if (next == 0) return;
  std::vector<float>& heights = way.waypoint_heights;
  if (!way.patrol) {
    way.waypoints.erase(way.waypoints.begin(), way.waypoints.begin() + next);
    if (!heights.empty()) heights.erase(heights.begin(), heights.begin() + next);
    return;
  }
  const auto turn = [next](auto& all_but_last, auto last) {
    all_but_last.push_back(last);
    std::rotate(all_but_last.begin(), all_but_last.begin() + next, all_but_last.end());
    last = all_but_last.back();
    all_but_last.pop_back();
    return last;
  };
  way.position = turn(way.waypoints, way.position + std::exchange(way.offset, {}));
  // A list of heights has no gaps, so points without one take that of the point before them.
  if (heights.empty() && way.z) heights.assign(way.waypoints.size(), *way.z);
  if (!heights.empty()) way.z = turn(heights, way.z.value_or(heights.back()));
}

}  // namespace

absl::Status GatherTravellers(const v1::Depart& depart, Simulation& simulation,
                              const Leases& leases, v1::Departure& departure) {
  NewIds party;
  absl::flat_hash_set<AgentId> taken;
  for (const v1::Traveller& traveller : depart.travellers()) {
    const AgentId id = traveller.id();
    const AgentId new_id = traveller.changes().id() != 0 ? traveller.changes().id() : id;
    std::optional<Agent> agent = simulation.FindAgent(id);
    if (!agent) return absl::NotFoundError(absl::StrFormat("there is no agent %d", id));
    if (!party.emplace(id, new_id).second || !taken.insert(new_id).second)
      return absl::InvalidArgumentError(absl::StrFormat("agent %d repeats an id", id));
    if (auto* way = std::get_if<Destination>(&agent->intent))
      StartAt(simulation.NextWaypointOf(id), *way);
    ToProto(*agent, *departure.add_originals());
  }
  for (int i = 0; i < depart.travellers_size(); ++i) {
    v1::Agent& original = *departure.mutable_originals(i);
    // If it came back with the order, nothing would end that once the target is out of sight.
    if (leases.IsWatching(original.id()) && TargetOf(original) != 0 &&
        !party.contains(TargetOf(original)))
      original.mutable_desired_velocity();
    v1::Agent& agent = *departure.add_agents() = original;
    CarryOrder(agent, party, depart.keep_orders());
    Overlay(depart.travellers(i).changes(), agent);
    THRONG_RETURN_IF_ERROR(
        proto::At(absl::StrCat("travellers[", i, "].changes"), AgentFromProto(agent).status()));
  }
  return absl::OkStatus();
}

void AddSpawnOfTraveller(v1::Agent agent, v1::CommandBatch& batch) {
  const v1::Agent& spawn = *batch.add_commands()->mutable_spawn() = std::move(agent);
  const v1::Vec2& velocity = spawn.desired_velocity();
  if (velocity.x() == 0 && velocity.y() == 0) return;
  // Unlike the spawn's own velocity, this ends with the world's input_timeout_seconds.
  v1::Steer& steer = *batch.add_commands()->mutable_steer();
  steer.add_ids(spawn.id());
  steer.add_velocities(velocity.x());
  steer.add_velocities(velocity.y());
}

}  // namespace throng::server
