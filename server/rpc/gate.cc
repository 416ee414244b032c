#include "rpc/gate.h"

#include "absl/time/clock.h"
#include "rpc/wire.h"
#include "system/guarded.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// A call for any other world than the one that a proxy routes on may be on the wrong server.
absl::Status CheckRoute(const CallHeader& header, const std::string& world) {
  if (header.world.value_or(world) == world) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("world is ", proto::Quoted(world), ", but ",
                                                 header.world_source, " is ",
                                                 proto::Quoted(*header.world)));
}

}  // namespace

absl::StatusOr<Principal> Gate::Identify(const CallHeader& header) {
  THRONG_RETURN_IF_ERROR(
      CheckRate(header.peer, {"max_requests_per_second", limits_.max_requests_per_second}));
  if (keys_.empty()) return Principal::ForEverything();
  THRONG_RETURN_IF_ERROR(header.token.status());
  absl::StatusOr<proto::Claims> claims = proto::VerifyToken(*header.token, keys_, absl::Now());
  THRONG_RETURN_IF_ERROR(claims.status());
  return Principal(*std::move(claims));
}

absl::Status Gate::Admit(const CallHeader& header, const Principal& principal,
                         const google::protobuf::Message& request, const std::string* world) {
  THRONG_RETURN_IF_ERROR(Continue(principal));
  THRONG_RETURN_IF_ERROR(principal.AllowCall(request, world));
  if (world == nullptr) return absl::OkStatus();
  THRONG_RETURN_IF_ERROR(roster_.CheckNotBanned(*world, principal));
  return CheckRoute(header, *world);
}

absl::StatusOr<Principal> Gate::Renew(const Principal& current, const std::string& token,
                                      const std::string& world) const {
  if (keys_.empty()) return current;
  absl::StatusOr<proto::Claims> claims = proto::VerifyToken(token, keys_, absl::Now());
  THRONG_RETURN_IF_ERROR(claims.status());
  Principal next(*std::move(claims));
  // The stream's quotas, and its batches' client_id, go by who opened it.
  if (next.claims().role != current.claims().role || next.identity() != current.identity()) {
    return absl::PermissionDeniedError(
        "the new token has another role or subject than the stream's: open a new stream");
  }
  THRONG_RETURN_IF_ERROR(next.AllowCall(v1::Open(), &world));
  return next;
}

absl::Status Gate::Continue(const Principal& principal) {
  THRONG_RETURN_IF_ERROR(proto::CheckExpiry(principal.claims(), absl::Now()));
  if (!principal.is_player_or_viewer()) return absl::OkStatus();
  return CheckRate(
      principal.identity(),
      principal.is_player()
          ? RateLimit("max_player_requests_per_second", limits_.max_player_requests_per_second)
          : RateLimit("max_requests_per_second", limits_.max_requests_per_second));
}

absl::Status Gate::CheckSize(const Principal& principal, const grpc::ByteBuffer& bytes) const {
  return CheckLimit("the bytes of the request",
                    principal.is_player_or_viewer() ? bytes.Length() : 0, "max_guest_bytes",
                    limits_.max_guest_bytes);
}

absl::Status Gate::Parse(const Principal& principal, const grpc::ByteBuffer& bytes,
                         google::protobuf::Message& request) const {
  THRONG_RETURN_IF_ERROR(CheckSize(principal, bytes));
  return Guarded([&] { return FromWire(bytes, request); });
}

absl::Status Gate::CheckRate(const std::string& who, const RateLimit& limit) {
  const Time now = clock_.Now();
  const MutexLock lock(mutex_);
  if (rates_.size() >= next_sweep_) {
    absl::erase_if(rates_, [&](const auto& entry) { return entry.second.idle(now); });
    next_sweep_ = 2 * rates_.size() + 16;
  }
  return rates_.try_emplace(who, limit).first->second.Take(now);
}

absl::StatusOr<std::shared_ptr<void>> Gate::OpenStream(const Principal& principal) {
  const MutexLock lock(mutex_);
  THRONG_RETURN_IF_ERROR(
      CheckLimit("the number of streams", open_streams_ + 1, "max_streams", limits_.max_streams));
  if (principal.is_player_or_viewer()) {
    uint32_t& own = streams_by_identity_[principal.identity()];
    THRONG_RETURN_IF_ERROR(principal.is_player()
                               ? CheckLimit("the player's streams", own + 1, "max_player_streams",
                                            limits_.max_player_streams)
                               : CheckLimit("the viewer's streams", own + 1, "max_viewer_streams",
                                            limits_.max_viewer_streams));
    ++own;
  }
  ++open_streams_;
  return std::shared_ptr<void>(nullptr, [this, principal](void* /*nothing*/) {
    const MutexLock closing(mutex_);
    --open_streams_;
    if (principal.is_player_or_viewer() && --streams_by_identity_[principal.identity()] == 0)
      streams_by_identity_.erase(principal.identity());
  });
}

uint32_t Gate::open_streams() const {
  const MutexLock lock(mutex_);
  return open_streams_;
}

}  // namespace throng::server
