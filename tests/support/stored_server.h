#pragma once

#include <csignal>
#include <optional>

#include "support/messages.h"
#include "support/process.h"
#include "throng/client/client.h"

namespace throng::testing {

// The real program, on a data directory that outlives it.
class StoredServer {
 public:
  explicit StoredServer(std::vector<std::string> flags = {}) : flags_(std::move(flags)) {}

  // After its first start it keeps its port.
  void Launch() {
    std::vector<std::string> command = {"throng", "serve",      "--listen",
                                        address_, "--data-dir", folder.Path("data")};
    command.insert(command.end(), flags_.begin(), flags_.end());
    process.emplace(command);
  }

  const client::Client& Start() {
    Launch();
    address_ = process->AwaitLine("listening on ");
    return client = client::Client(address_);
  }

  Finished Stop(int signal = SIGTERM) {
    process->Signal(signal);
    return process->Wait();
  }

  const client::Client& Restart(int signal) {
    Stop(signal);
    return Start();
  }

  std::string FileOf(const std::string& world) const {
    return folder.Path("data/" + world + ".throng");
  }

  const Folder folder;
  std::optional<Process> process;
  client::Client client{"127.0.0.1:0"};

 private:
  std::vector<std::string> flags_;
  std::string address_ = "127.0.0.1:0";
};

inline std::string HashOf(const client::Client& client, const std::string& world) {
  return client.GetWorld(world, true).value().hash();
}

inline v1::CommandBatch Durable(const std::string& commands, const std::string& rest = "") {
  v1::CommandBatch batch = BatchOf(commands, rest);
  batch.set_durable(true);
  return batch;
}

}  // namespace throng::testing
