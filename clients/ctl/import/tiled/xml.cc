// Tiled's XML, by the names of its JSON. See "TMX Map Format" and "JSON Map Format" in its manual.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "import/refusal.h"
#include "import/tiled/file.h"
#include "pugixml.hpp"

namespace throng::maps::tiled {
namespace {

constexpr int kDeepestNesting = 100;

Json AttributesOf(pugi::xml_node element) {
  Json json = Json::object();
  for (const pugi::xml_attribute attribute : element.attributes())
    json[attribute.name()] = attribute.value();
  return json;
}

// Of <data> or <chunk>: its text, or in the oldest encoding, an element for each tile.
Json TileDataOf(pugi::xml_node element) {
  if (element.child("tile").empty()) return element.child_value();
  Json tiles = Json::array();
  for (const pugi::xml_node tile : element.children("tile"))
    tiles.push_back(tile.attribute("gid").as_uint());
  return tiles;
}

void AddData(pugi::xml_node data, Json& layer) {
  layer.update(AttributesOf(data));
  for (const pugi::xml_node chunk : data.children("chunk")) {
    layer["chunks"].push_back(AttributesOf(chunk));
    layer["chunks"].back()["data"] = TileDataOf(chunk);
  }
  if (data.child("chunk").empty()) layer["data"] = TileDataOf(data);
}

Json PointsOf(pugi::xml_node element) {
  Json points = Json::array();
  for (const absl::string_view point : absl::StrSplit(
           element.attribute("points").value(), absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
    const std::pair<std::string, std::string> xy = absl::StrSplit(point, absl::MaxSplits(',', 1));
    points.push_back({{"x", xy.first}, {"y", xy.second}});
  }
  return points;
}

Json Convert(pugi::xml_node element, int depth) {
  if (depth > kDeepestNesting) Refuse("its elements are nested over %d deep", kDeepestNesting);
  Json json = AttributesOf(element);
  const std::string_view parent = element.name();
  // An attribute of a list's name has no meaning, and would be in the way.
  for (const char* list : {"layers", "tilesets", "tiles", "objects", "chunks"}) json.erase(list);
  for (const pugi::xml_node child : element.children()) {
    const std::string name = child.name();
    const auto converted = [&] { return Convert(child, depth + 1); };
    if (parent == "template" || name == "tileoffset" || name == "grid" ||
        (parent == "tile" && name == "objectgroup")) {
      json[name] = converted();
    } else if (name == "layer" || name == "objectgroup" || name == "imagelayer" ||
               name == "group") {
      json["layers"].push_back(converted());
      json["layers"].back()["type"] = name == "layer" ? "tilelayer" : name;
    } else if (name == "tileset" || name == "tile" || name == "object") {
      json[name + "s"].push_back(converted());
    } else if (name == "data") {
      AddData(child, json);
    } else if (name == "image") {
      for (const std::string side : {"width", "height"}) {
        if (const pugi::xml_attribute size = child.attribute(side.c_str()))
          json["image" + side] = size.value();
      }
    } else if (name == "polygon" || name == "polyline") {
      json[name] = PointsOf(child);
    } else if (name == "ellipse" || name == "capsule" || name == "point" || name == "text") {
      json[name] = true;
    }
  }
  return json;
}

}  // namespace

Json Parse(std::string_view text) {
  if (const size_t start = text.find_first_not_of(" \t\r\n");
      start != text.npos && text[start] == '{')
    return ParseJson(text);
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (!result) {
    Refuse("it is cut short or not valid XML (line %d: %s); %s",
           1 + std::ranges::count(text.substr(0, result.offset), '\n'), result.description(),
           kSaveAgain);
  }
  Json json = Convert(document.document_element(), 0);
  json["type"] = document.document_element().name();
  return json;
}

}  // namespace throng::maps::tiled
