#pragma once

#include <memory>
#include <optional>

#include "host/feed.h"
#include "stream/chunk_writer.h"
#include "stream/picture.h"

namespace throng::server {

// How far a reader has got.
struct Bookmark {
  std::shared_ptr<const Picture> picture;  // Null before a stream's first frame.
  std::optional<uint64_t> tick;            // Empty then too, unless it is resuming.

  friend bool operator==(const Bookmark&, const Bookmark&) = default;
};

// The frame that takes a reader from `from` to `to`. `news` is what has happened between them.
EncodedFrame EncodeFrame(uint64_t epoch, const ViewSpec& spec, const News& news,
                         const Bookmark& from, const Picture& to);

}  // namespace throng::server
