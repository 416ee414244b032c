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
  // `same_version` says whether this simulation version made the snapshot.
  Restorer(WorldState& world, Editor& editor, const std::optional<Limits>& ceiling,
           bool same_version)
      : world_(world), editor_(editor), ceiling_(ceiling), same_version_(same_version) {}

  absl::Status Start(const WorldRecord& header);
  absl::Status Add(ObstacleRecord record);
  absl::Status Add(Flock flock) { return editor_.PutFlock(std::move(flock)); }
  absl::Status Add(const AgentRecord& record);
  absl::Status Finish(TailRecord tail);

 private:
  struct Link {
    Row row;
    AgentRef other;
  };

  absl::Status SetProgress(const AgentRecord& record);
  absl::Status SetCorridor(Row row, const Corridor& corridor);
  absl::Status SetRoutes(RoutesRecord record);
  absl::Status LinkAgents();
  std::optional<Slot> SlotOf(const AgentRef& ref);

  WorldState& world_;
  Editor& editor_;
  const std::optional<Limits> ceiling_;
  const bool same_version_;
  Box new_solids_;
  std::vector<Link> constraints_;
  std::vector<Link> partners_;
};

}  // namespace throng::internal
