#pragma once

#include <chrono>
#include <memory>

#include "rpc/server.h"
#include "support/fake_clock.h"
#include "support/messages.h"
#include "system/log.h"
#include "throng/client/client.h"

namespace throng::testing {

// A real server on a loopback port, with a fake clock, and a client of it.
class LiveServer : public ::testing::Test {
 protected:
  LiveServer() { Restart({}); }

  void Restart(const server::ServerLimits& limits, server::ServerOptions options = {}) {
    server::SetLogLevel("off");
    options.listen = "127.0.0.1:0";
    options.environment = {.threads = 2, .limits = limits};
    options.clock = clock_;
    server_.reset();
    server_ = server::Server::Listen(std::move(options)).value();
    ASSERT_OK(server_->Recover());
    client_ = client::Client(server_->address());
  }

  std::unique_ptr<client::Session> Join(const std::string& open = R"({"world": "w"})") {
    return client_.Join(Json<v1::Open>(open)).value();
  }

  static v1::Frame Next(client::Session& session) {
    return session.NextFrame(std::chrono::minutes(2)).value().value();
  }

  // The frames up to the one of `tick`, merged.
  static v1::Frame Until(uint64_t tick, client::Session& session) {
    v1::Frame all = Next(session);
    while (all.tick() < tick) {
      all.clear_agents();
      all.MergeFrom(Next(session));
    }
    return all;
  }

  const std::shared_ptr<FakeClock> clock_ = std::make_shared<FakeClock>();
  std::unique_ptr<server::Server> server_;
  client::Client client_{"127.0.0.1:0"};
};

}  // namespace throng::testing
