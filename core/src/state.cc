#include "throng/state.h"

#include <algorithm>

#include "base/angle.h"
#include "query/overlap.h"
#include "query/path_query.h"
#include "snapshot/snapshot.h"
#include "world/world_state.h"

namespace throng {

using internal::Activity;
using internal::ContactSummary;
using internal::IntentKind;

AgentId AgentView::id() const { return world_->agents.keys[row_].id; }
float AgentView::radius() const { return world_->agents.bodies[row_].radius; }
uint32_t AgentView::layer() const { return world_->agents.filters[row_].layer; }
Vec2 AgentView::position() const { return world_->agents.bodies[row_].position; }
Vec2 AgentView::moved_position() const {
  return world_->agents.moved_positions[world_->agents.ReportOf(row_)];
}
float AgentView::z() const {
  return world_->agents.has_levels() ? world_->agents.footings[row_].z : 0;
}
Path AgentView::route() const { return internal::RouteOf(*world_, row_); }
Vec2 AgentView::velocity() const { return world_->agents.motions[row_].velocity; }
uint32_t AgentView::team() const { return world_->agents.TeamOf(row_); }
uint64_t AgentView::hidden_from() const { return world_->agents.PrivilegeOf(row_).hidden_from; }
float AgentView::sight_radius() const { return world_->agents.PrivilegeOf(row_).sight_radius; }
uint32_t AgentView::kind() const {
  return world_->agents.tags.empty() ? 0 : world_->agents.tags[row_].kind;
}
std::string_view AgentView::data() const {
  return world_->data[world_->agents.tags.empty() ? 0 : world_->agents.tags[row_].data];
}
Agent AgentView::agent() const { return world_->AgentOf(world_->agents.InputsAt(row_)); }

float AgentView::heading() const {
  const internal::AgentTable& agents = world_->agents;
  if (!agents.locomotions.empty() && agents.locomotions[row_].has_heading())
    return agents.locomotions[row_].heading;
  return agents.shown_headings.empty() ? internal::AngleOf(velocity())
                                       : agents.shown_headings[row_];
}

AgentStatus AgentView::status() const {
  const internal::AgentTable& agents = world_->agents;
  const auto state = agents.has_goals() ? agents.goals[row_].state : internal::OrderState();
  if (state.Is(internal::Reach::kUnreachable)) return AgentStatus::kUnreachable;
  if (state.Is(Activity::kResting)) return AgentStatus::kArrived;
  if (state.Is(Activity::kStuck)) return AgentStatus::kStuck;
  if (state.Is(Activity::kWaiting)) return AgentStatus::kWaiting;
  const bool has_work = state.kind() != IntentKind::kNone && !state.Is(Activity::kAwaitingLeader);
  return has_work || agents.steering[row_].desired_velocity != Vec2{} ? AgentStatus::kMoving
                                                                      : AgentStatus::kIdle;
}

FlockId AgentView::flock() const {
  const internal::AgentTable& agents = world_->agents;
  return agents.has_goals() && agents.goals[row_].state.Is(IntentKind::kFlock)
             ? agents.progresses[row_].order
             : 0;
}

ContactState AgentView::contact() const {
  const ContactSummary& summary = world_->agents.contacts[row_];
  const internal::ContactNormals& normals = world_->agents.contact_normals[summary.report];
  const auto count = [&](int shift) { return static_cast<int>(summary.tally >> shift & 0xFF); };
  ContactState contact{.agent_contact_count = count(ContactSummary::kAgentsShift),
                       .obstacle_contact_count = count(ContactSummary::kObstaclesShift),
                       .blocking_agent_contact_count = count(ContactSummary::kBlockingShift),
                       .forward_penetration_pressure = summary.forward_penetration,
                       .combined_normal = normals.combined};
  if (summary.partner != internal::kNoSlot) {
    contact.constraint = {
        .agent = world_->agents.id_of_slot[summary.partner],
        .normal = normals.primary,
        .allowed_normal_speed = world_->agents.allowed_speeds[summary.report],
        .blocks_movement = (summary.tally & ContactSummary::kConstraintBlocks) != 0,
        .is_dominant = (summary.tally & ContactSummary::kConstraintIsDominant) != 0};
  }
  return contact;
}

std::optional<Diagnostics> AgentView::diagnostics() const {
  if (row_ >= world_->agents.diagnostics.size()) return std::nullopt;
  return world_->agents.diagnostics[row_];
}

Space State::space() const { return space(*this); }

Space State::space(const Space& earlier) const {
  auto kept = std::make_shared<internal::WorldState>();
  kept->tick = world_->tick;
  kept->agents.keys = world_->agents.keys;
  kept->agents.bodies = world_->agents.bodies;
  kept->agents.filters = world_->agents.filters;
  kept->grid = world_->grid;
  kept->by_id = world_->by_id;
  kept->agents.row_of_slot = world_->agents.row_of_slot;
  kept->agents.footings = world_->agents.footings;
  kept->agents.tags = world_->agents.tags;
  kept->agents.privileges = world_->agents.privileges;
  kept->graphs = world_->graphs;
  kept->map = world_->map;

  const internal::WorldState& before = *earlier.world_;
  if (before.obstacle_patch != nullptr &&
      before.obstacle_patch->result.lock() == world_->map.obstacles) {
    kept->obstacle_patch = before.obstacle_patch;
  } else if (before.map.obstacles != world_->map.obstacles) {
    kept->obstacle_patch =
        internal::ObstaclePatch::Between(*before.map.obstacles, world_->map.obstacles);
  }
  kept->map.obstacles =
      kept->obstacle_patch != nullptr ? before.map.obstacles : world_->map.obstacles;
  return Space(std::move(kept));
}

size_t State::active_count() const { return world_->agents.size(); }
size_t State::agent_count() const { return world_->by_id.size(); }
Agent State::agent(size_t index) const {
  return world_->AgentOf(world_->InputsAt(world_->by_id[index].handle));
}

size_t State::awaiting_routes() const { return world_->awaiting_routes; }

size_t State::flock_count() const { return world_->flocks->size(); }
const Flock& State::flock(size_t index) const { return (*world_->flocks)[index]->flock(); }

size_t State::LowerBound(AgentId id) const {
  std::span entries = world_->by_id.span();
  if (entries.empty() || id <= entries.front().id) return 0;
  if (id > entries.back().id) return entries.size();
  // Ids are distinct, so the index is at most this far from either end. Where they have few gaps,
  // as when they come from a counter, that leaves little to search.
  const size_t last = entries.size() - 1;
  const auto begin = entries.begin() + (last - std::min<uint64_t>(entries.back().id - id, last));
  const auto end = entries.begin() + std::min<uint64_t>(id - entries.front().id, last);
  return std::partition_point(begin, end, [&](const auto& entry) { return entry.id < id; }) -
         entries.begin();
}

std::optional<AgentView> State::Find(AgentId id) const {
  const size_t index = LowerBound(id);
  return index < agent_count() && world_->by_id[index].id == id ? FindAt(index) : std::nullopt;
}

std::optional<AgentView> State::FindAt(size_t index) const {
  const internal::AgentHandle handle = world_->by_id[index].handle;
  if (handle.inactive) return std::nullopt;
  return active(world_->agents.row_of_slot[handle.index]);
}

void State::AppendAgentsIn(const Region& region, uint32_t layers,
                           std::vector<AgentView>& agents) const {
  std::vector<NearAgent> found;
  AppendAgentsNear(region, 0, layers, found);
  for (const NearAgent& agent : found) agents.push_back(active(agent.index));
}

void State::AppendAgentsNear(const Region& region, float margin, uint32_t layers,
                             std::vector<NearAgent>& agents) const {
  internal::AppendAgentsNear(*world_, region, margin, layers, agents);
}

std::vector<ObstacleId> State::ObstaclesIn(const Region& region) const {
  std::vector<ObstacleId> ids;
  internal::ForEachObstacleIn(*world_->map.obstacles, region, [&](ObstacleId id) {
    if (id != kGroundEdge) ids.push_back(id);
  });
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

bool State::Touches(const Obstacle& obstacle, const Region& region) const {
  return internal::Touches(*world_->map.obstacles, obstacle, region);
}

std::shared_ptr<const Obstacle> State::FindObstacle(ObstacleId id) const {
  return world_->map.obstacles->Find(id);
}

ObstacleList State::obstacles() const {
  return {world_->map.obstacles, &world_->map.obstacles->by_id()};
}

std::span<const std::shared_ptr<const Area>> State::areas() const {
  return world_->map.areas->by_id();
}
std::span<const Link> State::links() const { return world_->map.links->by_id(); }

const Ground* State::ground() const {
  return world_->map.ground() != nullptr ? &world_->map.ground()->source() : nullptr;
}

const Settings& State::settings() const { return world_->settings; }
Settings State::settings_in_force() const { return world_->grid.layout.FilledInto(settings()); }
const Limits& State::limits() const { return world_->limits; }
std::span<const Event> State::events() const { return world_->events.span(); }
bool State::piled_up() const { return world_->piled_up; }

void State::AppendTouchingPairs(AgentView agent, std::vector<Event>& pairs) const {
  const size_t first = pairs.size();
  for (const internal::Slot partner : world_->agents.PartnersOf(agent.row_)) {
    pairs.push_back(internal::PairEvent(EventKind::kContactEnter, agent.id(),
                                        world_->agents.id_of_slot[partner]));
  }
  std::sort(pairs.begin() + static_cast<ptrdiff_t>(first), pairs.end());
}

void State::AppendSensedAndInRange(AgentView agent, std::vector<Event>& events) const {
  const internal::AgentTable& agents = world_->agents;
  const size_t first = events.size();
  for (const internal::Slot slot : agents.SensedBy(agent.row_))
    events.push_back({EventKind::kSensorEnter, agent.id(), agents.id_of_slot[slot]});
  std::sort(events.begin() + static_cast<ptrdiff_t>(first), events.end());
  if (agents.has_goals() && agents.goals[agent.row_].IsInRange()) {
    const AgentId target = world_->intents[agents.progresses[agent.row_].order].leader;
    events.push_back({EventKind::kInRange, agent.id(), target});
  }
}

uint64_t State::Hash(const GiveWay& give_way) const {
  return internal::HashWorld(*world_, give_way);
}

std::string State::Snapshot(const GiveWay& give_way) const {
  return internal::WriteSnapshot(*world_, give_way);
}

}  // namespace throng
