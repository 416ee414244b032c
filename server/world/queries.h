#pragma once

#include "absl/status/statusor.h"
#include "throng/state.h"
#include "throng/v1/query.pb.h"
#include "world/limits.h"

namespace throng::server {

using Queries = google::protobuf::RepeatedPtrField<v1::Query>;

absl::Status CheckQueries(const Queries& queries, const ServerLimits& limits);

// The query must have been checked. Gives at most `most_hits`, whatever it asks for.
v1::QueryResult Answer(const v1::Query& query, const State& state, size_t most_hits);

// Checks and answers a client's batch, within the size of one message. Leaves the epoch unset.
absl::StatusOr<v1::QueryBatchResult> Answer(const v1::QueryBatch& batch, const State& state,
                                            const ServerLimits& limits);

}  // namespace throng::server
