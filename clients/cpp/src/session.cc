#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "absl/random/random.h"
#include "connection.h"
#include "grpcpp/alarm.h"
#include "outbox.h"
#include "throng/proto/errors.h"
#include "watchdog.h"

namespace throng::client {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

// One frame in hand and one on its way.
constexpr uint32_t kDefaultWindow = 2;

constexpr milliseconds kFirstPause{50};
constexpr milliseconds kLongestPause{1000};

// What gRPC makes of a broken connection, a proxy's reset and a server that is restarting.
bool IsBreak(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsCancelled(status) || absl::IsInternal(status) ||
         absl::IsUnknown(status);
}

// It has no thread. At any time until it has ended, either one stream is open or one alarm is set.
class JoinSession final : public Session {
 public:
  JoinSession(std::shared_ptr<const Connection> connection, v1::Open open, SessionOptions options)
      : connection_(std::move(connection)), options_(std::move(options)), open_(std::move(open)) {
    if (open_.frame_window() == 0) open_.set_frame_window(kDefaultWindow);
    open_.set_heartbeat_seconds(connection_->HeartbeatSeconds(open_.heartbeat_seconds()));
    const std::lock_guard lock(mutex_);
    Connect();
  }

  ~JoinSession() override {
    std::unique_lock lock(mutex_);
    closing_ = true;
    if (stream_ != nullptr) stream_->context->TryCancel();
    if (alarm_ != nullptr) alarm_->Cancel();
    changed_.wait(lock, [&] { return finished_; });
  }

  absl::Status AwaitFirstFrame() {
    std::unique_lock lock(mutex_);
    if (!Await(lock, connection_->options.timeout, [&] { return received_ > 0; })) {
      return absl::DeadlineExceededError("no frame came");
    }
    return received_ > 0 ? absl::OkStatus() : end_;
  }

  Answer<v1::CommandResult> Submit(v1::CommandBatch batch) override {
    v1::JoinRequest request;
    *request.mutable_commands() = std::move(batch);
    return Ask(std::move(request), &v1::JoinResponse::mutable_command_result);
  }

  Answer<v1::QueryBatchResult> Query(v1::QueryBatch batch) override {
    v1::JoinRequest request;
    *request.mutable_queries() = std::move(batch);
    return Ask(std::move(request), &v1::JoinResponse::mutable_query_result);
  }

  Answer<v1::ViewResult> SetView(v1::View view) override {
    v1::JoinRequest request;
    *request.mutable_view() = std::move(view);
    return Ask(std::move(request), &v1::JoinResponse::mutable_view_result);
  }

  absl::StatusOr<std::optional<v1::Frame>> NextFrame(milliseconds timeout) override {
    std::unique_lock lock(mutex_);
    if (!Await(lock, timeout, [&] { return !frames_.empty(); })) return std::nullopt;
    if (frames_.empty()) return end_;
    v1::Frame frame = std::move(frames_.front());
    frames_.pop_front();
    ++taken_;
    Flush();
    return frame;
  }

  uint64_t reconnects() const override {
    const std::lock_guard lock(mutex_);
    return reconnects_;
  }

 private:
  struct Stream final : grpc::ClientBidiReactor<v1::JoinRequest, v1::JoinResponse> {
    explicit Stream(JoinSession& owner) : session(owner) {}

    void OnReadDone(bool ok) override { session.OnRead(*this, ok); }
    void OnWriteDone(bool ok) override { session.OnWritten(*this, ok); }
    void OnDone(const grpc::Status& status) override { session.OnEnded(status); }

    JoinSession& session;
    const std::string token = session.connection_->Token();
    const std::unique_ptr<grpc::ClientContext> context =
        Connection::StreamContext(session.open_.world(), token);
    Watchdog watchdog{*context, session.open_.heartbeat_seconds()};
    const uint64_t frames_before = session.received_;
    uint64_t acknowledged = frames_before;
    FrameAssembler assembler;
    v1::JoinResponse incoming;
    v1::JoinRequest outgoing;
    absl::Status end;  // As the server told it.
    bool writing = false;
    bool broken = false;
    bool owes_heartbeat = false;
  };

  template <typename Condition>
  bool Await(std::unique_lock<std::mutex>& lock, milliseconds timeout, Condition condition) {
    // A longer wait would overflow the clock.
    timeout = std::min<milliseconds>(timeout, std::chrono::years(100));
    return changed_.wait_for(lock, timeout, [&] { return condition() || !end_.ok(); });
  }

  template <typename T>
  Answer<T> Ask(v1::JoinRequest request, T* (v1::JoinResponse::*field)()) {
    const auto promise = std::make_shared<std::promise<absl::StatusOr<T>>>();
    const std::lock_guard lock(mutex_);
    outbox_.Add(std::move(request), [promise, field](absl::StatusOr<v1::JoinResponse> response) {
      if (!response.ok()) return promise->set_value(response.status());
      promise->set_value(std::move(*((*response).*field)()));
    });
    end_.ok() ? Flush() : outbox_.FailAll(end_);
    return promise->get_future();
  }

  void Connect() {
    stream_ = std::make_unique<Stream>(*this);
    connection_->simulation->async()->Join(stream_->context.get(), stream_.get());
    outbox_.Rewind();
    *stream_->outgoing.mutable_open() = open_;
    stream_->writing = true;
    stream_->StartWrite(&stream_->outgoing);
    stream_->StartRead(&stream_->incoming);
    // Other threads start writes, so the call must not finish before they know that it is broken.
    stream_->AddHold();
    stream_->StartCall();
  }

  // An acknowledgement rides on a request, and goes alone only when half the window is used up.
  void Flush() {
    if (stream_ == nullptr || stream_->writing || stream_->broken) return;
    const uint64_t owed = std::max(taken_, stream_->acknowledged) - stream_->acknowledged;
    const v1::JoinRequest* request = outbox_.Next();
    const bool beat = std::exchange(stream_->owes_heartbeat, false) && request == nullptr;
    if (request == nullptr && !beat && 2 * owed < open_.frame_window()) return;
    stream_->outgoing = request != nullptr ? *request : v1::JoinRequest();
    if (beat) stream_->outgoing.mutable_heartbeat();
    stream_->acknowledged += owed;
    if (owed > 0) stream_->outgoing.set_acknowledge(taken_ - stream_->frames_before);
    stream_->writing = true;
    stream_->StartWrite(&stream_->outgoing);
  }

  void OnWritten(Stream& stream, bool ok) {
    const std::lock_guard lock(mutex_);
    stream.writing = !ok;
    Flush();
  }

  void OnRead(Stream& stream, bool ok) {
    std::unique_lock lock(mutex_);
    if (!ok) {
      stream.broken = true;
      lock.unlock();
      return stream.RemoveHold();
    }
    stream.watchdog.Heard(stream.incoming.has_heartbeat());
    if (stream.incoming.has_heartbeat()) {
      stream.owes_heartbeat = true;
    } else if (stream.incoming.has_end()) {
      stream.end = proto::ToStatus(stream.incoming.end());
      stream.context->TryCancel();
    } else if (!stream.incoming.has_frame()) {
      OnAnswer(std::move(stream.incoming));
    } else if (auto frame = stream.assembler.Add(std::move(*stream.incoming.mutable_frame()))) {
      OnFrame(*std::move(frame), lock);
    }
    Flush();
    lock.unlock();
    stream.watchdog.Waiting();
    stream.StartRead(&stream.incoming);
  }

  void OnAnswer(v1::JoinResponse response) {
    const absl::Status status =
        response.has_error() ? proto::ToStatus(response.error()) : absl::OkStatus();
    // The stream is about to end, and the next one asks again.
    if (absl::IsUnavailable(status)) return;
    const std::optional<Outbox::Entry> asked = outbox_.Take(response.request_id());
    if (!asked) return;
    if (!status.ok()) return asked->reply(status);
    if (response.has_view_result()) {
      *open_.mutable_view() = asked->request.view();
      v1::ViewResult& result = *response.mutable_view_result();
      result.set_sequence(stream_->frames_before + result.sequence());
    }
    asked->reply(std::move(response));
  }

  void OnFrame(v1::Frame frame, std::unique_lock<std::mutex>& lock) {
    reconnects_ += std::exchange(broken_since_, std::nullopt).has_value();
    frame.set_sequence(++received_);
    open_.mutable_resume()->set_epoch(frame.epoch());
    open_.mutable_resume()->set_after_tick(frame.tick());
    changed_.notify_all();
    if (!options_.on_frame) return frames_.push_back(std::move(frame));
    lock.unlock();
    options_.on_frame(std::move(frame));
    lock.lock();
    ++taken_;
  }

  void OnEnded(const grpc::Status& outcome) {
    std::unique_lock lock(mutex_);
    absl::Status status = stream_->end;
    status.Update(stream_->watchdog.verdict());
    status.Update(connection_->FromGrpc(outcome));
    status.Update(absl::UnavailableError("the server ended the stream"));
    const bool renewed = absl::IsUnauthenticated(status) && connection_->Token() != stream_->token;
    stream_.reset();
    if (closing_) return Finish(absl::CancelledError("the session was closed"), lock);
    const bool gap = absl::IsOutOfRange(status) || absl::IsFailedPrecondition(status);
    if (gap && options_.start_afresh && open_.has_resume()) {
      open_.clear_resume();
      return Connect();
    }
    if (!broken_since_) {
      broken_since_ = Clock::now();
      pause_ = kFirstPause;
      if (renewed) return Connect();
    }
    const auto broken_for = std::chrono::floor<milliseconds>(Clock::now() - *broken_since_);
    if (received_ == 0 || !(IsBreak(status) || renewed) || broken_for >= options_.reconnect_for) {
      return Finish(status, lock);
    }
    // At a random time, or all the clients of a server that restarts would come back at once.
    const milliseconds wait(absl::Uniform<int64_t>(absl::BitGen(), 0, pause_.count()));
    pause_ = std::min(2 * pause_, kLongestPause);
    alarm_ = std::make_unique<grpc::Alarm>();
    alarm_->Set(std::chrono::system_clock::now() + wait, [this](bool /*ok*/) { OnAlarm(); });
  }

  void OnAlarm() {
    std::unique_lock lock(mutex_);
    closing_ ? Finish(absl::CancelledError("the session was closed"), lock) : Connect();
  }

  void Finish(const absl::Status& reason, std::unique_lock<std::mutex>& lock) {
    end_ = reason;
    outbox_.FailAll(reason);
    if (options_.on_frame && received_ > 0 && !closing_) {
      lock.unlock();
      options_.on_frame(reason);
      lock.lock();
    }
    finished_ = true;
    changed_.notify_all();
  }

  const std::shared_ptr<const Connection> connection_;
  const SessionOptions options_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  v1::Open open_;  // What the next stream would open with.
  Outbox outbox_;
  std::deque<v1::Frame> frames_;
  uint64_t received_ = 0;
  uint64_t taken_ = 0;

  std::unique_ptr<Stream> stream_;
  std::unique_ptr<grpc::Alarm> alarm_;
  std::optional<Clock::time_point> broken_since_;
  milliseconds pause_{};
  uint64_t reconnects_ = 0;

  absl::Status end_;
  bool closing_ = false;
  bool finished_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> OpenSession(std::shared_ptr<const Connection> connection,
                                                     v1::Open open, SessionOptions options) {
  auto session =
      std::make_unique<JoinSession>(std::move(connection), std::move(open), std::move(options));
  THRONG_RETURN_IF_ERROR(session->AwaitFirstFrame());
  return session;
}

}  // namespace throng::client
