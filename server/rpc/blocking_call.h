#pragma once

// Uploads and downloads are rare and can take seconds, so each blocks a gRPC thread of its own.

#include <string>

#include "grpcpp/support/sync_stream.h"
#include "rpc/backend.h"
#include "rpc/wire.h"
#include "throng/proto/errors.h"

namespace throng::server {

class BlockingCall {
 public:
  static constexpr uint32_t kMostAtOnce = 256;

  BlockingCall(Backend& backend, grpc::ServerContext* context)
      : backend_(backend),
        context_(*context),
        room_(CheckLimit("the number of uploads and downloads", ++backend.transfers, "the limit",
                         kMostAtOnce)) {}
  BlockingCall(const BlockingCall&) = delete;
  BlockingCall& operator=(const BlockingCall&) = delete;
  ~BlockingCall() { --backend_.transfers; }

  // Calls `work(principal)` if the call is admitted.
  template <typename Request, typename Work>
  grpc::Status Run(const Request& request, const Work& work) {
    const absl::StatusOr<Principal> principal =
        room_.ok() ? backend_.gate.Admit(context_, request) : room_;
    return ToWire(backend_.gate.Close(principal.ok() ? Guarded([&] { return work(*principal); })
                                                     : principal.status()));
  }

  // Calls `check(first)`, then `take` for each message, and if they all came, `finish(first)`.
  template <typename Request>
  grpc::Status Upload(grpc::ServerReader<Request>& reader, const auto& check, const auto& take,
                      const auto& finish) {
    bool trusted = false;
    const absl::Status status = Guarded([&] {
      THRONG_RETURN_IF_ERROR(room_);
      const absl::StatusOr<Principal> principal = backend_.gate.Identify(context_);
      THRONG_RETURN_IF_ERROR(principal.status());
      // Only those who may upload can hold a thread while it waits for the first message.
      Request first;
      THRONG_RETURN_IF_ERROR(principal->AllowCall(first, nullptr));
      trusted = true;
      reader.Read(&first);
      THRONG_RETURN_IF_ERROR(backend_.gate.Admit(context_, *principal, first));
      THRONG_RETURN_IF_ERROR(check(first));
      size_t bytes = 0;
      Request request = first;
      do {
        bytes += request.ByteSizeLong();
        THRONG_RETURN_IF_ERROR(CheckLimit("the bytes uploaded", bytes, "max_upload_bytes",
                                          backend_.limits.max_upload_bytes));
        THRONG_RETURN_IF_ERROR(backend_.gate.Continue(*principal));
        THRONG_RETURN_IF_ERROR(take(request));
      } while (reader.Read(&request));
      // A read also fails when the client has gone, and half an upload must not become a world.
      return context_.IsCancelled() ? absl::CancelledError("the upload was broken off")
                                    : finish(first);
    });
    // Some proxies lose the status of a call that ends while its client is still sending.
    size_t ignored = 0;
    for (Request rest;
         trusted && ignored <= backend_.limits.max_upload_bytes && reader.Read(&rest);)
      ignored += 1 + rest.ByteSizeLong();
    return ToWire(backend_.gate.Close(status));
  }

  // Sends `bytes` as the data of copies of `chunk`.
  template <typename Response>
  absl::Status Download(const Principal& principal, const std::string& bytes, Response chunk,
                        grpc::ServerWriter<Response>& writer) {
    constexpr size_t kChunkBytes = 512 << 10;
    for (size_t offset = 0; offset < bytes.size(); offset += kChunkBytes) {
      THRONG_RETURN_IF_ERROR(backend_.gate.Continue(principal));
      chunk.set_data(bytes.substr(offset, kChunkBytes));
      if (!writer.Write(chunk)) return absl::CancelledError("the client has gone");
    }
    return absl::OkStatus();
  }

 private:
  Backend& backend_;
  grpc::ServerContext& context_;
  const absl::Status room_;
};

// For BlockingCall::Upload.
inline auto AppendTo(std::string& bytes) {
  return [&bytes](const auto& request) {
    bytes += request.data();
    return absl::OkStatus();
  };
}

}  // namespace throng::server
