find_package(CLI11 CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)

# Worlds, their threads and their frames. Nothing here knows of gRPC.
add_library(throng_host
  host/feed.cc
  host/log.cc
  host/registry.cc
  host/runner.cc
  host/thread_pool.cc
  host/tick_record.cc
  offline/recorder.cc
  offline/run.cc
  stream/agent_encoder.cc
  stream/columns.cc
  stream/frame_encoder.cc
  stream/picture.cc
  stream/shared_view.cc
  stream/subscription.cc
  stream/view_spec.cc
  world/commands.cc
  world/listings.cc
  world/queries.cc
  world/resend_table.cc
  world/script.cc
  world/snapshot_file.cc
  world/translate.cc
  world/translate_flock.cc
  world/translate_query.cc
  world/world.cc)
target_include_directories(throng_host PUBLIC .)
target_include_directories(throng_host SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(throng_host PUBLIC THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throng_host
  PUBLIC throng_core throng_proto absl::flat_hash_map Threads::Threads
  PRIVATE absl::flat_hash_set absl::random_random spdlog::spdlog)

add_library(throng_rpc
  rpc/gate.cc rpc/server.cc rpc/simulation_service.cc rpc/wire.cc rpc/world_service.cc)
target_link_libraries(throng_rpc PUBLIC throng_host PRIVATE throng_grpc gRPC::grpc++_reflection)

add_executable(throng main.cc)
target_link_libraries(throng PRIVATE throng_rpc CLI11::CLI11)
