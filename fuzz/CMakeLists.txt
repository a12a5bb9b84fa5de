# With fuzzer-no-link among the sanitisers these are libFuzzer programs; otherwise they replay files.
add_custom_target(fuzzers DEPENDS multum_cli)
foreach(name containers blocks images sheet settings gltf)
  add_executable(fuzz_${name} ${name}.c)
  add_dependencies(fuzzers fuzz_${name})
  if(MULTUM_SANITIZE MATCHES "fuzzer")
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_${name} PRIVATE multum::static)
  else()
    target_sources(fuzz_${name} PRIVATE replay.c)
    target_link_libraries(fuzz_${name} PRIVATE multum::shared)
  endif()
endforeach()

# stb_image casts out of range where a PSD's colour contradicts its alpha, which only picks a colour.
if(MULTUM_SANITIZE MATCHES "fuzzer")
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/file/image/stb.c DIRECTORY ${PROJECT_SOURCE_DIR}
               APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=float-cast-overflow)
endif()

if(TARGET tests AND NOT MULTUM_SANITIZE MATCHES "fuzzer")
  add_dependencies(tests fuzzers)
  add_test(NAME fuzz_replay COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR} replay)
endif()
