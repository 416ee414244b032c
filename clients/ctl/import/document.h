#pragma once

// Reading the fields of an editor's file. A field that is missing or of the wrong type is refused
// by name. Since XML has only text, a number may also be a string.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "import/geometry.h"
#include "nlohmann/json.hpp"

namespace throng::maps {

using Json = nlohmann::json;

Json ParseJson(std::string_view text);

// The path of a file that the file at `referrer` names.
std::string PathBeside(const std::string& referrer, const std::string& name);

// Null if it is missing.
const Json& FieldOf(const Json& object, const char* name);
// The same, and null has no items.
const Json& ListOf(const Json& object, const char* name);
// Empty if it is missing.
const std::string& TextOf(const Json& object, const char* name);

// These are required unless there is a fallback. A boolean is 0 or 1.
double NumberOf(const Json& object, const char* name, std::optional<double> fallback = {});
int64_t WholeOf(const Json& object, const char* name, std::optional<int64_t> fallback = {});
// Both above 0.
Point SizeOf(const Json& object, const char* width, const char* height);

}  // namespace throng::maps
