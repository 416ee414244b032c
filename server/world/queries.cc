#include "world/queries.h"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "throng/proto/errors.h"
#include "world/map_queries.h"
#include "world/translate.h"

namespace throng::server {
namespace {

constexpr uint32_t kDefaultRayHits = 16;
constexpr uint32_t kDefaultOverlapHits = 256;

// Keeps a reply under 1 MiB.
constexpr size_t kMostHitsInReply = 16'384;
// A chunk is larger only if it has a single result.
constexpr size_t kChunkBytes = 512 << 10;

uint32_t HitsWanted(const v1::Query& query) {
  if (query.has_nearest()) return query.nearest().has_count() ? query.nearest().count() : 1;
  if (query.has_overlap()) {
    return query.overlap().has_max_hits() ? query.overlap().max_hits() : kDefaultOverlapHits;
  }
  return query.raycast().has_max_hits() ? query.raycast().max_hits() : kDefaultRayHits;
}

absl::Status Check(const v1::Query& query, const ServerLimits& limits) {
  THRONG_RETURN_IF_ERROR(QueryFromProto(query).status());
  if (query.has_nearest()) {
    return CheckLimit("count", query.nearest().count(), "max_query_hits", limits.max_query_hits);
  }
  return CheckLimit("max_hits", std::max(query.raycast().max_hits(), query.overlap().max_hits()),
                    "max_query_hits", limits.max_query_hits);
}

// An agent that is not seen must be answered like one that is not there.
AgentId OrNobody(AgentId id, const VisibleSet& visible, const Space& space) {
  return visible.for_teams == 0 || visible.Has(id, space) ? id : 0;
}

// Keeps a question from finding the agents that are not seen.
void Restrict(AnyQuery& question, const VisibleSet& visible) {
  const auto restrict = [&](auto& search) {
    search.for_teams = visible.for_teams;
    search.sight = visible.sight.get();
  };
  if (auto* ray = std::get_if<Ray>(&question)) restrict(*ray);
  if (auto* probe = std::get_if<Probe>(&question)) restrict(*probe);
  if (auto* enemies = std::get_if<query::NearestEnemies>(&question)) restrict(enemies->search);
}

absl::Status FindHits(const v1::Query& query, const AnyQuery& question, const Space& space,
                      Allowance& allowance, v1::QueryResult& result) {
  std::vector<Hit> hits(std::min<size_t>(HitsWanted(query), allowance.hits));
  const absl::StatusOr<Found> found =
      query.has_raycast() ? space.Raycast(std::get<Ray>(question), hits, allowance.work)
                          : space.Overlap(std::get<Probe>(question), hits, allowance.work);
  THRONG_RETURN_IF_ERROR(found.status());
  allowance.hits -= found->hit_count;
  allowance.work -= found->work;
  // A nearest query expects there to be more, so it is not marked as truncated.
  result.set_truncated(found->truncated &&
                       (!query.has_nearest() || hits.size() < HitsWanted(query)));
  for (size_t i = 0; i < found->hit_count; ++i) ToProto(hits[i], *result.add_hits());
  return absl::OkStatus();
}

absl::Status FindEnemies(const query::NearestEnemies& asked, const Space& space,
                         const VisibleSet& visible, Allowance& allowance, v1::QueryResult& result) {
  const size_t count = std::min(asked.agents.size(), allowance.hits);
  allowance.hits -= count;
  result.set_truncated(count < asked.agents.size());
  v1::Enemies& enemies = *result.mutable_enemies();
  for (const AgentId agent : asked.agents.first(count)) {
    const absl::StatusOr<Enemy> enemy =
        space.NearestEnemy(OrNobody(agent, visible, space), asked.search, allowance.work);
    THRONG_RETURN_IF_ERROR(enemy.status());
    allowance.work -= enemy->work;
    enemies.add_ids(enemy->id);
    enemies.add_distances(enemy->distance);
  }
  return absl::OkStatus();
}

absl::Status FindSight(const SightLine& line, const Space& space, const VisibleSet& visible,
                       Allowance& allowance, v1::QueryResult& result) {
  result.set_visible(false);
  for (const AgentId end : {line.from_agent, line.to_agent}) {
    if (OrNobody(end, visible, space) != end) return absl::OkStatus();
  }
  const absl::StatusOr<Sight> sight = space.LineOfSight(line, allowance.work);
  THRONG_RETURN_IF_ERROR(sight.status());
  allowance.work -= sight->work;
  result.set_visible(sight->visible);
  if (!sight->blocker) return absl::OkStatus();
  result.set_truncated(allowance.hits == 0);
  if (result.truncated()) return absl::OkStatus();
  --allowance.hits;
  ToProto(*sight->blocker, *result.add_hits());
  return absl::OkStatus();
}

absl::Status InQuery(int index, const absl::Status& status) {
  return proto::At(absl::StrCat("queries[", index, "]"), status);
}

// Calls `take(result)` for each query. No result has more hits than one reply holds.
absl::Status AnswerEach(const v1::QueryBatch& batch, const Timeline& timeline,
                        const ServerLimits& limits, size_t max_hits,
                        absl::FunctionRef<void(v1::QueryResult)> take) {
  THRONG_RETURN_IF_ERROR(CheckQueries(batch.queries(), limits));
  const absl::StatusOr<Vision> vision = Vision::For(batch.vision());
  if (!vision.ok()) return proto::At("vision", vision.status());
  Allowance allowance{.work = limits.max_query_work};
  for (int i = 0; i < batch.queries_size(); ++i) {
    const size_t room = allowance.hits = std::min(max_hits, kMostHitsInReply);
    absl::StatusOr<v1::QueryResult> result =
        Answer(batch.queries(i), timeline, allowance, If(batch.has_vision(), *vision));
    if (absl::IsResourceExhausted(result.status())) {
      result = absl::ResourceExhaustedError(absl::StrFormat(
          "the batch would look at more than max_query_work, which is %d agents and walls",
          limits.max_query_work));
    }
    if (!result.ok()) return InQuery(i, result.status());
    max_hits -= room - allowance.hits;
    take(*std::move(result));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckQueries(const Queries& queries, const ServerLimits& limits) {
  THRONG_RETURN_IF_ERROR(CheckLimit("the number of queries", queries.size(), "max_batch_queries",
                                    limits.max_batch_queries));
  for (int i = 0; i < queries.size(); ++i) {
    if (const absl::Status status = Check(queries[i], limits); !status.ok())
      return InQuery(i, status);
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::QueryResult> Answer(const v1::Query& query, const Timeline& timeline,
                                       Allowance& allowance, const std::optional<Vision>& vision) {
  const absl::StatusOr<const Space*> space =
      timeline.At(query.has_tick() ? query.tick() : timeline.newest().tick());
  if (!space.ok()) return space.status();
  const VisibleSet visible = timeline.SightsAt((*space)->tick()).For(vision);
  AnyQuery question = *QueryFromProto(query);
  Restrict(question, visible);
  if (auto* route = std::get_if<query::AgentRoute>(&question))
    route->agent = OrNobody(route->agent, visible, **space);
  v1::QueryResult result;
  result.set_tick((*space)->tick());
  const auto answer = [&]<typename Question>(const Question& asked) {
    if constexpr (std::is_same_v<Question, Ray> || std::is_same_v<Question, Probe>) {
      return FindHits(query, question, **space, allowance, result);
    } else if constexpr (std::is_same_v<Question, query::NearestEnemies>) {
      return FindEnemies(asked, **space, visible, allowance, result);
    } else if constexpr (std::is_same_v<Question, SightLine>) {
      return FindSight(asked, **space, visible, allowance, result);
    } else {
      return MapQueries(**space, timeline.newest(), allowance, result).Answer(asked);
    }
  };
  THRONG_RETURN_IF_ERROR(std::visit(answer, question));
  return result;
}

absl::StatusOr<v1::QueryBatchResult> Answer(const v1::QueryBatch& batch, const Timeline& timeline,
                                            const ServerLimits& limits) {
  v1::QueryBatchResult results;
  results.set_tick(timeline.newest().tick());
  THRONG_RETURN_IF_ERROR(
      AnswerEach(batch, timeline, limits, kMostHitsInReply,
                 [&](v1::QueryResult result) { *results.add_results() = std::move(result); }));
  return results;
}

absl::Status AnswerInChunks(const v1::QueryBatch& batch, const Timeline& timeline,
                            const ServerLimits& limits, size_t max_hits,
                            absl::FunctionRef<void(v1::QueryBatchResult)> take) {
  v1::QueryBatchResult chunk;
  size_t chunk_bytes = 0;
  const auto flush = [&] {
    chunk.set_tick(timeline.newest().tick());
    take(std::exchange(chunk, {}));
    chunk_bytes = 0;
  };
  THRONG_RETURN_IF_ERROR(AnswerEach(batch, timeline, limits, max_hits, [&](v1::QueryResult result) {
    const size_t bytes = result.ByteSizeLong();
    if (chunk_bytes > 0 && chunk_bytes + bytes > kChunkBytes) flush();
    chunk_bytes += bytes;
    *chunk.add_results() = std::move(result);
  }));
  flush();
  return absl::OkStatus();
}

}  // namespace throng::server
