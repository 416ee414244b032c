#pragma once

#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace throng::testing {

// Passes loopback connections on to a server, and fails as a network does.
class Relay {
 public:
  // `server` is 127.0.0.1:PORT.
  explicit Relay(const std::string& server);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  const std::string& address() const { return address_; }

  // These act on the connections that are open now.
  void Cut();
  void Freeze();       // Nothing gets through, and neither end is told.
  void DropReplies();  // Only what the client sends gets through.

  // While it is down, new connections are cut too.
  void SetDown(bool down);

 private:
  struct Link {
    int client;
    int server;
    bool requests_pass = true;
    bool replies_pass = true;
    std::jthread up;
    std::jthread down;
  };

  void Accept();
  void Pump(int from, int to, const bool& passes);

  int server_port_;
  int listener_;
  std::string address_;
  std::mutex mutex_;
  std::list<Link> links_;
  bool down_ = false;
  std::thread acceptor_;
};

}  // namespace throng::testing
