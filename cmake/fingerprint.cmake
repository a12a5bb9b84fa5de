# Run as a script at build time. Writes OUTPUT, which defines mt_encoder_fingerprint as a hash of
# the library's sources under ROOT and of the LIBRARIES' versions. A project keys its results by it,
# since the bytes of a bake change more often than the version number does.
file(GLOB_RECURSE files ${ROOT}/src/*.c ${ROOT}/src/*.cpp ${ROOT}/src/*.h ${ROOT}/include/*.h)
set(hashes "${LIBRARIES}")
foreach(path IN LISTS files)
  file(SHA1 ${path} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 hash "${hashes}")
file(WRITE ${OUTPUT} "const char mt_encoder_fingerprint[] = \"${hash}\";\n")
