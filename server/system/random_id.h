#pragma once

#include <cstdint>

namespace throng::server {

// It is never 0, and is small enough to be exact in a double, for clients that have nothing else.
uint64_t RandomId();

}  // namespace throng::server
