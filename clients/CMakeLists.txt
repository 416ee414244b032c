add_library(throng_client
  cpp/src/client.cc
  cpp/src/connection.cc
  cpp/src/join_call.cc
  cpp/src/mirror.cc
  cpp/src/outbox.cc
  cpp/src/rice.cc
  cpp/src/scenario_parts.cc
  cpp/src/session.cc
  cpp/src/session_queue.cc
  cpp/src/travel.cc
  cpp/src/turnover.cc)
add_library(Throng::client ALIAS throng_client)
target_include_directories(throng_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/cpp/include>)
target_link_libraries(throng_client
  PUBLIC throng_proto Threads::Threads
  PRIVATE throng_grpc throng_websocket absl::random_random)
throng_use_precompiled(throng_stubs_pch throng_client)

if(NOT THRONG_BUILD_SERVER)
  return()
endif()
find_package(CLI11 CONFIG REQUIRED)

add_library(throng_load
  ctl/load/arena.cc ctl/load/event_audit.cc ctl/load/load.cc ctl/load/player.cc ctl/load/report.cc)
target_include_directories(throng_load PUBLIC ctl)
target_link_libraries(throng_load PUBLIC throng_client absl::flat_hash_map absl::inlined_vector absl::random_random)

add_library(throng_fleet ctl/fleet/haproxy.cc ctl/fleet/move.cc ctl/fleet/route.cc)
target_include_directories(throng_fleet PUBLIC ctl)
target_link_libraries(throng_fleet PUBLIC throng_client PRIVATE throng_grpc)

add_subdirectory(ctl/import)
add_subdirectory(viewer)

add_executable(throngctl
  ctl/access.cc ctl/demo.cc ctl/errands.cc ctl/main.cc ctl/map_flags.cc ctl/map_sampler.cc
  ctl/maps.cc ctl/watch.cc ctl/worlds.cc ctl/zones.cc)
target_compile_definitions(throngctl PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throngctl
  PRIVATE throng_fleet throng_import throng_load throng_token throng_viewer CLI11::CLI11)

throng_use_precompiled(throng_messages_pch throng_import throng_load throng_viewer throngctl)
throng_use_precompiled(throng_stubs_pch throng_fleet)
