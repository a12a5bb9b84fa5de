#include "mip/atlas/patch_kernels.h"

#include "texture/texels.h"

enum { ROW_FLOATS = 4 * MT_WINDOW_SIDE + MT_PATCH_PADDING };

static float *floats_at(mt_rows rows, int x, int y) {
    return (float *)mt_rows_from(rows, x, y).data;
}

/* The shares add up to 1, so differences from the second texel will do, and keep a flat exact. */
MT_INLINE vfloat sum_of_four(const float *const texels[4], int i, const vfloat shares[4]) {
    const vfloat own = v_load(texels[1] + i);
    return own +
           ((v_load(texels[0] + i) - own) * shares[0] + (v_load(texels[2] + i) - own) * shares[2] +
            (v_load(texels[3] + i) - own) * shares[3]);
}

/* Cells follow the texels one to one, but for a skip at each seam. */
typedef struct runs {
    _Alignas(64) float shares[4][ROW_FLOATS];
    int ends[MT_WINDOW_SIDE], count;
} runs;

MT_INLINE void cut_row(const float *texels, const mt_cells *x, const runs *r, int channels,
                       float *cells) {
    for (int run = 0, start = 0; run < r->count; start = r->ends[run++]) {
        const float *first = texels + (x->first[start] - start) * channels,
                    *const four[4] = {first, first + channels, first + 2 * channels,
                                      first + 3 * channels};
        for (int i = start * channels, end = r->ends[run] * channels; i < end; i += MT_LANES) {
            vfloat shares[4];
            MT_UNROLL for (int k = 0; k < 4; k++) shares[k] = v_load(r->shares[k] + i);
            v_store(cells + i, sum_of_four(four, i, shares));
        }
    }
}

MT_INLINE void cut_into_cells_of(mt_rows from, const mt_cells *x, const mt_cells *y, mt_rows to) {
    const int channels = (int)(to.size / sizeof(float)), floats = x->count * channels;
    runs r;
    r.count = 0;
    for (int i = 0; i < x->count; i++) {
        MT_UNROLL for (int k = 0; k < 4; k++)
            v_store(r.shares[k] + i * channels, v_splat(x->shares[i][k]));
        if (i + 1 == x->count || x->first[i + 1] != x->first[i] + 1)
            r.ends[r.count++] = i + 1;
    }
    for (int k = 0; k < 4; k++)
        v_store(r.shares[k] + floats, v_splat(0));
    _Alignas(64) float ring[4][ROW_FLOATS];
    for (int row = 0, next = y->first[0]; row < y->count; row++) {
        for (; next < y->first[row] + 4; next++)
            cut_row(floats_at(from, 0, next), x, &r, channels, ring[next & 3]);
        const float *const four[4] = {ring[next & 3], ring[(next + 1) & 3], ring[(next + 2) & 3],
                                      ring[(next + 3) & 3]};
        vfloat shares[4];
        MT_UNROLL for (int k = 0; k < 4; k++) shares[k] = v_splat(y->shares[row][k]);
        float *cells = floats_at(to, 0, row);
        if (floats < MT_LANES) {
            const vfloat all = sum_of_four(four, 0, shares);
            memcpy(cells, &all, (size_t)floats * sizeof(float));
            continue;
        }
        for (int i = 0; i + MT_LANES < floats; i += MT_LANES)
            v_store(cells + i, sum_of_four(four, i, shares));
        v_store(cells + floats - MT_LANES, sum_of_four(four, floats - MT_LANES, shares));
    }
}

static void cut_into_cells(mt_rows from, const mt_cells *x, const mt_cells *y,
                           mt_rows to){MT_WITH_SIZE(to.size, cut_into_cells_of(from, x, y, to))}

/* What a region leaves uncovered of each texel is filled with the block's mean. */
MT_INLINE void level_block(mt_rows weights, mt_rows texels, int x, int y, float scale) {
    vquad values[4] = {{0}}, sum = {0};
    float shares[4], total = 0;
    MT_UNROLL for (int i = 0; i < 4; i++) {
        memcpy(&values[i], floats_at(texels, x + i % 2, y + i / 2), texels.size);
        shares[i] = *floats_at(weights, x + i % 2, y + i / 2);
        total += shares[i];
    }
    /* Sums of differences keep a flat area exact. */
    vquad anchor = values[0];
    MT_UNROLL for (int i = 1; i < 4; i++) anchor = shares[i] > 0 ? values[i] : anchor;
    MT_UNROLL for (int i = 0; i < 4; i++) sum += (values[i] - anchor) * shares[i];
    const vquad mean = anchor + sum / total;
    MT_UNROLL for (int i = 0; i < 4; i++) {
        const vquad value = mean + (values[i] - mean) * (shares[i] * scale);
        memcpy(floats_at(texels, x + i % 2, y + i / 2), &value, texels.size);
    }
}

MT_INLINE void halve_weights_of(mt_rows weights, float scale, mt_rows texels, int width, int height,
                                float *halved) {
    for (int y = 0; y < height; y++) {
        const float *top = floats_at(weights, 0, 2 * y), *bottom = floats_at(weights, 0, 2 * y + 1);
        float row[MT_PIECE_SIDE + MT_LANES];
        uint64_t partial = 0;
        for (int x = 0; x < width; x += MT_LANES) {
            const vfloat left = v_load(top + 2 * x) + v_load(bottom + 2 * x),
                         right = v_load(top + 2 * x + MT_LANES) + v_load(bottom + 2 * x + MT_LANES),
                         mean = (v_evens(left, right) + v_odds(left, right)) * (scale / 4);
            v_store(row + x, mean);
            partial |= (uint64_t)v_mask_bits((mean > 0) & (mean < 0.9999F)) << x;
        }
        memcpy(halved + y * width, row, (size_t)width * sizeof *row);
        for (partial &= texels.data ? mt_low_bits(width) : 0; partial; partial &= partial - 1)
            level_block(weights, texels, 2 * __builtin_ctzll(partial), 2 * y, scale);
    }
}

static void halve_weights(mt_rows weights, float scale, mt_rows texels, int width, int height,
                          float *halved) {
    weights.size = sizeof(float);
    MT_WITH_SIZE(texels.size, halve_weights_of(weights, scale, texels, width, height, halved))
}

MT_INLINE void mark_translucent_as(mt_sample sample, const uint8_t *texels, int count,
                                   uint64_t *words) {
    const mt_coding coding = {sample, 4};
    const size_t size = mt_texel_size(coding);
    for (int x = 0; x < count; x += 64, texels += 64 * size) {
        uint8_t last[64 * MT_MAX_TEXEL_SIZE];
        const uint8_t *from = x + 64 <= count ? texels
                                              : memcpy(memset(last, 0, 64 * size), texels,
                                                       (size_t)(count - x) * size);
        uint64_t bits = 0;
        v_prefetch_span(texels, 2048, 64 * size);
        MT_UNROLL for (int i = 0; i < 64; i += MT_LANES) {
            vfloat samples[4];
            mt_load_samples(coding, from + i * size, samples);
            bits |= (uint64_t)v_mask_bits(samples[3] != mt_sample_one(sample)) << i;
        }
        words[x / 64] = bits;
    }
}

static void mark_translucent(mt_sample sample, const uint8_t *texels, int count, uint64_t *words) {
    switch (sample) {
    case MT_U8: mark_translucent_as(MT_U8, texels, count, words); break;
    case MT_U16: mark_translucent_as(MT_U16, texels, count, words); break;
    case MT_F16: mark_translucent_as(MT_F16, texels, count, words); break;
    case MT_F32: mark_translucent_as(MT_F32, texels, count, words); break;
    }
}

const struct mt_patch_kernels MT_PER_ISA(mt_patch_kernels) = {cut_into_cells, halve_weights,
                                                              mark_translucent};
