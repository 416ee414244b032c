# ccache, if it is installed, and precompiled headers. -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON does
# without the latter, as the lint does, so that each file still includes what it uses.

find_program(THRONG_CCACHE ccache)
if(PROJECT_IS_TOP_LEVEL AND THRONG_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache passes over a file with a precompiled header unless it is given this setting.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${THRONG_CCACHE})
endif()

# Some libraries bring this flag, and a precompiled header only serves files that agree on it.
add_compile_options(-pthread)

set(throng_common_headers
  <algorithm> <array> <chrono> <cmath> <functional> <map> <memory> <mutex> <optional> <span> <string>
  <variant> <vector>
  <absl/container/flat_hash_map.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
  <absl/strings/str_format.h>)

# Precompiles the common headers and those given, once, for targets with the same flags to share.
function(throng_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES")
  set(empty ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  file(GENERATE OUTPUT ${empty} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${empty})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${throng_common_headers} ${arg_HEADERS})
endfunction()

function(throng_use_precompiled name)
  foreach(target ${ARGN})
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()
