# The C++ programs of an earlier release, whose sources are in RELEASE, against the installed Throng.
# `./dev check compatibility` builds this outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(Compatibility LANGUAGES C CXX)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
find_package(Throng REQUIRED COMPONENTS core client)

add_subdirectory(${RELEASE}/tests/consumer consumer)

# Its chaos test makes every kind of change to a world.
add_executable(hashes ${RELEASE}/tests/determinism/main.cc)
foreach(name chaos motion_report motion_scenes scenes trials)
  target_sources(hashes PRIVATE ${RELEASE}/tests/support/${name}.cc)
endforeach()
target_include_directories(hashes PRIVATE ${RELEASE}/tests)
target_link_libraries(hashes PRIVATE Throng::core)

# This makes every call of the C++ client. It uses two headers that are not installed.
add_executable(throng_conformance_driver ${RELEASE}/tests/conformance/drivers/cpp_driver.cc)
target_include_directories(throng_conformance_driver PRIVATE
  ${CMAKE_CURRENT_SOURCE_DIR}/../../proto/support/include)
target_link_libraries(throng_conformance_driver PRIVATE Throng::client)
