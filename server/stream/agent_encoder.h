#pragma once

#include "host/feed.h"
#include "stream/baseline.h"
#include "stream/chunk_writer.h"

namespace throng::server {

// Writes who has come and gone since `from`, which is null for a first frame, and the agents of
// `to` in full or as deltas.
void WriteAgents(const Updates& updates, const Baseline* from, const Baseline& to,
                 ChunkWriter& out);

}  // namespace throng::server
