#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "throng/v1/frame.pb.h"

namespace throng::client {

// A copy of a view, the same whether its frames are full or delta.
class Mirror {
 public:
  // Takes each whole frame of a stream, in order. After an error, it needs a first frame again.
  absl::Status Apply(const v1::Frame& frame);

  uint64_t epoch() const { return epoch_; }
  uint64_t tick() const { return tick_; }

  // Every agent in view, by rising id, as a full frame has them.
  const v1::AgentColumns& agents() const { return agents_; }
  // An agent's index in those columns.
  std::optional<int> Find(uint64_t id) const;

  // A tile grid has its cells as they were when last in view, and open if they never were.
  const std::map<uint64_t, v1::Obstacle>& obstacles() const { return obstacles_; }

  // How the last frame changed who is in view, also across a reconnect. An id that was despawned
  // and spawned again is in two of these, so remove before adding.
  const std::vector<uint64_t>& entered() const { return entered_; }
  const std::vector<uint64_t>& left() const { return left_; }
  const std::vector<uint64_t>& despawned() const { return despawned_; }

 private:
  // These two are explained at v1::Steps.
  struct Number {
    int64_t steps = 0;
    int64_t last = 0;
  };
  struct Timing {
    uint64_t updated = 0;
    uint64_t span = 0;
  };

  bool AddSteps(const v1::Frame& frame, size_t column, const std::vector<uint32_t>& sent);
  absl::Status ApplyDeltas(const v1::Frame& frame);
  void ApplyTurnover(const v1::Frame& frame);
  void CompareWith(const std::vector<uint64_t>& before, const v1::Frame& frame);

  bool started_ = false;
  uint64_t epoch_ = 0;
  uint64_t tick_ = 0;
  v1::AgentColumns agents_;
  std::map<uint64_t, v1::Obstacle> obstacles_;
  std::vector<uint64_t> entered_;
  std::vector<uint64_t> left_;
  std::vector<uint64_t> despawned_;

  v1::Delta precision_;
  // For each of the Steps in AgentDeltas. Those of z and heading use only the first of each pair.
  std::array<std::vector<std::array<Number, 2>>, 5> steps_;
  std::vector<Timing> timings_;
};

}  // namespace throng::client
