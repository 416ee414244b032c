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
class Principal {
 public:
  // For a server that takes no tokens.
  static Principal ForEverything();
  explicit Principal(proto::Claims claims);

  bool is_player() const { return claims_->role == proto::Role::kPlayer; }
  // These are not trusted with the server's resources.
  bool is_player_or_viewer() const { return is_player() || claims_->role == proto::Role::kViewer; }
  // The same for all tokens of one player or viewer, and empty for anyone else.
  const std::string& identity() const { return identity_; }
  const proto::Claims& claims() const { return *claims_; }

  // What a player may know of. Empty for anyone else.
  std::optional<Vision> vision() const;
  // Takes out of a world's description what would let a team count the agents that it cannot see.
  void Conceal(v1::World& world) const;

  bool Covers(const std::string& world) const;

  // Whether it may make the call that starts with `request`, about `world` if there is one.
  absl::Status AllowCall(const google::protobuf::Message& request, const std::string* world) const;

  // What a call carries. These also fit a player's request to its limits: the client_id becomes the
  // player's own, an unset margin or distance becomes what the radius leaves, and neither its
  // formations, its view nor its queries take in any of the map beyond that.
  absl::Status Allow(v1::CommandBatch& batch) const;
  absl::Status Allow(v1::View& view) const;
  absl::Status Allow(v1::QueryBatch& batch, const Timeline& timeline) const;

 private:
  using Ids = google::protobuf::RepeatedField<uint64_t>;

  absl::Status Denied(absl::string_view what) const;
  absl::Status CheckOwn(AgentId id) const;
  absl::Status CheckOwn(const Ids& ids) const;
  absl::Status CheckSpeed(double speed) const;
  absl::Status CheckSpeeds(const v1::Pursue& pursue) const;
  absl::Status AllowPlayer(const v1::Command& command) const;
  absl::Status HoldToTeam(v1::View& view) const;
  v1::TargetSight target_sight() const;
  absl::Status AllowPlayer(v1::Query& query, std::span<const Vec2> eyes) const;

  std::shared_ptr<const proto::Claims> claims_;
  std::string identity_;
};

}  // namespace throng::server
