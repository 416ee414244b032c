add_executable(throng_hashes main.cc)
target_link_libraries(throng_hashes PRIVATE throng_scenes)
