find_package(PkgConfig REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(MAP_LIBRARIES REQUIRED IMPORTED_TARGET libzstd polyclipping stb tinygltf
  tinyobjloader)
# On its own, since it comes with gRPC, and the others' folders may hold another version of it.
pkg_check_modules(MAP_RE2 REQUIRED IMPORTED_TARGET re2)
# Debian 12's Recast has neither CMake nor pkg-config files.
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(RECAST_LIBRARY Recast REQUIRED)

add_library(throng_import
  document.cc
  ground/bake.cc
  ground/bake_tile.cc
  ground/detour.cc
  ground/detour_file.cc
  ground/enclosure.cc
  ground/formats.cc
  ground/gltf.cc
  ground/gltf_model.cc
  ground/ground_level.cc
  ground/islands.cc
  ground/obj.cc
  ground/triangle_soup.cc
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
target_include_directories(throng_import SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
target_link_libraries(throng_import
  PUBLIC throng_client
  PRIVATE absl::flat_hash_map nlohmann_json::nlohmann_json PkgConfig::MAP_LIBRARIES PkgConfig::MAP_RE2
          pugixml::pugixml ${RECAST_LIBRARY} ZLIB::ZLIB)
