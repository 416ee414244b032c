#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "host/runner.h"
#include "storage/store.h"
#include "system/mutex.h"
#include "throng/v1/move_service.pb.h"

namespace throng::server {

// The worlds of a server, by name, from when they are made or recovered until they are deleted or
// moved away. Any thread may call it.
class Registry {
 public:
  // What has a name: a world that runs, one that is stopped for a move, a file that was refused, or
  // a world that broke down.
  struct Entry {
    v1::World Describe() const;

    std::shared_ptr<Runner> runner;
    // The rest is for one that does not run.
    absl::Status refusal;
    v1::World description;
    std::shared_ptr<const v1::Handover> handover;  // Set if it is being moved.
    std::optional<Time> retry_at;                  // When to try its file again.
    bool broke_down = false;
  };

  // Without a store, worlds are only in memory. It refuses every call until Recover.
  Registry(Environment environment, Store* store, Clock& clock, ThreadPool& pool)
      : environment_(std::move(environment)), store_(store), clock_(clock), pool_(pool) {}

  // Starts the stored worlds. One whose file is refused keeps its name, and answers with the
  // reason.
  absl::Status Recover();

  // Frees the worlds that have broken down, and starts from their files those that may run now,
  // such as one that was refused while the disk was full. Deletes those that are idle.
  // Call it every so often.
  void Tend();

  // Whether Add would succeed now, so that a large upload can be refused before it is read.
  absl::Status CanAdd(const std::string& name) const;

  // Starts the world, and describes it as it was before its first tick.
  absl::StatusOr<v1::World> Add(const std::string& name, WorldInstance world, bool paused);

  // As in WorldService.
  absl::StatusOr<v1::World> Clone(const v1::CloneWorldRequest& request);

  absl::StatusOr<std::shared_ptr<Runner>> Find(const std::string& name) const;
  absl::StatusOr<Entry> Lookup(const std::string& name) const;

  // Up to `count` that are `wanted`, from the name `first` on.
  absl::StatusOr<std::vector<Entry>> List(
      const std::string& first, size_t count,
      const std::function<bool(const std::string&)>& wanted) const;

  // Says where it ended.
  absl::StatusOr<v1::World> Remove(const std::string& name, bool only_if_idle = false);

  // As in MoveService.
  absl::StatusOr<v1::World> BeginMove(const std::string& name, const std::string& destination);
  absl::StatusOr<v1::World> ImportMove(const std::string& name, v1::Handover handover);
  absl::Status AdvanceMove(const v1::AdvanceMoveRequest& request);

  // Stops and stores every world, and refuses all further calls. It fails if one could not be
  // stored.
  absl::Status Close();

  bool has_store() const { return store_ != nullptr; }
  const Environment& environment() const { return environment_; }

 private:
  // Makes one caller at a time the only one to change what a name is, without holding the lock
  // through its work on the disk.
  class Claim {
   public:
    Claim(Registry& registry, std::string name);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    Registry& registry_;
    const std::string name_;
  };

  // `earlier` is null on the first try.
  void RecoverOrRefuse(const std::string& name, const Entry* earlier);
  absl::Status RecoverOne(const std::string& name, bool is_retry);
  void RemoveIdle();
  void ShareRecoveredMap(WorldInstance& world);
  void Retire(const std::string& name, Runner& broken);
  void Refuse(const std::string& name, const absl::Status& why);
  static Entry Refused(const std::string& name, const absl::Status& why);
  absl::Status Reserve(const std::string& name, const WorldInstance& world);
  absl::Status CanAddLocked(const std::string& name) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Set(const std::string& name, Entry entry);

  absl::StatusOr<std::shared_ptr<Feed>> FeedFor(const WorldInstance& world,
                                                const v1::WorldHead& head) const;
  absl::StatusOr<std::shared_ptr<Runner>> Start(const std::string& name, WorldInstance world,
                                                const v1::WorldHead& head, bool crashed = false);
  absl::StatusOr<v1::Handover> StopAndStore(Runner& runner, const absl::Status& reason,
                                            const v1::Transfer* transfer);
  absl::Status Discard(const v1::World& world, bool keep_recording);
  v1::World Park(const std::string& name, v1::World description, v1::Handover handover);

  const Environment environment_;
  Store* const store_;
  Clock& clock_;
  ThreadPool& pool_;

  // During Recover, a state with each map so far, by its count of obstacles and triangles.
  std::map<size_t, std::vector<State>> recovered_maps_;

  mutable Mutex mutex_;
  std::condition_variable released_;
  std::map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> claimed_ ABSL_GUARDED_BY(mutex_);
  std::set<std::string> reserved_
      ABSL_GUARDED_BY(mutex_);  // Being made, and so counted against the limit.
  absl::Status closed_ ABSL_GUARDED_BY(mutex_) =
      absl::UnavailableError("the server is recovering its worlds");
};

}  // namespace throng::server
