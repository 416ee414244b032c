#pragma once

#include <memory>
#include <optional>

#include "host/feed.h"
#include "stream/baseline.h"
#include "stream/chunk_writer.h"

namespace throng::server {

// How far a reader has got.
struct Cursor {
  std::shared_ptr<const Baseline> baseline;  // Null before a stream's first frame.
  std::optional<uint64_t> tick;              // Empty then too, unless it is resuming.

  friend bool operator==(const Cursor&, const Cursor&) = default;
};

// The frame that takes a reader from `from` to `to`. `updates` is what has happened between them.
EncodedFrame EncodeFrame(uint64_t epoch, const ViewSpec& spec, const Updates& updates,
                         const Cursor& from, const Baseline& to);

}  // namespace throng::server
