cmake_minimum_required(VERSION 3.25)
project(Throng VERSION 0.1.0 LANGUAGES C CXX)

option(THRONG_BUILD_SERVER "Build the programs, which need gRPC" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_BUILD_CLIENT "Build the client library even without the programs" OFF)
option(THRONG_INSTALL "Install and package what is built" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_ASSERTIONS "Check the core's invariants in every build type, as Debug does" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
  # A new command or state must be handled wherever the others are.
  -Werror=switch
  $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wthread-safety>)

include(cmake/build_speed.cmake)
include(GNUInstallDirs)
find_package(absl CONFIG REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(core)
if(THRONG_BUILD_SERVER OR THRONG_BUILD_CLIENT)
  add_subdirectory(proto)
  add_subdirectory(clients)
endif()
if(THRONG_BUILD_SERVER)
  add_subdirectory(server)
endif()
if(THRONG_INSTALL)
  include(cmake/install.cmake)
endif()
if(THRONG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
