#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

#include "base/assert.h"
#include "throng/internal/mutex.h"

namespace throng::internal {

// Reference-counted memory that goes back to its pool when the last holder lets go.
class BufferPool {
 public:
  struct alignas(64) Buffer {
    std::atomic<int> holders{1};
    size_t capacity = 0;  // In bytes, which follow this header.
    Buffer* next_free = nullptr;
  };

  BufferPool() = default;
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;
  ~BufferPool();

  // A buffer of at least `bytes`. It holds zeros, or what an earlier holder left.
  Buffer* Take(size_t bytes);
  void Release(Buffer* buffer);

 private:
  Mutex mutex_;
  Buffer* free_ ABSL_GUARDED_BY(mutex_) = nullptr;
  int free_count_ ABSL_GUARDED_BY(mutex_) = 0;
};

// A copy-on-write array: copies share memory until one of them writes. This is what makes a State
// free to take: a step writes each column afresh into a recycled buffer, and never touches one that
// a reader holds.
//
// Of all the copies, only the simulation's own may write or append.
template <typename T>
class Column {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // Vector code may read and write this many elements past the end.
  static constexpr size_t kPadding = 32;

  Column() : pool_(std::make_shared<BufferPool>()) {}
  Column(const Column& other) : pool_(other.pool_), elements_(other.elements_), size_(other.size_) {
    if (elements_ != nullptr) buffer()->holders.fetch_add(1, std::memory_order_relaxed);
  }
  Column& operator=(Column other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(elements_, other.elements_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Column() {
    if (elements_ != nullptr) pool_->Release(buffer());
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* data() const { return elements_; }
  const T& operator[](size_t index) const {
    THRONG_ASSERT(index < size_);
    return elements_[index];
  }
  std::span<const T> span() const { return {data(), size_}; }

  // Whether a reader holds these elements too.
  bool shared() const {
    return elements_ != nullptr && buffer()->holders.load(std::memory_order_acquire) > 1;
  }

  // Copies first if a reader holds these elements.
  T* Edit() {
    if (shared()) MoveToBufferOf(size_);
    return elements_;
  }

  // For a caller that will write all `size` elements. What was here is lost, unless a copy of this
  // column holds it.
  T* Overwrite(size_t size) {
    if (shared() || !Fits(size)) *this = Column(pool_, size);
    size_ = size;
    return elements_;
  }

  // Gives up the memory, once no copy holds it.
  void Drop() {
    if (!empty()) *this = Column();
  }

  // Readers never look past their own size, so this need not copy what they hold.
  void Append(const T& element) {
    if (!Fits(size_ + 1)) MoveToBufferOf(size_ + size_ / 2 + 1);
    elements_[size_++] = element;
  }

  // Appends default elements until there are `size`, with one move at most.
  void GrowTo(size_t size) {
    if (size <= size_) return;
    if (!Fits(size)) MoveToBufferOf(std::max(size, size_ + size_ / 2));
    std::fill(elements_ + size_, elements_ + size, T{});
    size_ = size;
  }

 private:
  Column(std::shared_ptr<BufferPool> pool, size_t size)
      : pool_(std::move(pool)),
        elements_(reinterpret_cast<T*>(pool_->Take((size + kPadding) * sizeof(T)) + 1)),
        size_(size) {}

  BufferPool::Buffer* buffer() const {
    return reinterpret_cast<BufferPool::Buffer*>(elements_) - 1;
  }

  bool Fits(size_t size) const {
    return elements_ != nullptr && (size + kPadding) * sizeof(T) <= buffer()->capacity;
  }

  void MoveToBufferOf(size_t capacity) {
    Column larger(pool_, capacity);
    std::copy_n(data(), size_, larger.elements_);
    larger.size_ = size_;
    *this = larger;
  }

  std::shared_ptr<BufferPool> pool_;
  T* elements_ = nullptr;  // They follow the header of their buffer.
  size_t size_ = 0;
};

// Double buffering: a phase reads a column's old contents from `before`, and writes every element
// of `after`.
template <typename T>
class Rewrite {
 public:
  Rewrite(Column<T>& column, size_t size) : old_(column), after(column.Overwrite(size)) {}

  // Leaves the elements from `begin` up to `end` as they were.
  void Keep(size_t begin, size_t end) const {
    THRONG_ASSERT(begin <= end && end <= old_.size());
    std::copy(before + begin, before + end, after + begin);
  }

 private:
  Column<T> old_;

 public:
  const T* const before = old_.data();
  T* const after;
};

}  // namespace throng::internal
