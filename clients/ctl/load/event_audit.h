#pragma once

#include <bitset>
#include <chrono>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/synchronization/mutex.h"
#include "throng/v1/frame.pb.h"

namespace throng::ctl {

// Holds what the clients of one world heard against a stream of all its events. Any thread may call
// it.
class EventAudit {
 public:
  struct Tally {
    uint64_t checked = 0;  // Events that a client had to hear.
    uint64_t lost = 0;     // Those of them that it did not.
  };

  explicit EventAudit(size_t clients) : checked_through_(clients) {}

  // The next frame of a view of everything.
  void AddReference(const v1::Frame& frame);

  // The next frame of a client, which had to bring every event of the `sure` agents since the tick
  // `after`.
  void AddHeard(size_t client, uint64_t after, const v1::Frame& frame, std::vector<uint64_t> sure);

  // Waits for the reference to reach all that was heard. False if it does not.
  bool AwaitReference(std::chrono::milliseconds timeout);

  Tally tally() const;

 private:
  using Event = std::tuple<uint64_t, int, uint64_t, uint64_t>;  // Tick, kind, agent, other.

  // The events of one tick.
  struct Reference {
    // Few agents have any, and this says so for most without a look-up.
    std::bitset<1 << 16> may_have;
    absl::flat_hash_map<uint64_t, absl::InlinedVector<Event, 1>> by_agent;
  };

  struct Heard {
    size_t client;
    uint64_t epoch;
    uint64_t after;
    std::vector<uint64_t> sure;
    std::vector<Event> events;
  };

  bool IsAllChecked() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) { return waiting_.empty(); }
  void CheckWhatIsDue() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Check(uint64_t tick, Heard& heard) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  uint64_t epoch_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t reference_tick_ ABSL_GUARDED_BY(mutex_) = 0;
  std::map<uint64_t, Reference> reference_ ABSL_GUARDED_BY(mutex_);  // By tick.
  std::multimap<uint64_t, Heard> waiting_ ABSL_GUARDED_BY(mutex_);   // By tick.
  std::vector<uint64_t> checked_through_ ABSL_GUARDED_BY(mutex_);    // For each client.
  Tally tally_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace throng::ctl
