#pragma once

#include <future>
#include <memory>

#include "absl/status/statusor.h"

namespace throng::server {

// Calls `start(reply)` and waits for the reply.
template <typename T, typename Start>
absl::StatusOr<T> Await(const Start& start) {
  const auto promise = std::make_shared<std::promise<absl::StatusOr<T>>>();
  start([promise](absl::StatusOr<T> value) { promise->set_value(std::move(value)); });
  return promise->get_future().get();
}

}  // namespace throng::server
