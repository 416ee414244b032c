#include "base/column.h"

#include <sys/mman.h>

#include <new>

namespace throng::internal {
namespace {

// A step has up to three versions of a column alive, and readers let go of theirs in bursts. Any
// more spare buffers than this are memory that a stalled reader once needed.
constexpr int kMostFreeBuffers = 4;

// A new buffer is this much larger than asked for, so that a crowd can grow a little within it.
constexpr size_t kBytesPerSpareByte = 32;
constexpr size_t kSpareBytes = 4096;

constexpr std::align_val_t kAlignment{alignof(BufferPool::Buffer)};

// A step streams through some twenty arrays, which with small pages overflows the TLB.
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
    const MutexLock lock(mutex_);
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
  const size_t capacity = bytes + bytes / kBytesPerSpareByte + kSpareBytes;
  auto* buffer = new (::operator new(sizeof(Buffer) + capacity, kAlignment)) Buffer;
  buffer->capacity = capacity;
  AskForHugePages(buffer + 1, capacity);
  std::memset(static_cast<void*>(buffer + 1), 0, capacity);
  return buffer;
}

void BufferPool::Release(Buffer* buffer) {
  THRONG_ASSERT(buffer->holders > 0);
  if (buffer->holders.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
  {
    const MutexLock lock(mutex_);
    if (free_count_ < kMostFreeBuffers) {
      buffer->next_free = std::exchange(free_, buffer);
      ++free_count_;
      return;
    }
  }
  Delete(buffer);
}

}  // namespace throng::internal
