#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "connection.h"
#include "throng/proto/errors.h"

namespace throng::client {
namespace {

// One frame in hand and one on its way.
constexpr uint32_t kDefaultWindow = 2;

class JoinSession final : public Session {
 public:
  JoinSession(std::shared_ptr<const Connection> connection, v1::Open open)
      : connection_(std::move(connection)),
        context_(connection_->StreamContext(open.world())),
        stream_(connection_->simulation->Join(context_.get())) {
    v1::JoinRequest request;
    *request.mutable_open() = std::move(open);
    Write(request);
    reader_ = std::thread(&JoinSession::ReadAll, this);
  }

  ~JoinSession() override {
    context_->TryCancel();
    reader_.join();
  }

  absl::Status AwaitFirstFrame() {
    std::unique_lock lock(mutex_);
    if (!AwaitFrame(lock, connection_->timeout))
      return absl::DeadlineExceededError("no frame came");
    return frames_.empty() ? end_ : absl::OkStatus();
  }

  Answer<v1::CommandResult> Submit(v1::CommandBatch batch) override {
    v1::JoinRequest request;
    *request.mutable_commands() = std::move(batch);
    return Ask(request, &v1::JoinResponse::mutable_command_result);
  }

  Answer<v1::QueryBatchResult> Query(v1::QueryBatch batch) override {
    v1::JoinRequest request;
    *request.mutable_queries() = std::move(batch);
    return Ask(request, &v1::JoinResponse::mutable_query_result);
  }

  void SetView(const v1::View& view) override {
    v1::JoinRequest request;
    *request.mutable_view() = view;
    Write(request);
  }

  absl::StatusOr<std::optional<v1::Frame>> NextFrame(std::chrono::milliseconds timeout) override {
    std::unique_lock lock(mutex_);
    if (!AwaitFrame(lock, timeout)) return std::nullopt;
    if (frames_.empty()) return end_;
    absl::StatusOr<v1::Frame> frame = std::move(frames_.front());
    frames_.pop_front();
    lock.unlock();
    if (!frame.ok()) return frame.status();
    v1::JoinRequest request;
    request.set_acknowledge(frame->sequence());
    Write(request);
    return *std::move(frame);
  }

 private:
  using Pending = std::function<void(absl::StatusOr<v1::JoinResponse>)>;

  bool AwaitFrame(std::unique_lock<std::mutex>& lock, std::chrono::milliseconds timeout) {
    // A longer wait would overflow the clock.
    timeout = std::min<std::chrono::milliseconds>(timeout, std::chrono::years(100));
    return arrived_.wait_for(lock, timeout, [&] { return !frames_.empty() || !end_.ok(); });
  }

  template <typename T>
  Answer<T> Ask(v1::JoinRequest& request, T* (v1::JoinResponse::*field)()) {
    const auto promise = std::make_shared<std::promise<absl::StatusOr<T>>>();
    Answer<T> answer = promise->get_future();
    {
      const std::lock_guard lock(mutex_);
      if (!end_.ok()) {
        promise->set_value(end_);
        return answer;
      }
      request.set_request_id(++last_request_id_);
      pending_[last_request_id_] = [promise, field](absl::StatusOr<v1::JoinResponse> response) {
        if (!response.ok()) return promise->set_value(response.status());
        promise->set_value(std::move(*((*response).*field)()));
      };
    }
    Write(request);
    return answer;
  }

  // A write that fails means that the stream has ended, which the reader reports.
  void Write(const v1::JoinRequest& request) {
    const std::lock_guard lock(write_mutex_);
    writable_ = writable_ && stream_->Write(request);
  }

  void ReadAll() {
    FrameAssembler assembler;
    for (v1::JoinResponse response; stream_->Read(&response); response.Clear()) {
      if (!response.has_frame()) {
        Deliver(response);
      } else if (auto frame = assembler.Add(std::move(*response.mutable_frame()))) {
        const std::lock_guard lock(mutex_);
        frames_.emplace_back(*std::move(frame));
        arrived_.notify_all();
      }
    }
    const std::scoped_lock locks(write_mutex_, mutex_);
    writable_ = false;
    end_ = connection_->FromGrpc(stream_->Finish());
    end_.Update(absl::UnavailableError("the server ended the stream"));
    for (const auto& entry : std::exchange(pending_, {})) entry.second(end_);
    arrived_.notify_all();
  }

  void Deliver(v1::JoinResponse& response) {
    const std::lock_guard lock(mutex_);
    const auto asked = pending_.extract(response.request_id());
    if (asked && response.has_error()) {
      asked.mapped()(proto::ToStatus(response.error()));
    } else if (asked) {
      asked.mapped()(std::move(response));
    } else if (response.has_error()) {
      frames_.emplace_back(proto::ToStatus(response.error()));
      arrived_.notify_all();
    }
  }

  const std::shared_ptr<const Connection> connection_;
  const std::unique_ptr<grpc::ClientContext> context_;
  const std::unique_ptr<grpc::ClientReaderWriter<v1::JoinRequest, v1::JoinResponse>> stream_;

  std::mutex write_mutex_;
  bool writable_ = true;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<absl::StatusOr<v1::Frame>> frames_;  // No more than the window.
  std::map<uint64_t, Pending> pending_;
  uint64_t last_request_id_ = 0;
  absl::Status end_;

  std::thread reader_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Session>> OpenSession(std::shared_ptr<const Connection> connection,
                                                     v1::Open open) {
  if (open.frame_window() == 0) open.set_frame_window(kDefaultWindow);
  auto session = std::make_unique<JoinSession>(std::move(connection), std::move(open));
  THRONG_RETURN_IF_ERROR(session->AwaitFirstFrame());
  return session;
}

}  // namespace throng::client
