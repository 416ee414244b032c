#pragma once

#include "base/column.h"
#include "base/workers.h"

namespace throng::internal {

// Fewer elements than this are not worth another thread.
inline constexpr size_t kElementsInCopyJob = 16'384;

// Calls `job(begin, end)` on ranges that make up 0 to `size`, for work as light as a copy.
void ForEachCopyJob(const Workers& workers, size_t size, const auto& job) {
  workers.Run([&] {
    workers.ForEach((size + kElementsInCopyJob - 1) / kElementsInCopyJob,
                    [&](size_t begin, size_t end) {
                      job(begin * kElementsInCopyJob, std::min(end * kElementsInCopyJob, size));
                    });
  });
}

// As Column::Edit, but all threads share the copy. It would otherwise be most of what a tick does
// on one thread.
template <typename T>
T* EditInParallel(const Workers& workers, Column<T>& column) {
  if (column.shared() && column.size() > kElementsInCopyJob) {
    const Rewrite copy(column, column.size());
    ForEachCopyJob(workers, column.size(),
                   [&](size_t begin, size_t end) { copy.Keep(begin, end); });
  }
  return column.Edit();
}

}  // namespace throng::internal
