/* Describes a DDS file. The format has no index: where a level lies follows from the header's
 * format, pitch and mip count, and old exporters got the last two wrong. So both are checked
 * against the file's size, and a file is refused only if some level 0 is not whole. */
#include "container/dds.h"

#include <string.h>

/* How rows are padded. */
typedef struct padding {
    uint32_t pitch;     /* of level 0; 0: none */
    uint32_t alignment; /* of the other levels' rows */
} padding;

static uint64_t row_size(const mt_contents *contents, uint32_t level) {
    const multum_texture *texture = &contents->info.texture;
    const uint32_t width = mt_level_side(texture->width, level);
    return contents->bit_fields.kind ? mt_stored_row_size(&contents->bit_fields, width)
                                     : multum_image_size(texture->format, width, 1);
}

static uint64_t pitch_of(const mt_contents *contents, padding rows, uint32_t level) {
    if (!rows.pitch)
        return row_size(contents, level);
    return level ? mt_round_up(row_size(contents, level), rows.alignment) : rows.pitch;
}

/* The bytes of the first `levels` levels of one layer or face. There may be more than a chain can
 * have. */
static uint64_t chain_size(const mt_contents *contents, padding rows, uint32_t levels) {
    const multum_texture *texture = &contents->info.texture;
    const uint32_t block_height = mt_format_of(texture->format)->block_height;
    uint64_t size = 0;
    for (uint32_t i = 0; i < levels; i++)
        size += pitch_of(contents, rows, i) * mt_level_side(texture->depth, i) *
                ((mt_level_side(texture->height, i) + block_height - 1) / block_height);
    return size;
}

enum { MAX_COUNTED_LEVELS = 32, MAX_ALIGNMENT = 4096 };

/* The mip count with which the images fill `size` bytes exactly, or 0. */
static uint32_t levels_that_fill(const mt_contents *contents, padding rows, uint64_t size) {
    for (uint32_t levels = 1; levels <= MULTUM_MAX_LEVELS; levels++)
        if (chain_size(contents, rows, levels) * mt_dds_images(&contents->info.texture) == size)
            return levels;
    return 0;
}

/* Many writers leave junk in the pitch, and some pad rows to 4 bytes without saying so. */
static padding find_padding(const mt_dds_header *header, const mt_contents *contents,
                            uint32_t counted, uint64_t size) {
    const multum_texture *texture = &contents->info.texture;
    const uint64_t images = mt_dds_images(texture);
    const uint64_t row = row_size(contents, 0);
    const padding tight = {0};
    if (mt_has_blocks(texture->format) || chain_size(contents, tight, counted) * images == size)
        return tight;
    const bool is_stated = header->flags & MT_DDS_HAS_PITCH && header->pitch_or_size > row &&
                           header->pitch_or_size <= row + MAX_ALIGNMENT;
    padding padded = {.pitch = is_stated ? header->pitch_or_size : (uint32_t)mt_round_up(row, 4)};
    uint32_t likeliest = 0;
    for (padded.alignment = 1; padded.alignment <= MAX_ALIGNMENT; padded.alignment *= 2) {
        const bool explains_pitch = mt_round_up(row, padded.alignment) == padded.pitch;
        if ((is_stated || padded.alignment == 4) &&
            chain_size(contents, padded, counted) * images == size)
            return padded;
        if (explains_pitch && likeliest < 4)
            likeliest = padded.alignment;
    }
    padded.alignment = likeliest ? likeliest : 1;
    const bool fits = chain_size(contents, padded, 1) * images <= size;
    return is_stated && fits && !levels_that_fill(contents, tight, size) ? padded : tight;
}

static bool locate_levels(const mt_input *input, const mt_dds_header *header, uint64_t start,
                          mt_contents *contents) {
    multum_file_info *info = &contents->info;
    multum_texture *texture = &info->texture;
    if (!mt_check_range(input, start, 0))
        return false;
    const uint64_t size = input->size - start;
    const uint64_t images = mt_dds_images(texture);
    const uint32_t full = mt_full_level_count(texture->width, texture->height, texture->depth);
    const uint32_t counted =
        header->levels ? (uint32_t)mt_min_size(header->levels, MAX_COUNTED_LEVELS) : 1;
    const padding rows = find_padding(header, contents, counted, size);
    /* One image's levels end where the next image begins, so with several the count matters. */
    const uint32_t filling = images > 1 ? levels_that_fill(contents, rows, size) : 0;
    const uint32_t stored = filling ? filling : counted;
    contents->layer_stride = chain_size(contents, rows, stored);
    const uint64_t last_image = contents->layer_stride * (images - 1);
    if (!mt_check_range(input, start, last_image + chain_size(contents, rows, 1)))
        return false;
    const uint32_t wanted = stored < full ? stored : full;
    texture->level_count = wanted;
    while (last_image + chain_size(contents, rows, texture->level_count) > size)
        texture->level_count--;
    contents->is_cut_short = texture->level_count < wanted;
    if (texture->level_count != counted)
        info->notes |= MULTUM_NOTE_WRONG_LEVEL_COUNT;
    for (uint32_t i = 0; i < texture->level_count; i++) {
        const uint64_t before = chain_size(contents, rows, i);
        contents->offsets[i] = start + before;
        contents->pitches[i] = rows.pitch ? (uint32_t)pitch_of(contents, rows, i) : 0;
        info->stored_sizes[i] = (chain_size(contents, rows, i + 1) - before) * images;
    }
    return mt_layout(input->call, texture);
}

static void apply_alpha_mode(uint32_t mode, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    texture->premultiplied = mode == MT_DDS_PREMULTIPLIED;
    contents->alpha_is_data = mode == MT_DDS_CUSTOM_ALPHA;
    if (mode != MT_DDS_OPAQUE)
        return;
    if (texture->format == MULTUM_FORMAT_BC1A)
        texture->format = MULTUM_FORMAT_BC1;
    if (mt_format_of(texture->format)->channels == 4) {
        if (!texture->swizzle[0])
            memcpy(texture->swizzle, "rgb", 3);
        texture->swizzle[3] = '1';
    }
}

static void apply_extension(const mt_dds_header *header, const mt_dds_extension *extension,
                            mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    mt_apply_dxgi_format(extension->dxgi_format, contents);
    apply_alpha_mode(extension->alpha_mode & MT_DDS_ALPHA_MODE_MASK, contents);
    if (extension->dimension == MT_DDS_1D)
        texture->height = 1;
    texture->depth = extension->dimension == MT_DDS_3D ? header->depth : 1;
    texture->faces = extension->flags & MT_DDS_DX10_CUBE ? 6 : 1;
    texture->layers = extension->layers;
}

/* NVTT's own flags, which it sets beside either header. */
static void apply_flags(uint32_t flags, mt_contents *contents) {
    multum_texture *texture = &contents->info.texture;
    texture->premultiplied |= (flags & MT_DDS_ALPHA_PREMULTIPLIED) != 0;
    contents->says_normal = flags & MT_DDS_NORMAL;
    if (contents->says_normal) {
        texture->srgb = false;
        texture->primaries = MULTUM_PRIMARIES_NONE;
        if (texture->format == MULTUM_FORMAT_BC3 && !texture->swizzle[0])
            memcpy(texture->swizzle, MT_DXT5NM_SWIZZLE, sizeof texture->swizzle);
    } else if (flags & MT_DDS_SRGB && !mt_is_float(mt_format_of(texture->format)->sample)) {
        texture->srgb = true;
    }
}

bool mt_describe_dds(const mt_input *input, mt_contents *contents) {
    mt_dds_header header;
    multum_texture *texture = &contents->info.texture;
    if (!mt_read(input, 0, &header, sizeof header))
        return false;
    *texture = (multum_texture){.width = header.width, .height = header.height, .level_count = 1};
    uint64_t start = sizeof header;
    if (mt_has_fourcc(&header.pixel_format) && header.pixel_format.fourcc == MT_DDS_DX10) {
        mt_dds_extension extension;
        if (!mt_read(input, start, &extension, sizeof extension))
            return false;
        start += sizeof extension;
        apply_extension(&header, &extension, contents);
    } else {
        const bool is_cube = header.caps2 & MT_DDS_CUBE;
        if (is_cube && (header.caps2 & MT_DDS_ALL_FACES) != MT_DDS_ALL_FACES)
            return MT_FAIL(input->call, UNSUPPORTED,
                           "is a cube that lacks faces; save it with all six");
        mt_apply_legacy_format(&header, contents);
        if (header.caps2 & MT_DDS_VOLUME || (header.flags & MT_DDS_HAS_DEPTH && !is_cube))
            texture->depth = header.depth;
        texture->faces = is_cube ? 6 : 1;
    }
    apply_flags(header.pixel_format.flags, contents);
    if (contents->bit_fields.kind == MT_PIXELS_INDEXED) {
        contents->palette_offset = start;
        start += MT_PALETTE_SIZE;
    }
    if (!mt_layout_from_file(input->call, texture) ||
        !locate_levels(input, &header, start, contents))
        return false;
    mt_describe_untagged(&contents->info);
    return true;
}
