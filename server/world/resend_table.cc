#include "world/resend_table.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"

namespace throng::server {
namespace {

// Eight seconds of input at 30 ticks a second, which is more than a client keeps unanswered.
constexpr size_t kOutcomesPerClient = 256;

}  // namespace

std::optional<Outcome> ResendTable::Find(const v1::CommandBatch& batch) const {
  const auto client = by_id_.find(batch.client_id());
  if (client == by_id_.end()) return std::nullopt;
  const auto& outcomes = client->second->outcomes;
  if (const auto seen = outcomes.find(batch.sequence()); seen != outcomes.end()) {
    if (seen->second.has_error()) return proto::ToStatus(seen->second.error());
    v1::CommandResult result = seen->second.result();
    result.set_duplicate(true);
    return result;
  }
  const uint64_t forgotten = client->second->forgotten_through;
  if (batch.sequence() > forgotten) return std::nullopt;
  return absl::OutOfRangeError(absl::StrFormat(
      "sequence is %d, but those up to %d are forgotten, so it may have been applied already",
      batch.sequence(), forgotten));
}

void ResendTable::Record(const v1::CommandBatch& batch, const Outcome& outcome) {
  if (batch.client_id().empty()) return;
  v1::SavedOutcome saved;
  saved.set_sequence(batch.sequence());
  if (outcome.ok()) {
    *saved.mutable_result() = *outcome;
  } else {
    *saved.mutable_error() = proto::ToError(outcome.status());
  }
  Add(Touch(batch.client_id()), std::move(saved));
}

void ResendTable::Add(Client& client, v1::SavedOutcome outcome) {
  const uint64_t sequence = outcome.sequence();
  client.outcomes[sequence] = std::move(outcome);
  if (client.outcomes.size() <= kOutcomesPerClient) return;
  client.forgotten_through = std::max(client.forgotten_through, client.outcomes.begin()->first);
  client.outcomes.erase(client.outcomes.begin());
}

ResendTable::Client& ResendTable::Touch(const std::string& id) {
  if (const auto known = by_id_.find(id); known != by_id_.end()) {
    clients_.splice(clients_.end(), clients_, known->second);
    return clients_.back();
  }
  if (!clients_.empty() && clients_.size() >= max_clients_) {
    by_id_.erase(clients_.front().id);
    clients_.pop_front();
  }
  by_id_[id] = clients_.insert(clients_.end(), {.id = id});
  return clients_.back();
}

void ResendTable::Save(v1::SavedWorld& saved) const {
  for (const Client& client : clients_) {
    v1::SavedClient& message = *saved.add_clients();
    message.set_client_id(client.id);
    message.set_forgotten_through(client.forgotten_through);
    for (const auto& entry : client.outcomes) *message.add_outcomes() = entry.second;
  }
}

void ResendTable::Restore(const v1::SavedWorld& saved) {
  for (const v1::SavedClient& message : saved.clients()) {
    if (message.client_id().empty()) continue;
    Client& client = Touch(message.client_id());
    client.forgotten_through = message.forgotten_through();
    for (const v1::SavedOutcome& outcome : message.outcomes()) Add(client, outcome);
  }
}

}  // namespace throng::server
