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
# Without these, g++ copies a struct of vectors through memory, 16 bytes at a time. The next load of
# a whole vector then stalls.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag("-mmove-max=512 -mstore-max=512" THRONG_HAS_WIDE_MOVES)
target_compile_options(throng_core_internals INTERFACE
  $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=4096>
  "$<$<BOOL:${THRONG_HAS_WIDE_MOVES}>:-mmove-max=512;-mstore-max=512>")
target_compile_definitions(throng_core_internals INTERFACE
  HWY_COMPILE_ALL_ATTAINABLE
  # Makes the fallback the one-lane scalar target with every compiler.
  HWY_BROKEN_EMU128=1
  # SVE vectors have no size, so they cannot be members of a struct. NEON serves those processors.
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_compile_definitions(throng_core_internals INTERFACE
  $<$<OR:$<CONFIG:Debug>,$<BOOL:${THRONG_ASSERTIONS}>>:THRONG_ASSERTIONS>)

add_library(throng_core
  src/agents/agent_table.cc
  src/agents/grid.cc
  src/agents/intent_pool.cc
  src/agents/order_state.cc
  src/agents/population_stats.cc
  src/agents/records.cc
  src/base/box_tree.cc
  src/base/column.cc
  src/base/workers.cc
  src/flock/behavior_registry.cc
  src/flock/behaviors.cc
  src/flock/flock_rules.cc
  src/model/agent.cc
  src/model/checks.cc
  src/model/grid_outline.cc
  src/model/ground.cc
  src/model/inventory.cc
  src/model/obstacle.cc
  src/model/outline.cc
  src/model/query.cc
  src/model/settings.cc
  src/model/site.cc
  src/model/tile_grid.cc
  src/nav/area_costs.cc
  src/nav/corner_rounding.cc
  src/nav/corners.cc
  src/nav/formation.cc
  src/nav/free_place.cc
  src/nav/graph_cache.cc
  src/nav/map_difference.cc
  src/nav/nav_graph.cc
  src/nav/places.cc
  src/nav/planner.cc
  src/nav/portal_search.cc
  src/nav/route_pool.cc
  src/nav/sightlines.cc
  src/nav/string_pulling.cc
  src/nav/terrain.cc
  src/nav/tile.cc
  src/nav/tile_builder.cc
  src/nav/warnings.cc
  src/obstacles/area_set.cc
  src/obstacles/edge_tree.cc
  src/obstacles/ground_mesh.cc
  src/obstacles/obstacle_patch.cc
  src/obstacles/obstacle_set.cc
  src/obstacles/stitching.cc
  src/query/overlap.cc
  src/query/path_query.cc
  src/query/raycast.cc
  src/query/targeting.cc
  src/query/team_sight.cc
  src/simd/target.cc
  src/simulation.cc
  src/snapshot/format_1.cc
  src/snapshot/reader.cc
  src/snapshot/restorer.cc
  src/snapshot/writer.cc
  src/space.cc
  src/state.cc
  src/step/avoid/steering.cc
  src/step/broadphase/contact_events.cc
  src/step/broadphase/grid_sort.cc
  src/step/broadphase/neighbor_search.cc
  src/step/broadphase/sensors.cc
  src/step/broadphase/touching_pairs.cc
  src/step/engine.cc
  src/step/intent/berth.cc
  src/step/intent/detours.cc
  src/step/intent/flocking.cc
  src/step/intent/goal_seeking.cc
  src/step/intent/group_offsets.cc
  src/step/intent/group_planning.cc
  src/step/intent/nav_agent.cc
  src/step/intent/path_following.cc
  src/step/intent/path_planning.cc
  src/step/intent/route_upkeep.cc
  src/step/intent/speed_scales.cc
  src/step/intent/target.cc
  src/step/intent/waypoints_and_leaders.cc
  src/step/scheduler.cc
  src/step/sleep.cc
  src/step/solve/direct_sweep.cc
  src/step/solve/footing.cc
  src/step/solve/movement.cc
  src/step/solve/overlap_solver.cc
  src/step/solve/solid_eviction.cc
  src/step/traffic/half_planes.cc
  src/step/traffic/involvement.cc
  src/step/traffic/making_way.cc
  src/step/traffic/near_wall_set.cc
  src/step/traffic/perception.cc
  src/step/traffic/queues.cc
  src/step/traffic/spacing.cc
  src/step/traffic/traffic.cc
  src/step/traffic/turn_taking.cc
  src/world/building.cc
  src/step/units/blockades.cc
  src/step/units/headings.cc
  src/step/units/knockbacks.cc
  src/step/units/pursuit.cc
  src/step/units/ranges.cc
  src/step/units/stances.cc
  src/step/units/surrounding.cc
  src/step/units/vehicles.cc
  src/step/units/wandering.cc
  src/world/editor.cc
  src/world/map_changes.cc
  src/world/map_edits.cc
  src/world/order_edits.cc
  src/world/validator.cc)
add_library(Throng::core ALIAS throng_core)
target_include_directories(throng_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(throng_core PUBLIC cxx_std_20)
target_link_libraries(throng_core
  PUBLIC absl::status absl::statusor
  PRIVATE ${libraries} $<BUILD_INTERFACE:throng_core_internals>)
target_precompile_headers(throng_core PRIVATE ${throng_common_headers} <absl/container/btree_map.h>)
