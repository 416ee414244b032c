#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "flock/behaviors.h"
#include "throng/internal/mutex.h"

namespace throng {
namespace {

struct Registry {
  Registry() {
    for (const BehaviorKind& kind : internal::BuiltInBehaviors()) kinds[kind.name] = kind;
  }

  internal::Mutex mutex;
  std::map<std::string, BehaviorKind> kinds ABSL_GUARDED_BY(mutex);
};

// Never destroyed, since a simulation may outlive any other static.
Registry& TheRegistry() {
  static auto* const registry = new Registry;
  return *registry;
}

}  // namespace

absl::Status RegisterBehavior(BehaviorKind kind) {
  if (kind.steer == nullptr ||
      (kind.close_radius && *kind.close_radius >= kind.parameters.size())) {
    return absl::InvalidArgumentError(absl::StrCat(
        kind.name, " needs a steer function, and a close_radius among its parameters"));
  }
  Registry& registry = TheRegistry();
  const internal::MutexLock lock(registry.mutex);
  const std::string name = kind.name;
  if (name != internal::kComposite && registry.kinds.try_emplace(name, std::move(kind)).second) {
    return absl::OkStatus();
  }
  return absl::AlreadyExistsError(absl::StrCat("there is already a behaviour named ", name));
}

const BehaviorKind* internal::FindBehavior(const std::string& name) {
  Registry& registry = TheRegistry();
  const internal::MutexLock lock(registry.mutex);
  const auto found = registry.kinds.find(name);
  return found != registry.kinds.end() ? &found->second : nullptr;
}

}  // namespace throng
