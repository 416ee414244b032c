#include "rpc/health_service.h"

#include <optional>
#include <utility>

#include "google/protobuf/wrappers.pb.h"
#include "rpc/grpc_transport.h"
#include "rpc/wire.h"

namespace throng::server {
namespace {

// Each message of health.proto has one field, so these are the same on the wire.
using HealthCheckRequest = google::protobuf::BytesValue;
using HealthCheckResponse = google::protobuf::Int32Value;

// Anyone may call, and the request is only the name of a service.
constexpr size_t kMostRequestBytes = 1024;

enum ServingStatus : uint8_t { kServing = 1, kNotServing = 2, kServiceUnknown = 3 };

}  // namespace

// One call. Check gets one status, and Watch each change until its client goes. All but Update
// happens on the call's event loop.
class HealthService::Probe final : public Transport::Listener,
                                   public std::enable_shared_from_this<Probe> {
 public:
  Probe(HealthService& health, std::shared_ptr<Transport> transport)
      : health_(health), transport_(std::move(transport)) {}

  void Start(const std::string& method) {
    transport_->Attach(shared_from_this());
    watches_ = method == "/grpc.health.v1.Health/Watch";
    if (!watches_ && method != "/grpc.health.v1.Health/Check")
      return End(absl::UnimplementedError(""));
    transport_->StartRead(message_);
  }

  void Update() {
    transport_->Post([self = shared_from_this()] { self->Advance(); });
  }

  void OnReadDone(bool ok) override {
    HealthCheckRequest request;
    if (!ok || message_.Length() > kMostRequestBytes || !FromWire(message_, request).ok())
      return End(absl::InvalidArgumentError("the request is not a HealthCheckRequest"));
    known_ = request.value().empty() || health_.services_.contains(request.value());
    if (!known_ && !watches_) return End(absl::NotFoundError("there is no such service"));
    if (watches_) {
      const MutexLock lock(health_.mutex_);
      if (health_.watchers_.size() == health_.watchers_.capacity())
        std::erase_if(health_.watchers_, [](const auto& old) { return old.expired(); });
      health_.watchers_.push_back(weak_from_this());
    }
    Advance();
  }

  void OnWriteDone(bool ok) override {
    busy_ = false;
    if (!ok) return End(absl::CancelledError("the client has gone"));
    watches_ ? Advance() : End(absl::OkStatus());
  }

  void OnBroken(const absl::Status& reason) override { End(reason); }

 private:
  void End(const absl::Status& reason) {
    if (!end_) end_ = reason;
    Advance();
  }

  void Advance() {
    const ServingStatus status = !known_                             ? kServiceUnknown
                                 : health_.stage_ == Stage::kServing ? kServing
                                                                     : kNotServing;
    if (busy_ || (!end_ && told_ == status)) return;
    busy_ = true;
    if (end_) return transport_->Finish(*end_);
    told_ = status;
    HealthCheckResponse response;
    response.set_value(status);
    message_ = ToWire(response);
    transport_->StartWrite(message_, Transport::Flush::kNow);
  }

  HealthService& health_;
  const std::shared_ptr<Transport> transport_;
  grpc::ByteBuffer message_;
  bool watches_ = false;
  bool known_ = false;
  bool busy_ = false;  // It is writing, or has finished.
  std::optional<ServingStatus> told_;
  std::optional<absl::Status> end_;
};

void HealthService::Accept(EventLoop& loop) {
  using Call = TwoWayCall<grpc::GenericServerContext>;
  GrpcTransport<Call>::Accept(
      loop,
      [this](Call& call, grpc::ServerCompletionQueue* queue, Completion* tag) {
        generic_.RequestCall(&call.context, &call.stream, queue, queue, tag);
      },
      [this](const std::shared_ptr<Transport>& transport, const Call& call) {
        std::make_shared<Probe>(*this, transport)->Start(call.context.method());
      });
}

void HealthService::Reach(Stage stage) {
  const MutexLock lock(mutex_);
  stage_ = std::max(stage_.load(), stage);
  for (const std::weak_ptr<Probe>& watcher : watchers_) {
    if (const std::shared_ptr<Probe> probe = watcher.lock()) probe->Update();
  }
}

}  // namespace throng::server
