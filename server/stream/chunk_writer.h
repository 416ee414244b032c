#pragma once

#include <string>
#include <utility>
#include <vector>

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
  explicit ChunkWriter(v1::Frame header) : header_(std::move(header)), chunk_(header_) {}

  // The chunk to which up to `bytes` may now be added.
  v1::Frame& WithRoomFor(size_t bytes) {
    if (bytes > room_) {
      chunks_.push_back(chunk_.SerializeAsString());
      chunk_ = header_;
      room_ = kChunkBytes;
    }
    room_ -= bytes;
    return chunk_;
  }

  size_t bytes() const {
    size_t total = chunk_.ByteSizeLong();
    for (const std::string& chunk : chunks_) total += chunk.size();
    return total;
  }

  EncodedFrame Finish() && {
    chunk_.set_last_chunk(true);
    chunks_.push_back(chunk_.SerializeAsString());
    return std::move(chunks_);
  }

 private:
  const v1::Frame header_;
  v1::Frame chunk_;
  size_t room_ = kChunkBytes;
  EncodedFrame chunks_;
};

}  // namespace throng::server
