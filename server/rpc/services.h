#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "host/registry.h"
#include "host/thread_pool.h"

namespace throng::server {

std::unique_ptr<grpc::Service> MakeWorldService(Registry& registry);
// Queries, listings and hashes can take long, so they have a pool apart from frames and replies.
std::unique_ptr<grpc::Service> MakeSimulationService(Registry& registry, ThreadPool& pool,
                                                     ThreadPool& query_pool);

}  // namespace throng::server
