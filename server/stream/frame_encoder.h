#pragma once

#include <memory>
#include <vector>

#include "host/feed.h"
#include "stream/columns.h"
#include "throng/v1/frame.pb.h"

namespace throng::server {

// Cuts one frame into chunks, one at a time as the connection takes them. So a stream costs one
// chunk of memory, however large the world.
class FrameEncoder {
 public:
  struct Contents {
    uint64_t epoch;
    uint64_t sequence;
    News news;
    ColumnSet columns;
    bool list_touching_pairs;
    std::vector<std::shared_ptr<const Obstacle>> obstacles;
    std::vector<ObstacleId> removed_obstacles;
  };

  explicit FrameEncoder(Contents contents) : contents_(std::move(contents)) {}

  // The last one has `last_chunk` set.
  v1::Frame NextChunk();

 private:
  // Each adds what fits in `room_`, and returns whether its part of the frame is done.
  bool AddObstacles(v1::Frame& chunk);
  bool AddEvents(v1::Frame& chunk);
  bool AddTouchingPairs(v1::Frame& chunk);
  bool AddAgents(v1::Frame& chunk);

  bool Take(size_t bytes);

  const Contents contents_;
  size_t room_ = 0;
  size_t next_obstacle_ = 0;
  size_t next_removed_ = 0;
  size_t next_tick_ = 0;
  size_t next_event_ = 0;
  size_t next_pair_owner_ = 0;
  std::vector<Event> pairs_;  // Of one agent, and yet to be added.
  size_t next_agent_ = 0;
};

}  // namespace throng::server
