#include "world/queries.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "throng/proto/errors.h"
#include "world/translate.h"

namespace throng::server {
namespace {

constexpr uint32_t kDefaultHits = 16;
constexpr uint32_t kDefaultPage = 1000;

// These keep a reply under 1 MiB.
constexpr size_t kMostHitsInReply = 16'384;
constexpr uint32_t kLargestPage = 4000;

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

absl::StatusOr<v1::ListAgentsResponse> ListAgents(const v1::ListAgentsRequest& request,
                                                  const State& state) {
  v1::ListAgentsResponse page;
  page.set_tick(state.tick());
  if (!request.ids().empty()) {
    THRONG_RETURN_IF_ERROR(
        CheckLimit("the number of ids", request.ids_size(), "the largest page", kLargestPage));
    std::vector<AgentId> ids(request.ids().begin(), request.ids().end());
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    for (const AgentId id : ids) {
      const size_t index = state.LowerBound(id);
      if (index == state.agent_count()) break;
      if (const Agent agent = state.agent(index); agent.id == id)
        ToProto(agent, *page.add_agents());
    }
    return page;
  }

  AgentId first_id = 0;
  if (!request.page_token().empty() && !absl::SimpleAtoi(request.page_token(), &first_id)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "page_token is ", proto::Quoted(request.page_token()), ", which no page has given"));
  }
  const size_t size =
      request.page_size() == 0 ? kDefaultPage : std::min(request.page_size(), kLargestPage);
  const size_t begin = state.LowerBound(first_id);
  const size_t end = std::min(begin + size, state.agent_count());
  for (size_t i = begin; i < end; ++i) ToProto(state.agent(i), *page.add_agents());
  if (end < state.agent_count()) page.set_next_page_token(absl::StrCat(state.agent(end).id));
  return page;
}

}  // namespace throng::server
