#pragma once

#include "absl/time/clock.h"
#include "support/keys.h"
#include "support/live_server.h"
#include "throng/proto/token.h"

namespace throng::testing {

// A server that takes tokens and WebSockets. Its manual world "w" has the agents 1 and 2.
class TokenServer : public LiveServer {
 protected:
  TokenServer() { Start(); }

  void Start(const server::ServerLimits& limits = {}, server::ServerOptions options = {}) {
    options.credentials.token_secrets = {folder_.Write("secret", kSecret)};
    options.websocket_listen = "127.0.0.1:0";
    Restart(limits, std::move(options));
    client_ = client_.WithToken(Token(proto::Role::kAdmin));
    ASSERT_OK(
        client_.LoadScenario("w", Json<v1::Scenario>(R"({"world": {"manual_step": true}, "agents": [
        {"id": 1, "position": {}, "radius": 0.4}, {"id": 2, "position": {"x": 5}, "radius": 0.4}]})")));
  }

  static proto::Claims ClaimsOf(proto::Role role, const std::string& subject = "ann") {
    return {role, absl::Now() + absl::Hours(1), subject, {"w*"}, {{1, 1}}, 3, 10};
  }
  static std::string Token(const proto::Claims& claims) {
    return proto::MintToken(claims, proto::TokenKey::Secret(kSecret, "test").value()).value();
  }
  static std::string Token(proto::Role role) { return Token(ClaimsOf(role)); }

  // An open of "w" that any role may send, as a JoinRequest in JSON.
  static std::string OpenWith(const std::string& token, const std::string& more = "") {
    return absl::StrCat(R"({"open": {"view": {"around": {"agent": 1, "radius": 8}}, "token": ")",
                        token, "\"", more, "}}");
  }

  static constexpr char kTarget[] = "/v1/worlds/w/join";
  const Folder folder_;
};

}  // namespace throng::testing
