#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "rpc/backend.h"
#include "rpc/input_ledger.h"
#include "rpc/redirect_reader.h"
#include "rpc/wire.h"
#include "stream/subscription.h"
#include "system/mutex.h"
#include "throng/proto/errors.h"

namespace throng::server {

// The sending half of Join and Watch, on any transport.
//
// A transport allows one write at a time, so there is one turn to send. Whoever finds the stream
// idle and something to send takes the turn and posts it as a job, in which the message is encoded
// and started; the end of the write gives the turn back. A reader that stalls therefore holds no
// thread or lock.
template <typename Response>
class FrameStream : public Transport::Listener,
                    public Feed::Listener,
                    public Roster::Stream,
                    public std::enable_shared_from_this<FrameStream<Response>> {
 public:
  void Wake() override {
    if (redirects_.Poll()) return SendFrameNow();
    const MutexLock lock(mutex_);
    // Only the next turn would find that the world has gone.
    if (turn_taken_ && subscription_ != nullptr && subscription_->is_closed()) StartGraceLocked();
    WakeLocked();
  }

  void OnWriteDone(bool ok) override {
    if (told_end_ && ok) {
      // A proxy drops what it has not yet passed on when the stream is reset.
      const MutexLock lock(mutex_);
      linger_ = At(absl::Now() + kLinger, [](FrameStream& self) { self.GiveTurnBack(); });
      return;
    }
    if (!ok) End(absl::CancelledError("the client has gone"));
    if (!ExpectsRequests()) Heard();
    GiveTurnBack();
  }

  void OnBroken(const absl::Status& reason) override { End(reason); }
  void Expel(const absl::Status& reason) override { End(reason); }
  void OnPresence() override { SendFrameNow(); }

 protected:
  FrameStream(Backend& backend, std::shared_ptr<Transport> transport)
      : backend_(backend), transport_(std::move(transport)), header_(transport_->header()) {}

  // Keeps the stream alive until the transport is done with it. Call first.
  void Attach() { transport_->Attach(this->shared_from_this()); }

  // Finds out who is calling, by `token` if the header has none. False if it was refused.
  bool Admit(const std::string& token = "") {
    if (!token.empty()) header_.token = token;
    const MutexLock lock(mutex_);
    if (end_) return false;
    const absl::Status status = TakePlace();
    if (!status.ok()) end_ = status;
    WakeLocked();
    return status.ok();
  }

  // Starts the frames. On failure it ends the stream and returns null.
  std::shared_ptr<Runner> Subscribe(v1::Open& request) {
    const MutexLock view_lock(view_mutex_);
    const MutexLock lock(mutex_);
    if (end_) return nullptr;
    asked_view_ = request.view();
    const absl::StatusOr<std::shared_ptr<Runner>> runner = TrySubscribe(request);
    view_ = request.view();
    if (!runner.ok()) end_ = runner.status();
    WakeLocked();
    return runner.value_or(nullptr);
  }

  // Fits the view to the caller's limits, or refuses it.
  absl::StatusOr<v1::ViewResult> ChangeView(const v1::View& asked) {
    v1::View view = asked;
    THRONG_RETURN_IF_ERROR(principal().Allow(view));
    const MutexLock lock(view_mutex_);
    absl::StatusOr<v1::ViewResult> result = subscription_->SetView(view);
    if (result.ok()) asked_view_ = asked;
    if (result.ok()) redirects_.Follow(principal(), view);
    if (result.ok()) view_ = std::move(view);
    return result;
  }

  absl::StatusOr<v1::RenewResult> Renew(const std::string& token) {
    const absl::StatusOr<Principal> next = backend_.gate.Renew(principal(), token, tenant_.world);
    THRONG_RETURN_IF_ERROR(next.status());
    const MutexLock view_lock(view_mutex_);
    v1::View view = asked_view_;
    THRONG_RETURN_IF_ERROR(proto::At("the stream's view", next->Allow(view)));
    if (view.SerializeAsString() != view_.SerializeAsString()) {
      THRONG_RETURN_IF_ERROR(subscription_->SetView(view).status());
      view_ = std::move(view);
    }
    if (redirects_.Follow(*next, view_))
      THRONG_RETURN_IF_ERROR(subscription_->SetView(view_).status());
    const MutexLock lock(mutex_);
    if (!end_) SetPrincipal(*next);
    v1::RenewResult result;
    result.set_seconds_left(absl::ToDoubleSeconds(next->claims().expiry - absl::Now()));
    return result;
  }

  // OnAnswerSent gets `weight` back. The answer to a batch has that batch's `ticket`.
  void Send(const Response& answer, int weight, uint64_t ticket = 0) {
    grpc::ByteBuffer bytes = ToWire(answer);
    const MutexLock lock(mutex_);
    answers_.push_back({std::move(bytes), weight, ticket});
    WakeLocked();
  }

  // The first reason stands.
  void End(const absl::Status& reason) {
    const MutexLock lock(mutex_);
    if (!end_) end_ = reason;
    if (turn_taken_) StartGraceLocked();
    WakeLocked();
  }

  // Calls `action` unless the stream is ending, after which the transport may be gone.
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

  // A copy, since a new token replaces it.
  Principal principal() const {
    const MutexLock lock(principal_mutex_);
    return *principal_;
  }
  Backend& backend() { return backend_; }
  Transport& transport() { return *transport_; }
  Subscription& subscription() { return *subscription_; }
  InputLedger& inputs() { return inputs_; }

 private:
  using Flush = Transport::Flush;
  using Work = Subscription::Work;

  struct QueuedAnswer {
    grpc::ByteBuffer bytes;
    int weight;
    uint64_t ticket;
  };

  static constexpr absl::Duration kGrace = absl::Seconds(10);
  static constexpr absl::Duration kLinger = absl::Milliseconds(200);
  static constexpr double kShortestBeat = 0.1;
  static constexpr double kLongestBeat = 3600;
  static constexpr int kMostSilentBeats = 3;
  static constexpr bool kTwoWay = requires(Response last) { last.mutable_end(); };

  absl::Status TakePlace() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const absl::StatusOr<Principal> caller = backend_.gate.Identify(header_);
    THRONG_RETURN_IF_ERROR(caller.status());
    tenant_.caller = CallerOf(*caller, header_);
    absl::StatusOr<std::shared_ptr<void>> place = backend_.gate.OpenStream(*caller);
    THRONG_RETURN_IF_ERROR(place.status());
    place_ = *std::move(place);
    SetPrincipal(*caller);
    const ServerLimits& limits = backend_.limits;
    caller->is_player_or_viewer() && limits.max_guest_bytes < limits.max_message_bytes
        ? transport_->OnIdentified(limits.max_guest_bytes, "max_guest_bytes")
        : transport_->OnIdentified(limits.max_message_bytes, "max_message_bytes");
    return absl::OkStatus();
  }

  void SetPrincipal(const Principal& caller) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    {
      const MutexLock lock(principal_mutex_);
      principal_ = caller;
    }
    const proto::Claims& claims = caller.claims();
    if (claims.expiry == absl::InfiniteFuture()) return;
    expiry_ = At(claims.expiry, [reason = proto::CheckExpiry(claims, claims.expiry)](
                                    FrameStream& self) { self.End(reason); });
  }

  // A timer must not keep the stream alive.
  template <typename Action>
  Timer At(absl::Time due, Action action) {
    return backend_.timers.At(due, [weak = this->weak_from_this(), action] {
      if (const auto self = weak.lock()) action(*self);
    });
  }

  absl::StatusOr<std::shared_ptr<Runner>> TrySubscribe(v1::Open& request)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    const Principal caller = principal();
    THRONG_RETURN_IF_ERROR(backend_.gate.Admit(header_, caller, request));
    THRONG_RETURN_IF_ERROR(caller.Allow(*request.mutable_view()));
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
    tick_rate_ = (*runner)->config().tick_rate();
    if (caller.is_player()) {
      THRONG_RETURN_IF_ERROR(roster().Enter(tenant_.world, caller, this->shared_from_this()));
      present_ = true;
    }
    hears_presence_ = request.presence();
    if (hears_presence_) roster().Listen(tenant_.world, this->shared_from_this());
    (*runner)->feed()->AddListener(this->weak_from_this());
    (*runner)->NoteUse();
    redirects_.Open((*runner)->redirects(), caller, request.view());
    if (beat != 0) BeatLocked(absl::Seconds(beat));
    return runner;
  }

  // Setting the view again brings a frame, even from a world that does not tick.
  void SendFrameNow() {
    {
      const MutexLock lock(view_mutex_);
      if (const absl::Status status = subscription_->SetView(view_).status(); !status.ok())
        return End(status);
    }
    Wake();
  }

  // The end waits for the write in progress, which a reader who has stopped never lets finish.
  void StartGraceLocked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (grace_) return;
    grace_ = At(absl::Now() + kGrace, [](FrameStream& self) { self.transport_->Abort(); });
  }

  Roster& roster() { return backend_.gate.roster(); }

  void BeatLocked(absl::Duration period) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    beat_owed_ = true;
    beat_ = At(absl::Now() + period, [period](FrameStream& self) { self.OnBeat(period); });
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
    if (end_) return transport_->Post(TakeTurn(&FrameStream::Close));
    if (std::exchange(beat_owed_, false))
      return transport_->Post(TakeTurn(&FrameStream::WriteHeartbeat));
    const Work work = PendingWork();
    // Answers and chunks alternate, so that neither can starve the other.
    if (!answers_.empty() && (work == Work::kNone || !answered_last_)) {
      answered_last_ = true;
      transport_->Post(TakeTurn(&FrameStream::WriteAnswer));
    } else if (work != Work::kNone) {
      answered_last_ = false;
      work == Work::kHeavy
          ? backend_.pools.large_frames.Post(tenant_, TakeTurn(&FrameStream::WriteChunk))
          : transport_->Post(TakeTurn(&FrameStream::WriteChunk));
    }
  }

  // A chunk that shows a batch waits until the answer to that batch has gone out.
  Work PendingWork() const {
    if (next_chunk_) return inputs_.HoldsBack(TickOf(*next_chunk_)) ? Work::kNone : Work::kLight;
    return subscription_ != nullptr ? subscription_->Pending() : Work::kNone;
  }

  // Returns the job that uses the turn.
  std::function<void()> TakeTurn(void (FrameStream::*turn)())
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    turn_taken_ = true;
    return [self = this->shared_from_this(), turn] { ((*self).*turn)(); };
  }

  // The turn is never given back, so nothing follows this.
  void Close() {
    MutexLock lock(mutex_);
    const absl::Status end = *end_;
    expiry_.reset();
    if (kTwoWay) StartGraceLocked();
    lock.Unlock();
    place_.reset();
    if (std::exchange(present_, false)) roster().Leave(tenant_.world, principal(), *this, end);
    if (std::exchange(hears_presence_, false)) roster().StopListening(tenant_.world, *this);
    if constexpr (kTwoWay) {
      if (!absl::IsCancelled(end) && !std::exchange(told_end_, true)) {
        Response last;
        *last.mutable_end() = proto::ToError(end);
        return Write(ToWire(last));
      }
    }
    backend_.meters.Count(end);
    transport_->Finish(end);
  }

  // An answer mostly comes with a tick, and so with a frame. The two then go in one packet.
  void WriteAnswer() {
    MutexLock lock(mutex_);
    QueuedAnswer answer = std::move(answers_.front());
    answers_.pop_front();
    lock.Unlock();
    inputs_.AnswerSent(answer.ticket);
    const bool chunk_follows = PendingWork() == Work::kLight && PrepareChunk();
    Write(answer.bytes, chunk_follows ? Flush::kWithNext : Flush::kNow);
    OnAnswerSent(answer.weight);
  }

  void WriteHeartbeat() {
    Response beat;
    beat.mutable_heartbeat();
    Write(ToWire(beat));
  }

  // Whether there is one that may go now.
  bool PrepareChunk() {
    if (!next_chunk_) {
      const absl::StatusOr<std::optional<Chunk>> chunk =
          Guarded([&] { return subscription_->NextChunk(); });
      if (!chunk.ok()) End(chunk.status());
      next_chunk_ = chunk.value_or(std::nullopt);
    }
    return next_chunk_ && !inputs_.HoldsBack(TickOf(*next_chunk_));
  }

  void WriteChunk() {
    if (!PrepareChunk()) return GiveTurnBack();
    const Chunk chunk = *std::exchange(next_chunk_, std::nullopt);
    if (chunk.sequence != own_.sequence()) BeginFrame(chunk);
    const grpc::ByteBuffer bytes = ToWire(chunk, own_, Response::kFrameFieldNumber);
    if (own_.presence().more()) SendFrameNow();
    own_.clear_presence();
    if (!own_.redirects().empty() && redirects_.has_more()) SendFrameNow();
    own_.clear_redirects();
    Write(bytes);
  }

  void Write(const grpc::ByteBuffer& message, Flush flush = Flush::kNow) {
    transport_->StartWrite(message, flush);
  }

  void BeginFrame(const Chunk& chunk) {
    own_.set_sequence(chunk.sequence);
    own_.set_input_sequence(inputs_.HighestSequenceIn(TickOf(chunk)));
    own_.set_server_time(absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()));
    own_.set_tick_rate(chunk.sequence == 1 ? tick_rate_ : 0);
    redirects_.TakeInto(own_);
    if (!hears_presence_) return;
    if (std::optional<v1::Presence> presence = roster().Take(tenant_.world, *this))
      *own_.mutable_presence() = *std::move(presence);
  }

  Backend& backend_;
  const std::shared_ptr<Transport> transport_;
  CallHeader header_;
  Tenant tenant_;
  std::atomic<int> silent_beats_ = 0;
  InputLedger inputs_;
  RedirectReader redirects_;

  Mutex view_mutex_;  // Taken before mutex_.
  v1::View asked_view_ ABSL_GUARDED_BY(view_mutex_);
  v1::View view_ ABSL_GUARDED_BY(view_mutex_);  // That, within the caller's limits.

  Mutex mutex_;
  Timer expiry_ ABSL_GUARDED_BY(mutex_);
  Timer grace_ ABSL_GUARDED_BY(mutex_);
  Timer beat_ ABSL_GUARDED_BY(mutex_);
  Timer linger_ ABSL_GUARDED_BY(mutex_);
  bool beat_owed_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<absl::Status> end_ ABSL_GUARDED_BY(mutex_);  // Set once.
  std::deque<QueuedAnswer> answers_ ABSL_GUARDED_BY(mutex_);
  bool turn_taken_ ABSL_GUARDED_BY(mutex_) = false;
  bool answered_last_ ABSL_GUARDED_BY(mutex_) = false;

  mutable Mutex principal_mutex_;  // Taken last.
  std::optional<Principal> principal_ ABSL_GUARDED_BY(principal_mutex_);

  // Set under mutex_ before the stream ends, and before anything reads them without.
  std::shared_ptr<void> place_;
  std::unique_ptr<Subscription> subscription_;
  double tick_rate_ = 0;
  bool present_ = false;
  bool hears_presence_ = false;

  // For whoever has the turn, or has mutex_ while nobody does.
  std::optional<Chunk> next_chunk_;
  v1::Frame own_;  // The fields of the current frame that other streams do not share.
  bool told_end_ = false;
};

}  // namespace throng::server
