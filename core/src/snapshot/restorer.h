#pragma once

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "snapshot/records.h"
#include "world/editor.h"

namespace throng::internal {

// Checks the records of a snapshot, and fills an empty world with them. Its calls come in this
// order.
class Restorer {
 public:
  Restorer(WorldState& world, Editor& editor, const std::optional<Limits>& ceiling)
      : world_(world), editor_(editor), ceiling_(ceiling) {}

  absl::Status Start(const WorldRecord& header);
  absl::Status Add(const GroundRecord& record);
  absl::Status Add(ObstacleRecord&& record);
  absl::Status Add(Area area) { return editor_.PutArea(std::move(area)); }
  absl::Status Add(const Link& link) { return editor_.PutLink(link); }
  absl::Status Add(Flock flock) { return editor_.PutFlock(std::move(flock)); }
  absl::Status Add(const RouteRecord& route);
  absl::Status Add(const AgentRecord& record);
  absl::Status Finish(TailRecord tail);

 private:
  struct Reference {
    Row row;
    AgentRef other;
  };

  absl::Status SetProgress(const AgentRecord& record);
  absl::Status SetUnit(const AgentRecord& record);
  absl::Status SetCorridor(Row row, const CorridorRecord& record);
  absl::Status SetFooting(const AgentRecord& record);
  absl::Status ResolveReferences();
  // Appends each agent's list to `pool`, and notes in `starts` where.
  absl::Status ResolveLists(std::span<const Reference> references, Feature feature,
                            Column<uint32_t>& starts, Column<Slot>& pool);
  std::optional<Slot> SlotOf(const AgentRef& ref);

  WorldState& world_;
  Editor& editor_;
  const std::optional<Limits> ceiling_;
  std::vector<Corridor> routes_;  // Where each is in the RoutePool.
  Box new_solids_;
  std::vector<Reference> constraints_;
  std::vector<Reference> partners_;
  std::vector<Reference> sensed_;
};

}  // namespace throng::internal
