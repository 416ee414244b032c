#include "snapshot/restorer.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/angle.h"
#include "model/checks.h"

namespace throng::internal {
namespace {

absl::StatusOr<Obstacle> ObstacleOf(ObstacleRecord& record) {
  Obstacle obstacle{.id = record.id, .layer = record.layer, .collides_with = record.collides_with};
  obstacle.z = record.z;
  absl::Status status;
  std::visit(
      [&]<typename Shape>(Shape& shape) {
        if constexpr (std::is_same_v<Shape, std::monostate>) {
          status = absl::DataLossError("an obstacle has no shape");
        } else if constexpr (std::is_same_v<Shape, GridRecord>) {
          // Without this, a few bytes could claim a large grid.
          if (shape.cells.empty()) shape.layout = {};
          absl::StatusOr<TileGrid> grid = TileGrid::Create(shape.layout, shape.cells);
          status = grid.status();
          if (grid.ok()) obstacle.grid = *std::move(grid);
        } else {
          obstacle.shape = std::move(shape);
        }
      },
      record.shape);
  if (!status.ok()) return status;
  return obstacle;
}

// Offsets and lengths may span the world, and more.
absl::Status CheckFinite(const char* what, std::initializer_list<float> numbers) {
  constexpr float kLargest = 1e15F;
  absl::Status status;
  for (const float number : numbers) status.Update(CheckRange(what, number, -kLargest, kLargest));
  return status;
}

absl::Status CheckPlace(const char* what, Place place) {
  return FirstError({ValidatePosition(what, place.position), CheckHeight(what, place.z)});
}

absl::Status Missing(const AgentRef& ref) {
  return absl::DataLossError(
      absl::StrCat("a contact or a sensor names agent ", ref.id, ", which is not active"));
}

template <typename T>
void Fill(Column<T>& column, const std::vector<T>& items) {
  for (const T& item : items) column.Append(item);
}

absl::Status CheckBlockades(std::span<const Blockade> blockades) {
  if (blockades.size() > Blockade::kMost ||
      std::ranges::adjacent_find(blockades, std::greater_equal(), &Blockade::id) !=
          blockades.end()) {
    return absl::DataLossError("the blockades are too many, or out of order");
  }
  absl::Status status;
  for (const Blockade& blockade : blockades) {
    status.Update(CheckPlace("a blockade", blockade.place));
    status.Update(CheckRange("the radius of a blockade", blockade.radius, kMinRadius, kMaxRadius));
  }
  return status;
}

absl::Status CheckTraffic(std::span<const TrafficState> states) {
  if (std::ranges::adjacent_find(states, std::greater_equal(), &TrafficState::id) != states.end())
    return absl::DataLossError("the agents in traffic are out of order");
  absl::Status status;
  for (const TrafficState& state : states) {
    for (const float seconds : {state.involvement, state.wait_left, state.waited, state.claim_left,
                                state.in_passage, state.closing, state.blocked}) {
      status.Update(CheckRange("a time in traffic", seconds, 0, std::numeric_limits<float>::max()));
    }
    status.Update(CheckRange("a way out", Length(state.way_out), 0, 2));
    status.Update(CheckRange("a borrowed speed", state.borrowed_speed, 0, 1e15F));
    status.Update(ValidatePosition("a place to return to", state.home));
  }
  return status;
}

}  // namespace

absl::Status Restorer::Start(const WorldRecord& header) {
  Limits limits = header.limits;
  if (ceiling_) {
    limits.max_agents = std::min(limits.max_agents, ceiling_->max_agents);
    limits.max_obstacles = std::min(limits.max_obstacles, ceiling_->max_obstacles);
    if (limits.max_route_bytes > ceiling_->max_route_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrFormat("max_route_bytes is %d, but may be at most %d", limits.max_route_bytes,
                          ceiling_->max_route_bytes));
    }
  }
  const absl::StatusOr<ClampedSettings> clamped = Clamp(header.settings);
  if (!clamped.ok()) return clamped.status();
  world_.tick = header.tick;
  world_.limits = limits;
  world_.settings = clamped->settings;
  world_.typical_radius = header.typical_radius;
  world_.sight = header.sight;
  world_.piled_up = header.piled_up;
  world_.awaiting_routes = header.awaiting_routes;
  new_solids_ = header.new_solids;
  const float typical = header.typical_radius == 0 ? kMinRadius : header.typical_radius;
  return FirstError(
      {CheckLimits(limits), CheckRange("the typical radius", typical, kMinRadius, 2 * kMaxRadius),
       CheckRange("the sight", header.sight, GridLayout::kLeastSight, GridLayout::kMostSight)});
}

absl::Status Restorer::Add(const GroundRecord& record) {
  if (record.positions.size() != record.heights.size() || record.corners.size() % 3 != 0)
    return absl::DataLossError("the lists of the ground do not add up");
  Ground ground{
      .agent_height = record.agent_height, .max_step = record.max_step, .inset = record.inset};
  for (size_t i = 0; i < record.positions.size(); ++i)
    ground.vertices.push_back({record.positions[i], record.heights[i]});
  for (size_t i = 0; i < record.corners.size(); i += 3)
    ground.triangles.push_back({record.corners[i], record.corners[i + 1], record.corners[i + 2]});
  return editor_.SetGround(std::move(ground)).status();
}

absl::Status Restorer::Add(const RouteRecord& route) {
  if (route.waypoints.empty() || route.waypoints.back().link != 0)
    return absl::DataLossError("a route is cut short");
  absl::Status status;
  for (const Waypoint& point : route.waypoints) {
    status.Update(CheckPlace("a point of a route", point.place));
    status.Update(CheckRange("a direction of a route", Length(point.outward), 0, 2));
    status.Update(CheckFinite("a length of a route", {point.room, point.length_left}));
  }
  const uint32_t first = world_.routes.Add(route.waypoints);
  routes_.push_back({.next = first, .stop = static_cast<uint32_t>(world_.routes.size())});
  return status;
}

absl::Status Restorer::Add(ObstacleRecord&& record) {
  absl::StatusOr<Obstacle> obstacle = ObstacleOf(record);
  return obstacle.ok() ? editor_.PutObstacle(*std::move(obstacle)) : obstacle.status();
}

absl::Status Restorer::Add(const AgentRecord& record) {
  absl::Status status = editor_.Spawn(record.agent);
  if (status.ok()) status = SetFooting(record);
  if (status.ok()) status = SetProgress(record);
  if (status.ok()) status = SetUnit(record);
  if (!status.ok() || !record.agent.active) return status;
  const ContactRecord& contact = record.contact;
  AgentTable& agents = world_.agents;
  const auto row = static_cast<Row>(agents.size() - 1);
  uint32_t& traits = agents.motions.Edit()[row].traits;
  traits = (traits & ~Motion::kPlaced) | contact.traits;
  world_.evictions_waiting |= (traits & Motion::kAwaitingEviction) != 0;
  agents.Write(row, contact.results);
  if (contact.constraint_agent.id != 0) constraints_.push_back({row, contact.constraint_agent});
  for (const AgentRef& partner : contact.partners) partners_.push_back({row, partner});
  for (const AgentRef& other : contact.sensed) sensed_.push_back({row, other});
  return FirstError({CheckRange("a penetration", contact.results.contact.forward_penetration, 0, 1),
                     SetCorridor(row, record.path)});
}

absl::Status Restorer::SetProgress(const AgentRecord& record) {
  const AgentHandle handle = *editor_.HandleOf(record.agent.id);
  AgentInputs inputs = world_.InputsAt(handle);
  if (inputs.goal.state.kind() == IntentKind::kNone) return absl::OkStatus();
  const std::optional<OrderState> state = inputs.goal.state.WithStored(record.goal.state);
  if (!state) return absl::DataLossError("an intent does not match its progress");
  inputs.goal = {record.goal.target, inputs.goal.speed, *state};
  const uint32_t order = inputs.progress.order;
  inputs.progress = record.progress;
  inputs.progress.order = order;
  editor_.Write(handle, inputs);
  return ValidatePosition("a target", inputs.goal.target);
}

absl::Status Restorer::SetUnit(const AgentRecord& record) {
  const auto& [look_target, knockback, station] = record.unit;
  const AgentHandle handle = *editor_.HandleOf(record.agent.id);
  AgentInputs inputs = world_.InputsAt(handle);
  inputs.look_target = look_target;
  inputs.knockback = knockback;
  inputs.station = {station.place, station.seconds, station.flags | inputs.station.flags};
  editor_.Write(handle, inputs);
  return FirstError(
      {CheckRange("a facing", std::isnan(look_target.angle) ? 0 : look_target.angle, -kPi, kPi),
       Validate(Displacement{knockback.offset, knockback.seconds}),
       ValidatePosition("a chosen place", station.place),
       CheckFinite("a time at a place", {station.seconds})});
}

// Spawning has stood it on the nearest floor, which may not be exactly where it was.
absl::Status Restorer::SetFooting(const AgentRecord& record) {
  const GroundMesh* ground = world_.map.ground();
  if (ground == nullptr && !record.transit) return absl::OkStatus();
  if (record.face >= (ground != nullptr ? ground->faces().size() : 1))
    return absl::DataLossError("an agent stands on a face that the ground does not have");
  const AgentHandle handle = *editor_.HandleOf(record.agent.id);
  AgentInputs inputs = world_.InputsAt(handle);
  inputs.body.position = record.agent.position;
  inputs.footing = {.z = record.agent.z, .level = record.agent.z, .face = record.face};
  absl::Status status;
  if (record.transit) {
    const auto& [transit, elapsed] = *record.transit;
    if (handle.inactive) return absl::DataLossError("an inactive agent is on a link");
    status = FirstError({CheckId(transit.link), CheckPlace("an end of a link", transit.from),
                         CheckPlace("an end of a link", transit.to),
                         CheckRange("the time of a link", transit.seconds, 0, kMaxLinkSeconds),
                         CheckRange("the time on a link", elapsed, 0, transit.seconds)});
    inputs.footing.level = Footing::kOnLink;
    inputs.footing.seconds_on_link = elapsed;
    world_.transits.GrowTo(handle.index + 1);
    world_.transits.Edit()[handle.index] = transit;
  }
  editor_.Write(handle, inputs);
  return status;
}

absl::Status Restorer::SetCorridor(Row row, const CorridorRecord& record) {
  AgentTable& agents = world_.agents;
  if (!agents.has_goals()) return absl::OkStatus();
  // Format 1 has no routes, so those who round a corner plan theirs again.
  if (agents.goals[row].Is(Aim::kCorner) &&
      (record.waypoints_left == 0 || !agents.goals[row].has_corridor())) {
    agents.goals.Edit()[row].state.Apply(transition::kDropPath);
  }
  if (!agents.goals[row].has_corridor()) return absl::OkStatus();
  Corridor corridor = record.corridor;
  if (record.waypoints_left > 0) {
    if (record.route >= routes_.size() ||
        record.waypoints_left > routes_[record.route].stop - routes_[record.route].next) {
      return absl::DataLossError("an agent follows a route that is not there");
    }
    corridor.stop = routes_[record.route].stop;
    corridor.next = corridor.stop - record.waypoints_left;
  }
  world_.corridors.GrowTo(world_.agents.id_of_slot.size());
  world_.corridors.Edit()[agents.motions[row].slot] = corridor;
  return FirstError({CheckPlace("a point of a route", corridor.end),
                     CheckPlace("a point of a route", corridor.anchor),
                     CheckFinite("an offset of a route",
                                 {corridor.forward.x, corridor.forward.y, corridor.group_offset.x,
                                  corridor.group_offset.y, corridor.length_left, corridor.berth})});
}

absl::Status Restorer::Finish(TailRecord tail) {
  if (tail.map_changes.size() > MapChangeLog::kMostInATick * (MapChangeLog::kLongestPeriod + 1))
    return absl::DataLossError("it lists too many changes to the map");
  for (const auto& [box, effects, tick, period] : tail.map_changes) {
    if (box.low.x > box.high.x || box.low.y > box.high.y || std::popcount(period) > 1 ||
        period > MapChangeLog::kLongestPeriod ||
        !CheckFinite("", {box.low.x, box.low.y, box.high.x, box.high.y}).ok()) {
      return absl::DataLossError("a change to the map is not valid");
    }
  }
  if (absl::Status status =
          FirstError({CheckTraffic(tail.traffic), CheckBlockades(tail.blockades)});
      !status.ok()) {
    return status;
  }
  Fill(world_.traffic, tail.traffic);
  Fill(world_.blockades, tail.blockades);
  // Putting the obstacles has added to both.
  world_.new_solids = new_solids_;
  world_.map_changes.Restore(tail.map_changes);
  Fill(world_.owed_exits, tail.owed_exits);
  Fill(world_.events, tail.events);
  return ResolveReferences();
}

std::optional<Slot> Restorer::SlotOf(const AgentRef& ref) {
  if (ref.gone) return editor_.SlotForDeparted(ref.id);
  const std::optional<AgentHandle> handle = editor_.HandleOf(ref.id);
  if (!handle || handle->inactive) return std::nullopt;
  return Slot{handle->index};
}

// References can be resolved only now that every agent has a slot.
absl::Status Restorer::ResolveReferences() {
  for (const Reference& reference : constraints_) {
    const std::optional<Slot> slot = SlotOf(reference.other);
    if (!slot) return Missing(reference.other);
    world_.agents.contacts.Edit()[reference.row].partner = *slot;
  }
  AgentTable& agents = world_.agents;
  return FirstError(
      {ResolveLists(partners_, Feature::kContactEvents, agents.partner_lists, agents.partners),
       ResolveLists(sensed_, Feature::kSensors, agents.sensed_lists, agents.sensed)});
}

absl::Status Restorer::ResolveLists(std::span<const Reference> references, Feature feature,
                                    Column<uint32_t>& starts, Column<Slot>& pool) {
  std::vector<Slot> list;
  for (auto reference = references.begin(); reference != references.end(); list.clear()) {
    const Row row = reference->row;
    for (; reference != references.end() && reference->row == row; ++reference) {
      const std::optional<Slot> slot = SlotOf(reference->other);
      if (!slot) return Missing(reference->other);
      list.push_back(*slot);
    }
    std::sort(list.begin(), list.end());
    world_.agents.Enable(feature);
    starts.Edit()[row] = static_cast<uint32_t>(pool.size());
    pool.Append(static_cast<Slot>(list.size()));
    for (const Slot slot : list) pool.Append(slot);
  }
  return absl::OkStatus();
}

}  // namespace throng::internal
