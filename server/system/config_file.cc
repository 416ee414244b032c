#include "system/config_file.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "throng/proto/errors.h"
#include "throng/proto/files.h"
#include "toml++/toml.h"

namespace throng::server {
namespace {

// False if no flag takes such a value.
bool AddValue(const toml::node& node, std::vector<std::string>& values) {
  if (const auto* text = node.as_string()) {
    values.push_back(text->get());
  } else if (const auto* truth = node.as_boolean()) {
    values.emplace_back(truth->get() ? "true" : "false");
  } else if (const auto* integer = node.as_integer()) {
    values.push_back(absl::StrCat(integer->get()));
  } else if (const auto* number = node.as_floating_point()) {
    values.push_back(absl::StrFormat("%.15g", number->get()));
  } else {
    return false;
  }
  return true;
}

// Throws toml::parse_error.
void AddEntries(const toml::table& table, const std::string& prefix,
                std::vector<ConfigEntry>& entries) {
  for (const auto& [key, node] : table) {
    ConfigEntry entry{prefix + std::string(key.str())};
    if (const toml::table* inner = node.as_table()) {
      AddEntries(*inner, entry.name + ".", entries);
      continue;
    }
    const auto add = [&](const toml::node& value) {
      if (!AddValue(value, entry.values))
        throw toml::parse_error("expected a string, a number, true or false", value.source());
    };
    if (const toml::array* list = node.as_array()) {
      for (const toml::node& value : *list) add(value);
    } else {
      add(node);
    }
    entries.push_back(std::move(entry));
  }
}

}  // namespace

absl::StatusOr<std::vector<ConfigEntry>> ReadConfigFile(const std::string& path) {
  const absl::StatusOr<std::string> text = proto::ReadTextFile(path);
  THRONG_RETURN_IF_ERROR(text.status());
  std::vector<ConfigEntry> entries;
  try {
    AddEntries(toml::parse(*text), "", entries);
  } catch (const toml::parse_error& error) {
    const toml::source_position place = error.source().begin;
    return absl::InvalidArgumentError(absl::StrFormat("%s, line %d, column %d: %s", path,
                                                      place.line, place.column, error.what()));
  }
  return entries;
}

}  // namespace throng::server
