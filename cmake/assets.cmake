# The files that pages are made of, as a C table. Editing one configures the build again.
file(GLOB assets CONFIGURE_DEPENDS web/*.html web/*.css web/*.js shaders/*.glsl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(asset_rows "")
foreach(path IN LISTS assets)
  get_filename_component(name ${path} NAME)
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND asset_rows "{\"${name}\", (const unsigned char[]){${bytes}0}},\n")
endforeach()
set(asset_table ${PROJECT_BINARY_DIR}/assets.c)
file(CONFIGURE OUTPUT ${asset_table} CONTENT
     "#include \"viewer/page.h\"\nconst mt_asset mt_assets[] = {\n${asset_rows}{0}};\n")
