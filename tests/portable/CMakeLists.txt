# Tests that need only the core and a compiler, so that they run on every platform.
add_executable(hashes hashes.c bakes.c containers.c drawings.c inputs.c)
target_compile_definitions(hashes PRIVATE WITH_FILES=$<BOOL:${MULTUM_FILES}>
                           WITH_ZSTD=$<OR:$<BOOL:${MULTUM_FILES}>,$<BOOL:${MULTUM_ZSTD}>>)
target_link_libraries(hashes PRIVATE multum::shared)
if(TARGET tests)
  add_dependencies(tests hashes)
endif()
add_test(NAME hashes COMMAND hashes ${CMAKE_CURRENT_SOURCE_DIR}/hashes.txt)

add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:multum_shared>
                              ${CMAKE_NM} ${CMAKE_OBJDUMP} ${MULTUM_FILES})

# A compiler takes each file that it is given alone.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/multum/*.h)
set(strict -fsyntax-only -Wall -Wextra -Wpedantic -Wconversion -Wundef -Werror)
add_test(NAME headers_c COMMAND ${CMAKE_C_COMPILER} -x c -std=c99 ${strict} ${headers})
if(CMAKE_CXX_COMPILER)
  add_test(NAME headers_cxx COMMAND ${CMAKE_CXX_COMPILER} -x c++ -std=c++11 ${strict} ${headers})
endif()
