#include "throng/state.h"

#include <algorithm>

#include "snapshot/snapshot.h"
#include "space/overlap.h"
#include "state/world.h"

namespace throng {

using internal::Goal;
using internal::Touch;

AgentId AgentView::id() const { return world_->agents.places[row_].id; }
float AgentView::radius() const { return world_->agents.bodies[row_].radius; }
uint32_t AgentView::layer() const { return world_->agents.filters[row_].layer; }
Vec2 AgentView::position() const { return world_->agents.bodies[row_].position; }
Vec2 AgentView::moved_position() const { return world_->agents.trails[row_].moved_position; }
Vec2 AgentView::velocity() const { return world_->agents.motions[row_].velocity; }
Agent AgentView::agent() const { return world_->AgentOf(world_->agents.Read(row_), true); }

AgentStatus AgentView::status() const {
  const internal::AgentTable& agents = world_->agents;
  const uint32_t state = agents.has_goals() ? agents.goals[row_].state : 0;
  if ((state & Goal::kCutOff) != 0) return AgentStatus::kUnreachable;
  if ((state & Goal::kResting) != 0) return AgentStatus::kArrived;
  if ((state & Goal::kStuck) != 0) return AgentStatus::kStuck;
  const bool pursuing = (state & Goal::kKinds) != 0 && (state & Goal::kWaiting) == 0;
  return pursuing || agents.drives[row_].desired_velocity != Vec2{} ? AgentStatus::kMoving
                                                                    : AgentStatus::kIdle;
}

FlockId AgentView::flock() const {
  const internal::AgentTable& agents = world_->agents;
  return agents.has_goals() && (agents.goals[row_].state & Goal::kFlock) != 0
             ? agents.progresses[row_].order
             : 0;
}

ContactState AgentView::contact() const {
  const Touch& touch = world_->agents.touches[row_];
  const internal::Hold& hold = world_->agents.holds[row_];
  const auto count = [&](int shift) { return static_cast<int>(touch.tally >> shift & 0xFF); };
  ContactState contact{.agent_contact_count = count(Touch::kAgentsShift),
                       .obstacle_contact_count = count(Touch::kObstaclesShift),
                       .blocking_agent_contact_count = count(Touch::kBlockingShift),
                       .forward_penetration_pressure = touch.forward_penetration,
                       .combined_normal = touch.combined_normal};
  if (hold.partner != internal::kNoSlot) {
    contact.constraint = {.agent = world_->id_of_slot[hold.partner],
                          .normal = hold.normal,
                          .allowed_normal_speed = hold.allowed_normal_speed,
                          .blocks_movement = (touch.tally & Touch::kHoldBlocks) != 0,
                          .is_dominant = (touch.tally & Touch::kHoldIsDominant) != 0};
  }
  return contact;
}

std::optional<Diagnostics> AgentView::diagnostics() const {
  if (row_ >= world_->agents.diagnostics.size()) return std::nullopt;
  return world_->agents.diagnostics[row_];
}

Space State::space() const { return space(*this); }

Space State::space(const Space& earlier) const {
  auto kept = std::make_shared<internal::World>();
  kept->tick = world_->tick;
  kept->agents.places = world_->agents.places;
  kept->agents.bodies = world_->agents.bodies;
  kept->agents.filters = world_->agents.filters;
  kept->grid = world_->grid;
  kept->by_id = world_->by_id;
  kept->row_of_slot = world_->row_of_slot;
  kept->paths = world_->paths;

  const internal::World& before = *earlier.world_;
  if (before.obstacle_patch != nullptr &&
      before.obstacle_patch->result.lock() == world_->obstacles) {
    kept->obstacle_patch = before.obstacle_patch;
  } else if (before.obstacles != world_->obstacles) {
    kept->obstacle_patch = internal::ObstaclePatch::Between(*before.obstacles, world_->obstacles);
  }
  kept->obstacles = kept->obstacle_patch != nullptr ? before.obstacles : world_->obstacles;
  return Space(std::move(kept));
}

size_t State::active_count() const { return world_->agents.size(); }
AgentView State::active(size_t index) const { return {world_.get(), static_cast<uint32_t>(index)}; }
size_t State::agent_count() const { return world_->by_id.size(); }
Agent State::agent(size_t index) const {
  const internal::Home home = world_->by_id[index].home;
  return world_->AgentOf(world_->InputsAt(home), !home.inactive);
}

size_t State::awaiting_routes() const {
  const std::span goals = world_->agents.goals.span();
  return world_->routes.turn == 0 ? 0
                                  : std::count_if(goals.begin(), goals.end(), [](const Goal& goal) {
                                      return (goal.state & Goal::kLost) != 0;
                                    });
}

size_t State::flock_count() const { return world_->flocks->size(); }
const Flock& State::flock(size_t index) const { return (*world_->flocks)[index]->flock(); }

size_t State::LowerBound(AgentId id) const {
  std::span residents = world_->by_id.span();
  if (residents.empty() || id <= residents.front().id) return 0;
  if (id > residents.back().id) return residents.size();
  // Ids are distinct, so the index is at most this far from either end. Where they have few gaps,
  // as when they come from a counter, that leaves little to search.
  const size_t last = residents.size() - 1;
  const auto begin =
      residents.begin() + (last - std::min<uint64_t>(residents.back().id - id, last));
  const auto end = residents.begin() + std::min<uint64_t>(id - residents.front().id, last);
  return std::partition_point(begin, end, [&](const auto& resident) { return resident.id < id; }) -
         residents.begin();
}

std::optional<AgentView> State::Find(AgentId id) const {
  const size_t index = LowerBound(id);
  return index < agent_count() && world_->by_id[index].id == id ? FindAt(index) : std::nullopt;
}

std::optional<AgentView> State::FindAt(size_t index) const {
  const internal::Home home = world_->by_id[index].home;
  if (home.inactive) return std::nullopt;
  return active(world_->row_of_slot[home.index]);
}

void State::AppendAgentsIn(const Region& region, uint32_t layers,
                           std::vector<AgentView>& agents) const {
  const internal::AgentTable& table = world_->agents;
  internal::ForEachRunIn(world_->grid, region, [&](internal::RowRange rows) {
    for (internal::Row row = rows.begin; row < rows.end; ++row) {
      const internal::Body& body = table.bodies[row];
      if (region.Touches(body.position, body.radius) &&
          (layers == kAllLayers || OnLayers(table.filters[row].layer, layers))) {
        agents.push_back(active(row));
      }
    }
  });
}

std::vector<ObstacleId> State::ObstaclesIn(const Region& region) const {
  std::vector<ObstacleId> ids;
  internal::ForEachObstacleIn(*world_->obstacles, region,
                              [&](ObstacleId id) { ids.push_back(id); });
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

ObstacleList State::obstacles() const { return {world_->obstacles, &world_->obstacles->by_id()}; }

const Settings& State::settings() const { return world_->settings; }
Settings State::settings_in_force() const { return world_->grid.layout.FilledInto(settings()); }
const Limits& State::limits() const { return world_->limits; }
std::span<const Event> State::events() const { return world_->events.span(); }
bool State::piled_up() const { return world_->piled_up; }

void State::AppendTouchingPairs(AgentView agent, std::vector<Event>& pairs) const {
  const size_t first = pairs.size();
  for (const internal::Slot partner : world_->PartnersOf(agent.row_)) {
    pairs.push_back(
        internal::PairEvent(EventKind::kContactEnter, agent.id(), world_->id_of_slot[partner]));
  }
  std::sort(pairs.begin() + static_cast<ptrdiff_t>(first), pairs.end());
}

uint64_t State::Hash(const GiveWay& give_way) const {
  return internal::HashWorld(*world_, give_way);
}

std::string State::Snapshot(const GiveWay& give_way) const {
  return internal::WriteSnapshot(*world_, give_way);
}

}  // namespace throng
