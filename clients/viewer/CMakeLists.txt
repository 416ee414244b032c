find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB_RECURSE page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/scenarios/*.json)
set(assets ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
add_custom_command(
  OUTPUT ${assets}
  COMMAND ${CMAKE_COMMAND} "-DPAGE=${page}" "-DSCENARIOS=${scenarios}" -DOUTPUT=${assets}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page} ${scenarios}
  COMMENT "Embedding the viewer's page and scenarios"
  VERBATIM)

add_library(throng_viewer src/access.cc src/bridge.cc src/viewer.cc ${assets})
target_include_directories(throng_viewer PUBLIC include PRIVATE src)
target_link_libraries(throng_viewer
  PUBLIC throng_client
  PRIVATE PkgConfig::httplib absl::random_random)
