#pragma once

#include "absl/status/status.h"
#include "throng/state.h"
#include "world/queries.h"
#include "world/translate.h"

namespace throng::server {

// Answers one of the queries about the map and the routes over it, which have no hits. What does
// not fit the allowance is left out, and the result is marked as truncated.
class MapQueries {
 public:
  // `space` is of the tick that was asked for.
  MapQueries(const Space& space, const State& newest, Allowance& allowance, v1::QueryResult& result)
      : space_(space), newest_(newest), allowance_(allowance), result_(result) {}

  absl::Status Answer(const PathRequest& request);
  absl::Status Answer(const query::FreePlace& query);
  absl::Status Answer(const query::RandomPlace& query);
  absl::Status Answer(const query::MeshAround& query);
  absl::Status Answer(const query::AgentRoute& query);
  absl::Status Answer(const query::AreasAndLinks& query);

 private:
  absl::Status CheckNewest(const char* kind) const;
  absl::Status Spend(size_t work);
  // How many of `wanted` hits there is room for.
  size_t TakeRoom(size_t wanted);
  absl::Status Write(Path path);

  const Space& space_;
  const State& newest_;
  Allowance& allowance_;
  v1::QueryResult& result_;
};

}  // namespace throng::server
