find_package(CLI11 CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# Worlds, their threads, files and frames. Nothing here knows of gRPC.
add_library(throng_host
  access/exposure.cc
  access/origins.cc
  access/principal.cc
  access/roster.cc
  host/feed.cc
  host/registry.cc
  host/registry_clones.cc
  host/registry_moves.cc
  host/registry_recovery.cc
  host/runner.cc
  host/runner_batches.cc
  host/runner_zones.cc
  host/tick_record.cc
  host/witnesses.cc
  offline/recorder.cc
  offline/replay.cc
  offline/run.cc
  storage/database.cc
  storage/journal.cc
  storage/playback.cc
  storage/side_file.cc
  storage/store.cc
  storage/world_file.cc
  stream/agent_encoder.cc
  stream/baseline.cc
  stream/columns.cc
  stream/frame_encoder.cc
  stream/obstacle_encoder.cc
  stream/packed_encoder.cc
  stream/rice.cc
  stream/seen_contacts.cc
  stream/shared_view.cc
  stream/subscription.cc
  stream/view_spec.cc
  system/fair_pool.cc
  system/listener.cc
  system/log.cc
  system/quotas.cc
  system/random_id.cc
  system/thread_pool.cc
  world/apply.cc
  world/batch.cc
  world/bounded_parse.cc
  world/clip.cc
  world/command.cc
  world/dry_run.cc
  world/leases.cc
  world/listings.cc
  world/map_queries.cc
  world/map_warnings.cc
  world/populate.cc
  world/queries.cc
  world/receipts.cc
  world/redirect_table.cc
  world/resend_table.cc
  world/schedule.cc
  world/script.cc
  world/snapshot_file.cc
  world/target_sight.cc
  world/translate.cc
  world/translate_flock.cc
  world/translate_ground.cc
  world/translate_obstacle.cc
  world/translate_query.cc
  world/travel_ledger.cc
  world/travellers.cc
  world/vision.cc
  world/world_instance.cc)
target_include_directories(throng_host PUBLIC .)
target_include_directories(throng_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(throng_host PUBLIC THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throng_host
  PUBLIC throng_core throng_token absl::flat_hash_map prometheus-cpp::core Threads::Threads
  PRIVATE absl::flat_hash_set absl::random_random OpenSSL::Crypto PkgConfig::ZSTD spdlog::spdlog
          SQLite::SQLite3)

add_library(throng_rpc
  rpc/call_header.cc
  rpc/event_loop.cc
  rpc/gate.cc
  rpc/health_service.cc
  rpc/metrics_endpoint.cc
  rpc/move_service.cc
  rpc/server.cc
  rpc/simulation_service.cc
  rpc/timers.cc
  rpc/websocket_endpoint.cc
  rpc/wire.cc
  rpc/world_service.cc)
target_link_libraries(throng_rpc
  PUBLIC throng_host
  PRIVATE throng_grpc throng_websocket gRPC::grpc++_reflection prometheus-cpp::pull)
if(gRPC_VERSION VERSION_GREATER_EQUAL 1.65)
  target_link_libraries(throng_rpc PRIVATE absl::log_globals absl::log_initialize absl::log_sink_registry)
endif()

add_executable(throng main.cc system/config_file.cc)
target_link_libraries(throng PRIVATE throng_rpc CLI11::CLI11 tomlplusplus::tomlplusplus)

throng_use_precompiled(throng_messages_pch throng_host throng)
throng_use_precompiled(throng_stubs_pch throng_rpc)
