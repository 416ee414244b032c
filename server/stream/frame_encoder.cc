#include "stream/frame_encoder.h"

#include <algorithm>

#include "world/translate.h"

namespace throng::server {
namespace {

// Well under 1 MiB, so that results on the same stream do not wait long behind a chunk.
constexpr size_t kChunkBytes = 512 << 10;

// The most that each can add to a message.
constexpr size_t kIdBytes = 10;
constexpr size_t kEventBytes = 40;
constexpr size_t kObstacleBytes = 64;
constexpr size_t kPointBytes = 12;

}  // namespace

v1::Frame FrameEncoder::NextChunk() {
  const Publication& latest = *contents_.news.latest;
  v1::Frame chunk;
  chunk.set_epoch(contents_.epoch);
  chunk.set_tick(latest.state.tick());
  chunk.set_sequence(contents_.sequence);
  chunk.set_agent_count(contents_.columns.has_agents() ? latest.state.active_count() : 0);
  *chunk.mutable_stats() = latest.stats;
  room_ = kChunkBytes;
  chunk.set_last_chunk(AddObstacles(chunk) && AddEvents(chunk) && AddTouchingPairs(chunk) &&
                       AddAgents(chunk));
  return chunk;
}

bool FrameEncoder::Take(size_t bytes) {
  if (bytes > room_) return false;
  room_ -= bytes;
  return true;
}

bool FrameEncoder::AddObstacles(v1::Frame& chunk) {
  static_assert(kObstacleBytes + kPointBytes * kMaxObstaclePoints <= kChunkBytes);
  for (; next_obstacle_ < contents_.obstacles.size(); ++next_obstacle_) {
    const Obstacle& obstacle = *contents_.obstacles[next_obstacle_];
    if (!Take(kObstacleBytes + kPointBytes * EdgeCount(obstacle))) return false;
    ToProto(obstacle, *chunk.add_obstacles());
  }
  for (; next_removed_ < contents_.removed_obstacles.size(); ++next_removed_) {
    if (!Take(kIdBytes)) return false;
    chunk.add_removed_obstacles(contents_.removed_obstacles[next_removed_]);
  }
  return true;
}

bool FrameEncoder::AddEvents(v1::Frame& chunk) {
  for (; next_tick_ < contents_.news.events.size(); ++next_tick_, next_event_ = 0) {
    const TickEvents& tick = *contents_.news.events[next_tick_];
    for (; next_event_ < tick.events.size(); ++next_event_) {
      if (!Take(kEventBytes)) return false;
      ToProto(tick.events[next_event_], tick.tick, *chunk.add_events());
    }
  }
  return true;
}

bool FrameEncoder::AddTouchingPairs(v1::Frame& chunk) {
  const State& state = contents_.news.latest->state;
  while (contents_.list_touching_pairs) {
    for (; !pairs_.empty(); pairs_.pop_back()) {
      if (!Take(2 * kIdBytes)) return false;
      chunk.add_touching_pairs(pairs_.back().agent);
      chunk.add_touching_pairs(pairs_.back().other);
    }
    if (next_pair_owner_ == state.active_count()) break;
    state.AppendTouchingPairs(state.active(next_pair_owner_++), pairs_);
  }
  return true;
}

bool FrameEncoder::AddAgents(v1::Frame& chunk) {
  const size_t total = chunk.agent_count();
  const size_t end = std::min(total, next_agent_ + room_ / contents_.columns.bytes_per_agent());
  contents_.columns.Write(contents_.news.latest->state, next_agent_, end, *chunk.mutable_agents());
  next_agent_ = end;
  return end == total;
}

}  // namespace throng::server
