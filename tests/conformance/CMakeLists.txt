# `clients/dev test` runs the list. It finds this program in build/bin.
add_executable(throng_conformance_driver drivers/cpp_driver.cc)
target_link_libraries(throng_conformance_driver PRIVATE throng_client)
