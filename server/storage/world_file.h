#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "storage/database.h"
#include "world/world_instance.h"

namespace throng::server {

// Where a checkpoint lies in a world's history.
struct Mark {
  // Whether this program would get from an earlier checkpoint to the very bits of this one.
  bool FollowsExactlyFrom(const Mark& earlier) const {
    return simulation_version == kSimulationVersion &&
           earlier.simulation_version == kSimulationVersion;
  }

  uint64_t tick = 0;
  uint64_t batch_count = 0;  // It includes this many.
  uint64_t simulation_version = kSimulationVersion;
  uint64_t id = 0;  // Given by the file.
};

struct PackedCheckpoint {
  static absl::StatusOr<PackedCheckpoint> Of(Mark mark, const absl::StatusOr<std::string>& snapshot,
                                             const GiveWay& give_way = {});

  Mark mark;
  std::string bytes;
};

// A batch that a world took.
struct LoggedBatch {
  uint64_t number;  // From 1.
  uint64_t tick;
  std::shared_ptr<const std::string> wire;  // A v1::CommandBatch.
};

using Hashes = std::map<uint64_t, uint64_t>;  // By tick.

// The tables of one world's file, as docs/formats.md lays them out. SQLite does not notice changed
// bytes, so each row has a checksum.
class WorldFile {
 public:
  // Changes nothing, and sees one moment of the file even if a server is writing it.
  static absl::StatusOr<WorldFile> Read(const std::string& path);
  static absl::StatusOr<WorldFile> Write(const std::string& path);

  // The file appears whole or not at all.
  static absl::Status Create(const std::string& path, const v1::WorldHead& head,
                             const PackedCheckpoint& first);

  // Reads every page and row.
  absl::Status Verify() const;

  absl::StatusOr<v1::WorldHead> Head() const;
  // Oldest first, and at least one.
  absl::StatusOr<std::vector<Mark>> Marks() const;
  absl::StatusOr<std::string> Snapshot(const Mark& mark) const;
  // Those numbered after `after`, up to `last`. It fails if one is missing.
  absl::Status ForEachBatch(
      uint64_t after, uint64_t last,
      absl::FunctionRef<absl::Status(uint64_t number, uint64_t tick, v1::CommandBatch)> visit)
      const;
  absl::StatusOr<Hashes> HashesFrom(uint64_t tick) const;

  // Each of these is on disk when it returns.
  absl::Status Commit(const v1::WorldHead& head, std::span<const LoggedBatch> batches,
                      const Hashes& hashes);
  // Also drops what is not needed to replay from `keep_from`. A recording drops only checkpoints,
  // and keeps those that a replay cannot get to from the one before.
  absl::Status AddCheckpoint(const PackedCheckpoint& checkpoint, uint64_t keep_from,
                             bool recording);

  // Copies what has been committed into the file itself.
  absl::Status Settle();
  // Folds SQLite's side files in for good, so that the file can be copied alone.
  absl::Status Consolidate();

 private:
  explicit WorldFile(Database database) : database_(std::move(database)) {}

  absl::Status PutHead(const v1::WorldHead& head);
  absl::Status PutCheckpoint(const PackedCheckpoint& checkpoint);
  absl::Status WithPacked(const Mark& mark,
                          absl::FunctionRef<absl::Status(std::string_view)> use) const;

  Database database_;
};

// Deletes the file at `path`, if there is one, and SQLite's side files.
absl::Status RemoveWorldFile(const std::string& path);

// Never replaces a file, and is on disk when it returns.
absl::Status RenameDurably(const std::string& from, const std::string& to);

}  // namespace throng::server
