#pragma once

// Streams carry bytes and not messages, so that many can send one chunk without a copy for each.

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"
#include "stream/subscription.h"

namespace throng::server {

// A response whose field number `frame_field` is the chunk.
grpc::ByteBuffer ToWire(const Chunk& chunk, int frame_field);
grpc::ByteBuffer ToWire(const google::protobuf::Message& message);

absl::Status FromWire(grpc::ByteBuffer bytes, google::protobuf::Message& message);

}  // namespace throng::server
