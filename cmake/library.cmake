# multum::static and multum::shared, from one set of objects.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.c src/*.cpp)
# An *_absent.c takes the place of what a build leaves out.
if(MULTUM_FILES)
  list(FILTER sources EXCLUDE REGEX "^src/(base/disk|import/files|render/label)_absent")
else()
  list(FILTER sources INCLUDE REGEX "^src/(base|texture|mip|codec|container|sample|render|bake)/|_absent")
  list(FILTER sources EXCLUDE REGEX "^src/container/(zstd|zlib)\\.c")
  list(FILTER sources EXCLUDE REGEX "^src/base/(disk|disk_output|folder)\\.c")
  list(REMOVE_ITEM sources src/bake/extract.c src/bake/files.c src/render/label.c)
  # What of import/ needs no library: the public calls that read and write, and what a picture needs.
  list(APPEND sources src/import/read.c src/import/write.c src/import/image/image.c
       src/import/image/orientation.c src/import/image/tags.c)
endif()
if(with_astcenc)
  list(REMOVE_ITEM sources src/codec/astc/astcenc_absent.c)
else()
  list(REMOVE_ITEM sources src/codec/astc/astcenc_bridge.cpp)
endif()
set(kernel_sources ${sources})
list(FILTER kernel_sources INCLUDE REGEX "_kernels\\.c$")

add_library(multum_objects OBJECT ${sources})
target_include_directories(multum_objects PRIVATE include src)
set(objects $<TARGET_OBJECTS:multum_objects>)
# What to link: as found here, and as flags for whoever links an installed static library.
set(libraries "")
set(library_flags "")

if(MULTUM_FILES)
  include(cmake/assets.cmake)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS src/*.h include/*.h)
  set(fingerprint ${PROJECT_BINARY_DIR}/fingerprint.c)
  get_cmake_property(variables VARIABLES)
  list(FILTER variables INCLUDE REGEX "^FILE_LIBS_.*_VERSION$")
  set(library_versions "")
  foreach(name IN LISTS variables)
    string(APPEND library_versions "${${name}},")
  endforeach()
  add_custom_command(OUTPUT ${fingerprint} DEPENDS ${sources} ${headers} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${fingerprint}
            -DLIBRARIES=${library_versions} -P ${PROJECT_SOURCE_DIR}/cmake/fingerprint.cmake)
  target_sources(multum_objects PRIVATE ${asset_table} ${fingerprint})
  target_include_directories(multum_objects SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${MESHOPT_INCLUDE_DIR}
                             ${DRACO_INCLUDE_DIR})
  target_link_libraries(multum_objects PRIVATE PkgConfig::FILE_LIBS PkgConfig::JANSSON)
  # stb_image.h declares the decoders that we leave out.
  set_source_files_properties(src/import/image/bmp.c PROPERTIES COMPILE_OPTIONS -Wno-unused-function)
  list(APPEND libraries PkgConfig::FILE_LIBS PkgConfig::JANSSON ${MESHOPT_LIBRARY})
  list(APPEND library_flags ${FILE_LIBS_LDFLAGS} ${JANSSON_LDFLAGS} ${MESHOPT_LIBRARY} ${DRACO_LIBRARY})
  set(static_only ${DRACO_ARCHIVE})
  set(shared_only ${DRACO_LIBRARY})
endif()
foreach(name ZSTD ZLIB)
  if(MULTUM_FILES OR MULTUM_${name})
    set_property(SOURCE src/container/supercompression.c APPEND PROPERTY COMPILE_DEFINITIONS MT_WITH_${name})
  endif()
endforeach()
foreach(name IN LISTS core_compressors)
  string(TOLOWER ${name} file)
  target_sources(multum_objects PRIVATE src/container/${file}.c)
  target_include_directories(multum_objects SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
  list(APPEND libraries ${${name}_LIBRARY})
  list(APPEND library_flags ${${name}_LIBRARY})
endforeach()
if(with_astcenc)
  target_include_directories(multum_objects SYSTEM PRIVATE ${ASTCENC_INCLUDE_DIR})
  list(APPEND libraries ${ASTCENC_LIBRARY})
  list(APPEND library_flags ${ASTCENC_LIBRARY})
  # Makes the header declare C linkage, which is how the shared library exports its functions.
  if(NOT ASTCENC_LIBRARY MATCHES "\\.a$")
    target_compile_definitions(multum_objects PRIVATE ASTCENC_DYNAMIC_LIBRARY)
  endif()
endif()
set(runtime_flags -pthread -lm)
if(MULTUM_FILES OR with_astcenc)
  list(PREPEND runtime_flags -lstdc++)
endif()
list(APPEND libraries ${runtime_flags})
list(APPEND library_flags ${runtime_flags})

# Inline checks on every access of an unrolled kernel take GCC minutes to compile. AddressSanitizer
# still sees each one, through a call. That is too slow for the millions of lookups in a reference.
if(MULTUM_SANITIZE MATCHES "address" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(baking_kernels ${kernel_sources})
  list(FILTER baking_kernels EXCLUDE REGEX "src/(sample|render)/")
  set_source_files_properties(${baking_kernels} PROPERTIES COMPILE_OPTIONS
    "--param=asan-instrumentation-with-call-threshold=200;-fno-sanitize=null,alignment,object-size,pointer-overflow")
endif()

# The baseline kernels are among the objects above. These are the same files again, wider.
if(NOT MULTUM_WIDE_KERNELS)
  target_compile_definitions(multum_objects PRIVATE MT_BASELINE_ONLY)
else()
  set(AVX2_flags -mavx2 -mf16c)
  set(AVX512_flags -mavx512f -mavx512bw -mavx512dq -mavx512vl -mf16c)
  foreach(isa AVX2 AVX512)
    add_library(multum_${isa} OBJECT ${kernel_sources})
    target_include_directories(multum_${isa} PRIVATE include src)
    target_compile_definitions(multum_${isa} PRIVATE MT_ISA_${isa})
    target_compile_options(multum_${isa} PRIVATE ${${isa}_flags})
    # On Windows GCC spills wide vectors with aligned moves, to a stack that it aligns only to 16.
    if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
      target_compile_options(multum_${isa} PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
    list(APPEND objects $<TARGET_OBJECTS:multum_${isa}>)
  endforeach()
endif()

foreach(kind static shared)
  string(TOUPPER ${kind} type)
  add_library(multum_${kind} ${type} ${objects})
  add_library(multum::${kind} ALIAS multum_${kind})
  set_target_properties(multum_${kind} PROPERTIES OUTPUT_NAME multum EXPORT_NAME ${kind} LINKER_LANGUAGE C)
  target_include_directories(multum_${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(multum_${kind} PRIVATE "$<BUILD_INTERFACE:${${kind}_only};${libraries}>"
                        "$<INSTALL_INTERFACE:${library_flags}>")
  # Each needless library costs start-up time.
  target_link_options(multum_${kind} PUBLIC $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)
endforeach()
# Public structs grow between minor versions, so each has its own ABI.
set_target_properties(multum_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Hidden visibility misses C++'s templates, and means nothing to a DLL.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(multum_shared PRIVATE $<$<NOT:$<PLATFORM_ID:Darwin>>:LINKER:--version-script=${exports}>)
