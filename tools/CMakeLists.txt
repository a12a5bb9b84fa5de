# The programs that fit tables of constants. README.md lists them.
add_custom_target(tools)

# Its own copies of the two kernels are linked in place of the library's.
add_library(highlight_chains MODULE highlight_chains.c ../src/mip/highlight/normal_kernels.c
                                    ../src/mip/highlight/roughness_kernels.c)
target_compile_definitions(highlight_chains PRIVATE MT_FITTING)
target_include_directories(highlight_chains PRIVATE ../src)
target_link_libraries(highlight_chains PRIVATE multum::static)
add_dependencies(tools highlight_chains)

add_executable(fit_astc_model fit_astc_model.c)
target_include_directories(fit_astc_model PRIVATE ../src)
target_link_libraries(fit_astc_model PRIVATE multum::static m)
add_dependencies(tools fit_astc_model)

add_executable(fit_filter fit_filter.c)
target_include_directories(fit_filter PRIVATE ../src)
target_link_libraries(fit_filter PRIVATE multum::static m)
add_dependencies(tools fit_filter)

# Its own copies of the baseline sampler and of TAA are linked in place of the library's.
add_executable(tune_render tune_render.c ../src/sample/sample_kernels.c ../src/render/taa.c)
target_compile_definitions(tune_render PRIVATE MT_FITTING)
target_include_directories(tune_render PRIVATE ../src)
target_link_libraries(tune_render PRIVATE multum::static m)
add_dependencies(tools tune_render)

# Its own copies of the two baseline kernels are linked in place of the library's.
add_executable(fit_codecs fit_codecs.c ../src/codec/bc/bc6h_encode_kernels.c
                          ../src/codec/bc/bc7_encode_kernels.c)
target_compile_definitions(fit_codecs PRIVATE MT_FITTING)
target_include_directories(fit_codecs PRIVATE ../src)
target_link_libraries(fit_codecs PRIVATE multum::static m)
add_dependencies(tools fit_codecs)
