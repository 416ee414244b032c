#include "rpc/timers.h"

#include <utility>

#include "grpcpp/alarm.h"

namespace throng::server {

Timer Timers::At(absl::Time due, std::function<void()> action) {
  auto alarm = std::make_shared<grpc::Alarm>();
  alarm->Set(absl::ToChronoTime(due), [action = std::move(action)](bool is_due) {
    if (is_due) action();
  });
  return alarm;
}

}  // namespace throng::server
