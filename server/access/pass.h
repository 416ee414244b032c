#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "throng/proto/token.h"
#include "throng/v1/simulation_service.pb.h"
#include "world/timeline.h"

namespace throng::server {

// What one caller may do. Whatever is not allowed here is PERMISSION_DENIED. A copy is cheap.
class Pass {
 public:
  // For a server that takes no tokens.
  static Pass ForEverything();
  explicit Pass(proto::Claims claims);

  bool is_player() const { return claims_->role == proto::Role::kPlayer; }
  // A player or a viewer, who is not trusted with the server's resources.
  bool is_guest() const { return is_player() || claims_->role == proto::Role::kViewer; }
  // The same for all tokens of one guest, and empty for anyone else.
  const std::string& guest() const { return guest_; }
  const proto::Claims& claims() const { return *claims_; }

  bool Covers(const std::string& world) const;

  // Whether it may make the call that starts with `request`, about `world` if there is one.
  absl::Status AllowCall(const google::protobuf::Message& request, const std::string* world) const;

  // What a call carries. These also fit a player's request to its limits: the client_id becomes the
  // player's own, an unset margin or distance becomes what the radius leaves, and neither its
  // formations nor its view take in obstacles beyond that.
  absl::Status Allow(v1::CommandBatch& batch) const;
  absl::Status Allow(v1::View& view) const;
  absl::Status Allow(v1::QueryBatch& batch, const Timeline& timeline) const;

 private:
  absl::Status Denied(absl::string_view what) const;
  absl::Status CheckOwn(AgentId id) const;
  absl::Status CheckSpeed(double speed) const;
  absl::Status AllowPlayer(const v1::Command& command) const;
  absl::Status AllowPlayer(v1::Query& query, std::span<const Vec2> eyes) const;

  std::shared_ptr<const proto::Claims> claims_;
  std::string guest_;
};

}  // namespace throng::server
