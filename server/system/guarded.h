#pragma once

#include <exception>
#include <new>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace throng::server {

// What `work` returns, a Status or a StatusOr, or else what it threw. One world or call that runs
// out of memory must not end the process, and the other worlds with it.
template <typename Work>
auto Guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the server ran out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("an unexpected error: ", error.what()));
  }
}

}  // namespace throng::server
