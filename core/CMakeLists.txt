find_package(TBB CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# What it takes to compile against src/. Only the core and its own tests do.
add_library(throng_core_internals INTERFACE)
target_include_directories(throng_core_internals INTERFACE src)
target_include_directories(throng_core_internals SYSTEM INTERFACE ${XXHASH_INCLUDE_DIR})
set(libraries
  TBB::tbb hwy::hwy Threads::Threads
  absl::btree absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::inlined_vector absl::int128
  absl::str_format)
target_link_libraries(throng_core_internals INTERFACE ${libraries})
target_compile_options(throng_core_internals INTERFACE
  # A fused multiply-add rounds once where other processors round twice.
  -ffp-contract=off
  -fno-math-errno
  # Records are read both as structs and as vector lanes.
  -fno-strict-aliasing
  # Hot loops join conditions with & and |, which do not branch.
  $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>
  -Wno-psabi)
target_compile_definitions(throng_core_internals INTERFACE
  HWY_COMPILE_ALL_ATTAINABLE
  # Makes the fallback the one-lane scalar target with every compiler.
  HWY_BROKEN_EMU128=1
  # SVE vectors have no size, so they cannot be members of a struct. NEON serves those processors.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

add_library(throng_core
  src/flock/behavior_registry.cc
  src/flock/behaviors.cc
  src/flock/flock_rules.cc
  src/model/agent.cc
  src/model/checks.cc
  src/model/grid_outline.cc
  src/model/obstacle.cc
  src/model/outline.cc
  src/model/query.cc
  src/model/settings.cc
  src/model/tile_grid.cc
  src/route/atlas.cc
  src/route/corner_graph.cc
  src/route/corners.cc
  src/route/field.cc
  src/route/formation.cc
  src/route/free_place.cc
  src/route/lookout.cc
  src/route/nearest_place.cc
  src/route/path_finder.cc
  src/route/terrain.cc
  src/simd/target.cc
  src/simulation.cc
  src/snapshot/format_1.cc
  src/snapshot/reader.cc
  src/snapshot/restorer.cc
  src/snapshot/writer.cc
  src/space.cc
  src/space/box_tree.cc
  src/space/grid.cc
  src/space/obstacle_patch.cc
  src/space/obstacle_set.cc
  src/space/overlap.cc
  src/space/raycast.cc
  src/state.cc
  src/state/agent_table.cc
  src/state/census.cc
  src/state/column.cc
  src/state/editor.cc
  src/state/orders.cc
  src/step/contact_events.cc
  src/step/direct_sweep.cc
  src/step/engine.cc
  src/step/flocking.cc
  src/step/goal_pursuit.cc
  src/step/grid_sort.cc
  src/step/march.cc
  src/step/movement.cc
  src/step/neighbor_search.cc
  src/step/overlap_solver.cc
  src/step/route_following.cc
  src/step/route_planning.cc
  src/step/scheduler.cc
  src/step/sleep.cc
  src/step/solid_eviction.cc
  src/step/steering.cc
  src/step/traveller.cc
  src/step/wayfinding.cc
  src/step/workers.cc)
add_library(Throng::core ALIAS throng_core)
target_include_directories(throng_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(throng_core PUBLIC cxx_std_20)
target_link_libraries(throng_core
  PUBLIC absl::status absl::statusor
  PRIVATE ${libraries} $<BUILD_INTERFACE:throng_core_internals>)
