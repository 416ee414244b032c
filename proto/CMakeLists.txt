# Only its own package file knows what a recent Protobuf depends on, and Debian's has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
find_package(gRPC CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
set(services move_service simulation_service world_service)
set(contract
  agent area command error event flock frame geometry ground obstacle presence query scenario
  settings snapshot travel world
  ${services})

list(TRANSFORM contract REPLACE "(.+)" "throng/v1/\\1.proto" OUTPUT_VARIABLE protos)
list(TRANSFORM contract REPLACE "(.+)" "${generated}/throng/v1/\\1.pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM services REPLACE "(.+)" "${generated}/throng/v1/\\1.grpc.pb.cc" OUTPUT_VARIABLE stubs)
set(sources ${messages} ${stubs})
list(TRANSFORM sources REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc --cpp_out=${generated} --grpc_out=${generated}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${protos}
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating C++ from proto/")
add_custom_target(throng_generate DEPENDS ${sources})
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w)

# The messages, and reading and writing them as JSON. No gRPC.
add_library(throng_proto ${messages}
  support/files.cc support/json.cc support/json_check.cc support/map_format.cc)
add_dependencies(throng_proto throng_generate)
target_include_directories(throng_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_include_directories(throng_proto PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/support/include>)
target_compile_features(throng_proto PUBLIC cxx_std_20)
target_link_libraries(throng_proto
  PUBLIC protobuf::libprotobuf absl::status absl::statusor absl::str_format absl::synchronization
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_library(throng_grpc ${stubs})
add_dependencies(throng_grpc throng_generate)
target_link_libraries(throng_grpc PUBLIC throng_proto gRPC::grpc++)

list(TRANSFORM services REPLACE "(.+)" "<throng/v1/\\1.pb.h>" OUTPUT_VARIABLE message_headers)
list(TRANSFORM services REPLACE "(.+)" "<throng/v1/\\1.grpc.pb.h>" OUTPUT_VARIABLE stub_headers)
set(throng_message_headers <filesystem> <future> ${message_headers})
set(throng_message_headers ${throng_message_headers} PARENT_SCOPE)
throng_precompile(throng_messages_pch HEADERS ${throng_message_headers} LIBRARIES protobuf::libprotobuf)
throng_precompile(throng_stubs_pch
  HEADERS ${throng_message_headers} <grpcpp/grpcpp.h> ${stub_headers} LIBRARIES gRPC::grpc++)
foreach(target throng_messages_pch throng_stubs_pch)
  add_dependencies(${target} throng_generate)
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endforeach()
throng_use_precompiled(throng_messages_pch throng_proto)
throng_use_precompiled(throng_stubs_pch throng_grpc)

find_package(OpenSSL REQUIRED)
find_path(BEAST_INCLUDE_DIR boost/beast/websocket.hpp REQUIRED)
add_library(throng_websocket support/websocket.cc)
add_dependencies(throng_websocket throng_generate)
target_include_directories(throng_websocket SYSTEM PRIVATE ${BEAST_INCLUDE_DIR})
# The kernel and OpenSSL take its time, and more than this nearly doubles its build.
target_compile_options(throng_websocket PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(throng_websocket PUBLIC throng_proto PRIVATE OpenSSL::SSL Threads::Threads)

if(NOT THRONG_BUILD_SERVER)
  return()
endif()

# Bearer tokens, which the server checks and throngctl mints.
add_library(throng_token support/jws.cc support/token.cc)
target_link_libraries(throng_token
  PUBLIC throng_proto absl::time
  PRIVATE OpenSSL::Crypto nlohmann_json::nlohmann_json)
throng_use_precompiled(throng_messages_pch throng_token)
