#include "session_queue.h"

#include <algorithm>
#include <thread>

#include "absl/synchronization/mutex.h"

namespace throng::client {
namespace {

// As many as gRPC's callback API has.
int DefaultThreads() {
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()) / 2, 2, 16);
}

void Drive(grpc::CompletionQueue* queue) {
  void* tag = nullptr;
  for (bool ok = false; queue->Next(&tag, &ok);) (*static_cast<Completion*>(tag))(ok);
}

}  // namespace

grpc::CompletionQueue& SessionQueue(int threads) {
  struct Shared {
    grpc::CompletionQueue queue;
    absl::Mutex mutex;
    int threads ABSL_GUARDED_BY(mutex) = 0;
  };
  static auto* const shared = new Shared;
  const int wanted = threads > 0 ? threads : DefaultThreads();
  const absl::MutexLock lock(&shared->mutex);
  for (; shared->threads < wanted; ++shared->threads) std::thread(Drive, &shared->queue).detach();
  return shared->queue;
}

}  // namespace throng::client
