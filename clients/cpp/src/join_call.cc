#include "join_call.h"

#include <algorithm>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "session_queue.h"
#include "throng/proto/errors.h"

namespace throng::client {
namespace {

// The same as gRPC's default.
constexpr size_t kMostResponseBytes = 4 << 20;

class GrpcCall final : public JoinCall {
 public:
  GrpcCall(const Connection& connection, const std::string& world, const std::string& token,
           Listener& listener)
      : connection_(connection),
        context_(Connection::StreamContext(world, token)),
        listener_(listener) {}

  void Start(v1::JoinRequest& open, v1::JoinResponse& response) override {
    // The headers then go with the first write, and have no completion of their own.
    context_->set_initial_metadata_corked(true);
    stream_ = connection_.simulation->AsyncJoin(
        context_.get(), &SessionQueue(connection_.options.session_threads), nullptr);
    StartWrite(open);
    StartRead(response);
  }
  void StartRead(v1::JoinResponse& response) override { stream_->Read(&response, &read_); }
  void StartWrite(const v1::JoinRequest& request) override {
    ++holds_;
    stream_->Write(request, &written_);
  }
  void Release() override { stream_->Finish(&status_, &finished_); }
  void Cancel() override { context_->TryCancel(); }

 private:
  void Unhold() {
    if (--holds_ == 0) listener_.OnEnded(connection_.FromGrpc(status_));
  }

  const Connection& connection_;
  const std::unique_ptr<grpc::ClientContext> context_;
  Listener& listener_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<v1::JoinRequest, v1::JoinResponse>> stream_;
  std::atomic<int> holds_ = 1;  // The reader's, and one for a write.
  grpc::Status status_;

  Completion read_ = [this](bool ok) { listener_.OnRead(ok); };
  Completion written_ = [this](bool ok) {
    listener_.OnWritten(ok);
    Unhold();
  };
  Completion finished_ = [this](bool /*ok*/) { Unhold(); };
};

// Like those of SessionQueue, they serve the whole process, and never end.
proto::WebSocketThreads& Threads() {
  constexpr unsigned kCoresPerThread = 2;
  static proto::WebSocketThreads* const threads =
      proto::WebSocketThreads::Start(
          static_cast<int>(std::max(std::thread::hardware_concurrency() / kCoresPerThread, 1U)),
          [] {})
          .release();
  return *threads;
}

// A name that needs escaping is not valid either, and the server then says so.
std::string TargetOf(const std::string& world) {
  std::string name;
  for (const unsigned char letter : world) {
    const bool plain =
        absl::ascii_isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
    name += plain ? std::string(1, letter) : absl::StrFormat("%%%02X", letter);
  }
  return absl::StrCat("/v1/worlds/", name, "/join");
}

class WebSocketCall final : public JoinCall {
 public:
  WebSocketCall(const Connection& connection, const std::string& world, const std::string& token,
                Listener& listener)
      : socket_(Threads().Connect(*connection.websocket, TargetOf(world), connection.websocket_tls,
                                  std::max<std::chrono::milliseconds>(connection.options.keepalive,
                                                                      std::chrono::seconds(1)))),
        token_(absl::StripAsciiWhitespace(token)),
        listener_(listener) {}

  void Start(v1::JoinRequest& open, v1::JoinResponse& response) override {
    open.mutable_open()->set_token(token_);
    socket_->Start({.opened =
                        [this, &open, &response](const absl::Status& status) {
                          if (status.ok()) {
                            StartWrite(open);
                            return StartRead(response);
                          }
                          end_ = absl::UnavailableError(absl::StrCat("cannot reach a server at ",
                                                                     socket_->peer(), ": ",
                                                                     status.message()));
                          listener_.OnRead(false);
                        },
                    .closed = [this] { Unhold(); }});
  }

  void StartRead(v1::JoinResponse& response) override {
    socket_->Read(kMostResponseBytes, [this, &response](const absl::StatusOr<std::string>& bytes) {
      const bool ok = bytes.ok() && response.ParseFromString(*bytes);
      if (!ok) {
        end_ = absl::UnavailableError(absl::StrCat(
            "the connection to ", socket_->peer(),
            " broke: ", bytes.ok() ? "a message is malformed" : bytes.status().message()));
      }
      listener_.OnRead(ok);
    });
  }

  void StartWrite(const v1::JoinRequest& request) override {
    ++holds_;
    outgoing_ = request.SerializeAsString();
    socket_->Write({outgoing_}, [this](bool ok) {
      listener_.OnWritten(ok);
      Unhold();
    });
  }

  void Release() override {
    socket_->Abort();
    Unhold();
  }

  void Cancel() override { socket_->Abort(); }

 private:
  void Unhold() {
    if (--holds_ == 0) listener_.OnEnded(absl::Status(end_));
  }

  const std::shared_ptr<proto::WebSocket> socket_;
  const std::string token_;
  Listener& listener_;
  std::atomic<int> holds_ = 2;  // The socket's, the reader's, and one for a write.
  std::string outgoing_;
  absl::Status end_;
};

}  // namespace

std::unique_ptr<JoinCall> MakeJoinCall(const Connection& connection, const std::string& world,
                                       const std::string& token, JoinCall::Listener& listener) {
  if (connection.websocket)
    return std::make_unique<WebSocketCall>(connection, world, token, listener);
  return std::make_unique<GrpcCall>(connection, world, token, listener);
}

}  // namespace throng::client
