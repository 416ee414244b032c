#pragma once

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "host/registry.h"
#include "host/thread_pool.h"

namespace throng::server {

std::unique_ptr<grpc::Service> MakeWorldService(Registry& registry);
std::unique_ptr<grpc::Service> MakeSimulationService(Registry& registry, ThreadPool& pool);

}  // namespace throng::server
