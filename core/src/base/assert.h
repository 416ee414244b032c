#pragma once

// THRONG_ASSERT states an invariant of the core. Bad input gets a Status, never an assertion. It is
// checked in Debug builds and with the CMake option THRONG_ASSERTIONS. In other builds the
// condition must still compile, but is not evaluated.

#include <cstdio>
#include <cstdlib>

namespace throng::internal {

#ifdef THRONG_ASSERTIONS
inline constexpr bool kAssertions = true;
#else
inline constexpr bool kAssertions = false;
#endif

[[noreturn]] inline void AssertionFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace throng::internal

#define THRONG_ASSERT(...)                           \
  (!::throng::internal::kAssertions || (__VA_ARGS__) \
       ? void()                                      \
       : ::throng::internal::AssertionFailed(#__VA_ARGS__, __FILE__, __LINE__))
