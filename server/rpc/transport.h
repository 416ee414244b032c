#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "grpcpp/support/byte_buffer.h"
#include "rpc/call_header.h"

namespace throng::server {

// What carries the messages of one stream: a gRPC call or a WebSocket. There may be one read and
// one write in progress. No method calls the listener from within.
class Transport {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // Without `ok`, the client will send no more.
    virtual void OnReadDone(bool /*ok*/) {}
    virtual void OnWriteDone(bool ok) = 0;
    // The client has gone, or has broken the transport's own rules.
    virtual void OnBroken(const absl::Status& reason) = 0;
  };

  // With kWithNext, another write follows at once, and the two may share a packet.
  enum class Flush : uint8_t { kNow, kWithNext };

  virtual ~Transport() = default;

  // Call it first. It keeps the listener alive until it has finished.
  virtual void Attach(std::shared_ptr<Listener> listener) = 0;

  virtual const CallHeader& header() const = 0;
  // Whether the header is without its token, which then comes in the Open.
  virtual bool token_comes_in_open() const { return false; }
  // The caller is known now, and may send messages of up to `bytes`, by the limit of that name.
  virtual void OnIdentified(size_t /*bytes*/, const char* /*limit_name*/) {}

  // Runs a short job on a thread from which writing is cheap.
  virtual void Post(std::function<void()> job) = 0;

  virtual void StartRead(grpc::ByteBuffer& into) = 0;
  // It keeps what it needs of the message.
  virtual void StartWrite(const grpc::ByteBuffer& message, Flush flush) = 0;
  // Once, with no write in progress. Only Abort and Post may follow it.
  virtual void Finish(const absl::Status& reason) = 0;
  // Makes the write in progress fail.
  virtual void Abort() = 0;
};

}  // namespace throng::server
