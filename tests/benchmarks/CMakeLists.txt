add_executable(throng_motion motion.cc)
target_link_libraries(throng_motion PRIVATE throng_scenes absl::str_format)

add_executable(throng_path_queries path_queries.cc)
target_link_libraries(throng_path_queries PRIVATE throng_core)

add_executable(throng_traffic traffic.cc)
target_link_libraries(throng_traffic PRIVATE throng_scenes absl::str_format)

add_executable(throng_routes map_routes.cc routes.cc)
target_link_libraries(throng_routes PRIVATE throng_scenes absl::str_format)
add_executable(throng_workloads workloads.cc)
target_link_libraries(throng_workloads PRIVATE throng_scenes absl::str_format)

if(THRONG_BUILD_SERVER)
  add_executable(throng_maps maps.cc)
  target_link_libraries(throng_maps PRIVATE throng_scenes throng_test_process stb)
  add_dependencies(throng_maps throng throngctl)
  add_executable(throng_reads reads.cc)
  target_link_libraries(throng_reads PRIVATE throng_scenes throng_host)
  add_executable(throng_storage storage.cc)
  target_link_libraries(throng_storage PRIVATE throng_host throng_load)
endif()

find_package(CLI11 CONFIG)
find_path(DETOUR_INCLUDE_DIR DetourCrowd.h PATH_SUFFIXES recastnavigation)
find_library(DETOUR_LIBRARY Detour)
find_library(DETOUR_CROWD_LIBRARY DetourCrowd)
if(NOT (CLI11_FOUND AND DETOUR_INCLUDE_DIR AND DETOUR_LIBRARY AND DETOUR_CROWD_LIBRARY))
  message(STATUS "CLI11 or Recast (librecast-dev) is missing, so throng_bench is left out")
  return()
endif()

add_executable(throng_bench chart.cc detour_crowd.cc main.cc measure.cc rvo_crowd.cc)
target_include_directories(throng_bench SYSTEM PRIVATE ${DETOUR_INCLUDE_DIR})
target_link_libraries(throng_bench PRIVATE
  throng_scenes absl::str_format CLI11::CLI11 ${DETOUR_CROWD_LIBRARY} ${DETOUR_LIBRARY})

find_package(RVO CONFIG QUIET)
if(RVO_FOUND)
  find_package(OpenMP REQUIRED)
  target_compile_definitions(throng_bench PRIVATE THRONG_HAS_RVO)
  target_link_libraries(throng_bench PRIVATE RVO::RVO OpenMP::OpenMP_CXX)
endif()
