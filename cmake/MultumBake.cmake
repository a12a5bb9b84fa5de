# multum_bake(NAME INPUTS folder-or-model... OUTPUT folder [ALL] [OPTIONS option...])
#
# Adds the target NAME, which runs `multum bake` whenever a source, a setting or a folder's list of
# files changes. Inputs are relative to the current source folder, and the output to the build's.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)
function(multum_bake name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "OUTPUT" "INPUTS;OPTIONS")
  if(NOT arg_INPUTS OR NOT arg_OUTPUT OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write multum_bake(NAME INPUTS ... OUTPUT FOLDER [ALL] [OPTIONS ...])")
  endif()
  if(TARGET multum::multum)
    set(program multum::multum)
  else()
    find_program(MULTUM_PROGRAM multum REQUIRED)
    set(program ${MULTUM_PROGRAM})
  endif()
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${name}.d")
  add_custom_command(
    OUTPUT "${output}/multum-manifest.json"
    COMMAND ${program} bake -o "${output}/" --depfile "${depfile}" ${arg_OPTIONS} -- ${arg_INPUTS}
    DEPENDS ${program}
    DEPFILE "${depfile}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Baking ${name}"
    VERBATIM)
  set(all "")
  if(arg_ALL)
    set(all ALL)
  endif()
  add_custom_target(${name} ${all} DEPENDS "${output}/multum-manifest.json")
endfunction()
cmake_policy(POP)
