#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "grpcpp/server_context.h"
#include "host/registry.h"
#include "throng/proto/errors.h"

namespace throng::server {

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

// A proxy routes on the header, so a call for any other world may be on the wrong server.
inline absl::Status CheckWorldHeader(const grpc::ServerContextBase& context,
                                     const std::string& world) {
  const auto header = context.client_metadata().find(proto::kWorldHeader);
  if (header == context.client_metadata().end() || header->second == world) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("world is ", proto::Quoted(world), ", but the ", proto::kWorldHeader,
                   " header is ", proto::Quoted({header->second.data(), header->second.size()})));
}

inline absl::StatusOr<std::shared_ptr<Runner>> FindWorld(const Registry& registry,
                                                         const grpc::ServerContextBase& context,
                                                         const std::string& world) {
  THRONG_RETURN_IF_ERROR(CheckWorldHeader(context, world));
  return registry.Find(world);
}

}  // namespace throng::server
