#include "world/batch.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

constexpr size_t kLongestClientId = 128;

// What keeping a batch takes besides its own bytes, a caller who waits for it included.
constexpr size_t kBatchOverhead = 256;

absl::Status CheckHeader(const v1::CommandBatch& batch) {
  if (batch.client_id().size() > kLongestClientId) {
    return absl::InvalidArgumentError(
        absl::StrFormat("client_id has %d bytes, but may have at most %d", batch.client_id().size(),
                        kLongestClientId));
  }
  if (batch.client_id().empty() != (batch.sequence() == 0)) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "client_id is %s and sequence is %d, but either both or neither must be set",
        proto::Quoted(batch.client_id()), batch.sequence()));
  }
  if (batch.has_cancel() && batch.has_tick())
    return absl::InvalidArgumentError("cancel and tick are both set, but at most one may be");
  if (batch.has_travel() && (!batch.commands().empty() || batch.has_tick() || batch.has_cancel()))
    return absl::InvalidArgumentError("travel is set, so commands, tick and cancel must not be");
  return absl::OkStatus();
}

absl::StatusOr<Batch> DecodeCounted(v1::CommandBatch message, size_t count) {
  absl::StatusOr<std::vector<Command>> commands = DecodeCommands(message.commands());
  if (!commands.ok()) return commands.status();
  std::shared_ptr<const TargetSight> target_sight;
  if (message.has_target_sight()) {
    absl::StatusOr<TargetSight> sight = TargetSight::For(message.target_sight());
    if (!sight.ok()) return proto::At("target_sight", sight.status());
    target_sight = std::make_shared<const TargetSight>(*std::move(sight));
  }
  PackedBatch packed{std::make_shared<std::string>(message.SerializeAsString()),
                     std::max<size_t>(count, 1)};
  // Clearing them would keep their memory.
  CommandMessages().Swap(message.mutable_commands());
  return Batch{std::move(message), *std::move(commands), std::move(packed),
               std::move(target_sight)};
}

}  // namespace

absl::Status QueueSize::CheckRoom(const QueueSize& more, const char* what,
                                  const ServerLimits& limits) const {
  const QueueSize all{commands + more.commands, bytes + more.bytes};
  if (all.commands > limits.max_queued_commands) {
    return CheckLimit(absl::StrCat("the number of ", what).c_str(), all.commands,
                      "max_queued_commands", limits.max_queued_commands);
  }
  if (all.bytes <= limits.max_queued_bytes) return absl::OkStatus();
  return CheckLimit(absl::StrCat("the bytes of ", what).c_str(), all.bytes, "max_queued_bytes",
                    limits.max_queued_bytes);
}

v1::CommandBatch PackedBatch::Unpack() const {
  v1::CommandBatch batch;
  static_cast<void>(batch.ParseFromString(*wire));
  return batch;
}

QueueSize PackedBatch::size() const { return {commands, wire->size() + kBatchOverhead}; }

absl::StatusOr<Batch> Batch::Decode(v1::CommandBatch message, const ServerLimits& limits) {
  const size_t count = CommandCount(message.commands());
  THRONG_RETURN_IF_ERROR(
      CheckLimit("the number of commands", count, "max_batch_commands", limits.max_batch_commands));
  THRONG_RETURN_IF_ERROR(CheckHeader(message));
  return DecodeCounted(std::move(message), count);
}

absl::StatusOr<Batch> Batch::DecodeStored(v1::CommandBatch message) {
  const size_t count = CommandCount(message.commands());
  return DecodeCounted(std::move(message), count);
}

}  // namespace throng::server
