#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "google/protobuf/arena.h"
#include "throng/v1/frame.pb.h"

namespace throng::server {

// A frame as serialised chunks, which lack only the stream's own sequence number.
using EncodedFrame = std::vector<std::string>;

// The most that an id can add to a message.
inline constexpr size_t kIdBytes = 10;

// Cuts a frame into chunks as it is written.
class ChunkWriter {
 public:
  // Well under 1 MiB, so that results on the same stream do not wait long behind a chunk.
  static constexpr size_t kChunkBytes = 512 << 10;

  // Each chunk starts as `header`.
  explicit ChunkWriter(v1::Frame header) : header_(std::move(header)) { StartChunk(); }

  // The chunk to which up to `bytes` may now be added.
  v1::Frame& WithRoomFor(size_t bytes) {
    if (bytes > room_) {
      chunks_.push_back(chunk_->SerializeAsString());
      arena_.Reset();
      StartChunk();
    }
    room_ -= bytes;
    return *chunk_;
  }

  size_t bytes() const {
    size_t total = chunk_->ByteSizeLong();
    for (const std::string& chunk : chunks_) total += chunk.size();
    return total;
  }

  EncodedFrame Finish() && {
    chunk_->set_last_chunk(true);
    chunks_.push_back(chunk_->SerializeAsString());
    return std::move(chunks_);
  }

 private:
  void StartChunk() {
    chunk_ = header_.New(&arena_);
    *chunk_ = header_;
    room_ = kChunkBytes;
  }

  const v1::Frame header_;
  // Enough for a player's frame, whose many small parts then need no allocation.
  alignas(std::max_align_t) std::array<char, 8 << 10> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  v1::Frame* chunk_;
  size_t room_;
  EncodedFrame chunks_;
};

}  // namespace throng::server
