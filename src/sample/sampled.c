/* Lays a texture out for lookups, as sampled.h describes, a level at a time from the smallest. */
#include "sample/sampled.h"

#include "base/memory.h"
#include "codec/decode.h"
#include "texture/convert.h"

#include <string.h>

/* The images that a level holds, with a volume's two slices of apron. */
static size_t image_count(const multum_sampled *sampled, uint32_t level) {
    const multum_texture *shape = &sampled->shape;
    return sampled->kind == MT_VOLUME ? shape->levels[level].depth + 2 * MT_APRON
                                      : (size_t)shape->layers * shape->faces;
}

size_t mt_sampled_level_size(const multum_sampled *sampled, uint32_t level) {
    return image_count(sampled, level) * sampled->image_sizes.words[level] *
               mt_format_of(sampled->format)->block_size +
           MT_OVERREAD;
}

size_t mt_sampled_staging_size(const multum_sampled *sampled, uint32_t level) {
    const multum_texture *shape = &sampled->shape;
    if (!mt_has_blocks(shape->format))
        return 0;
    return multum_image_size(mt_decoded_format(shape->format), shape->levels[level].width,
                             shape->levels[level].height);
}

/* The RGBA format that holds the texture's values in linear light without losing precision. */
static multum_format linear_format(const multum_texture *shape, bool for_ripmap) {
    mt_sample sample = mt_format_of(shape->format)->sample;
    if (shape->srgb)
        sample = sample == MT_U8 ? MT_U16 : MT_F32;
    else if (for_ripmap && sample == MT_U8) /* its levels are made from one another */
        sample = MT_U16;
    return mt_plain_format(sample, 4);
}

static mt_shape_kind kind_of(const multum_texture *shape) {
    if (shape->faces == 6)
        return MT_CUBE;
    return shape->depth > 1 ? MT_VOLUME : MT_FLAT;
}

bool mt_plan_sampled(mt_call *call, const multum_texture *shape, bool for_ripmap,
                     multum_sampled *sampled) {
    mt_swizzle swizzle;
    if (!mt_check_decodable(call, shape->format) || !mt_texture_swizzle(call, shape, &swizzle))
        return false;
    if (shape->depth > 1 && shape->layers > 1)
        return MT_FAIL(call, UNSUPPORTED, "an array of 3D textures cannot be sampled; split it");
    if (for_ripmap && !mt_is_single_2d(shape))
        return MT_FAIL(call, ARGUMENT, "a ripmap needs a plain 2D texture; choose another sampler");
    *sampled = (multum_sampled){.shape = mt_shape_of(shape),
                                .format = linear_format(shape, for_ripmap),
                                .kind = kind_of(shape),
                                .cpu = call->cpu,
                                .first_resident = shape->level_count};
    for (uint32_t i = 0; i < shape->level_count; i++) {
        const multum_level *level = &shape->levels[i];
        sampled->spans[0].floats[i] = (float)level->width * MT_ONE;
        sampled->spans[1].floats[i] = (float)level->height * MT_ONE;
        sampled->spans[2].floats[i] = (float)level->depth * MT_ONE;
        sampled->pitches.words[i] = level->width + 2 * MT_APRON;
        sampled->image_sizes.words[i] = sampled->pitches.words[i] * (level->height + 2 * MT_APRON);
    }
    if (image_count(sampled, 0) * sampled->image_sizes.words[0] > INT32_MAX)
        return MT_FAIL(
            call, LIMIT,
            "a level of over 2^31 texels cannot be sampled; use fewer or smaller layers");
    return true;
}

static uint8_t *level_texels(const multum_sampled *sampled, uint32_t level) {
    const uint64_t address =
        (uint64_t)sampled->address_high.words[level] << 32 | sampled->address_low.words[level];
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

mt_image mt_sampled_image(const multum_sampled *sampled, uint32_t level, size_t index) {
    const size_t size = mt_format_of(sampled->format)->block_size;
    const size_t pitch = sampled->pitches.words[level];
    const size_t slot = sampled->kind == MT_VOLUME ? index + MT_APRON : index;
    const size_t first = slot * sampled->image_sizes.words[level] + MT_APRON * (pitch + 1);
    const multum_level *sides = &sampled->shape.levels[level];
    return (mt_image){.data = level_texels(sampled, level) + first * size,
                      .pitch = (ptrdiff_t)(pitch * size),
                      .width = (int)sides->width,
                      .height = (int)sides->height,
                      .format = sampled->format};
}

void mt_fill_apron(const mt_image *image) {
    const size_t size = mt_format_of(image->format)->block_size;
    const size_t row_size = (size_t)image->width * size;
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = mt_row(image, y);
        memcpy(row - size, row + row_size - size, size);
        memcpy(row + row_size, row, size);
    }
    memcpy(mt_row(image, -1) - size, mt_row(image, image->height - 1) - size, row_size + 2 * size);
    memcpy(mt_row(image, image->height) - size, image->data - size, row_size + 2 * size);
}

void mt_toggle_bias(multum_format format, uint8_t *texels, size_t size) {
    if (format != MULTUM_FORMAT_RGBA16)
        return;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t texel;
        memcpy(&texel, texels + at, sizeof texel);
        texel ^= MT_U16_BIAS * 0x0001000100010001U;
        memcpy(texels + at, &texel, sizeof texel);
    }
}

/* Decodes, linearises and swizzles one image of the texture's own format into `target`. */
static bool fill_image(mt_call *call, const multum_texture *shape, const mt_image *stored,
                       const mt_image *target) {
    mt_image plain = *stored;
    const bool blocks = mt_has_blocks(stored->format);
    if (blocks && !mt_decode_blocks(call, stored, shape->srgb, &plain))
        return false;
    const mt_recoding recoding =
        mt_plan_recoding((mt_recoding_request){.from = mt_decoded_format(stored->format),
                                               .to = target->format,
                                               .from_srgb = shape->srgb,
                                               .guarded = true});
    mt_swizzle swizzle;
    mt_parse_swizzle(shape->swizzle, &swizzle);
    const bool done = mt_convert(call, &plain, target, &recoding) &&
                      (mt_swizzle_keeps(swizzle, 4) || mt_rearrange(call, target, target, swizzle));
    if (blocks)
        mt_release(call, plain.data);
    return done;
}

static void fill_aprons(const multum_sampled *sampled, uint32_t level, size_t images) {
    mt_image faces[6];
    for (size_t i = 0; i < images; i++) {
        faces[i % 6] = mt_sampled_image(sampled, level, i);
        if (sampled->kind != MT_CUBE)
            mt_fill_apron(&faces[i % 6]);
        else if (i % 6 == 5)
            mt_fill_cube_aprons(sampled->cpu, faces);
    }
    uint8_t *texels = level_texels(sampled, level);
    const size_t image_size =
        (size_t)sampled->image_sizes.words[level] * mt_format_of(sampled->format)->block_size;
    if (sampled->kind == MT_VOLUME) {
        memcpy(texels, texels + images * image_size, image_size);
        memcpy(texels + (images + 1) * image_size, texels + image_size, image_size);
    }
}

bool mt_add_level(mt_call *call, multum_sampled *sampled, const void *data) {
    const multum_texture *shape = &sampled->shape;
    const uint32_t level = sampled->first_resident - 1;
    const size_t size = mt_sampled_level_size(sampled, level);
    uint8_t *texels = mt_allocate(call, size);
    if (!texels)
        return false;
    sampled->address_low.words[level] = (uint32_t)(uintptr_t)texels;
    sampled->address_high.words[level] = (uint32_t)((uint64_t)(uintptr_t)texels >> 32);
    const multum_level *sides = &shape->levels[level];
    const size_t images = (size_t)sides->depth * shape->layers * shape->faces;
    mt_image stored =
        mt_tight_image((void *)data, shape->format, (int)sides->width, (int)sides->height);
    for (size_t i = 0; i < images; i++, stored.data += mt_image_bytes(&stored)) {
        const mt_image target = mt_sampled_image(sampled, level, i);
        if (!fill_image(call, shape, &stored, &target))
            return false;
    }
    fill_aprons(sampled, level, images);
    memset(texels + size - MT_OVERREAD, 0, MT_OVERREAD);
    mt_toggle_bias(sampled->format, texels, size);
    mt_hand_over(call, texels, &sampled->level_memory[level]);
    sampled->first_resident = level;
    return true;
}

void mt_drop_level(multum_sampled *sampled) {
    mt_release_list(sampled->level_memory[sampled->first_resident]);
    sampled->level_memory[sampled->first_resident++] = NULL;
}

static multum_sampled *create_sampled(mt_call *call, const multum_texture *texture, bool ripmap) {
    multum_sampled *sampled = mt_allocate(call, sizeof *sampled);
    if (!sampled || !mt_plan_sampled(call, texture, ripmap, sampled))
        return NULL;
    mt_hand_over(call, sampled, &sampled->memory);
    /* A ripmap is about twice as wide and twice as tall as level 0. */
    uint64_t size = ripmap ? 4 * (uint64_t)mt_sampled_level_size(sampled, 0) : 0;
    for (uint32_t i = 0; i < texture->level_count; i++)
        size += mt_sampled_level_size(sampled, i);
    bool done = mt_check_room(call, size);
    while (done && sampled->first_resident > 0)
        done = mt_add_level(call, sampled, texture->levels[sampled->first_resident - 1].data);
    if (done && (!ripmap || mt_build_ripmap(call, sampled)))
        return sampled;
    multum_sampled_free(sampled);
    return NULL;
}

multum_status multum_sampled_create(multum_context *context, const multum_texture *texture,
                                    const multum_sampled_options *options,
                                    multum_sampled **sampled) {
    mt_call call;
    if (sampled)
        *sampled = NULL;
    if (mt_begin(&call, context) && mt_require(&call, sampled, "a place for the result") &&
        mt_check_texture(&call, texture))
        *sampled = create_sampled(&call, texture, options && options->ripmap);
    return mt_end(&call);
}

void multum_sampled_free(multum_sampled *sampled) {
    if (!sampled)
        return;
    while (sampled->first_resident < sampled->shape.level_count)
        mt_drop_level(sampled);
    mt_release_list(sampled->memory);
}

const multum_texture *multum_sampled_shape(const multum_sampled *sampled) {
    return &sampled->shape;
}

size_t multum_sampled_size(const multum_sampled *sampled) {
    size_t size = sampled->ripmap.size;
    for (uint32_t i = sampled->first_resident; i < sampled->shape.level_count; i++)
        size += mt_sampled_level_size(sampled, i);
    return size;
}
