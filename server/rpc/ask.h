#pragma once

#include "access/principal.h"
#include "host/runner.h"
#include "system/guarded.h"
#include "throng/proto/errors.h"
#include "world/queries.h"

namespace throng::server {

// Answers a batch of queries from a world's latest tick, as far as the caller may ask them.
inline absl::StatusOr<v1::QueryBatchResult> Ask(const Runner& runner, const Principal& principal,
                                                v1::QueryBatch& batch, const ServerLimits& limits) {
  return Guarded([&]() -> absl::StatusOr<v1::QueryBatchResult> {
    const Runner::Published latest = runner.feed()->Latest();
    THRONG_RETURN_IF_ERROR(principal.Allow(batch, latest->timeline));
    absl::StatusOr<v1::QueryBatchResult> result = Answer(batch, latest->timeline, limits);
    if (result.ok()) result->set_epoch(runner.feed()->epoch());
    return result;
  });
}

// The same, but whole. After an error, the chunks that `take` has had are to be dropped.
inline absl::Status AskInChunks(const Runner& runner, const Principal& principal,
                                v1::QueryBatch& batch, const ServerLimits& limits,
                                absl::FunctionRef<void(v1::QueryBatchResult)> take) {
  // About 5 MB, for each stream that such a caller may open.
  constexpr size_t kMostUntrustedHits = 131'072;
  // About 150 MB. Listing hits costs work, so the default max_query_work comes first.
  constexpr size_t kMostTrustedHits = 4'194'304;
  return Guarded([&]() -> absl::Status {
    const Runner::Published latest = runner.feed()->Latest();
    THRONG_RETURN_IF_ERROR(principal.Allow(batch, latest->timeline));
    const size_t max_hits = principal.is_player_or_viewer() ? kMostUntrustedHits : kMostTrustedHits;
    return AnswerInChunks(batch, latest->timeline, limits, max_hits,
                          [&](v1::QueryBatchResult chunk) {
                            chunk.set_epoch(runner.feed()->epoch());
                            take(std::move(chunk));
                          });
  });
}

}  // namespace throng::server
