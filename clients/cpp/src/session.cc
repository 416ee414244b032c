#include <algorithm>
#include <deque>

#include "absl/random/random.h"
#include "absl/strings/ascii.h"
#include "absl/synchronization/mutex.h"
#include "connection.h"
#include "grpcpp/alarm.h"
#include "join_call.h"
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
    const absl::MutexLock lock(&mutex_);
    Connect();
  }

  ~JoinSession() override {
    const absl::MutexLock lock(&mutex_);
    closing_ = true;
    if (stream_ != nullptr) stream_->call->Cancel();
    if (alarm_ != nullptr) alarm_->Cancel();
    mutex_.Await(absl::Condition(&finished_));
  }

  absl::Status AwaitFirstFrame() {
    const absl::MutexLock lock(&mutex_);
    if (!Await(connection_->options.timeout, &JoinSession::HasReceived)) {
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

  Answer<v1::RenewResult> Renew(std::string token) override {
    v1::JoinRequest request;
    request.mutable_renew()->set_token(std::string(absl::StripAsciiWhitespace(token)));
    return Ask(std::move(request), &v1::JoinResponse::mutable_renew_result);
  }

  absl::StatusOr<std::optional<v1::Frame>> NextFrame(milliseconds timeout) override {
    const absl::MutexLock lock(&mutex_);
    if (!Await(timeout, &JoinSession::HasFrame)) return std::nullopt;
    if (frames_.empty()) return end_;
    v1::Frame frame = std::move(frames_.front());
    frames_.pop_front();
    ++taken_;
    Flush();
    return frame;
  }

  uint64_t reconnects() const override {
    const absl::MutexLock lock(&mutex_);
    return reconnects_;
  }

 private:
  struct Stream final : JoinCall::Listener {
    Stream(JoinSession& owner, const v1::Open& open, std::string bearer, uint64_t frames)
        : session(owner),
          token(std::move(bearer)),
          call(MakeJoinCall(*owner.connection_, open.world(), token, *this)),
          watchdog([this] { call->Cancel(); }, open.heartbeat_seconds()),
          frames_before(frames) {}

    void OnRead(bool ok) override { session.OnRead(*this, ok); }
    void OnWritten(bool ok) override { session.OnWritten(*this, ok); }
    void OnEnded(const absl::Status& status) override { session.OnEnded(status); }

    JoinSession& session;
    std::string token;
    const std::unique_ptr<JoinCall> call;
    Watchdog watchdog;
    const uint64_t frames_before;
    uint64_t acknowledged = frames_before;
    FrameAssembler assembler;
    v1::JoinResponse incoming;
    v1::JoinRequest outgoing;
    absl::Status end;  // As the server told it.
    bool writing = false;
    bool broken = false;
    bool owes_heartbeat = false;
  };

  struct Renewal {
    std::string token;
    std::string replaced;  // What the client's own function gave then.
  };

  // Each of these two is also true once the session has ended.
  bool HasReceived() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return received_ > 0 || !end_.ok();
  }
  bool HasFrame() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !frames_.empty() || !end_.ok();
  }

  bool Await(milliseconds timeout, bool (JoinSession::*condition)() const)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return mutex_.AwaitWithTimeout(absl::Condition(this, condition), absl::FromChrono(timeout));
  }

  template <typename T>
  Answer<T> Ask(v1::JoinRequest request, T* (v1::JoinResponse::*field)()) {
    const auto promise = std::make_shared<std::promise<absl::StatusOr<T>>>();
    const absl::MutexLock lock(&mutex_);
    outbox_.Add(std::move(request), [promise, field](absl::StatusOr<v1::JoinResponse> response) {
      if (!response.ok()) return promise->set_value(response.status());
      promise->set_value(std::move(*((*response).*field)()));
    });
    end_.ok() ? Flush() : outbox_.FailAll(end_);
    return promise->get_future();
  }

  std::string Token() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    std::string given = connection_->Token();
    return renewal_ && given == renewal_->replaced ? renewal_->token : given;
  }

  void Connect() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    stream_ = std::make_unique<Stream>(*this, open_, Token(), received_);
    outbox_.Rewind();
    *stream_->outgoing.mutable_open() = open_;
    stream_->writing = true;
    stream_->call->Start(stream_->outgoing, stream_->incoming);
  }

  // An acknowledgement rides on a request, and goes alone only when half the window is used up.
  void Flush() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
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
    stream_->call->StartWrite(stream_->outgoing);
  }

  void OnWritten(Stream& stream, bool ok) {
    const absl::MutexLock lock(&mutex_);
    stream.writing = !ok;
    Flush();
  }

  void OnRead(Stream& stream, bool ok) {
    absl::ReleasableMutexLock lock(&mutex_);
    if (!ok) {
      stream.broken = true;
      lock.Release();
      return stream.call->Release();
    }
    stream.watchdog.Heard(stream.incoming.has_heartbeat());
    if (stream.incoming.has_heartbeat()) {
      stream.owes_heartbeat = true;
    } else if (stream.incoming.has_end()) {
      stream.end = proto::ToStatus(stream.incoming.end());
      stream.call->Cancel();
    } else if (!stream.incoming.has_frame()) {
      OnAnswer(std::move(stream.incoming));
    } else if (auto frame = stream.assembler.Add(std::move(*stream.incoming.mutable_frame()))) {
      OnFrame(*std::move(frame));
    }
    Flush();
    lock.Release();
    stream.watchdog.Waiting();
    stream.call->StartRead(stream.incoming);
  }

  void NoteConnected() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    reconnects_ += std::exchange(broken_since_, std::nullopt).has_value();
  }

  void OnAnswer(v1::JoinResponse response) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const absl::Status status =
        response.has_error() ? proto::ToStatus(response.error()) : absl::OkStatus();
    // The stream is about to end, and the next one asks again.
    if (absl::IsUnavailable(status)) return;
    // An answer can overtake the first frame of a new stream.
    NoteConnected();
    if (!outbox_.Assemble(response)) return;
    const std::optional<Outbox::Entry> asked = outbox_.Take(response.request_id());
    if (!asked) return;
    if (!status.ok()) return asked->reply(status);
    if (response.has_view_result()) {
      *open_.mutable_view() = asked->request.view();
      v1::ViewResult& result = *response.mutable_view_result();
      result.set_sequence(stream_->frames_before + result.sequence());
    }
    if (response.has_renew_result()) {
      stream_->token = asked->request.renew().token();
      renewal_ = {stream_->token, connection_->Token()};
    }
    asked->reply(std::move(response));
  }

  void OnFrame(v1::Frame frame) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    NoteConnected();
    frame.set_sequence(++received_);
    open_.mutable_resume()->set_epoch(frame.epoch());
    open_.mutable_resume()->set_after_tick(frame.tick());
    if (!options_.on_frame) return frames_.push_back(std::move(frame));
    mutex_.Unlock();
    options_.on_frame(std::move(frame));
    mutex_.Lock();
    ++taken_;
  }

  void OnEnded(const absl::Status& outcome) {
    const absl::MutexLock lock(&mutex_);
    absl::Status status = stream_->end;
    status.Update(stream_->watchdog.verdict());
    status.Update(outcome);
    status.Update(absl::UnavailableError("the server ended the stream"));
    const bool renewed = absl::IsUnauthenticated(status) && Token() != stream_->token;
    stream_.reset();
    if (closing_) return Finish(absl::CancelledError("the session was closed"));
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
      return Finish(status);
    }
    // At a random time, or all the clients of a server that restarts would come back at once.
    const milliseconds wait(absl::Uniform<int64_t>(absl::BitGen(), 0, pause_.count()));
    pause_ = std::min(2 * pause_, kLongestPause);
    alarm_ = std::make_unique<grpc::Alarm>();
    alarm_->Set(std::chrono::system_clock::now() + wait, [this](bool /*ok*/) { OnAlarm(); });
  }

  void OnAlarm() {
    const absl::MutexLock lock(&mutex_);
    closing_ ? Finish(absl::CancelledError("the session was closed")) : Connect();
  }

  void Finish(const absl::Status& reason) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    end_ = reason;
    outbox_.FailAll(reason);
    if (options_.on_frame && received_ > 0 && !closing_) {
      mutex_.Unlock();
      options_.on_frame(reason);
      mutex_.Lock();
    }
    finished_ = true;
  }

  const std::shared_ptr<const Connection> connection_;
  const SessionOptions options_;

  mutable absl::Mutex mutex_;
  v1::Open open_ ABSL_GUARDED_BY(mutex_);  // What the next stream would open with.
  Outbox outbox_ ABSL_GUARDED_BY(mutex_);
  std::optional<Renewal> renewal_ ABSL_GUARDED_BY(mutex_);
  std::deque<v1::Frame> frames_ ABSL_GUARDED_BY(mutex_);
  uint64_t received_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t taken_ ABSL_GUARDED_BY(mutex_) = 0;

  std::unique_ptr<Stream> stream_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<grpc::Alarm> alarm_ ABSL_GUARDED_BY(mutex_);
  std::optional<Clock::time_point> broken_since_ ABSL_GUARDED_BY(mutex_);
  milliseconds pause_ ABSL_GUARDED_BY(mutex_){};
  uint64_t reconnects_ ABSL_GUARDED_BY(mutex_) = 0;

  absl::Status end_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  bool finished_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> OpenSession(std::shared_ptr<const Connection> connection,
                                                     v1::Open open, SessionOptions options) {
  THRONG_RETURN_IF_ERROR(connection->websocket_error);
  auto session =
      std::make_unique<JoinSession>(std::move(connection), std::move(open), std::move(options));
  THRONG_RETURN_IF_ERROR(session->AwaitFirstFrame());
  return session;
}

}  // namespace throng::client
