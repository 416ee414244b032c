#pragma once

#include "stream/baseline.h"
#include "stream/chunk_writer.h"

namespace throng::server {

// Writes the obstacles and cells that differ between two baselines. `before` is null for a first
// frame.
void WriteObstacles(const Baseline* before, const Baseline& after, ChunkWriter& out);

}  // namespace throng::server
