#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "throng/v1/simulation_service.pb.h"

namespace throng::client {

struct SessionOptions {
  // How long to keep trying after the connection breaks. With 0, a break ends the session.
  std::chrono::milliseconds reconnect_for = std::chrono::seconds(30);

  // If the events since the last frame are gone, or the world has a new epoch, go on from the
  // newest state and do not fail. The frame that follows such a gap has `first` set, and an
  // `events_after` or `epoch` that does not match the frame before.
  bool start_afresh = false;

  // Gets the frames in place of NextFrame, one at a time on one of the transport's threads, and
  // last the reason why the session ended. It may call the session, but must not wait for an answer
  // or destroy it.
  std::function<void(absl::StatusOr<v1::Frame>)> on_frame;
};

// A two-way stream to one world, shaped for a game loop: send input without waiting, and take the
// next frame when ready for it. A loop that falls behind skips states and loses no event.
//
// When the connection breaks, it connects again, resumes after its last frame, and resends what was
// not answered. Each batch still applies once, and Frame.sequence counts on.
//
// Any thread may call it. Destroying it ends the stream.
class Session {
 public:
  template <typename T>
  using Answer = std::future<absl::StatusOr<T>>;

  virtual ~Session() = default;

  // Requests reach the world in the order of these calls. Dropping an answer does not block.
  virtual Answer<v1::CommandResult> Submit(v1::CommandBatch batch) = 0;
  virtual Answer<v1::QueryBatchResult> Query(v1::QueryBatch batch) = 0;
  // If the server refuses the view, the old one stays.
  virtual Answer<v1::ViewResult> SetView(v1::View view) = 0;
  // Replaces the token without a break. Later streams use it too, until ClientOptions::token gives
  // a new one. A game's own subclass, such as a test double, need not have it.
  virtual Answer<v1::RenewResult> Renew(std::string /*token*/) {
    std::promise<absl::StatusOr<v1::RenewResult>> answer;
    answer.set_value(absl::UnimplementedError("this session has no token to renew"));
    return answer.get_future();
  }

  // The next whole frame, or nothing if `timeout` passes first. After the session has ended and its
  // frames are taken, the reason why.
  virtual absl::StatusOr<std::optional<v1::Frame>> NextFrame(std::chrono::milliseconds timeout) = 0;

  // How often it has got its stream back.
  virtual uint64_t reconnects() const = 0;
};

}  // namespace throng::client
