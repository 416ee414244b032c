#pragma once

#include "stream/chunk_writer.h"
#include "stream/picture.h"

namespace throng::server {

// Writes the obstacles and cells that differ between two pictures. `before` is null for a first
// frame.
void WriteObstacles(const Picture* before, const Picture& after, ChunkWriter& out);

}  // namespace throng::server
