#pragma once

#include <atomic>
#include <memory>

#include "host/registry.h"
#include "rpc/gate.h"
#include "rpc/timers.h"
#include "rpc/transport.h"
#include "stream/shared_view.h"
#include "system/fair_pool.h"
#include "system/guarded.h"
#include "throng/proto/errors.h"

namespace throng::server {

// Work that can take long has threads of its own, so that it delays nothing small.
struct Pools {
  explicit Pools(int cores)
      : quick(cores, "replies"),
        large_frames(cores, "large frames"),
        large_requests(cores, "large requests"),
        queries(cores, "queries"),
        calls(cores, "calls", Niceness::kNone) {}

  // Each of these may post to any other, so all must stop before the first is destroyed.
  void Stop() {
    for (FairPool* pool : {&calls, &large_requests, &queries, &large_frames}) pool->Stop();
    quick.Stop();
  }

  ThreadPool quick;  // Replies, the opening of a Join, and most frames of WebSockets.
  FairPool large_frames;
  FairPool large_requests;  // Parses and checks them.
  FairPool queries;         // Also listings and hashes.
  FairPool calls;           // Those that wait for a disk or a world.
};

// Up to this size, handing a request to another thread would cost more than handling it.
inline constexpr size_t kSmallRequestBytes = 1024;

// Players and viewers are told apart by their tokens, and others by their connections.
inline std::string CallerOf(const Principal& principal, const CallHeader& header) {
  return principal.is_player_or_viewer() ? principal.identity() : header.peer;
}

// What the calls of a server share.
struct Backend {
  Registry& registry;
  Gate& gate;
  Pools& pools;
  Clock& clock;
  Timers& timers;
  ServerMeters& meters;
  const ServerLimits& limits = registry.environment().limits;
  ViewTable views{limits.max_view_agents};
  std::atomic<uint32_t> transfers = 0;  // Uploads and downloads in progress.
};

// Runs a Join until either end stops it.
void ServeJoin(Backend& backend, std::shared_ptr<Transport> transport);

}  // namespace throng::server
