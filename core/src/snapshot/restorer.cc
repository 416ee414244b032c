#include "snapshot/restorer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "model/checks.h"
#include "model/outline.h"

namespace throng::internal {
namespace {

absl::StatusOr<Obstacle> ObstacleOf(ObstacleRecord record) {
  Obstacle obstacle{.id = record.id, .layer = record.layer, .collides_with = record.collides_with};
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

bool IsClamped(const Obstacle& obstacle) {
  bool clamped = true;
  ForEachEdge(obstacle, [&](const Segment& edge) { clamped &= edge.radius >= 0; });
  return clamped;
}

template <typename T>
void Fill(Column<T>& column, const std::vector<T>& items) {
  for (const T& item : items) column.Append(item);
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
  world_.piled_up = header.piled_up;
  new_solids_ = header.new_solids;
  const float typical = header.typical_radius == 0 ? kMinRadius : header.typical_radius;
  return FirstError(
      {CheckLimits(limits), CheckRange("the typical radius", typical, kMinRadius, 2 * kMaxRadius)});
}

absl::Status Restorer::Add(ObstacleRecord record) {
  absl::StatusOr<Obstacle> obstacle = ObstacleOf(std::move(record));
  return obstacle.ok() ? editor_.PutObstacle(*std::move(obstacle)) : obstacle.status();
}

absl::Status Restorer::Add(const AgentRecord& record) {
  absl::Status status = editor_.Spawn(record.agent);
  if (status.ok()) status = SetProgress(record);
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
  return FirstError({CheckRange("a penetration", contact.results.contact.forward_penetration, 0, 1),
                     SetCorridor(row, record.corridor)});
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

absl::Status Restorer::SetCorridor(Row row, const Corridor& corridor) {
  AgentTable& agents = world_.agents;
  if (!agents.has_goals() || !HasCorridor(agents.goals[row])) return absl::OkStatus();
  world_.corridors.GrowTo(world_.agents.id_of_slot.size());
  world_.corridors.Edit()[agents.motions[row].slot] = corridor;
  // Another version's corners are elsewhere.
  if (!same_version_) agents.goals.Edit()[row].state.Apply(transition::kMapChanged);
  absl::Status status;
  for (const Vec2 point : {corridor.end, corridor.anchor, corridor.corner, corridor.next,
                           corridor.forward, corridor.group_offset / 1024}) {
    status.Update(ValidatePosition("a point of a route", point));
  }
  return status;
}

absl::Status Restorer::Finish(TailRecord tail) {
  // Putting the obstacles has grown it.
  world_.new_solids = new_solids_;
  Fill(world_.owed_exits, tail.owed_exits);
  Fill(world_.events, tail.events);
  if (tail.routes && same_version_) {
    if (absl::Status status = SetRoutes(*std::move(tail.routes)); !status.ok()) return status;
  }
  return LinkAgents();
}

absl::Status Restorer::SetRoutes(RoutesRecord record) {
  ObstacleChanges back;
  for (ObstacleRecord& old : record.old_obstacles) {
    std::shared_ptr<const Obstacle>& change = back[old.id];
    if (std::holds_alternative<std::monostate>(old.shape)) continue;
    absl::StatusOr<Obstacle> obstacle = ObstacleOf(std::move(old));
    if (!obstacle.ok() || !Validate(*obstacle).ok() || !IsClamped(*obstacle))
      return absl::DataLossError("routes go by an obstacle that is not valid");
    change = std::make_shared<const Obstacle>(*std::move(obstacle));
  }
  editor_.Flush();
  PlannerState& routes = world_.planner;
  routes.map = back.empty() ? world_.map.obstacles
                            : std::make_shared<const ObstacleSet>(*world_.map.obstacles, back);
  routes.turn = record.turn;
  Fill(routes.graphs, record.graphs);
  Fill(routes.backlogs, record.backlogs);
  Fill(routes.searches, record.searches);
  return absl::OkStatus();
}

std::optional<Slot> Restorer::SlotOf(const AgentRef& ref) {
  if (ref.gone) return editor_.SlotForDeparted(ref.id);
  const std::optional<AgentHandle> handle = editor_.HandleOf(ref.id);
  if (!handle || handle->inactive) return std::nullopt;
  return Slot{handle->index};
}

// References can be resolved only now that every agent has a slot.
absl::Status Restorer::LinkAgents() {
  const auto missing = [](const Link& link) {
    return absl::DataLossError(
        absl::StrCat("a contact names agent ", link.other.id, ", which is not active"));
  };
  for (const Link& link : constraints_) {
    const std::optional<Slot> slot = SlotOf(link.other);
    if (!slot) return missing(link);
    world_.agents.constraints.Edit()[link.row].partner = *slot;
  }
  std::vector<Slot> list;
  for (auto link = partners_.begin(); link != partners_.end(); list.clear()) {
    const Row row = link->row;
    for (; link != partners_.end() && link->row == row; ++link) {
      const std::optional<Slot> slot = SlotOf(link->other);
      if (!slot) return missing(*link);
      list.push_back(*slot);
    }
    std::sort(list.begin(), list.end());
    world_.agents.Enable(Feature::kContactEvents);
    world_.agents.partner_lists.Edit()[row] = static_cast<uint32_t>(world_.agents.partners.size());
    world_.agents.partners.Append(static_cast<Slot>(list.size()));
    for (const Slot slot : list) world_.agents.partners.Append(slot);
  }
  return absl::OkStatus();
}

}  // namespace throng::internal
