#include "throng/proto/json.h"

#include "google/protobuf/stubs/common.h"
#include "google/protobuf/util/json_util.h"
#include "json_check.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "throng/proto/map_format.h"

namespace throng::proto {
absl::Status ParseJson(std::string_view text, google::protobuf::Message& message) {
  std::string converted;
  const absl::StatusOr<std::string_view> decoded = AsUtf8(text, converted);
  THRONG_RETURN_IF_ERROR(decoded.status());
  text = *decoded;
  THRONG_RETURN_IF_ERROR(CheckJson(text, *message.GetDescriptor()));
  const auto status =
      google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &message);
  if (status.ok()) return absl::OkStatus();
  constexpr size_t kLongest = 300;
  return absl::InvalidArgumentError(
      absl::Utf8SafeCHexEscape(std::string(status.message()).substr(0, kLongest)));
}

std::string ToJson(const google::protobuf::Message& message) {
  return ToJson(message, Zeros::kWritten);
}

std::string ToJson(const google::protobuf::Message& message, Zeros zeros) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  options.always_print_fields_with_no_presence = zeros == Zeros::kWritten;
#else
  options.always_print_primitive_fields = zeros == Zeros::kWritten;
#endif
  std::string json;
  // Only well-known types, which the contract does not use, can fail to print.
  static_cast<void>(google::protobuf::util::MessageToJsonString(message, &json, options));
  return json;
}

absl::StatusOr<v1::Scenario> ReadScenarioFile(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  if (!text.ok()) return text.status();
  v1::Scenario scenario;
  const absl::Status status = ParseJson(*text, scenario);
  if (status.ok()) return scenario;
  if (!MapFormatOf(path, *text)) return At(path, status);
  return absl::InvalidArgumentError(absl::StrCat(
      path,
      ": this is a map, not a scenario; `throngctl import` makes a scenario of it, and "
      "`throngctl create --map` a world"));
}

}  // namespace throng::proto
