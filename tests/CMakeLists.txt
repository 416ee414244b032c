add_library(throng_scenes
  support/chaos.cc support/dungeon.cc support/motion_report.cc support/motion_scenes.cc support/scenes.cc
  support/trials.cc)
target_include_directories(throng_scenes PUBLIC .)
# A scene must be the same bits on every machine too.
target_compile_options(throng_scenes PUBLIC -ffp-contract=off)
# GCC 12 reports the unused alternatives of a std::variant that is swapped.
target_compile_options(throng_scenes PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_link_libraries(throng_scenes PUBLIC throng_core)

add_subdirectory(determinism)
# That needs none of the libraries below, which a cross build lacks.
if(THRONG_HASHES_ONLY)
  return()
endif()

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

function(throng_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${name} PRIVATE THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE throng_scenes GTest::gmock_main ${arg_LIBRARIES})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

throng_test(core_test LIBRARIES throng_core_internals SOURCES
  core/bounded_work_test.cc
  core/building_test.cc
  core/agent_test.cc
  core/areas_and_links_test.cc
  core/clone_test.cc
  core/contact_state_test.cc
  core/determinism_test.cc
  core/events_test.cc
  core/flock_test.cc
  core/formation_test.cc
  core/gathering_test.cc
  core/ground_test.cc
  core/intent_test.cc
  core/invariant_test.cc
  core/layout_test.cc
  core/motion_test.cc
  core/navigation_test.cc
  core/neighbor_search_test.cc
  core/obstacle_test.cc
  core/orders_test.cc
  core/overlap_test.cc
  core/pursuit_test.cc
  core/raycast_test.cc
  core/sensor_test.cc
  core/settings_test.cc
  core/simulation_test.cc
  core/sleep_test.cc
  core/snapshot_test.cc
  core/solid_test.cc
  core/targeting_test.cc
  core/team_sight_test.cc
  core/tile_grid_test.cc
  core/traffic_test.cc
  core/units_test.cc
  core/vehicle_test.cc
  support/path_oracle.cc)
# Its brute-force oracles are slow without optimisation, but more than this would triple its build.
target_compile_options(core_test PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(core_test PRIVATE ${throng_common_headers} <gmock/gmock.h> <random>)
throng_test(allocation_test SOURCES core/allocation_test.cc)

if(THRONG_BUILD_SERVER)
  find_package(gRPC CONFIG REQUIRED)
  throng_test(host_test LIBRARIES throng_host SOURCES
    proto/json_test.cc
    server/fair_pool_test.cc
    server/ground_test.cc
    server/instance_test.cc
    server/runner_test.cc
    server/travel_ledger_test.cc
    server/world_test.cc)
  throng_test(stream_test LIBRARIES throng_rpc gRPC::grpc++ SOURCES server/stream_test.cc)
  throng_test(import_test LIBRARIES throng_import throng_host stb SOURCES
    clients/import_bake_test.cc
    clients/import_detour_test.cc
    clients/import_model_test.cc
    clients/import_test.cc
    clients/import_tiled_test.cc)
  # Detour itself writes the tiles that the tests import.
  find_library(DETOUR_LIBRARY Detour REQUIRED)
  target_include_directories(import_test SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
  target_link_libraries(import_test PRIVATE ${DETOUR_LIBRARY})
  add_library(throng_test_process support/process.cc)
  target_include_directories(throng_test_process PUBLIC .)
  target_compile_definitions(throng_test_process PUBLIC THRONG_BIN_DIR="$<TARGET_FILE_DIR:throng>")
  target_link_libraries(throng_test_process PUBLIC throng_proto)
  target_link_libraries(host_test PRIVATE throng_test_process)
  target_link_libraries(import_test PRIVATE throng_test_process)
  throng_test(rpc_test LIBRARIES throng_rpc throng_grpc throng_fleet throng_load jwt SOURCES
    clients/client_test.cc
    clients/fleet_test.cc
    clients/load_test.cc
    clients/mirror_test.cc
    clients/session_test.cc
    server/access_test.cc
    server/crash_test.cc
    server/floors_test.cc
    server/fog_test.cc
    server/input_order_test.cc
    server/operating_test.cc
    server/packed_test.cc
    server/player_orders_test.cc
    server/player_test.cc
    server/presence_test.cc
    server/programs_test.cc
    server/resilience_test.cc
    server/roles_test.cc
    server/rpc_test.cc
    server/schedule_test.cc
    server/storage_test.cc
    server/token_test.cc
    server/travel_test.cc
    server/unit_commands_test.cc
    server/unit_reads_test.cc
    server/upgrade_test.cc
    server/view_test.cc
    server/websocket_test.cc
    support/raw_websocket.cc
    support/relay.cc)
  target_link_libraries(rpc_test PRIVATE throng_test_process)
  add_dependencies(rpc_test throng throngctl)
  throng_precompile(throng_tests_pch
    HEADERS ${throng_message_headers} <gmock/gmock.h> <random> LIBRARIES throng_proto GTest::gmock)
  throng_use_precompiled(throng_tests_pch host_test import_test rpc_test stream_test)
  # These spend their time in the product.
  foreach(target throng_tests_pch host_test import_test rpc_test stream_test)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
  endforeach()
  add_subdirectory(conformance)
  add_subdirectory(fuzz)
endif()

add_subdirectory(benchmarks)
