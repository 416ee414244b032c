#include "fleet/move.h"

#include <optional>
#include <thread>

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::ctl {
namespace {

using Found = absl::StatusOr<std::optional<v1::World>>;

// GetWorld refuses a world that is being moved, but the list has it.
Found Find(const client::Client& server, const std::string& name) {
  v1::ListWorldsRequest request;
  request.set_page_token(name);
  request.set_page_size(1);
  const absl::StatusOr<v1::ListWorldsResponse> page = server.ListWorlds(request);
  THRONG_RETURN_IF_ERROR(proto::At(server.address(), page.status()));
  if (page->worlds().empty() || page->worlds(0).name() != name) return std::nullopt;
  if (page->worlds(0).server().empty()) return page->worlds(0);
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is a fleet's proxy, and a move needs the servers' own addresses: %s is on %s",
      server.address(), name, page->worlds(0).server()));
}

bool IsAt(const std::optional<v1::World>& world, v1::TransferStage stage) {
  return world && world->transfer().stage() == stage;
}

absl::Status Missing(const client::Client& server, const std::string& name) {
  return absl::NotFoundError(
      absl::StrFormat("%s has no world %s", server.address(), proto::Quoted(name)));
}

// A copy whose move the source has cancelled can never start. The source is asked last, so a move
// that someone else is making is never taken for one.
absl::Status DropStaleCopy(const client::Client& source, const client::Client& destination,
                           const std::string& name) {
  const Found copy = Find(destination, name);
  THRONG_RETURN_IF_ERROR(copy.status());
  if (!IsAt(*copy, v1::TRANSFER_STAGE_ARRIVING)) return absl::OkStatus();
  const Found original = Find(source, name);
  THRONG_RETURN_IF_ERROR(original.status());
  if (!original->has_value() || (*original)->has_transfer() || !(*original)->failure().empty())
    return absl::OkStatus();
  return destination.AdvanceMove(name, (*copy)->transfer().id(), v1::MOVE_STEP_CANCEL);
}

// What can be found wrong before the world is stopped.
absl::Status CheckDestination(const client::Client& source, const client::Client& destination,
                              const v1::World& world) {
  THRONG_RETURN_IF_ERROR(DropStaleCopy(source, destination, world.name()));
  const Found there = Find(destination, world.name());
  THRONG_RETURN_IF_ERROR(there.status());
  if (there->has_value()) {
    return absl::AlreadyExistsError(
        absl::StrFormat("%s already has a world %s", destination.address(), world.name()));
  }
  const absl::StatusOr<v1::GetServerInfoResponse> info = destination.GetServerInfo();
  THRONG_RETURN_IF_ERROR(info.status());
  if (!world.has_storage() || info->stores_worlds()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrFormat(
      "%s stores its worlds, but %s has no --data-dir", source.address(), destination.address()));
}

absl::Status Copy(const client::Client& source, const client::Client& destination,
                  const std::string& name) {
  const absl::StatusOr<std::string> bytes = source.ExportMove(name);
  THRONG_RETURN_IF_ERROR(proto::At(source.address(), bytes.status()));
  return proto::At(destination.address(), destination.ImportMove(name, *bytes).status());
}

absl::Status Finish(const client::Client& source, const client::Client& destination,
                    const v1::World& world, std::chrono::milliseconds linger) {
  const std::string& name = world.name();
  const uint64_t id = world.transfer().id();
  THRONG_RETURN_IF_ERROR(source.AdvanceMove(name, id, v1::MOVE_STEP_COMMIT));
  const Found there = Find(destination, name);
  THRONG_RETURN_IF_ERROR(there.status());
  if (!there->has_value()) {
    return proto::At("if it has since been deleted or moved on, use --forget",
                     Missing(destination, name));
  }
  if (IsAt(*there, v1::TRANSFER_STAGE_ARRIVING))
    THRONG_RETURN_IF_ERROR(destination.AdvanceMove(name, id, v1::MOVE_STEP_START));
  if (!(*there)->failure().empty()) return absl::FailedPreconditionError((*there)->failure());
  std::this_thread::sleep_for(linger);
  return source.AdvanceMove(name, id, v1::MOVE_STEP_FORGET);
}

}  // namespace

absl::Status MoveWorld(const client::Client& source, const client::Client& destination,
                       const std::string& world, std::chrono::milliseconds linger) {
  constexpr char kUnfinished[] = "the move is unfinished, so run it again";
  const Found here = Find(source, world);
  THRONG_RETURN_IF_ERROR(here.status());
  if (!here->has_value()) {
    const Found there = Find(destination, world);
    THRONG_RETURN_IF_ERROR(there.status());
    return there->has_value() && !(*there)->has_transfer() ? absl::OkStatus()
                                                           : Missing(source, world);
  }
  if (!(*here)->has_transfer())
    THRONG_RETURN_IF_ERROR(CheckDestination(source, destination, **here));
  const absl::StatusOr<v1::World> stopped = source.BeginMove(world, destination.address());
  THRONG_RETURN_IF_ERROR(stopped.status());
  if (IsAt(*stopped, v1::TRANSFER_STAGE_LEAVING)) {
    if (const absl::Status copied = Copy(source, destination, world); !copied.ok()) {
      const bool back =
          source.AdvanceMove(world, stopped->transfer().id(), v1::MOVE_STEP_CANCEL).ok();
      if (back) DropStaleCopy(source, destination, world).IgnoreError();
      return proto::At(back ? "the world goes on where it was" : kUnfinished, copied);
    }
  }
  return proto::At(kUnfinished, Finish(source, destination, *stopped, linger));
}

absl::Status CancelMove(const client::Client& source, const client::Client& destination,
                        const std::string& world) {
  const Found here = Find(source, world);
  THRONG_RETURN_IF_ERROR(here.status());
  if (!here->has_value()) return Missing(source, world);
  if ((*here)->has_transfer() && !IsAt(*here, v1::TRANSFER_STAGE_LEAVING)) {
    return absl::FailedPreconditionError(
        "only the source can cancel, and only before it commits, so run the move again to finish "
        "it");
  }
  if ((*here)->has_transfer())
    THRONG_RETURN_IF_ERROR(
        source.AdvanceMove(world, (*here)->transfer().id(), v1::MOVE_STEP_CANCEL));
  return proto::At("the world goes on where it was, but a stopped copy may be left",
                   DropStaleCopy(source, destination, world));
}

absl::Status ForgetMove(const client::Client& source, const client::Client& destination,
                        const std::string& world) {
  const Found here = Find(source, world);
  THRONG_RETURN_IF_ERROR(here.status());
  if (!here->has_value()) return Missing(source, world);
  const Found there = Find(destination, world);
  THRONG_RETURN_IF_ERROR(there.status());
  if (IsAt(*there, v1::TRANSFER_STAGE_ARRIVING)) {
    return absl::FailedPreconditionError(
        "the world has yet to start on the destination, so run the move again");
  }
  return source.AdvanceMove(world, (*here)->transfer().id(), v1::MOVE_STEP_FORGET);
}

absl::Status ForceStart(const client::Client& source, const client::Client& destination,
                        const std::string& world) {
  if (const Found here = Find(source, world); here.ok() && here->has_value()) {
    return absl::FailedPreconditionError("the source still has the world, so run the move again");
  }
  const Found there = Find(destination, world);
  THRONG_RETURN_IF_ERROR(there.status());
  if (!there->has_value()) return Missing(destination, world);
  return destination.AdvanceMove(world, (*there)->transfer().id(), v1::MOVE_STEP_START);
}

}  // namespace throng::ctl
