#include "rpc/wire.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "grpcpp/support/proto_buffer_reader.h"

namespace throng::server {

grpc::ByteBuffer ToWire(const Chunk& chunk, int frame_field) {
  using Out = google::protobuf::io::CodedOutputStream;
  constexpr uint32_t kVarint = 0;
  constexpr uint32_t kLengthDelimited = 2;
  std::array<uint8_t, 32> head;
  uint8_t* end = Out::WriteTagToArray(frame_field << 3 | kLengthDelimited, head.data());
  end = Out::WriteVarint64ToArray(1 + Out::VarintSize64(chunk.sequence) + chunk.bytes->size(), end);
  end = Out::WriteTagToArray(v1::Frame::kSequenceFieldNumber << 3 | kVarint, end);
  end = Out::WriteVarint64ToArray(chunk.sequence, end);

  using Holder = std::shared_ptr<const std::string>;
  const std::array slices = {
      grpc::Slice(head.data(), end - head.data()),
      grpc::Slice(
          const_cast<char*>(chunk.bytes->data()), chunk.bytes->size(),
          [](void* holder) { delete static_cast<Holder*>(holder); }, new Holder(chunk.bytes))};
  return {slices.data(), slices.size()};
}

grpc::ByteBuffer ToWire(const google::protobuf::Message& message) {
  const grpc::Slice slice(message.SerializeAsString());
  return {&slice, 1};
}

absl::Status FromWire(grpc::ByteBuffer bytes, google::protobuf::Message& message) {
  grpc::ProtoBufferReader reader(&bytes);
  if (reader.status().ok() && message.ParseFromZeroCopyStream(&reader)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the request is not a ", message.GetTypeName()));
}

}  // namespace throng::server
