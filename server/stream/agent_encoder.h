#pragma once

#include "host/feed.h"
#include "stream/baseline.h"
#include "stream/chunk_writer.h"
#include "stream/packed_encoder.h"

namespace throng::server {

// Writes who has come and gone since `from`, which is null for a first frame, and the agents of
// `to` in full or as deltas. A packed frame follows on from `trend`, and returns the next.
std::shared_ptr<const Trend> WriteAgents(const ViewSpec& spec, const Updates& updates,
                                         const Baseline* from, const Trend* trend,
                                         const Baseline& to, ChunkWriter& out);

}  // namespace throng::server
