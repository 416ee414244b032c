#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "grpcpp/alarm.h"
#include "grpcpp/support/server_callback.h"
#include "rpc/services.h"
#include "rpc/wire.h"
#include "stream/subscription.h"
#include "system/mutex.h"
#include "throng/proto/errors.h"

namespace throng::server {

// The sending half of Join and Watch.
//
// gRPC allows one write at a time, so there is one turn to send. Whoever finds the stream idle and
// something to send takes the turn and gives it to a pool, where the message is encoded and
// started; the end of the write gives the turn back. A reader that stalls therefore holds no thread
// or lock.
template <typename Reactor, typename Response>
class FrameStream : public Reactor,
                    public Feed::Listener,
                    public std::enable_shared_from_this<FrameStream<Reactor, Response>> {
 public:
  void Wake() override {
    const MutexLock lock(mutex_);
    WakeLocked();
  }

  void OnWriteDone(bool ok) override {
    if (told_end_) {
      // A proxy drops what it has not yet passed on when the stream is reset.
      linger_.emplace().Set(std::chrono::system_clock::now() + kLinger,
                            [this](bool /*due*/) { GiveTurnBack(); });
      return;
    }
    if (!ok) End(absl::CancelledError("the client has gone"));
    if (!ExpectsRequests()) Heard();
    GiveTurnBack();
  }

  void OnCancel() override { End(absl::CancelledError("the client has gone")); }

  void OnDone() override {
    expiry_.reset();
    {
      const MutexLock lock(call_mutex_);
      done_ = true;
    }
    const auto last_of_grpc = std::move(self_);
  }

 protected:
  FrameStream(Backend& backend, grpc::CallbackServerContext& context)
      : backend_(backend), context_(context) {}

  // Keeps the stream alive until gRPC is done with it. Call first. False if it was refused.
  bool Admit() {
    self_ = this->shared_from_this();
    const absl::Status status = TakePlace();
    if (!status.ok()) End(status);
    return status.ok();
  }

  // Starts the frames. On failure it ends the stream and returns null.
  std::shared_ptr<Runner> Subscribe(v1::Open& request) {
    const MutexLock lock(mutex_);
    // The context is gRPC's, and goes with the call.
    if (end_) return nullptr;
    const absl::StatusOr<std::shared_ptr<Runner>> runner = TrySubscribe(request);
    if (!runner.ok()) end_ = runner.status();
    WakeLocked();
    return runner.value_or(nullptr);
  }

  // OnAnswerSent gets `weight` back.
  void Send(const Response& answer, int weight) {
    grpc::ByteBuffer bytes = ToWire(answer);
    const MutexLock lock(mutex_);
    answers_.emplace_back(std::move(bytes), weight);
    WakeLocked();
  }

  // The first reason stands.
  void End(const absl::Status& reason) {
    const MutexLock lock(mutex_);
    if (!end_) end_ = reason;
    if (turn_taken_ && !grace_) {
      // The end waits for the write in progress, which a reader who has stopped never lets finish.
      grace_.emplace().Set(std::chrono::system_clock::now() + kGrace, Weakly([](FrameStream& self) {
                             const MutexLock alive(self.call_mutex_);
                             if (!self.done_) self.context_.TryCancel();
                           }));
    }
    WakeLocked();
  }

  // Calls `action` unless the stream is ending, after which gRPC must be asked for nothing.
  template <typename Action>
  void IfOpen(const Action& action) {
    const MutexLock lock(mutex_);
    if (!end_) action();
  }

  // An answer given to Send is on its way.
  virtual void OnAnswerSent(int /*weight*/) {}

  // Whether the client could answer a heartbeat. While it cannot, taking a message must do.
  virtual bool ExpectsRequests() { return false; }
  void Heard() { silent_beats_ = 0; }

  // Its world is known once it has subscribed.
  const Tenant& tenant() const { return tenant_; }

  const Principal& principal() const { return *principal_; }
  Backend& backend() { return backend_; }
  Subscription& subscription() { return *subscription_; }

 private:
  using Work = Subscription::Work;

  static constexpr std::chrono::seconds kGrace{10};
  static constexpr std::chrono::milliseconds kLinger{200};
  static constexpr double kShortestBeat = 0.1;
  static constexpr double kLongestBeat = 3600;
  static constexpr int kMostSilentBeats = 3;
  static constexpr bool kTwoWay = requires(Response last) { last.mutable_end(); };

  absl::Status TakePlace() {
    absl::StatusOr<Principal> identified = backend_.gate.Identify(context_);
    THRONG_RETURN_IF_ERROR(identified.status());
    principal_ = *std::move(identified);
    tenant_.caller = CallerOf(*principal_, context_);
    absl::StatusOr<std::shared_ptr<void>> place = backend_.gate.OpenStream(*principal_);
    THRONG_RETURN_IF_ERROR(place.status());
    place_ = *std::move(place);
    const proto::Claims& claims = principal_->claims();
    if (claims.expiry == absl::InfiniteFuture()) return absl::OkStatus();
    expiry_.emplace().Set(absl::ToChronoTime(claims.expiry),
                          Weakly([reason = proto::CheckExpiry(claims, claims.expiry)](
                                     FrameStream& self) { self.End(reason); }));
    return absl::OkStatus();
  }

  // For an alarm, which must not keep the stream alive.
  template <typename Action>
  std::function<void(bool)> Weakly(Action action) {
    return [weak = this->weak_from_this(), action](bool due) {
      if (const auto self = weak.lock(); due && self != nullptr) action(*self);
    };
  }

  absl::StatusOr<std::shared_ptr<Runner>> TrySubscribe(v1::Open& request)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    THRONG_RETURN_IF_ERROR(backend_.gate.Admit(context_, *principal_, request));
    THRONG_RETURN_IF_ERROR(principal_->Allow(*request.mutable_view()));
    const double beat = request.heartbeat_seconds();
    if (beat != 0 && !(beat >= kShortestBeat && beat <= kLongestBeat)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("heartbeat_seconds is %g, but must be 0 or from %g to %g", beat,
                          kShortestBeat, kLongestBeat));
    }
    auto runner = backend_.registry.Find(request.world());
    if (!runner.ok()) return runner;
    auto subscription =
        Subscription::Open(request, backend_.views, (*runner)->feed(), (*runner)->config());
    if (!subscription.ok()) return subscription.status();
    subscription_ = *std::move(subscription);
    tenant_.world = request.world();
    (*runner)->feed()->AddListener(this->weak_from_this());
    if (beat != 0) BeatLocked(absl::Seconds(beat));
    return runner;
  }

  void BeatLocked(absl::Duration period) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    beat_owed_ = true;
    beat_.emplace().Set(absl::ToChronoTime(absl::Now() + period),
                        Weakly([period](FrameStream& self) { self.OnBeat(period); }));
  }

  void OnBeat(absl::Duration period) {
    if (kTwoWay && ++silent_beats_ > kMostSilentBeats)
      return End(absl::UnavailableError("the client has stopped answering heartbeats"));
    const MutexLock lock(mutex_);
    if (!end_) BeatLocked(period);
    WakeLocked();
  }

  void GiveTurnBack() {
    const MutexLock lock(mutex_);
    turn_taken_ = false;
    WakeLocked();
  }

  void WakeLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (turn_taken_) return;
    if (end_) return backend_.pools.quick.Post(TakeTurn(&FrameStream::Close));
    if (std::exchange(beat_owed_, false))
      return backend_.pools.quick.Post(TakeTurn(&FrameStream::WriteHeartbeat));
    const Work work = subscription_ != nullptr ? subscription_->Pending() : Work::kNone;
    // Answers and chunks alternate, so that neither can starve the other.
    if (!answers_.empty() && (work == Work::kNone || !answered_last_)) {
      answered_last_ = true;
      backend_.pools.quick.Post(TakeTurn(&FrameStream::WriteAnswer));
    } else if (work != Work::kNone) {
      answered_last_ = false;
      work == Work::kHeavy
          ? backend_.pools.large_frames.Post(tenant_, TakeTurn(&FrameStream::WriteChunk))
          : backend_.pools.quick.Post(TakeTurn(&FrameStream::WriteChunk));
    }
  }

  // Returns the job that uses the turn.
  std::function<void()> TakeTurn(void (FrameStream::*turn)())
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    turn_taken_ = true;
    return [self = this->shared_from_this(), turn] { ((*self).*turn)(); };
  }

  // The turn is never given back, so nothing follows this.
  void Close() {
    place_.reset();
    MutexLock lock(mutex_);
    const absl::Status end = *end_;
    lock.Unlock();
    if constexpr (kTwoWay) {
      if (!absl::IsCancelled(end) && !std::exchange(told_end_, true)) {
        Response last;
        *last.mutable_end() = proto::ToError(end);
        outgoing_ = ToWire(last);
        return this->StartWrite(&outgoing_);
      }
    }
    this->Finish(backend_.gate.Close(end));
  }

  void WriteAnswer() {
    MutexLock lock(mutex_);
    outgoing_.Swap(&answers_.front().first);
    const int weight = answers_.front().second;
    answers_.pop_front();
    lock.Unlock();
    this->StartWrite(&outgoing_);
    OnAnswerSent(weight);
  }

  void WriteHeartbeat() {
    Response beat;
    beat.mutable_heartbeat();
    outgoing_ = ToWire(beat);
    this->StartWrite(&outgoing_);
  }

  void WriteChunk() {
    const absl::StatusOr<std::optional<Chunk>> chunk =
        Guarded([&] { return subscription_->NextChunk(); });
    if (!chunk.ok()) End(chunk.status());
    if (!chunk.ok() || !chunk->has_value()) return GiveTurnBack();
    outgoing_ = ToWire(**chunk, Response::kFrameFieldNumber);
    this->StartWrite(&outgoing_);
  }

  Backend& backend_;
  grpc::CallbackServerContext& context_;
  std::shared_ptr<FrameStream> self_;
  std::optional<Principal> principal_;
  Tenant tenant_;
  std::atomic<int> silent_beats_ = 0;
  std::shared_ptr<void> place_;
  std::optional<grpc::Alarm> expiry_;

  Mutex call_mutex_;
  bool done_ ABSL_GUARDED_BY(call_mutex_) = false;  // The context has gone.

  Mutex mutex_;
  std::optional<grpc::Alarm> grace_ ABSL_GUARDED_BY(mutex_);
  std::optional<grpc::Alarm> beat_ ABSL_GUARDED_BY(mutex_);
  bool beat_owed_ ABSL_GUARDED_BY(mutex_) = false;
  // Set once, under the lock, before anything reads it without.
  std::unique_ptr<Subscription> subscription_;
  std::optional<absl::Status> end_ ABSL_GUARDED_BY(mutex_);  // Set once.
  std::deque<std::pair<grpc::ByteBuffer, int>> answers_ ABSL_GUARDED_BY(mutex_);
  bool turn_taken_ ABSL_GUARDED_BY(mutex_) = false;
  bool answered_last_ ABSL_GUARDED_BY(mutex_) = false;

  // For whoever has the turn.
  grpc::ByteBuffer outgoing_;
  bool told_end_ = false;
  std::optional<grpc::Alarm> linger_;
};

}  // namespace throng::server
