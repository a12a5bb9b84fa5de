#include "mip/atlas/means.h"

#include "base/memory.h"
#include "texture/convert.h"

/* Added to each area, because a sliver's can underflow to 0 after many levels. */
#define LEAST_AREA 0x1p-80F

/* A region's mean only colours its hidden texels, so about this many rows of a piece will do. */
enum { SAMPLED_ROWS = 4 };

/* Most words are 0, and the baseline processor has no instruction to count bits. */
static int count_bits(uint64_t bits) {
    return bits ? __builtin_popcountll(bits) : 0;
}

static bool allocate_means(mt_call *call, int count, multum_format floats, mt_means *means) {
    means->values = (mt_image){.width = count, .height = 1, .format = floats};
    means->total_areas = mt_allocate_zeroed(call, (size_t)count * sizeof(float));
    if (!means->total_areas || !mt_allocate_image(call, &means->values))
        return false;
    memset(means->values.data, 0, (size_t)means->values.pitch);
    return true;
}

bool mt_start_texel_means(mt_call *call, const mt_bitmap *texels, multum_format floats,
                          mt_means *means) {
    const size_t words = mt_bitmap_words(texels);
    *means = (mt_means){.texels = texels, .ranks = mt_allocate(call, words * sizeof *means->ranks)};
    if (!means->ranks)
        return false;
    int count = 0;
    for (size_t i = 0; i < words; i++) {
        means->ranks[i] = (uint32_t)count;
        count += count_bits(texels->words[i]);
    }
    return allocate_means(call, count, floats, means);
}

bool mt_start_region_means(mt_call *call, uint32_t region_count, multum_format floats,
                           mt_means *means) {
    *means = (mt_means){0};
    return allocate_means(call, (int)region_count, floats, means);
}

/* The index of a texel's mean, which is the number of set bits before its own. */
static size_t rank_of(const mt_means *means, int x, int y) {
    const uint64_t *word = mt_word_at(means->texels, x, y);
    return means->ranks[word - means->texels->words] +
           (size_t)count_bits(*word & ~(UINT64_MAX << (x & 63)));
}

/* A running mean, unlike a sum that is divided at the end, is exact for equal values. */
static void add_value(const mt_means *means, size_t index, int channels, const float *value,
                      const float scales[4], float area) {
    means->total_areas[index] += area;
    const float share = area / means->total_areas[index];
    float *mean = (float *)means->values.data + index * (size_t)channels;
    for (int c = 0; c < channels; c++)
        mean[c] += (value[c] * scales[c] - mean[c]) * share;
}

void mt_add_to_means(const mt_means *means, const mt_piece *piece, const mt_region_texels *texels,
                     const mt_coding *four_plane_load) {
    if (!means->total_areas)
        return;
    const mt_box box = piece->box;
    const mt_rows values = mt_piece_rows(texels->values, piece);
    const mt_rows areas = mt_piece_rows(texels->areas, piece);
    const int channels = (int)(values.size / sizeof(float));
    const float alpha_scale = four_plane_load ? mt_sample_one(four_plane_load->sample) : 1;
    const float color_scale = four_plane_load && four_plane_load->weighted ? alpha_scale : 1;
    const float scales[4] = {color_scale, color_scale, color_scale, alpha_scale};
    const int row_step = means->texels ? 1 : 1 + mt_box_height(box) / SAMPLED_ROWS;
    for (int y = box.top; y < box.bottom; y += row_step) {
        uint64_t bits = mt_piece_mask(piece, y);
        if (means->texels)
            bits &= mt_bits_at(means->texels, box.left, y);
        for (; bits; bits &= bits - 1) {
            const int x = __builtin_ctzll(bits);
            const size_t index = means->texels ? rank_of(means, box.left + x, y) : piece->region;
            const float area =
                piece->is_fully_covered ? 1 : *mt_rows_floats(areas, x, y - box.top) + LEAST_AREA;
            add_value(means, index, channels, mt_rows_floats(values, x, y - box.top), scales, area);
        }
    }
}

/* Copies consecutive texels to the set bits of `places`. */
static void scatter(const uint8_t *texels, const mt_bitmap *places, mt_rows image) {
    for (int y = 0; y < places->height; y++) {
        for (int left = 0; left < places->width; left += 64) {
            for (uint64_t bits = *mt_word_at(places, left, y); bits;) {
                int x;
                const size_t bytes = (size_t)mt_take_run(&bits, &x) * image.size;
                memcpy(mt_rows_texel(image, left + x, y), texels, bytes);
                texels += bytes;
            }
        }
    }
}

bool mt_store_means(mt_call *call, const mt_means *means, const mt_recoding *recoding,
                    const mt_image *image) {
    if (!means->total_areas)
        return true;
    mt_image row = {
        .data = image->data, .width = means->values.width, .height = 1, .format = image->format};
    if (means->texels && !mt_allocate_image(call, &row))
        return false;
    if (!mt_convert(call, &means->values, &row, recoding))
        return false;
    if (means->texels) {
        scatter(row.data, means->texels, mt_rows_of(image));
        mt_release(call, row.data);
    }
    mt_release(call, means->values.data);
    mt_release(call, means->total_areas);
    mt_release(call, means->ranks);
    return true;
}
