#include "storage/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "storage/playback.h"
#include "storage/side_file.h"
#include "system/log.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::server {
namespace {

namespace fs = std::filesystem;

constexpr char kExtension[] = ".throng";

absl::Status MakeFolder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return error ? absl::FailedPreconditionError(
                     absl::StrCat("cannot make ", folder, ": ", error.message()))
               : absl::OkStatus();
}

template <typename T>
absl::StatusOr<T> InFile(const std::string& path, absl::StatusOr<T> result) {
  if (!result.ok()) return proto::At(path, result.status());
  return result;
}

absl::StatusOr<Store::Recovered> RecoverFile(const std::string& path,
                                             const Environment& environment) {
  THRONG_RETURN_IF_ERROR(CheckWriteAheadLog(path));
  const absl::StatusOr<WorldFile> file = WorldFile::Read(path);
  THRONG_RETURN_IF_ERROR(file.status());
  THRONG_RETURN_IF_ERROR(file->Verify());
  absl::StatusOr<v1::WorldHead> head = file->Head();
  THRONG_RETURN_IF_ERROR(head.status());
  const absl::StatusOr<std::vector<Mark>> marks = file->Marks();
  THRONG_RETURN_IF_ERROR(marks.status());
  const Mark& newest = marks->back();
  absl::StatusOr<Playback> played =
      Play(*file, newest, std::nullopt, environment, [](const State&) { return absl::OkStatus(); });
  if (absl::IsAborted(played.status())) return absl::DataLossError(played.status().message());
  THRONG_RETURN_IF_ERROR(played.status());
  if (newest.simulation_version != kSimulationVersion && newest.tick < head->tick()) {
    LogWarning(absl::StrFormat(
        "%s is of simulation version %d, and this is %d: its last %d batches were applied at their "
        "ticks, but agents may have moved otherwise since tick %d",
        path, newest.simulation_version, kSimulationVersion,
        head->batch_count() - newest.batch_count, newest.tick));
    head->set_closed(false);
  }
  return Store::Recovered{std::move(played->world), *std::move(head)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::string& folder,
                                                   const Retention& retention, int threads) {
  THRONG_RETURN_IF_ERROR(MakeFolder(folder));
  const std::string path = folder + "/lock";
  const int lock = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (lock < 0) return proto::FileError("write", path);
  // They give way only to their own world's steps, so half the cores are left to the others'.
  const int packers = std::max(threads / 2, 1);
  std::unique_ptr<Store> store(new Store(folder, lock, retention, packers));
  if (flock(lock, LOCK_EX | LOCK_NB) == 0) return store;
  if (errno != EWOULDBLOCK) return proto::FileError("lock", path);
  return absl::FailedPreconditionError(
      absl::StrCat("another server is using the data directory ", folder));
}

Store::~Store() { close(lock_); }

std::string Store::PathOf(const std::string& name) const {
  return absl::StrCat(folder_, "/", name, kExtension);
}

absl::StatusOr<std::vector<std::string>> Store::Names() const {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == kExtension) names.push_back(file->path().stem());
    // A world that a crash kept from being made.
    if (file->path().native().ends_with(absl::StrCat(kExtension, ".new")))
      RemoveWorldFile(file->path()).IgnoreError();
  }
  if (error)
    return absl::FailedPreconditionError(
        absl::StrCat("cannot list ", folder_, ": ", error.message()));
  std::sort(names.begin(), names.end());
  return names;
}

absl::StatusOr<Store::Recovered> Store::Recover(const std::string& name,
                                                const Environment& environment) const {
  return InFile(PathOf(name), RecoverFile(PathOf(name), environment));
}

absl::Status Store::Create(const std::string& name, const v1::WorldHead& head,
                           const absl::StatusOr<std::string>& snapshot) {
  const absl::StatusOr<PackedCheckpoint> first = PackedCheckpoint::Of({head.tick()}, snapshot);
  THRONG_RETURN_IF_ERROR(first.status());
  v1::WorldHead fresh = head;
  fresh.clear_batch_count();
  return proto::At(PathOf(name), WorldFile::Create(PathOf(name), fresh, *first));
}

absl::StatusOr<std::shared_ptr<Journal>> Store::Start(const std::string& name,
                                                      const v1::WorldHead& head,
                                                      const WorldInstance& world) {
  const auto start = [&]() -> absl::StatusOr<std::shared_ptr<Journal>> {
    absl::StatusOr<WorldFile> file = WorldFile::Write(PathOf(name));
    THRONG_RETURN_IF_ERROR(file.status());
    const absl::StatusOr<v1::WorldHead> stored = file->Head();
    THRONG_RETURN_IF_ERROR(stored.status());
    const absl::StatusOr<std::vector<Mark>> marks = file->Marks();
    THRONG_RETURN_IF_ERROR(marks.status());
    Mark newest = marks->back();
    v1::WorldHead running;
    running.set_epoch(head.epoch());
    running.set_tick(stored->tick());
    running.set_batch_count(stored->batch_count());
    running.set_paused(head.paused());
    THRONG_RETURN_IF_ERROR(file->Commit(running, {}, {{running.tick(), world.state().Hash()}}));
    if (newest.simulation_version != kSimulationVersion) {
      // What follows can be checked only from a checkpoint of this version.
      newest = {running.tick(), running.batch_count()};
      const auto packed = PackedCheckpoint::Of(newest, world.Save().Encode());
      THRONG_RETURN_IF_ERROR(packed.status());
      THRONG_RETURN_IF_ERROR(
          file->AddCheckpoint(*packed, /*keep_from=*/0, world.config().record()));
    }
    // Even without its side file, the file must now say that later ticks may have been published.
    THRONG_RETURN_IF_ERROR(file->Settle());
    return std::make_shared<Journal>(name, *std::move(file), running, newest.tick, world.config(),
                                     retention_, pool_);
  };
  return InFile(PathOf(name), start());
}

absl::Status Store::SetTransfer(const std::string& name, const v1::Transfer& transfer) {
  absl::StatusOr<WorldFile> file = WorldFile::Write(PathOf(name));
  absl::StatusOr<v1::WorldHead> head = file.ok() ? file->Head() : file.status();
  THRONG_RETURN_IF_ERROR(proto::At(PathOf(name), head.status()));
  *head->mutable_transfer() = transfer;
  THRONG_RETURN_IF_ERROR(proto::At(PathOf(name), file->Commit(*head, {}, {})));
  file->Consolidate().IgnoreError();
  return absl::OkStatus();
}

absl::Status Store::Remove(const std::string& name) { return RemoveWorldFile(PathOf(name)); }

absl::Status Store::Archive(const v1::World& world) {
  const std::string& name = world.name();
  {
    absl::StatusOr<WorldFile> file = WorldFile::Write(PathOf(name));
    THRONG_RETURN_IF_ERROR(
        proto::At(PathOf(name), file.ok() ? file->Consolidate() : file.status()));
  }
  const std::string recordings = folder_ + "/recordings";
  THRONG_RETURN_IF_ERROR(MakeFolder(recordings));
  const std::string path =
      absl::StrCat(recordings, "/", name, "-", world.epoch(), "-", world.tick(), kExtension);
  THRONG_RETURN_IF_ERROR(RenameDurably(PathOf(name), path));
  LogInfo(absl::StrFormat("world %s is recorded in %s", name, path));
  return absl::OkStatus();
}

}  // namespace throng::server
