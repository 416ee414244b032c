#include "throng/proto/json.h"

#include "google/protobuf/util/json_util.h"
#include "json_check.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::proto {
absl::Status ParseJson(std::string_view text, google::protobuf::Message& message) {
  std::string converted;
  text = AsUtf8(text, converted);
  THRONG_RETURN_IF_ERROR(CheckJson(text, *message.GetDescriptor()));
  const auto status =
      google::protobuf::util::JsonStringToMessage({text.data(), text.size()}, &message);
  if (status.ok()) return absl::OkStatus();
  constexpr size_t kLongest = 300;
  return absl::InvalidArgumentError(
      absl::Utf8SafeCHexEscape(status.message().ToString().substr(0, kLongest)));
}

std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  // Only well-known types, which the contract does not use, can fail to print.
  static_cast<void>(google::protobuf::util::MessageToJsonString(message, &json, options));
  return json;
}

absl::StatusOr<v1::Scenario> ReadScenarioFile(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  if (!text.ok()) return text.status();
  v1::Scenario scenario;
  THRONG_RETURN_IF_ERROR(At(path, ParseJson(*text, scenario)));
  return scenario;
}

}  // namespace throng::proto
