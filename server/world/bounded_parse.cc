#include "world/bounded_parse.h"

#include <climits>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace throng::server {
namespace {

namespace pb = google::protobuf;
using Wire = pb::internal::WireFormatLite;

// A real scenario takes about six times its bytes, and is far below the limit on those.
constexpr uint64_t kMostGrowth = 4;

// An unknown field, or an element of a list with its share of spare room.
constexpr uint64_t kBytesPerField = 16;

class ParsedSizeEstimator {
 public:
  explicit ParsedSizeEstimator(std::string_view bytes)
      : in_(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  // False if it is malformed.
  bool Walk(const pb::Descriptor* type) {
    total_ += SizeOf(type);
    while (const uint32_t tag = in_.ReadTag()) {
      const pb::FieldDescriptor* field = type->FindFieldByNumber(Wire::GetTagFieldNumber(tag));
      if (field == nullptr || field->is_repeated()) total_ += kBytesPerField;
      if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP) return false;
      const bool delimited = Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED;
      if (!(delimited ? WalkDelimited(field) : Wire::SkipField(&in_, tag))) return false;
    }
    return in_.ConsumedEntireMessage();
  }

  uint64_t total() const { return total_; }

 private:
  bool WalkDelimited(const pb::FieldDescriptor* field) {
    int length = 0;
    if (!in_.ReadVarintSizeAsInt(&length)) return false;
    if (field == nullptr || field->message_type() == nullptr) {
      const bool packed = field != nullptr && field->is_packable();
      total_ += sizeof(std::string) + uint64_t{packed ? sizeof(uint64_t) : 1} * length;
      return in_.Skip(length);
    }
    const auto [outer, depth_left] = in_.IncrementRecursionDepthAndPushLimit(length);
    return depth_left >= 0 && Walk(field->message_type()) &&
           in_.DecrementRecursionDepthAndPopLimit(outer);
  }

  size_t SizeOf(const pb::Descriptor* type) {
    size_t& size = sizes_[type];
    if (size == 0)
      size = pb::MessageFactory::generated_factory()->GetPrototype(type)->SpaceUsedLong();
    return size;
  }

  pb::io::CodedInputStream in_;
  absl::flat_hash_map<const pb::Descriptor*, size_t> sizes_;
  uint64_t total_ = 0;
};

}  // namespace

absl::Status CheckParsedSize(uint64_t bytes, const ServerLimits& limits) {
  return CheckLimit("its bytes in memory", bytes, "four times max_upload_bytes",
                    kMostGrowth * limits.max_upload_bytes);
}

absl::Status ParseBounded(std::string_view bytes, const ServerLimits& limits,
                          pb::Message& message) {
  const absl::Status malformed =
      absl::DataLossError(absl::StrCat("it is not a ", message.GetTypeName()));
  if (bytes.size() > INT_MAX) return malformed;
  ParsedSizeEstimator estimator(bytes);
  if (!estimator.Walk(message.GetDescriptor())) return malformed;
  if (absl::Status room = CheckParsedSize(estimator.total(), limits); !room.ok()) return room;
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) ? absl::OkStatus()
                                                                              : malformed;
}

}  // namespace throng::server
