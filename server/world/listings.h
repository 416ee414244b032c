#pragma once

#include "absl/status/statusor.h"
#include "throng/state.h"
#include "throng/v1/simulation_service.pb.h"
#include "world/vision.h"

namespace throng::server {

// Each gives one page, which fits a message, and leaves the epoch unset.
absl::StatusOr<v1::ListAgentsResponse> List(const v1::ListAgentsRequest& request,
                                            const State& state);
// Puts 0 for each leader or target that is not seen.
void ConcealTargets(const VisibleSet& visible, const State& state, v1::ListAgentsResponse& page);
absl::StatusOr<v1::ListFlocksResponse> List(const v1::ListFlocksRequest& request,
                                            const State& state);
absl::StatusOr<v1::ListAreasResponse> List(const v1::ListAreasRequest& request, const State& state);
absl::StatusOr<v1::ListLinksResponse> List(const v1::ListLinksRequest& request, const State& state);
absl::StatusOr<v1::ListGroundResponse> List(const v1::ListGroundRequest& request,
                                            const State& state);

}  // namespace throng::server
