#include "import/document.h"

#include <filesystem>

#include "absl/strings/numbers.h"
#include "import/refusal.h"

namespace throng::maps {
namespace {

// Past any coordinate or id, and small enough that sums of them cannot overflow.
constexpr double kLargestNumber = 0x1p33;

}  // namespace

Json ParseJson(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // The library's message is "[tag] what; last read: 'text'".
    std::string what = error.what();
    what = what.substr(0, what.find("; last read")).substr(what.find(' ') + 1, 200);
    Refuse("it is cut short or not valid JSON (%s); %s", what, kSaveAgain);
  }
}

std::string PathBeside(const std::string& referrer, const std::string& name) {
  return std::filesystem::path(referrer).parent_path() / name;
}

const Json& FieldOf(const Json& object, const char* name) {
  static const Json kMissing;
  const auto found = object.find(name);
  return found != object.end() ? *found : kMissing;
}

const Json& ListOf(const Json& object, const char* name) {
  const Json& list = FieldOf(object, name);
  if (!list.is_null() && !list.is_structured()) Refuse("%s is not a list; %s", name, kSaveAgain);
  return list;
}

const std::string& TextOf(const Json& object, const char* name) {
  static const std::string kMissing;
  const Json& text = FieldOf(object, name);
  if (text.is_null()) return kMissing;
  if (!text.is_string()) Refuse("%s is not text; %s", name, kSaveAgain);
  return text.get_ref<const std::string&>();
}

double NumberOf(const Json& object, const char* name, std::optional<double> fallback) {
  const Json& field = FieldOf(object, name);
  if (field.is_null() && fallback) return *fallback;
  if (field.is_null()) Refuse("%s is missing; %s", name, kSaveAgain);
  double number = NAN;
  if (field.is_number()) number = field.get<double>();
  if (field.is_boolean()) number = field.get<bool>() ? 1 : 0;
  if (field.is_string() && !absl::SimpleAtod(TextOf(object, name), &number)) number = NAN;
  if (std::abs(number) <= kLargestNumber) return number;
  Refuse("%s is %s, which is not a number or is too large; %s", name,
         field.is_string()      ? Name(TextOf(object, name))
         : field.is_primitive() ? field.dump()
                                : "a list",
         kSaveAgain);
}

int64_t WholeOf(const Json& object, const char* name, std::optional<int64_t> fallback) {
  const double number = NumberOf(object, name, fallback);
  if (number != std::floor(number))
    Refuse("%s is %g, but must be whole; %s", name, number, kSaveAgain);
  return static_cast<int64_t>(number);
}

Point SizeOf(const Json& object, const char* width, const char* height) {
  const Point size{NumberOf(object, width), NumberOf(object, height)};
  if (std::min(size.x, size.y) > 0) return size;
  Refuse("%s is %g and %s is %g, but both must be above 0", width, size.x, height, size.y);
}

}  // namespace throng::maps
