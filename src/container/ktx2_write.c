/* Writes KTX2. The header, level index, data format descriptor and key/value data are put together
 * in memory, and the levels follow them. The index is written again at the end, since the size of a
 * supercompressed level is not known before. */
#include "container/ktx2.h"

#include "container/supercompression.h"

#include <string.h>

/* Everything before the first level: the header, the level index, the descriptor and the pairs. */
typedef struct ktx2_preamble {
    uint8_t bytes[1024];
    uint32_t size;
} ktx2_preamble;

static void append(ktx2_preamble *preamble, const void *bytes, size_t size) {
    memcpy(preamble->bytes + preamble->size, bytes, size);
    preamble->size += (uint32_t)size;
}

static mt_ktx2_sample describe_sample(const multum_texture *texture, int channel) {
    const mt_format *format = mt_format_of(texture->format);
    const int bits = 8 * mt_sample_size(format->sample);
    mt_ktx2_sample sample = {.bit_offset = (uint16_t)(channel * bits),
                             .bits_less_one = (uint8_t)(bits - 1),
                             .channel_and_qualifiers = (uint8_t)channel,
                             .upper = (uint32_t)mt_sample_one(format->sample)};
    if (channel == 3)
        sample.channel_and_qualifiers = MT_DF_CHANNEL_ALPHA | (texture->srgb ? MT_DF_LINEAR : 0);
    if (mt_is_float(format->sample)) {
        sample.channel_and_qualifiers |= MT_DF_FLOAT | MT_DF_SIGNED;
        memcpy(&sample.lower, &(float){-1}, sizeof sample.lower);
        memcpy(&sample.upper, &(float){1}, sizeof sample.upper);
    }
    return sample;
}

static mt_ktx2_sample describe_block_sample(const multum_texture *texture, int index) {
    const mt_format *format = mt_format_of(texture->format);
    const int channel = format->descriptor.channels[index];
    const int bits = 8 * format->block_size / format->descriptor.sample_count;
    const bool is_signed = format->is_signed;
    const bool is_float = format->sample == MT_F16;
    const bool is_linear = texture->srgb && channel == MT_DF_CHANNEL_ALPHA;
    const int qualifiers = (is_signed ? MT_DF_SIGNED : 0) | (is_float ? MT_DF_FLOAT : 0) |
                           (is_linear ? MT_DF_LINEAR : 0);
    mt_ktx2_sample sample = {.bit_offset = (uint16_t)(index * bits),
                             .bits_less_one = (uint8_t)(bits - 1),
                             .channel_and_qualifiers = (uint8_t)(channel | qualifiers),
                             .lower = is_signed ? 0x80000000 : 0,
                             .upper = is_signed ? INT32_MAX : UINT32_MAX};
    if (is_float) {
        memcpy(&sample.lower, &(float){is_signed ? -1 : 0}, sizeof sample.lower);
        memcpy(&sample.upper, &(float){1}, sizeof sample.upper);
    }
    return sample;
}

static void append_descriptor(ktx2_preamble *preamble, const multum_texture *texture) {
    const mt_format *format = mt_format_of(texture->format);
    const bool is_block = mt_has_blocks(texture->format);
    const int samples = is_block ? format->descriptor.sample_count : format->channels;
    const size_t size = sizeof(mt_ktx2_descriptor) + (size_t)samples * sizeof(mt_ktx2_sample);
    const mt_ktx2_descriptor descriptor = {
        .total_size = (uint32_t)size,
        .version = 2,
        .block_size = (uint16_t)(size - sizeof descriptor.total_size),
        .model = is_block ? format->descriptor.model : MT_DF_MODEL_RGBSDA,
        .primaries = (size_t)texture->primaries < sizeof mt_df_primaries
                         ? mt_df_primaries[texture->primaries]
                         : 0,
        .transfer = texture->srgb ? MT_DF_TRANSFER_SRGB : MT_DF_TRANSFER_LINEAR,
        .flags = texture->premultiplied ? MT_DF_PREMULTIPLIED : 0,
        .sides_less_one = {(uint8_t)(format->block_width - 1), (uint8_t)(format->block_height - 1)},
        .plane_sizes = {format->block_size}};
    append(preamble, &descriptor, sizeof descriptor);
    for (int c = 0; c < samples; c++) {
        const mt_ktx2_sample sample =
            is_block ? describe_block_sample(texture, c) : describe_sample(texture, c);
        append(preamble, &sample, sizeof sample);
    }
}

static void append_pair(ktx2_preamble *preamble, const char *key, const char *value) {
    const uint32_t size = (uint32_t)(strlen(key) + strlen(value) + 2);
    append(preamble, &size, sizeof size);
    append(preamble, key, strlen(key) + 1);
    append(preamble, value, strlen(value) + 1);
    preamble->size = (uint32_t)mt_round_up(preamble->size, 4);
}

/* Keys must be in order. */
static void append_pairs(ktx2_preamble *preamble, const multum_texture *texture) {
    if (texture->bottom_up)
        append_pair(preamble, "KTXorientation", texture->depth > 1 ? "ruo" : "ru");
    if (texture->swizzle[0])
        append_pair(preamble, "KTXswizzle", texture->swizzle);
    append_pair(preamble, "KTXwriter", "Multum " MULTUM_VERSION);
}

/* Where a level that is not supercompressed starts, after `end` bytes. */
static uint64_t level_offset(const multum_texture *texture, uint64_t end) {
    return mt_round_up(end, mt_round_up(mt_format_of(texture->format)->block_size, 4));
}

/* Smallest first, as the format wants. */
static bool write_levels(mt_output *output, const multum_texture *texture, int zstd_level,
                         mt_ktx2_level *index) {
    static const uint8_t zeros[16];
    for (uint32_t i = texture->level_count; i-- > 0;) {
        const multum_level *level = &texture->levels[i];
        const uint64_t offset = zstd_level ? output->size : level_offset(texture, output->size);
        if (!mt_write(output, zeros, offset - output->size) ||
            !(zstd_level ? mt_write_zstd(output, level->data, level->size, zstd_level)
                         : mt_write_payload(output, level->data, level->size)))
            return false;
        index[i] = (mt_ktx2_level){
            .offset = offset, .stored_size = output->size - offset, .size = level->size};
    }
    return true;
}

/* Leaves the level index zeroed. */
static ktx2_preamble make_preamble(const multum_texture *texture, int zstd_level) {
    const mt_format *format = mt_format_of(texture->format);
    mt_ktx2_header header = {.vk_format = multum_format_vulkan(texture->format, texture->srgb),
                             .type_size = format->family == MT_FAMILY_PLAIN
                                              ? (uint32_t)mt_sample_size(format->sample)
                                              : 1,
                             .width = texture->width,
                             .height = texture->height,
                             .depth = texture->depth > 1 ? texture->depth : 0,
                             .layers = texture->layers > 1 ? texture->layers : 0,
                             .faces = texture->faces,
                             .levels = texture->level_count,
                             .supercompression = zstd_level ? MT_SUPER_ZSTD : MT_SUPER_NONE};
    memcpy(header.identifier, MT_KTX2_IDENTIFIER, sizeof header.identifier);
    ktx2_preamble preamble = {
        .size = (uint32_t)(sizeof header + texture->level_count * sizeof(mt_ktx2_level))};
    header.descriptor_offset = preamble.size;
    append_descriptor(&preamble, texture);
    header.descriptor_size = preamble.size - header.descriptor_offset;
    header.pairs_offset = preamble.size;
    append_pairs(&preamble, texture);
    header.pairs_size = preamble.size - header.pairs_offset;
    memcpy(preamble.bytes, &header, sizeof header);
    return preamble;
}

uint64_t mt_ktx2_level_0_offset(const multum_texture *texture) {
    uint64_t offset = make_preamble(texture, 0).size;
    for (uint32_t i = texture->level_count - 1; i > 0; i--)
        offset = level_offset(texture, offset) + texture->levels[i].size;
    return level_offset(texture, offset);
}

bool mt_write_ktx2(mt_output *output, const multum_texture *texture, int zstd_level) {
    const ktx2_preamble preamble = make_preamble(texture, zstd_level);
    mt_ktx2_level index[MULTUM_MAX_LEVELS];
    return mt_start_stage(output->call, "write", mt_texture_bytes(texture, 0)) &&
           mt_write(output, preamble.bytes, preamble.size) &&
           write_levels(output, texture, zstd_level, index) &&
           mt_write_at(output, sizeof(mt_ktx2_header), index,
                       texture->level_count * sizeof index[0]);
}
