#include "json_check.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "nlohmann/json.hpp"
#include "throng/proto/errors.h"

namespace throng::proto {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Protobuf's parser has a limit of its own, with a less helpful message.
constexpr size_t kMaxDepth = 64;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < b.size(); ++i) {
      const size_t best = std::min({row[i] + 1, row[i + 1] + 1, diagonal + (letter != b[i])});
      diagonal = std::exchange(row[i + 1], best);
    }
  }
  return row.back();
}

std::string Suggestion(const Descriptor& type, std::string_view name) {
  std::string all;
  std::string nearest;
  size_t nearest_distance = 3;
  for (int i = 0; i < type.field_count(); ++i) {
    const std::string field(type.field(i)->name());
    absl::StrAppend(&all, i > 0 ? ", " : "", field);
    const size_t distance = EditDistance(name.substr(0, 80), field);
    if (distance < std::min(nearest_distance, field.size())) {
      nearest_distance = distance;
      nearest = field;
    }
  }
  if (!nearest.empty()) return absl::StrCat("; did you mean \"", nearest, "\"?");
  return absl::StrCat("; ", type.name(), " has ", all.empty() ? "none" : all);
}

// All that one JSON value could be taken for.
struct Literal {
  std::optional<long double> number;  // Wide enough for every 64-bit integer.
  bool is_boolean = false;
  bool is_text = false;
};

template <typename T>
bool IsWhole(const Literal& literal) {
  return literal.number && *literal.number == std::floor(*literal.number) &&
         *literal.number >= std::numeric_limits<T>::min() &&
         *literal.number <= std::numeric_limits<T>::max();
}

// What the field takes, if not this. NaN and infinity pass, for the checks that know its range.
const char* Mismatch(const FieldDescriptor& field, const Literal& literal) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_BOOL:
      return literal.is_boolean ? nullptr : "true or false";
    case FieldDescriptor::CPPTYPE_INT32:
      return IsWhole<int32_t>(literal) ? nullptr : "a whole number from -2147483648 to 2147483647";
    case FieldDescriptor::CPPTYPE_UINT32:
      return IsWhole<uint32_t>(literal) ? nullptr : "a whole number from 0 to 4294967295";
    case FieldDescriptor::CPPTYPE_UINT64:
      return IsWhole<uint64_t>(literal) ? nullptr : "a whole number from 0 to 18446744073709551615";
    case FieldDescriptor::CPPTYPE_FLOAT:
    case FieldDescriptor::CPPTYPE_DOUBLE:
      if (!literal.number) return "a number";
      return std::isfinite(*literal.number) &&
                     std::abs(*literal.number) > std::numeric_limits<float>::max()
                 ? "within the range of a float"
                 : nullptr;
    case FieldDescriptor::CPPTYPE_STRING:
      return literal.is_text ? nullptr : "a string";
    default:
      return nullptr;
  }
}

// Lets the checker see how far the parser has read.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char& operator*() const { return *at; }
  Cursor& operator++() {
    *furthest = at++;
    return *this;
  }
  bool operator==(const Cursor& other) const { return at == other.at; }

  const char* at;
  const char** furthest;
};

class Checker : public nlohmann::json::json_sax_t {
 public:
  Checker(std::string_view text, const Descriptor& root) : text_(text), root_(root) {}

  absl::Status Check() {
    nlohmann::json::sax_parse(Cursor{text_.data(), &furthest_},
                              Cursor{text_.data() + text_.size(), &furthest_}, this);
    return status_;
  }

  // Null means "not set", which for a coordinate would quietly be 0. And JavaScript writes NaN so.
  bool null() override {
    const Object* object = open_.empty() || open_.back().in_list ? nullptr : &open_.back();
    return (object != nullptr && (object->field->has_presence() || object->field->is_repeated())) ||
           Value(Shape::kNull);
  }
  bool boolean(bool value) override {
    return Scalar(value ? "true" : "false", {.is_boolean = true});
  }
  bool number_integer(int64_t value) override { return Number(value, absl::StrCat(value)); }
  bool number_unsigned(uint64_t value) override { return Number(value, absl::StrCat(value)); }
  bool number_float(double value, const std::string& text) override { return Number(value, text); }
  bool binary(binary_t& /*value*/) override { return Fail("not valid JSON"); }

  // Protobuf JSON lets a number or a boolean be quoted, and a 64-bit one must be for JavaScript.
  bool string(std::string& value) override {
    Literal literal{.is_boolean = value == "true" || value == "false", .is_text = true};
    uint64_t whole = 0;
    double number = 0;
    if (absl::SimpleAtod(value, &number)) literal.number = number;
    if (absl::SimpleAtoi(value, &whole)) literal.number = whole;
    return Scalar(Quoted(value), literal);
  }

  bool start_object(size_t /*size*/) override {
    if (!Value(Shape::kObject)) return false;
    if (open_.size() == kMaxDepth) return Fail("objects are nested too deeply");
    open_.push_back({open_.empty() ? &root_ : open_.back().field->message_type()});
    return true;
  }

  bool key(std::string& name) override {
    Object& object = open_.back();
    object.field = nullptr;
    const FieldDescriptor* field = object.type->FindFieldByName(name);
    if (field == nullptr) field = object.type->FindFieldByCamelcaseName(name);
    if (field == nullptr) {
      return Fail(absl::StrCat("unknown field ", Quoted(name), Suggestion(*object.type, name)));
    }
    if (std::find(object.seen.begin(), object.seen.end(), field) != object.seen.end()) {
      return Fail(absl::StrCat(field->name(), " is given twice"));
    }
    object.seen.push_back(field);
    object.field = field;
    return true;
  }

  bool end_object() override {
    open_.pop_back();
    return true;
  }

  bool start_array(size_t /*size*/) override {
    if (!Value(Shape::kList)) return false;
    open_.back().in_list = true;
    open_.back().elements = 0;
    return true;
  }

  bool end_array() override {
    open_.back().in_list = false;
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The library's message is "[tag] where: what; last read: 'text'; expected what".
    std::string what = error.what();
    const size_t start = what.find(" - ");
    what.erase(0, start != std::string::npos ? start + 3 : what.find("] ") + 2);
    what = what.substr(0, std::min(what.find("; last read"), size_t{120}));
    return Fail(absl::StrCat("not valid JSON: ", what));
  }

 private:
  enum class Shape : uint8_t { kNull, kScalar, kObject, kList };

  struct Object {
    const Descriptor* type;
    const FieldDescriptor* field = nullptr;
    bool in_list = false;
    size_t elements = 0;
    absl::InlinedVector<const FieldDescriptor*, 8> seen;
  };

  bool Number(long double value, const std::string& text) {
    return Scalar(text, {.number = value});
  }

  bool Scalar(const std::string& shown, const Literal& literal) {
    if (!Value(Shape::kScalar)) return false;
    const char* wanted = Mismatch(*open_.back().field, literal);
    return wanted == nullptr || Fail(absl::StrCat(shown.substr(0, 100), " is not ", wanted));
  }

  bool Value(Shape shape) {
    Shape wanted = Shape::kObject;
    if (!open_.empty()) {
      Object& object = open_.back();
      ++object.elements;
      if (object.field->message_type() == nullptr) wanted = Shape::kScalar;
      if (object.field->is_repeated() && !object.in_list) wanted = Shape::kList;
    }
    if (shape == wanted) return true;
    constexpr const char* kNames[] = {"null", "a single value", "an object", "a list"};
    return Fail(absl::StrFormat("expected %s, but found %s", kNames[static_cast<int>(wanted)],
                                kNames[static_cast<int>(shape)]));
  }

  bool Fail(const std::string& what) {
    std::string path;
    for (const Object& object : open_) {
      if (object.field == nullptr) continue;
      absl::StrAppend(&path, path.empty() ? " in " : ".", object.field->name());
      if (object.in_list && object.elements > 0)
        absl::StrAppend(&path, "[", object.elements - 1, "]");
    }
    size_t line = 1;
    const char* line_start = text_.data();
    for (const char* at = text_.data(); at < furthest_; ++at) {
      if (*at != '\n' && (*at != '\r' || at[1] == '\n')) continue;
      ++line;
      line_start = at + 1;
    }
    status_ = absl::InvalidArgumentError(
        absl::StrFormat("line %d, column %d%s: %s", line, furthest_ - line_start + 1, path, what));
    return false;
  }

  const std::string_view text_;
  const Descriptor& root_;
  const char* furthest_ = text_.data();
  std::vector<Object> open_;
  absl::Status status_;
};

}  // namespace

absl::Status CheckJson(std::string_view text, const Descriptor& type) {
  return Checker(text, type).Check();
}

}  // namespace throng::proto
