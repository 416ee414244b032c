// How stored worlds start, and what becomes of those that cannot start or that break down.

#include <algorithm>

#include "host/registry.h"
#include "host/world_name.h"
#include "system/guarded.h"
#include "system/log.h"
#include "system/random_id.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// A refused file is tried again after this long, or this many times as long as the last try took.
constexpr std::chrono::seconds kShortestRetry{1};
constexpr int kRetryPatience = 20;

}  // namespace

absl::Status Registry::Recover() {
  const absl::StatusOr<std::vector<std::string>> names =
      store_ != nullptr ? store_->Names() : std::vector<std::string>();
  THRONG_RETURN_IF_ERROR(names.status());
  for (const std::string& name : *names) {
    if (const absl::Status status = CheckWorldName(name); !status.ok()) {
      LogError(absl::StrCat("a file in the data directory is left alone: ", status.message()));
    } else {
      RecoverOrRefuse(name, nullptr);
    }
  }
  recovered_maps_.clear();
  const MutexLock lock(mutex_);
  closed_ = absl::OkStatus();
  return absl::OkStatus();
}

void Registry::Tend() {
  RemoveIdle();
  const auto needs_care = [](const Entry& entry) {
    return entry.runner != nullptr ? !entry.runner->failure().ok()
                                   : entry.retry_at && *entry.retry_at <= RealTime();
  };
  std::vector<std::string> names;
  {
    const MutexLock lock(mutex_);
    for (const auto& [name, entry] : entries_) {
      if (needs_care(entry)) names.push_back(name);
    }
  }
  for (const std::string& name : names) {
    const Claim claim(*this, name);
    const absl::StatusOr<Entry> entry = Lookup(name);
    if (!entry.ok() || !needs_care(*entry)) continue;
    entry->runner != nullptr ? Retire(name, *entry->runner) : RecoverOrRefuse(name, &*entry);
  }
}

void Registry::Retire(const std::string& name, Runner& broken) {
  broken.Stop(broken.failure());
  Entry entry = Refused(name, broken.failure());
  entry.broke_down = true;
  if (store_ != nullptr) {
    entry.refusal = absl::UnavailableError(entry.refusal.message());
    entry.retry_at = RealTime() + kShortestRetry;
  }
  LogError(std::string(entry.refusal.message()));
  Set(name, std::move(entry));
}

void Registry::RecoverOrRefuse(const std::string& name, const Entry* earlier) {
  const Time start = RealTime();
  const absl::Status why = Guarded([&] { return RecoverOne(name, earlier != nullptr); });
  if (why.ok()) return;
  Entry entry = Refused(name, why);
  if (!absl::IsDataLoss(why))
    entry.retry_at =
        RealTime() + std::max<Duration>(kShortestRetry, kRetryPatience * (RealTime() - start));
  // Its clients should go on trying.
  entry.broke_down = earlier != nullptr && earlier->broke_down && entry.retry_at;
  if (entry.broke_down) entry.refusal = absl::UnavailableError(entry.refusal.message());
  if (earlier == nullptr || entry.refusal != earlier->refusal)
    LogError(std::string(entry.refusal.message()));
  Set(name, std::move(entry));
}

absl::Status Registry::RecoverOne(const std::string& name, bool is_retry) {
  absl::StatusOr<Store::Recovered> recovered = store_->Recover(name, environment_);
  THRONG_RETURN_IF_ERROR(recovered.status());
  WorldInstance& world = recovered->world;
  v1::WorldHead& head = recovered->head;
  if (!head.closed()) {
    // Clients may have seen ticks that are now lost.
    head.set_epoch(RandomId());
    head.clear_history();
  }
  const std::string message = absl::StrFormat(
      "world %s recovered at tick %d with %d agents, %s", name, head.tick(),
      world.state().agent_count(), head.closed() ? "as it stopped" : "under a new epoch");
  // A retry may fail to write, as all before it did.
  if (!is_retry) LogInfo(message);
  if (!head.has_transfer()) {
    if (!is_retry) ShareRecoveredMap(world);
    THRONG_RETURN_IF_ERROR(Start(name, std::move(world), head, !head.closed()).status());
  } else {
    absl::StatusOr<std::string> snapshot = world.Save().Encode();
    THRONG_RETURN_IF_ERROR(snapshot.status());
    v1::Handover handover;
    *handover.mutable_head() = head;
    handover.set_snapshot(*std::move(snapshot));
    Park(name, Describe(name, head.epoch(), world.config(), world.state()), std::move(handover));
  }
  if (is_retry) LogInfo(message);
  return absl::OkStatus();
}

void Registry::Refuse(const std::string& name, const absl::Status& why) {
  Entry entry = Refused(name, why);
  LogError(std::string(entry.refusal.message()));
  Set(name, std::move(entry));
}

Registry::Entry Registry::Refused(const std::string& name, const absl::Status& why) {
  Entry entry;
  entry.refusal =
      absl::Status(absl::IsDataLoss(why) ? why.code() : absl::StatusCode::kFailedPrecondition,
                   absl::StrCat("world ", name, " is not running: ", why.message()));
  entry.description.set_name(name);
  entry.description.set_failure(std::string(why.message()));
  return entry;
}

}  // namespace throng::server
