#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "throng/v1/command.pb.h"
#include "throng/v1/snapshot.pb.h"

namespace throng::server {

using Outcome = absl::StatusOr<v1::CommandResult>;

// What became of each client's latest batches, so that a resent one applies once.
class ResendTable {
 public:
  explicit ResendTable(size_t max_clients) : max_clients_(max_clients) {}

  // Empty for a batch that is new, or has no client_id.
  std::optional<Outcome> Find(const v1::CommandBatch& batch) const;

  // Replaces any earlier outcome of the same batch.
  void Record(const v1::CommandBatch& batch, const Outcome& outcome);

  void Save(v1::SavedWorld& saved) const;
  void Restore(const v1::SavedWorld& saved);

 private:
  struct Client {
    std::string id;
    uint64_t forgotten_through = 0;
    std::map<uint64_t, v1::SavedOutcome> outcomes;
  };

  Client& Touch(const std::string& id);
  static void Add(Client& client, v1::SavedOutcome outcome);

  size_t max_clients_;
  std::list<Client> clients_;  // Longest silent first.
  absl::flat_hash_map<std::string, std::list<Client>::iterator> by_id_;
};

}  // namespace throng::server
