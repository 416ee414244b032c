find_package(CLI11 CONFIG REQUIRED)

add_library(throng_client cpp/src/client.cc cpp/src/session.cc cpp/src/scenario_parts.cc)
add_library(Throng::client ALIAS throng_client)
target_include_directories(throng_client PUBLIC cpp/include)
target_link_libraries(throng_client PUBLIC throng_proto Threads::Threads PRIVATE throng_grpc)

add_executable(throngctl ctl/demo.cc ctl/main.cc ctl/watch.cc ctl/worlds.cc)
target_compile_definitions(throngctl PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throngctl PRIVATE throng_client CLI11::CLI11)
