#include "throng/space.h"

#include "absl/strings/str_format.h"
#include "route/path_finder.h"
#include "space/overlap.h"
#include "space/raycast.h"

namespace throng {
namespace {

absl::Status TooMuch(size_t max_work) {
  return absl::ResourceExhaustedError(
      absl::StrFormat("the query needs more than %d steps of work", max_work));
}

absl::StatusOr<Found> Within(size_t max_work, const Found& found) {
  if (found.work <= max_work) return found;
  return TooMuch(max_work);
}

}  // namespace

uint64_t Space::tick() const { return world_->tick; }

absl::StatusOr<Found> Space::Raycast(const Ray& ray, std::span<Hit> hits, size_t max_work) const {
  if (absl::Status status = Validate(ray); !status.ok()) return status;
  return Within(max_work, internal::Raycast(*world_, ray, hits, max_work));
}

absl::StatusOr<Path> Space::FindPath(const PathRequest& request, size_t max_work) const {
  if (absl::Status status = Validate(request); !status.ok()) return status;
  std::optional<Path> path = world_->paths->Find(world_->obstacles, request, max_work);
  if (!path) return TooMuch(max_work);
  return *std::move(path);
}

absl::StatusOr<Found> Space::Overlap(const Probe& probe, std::span<Hit> hits,
                                     size_t max_work) const {
  if (absl::Status status = Validate(probe.region); !status.ok()) return status;
  return Within(max_work, internal::Overlap(*world_, probe, hits, max_work));
}

}  // namespace throng
