# A project of someone else's, which `./dev check packages` builds outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C CXX)

if(THRONG_URL)
  include(FetchContent)
  FetchContent_Declare(Throng GIT_REPOSITORY ${THRONG_URL} GIT_TAG ${THRONG_TAG})
  FetchContent_MakeAvailable(Throng)
else()
  find_package(Throng 0.1 REQUIRED COMPONENTS core client)
  add_executable(call call.cc)
  target_link_libraries(call PRIVATE Throng::client)
endif()

add_executable(embed embed.cc)
target_link_libraries(embed PRIVATE Throng::core)
