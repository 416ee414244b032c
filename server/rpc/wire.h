#pragma once

// Streams carry bytes and not messages, so that many can send one chunk without a copy for each.

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/status.h"
#include "stream/subscription.h"

namespace throng::server {

// The tick of the frame that the chunk is part of.
uint64_t TickOf(const Chunk& chunk);

// A response whose field number `frame_field` is the chunk, merged with what only this stream gets.
grpc::ByteBuffer ToWire(const Chunk& chunk, const v1::Frame& own, int frame_field);
grpc::ByteBuffer ToWire(const google::protobuf::Message& message);
grpc::Status ToWire(const absl::Status& status);

absl::Status FromWire(grpc::ByteBuffer bytes, google::protobuf::Message& message);

}  // namespace throng::server
