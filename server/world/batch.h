#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "world/command.h"
#include "world/limits.h"
#include "world/target_sight.h"

namespace throng::server {

// What a queue of batches holds.
struct QueueSize {
  // Whether `more` fits. Errors call the queue `what`.
  absl::Status CheckRoom(const QueueSize& more, const char* what, const ServerLimits& limits) const;

  void operator+=(const QueueSize& more) { *this = {commands + more.commands, bytes + more.bytes}; }
  void operator-=(const QueueSize& less) { *this = {commands - less.commands, bytes - less.bytes}; }

  size_t commands = 0;
  size_t bytes = 0;
};

// A batch as it came over the wire, which is how queues and files keep it. Decoded, it takes many
// times the memory.
struct PackedBatch {
  v1::CommandBatch Unpack() const;
  QueueSize size() const;

  std::shared_ptr<const std::string> wire;
  size_t commands;  // By CommandCount, but at least 1, since an empty batch is kept like any other.
};

// A batch that has passed every check that needs no world. It is decoded on the thread that
// received it, so that a world's thread only applies it.
struct Batch {
  // For one from a client.
  static absl::StatusOr<Batch> Decode(v1::CommandBatch message, const ServerLimits& limits);
  // For one that a world has taken before, whatever the limits now are.
  static absl::StatusOr<Batch> DecodeStored(v1::CommandBatch message);

  v1::CommandBatch header;  // All but the commands.
  std::vector<Command> commands;
  PackedBatch packed;
  std::shared_ptr<const TargetSight> target_sight;  // Null if the header has none.
};

}  // namespace throng::server
