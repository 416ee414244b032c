#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "throng/v1/command.pb.h"
#include "throng/v1/snapshot.pb.h"

namespace throng::server {

using Outcome = absl::StatusOr<v1::CommandResult>;

// A player's client_id is this, the player, a slash and what it chose. Those have a table of their
// own.
inline constexpr std::string_view kPlayerPrefix = "player/";

// What became of each client's latest batches, so that a resent one applies once.
class ResendTable {
 private:
  struct Client;

 public:
  // The table at one moment. Taking it copies no outcome, and any thread may then read it.
  class Frozen {
   public:
    void Save(v1::SavedWorld& saved) const;

   private:
    friend class ResendTable;
    std::vector<std::shared_ptr<const Client>> clients_;
  };

  explicit ResendTable(size_t max_clients) : max_clients_(max_clients) {}

  // Empty for a batch that is new, or has no client_id.
  std::optional<Outcome> Find(const v1::CommandBatch& batch) const;

  // Replaces any earlier outcome of the same batch.
  void Record(const v1::CommandBatch& batch, const Outcome& outcome);

  Frozen Freeze() const;
  void Restore(const v1::SavedWorld& saved);

 private:
  struct Entry {
    Outcome outcome() const;

    uint64_t sequence;
    uint64_t applied_tick;
    std::shared_ptr<const Outcome> unusual;  // Null if the tick is all that there is to say.
  };

  struct Client {
    std::string id;
    uint64_t generation = 0;  // Of the table. A client of an earlier one is frozen.
    uint64_t forgotten_through = 0;
    std::vector<Entry> entries;  // By sequence.
  };

  using Queue = std::list<std::shared_ptr<Client>>;  // Longest silent first.

  Queue::iterator ToForget(Queue& queue, std::string_view newcomer) const;
  Client& Touch(const std::string& id);
  static void Add(Client& client, uint64_t sequence, const Outcome& outcome);

  size_t max_clients_;
  mutable uint64_t generation_ = 0;
  Queue players_;
  Queue others_;
  absl::flat_hash_map<std::string, Queue::iterator> by_id_;
};

}  // namespace throng::server
