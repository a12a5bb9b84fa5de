pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_program(NODE node)
if(NOT CMOCKA_FOUND OR NOT NODE OR NOT MESA_FOUND)
  message(STATUS "cmocka, Node.js or EGL is missing, so there are no tests; `make test` installs them")
  return()
endif()

add_library(test_support STATIC support.c)
# Through the shared library, so that the tests see only what users see.
target_link_libraries(test_support PUBLIC multum::shared PkgConfig::CMOCKA m)
add_custom_target(tests DEPENDS multum_cli examples)

file(GLOB programs CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_compile_definitions(test_codec_quality
                           PRIVATE CORPUS_FOLDER="${PROJECT_SOURCE_DIR}/../shared/corpus")
set_tests_properties(test_codec_quality PROPERTIES SKIP_RETURN_CODE 77)
target_link_libraries(test_mesa PRIVATE mesa_peer)
target_link_libraries(test_mesa_shaders PRIVATE mesa_peer)
target_compile_definitions(test_mesa_shaders PRIVATE SHADER_FOLDER="${PROJECT_SOURCE_DIR}/shaders")
target_link_libraries(test_bc PRIVATE mesa_peer)
target_link_libraries(test_astc PRIVATE mesa_peer)
# Mesa keeps its compiled shaders until the process ends. The other tests look for our own leaks.
set_tests_properties(test_mesa test_mesa_shaders test_bc test_astc
                     PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)

file(GLOB scripts CONFIGURE_DEPENDS command/*.test.mjs)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME command_${name} COMMAND ${NODE} ${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(command_${name} PROPERTIES ENVIRONMENT MULTUM_BUILD=${PROJECT_BINARY_DIR}
                       SKIP_RETURN_CODE 77)
endforeach()

# The longest start first, so that the cores finish together.
set_tests_properties(command_corpus command_install_fetched command_render command_view test_mesa
                     test_render PROPERTIES COST 100)
