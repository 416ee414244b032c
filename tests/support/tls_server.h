#pragma once

#include <jwt.h>

#include "absl/time/clock.h"
#include "support/keys.h"
#include "support/live_server.h"

namespace throng::testing {

inline constexpr char kPlayerView[] =
    R"({"world": "w", "view": {"around": {"agent": 1, "radius": 10}}})";

// Signed as any backend would, without the project's own code.
inline std::string Signed(const std::string& claims, const std::string& key = kSecret,
                          jwt_alg_t algorithm = JWT_ALG_HS256) {
  jwt_t* jwt = nullptr;
  EXPECT_EQ(jwt_new(&jwt), 0);
  EXPECT_EQ(jwt_add_grants_json(jwt, claims.c_str()), 0) << claims;
  EXPECT_EQ(jwt_set_alg(jwt, algorithm,
                        key.empty() ? nullptr : reinterpret_cast<const unsigned char*>(key.data()),
                        key.size()),
            0);
  const std::unique_ptr<char, void (*)(void*)> token(jwt_encode_str(jwt), std::free);
  jwt_free(jwt);
  return token.get();
}

inline std::string ClaimsOf(const std::string& role, int seconds = 3600,
                            const std::string& worlds = R"(["w", "new*"])") {
  return absl::StrFormat(
      R"({"aud": ["game", "throng"], "exp": %d, "role": "%s", "worlds": %s, "agents": [1, "5-6"], "max_speed": 3, "radius": 10})",
      absl::ToUnixSeconds(absl::Now()) + seconds, role, worlds);
}

// A server that takes TLS, tokens and WebSockets. Its manual worlds "w" and "other" have two
// agents.
class TlsServer : public LiveServer {
 protected:
  void Start(const server::ServerLimits& limits = {.max_player_requests_per_second = 10'000,
                                                   .max_player_streams = 1000},
             const std::string& client_ca = "") {
    for (const char* name : {"server", "backend"}) MakeCertificate(folder_, name);
    ASSERT_EQ(Execute({"openssl", "pkey", "-pubout", "-in", folder_.Path("backend.key"), "-out",
                       folder_.Path("public")})
                  .status,
              0);
    Restart(limits, {.credentials = {folder_.Path("server.crt"),
                                     folder_.Path("server.key"),
                                     client_ca,
                                     {folder_.Write("secret", std::string(kSecret) + "\r\n")},
                                     {folder_.Path("public")}},
                     .websocket_listen = "127.0.0.1:0"});
    client::ClientOptions options{.tls = client::Tls{folder_.Read("server.crt"),
                                                     folder_.Read("backend.crt"),
                                                     folder_.Read("backend.key")}};
    client_ = client::Client(server_->address(), options);
    options.websocket = "wss://" + server_->websocket_address();
    over_websocket_ = client::Client(server_->address(), options);
    admin_ = client_.WithToken(Signed(ClaimsOf("admin", 3600, R"("*")")));
    for (const char* world : {"w", "other"}) {
      ASSERT_OK(admin_.LoadScenario(
          world, Json<v1::Scenario>(R"({"world": {"manual_step": true}, "agents": [
          {"id": 1, "position": {}, "radius": 0.4}, {"id": 2, "position": {"x": 10.6}, "radius": 0.4}]})")));
    }
  }

  client::Client As(const std::string& role) const {
    return client_.WithToken(Signed(ClaimsOf(role)));
  }

  const Folder folder_;
  client::Client admin_ = client_;
  client::Client over_websocket_ = client_;
};

}  // namespace throng::testing
