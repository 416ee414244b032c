#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "agents/population_stats.h"
#include "base/workers.h"
#include "throng/internal/inventory.h"
#include "world/world_state.h"

namespace throng::internal {

// Changes a WorldState between steps. Each change is made in constant time, and leaves the agents
// out of order and the indexes stale until Flush and a sort.
class Editor final : public Inventory {
 public:
  Editor(WorldState& world, const Workers& workers) : world_(world), workers_(workers) {
    edits_.reserve(kMostListedEdits);
  }

  absl::Status Spawn(const Agent& agent);
  absl::Status Update(AgentId id, const AgentUpdate& update);
  absl::Status Steer(AgentId id, Vec2 desired_velocity);
  // Without a `z`, it goes by the agent's own.
  absl::Status Teleport(AgentId id, Vec2 position, std::optional<float> z, bool keep_velocity);
  absl::Status Despawn(AgentId id);
  absl::Status PutFlock(Flock flock);
  absl::Status RemoveFlock(FlockId id);

  // These give orders, which must be valid, and are in order_edits.cc.
  void Send(AgentHandle handle, const Destination& destination);
  void Send(AgentHandle handle, const Intent& intent);
  // False if it has too many waypoints.
  bool Append(AgentHandle handle, const Destination& destination);
  absl::Status Face(AgentId id, const Facing& facing);
  absl::Status Displace(AgentId id, const Displacement& displacement);
  // Has an agent that has lost its leader or its target, or is leashed, do what comes next.
  void EndOrder(const Event& cause);
  void LoseTarget(AgentId id, AgentId target);

  // These change the map, and are in map_edits.cc.
  absl::Status PutObstacle(Obstacle obstacle);
  absl::Status SetCells(ObstacleId id, const CellPatch& patch);
  absl::Status RemoveObstacle(ObstacleId id);
  absl::Status PutArea(Area area);
  absl::Status RemoveArea(AreaId id);
  absl::Status PutLink(const Link& link);
  absl::Status RemoveLink(LinkId id);
  absl::StatusOr<std::vector<std::string>> SetGround(Ground ground);
  // For a world that is still empty.
  void ShareMap(Map map);

  // Brings WorldState::by_id and WorldState::map up to date.
  void Flush();
  // Only the part of that which indexes the map.
  void FlushMap();

  // Call after a step, when nothing refers to the agents that went before it.
  void RecycleSlots();

  // A slot that stands for an agent which has gone since the last step.
  Slot SlotForDeparted(AgentId id);

  // Whether an agent has come, gone or changed its cell since the last call.
  bool TakeDisorder() { return std::exchange(disordered_, false); }
  // Whether an agent has been marked Motion::kPlaced since the last call.
  bool TakePlacements() { return std::exchange(placed_, false); }

  // Whether an active agent may have got a new order since the last call.
  bool TakeNewOrders() { return std::exchange(new_orders_, false); }

  // Where the active agents were that have been changed or removed since ForgetEdits. It lists only
  // so many.
  std::span<const Vec2> edits() const { return edits_; }
  bool has_unlisted_edits() const { return edits_.size() == kMostListedEdits; }
  // Counts the agent as edited, if it is there.
  void KeepAwake(AgentId id);
  void ForgetEdits() { edits_.clear(); }

  std::optional<AgentHandle> HandleOf(AgentId id) const;

  struct Listed {
    std::optional<AgentHandle> handle;
    uint32_t index;  // In the list.
  };
  // Roughly, so that editing many agents sweeps each column once. Repeats keep their order.
  std::vector<Listed> InTableOrder(std::span<const AgentId> ids) const;

  const AgentHandles& handles() const { return handles_; }
  const PopulationStats& stats() const { return stats_; }

  // Replaces the records of an agent, without a change to its statistics or its cell.
  void Write(AgentHandle handle, const AgentInputs& inputs);

  bool HasAgent(AgentId id) const override { return handles_.contains(id); }
  bool HasFlock(FlockId id) const override { return FindFlock(*world_.flocks, id) != nullptr; }
  std::shared_ptr<const Obstacle> FindObstacle(ObstacleId id) const override;
  std::shared_ptr<const Area> FindArea(AreaId id) const override;
  bool HasLink(LinkId id) const override { return FindLink(id) != nullptr; }
  Counts counts() const override { return {handles_.size(), edge_count_, world_.flocks->size()}; }
  const Limits& limits() const override { return world_.limits; }

 private:
  // With more edits than this in a tick, nobody sleeps.
  static constexpr size_t kMostListedEdits = 2048;

  // Of the id index: the entries from `begin` up to `end` move to `to`.
  struct Stretch {
    size_t begin;
    size_t end;
    size_t to;
  };

  void NoteEdit(Row row);
  // `change(inputs)` returns whether it has changed anything, and so does this.
  template <typename Change>
  bool ChangeOrder(AgentHandle handle, const Change& change);
  // Drops what a new order replaces, besides the old one.
  static void SetAside(AgentInputs& inputs);
  void OweOutOfRange(const AgentInputs& before, const Goal& now);
  void Insert(AgentInputs inputs);
  void Remove(AgentId id, AgentHandle handle);
  Slot TakeSlot(AgentId id, Row row);
  void MarkPlaced(Row row);
  // Puts it on the floor nearest to its position and height.
  void Stand(AgentInputs& inputs) const;
  void TakeOffLink(const AgentInputs& inputs);
  absl::Status StoreObstacle(Obstacle obstacle, const Box& new_solid);
  const Link* FindLink(LinkId id) const;
  void NoteChange(const Box& box, uint32_t effects);
  void NoteChange(const Link& link);
  void CompactRoutes();
  void FlushIdIndex();
  FlockList& EditFlocks();

  // Calls `edit(goal, progress, steering)` for every agent, active or not.
  template <typename Edit>
  void EditGoals(const Edit& edit);

  WorldState& world_;
  const Workers& workers_;
  PopulationStats stats_;
  AgentHandles handles_;
  std::vector<AgentId> changed_ids_;
  std::vector<Stretch> stretches_;
  std::vector<Vec2> edits_;
  std::vector<Slot> free_slots_;
  std::vector<Slot> departed_slots_;
  std::vector<uint32_t> free_inactive_;
  ObstacleChanges obstacle_changes_;
  Changes<Area> area_changes_;
  Changes<Link> link_changes_;
  std::shared_ptr<FlockList> edited_flocks_;  // The world's list, while no State shares it.
  size_t edge_count_ = 0;
  bool disordered_ = false;
  bool placed_ = false;
  bool new_orders_ = false;
};

}  // namespace throng::internal
