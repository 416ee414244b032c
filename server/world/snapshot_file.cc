#include "world/snapshot_file.h"

#include <climits>
#include <cstring>

#include "absl/strings/str_format.h"
#include "throng/options.h"
#include "throng/proto/errors.h"
#include "world/bounded_parse.h"

#define XXH_INLINE_ALL
#include "xxhash.h"

namespace throng::server {
namespace {

constexpr std::string_view kMagic = "THRONGWS";
constexpr uint32_t kFormat = 1;
constexpr size_t kPreamble = kMagic.size() + sizeof(kFormat) + sizeof(kSimulationVersion);

template <typename T>
void Append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

template <typename T>
T ReadAt(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(value));
  return value;
}

}  // namespace

absl::StatusOr<std::string> EncodeSnapshotFile(const v1::SavedWorld& saved) {
  const size_t size = saved.ByteSizeLong();
  if (size > INT_MAX - kPreamble - sizeof(uint64_t)) {
    return absl::ResourceExhaustedError(
        absl::StrFormat("the snapshot would have %d bytes, but a file holds at most 2 GiB", size));
  }
  std::string bytes(kMagic);
  bytes.reserve(kPreamble + size + sizeof(uint64_t));
  Append(bytes, kFormat);
  Append(bytes, kSimulationVersion);
  saved.AppendToString(&bytes);
  Append<uint64_t>(bytes, XXH3_64bits(bytes.data(), bytes.size()));
  return bytes;
}

absl::StatusOr<v1::SavedWorld> DecodeSnapshotFile(std::string_view bytes,
                                                  const ServerLimits& limits) {
  if (!bytes.starts_with(kMagic)) return absl::InvalidArgumentError("not a Throng snapshot");
  const absl::Status damaged = absl::DataLossError("the snapshot is damaged or cut short");
  if (bytes.size() < kPreamble + sizeof(uint64_t) || bytes.size() > INT_MAX) return damaged;
  if (const auto format = ReadAt<uint32_t>(bytes, kMagic.size()); format != kFormat) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "the snapshot has format %d, but this version reads format %d", format, kFormat));
  }
  const size_t summed = bytes.size() - sizeof(uint64_t);
  if (ReadAt<uint64_t>(bytes, summed) != XXH3_64bits(bytes.data(), summed)) return damaged;
  v1::SavedWorld saved;
  THRONG_RETURN_IF_ERROR(proto::At(
      "the snapshot", ParseBounded(bytes.substr(kPreamble, summed - kPreamble), limits, saved)));
  return saved;
}

}  // namespace throng::server
