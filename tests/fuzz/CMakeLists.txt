# With THRONG_FUZZ, these are libFuzzer programs. Otherwise each runs once on the inputs that are
# kept here: the seeds, and all that the fuzzers have found.
option(THRONG_FUZZ "Link the fuzz targets with libFuzzer, which needs clang" OFF)

add_library(throng_fuzz_targets targets.cc)
target_link_libraries(throng_fuzz_targets PUBLIC throng_host)

add_library(throng_fuzz_detour detour.cc)
target_link_libraries(throng_fuzz_detour PUBLIC throng_import)

foreach(target scenario snapshot commands detour)
  add_executable(fuzz_${target} main.cc)
  set_target_properties(fuzz_${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(fuzz_${target} PRIVATE THRONG_FUZZ_TARGET=${target})
  target_link_libraries(fuzz_${target} PRIVATE
    $<IF:$<STREQUAL:${target},detour>,throng_fuzz_detour,throng_fuzz_targets>)
  if(THRONG_FUZZ)
    target_compile_definitions(fuzz_${target} PRIVATE THRONG_FUZZ)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  endif()
  file(GLOB inputs CONFIGURE_DEPENDS ${target}/*)
  add_test(NAME Fuzz.${target} COMMAND fuzz_${target} ${inputs})
endforeach()
