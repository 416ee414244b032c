#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "stream_table.h"
#include "throng/client/client.h"

namespace throng::viewer {

// Carries a page's calls to the server. Requests and replies are the API's own messages as protobuf
// JSON, so a new field, command or query needs no code here. Any thread may call it.
//
// A page asks for each frame when it has drawn the last. So the server's own flow control reaches
// all the way to the screen, and a slow page skips states instead of falling behind.
class Bridge {
 public:
  explicit Bridge(client::Client client) : client_(std::move(client)) {}

  // `stream` is for the calls that follow an OpenStream, and is the id that it gave.
  absl::StatusOr<std::string> Call(const std::string& method, const std::string& stream,
                                   const std::string& json);

  // A FramePacket, or nothing if no frame comes soon.
  absl::StatusOr<std::string> NextFrame(const std::string& stream);

  // Call it now and then.
  void CloseAbandonedStreams() { streams_.CloseAbandoned(); }

 private:
  absl::StatusOr<std::string> OpenStream(const std::string& json);
  absl::StatusOr<std::string> SetView(const std::string& stream, const std::string& json);

  const client::Client client_;
  StreamTable streams_;
};

}  // namespace throng::viewer
