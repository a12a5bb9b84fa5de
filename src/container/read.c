#include "container/read.h"

#include "base/memory.h"
#include "codec/decode.h"
#include "container/supercompression.h"

#include <string.h>

typedef struct container_reader {
    const char *name;
    const char *signature;
    bool (*describe)(const mt_input *input, mt_contents *contents);
} container_reader;

static const container_reader readers[] = {
    {.name = "ktx2", .signature = MT_KTX2_IDENTIFIER, .describe = mt_describe_ktx2},
    {.name = "astc", .signature = MT_ASTC_MAGIC, .describe = mt_describe_astc},
    {.name = "ktx1", .signature = MT_KTX1_IDENTIFIER, .describe = mt_describe_ktx1},
    {.name = "dds", .signature = MT_DDS_MAGIC, .describe = mt_describe_dds},
};

bool mt_describe_container(const mt_input *input, mt_contents *contents) {
    memset(contents, 0, sizeof *contents);
    char start[sizeof MT_KTX2_IDENTIFIER] = "";
    mt_read_some(input, 0, start, sizeof start);
    for (const container_reader *reader = readers; reader < readers + MT_COUNT(readers); reader++) {
        if (memcmp(start, reader->signature, strlen(reader->signature)) != 0)
            continue;
        if (!reader->describe(input, contents))
            return false;
        contents->info.container = reader->name;
        contents->info.supercompression = mt_supercompression_name(contents->supercompression);
        break;
    }
    return mt_ok(input->call);
}

bool mt_read_levels(const mt_input *input, const mt_contents *contents, multum_texture *texture) {
    mt_call *call = input->call;
    *texture = contents->info.texture;
    if (!mt_check_expansion(input, contents, 0, texture->level_count) ||
        !mt_allocate_levels(call, texture, 0) ||
        !mt_start_stage(call, "read", mt_texture_bytes(texture, 0)))
        return false;
    for (uint32_t i = 0; i < texture->level_count; i++)
        if (!mt_read_level(input, contents, i, texture->levels[i].data) ||
            !mt_advance(call, texture->levels[i].size))
            return false;
    return true;
}

bool mt_read_container_slice(const mt_input *input, const mt_contents *contents, multum_slice slice,
                             multum_texture *texture) {
    mt_call *call = input->call;
    *texture = contents->info.texture;
    if (!mt_check_payload(call, contents) || !mt_check_decodable(call, texture->format) ||
        !mt_check_slice(call, texture, slice) ||
        !mt_check_expansion(input, contents, slice.level, 1))
        return false;
    multum_level *level = &texture->levels[slice.level];
    level->data = mt_allocate(call, level->size);
    if (!level->data || !mt_read_level(input, contents, slice.level, level->data))
        return false;
    const mt_image image = mt_slice_image(texture, slice);
    texture->width = level->width;
    texture->height = level->height;
    texture->depth = 1;
    texture->layers = 1;
    texture->faces = 1;
    texture->level_count = 1;
    texture->levels[0].data = image.data;
    return mt_layout(call, texture);
}
