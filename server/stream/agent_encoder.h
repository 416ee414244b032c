#pragma once

#include "host/feed.h"
#include "stream/chunk_writer.h"
#include "stream/picture.h"

namespace throng::server {

// Writes who has come and gone since `from`, which is null for a first frame, and the agents of
// `to` in full or as deltas.
void WriteAgents(const News& news, const Picture* from, const Picture& to, ChunkWriter& out);

}  // namespace throng::server
