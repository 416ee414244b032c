#pragma once

#include <memory>
#include <string>

#include "connection.h"

namespace throng::client {

// One Join stream, over gRPC or WebSocket. There may be one read and one write in progress. No
// method calls the listener from within.
class JoinCall {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void OnRead(bool ok) = 0;
    virtual void OnWritten(bool ok) = 0;
    // Comes last, after Release. It may destroy the call.
    virtual void OnEnded(const absl::Status& status) = 0;
  };

  virtual ~JoinCall() = default;

  // Writes `open`, and reads the first response.
  virtual void Start(v1::JoinRequest& open, v1::JoinResponse& response) = 0;
  virtual void StartRead(v1::JoinResponse& response) = 0;
  virtual void StartWrite(const v1::JoinRequest& request) = 0;
  // Call it once a read has failed, and start nothing afterwards.
  virtual void Release() = 0;
  virtual void Cancel() = 0;
};

// Over WebSocket if the connection's options say so.
std::unique_ptr<JoinCall> MakeJoinCall(const Connection& connection, const std::string& world,
                                       const std::string& token, JoinCall::Listener& listener);

}  // namespace throng::client
