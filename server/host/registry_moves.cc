// The stages of a move, as move_service.proto lays them out. Each is stored before it shows.

#include "host/registry.h"
#include "system/log.h"
#include "system/random_id.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

constexpr size_t kLongestDestination = 256;

// UNAVAILABLE, so that clients try again and find the world where it has gone.
absl::Status Moving(const std::string& name, const v1::Transfer& transfer) {
  return absl::UnavailableError(
      absl::StrFormat("world %s is moving to %s", name, proto::Quoted(transfer.destination())));
}

absl::Status Misplaced(const v1::World& world, absl::string_view wish) {
  const v1::Transfer& transfer = world.transfer();
  return absl::FailedPreconditionError(absl::StrCat(
      "world ", world.name(), " cannot ", wish, ": it is ",
      world.has_transfer()
          ? absl::StrFormat("at %s of move %d, to %s", v1::TransferStage_Name(transfer.stage()),
                            transfer.id(), proto::Quoted(transfer.destination()))
          : "not being moved"));
}

}  // namespace

v1::World Registry::Park(const std::string& name, v1::World description, v1::Handover handover) {
  const v1::Transfer transfer = handover.head().transfer();
  *description.mutable_transfer() = transfer;
  description.set_paused(handover.head().paused());
  if (transfer.stage() == v1::TRANSFER_STAGE_GONE) handover.clear_snapshot();
  Set(name, {nullptr, Moving(name, transfer), description,
             std::make_shared<const v1::Handover>(std::move(handover))});
  LogInfo(absl::StrFormat("world %s is at %s, on its way to %s", name,
                          v1::TransferStage_Name(transfer.stage()),
                          proto::Quoted(transfer.destination())));
  return description;
}

absl::StatusOr<v1::World> Registry::BeginMove(const std::string& name,
                                              const std::string& destination) {
  if (destination.empty() || destination.size() > kLongestDestination) {
    return absl::InvalidArgumentError(
        absl::StrFormat("destination has %d bytes, but must have from 1 to %d", destination.size(),
                        kLongestDestination));
  }
  const Claim claim(*this, name);
  const absl::StatusOr<Entry> entry = Lookup(name);
  THRONG_RETURN_IF_ERROR(entry.status());
  if (entry->handover != nullptr) {
    const v1::Transfer& begun = entry->description.transfer();
    if (begun.destination() == destination && begun.stage() != v1::TRANSFER_STAGE_ARRIVING)
      return entry->description;
    return Misplaced(entry->description, "begin another move");
  }
  THRONG_RETURN_IF_ERROR(entry->refusal);
  if (const std::string error = entry->Describe().storage().error(); !error.empty()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "world ", name,
        " cannot be stopped for good while its disk fails, so save a snapshot of it: ", error));
  }

  v1::Transfer transfer;
  transfer.set_id(RandomId());
  transfer.set_stage(v1::TRANSFER_STAGE_LEAVING);
  transfer.set_destination(destination);
  absl::StatusOr<v1::Handover> handover =
      StopAndStore(*entry->runner, Moving(name, transfer), &transfer);
  if (!handover.ok()) {
    Refuse(name, handover.status());
    return handover.status();
  }
  return Park(name, entry->Describe(), *std::move(handover));
}

absl::StatusOr<v1::World> Registry::ImportMove(const std::string& name, v1::Handover handover) {
  v1::WorldHead& head = *handover.mutable_head();
  const absl::StatusOr<WorldInstance> world =
      WorldInstance::Restore(handover.snapshot(), environment_);
  THRONG_RETURN_IF_ERROR(world.status());
  if (head.transfer().stage() != v1::TRANSFER_STAGE_LEAVING ||
      head.tick() != world->state().tick()) {
    return absl::InvalidArgumentError("the bytes are not those of a leaving world");
  }
  THRONG_RETURN_IF_ERROR(FeedFor(*world, head).status());
  head.mutable_transfer()->set_stage(v1::TRANSFER_STAGE_ARRIVING);

  const Claim claim(*this, name);
  if (const absl::StatusOr<Entry> entry = Lookup(name); entry.ok()) {
    const v1::Transfer& here = entry->description.transfer();
    if (here.id() == head.transfer().id() && here.stage() == v1::TRANSFER_STAGE_ARRIVING)
      return entry->description;
  }
  THRONG_RETURN_IF_ERROR(Reserve(name, *world));
  if (store_ != nullptr) THRONG_RETURN_IF_ERROR(store_->Create(name, head, handover.snapshot()));
  v1::World description = Describe(name, head.epoch(), world->config(), world->state());
  return Park(name, std::move(description), std::move(handover));
}

absl::Status Registry::AdvanceMove(const v1::AdvanceMoveRequest& request) {
  const std::string& name = request.world();
  if (request.step() == v1::MOVE_STEP_UNSPECIFIED || !v1::MoveStep_IsValid(request.step())) {
    return absl::InvalidArgumentError(
        absl::StrFormat("step is %d, which is no step", request.step()));
  }
  const Claim claim(*this, name);
  const absl::StatusOr<Entry> entry = Lookup(name);
  THRONG_RETURN_IF_ERROR(entry.status());
  const v1::World& world = entry->description;
  const auto is = [&](v1::MoveStep step, v1::TransferStage stage) {
    return request.step() == step && world.transfer().stage() == stage &&
           world.transfer().id() == request.transfer_id();
  };

  if (is(v1::MOVE_STEP_COMMIT, v1::TRANSFER_STAGE_LEAVING) ||
      is(v1::MOVE_STEP_COMMIT, v1::TRANSFER_STAGE_GONE)) {
    v1::Handover gone;
    *gone.mutable_head()->mutable_transfer() = world.transfer();
    gone.mutable_head()->mutable_transfer()->set_stage(v1::TRANSFER_STAGE_GONE);
    if (store_ != nullptr)
      THRONG_RETURN_IF_ERROR(store_->SetTransfer(name, gone.head().transfer()));
    Park(name, world, std::move(gone));
    return absl::OkStatus();
  }
  if (is(v1::MOVE_STEP_START, v1::TRANSFER_STAGE_ARRIVING) ||
      is(v1::MOVE_STEP_CANCEL, v1::TRANSFER_STAGE_LEAVING)) {
    absl::StatusOr<WorldInstance> restored =
        WorldInstance::Restore(entry->handover->snapshot(), environment_);
    THRONG_RETURN_IF_ERROR(restored.status());
    THRONG_RETURN_IF_ERROR(Start(name, *std::move(restored), entry->handover->head()).status());
    LogInfo(absl::StrFormat("world %s goes on here from tick %d", name, world.tick()));
    return absl::OkStatus();
  }
  if (is(v1::MOVE_STEP_FORGET, v1::TRANSFER_STAGE_GONE))
    return Discard(world, world.config().record());
  if (is(v1::MOVE_STEP_CANCEL, v1::TRANSFER_STAGE_ARRIVING)) return Discard(world, false);
  return Misplaced(entry->Describe(),
                   absl::StrFormat("take %s of move %d", v1::MoveStep_Name(request.step()),
                                   request.transfer_id()));
}

}  // namespace throng::server
