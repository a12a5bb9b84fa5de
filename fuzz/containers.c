/* The KTX2, KTX 1, DDS and .astc readers. What they accept must decode, and survive being written.
 */
#include "fuzz.h"

static void check_round_trip(multum_context *context, const multum_texture *texture,
                             multum_container container) {
    multum_buffer file;
    multum_texture again;
    if (!succeeded(multum_write_memory(context, texture, &(multum_write_options){container}, &file),
                   context))
        return;
    const multum_status status =
        multum_read(context, &(multum_source){NULL, file.data, file.size}, &again);
    REQUIRE(succeeded(status, context) || status == MULTUM_ERROR_LIMIT);
    for (uint32_t i = 0; !status && i < texture->level_count; i++)
        REQUIRE(again.levels[i].size == texture->levels[i].size &&
                memcmp(again.levels[i].data, texture->levels[i].data, again.levels[i].size) == 0);
    multum_texture_free(&again);
    multum_buffer_free(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const multum_container containers[] = {MULTUM_CONTAINER_KTX2, MULTUM_CONTAINER_DDS,
                                                  MULTUM_CONTAINER_KTX1};
    multum_context context = small_context();
    const multum_source source = {"fuzzed", data, size};
    multum_file_info info;
    multum_texture texture, decoded;
    if (size < 4 ||
        (memcmp(data, "\xABKTX", 4) != 0 && memcmp(data, "DDS ", 4) != 0 &&
         memcmp(data, "\x13\xAB\xA1\x5C", 4) != 0) ||
        !succeeded(multum_inspect(&context, &source, &info), &context) ||
        !succeeded(multum_read(&context, &source, &texture), &context))
        return 0;
    REQUIRE(texture.width == info.texture.width && texture.level_count == info.texture.level_count);
    const uint32_t last = texture.level_count - 1;
    /* ASTC's decoder is not ours, and takes milliseconds to start. */
    if (strncmp(info.format_name, "astc", 4) != 0) {
        succeeded(multum_texture_decode(&context, &texture,
                                        (multum_slice){last, texture.layers - 1, texture.faces - 1,
                                                       texture.levels[last].depth - 1},
                                        MULTUM_FORMAT_RGBA8, &decoded),
                  &context);
        multum_texture_free(&decoded);
    }
    check_round_trip(&context, &texture, containers[size % 3]);
    multum_texture_free(&texture);
    return 0;
}
