# This machine with Clang, but with no intrinsics, as on a processor that Multum has none for.
include(${CMAKE_CURRENT_LIST_DIR}/clang.cmake)
set(MULTUM_GENERIC_VECTORS ON CACHE BOOL "")
