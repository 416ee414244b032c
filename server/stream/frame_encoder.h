#pragma once

#include <memory>
#include <optional>

#include "host/feed.h"
#include "stream/baseline.h"
#include "stream/chunk_writer.h"
#include "stream/packed_encoder.h"

namespace throng::server {

// How far a reader has got.
struct Cursor {
  std::shared_ptr<const Baseline> baseline;  // Null before a stream's first frame.
  std::optional<uint64_t> tick;              // Empty then too, unless it is resuming.
  std::shared_ptr<const Trend> trend;        // Only after a packed frame.

  friend bool operator==(const Cursor&, const Cursor&) = default;
};

// The frame that takes a reader from `from` to `reached`. `updates` is what has happened between
// them. It sets `reached.trend`.
EncodedFrame EncodeFrame(uint64_t epoch, const ViewSpec& spec, const Updates& updates,
                         const Cursor& from, Cursor& reached);

}  // namespace throng::server
