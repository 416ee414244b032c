#include "throng/proto/json.h"

#include "absl/strings/ascii.h"
#include "google/protobuf/util/json_util.h"
#include "json_check.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"

namespace throng::proto {
namespace {

// Windows PowerShell writes UTF-16. Every name and value in a scenario is ASCII, so any other
// character is a mistake whichever it is, and a stand-in serves to report it.
std::string FromUtf16(std::string_view bytes, bool big_endian) {
  std::string text;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const char low = bytes[big_endian ? i + 1 : i];
    const char high = bytes[big_endian ? i : i + 1];
    text += high == 0 && absl::ascii_isascii(low) ? low : '?';
  }
  return text;
}

}  // namespace

absl::Status ParseJson(std::string_view text, google::protobuf::Message& message) {
  std::string converted;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    converted = FromUtf16(text.substr(2), text[0] == '\xFE');
    text = converted;
  } else if (text.starts_with("\xEF\xBB\xBF")) {
    text.remove_prefix(3);
  }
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
