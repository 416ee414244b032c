#include "outbox.h"

#include <utility>

#include "absl/random/random.h"
#include "absl/strings/str_format.h"

namespace throng::client {
namespace {

// How many of a client's sequences a world remembers. A resend from further back would be refused.
constexpr uint64_t kRemembered = 256;

std::string NewClientId() {
  absl::BitGen random;
  return absl::StrFormat("%016x%016x", absl::Uniform<uint64_t>(random),
                         absl::Uniform<uint64_t>(random));
}

}  // namespace

Outbox::Outbox() : prompt_{NewClientId()}, scheduled_{NewClientId()} {}

void Outbox::Add(v1::JoinRequest request, Reply reply) {
  if (request.has_commands() && request.commands().client_id().empty() &&
      request.commands().sequence() == 0) {
    v1::CommandBatch& batch = *request.mutable_commands();
    Sender& sender = batch.has_tick() ? scheduled_ : prompt_;
    batch.set_client_id(sender.client_id);
    batch.set_sequence(++sender.sequence);
    if (!batch.has_tick()) unanswered_.insert(sender.sequence);
  }
  request.set_request_id(++last_id_);
  entries_.emplace(last_id_, Entry{std::move(request), std::move(reply)});
}

const v1::JoinRequest* Outbox::Next() {
  const auto next = entries_.upper_bound(sent_through_);
  if (next == entries_.end()) return nullptr;
  const v1::CommandBatch& batch = next->second.request.commands();
  if (batch.client_id() == prompt_.client_id &&
      batch.sequence() - *unanswered_.begin() >= kRemembered) {
    return nullptr;
  }
  sent_through_ = next->first;
  return &next->second.request;
}

bool Outbox::Assemble(v1::JoinResponse& response) {
  const auto entry = entries_.find(response.request_id());
  if (!response.has_query_result() || entry == entries_.end()) return true;
  v1::QueryBatchResult& chunk = *response.mutable_query_result();
  auto& earlier = *entry->second.chunks.mutable_results();
  for (v1::QueryResult& result : *chunk.mutable_results()) earlier.Add(std::move(result));
  if (!chunk.more()) chunk.mutable_results()->Swap(&earlier);
  return !chunk.more();
}

void Outbox::Rewind() {
  sent_through_ = 0;
  for (auto& [id, entry] : entries_) entry.chunks.Clear();
}

std::optional<Outbox::Entry> Outbox::Take(uint64_t request_id) {
  auto node = entries_.extract(request_id);
  if (!node) return std::nullopt;
  const v1::CommandBatch& batch = node.mapped().request.commands();
  if (batch.client_id() == prompt_.client_id) unanswered_.erase(batch.sequence());
  return std::move(node.mapped());
}

void Outbox::FailAll(const absl::Status& reason) {
  unanswered_.clear();
  for (const auto& [id, entry] : std::exchange(entries_, {})) entry.reply(reason);
}

}  // namespace throng::client
