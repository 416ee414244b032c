#pragma once

// std::mutex, annotated for Clang's thread safety analysis, which `./dev lint` runs. absl::Mutex
// has the annotations too, but ThreadSanitizer cannot see into a packaged Abseil.

#include <mutex>

#include "absl/base/thread_annotations.h"

namespace throng::internal {

class ABSL_LOCKABLE Mutex {
 private:
  friend class MutexLock;
  friend class MutexUnlock;
  std::mutex mutex_;
};

// A std::condition_variable can wait on it.
class ABSL_SCOPED_LOCKABLE MutexLock : public std::unique_lock<std::mutex> {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex)
      : unique_lock(mutex.mutex_) {}
  ~MutexLock() ABSL_UNLOCK_FUNCTION() {}

  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() { lock(); }
  void Unlock() ABSL_UNLOCK_FUNCTION() { unlock(); }

 private:
  using unique_lock::lock;
  using unique_lock::unlock;
};

// Clang knows that the destructor locks again only if the release is exclusive, and Abseil has no
// macro for that.
#if ABSL_HAVE_ATTRIBUTE(release_capability)
#define THRONG_RELEASES(...) __attribute__((release_capability(__VA_ARGS__)))
#else
#define THRONG_RELEASES(...)
#endif

// Releases a mutex that is held, until the end of the scope.
class ABSL_SCOPED_LOCKABLE MutexUnlock {
 public:
  explicit MutexUnlock(Mutex& mutex) THRONG_RELEASES(mutex) : mutex_(mutex.mutex_) {
    mutex_.unlock();
  }
  MutexUnlock(const MutexUnlock&) = delete;
  MutexUnlock& operator=(const MutexUnlock&) = delete;
  ~MutexUnlock() THRONG_RELEASES() { mutex_.lock(); }

 private:
  std::mutex& mutex_;
};

}  // namespace throng::internal
