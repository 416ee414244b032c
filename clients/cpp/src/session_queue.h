#pragma once

#include <functional>

#include "grpcpp/completion_queue.h"

namespace throng::client {

// What to do when an operation of gRPC has ended. Its address is that operation's tag.
using Completion = std::function<void(bool ok)>;

// The completion queue of all the gRPC sessions of the process, with at least as many threads as
// ClientOptions::session_threads asks for. They never end.
grpc::CompletionQueue& SessionQueue(int threads);

}  // namespace throng::client
