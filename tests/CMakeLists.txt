add_library(throng_scenes support/scenes.cc)
target_include_directories(throng_scenes PUBLIC .)
# A scene must be the same bits on every machine too.
target_compile_options(throng_scenes PUBLIC -ffp-contract=off)
target_link_libraries(throng_scenes PUBLIC throng_core)

add_subdirectory(benchmarks)
