#pragma once

#include <functional>
#include <memory>

#include "absl/time/time.h"

namespace throng::server {

// Dropping the last copy cancels it, though its action may be running already.
using Timer = std::shared_ptr<void>;

// The deadlines of streams, which go by the wall clock as tokens do. Tests override it.
class Timers {
 public:
  virtual ~Timers() = default;

  // Never calls `action` from within.
  [[nodiscard]] virtual Timer At(absl::Time due, std::function<void()> action);
};

}  // namespace throng::server
