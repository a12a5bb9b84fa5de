#include "mip/atlas/blend.h"

#include "base/memory.h"
#include "texture/convert.h"

#include <string.h>

static int count_bits(uint64_t bits) {
    return bits ? __builtin_popcountll(bits) : 0;
}

bool mt_start_blend(mt_call *call, const mt_bitmap *which, uint32_t region_count,
                    multum_format floats, mt_blend *blend) {
    const size_t words = which ? mt_bitmap_words(which) : 0;
    *blend = (mt_blend){which,
                        mt_allocate(call, words * sizeof *blend->ranks),
                        {.width = (int)region_count, .height = 1, .format = floats}};
    for (size_t i = 0; blend->ranks && i < words; i++) {
        blend->ranks[i] = (uint32_t)blend->means.width;
        blend->means.width += count_bits(which->words[i]);
    }
    blend->weights = mt_allocate(call, (size_t)blend->means.width * sizeof(float));
    if (!mt_ok(call) || !mt_allocate_image(call, &blend->means))
        return false;
    memset(blend->weights, 0, (size_t)blend->means.width * sizeof(float));
    memset(blend->means.data, 0, (size_t)blend->means.pitch);
    return true;
}

static size_t rank_of(const mt_blend *blend, int x, int y) {
    const uint64_t *word = mt_word_at(blend->which, x, y);
    return blend->ranks[word - blend->which->words] +
           (size_t)count_bits(*word & ~(UINT64_MAX << (x & 63)));
}

void mt_add_to_blend(const mt_blend *blend, const mt_piece *piece, const mt_blend_source *source) {
    if (!blend->weights)
        return;
    const mt_box box = piece->box;
    const mt_rows values = mt_piece_rows(source->texels.values, piece),
                  weights = mt_piece_rows(source->texels.weights, piece);
    const int channels = (int)(values.size / sizeof(float));
    const float opaque = source->as_if ? mt_sample_one(source->as_if->sample) : 1,
                color = source->as_if && source->as_if->weighted ? opaque : 1,
                scales[4] = {color, color, color, opaque};
    /* For a region's mean, a few rows of each piece tell enough. */
    for (int y = box.top; y < box.bottom; y += blend->which ? 1 : 1 + mt_box_height(box) / 4) {
        uint64_t bits = mt_piece_row(piece, y);
        for (bits &= blend->which ? mt_bits_at(blend->which, box.left, y) : bits; bits;
             bits &= bits - 1) {
            const int x = __builtin_ctzll(bits);
            const size_t index = blend->which ? rank_of(blend, box.left + x, y) : piece->region;
            const float *value = (const float *)mt_rows_from(values, x, y - box.top).data;
            /* A sliver's weight may have run out of range. */
            const float weight =
                piece->is_whole
                    ? 1
                    : *(const float *)mt_rows_from(weights, x, y - box.top).data + 0x1p-80F;
            /* A running mean is exact for one value, or for equal ones. */
            const float share = weight / (blend->weights[index] += weight);
            float *mean = (float *)blend->means.data + index * (size_t)channels;
            for (int c = 0; c < channels; c++)
                mean[c] += (value[c] * scales[c] - mean[c]) * share;
        }
    }
}

static void scatter(const uint8_t *texels, const mt_bitmap *which, mt_rows image) {
    for (int y = 0; y < which->height; y++) {
        for (int left = 0, x; left < which->width; left += 64) {
            for (uint64_t bits = *mt_word_at(which, left, y); bits;) {
                const size_t size = (size_t)mt_take_run(&bits, &x) * image.size;
                memcpy(mt_rows_from(image, left + x, y).data, texels, size);
                texels += size;
            }
        }
    }
}

bool mt_end_blend(mt_call *call, const mt_blend *blend, const mt_recoding *recoding,
                  const mt_image *image) {
    if (!blend->weights)
        return true;
    mt_image row = {image->data, .width = blend->means.width, .height = 1, .format = image->format};
    if ((blend->which && !mt_allocate_image(call, &row)) ||
        !mt_convert(call, &blend->means, &row, recoding))
        return false;
    if (blend->which) {
        scatter(row.data, blend->which, mt_rows_of(image));
        mt_release(call, row.data);
    }
    mt_release(call, blend->means.data);
    mt_release(call, blend->weights);
    mt_release(call, blend->ranks);
    return true;
}
