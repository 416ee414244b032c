#include "state/column.h"

#include <sys/mman.h>

#include <new>

namespace throng::internal {
namespace {

// A step has up to three versions of a column alive, and readers let go of theirs in bursts. Any
// more spare buffers than this are memory that a stalled reader once needed.
constexpr int kMostFreeBuffers = 4;

constexpr std::align_val_t kAlignment{alignof(BufferPool::Buffer)};

// A step streams through some twenty arrays, and with small pages spends much of it finding them.
void AskForHugePages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, memory, bytes) == nullptr) return;
  madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

void Delete(BufferPool::Buffer* buffer) { ::operator delete(buffer, kAlignment); }

}  // namespace

BufferPool::~BufferPool() {
  while (free_ != nullptr) Delete(std::exchange(free_, free_->next_free));
}

BufferPool::Buffer* BufferPool::Take(size_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    while (free_ != nullptr) {
      Buffer* buffer = std::exchange(free_, free_->next_free);
      --free_count_;
      if (buffer->capacity >= bytes) {
        buffer->holders.store(1, std::memory_order_relaxed);
        return buffer;
      }
      Delete(buffer);
    }
  }
  // The margin lets a crowd grow a little without new buffers.
  const size_t capacity = bytes + bytes / 32 + 4096;
  auto* buffer = new (::operator new(sizeof(Buffer) + capacity, kAlignment)) Buffer;
  buffer->capacity = capacity;
  AskForHugePages(buffer + 1, capacity);
  std::memset(static_cast<void*>(buffer + 1), 0, capacity);
  return buffer;
}

void BufferPool::Release(Buffer* buffer) {
  if (buffer->holders.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
  {
    const std::lock_guard lock(mutex_);
    if (free_count_ < kMostFreeBuffers) {
      buffer->next_free = std::exchange(free_, buffer);
      ++free_count_;
      return;
    }
  }
  Delete(buffer);
}

}  // namespace throng::internal
