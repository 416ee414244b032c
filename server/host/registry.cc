#include "host/registry.h"

#include "host/await.h"
#include "host/world_name.h"
#include "system/log.h"
#include "system/random_id.h"
#include "throng/proto/errors.h"

namespace throng::server {

Registry::Claim::Claim(Registry& registry, std::string name)
    : registry_(registry), name_(std::move(name)) {
  MutexLock lock(registry_.mutex_);
  while (!registry_.claimed_.insert(name_).second) registry_.released_.wait(lock);
}

Registry::Claim::~Claim() {
  const MutexLock lock(registry_.mutex_);
  registry_.claimed_.erase(name_);
  registry_.reserved_.erase(name_);
  registry_.released_.notify_all();
}

v1::World Registry::Entry::Describe() const {
  return runner != nullptr ? runner->Describe(*runner->feed()->Latest()) : description;
}

absl::Status Registry::CanAdd(const std::string& name) const {
  const MutexLock lock(mutex_);
  return CanAddLocked(name);
}

absl::Status Registry::CanAddLocked(const std::string& name) const {
  THRONG_RETURN_IF_ERROR(closed_);
  THRONG_RETURN_IF_ERROR(CheckWorldName(name));
  if (const auto taken = entries_.find(name); taken != entries_.end()) {
    const absl::Status& refusal = taken->second.refusal;
    return absl::AlreadyExistsError(absl::StrCat("world is ", proto::Quoted(name),
                                                 ", but that name is taken",
                                                 refusal.ok() ? "" : ": ", refusal.message()));
  }
  return CheckLimit("the number of worlds", entries_.size() + reserved_.size() + 1, "max_worlds",
                    environment_.limits.max_worlds);
}

absl::Status Registry::Reserve(const std::string& name, const WorldInstance& world) {
  if (store_ == nullptr && world.config().record()) {
    return absl::FailedPreconditionError("record is set, but the server has no --data-dir");
  }
  const MutexLock lock(mutex_);
  THRONG_RETURN_IF_ERROR(CanAddLocked(name));
  reserved_.insert(name);
  return absl::OkStatus();
}

void Registry::Set(const std::string& name, Entry entry) {
  const MutexLock lock(mutex_);
  std::swap(entries_[name], entry);
  reserved_.erase(name);
}

absl::StatusOr<v1::World> Registry::Add(const std::string& name, WorldInstance world, bool paused) {
  const Claim claim(*this, name);
  THRONG_RETURN_IF_ERROR(Reserve(name, world));
  const Publication first{world.timeline()};
  v1::WorldHead head;
  head.set_epoch(RandomId());
  head.set_tick(first.state().tick());
  head.set_paused(paused);
  if (store_ != nullptr) THRONG_RETURN_IF_ERROR(store_->Create(name, head, world.Save().Encode()));
  const absl::StatusOr<std::shared_ptr<Runner>> runner = Start(name, std::move(world), head);
  if (!runner.ok() && store_ != nullptr) store_->Remove(name).IgnoreError();
  THRONG_RETURN_IF_ERROR(runner.status());
  LogInfo(absl::StrFormat("world %s made at tick %d with %d agents", name, head.tick(),
                          first.state().agent_count()));
  return (*runner)->Describe(first);
}

absl::StatusOr<std::shared_ptr<Feed>> Registry::FeedFor(const WorldInstance& world,
                                                        const v1::WorldHead& head) const {
  auto feed =
      std::make_shared<Feed>(head.epoch(), Publication{world.timeline()}, environment_.limits);
  if (head.has_history()) THRONG_RETURN_IF_ERROR(feed->RestoreHistory(head.history()));
  return feed;
}

absl::StatusOr<std::shared_ptr<Runner>> Registry::Start(const std::string& name,
                                                        WorldInstance world,
                                                        const v1::WorldHead& head, bool crashed) {
  const absl::StatusOr<std::shared_ptr<Feed>> feed = FeedFor(world, head);
  THRONG_RETURN_IF_ERROR(feed.status());
  const absl::StatusOr<std::shared_ptr<Journal>> journal =
      store_ != nullptr ? store_->Start(name, head, world) : std::shared_ptr<Journal>();
  THRONG_RETURN_IF_ERROR(journal.status());
  const auto runner = std::make_shared<Runner>(name, std::move(world), head.paused(), *feed,
                                               *journal, environment_.limits, clock_, pool_);
  // The tick that applied its last batches may be lost, and their senders were told of it.
  if (crashed) {
    THRONG_RETURN_IF_ERROR(
        Await<Runner::Published>([&](auto reply) { runner->TickIfPending(reply); }).status());
  }
  Set(name, {runner});
  return runner;
}

absl::StatusOr<Registry::Entry> Registry::Lookup(const std::string& name) const {
  const MutexLock lock(mutex_);
  THRONG_RETURN_IF_ERROR(closed_);
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  THRONG_RETURN_IF_ERROR(CheckWorldName(name));
  return absl::NotFoundError(
      absl::StrCat("world is ", proto::Quoted(name), ", but there is no such world"));
}

absl::StatusOr<std::shared_ptr<Runner>> Registry::Find(const std::string& name) const {
  const absl::StatusOr<Entry> entry = Lookup(name);
  THRONG_RETURN_IF_ERROR(entry.status());
  THRONG_RETURN_IF_ERROR(entry->refusal);
  return entry->runner;
}

absl::StatusOr<std::vector<Registry::Entry>> Registry::List(
    const std::string& first, size_t count,
    const std::function<bool(const std::string&)>& wanted) const {
  const MutexLock lock(mutex_);
  THRONG_RETURN_IF_ERROR(closed_);
  std::vector<Entry> found;
  for (auto it = entries_.lower_bound(first); it != entries_.end() && found.size() < count; ++it) {
    if (wanted(it->first)) found.push_back(it->second);
  }
  return found;
}

absl::StatusOr<v1::Handover> Registry::StopAndStore(Runner& runner, const absl::Status& reason,
                                                    const v1::Transfer* transfer) {
  const std::shared_ptr<Journal> journal = runner.journal();
  runner.Stop(reason);
  THRONG_RETURN_IF_ERROR(runner.failure());
  v1::Handover handover;
  if (journal == nullptr && transfer == nullptr) return handover;
  *handover.mutable_head() = runner.LastHead();
  if (transfer != nullptr) *handover.mutable_head()->mutable_transfer() = *transfer;
  const Checkpoint last = runner.LastCheckpoint();
  absl::StatusOr<std::string> snapshot = last.Encode();
  if (journal != nullptr)
    THRONG_RETURN_IF_ERROR(journal->Close(handover.head(), last.state, snapshot));
  THRONG_RETURN_IF_ERROR(snapshot.status());
  handover.set_snapshot(*std::move(snapshot));
  return handover;
}

absl::StatusOr<v1::World> Registry::Remove(const std::string& name, bool only_if_idle) {
  const Claim claim(*this, name);
  // One with a file comes back from it, and can be deleted then.
  if (const auto entry = Lookup(name); entry.ok() && entry->broke_down && store_ == nullptr) {
    THRONG_RETURN_IF_ERROR(Discard(entry->description, /*keep_recording=*/false));
    return entry->description;
  }
  const absl::StatusOr<std::shared_ptr<Runner>> runner = Find(name);
  THRONG_RETURN_IF_ERROR(runner.status());
  const char* how = only_if_idle ? "deleted, since it was idle" : "deleted";
  const absl::Status deleted =
      absl::NotFoundError(absl::StrCat("world ", proto::Quoted(name), " was ", how));
  THRONG_RETURN_IF_ERROR((*runner)->Seal(deleted, only_if_idle));
  const bool recorded = (*runner)->config().record();
  if (!recorded) {
    (*runner)->Stop(deleted);
  } else if (const absl::Status status = StopAndStore(**runner, deleted, nullptr).status();
             !status.ok()) {
    LogError(
        absl::StrFormat("the recording of world %s lacks its end: %s", name, status.message()));
  }
  const v1::World last = Entry{*runner}.Describe();
  if (const absl::Status status = Discard(last, recorded); !status.ok()) {
    Refuse(name, status);
    return status;
  }
  LogInfo(absl::StrFormat("world %s %s", name, how));
  return last;
}

absl::Status Registry::Discard(const v1::World& world, bool keep_recording) {
  if (store_ != nullptr)
    THRONG_RETURN_IF_ERROR(keep_recording ? store_->Archive(world) : store_->Remove(world.name()));
  const MutexLock lock(mutex_);
  entries_.erase(world.name());
  return absl::OkStatus();
}

absl::Status Registry::Close() {
  const absl::Status reason = absl::UnavailableError("the server is shutting down");
  MutexLock lock(mutex_);
  closed_ = reason;
  while (!claimed_.empty()) released_.wait(lock);
  const auto entries = std::exchange(entries_, {});
  lock.Unlock();
  absl::Status all;
  for (const auto& [name, entry] : entries) {
    if (entry.runner == nullptr) continue;
    const absl::Status status = proto::At("world " + name + " could not be stored",
                                          StopAndStore(*entry.runner, reason, nullptr).status());
    if (!status.ok()) LogError(std::string(status.message()));
    all.Update(status);
  }
  return all;
}

}  // namespace throng::server
