#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::client {

// A session's requests, from when they are made until they are answered, so that a new stream can
// send them again. It gives each batch a client_id and sequence, unless that has its own.
class Outbox {
 public:
  using Reply = std::function<void(absl::StatusOr<v1::JoinResponse>)>;

  struct Entry {
    v1::JoinRequest request;
    Reply reply;
    v1::QueryBatchResult chunks;  // Of an answer that is not yet whole.
  };

  Outbox();

  void Add(v1::JoinRequest request, Reply reply);

  // The next to send, or null if there is none or it must wait for answers.
  const v1::JoinRequest* Next();

  // Joins the chunks of an answer. False while more are to come; the last then has them all.
  bool Assemble(v1::JoinResponse& response);

  // Removes one that has been answered.
  std::optional<Entry> Take(uint64_t request_id);

  // Next starts again from the oldest.
  void Rewind();

  void FailAll(const absl::Status& reason);

 private:
  struct Sender {
    std::string client_id;
    uint64_t sequence = 0;
  };

  std::map<uint64_t, Entry> entries_;  // By request_id.
  uint64_t last_id_ = 0;
  uint64_t sent_through_ = 0;

  // Batches that name a tick can wait for long, and the rest must not crowd them out of the world's
  // memory meanwhile.
  Sender prompt_;
  Sender scheduled_;
  std::set<uint64_t> unanswered_;  // Sequences of prompt_.
};

}  // namespace throng::client
