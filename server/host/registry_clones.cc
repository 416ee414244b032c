// Instances: worlds that are cloned from a template, and deleted once they are idle.

#include "host/await.h"
#include "host/registry.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// Long enough for a party to load its level, or to come back after a broken connection.
constexpr double kDefaultIdleSeconds = 300;

}  // namespace

absl::StatusOr<v1::World> Registry::Clone(const v1::CloneWorldRequest& request) {
  const absl::StatusOr<std::shared_ptr<Runner>> original = Find(request.world());
  THRONG_RETURN_IF_ERROR(original.status());
  THRONG_RETURN_IF_ERROR(proto::At("the clone", CanAdd(request.name())));
  (*original)->NoteUse();
  const auto checkpoint = Await<Checkpoint>([&](auto reply) { (*original)->Save(reply); });
  THRONG_RETURN_IF_ERROR(checkpoint.status());
  absl::StatusOr<WorldInstance> clone = WorldInstance::Clone(
      *checkpoint,
      request.has_idle_timeout_seconds() ? request.idle_timeout_seconds() : kDefaultIdleSeconds,
      environment_);
  THRONG_RETURN_IF_ERROR(clone.status());
  return Add(request.name(), *std::move(clone), request.paused());
}

// Each file has its own copy of the map, so a restart would otherwise multiply the clones' memory.
void Registry::ShareRecoveredMap(WorldInstance& world) {
  // Comparing takes as long as a snapshot, so it is not done with every world of the same size.
  constexpr size_t kMostCandidates = 4;
  const State& state = world.state();
  const size_t parts = state.obstacles()->size() +
                       (state.ground() != nullptr ? state.ground()->triangles.size() : 0);
  if (parts == 0) return;
  std::vector<State>& candidates = recovered_maps_[parts];
  for (const State& other : candidates) {
    if (world.ShareMap(other)) return;
  }
  if (candidates.size() == kMostCandidates) candidates.erase(candidates.begin());
  candidates.push_back(state);
}

void Registry::RemoveIdle() {
  const auto entries = List("", SIZE_MAX, [](const std::string& /*name*/) { return true; });
  if (!entries.ok()) return;
  for (const Entry& entry : *entries) {
    // It stays if it is in use after all, and a failure to delete it is in the log.
    if (entry.runner != nullptr && entry.runner->LooksIdle())
      Remove(entry.runner->name(), /*only_if_idle=*/true).IgnoreError();
  }
}

}  // namespace throng::server
