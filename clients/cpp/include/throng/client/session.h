#pragma once

#include <chrono>
#include <future>
#include <optional>

#include "absl/status/statusor.h"
#include "throng/v1/command.pb.h"
#include "throng/v1/frame.pb.h"
#include "throng/v1/query.pb.h"

namespace throng::client {

// A two-way stream to one world, shaped for a game loop: send input without waiting, and take the
// next frame when ready for it. A loop that falls behind skips states and loses no event.
//
// Any thread may call it. Destroying it ends the stream.
class Session {
 public:
  template <typename T>
  using Answer = std::future<absl::StatusOr<T>>;

  virtual ~Session() = default;

  // Batches apply in the order of these calls. Dropping an answer does not block.
  virtual Answer<v1::CommandResult> Submit(v1::CommandBatch batch) = 0;
  virtual Answer<v1::QueryBatchResult> Query(v1::QueryBatch batch) = 0;

  // If the server refuses the view, the old one stays and NextFrame gives the error once.
  virtual void SetView(const v1::View& view) = 0;

  // The next whole frame, or nothing if `timeout` passes first. After the stream has ended and its
  // frames are taken, the reason why.
  virtual absl::StatusOr<std::optional<v1::Frame>> NextFrame(std::chrono::milliseconds timeout) = 0;
};

}  // namespace throng::client
