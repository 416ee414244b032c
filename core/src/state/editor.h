#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "state/census.h"
#include "state/world.h"

namespace throng::internal {

// Changes a World between steps. Each change is made in constant time, and leaves the agents out of
// order and the indexes stale until Flush and a sort.
class Editor {
 public:
  explicit Editor(World& world) : world_(world) { edits_.reserve(kMostListedEdits); }

  absl::Status Spawn(const Agent& agent);
  absl::Status Update(AgentId id, const AgentUpdate& update);
  absl::Status Steer(AgentId id, Vec2 desired_velocity);
  absl::Status Teleport(AgentId id, Vec2 position, bool keep_velocity);
  absl::Status Despawn(AgentId id);
  absl::Status PutObstacle(Obstacle obstacle);
  absl::Status SetCells(ObstacleId id, const CellPatch& patch);
  absl::Status RemoveObstacle(ObstacleId id);
  absl::Status PutFlock(Flock flock);
  absl::Status RemoveFlock(FlockId id);

  // Brings World::by_id and World::obstacles up to date.
  void Flush();
  // Only the part of that which indexes the obstacles.
  void FlushObstacles();

  // Call after a step, when nothing refers to the agents that went before it.
  void RecycleSlots();

  // A slot that stands for an agent which has gone since the last step.
  Slot SlotForDeparted(AgentId id);

  // Whether an agent has come, gone or changed its cell since the last call.
  bool TakeDisorder() { return std::exchange(disordered_, false); }
  // Whether an agent has been marked Motion::kPlaced since the last call.
  bool TakePlacements() { return std::exchange(placed_, false); }

  // Whether an active agent may have been marked Goal::kFresh since the last call.
  bool TakeFreshOrders() { return std::exchange(fresh_orders_, false); }

  // Where the active agents were that have been changed or removed since ForgetEdits. It lists only
  // so many.
  std::span<const Vec2> edits() const { return edits_; }
  bool has_unlisted_edits() const { return edits_.size() == kMostListedEdits; }
  void ForgetEdits() { edits_.clear(); }

  std::optional<Home> HomeOf(AgentId id) const;

  // Replaces the records of an agent whose census entry and cell stay the same.
  void Write(Home home, const Inputs& inputs);
  bool Has(AgentId id) const { return homes_.contains(id); }
  size_t agent_count() const { return homes_.size(); }
  std::shared_ptr<const Obstacle> FindObstacle(ObstacleId id) const;
  size_t edge_count() const { return edge_count_; }
  size_t edge_count(ObstacleId id) const;
  const Census& census() const { return census_; }

 private:
  static constexpr size_t kMostListedEdits = 2048;

  void NoteEdit(Row row);
  absl::Status CheckFlockExists(const Intent& intent) const;
  void MoveIn(Inputs inputs, bool active);
  void MoveOut(AgentId id, Home home);
  Slot TakeSlot(AgentId id, Row row);
  void MarkPlaced(Row row);
  absl::Status StoreObstacle(Obstacle obstacle, const Box& new_solid);
  void FlushResidents();
  FlockList& EditFlocks();

  // Calls `edit(goal, progress, drive)` for every agent, active or not.
  template <typename Edit>
  void EditGoals(const Edit& edit);

  World& world_;
  Census census_;
  absl::flat_hash_map<AgentId, Home> homes_;
  std::vector<AgentId> rehomed_;
  std::vector<Vec2> edits_;
  std::vector<Slot> free_slots_;
  std::vector<Slot> departed_slots_;
  std::vector<uint32_t> free_inactive_;
  ObstacleChanges obstacle_changes_;
  std::shared_ptr<FlockList> edited_flocks_;  // The world's list, while no State shares it.
  size_t edge_count_ = 0;
  bool disordered_ = false;
  bool placed_ = false;
  bool fresh_orders_ = false;
};

}  // namespace throng::internal
