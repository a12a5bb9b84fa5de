# find_package(multum) gives multum::static, multum::shared, the command as multum::multum (but for
# a core build), and the function multum_bake.
include("${CMAKE_CURRENT_LIST_DIR}/multum-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MultumBake.cmake")
