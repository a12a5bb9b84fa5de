# `cmake --install`, the CMake and pkg-config packages, and CPack's .deb.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(made ${PROJECT_BINARY_DIR}/packaging)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/multum)

install(TARGETS multum_static multum_shared EXPORT multum INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/multum TYPE INCLUDE)
install(DIRECTORY shaders DESTINATION ${CMAKE_INSTALL_DATADIR}/multum)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

install(EXPORT multum NAMESPACE multum:: FILE multum-targets.cmake DESTINATION ${package_folder})
# Source written for an earlier minor version still compiles, though its binaries do not link.
write_basic_package_version_file(${made}/multum-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES packaging/multum-config.cmake ${made}/multum-config-version.cmake cmake/MultumBake.cmake
        DESTINATION ${package_folder})

# Relative to the file itself, so that the prefix can be chosen at install time, or moved.
file(RELATIVE_PATH pc_libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN library_flags " " pc_private_flags)
configure_file(packaging/multum.pc.in ${made}/multum.pc @ONLY)
install(FILES ${made}/multum.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT MULTUM_FILES)
  return()
endif()
install(TARGETS multum_cli EXPORT multum)

if(NOT CMAKE_CROSSCOMPILING) # these come from running the command
  file(GLOB generators packaging/*.awk)
  add_custom_command(
    OUTPUT ${made}/multum.1 ${made}/multum.bash ${made}/_multum ${made}/multum.fish
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/from-help.sh $<TARGET_FILE:multum_cli> ${made}
    DEPENDS multum_cli packaging/from-help.sh ${generators}
    COMMENT "Writing the man page and the completions"
    VERBATIM)
  add_custom_target(multum_manual ALL DEPENDS ${made}/multum.1)
  install(FILES ${made}/multum.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${made}/multum.bash RENAME multum
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  # Debian's zsh looks in the first folder under /usr, and in the second under /usr/local.
  foreach(folder vendor-completions site-functions)
    install(FILES ${made}/_multum DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
  endforeach()
  install(FILES ${made}/multum.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()

if(top_level)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Multum authors")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "A command and a C library that bake images into KTX2 or DDS textures with\nmip chains, and sample, render and audit them.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  # Only linking libmultum.a needs these.
  file(STRINGS scripts/packages.txt suggested REGEX "^build .*-dev$")
  list(FILTER suggested EXCLUDE REGEX "stb")
  list(TRANSFORM suggested REPLACE "^build " "")
  list(JOIN suggested ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
  include(CPack)
endif()
