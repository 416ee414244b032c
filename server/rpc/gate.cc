#include "rpc/gate.h"

#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// A proxy routes on the header, so a call for any other world may be on the wrong server.
absl::Status CheckWorldHeader(const grpc::ServerContextBase& context, const std::string& world) {
  const auto header = context.client_metadata().find(proto::kWorldHeader);
  if (header == context.client_metadata().end() || header->second == world) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("world is ", proto::Quoted(world), ", but the ", proto::kWorldHeader,
                   " header is ", proto::Quoted({header->second.data(), header->second.size()})));
}

}  // namespace

absl::Status Gate::Admit(const grpc::ServerContextBase& context, const std::string& world) {
  THRONG_RETURN_IF_ERROR(CheckRate(context.peer()));
  return world.empty() ? absl::OkStatus() : CheckWorldHeader(context, world);
}

absl::Status Gate::CheckRate(const std::string& peer) {
  const Time now = clock_.Now();
  const std::lock_guard lock(mutex_);
  if (peers_.size() >= next_sweep_) {
    absl::erase_if(peers_, [&](const auto& entry) { return entry.second.idle(now); });
    next_sweep_ = 2 * peers_.size() + 16;
  }
  return peers_.try_emplace(peer, requests_per_second_).first->second.Take(now);
}

}  // namespace throng::server
