#include "world/queries.h"

#include <algorithm>
#include <vector>

#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

constexpr uint32_t kDefaultHits = 16;

// Keeps a reply under 1 MiB.
constexpr size_t kMostHitsInReply = 16'384;

uint32_t HitsWanted(const v1::Raycast& raycast) {
  return raycast.has_max_hits() ? raycast.max_hits() : kDefaultHits;
}

absl::Status Check(const v1::Query& query, const ServerLimits& limits) {
  if (!query.has_raycast()) {
    return absl::InvalidArgumentError("the query is empty, or of a kind that this server lacks");
  }
  THRONG_RETURN_IF_ERROR(RayFromProto(query.raycast()).status());
  return CheckLimit("max_hits", query.raycast().max_hits(), "max_query_hits",
                    limits.max_query_hits);
}

}  // namespace

absl::Status CheckQueries(const Queries& queries, const ServerLimits& limits) {
  THRONG_RETURN_IF_ERROR(CheckLimit("the number of queries", queries.size(), "max_batch_queries",
                                    limits.max_batch_queries));
  for (int i = 0; i < queries.size(); ++i) {
    if (const absl::Status status = Check(queries[i], limits); !status.ok()) {
      return proto::At(absl::StrCat("queries[", i, "]"), status);
    }
  }
  return absl::OkStatus();
}

v1::QueryResult Answer(const v1::Query& query, const State& state, size_t most_hits) {
  const size_t possible = state.active_count() + state.obstacles()->size();
  std::vector<RaycastHit> hits(
      std::min({size_t{HitsWanted(query.raycast())}, most_hits, possible}));
  const RaycastResult found = *state.Raycast(*RayFromProto(query.raycast()), hits);
  v1::QueryResult result;
  result.set_tick(state.tick());
  result.set_truncated(found.truncated);
  for (size_t i = 0; i < found.hit_count; ++i) ToProto(hits[i], *result.add_hits());
  return result;
}

absl::StatusOr<v1::QueryBatchResult> Answer(const v1::QueryBatch& batch, const State& state,
                                            const ServerLimits& limits) {
  THRONG_RETURN_IF_ERROR(CheckQueries(batch.queries(), limits));
  v1::QueryBatchResult result;
  result.set_tick(state.tick());
  size_t room = kMostHitsInReply;
  for (const v1::Query& query : batch.queries()) {
    room -= (*result.add_results() = Answer(query, state, room)).hits_size();
  }
  return result;
}

}  // namespace throng::server
