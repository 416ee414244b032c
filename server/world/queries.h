#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "throng/v1/query.pb.h"
#include "world/limits.h"
#include "world/timeline.h"

namespace throng::server {

using Queries = google::protobuf::RepeatedPtrField<v1::Query>;

absl::Status CheckQueries(const Queries& queries, const ServerLimits& limits);

// What is left for the rest of a batch.
struct Allowance {
  size_t hits = SIZE_MAX;  // So is each point of a path or an area, part of a mesh and enemy.
  size_t work = SIZE_MAX;
};

// The query must have been checked.
absl::StatusOr<v1::QueryResult> Answer(const v1::Query& query, const Timeline& timeline,
                                       Allowance& allowance,
                                       const std::optional<Vision>& vision = {});

// Checks and answers a client's batch, within the size of one message. Leaves the epoch unset.
absl::StatusOr<v1::QueryBatchResult> Answer(const v1::QueryBatch& batch, const Timeline& timeline,
                                            const ServerLimits& limits);

// The same, but whole: each query has the room of one message, and all together have `max_hits`.
// It calls `take` for each chunk, at least once. After an error, those are to be dropped.
absl::Status AnswerInChunks(const v1::QueryBatch& batch, const Timeline& timeline,
                            const ServerLimits& limits, size_t max_hits,
                            absl::FunctionRef<void(v1::QueryBatchResult)> take);

}  // namespace throng::server
