#include "rpc/wire.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "grpcpp/support/proto_buffer_reader.h"

namespace throng::server {

namespace {

constexpr uint32_t kVarint = 0;
constexpr uint32_t kLengthDelimited = 2;

}  // namespace

// Fields are written in the order of their numbers, and left out if they are 0.
uint64_t TickOf(const Chunk& chunk) {
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(chunk.bytes->data()),
                                            static_cast<int>(chunk.bytes->size()));
  uint64_t value = 0;
  if (in.ExpectTag(v1::Frame::kEpochFieldNumber << 3 | kVarint)) in.ReadVarint64(&value);
  return in.ExpectTag(v1::Frame::kTickFieldNumber << 3 | kVarint) && in.ReadVarint64(&value) ? value
                                                                                             : 0;
}

grpc::ByteBuffer ToWire(const Chunk& chunk, const v1::Frame& own, int frame_field) {
  using Out = google::protobuf::io::CodedOutputStream;
  std::array<uint8_t, 16> prefix;
  uint8_t* end = Out::WriteTagToArray(frame_field << 3 | kLengthDelimited, prefix.data());
  end = Out::WriteVarint64ToArray(own.ByteSizeLong() + chunk.bytes->size(), end);
  // Sharing a small chunk would cost more than a copy.
  constexpr size_t kMostCopiedBytes = 4 << 10;
  const std::string_view copied =
      chunk.bytes->size() <= kMostCopiedBytes ? *chunk.bytes : std::string_view();
  const grpc::Slice head(end - prefix.data() + own.GetCachedSize() + copied.size());
  uint8_t* next = std::copy(prefix.data(), end, const_cast<uint8_t*>(head.begin()));
  std::ranges::copy(copied, own.SerializeWithCachedSizesToArray(next));
  if (!copied.empty()) return {&head, 1};

  using Holder = std::shared_ptr<const std::string>;
  const std::array slices = {head, grpc::Slice(
                                       const_cast<char*>(chunk.bytes->data()), chunk.bytes->size(),
                                       [](void* holder) { delete static_cast<Holder*>(holder); },
                                       new Holder(chunk.bytes))};
  return {slices.data(), slices.size()};
}

grpc::ByteBuffer ToWire(const google::protobuf::Message& message) {
  const grpc::Slice slice(message.SerializeAsString());
  return {&slice, 1};
}

grpc::Status ToWire(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

absl::Status FromWire(grpc::ByteBuffer bytes, google::protobuf::Message& message) {
  grpc::ProtoBufferReader reader(&bytes);
  if (reader.status().ok() && message.ParseFromZeroCopyStream(&reader)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the request is not a ", message.GetTypeName()));
}

}  // namespace throng::server
