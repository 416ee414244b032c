find_package(PkgConfig REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(MAP_LIBRARIES REQUIRED IMPORTED_TARGET libzstd polyclipping re2 stb)

add_library(throng_import
  document.cc
  import.cc
  ldtk.cc
  level.cc
  moving_ai.cc
  name_choice.cc
  png.cc
  polygon_union.cc
  scenario_builder.cc
  smoothing.cc
  tiled/map.cc
  tiled/objects.cc
  tiled/tile_data.cc
  tiled/tilesets.cc
  tiled/xml.cc)
target_include_directories(throng_import PUBLIC ..)
target_link_libraries(throng_import
  PUBLIC throng_client
  PRIVATE absl::flat_hash_map nlohmann_json::nlohmann_json PkgConfig::MAP_LIBRARIES pugixml::pugixml
          ZLIB::ZLIB)
