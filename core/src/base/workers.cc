#include "base/workers.h"

#include <algorithm>
#include <optional>

#include "base/float_mode.h"
#include "oneapi/tbb/blocked_range.h"
#include "oneapi/tbb/global_control.h"
#include "oneapi/tbb/info.h"
#include "oneapi/tbb/parallel_for.h"
#include "oneapi/tbb/parallel_sort.h"
#include "oneapi/tbb/task_arena.h"

namespace throng::internal {

struct Workers::Arena {
  std::optional<tbb::global_control> oversubscription;
  tbb::task_arena arena;
};

Workers::Workers(int threads)
    : arena_(std::make_unique<Arena>()),
      threads_(threads > 0 ? threads : tbb::info::default_concurrency()) {
  if (threads_ > tbb::info::default_concurrency()) {
    arena_->oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads_);
  }
  // An arena hands the mode that it was made in to every task that runs in it.
  const DefaultFloatMode mode;
  arena_->arena.initialize(threads_);
}

Workers::~Workers() = default;

void Workers::Run(absl::FunctionRef<void()> job) const {
  const DefaultFloatMode mode;
  arena_->arena.execute(job);
}

void Workers::ForEach(size_t count, absl::FunctionRef<void(size_t, size_t)> job) const {
  if (count == 0) return;
  if (threads_ == 1 || count == 1) {
    job(0, count);
    return;
  }
  tbb::parallel_for(tbb::blocked_range<size_t>(0, count),
                    [&](const auto& range) { job(range.begin(), range.end()); });
}

void Workers::ForEachBlock(size_t count, absl::FunctionRef<void(uint32_t)> job) const {
  ForEach(count, [&](size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) {
      MayStop();
      job(static_cast<uint32_t>(block));
    }
  });
}

void Workers::Sort(std::span<Event> events) const {
  threads_ == 1 ? std::sort(events.begin(), events.end())
                : tbb::parallel_sort(events.begin(), events.end());
}

}  // namespace throng::internal
