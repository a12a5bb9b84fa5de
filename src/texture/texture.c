/* Laying out, checking and allocating textures. */
#include "texture/texture.h"

#include "base/memory.h"

#include <inttypes.h>

bool mt_allocate_image(mt_call *call, mt_image *image) {
    *image = mt_tight_image(mt_allocate(call, mt_image_bytes(image)), image->format, image->width,
                            image->height);
    return image->data != NULL;
}

uint32_t mt_full_level_count(uint32_t width, uint32_t height, uint32_t depth) {
    return 32 - (uint32_t)__builtin_clz(width | height | depth | 1);
}

bool mt_check_sides(mt_call *call, int64_t width, int64_t height) {
    if (width <= 0 || height <= 0)
        return MT_FAIL(call, ARGUMENT, "the image is %" PRId64 "x%" PRId64 "; it needs a texel",
                       width, height);
    if (width > MULTUM_MAX_SIDE || height > MULTUM_MAX_SIDE)
        return MT_FAIL(call, LIMIT,
                       "the image is %" PRId64 "x%" PRId64
                       ", over the limit of %d a side; shrink or split it",
                       width, height, MULTUM_MAX_SIDE);
    return true;
}

static bool check_shape(mt_call *call, const multum_texture *texture) {
    if (!mt_check_sides(call, texture->width, texture->height))
        return false;
    if (texture->depth > MULTUM_MAX_SIDE || texture->layers > MULTUM_MAX_LAYERS)
        return MT_FAIL(call, LIMIT, "a depth of %u and %u layers; the limits are %d and %d",
                       texture->depth, texture->layers, MULTUM_MAX_SIDE, MULTUM_MAX_LAYERS);
    if (texture->faces != 1 &&
        (texture->faces != 6 || texture->width != texture->height || texture->depth != 1))
        return MT_FAIL(call, ARGUMENT, "%u faces of %ux%ux%u; a cube has 6 flat, square ones",
                       texture->faces, texture->width, texture->height, texture->depth);
    return true;
}

bool mt_layout(mt_call *call, multum_texture *texture) {
    if (!texture->depth)
        texture->depth = 1;
    if (!texture->layers)
        texture->layers = 1;
    if (!texture->faces)
        texture->faces = 1;
    if (!check_shape(call, texture))
        return false;
    const uint32_t full = mt_full_level_count(texture->width, texture->height, texture->depth);
    if (texture->level_count > full)
        return MT_FAIL(call, ARGUMENT, "%u levels, but a %ux%u texture has at most %u",
                       texture->level_count, texture->width, texture->height, full);
    if (!texture->level_count)
        texture->level_count = full;
    for (uint32_t i = 0; i < texture->level_count; i++) {
        multum_level *level = &texture->levels[i];
        level->width = mt_level_side(texture->width, i);
        level->height = mt_level_side(texture->height, i);
        level->depth = mt_level_side(texture->depth, i);
        /* Within the limits above this is at most 2^60. */
        level->size = multum_image_size(texture->format, level->width, level->height) *
                      level->depth * texture->layers * texture->faces;
    }
    return true;
}

static bool layout_known_format(mt_call *call, multum_texture *texture) {
    if (!texture || mt_format_of(texture->format)->family == MT_FAMILY_NONE)
        return MT_FAIL(call, ARGUMENT, "the texture is missing or has no format");
    return mt_layout(call, texture);
}

bool mt_check_texture(mt_call *call, const multum_texture *texture) {
    multum_texture expected = texture ? *texture : (multum_texture){0};
    if (!layout_known_format(call, &expected))
        return false;
    bool matches = texture && texture->depth && texture->layers && texture->faces &&
                   texture->level_count && !texture->swizzle[4];
    for (uint32_t i = 0; matches && i < texture->level_count; i++) {
        const multum_level *given = &texture->levels[i];
        const multum_level *level = &expected.levels[i];
        matches = given->data && given->size == level->size && given->width == level->width &&
                  given->height == level->height && given->depth == level->depth;
    }
    if (!matches)
        return MT_FAIL(call, ARGUMENT,
                       "the texture's levels do not match its shape; call "
                       "multum_texture_layout and give every level its data");
    return true;
}

uint64_t mt_texture_bytes(const multum_texture *texture, uint32_t first_level) {
    uint64_t bytes = 0;
    for (uint32_t i = first_level; i < texture->level_count; i++)
        bytes += mt_round_up(texture->levels[i].size, MT_CACHE_LINE);
    return bytes;
}

bool mt_allocate_levels(mt_call *call, multum_texture *texture, uint32_t first_level) {
    if (first_level >= texture->level_count)
        return true;
    uint8_t *next = mt_allocate(call, mt_texture_bytes(texture, first_level));
    if (!next)
        return false;
    for (uint32_t i = first_level; i < texture->level_count; i++) {
        texture->levels[i].data = next;
        next += mt_round_up(texture->levels[i].size, MT_CACHE_LINE);
    }
    return true;
}

multum_status mt_end_with_texture(mt_call *call, const multum_texture *result,
                                  multum_texture *out) {
    if (out) {
        *out = result ? *result : (multum_texture){0};
        out->memory = NULL;
        for (uint32_t i = 0; i < out->level_count; i++)
            mt_hand_over(call, out->levels[i].data, &out->memory);
    }
    return mt_end(call);
}

multum_texture mt_shape_of(const multum_texture *texture) {
    multum_texture shape = *texture;
    shape.memory = NULL;
    for (int i = 0; i < MULTUM_MAX_LEVELS; i++)
        shape.levels[i].data = NULL;
    return shape;
}

static bool check_index(mt_call *call, const char *what, uint32_t index, uint32_t count) {
    if (index >= count)
        return MT_FAIL(call, ARGUMENT, "there is no %s %u; choose from 0 to %u", what, index,
                       count - 1);
    return true;
}

bool mt_check_slice(mt_call *call, const multum_texture *texture, multum_slice slice) {
    return check_index(call, "level", slice.level, texture->level_count) &&
           check_index(call, "layer", slice.layer, texture->layers) &&
           check_index(call, "face", slice.face, texture->faces) &&
           check_index(call, "depth slice", slice.z, texture->levels[slice.level].depth);
}

mt_image mt_slice_image(const multum_texture *texture, multum_slice slice) {
    const multum_level *level = &texture->levels[slice.level];
    mt_image image =
        mt_tight_image(level->data, texture->format, (int)level->width, (int)level->height);
    const size_t index =
        ((size_t)slice.layer * texture->faces + slice.face) * level->depth + slice.z;
    if (index)
        image.data += index * mt_image_bytes(&image);
    return image;
}

multum_status multum_texture_layout(multum_context *context, multum_texture *texture) {
    mt_call call;
    if (mt_begin(&call, context))
        layout_known_format(&call, texture);
    return mt_end(&call);
}

multum_status multum_texture_allocate(multum_context *context, multum_texture *texture) {
    mt_call call;
    const bool done = mt_begin(&call, context) && layout_known_format(&call, texture) &&
                      mt_allocate_levels(&call, texture, 0);
    return mt_end_with_texture(&call, texture, done ? texture : NULL);
}

void multum_texture_free(multum_texture *texture) {
    if (!texture)
        return;
    mt_release_list(texture->memory);
    *texture = (multum_texture){0};
}
