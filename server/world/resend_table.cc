#include "world/resend_table.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// Eight seconds of input at 30 ticks a second, which is more than a client keeps unanswered.
constexpr size_t kOutcomesPerClient = 256;

// One result can list thousands, and a world remembers millions of results.
constexpr int kSkipsRemembered = 8;

// Twice the streams that a player may have.
constexpr int kClientsPerPlayer = 16;

std::shared_ptr<const Outcome> Abridged(const Outcome& outcome) {
  if (!outcome.ok() || outcome->skipped_size() <= kSkipsRemembered)
    return std::make_shared<const Outcome>(outcome);
  v1::CommandResult shorter = *outcome;
  shorter.mutable_skipped()->DeleteSubrange(kSkipsRemembered,
                                            shorter.skipped_size() - kSkipsRemembered);
  // The copy leaves the list's room behind.
  return std::make_shared<const Outcome>(std::as_const(shorter));
}

auto LowerBound(auto& entries, uint64_t sequence) {
  return std::partition_point(entries.begin(), entries.end(),
                              [&](const auto& entry) { return entry.sequence < sequence; });
}

bool IsUsual(const Outcome& outcome) {
  return outcome.ok() && !outcome->scheduled() && outcome->skipped_total() == 0 &&
         outcome->cancelled() == 0 && outcome->warnings().empty() && !outcome->has_settings() &&
         !outcome->has_travel();
}

}  // namespace

Outcome ResendTable::Entry::outcome() const {
  if (unusual != nullptr) return *unusual;
  v1::CommandResult result;
  result.set_applied_tick(applied_tick);
  return result;
}

std::optional<Outcome> ResendTable::Find(const v1::CommandBatch& batch) const {
  const auto known = by_id_.find(batch.client_id());
  if (known == by_id_.end()) return std::nullopt;
  const Client& client = **known->second;
  const auto seen = LowerBound(client.entries, batch.sequence());
  if (seen != client.entries.end() && seen->sequence == batch.sequence()) {
    Outcome outcome = seen->outcome();
    if (outcome.ok()) outcome->set_duplicate(true);
    return outcome;
  }
  if (batch.sequence() > client.forgotten_through) return std::nullopt;
  return absl::OutOfRangeError(absl::StrFormat(
      "sequence is %d, but those up to %d are forgotten, so it may have been applied already",
      batch.sequence(), client.forgotten_through));
}

void ResendTable::Record(const v1::CommandBatch& batch, const Outcome& outcome) {
  if (!batch.client_id().empty()) Add(Touch(batch.client_id()), batch.sequence(), outcome);
}

void ResendTable::Add(Client& client, uint64_t sequence, const Outcome& outcome) {
  std::vector<Entry>& entries = client.entries;
  auto place = LowerBound(entries, sequence);
  if (place == entries.end() || place->sequence != sequence) place = entries.emplace(place);
  *place = IsUsual(outcome) ? Entry{sequence, outcome->applied_tick()}
                            : Entry{sequence, 0, Abridged(outcome)};
  if (entries.size() <= kOutcomesPerClient) return;
  client.forgotten_through = std::max(client.forgotten_through, entries.front().sequence);
  entries.erase(entries.begin());
}

// A player who makes up ids pushes out only its own.
ResendTable::Queue::iterator ResendTable::ToForget(Queue& queue, std::string_view newcomer) const {
  const std::string_view player = newcomer.substr(0, newcomer.find('/', kPlayerPrefix.size()));
  int own = 0;
  for (auto client = queue.end(); &queue == &players_ && client != queue.begin();) {
    if ((*--client)->id.starts_with(player) && ++own == kClientsPerPlayer) return client;
  }
  return queue.size() >= max_clients_ ? queue.begin() : queue.end();
}

ResendTable::Client& ResendTable::Touch(const std::string& id) {
  Queue& queue = id.starts_with(kPlayerPrefix) ? players_ : others_;
  if (const auto known = by_id_.find(id); known != by_id_.end()) {
    queue.splice(queue.end(), queue, known->second);
  } else {
    if (const auto victim = ToForget(queue, id); victim != queue.end()) {
      by_id_.erase((*victim)->id);
      queue.erase(victim);
    }
    by_id_[id] = queue.insert(queue.end(), std::make_shared<Client>(Client{id, generation_}));
  }
  std::shared_ptr<Client>& client = queue.back();
  if (client->generation != generation_) client = std::make_shared<Client>(*client);
  client->generation = generation_;
  return *client;
}

ResendTable::Frozen ResendTable::Freeze() const {
  ++generation_;
  Frozen frozen;
  frozen.clients_.assign(players_.begin(), players_.end());
  frozen.clients_.insert(frozen.clients_.end(), others_.begin(), others_.end());
  return frozen;
}

void ResendTable::Frozen::Save(v1::SavedWorld& saved) const {
  for (const std::shared_ptr<const Client>& client : clients_) {
    v1::SavedClient& message = *saved.add_clients();
    message.set_client_id(client->id);
    message.set_forgotten_through(client->forgotten_through);
    for (const Entry& entry : client->entries) {
      v1::SavedOutcome& out = *message.add_outcomes();
      out.set_sequence(entry.sequence);
      if (const Outcome outcome = entry.outcome(); outcome.ok()) {
        *out.mutable_result() = *outcome;
      } else {
        *out.mutable_error() = proto::ToError(outcome.status());
      }
    }
  }
}

void ResendTable::Restore(const v1::SavedWorld& saved) {
  for (const v1::SavedClient& message : saved.clients()) {
    if (message.client_id().empty()) continue;
    Client& client = Touch(message.client_id());
    client.forgotten_through = message.forgotten_through();
    for (const v1::SavedOutcome& out : message.outcomes()) {
      Add(client, out.sequence(),
          out.has_error() ? Outcome(proto::ToStatus(out.error())) : out.result());
    }
  }
}

}  // namespace throng::server
