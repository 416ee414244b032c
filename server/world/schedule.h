#pragma once

#include <compare>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "throng/v1/simulation_service.pb.h"
#include "world/batch.h"

namespace throng::server {

// Tells a batch from all others, and is the same for its resends.
struct BatchName {
  uint64_t tick;
  std::string client_id;
  uint64_t sequence;  // Without a client_id, the number that its Schedule gave it, or 0.

  friend auto operator<=>(const BatchName&, const BatchName&) = default;
};

// The batches that wait for the tick that they name, in the order in which they will apply.
class Schedule {
 public:
  struct Entry {
    BatchName name;
    PackedBatch batch;
  };

  void Add(const Batch& batch);
  // Of the batch that was added last.
  uint64_t last_number() const { return last_number_; }

  bool HasDue(uint64_t tick) const {
    return !entries_.empty() && entries_.begin()->first.first <= tick;
  }
  Entry TakeFirst() { return Take(entries_.begin()); }
  std::vector<BatchName> Cancel(const v1::ScheduleFilter& filter);

  // Without the epoch and the tick.
  absl::StatusOr<v1::ListScheduledResponse> List(const v1::ListScheduledRequest& request) const;
  std::vector<PackedBatch> batches() const;
  const QueueSize& size() const { return size_; }

 private:
  using Place = std::pair<uint64_t, uint64_t>;  // The tick, and the number.
  using Entries = std::map<Place, Entry>;

  // The first from `place` on that passes the filter.
  Entries::const_iterator Find(Place place, const v1::ScheduleFilter& filter) const;
  Entry Take(Entries::const_iterator entry);

  Entries entries_;
  uint64_t last_number_ = 0;
  QueueSize size_;
};

}  // namespace throng::server
