#include "mip/atlas/patch_kernels.h"

#include "texture/texels.h"

enum { ROW_FLOATS = 4 * MT_WINDOW_SIDE + MT_PATCH_ROW_SLACK, PREFETCH_BYTES = 2048 };

/* An area this large counts as fully covered, which allows for the rounding of resampled areas. */
#define FULL_AREA 0.9999F

/* The weighted sum of four taps. The weights add up to 1, so it can be taken over differences from
 * the second tap, which keeps a flat colour exact. */
MT_INLINE vfloat sum_taps(const float *const taps[MT_CELL_TAPS], int i,
                          const vfloat weights[MT_CELL_TAPS]) {
    const vfloat centre = v_load(taps[1] + i);
    return centre + ((v_load(taps[0] + i) - centre) * weights[0] +
                     (v_load(taps[2] + i) - centre) * weights[2] +
                     (v_load(taps[3] + i) - centre) * weights[3]);
}

/* The horizontal taps, laid out for vectors. Within a run of cells, each cell's taps start one
 * texel after the previous cell's. A run ends only at the seam of a repeating image. */
typedef struct row_taps {
    _Alignas(64) float weights[MT_CELL_TAPS][ROW_FLOATS]; /* repeated for each channel */
    int run_ends[MT_WINDOW_SIDE];
    int run_count;
} row_taps;

MT_INLINE void lay_out_taps(const mt_cell_taps *x, int channels, row_taps *taps) {
    taps->run_count = 0;
    for (int i = 0; i < x->count; i++) {
        MT_UNROLL for (int tap = 0; tap < MT_CELL_TAPS; tap++)
            v_store(taps->weights[tap] + i * channels, v_splat(x->weights[i][tap]));
        if (i + 1 == x->count || x->first[i + 1] != x->first[i] + 1)
            taps->run_ends[taps->run_count++] = i + 1;
    }
    for (int tap = 0; tap < MT_CELL_TAPS; tap++)
        v_store(taps->weights[tap] + x->count * channels, v_splat(0));
}

MT_INLINE void resample_row(const float *texels, const mt_cell_taps *x, const row_taps *taps,
                            int channels, float *cells) {
    int start = 0;
    for (int run = 0; run < taps->run_count; run++) {
        const int end = taps->run_ends[run];
        const float *first = texels + (x->first[start] - start) * channels;
        const float *const sources[MT_CELL_TAPS] = {first, first + channels, first + 2 * channels,
                                                    first + 3 * channels};
        for (int i = start * channels; i < end * channels; i += MT_LANES) {
            vfloat weights[MT_CELL_TAPS];
            MT_UNROLL for (int tap = 0; tap < MT_CELL_TAPS; tap++) {
                weights[tap] = v_load(taps->weights[tap] + i);
            }
            v_store(cells + i, sum_taps(sources, i, weights));
        }
        start = end;
    }
}

/* Writes exactly `count` floats, because another patch may follow in the row. */
MT_INLINE void sum_rows(const float *const rows[MT_CELL_TAPS], const float *row_weights, int count,
                        float *cells) {
    vfloat weights[MT_CELL_TAPS];
    MT_UNROLL for (int tap = 0; tap < MT_CELL_TAPS; tap++) weights[tap] = v_splat(row_weights[tap]);
    if (count < MT_LANES) {
        const vfloat sums = sum_taps(rows, 0, weights);
        memcpy(cells, &sums, (size_t)count * sizeof(float));
        return;
    }
    for (int i = 0; i + MT_LANES < count; i += MT_LANES)
        v_store(cells + i, sum_taps(rows, i, weights));
    v_store(cells + count - MT_LANES, sum_taps(rows, count - MT_LANES, weights));
}

/* Rows are resampled horizontally into a ring of the last four, which are then summed. */
MT_INLINE void resample_sized(mt_rows from, const mt_cell_taps *x, const mt_cell_taps *y,
                              mt_rows to) {
    const int channels = (int)(to.size / sizeof(float));
    row_taps taps;
    lay_out_taps(x, channels, &taps);
    _Alignas(64) float ring[MT_CELL_TAPS][ROW_FLOATS];
    int next = y->first[0];
    for (int row = 0; row < y->count; row++) {
        for (; next < y->first[row] + MT_CELL_TAPS; next++)
            resample_row(mt_rows_floats(from, 0, next), x, &taps, channels, ring[next & 3]);
        const float *const rows[MT_CELL_TAPS] = {ring[next & 3], ring[(next + 1) & 3],
                                                 ring[(next + 2) & 3], ring[(next + 3) & 3]};
        sum_rows(rows, y->weights[row], x->count * channels, mt_rows_floats(to, 0, row));
    }
}

static void resample(mt_rows from, const mt_cell_taps *x, const mt_cell_taps *y, mt_rows to) {
    MT_WITH_SIZE(to.size, resample_sized(from, x, y, to));
}

/* Fills the uncovered part of each texel of the 2x2 block at (x, y) with the block's mean by area.
 * The plain mean of the four is then that same mean. */
MT_INLINE void weigh_block(mt_rows areas, mt_rows values, int x, int y, float scale) {
    vquad value[4] = {{0}};
    float area[4];
    float total_area = 0;
    MT_UNROLL for (int i = 0; i < 4; i++) {
        memcpy(&value[i], mt_rows_texel(values, x + i % 2, y + i / 2), values.size);
        area[i] = *mt_rows_floats(areas, x + i % 2, y + i / 2);
        total_area += area[i];
    }
    /* Summing differences from one covered texel keeps a flat colour exact. */
    vquad anchor = value[0];
    MT_UNROLL for (int i = 1; i < 4; i++) anchor = area[i] > 0 ? value[i] : anchor;
    vquad sum = {0};
    MT_UNROLL for (int i = 0; i < 4; i++) sum += (value[i] - anchor) * area[i];
    const vquad mean = anchor + sum / total_area;
    MT_UNROLL for (int i = 0; i < 4; i++) {
        const vquad adjusted = mean + (value[i] - mean) * (area[i] * scale);
        memcpy(mt_rows_texel(values, x + i % 2, y + i / 2), &adjusted, values.size);
    }
}

MT_INLINE void halve_areas_sized(mt_rows areas, float scale, mt_rows values, int width, int height,
                                 float *halved) {
    for (int y = 0; y < height; y++) {
        const float *top = mt_rows_floats(areas, 0, 2 * y);
        const float *bottom = mt_rows_floats(areas, 0, 2 * y + 1);
        float row[MT_PIECE_SIDE + MT_LANES];
        uint64_t partial = 0;
        for (int x = 0; x < width; x += MT_LANES) {
            const vfloat left = v_load(top + 2 * x) + v_load(bottom + 2 * x);
            const vfloat right = v_load(top + 2 * x + MT_LANES) + v_load(bottom + 2 * x + MT_LANES);
            const vfloat mean = (v_evens(left, right) + v_odds(left, right)) * (scale / 4);
            v_store(row + x, mean);
            partial |= (uint64_t)v_mask_bits((mean > 0) & (mean < FULL_AREA)) << x;
        }
        memcpy(halved + y * width, row, (size_t)width * sizeof *row);
        if (!values.data)
            continue;
        for (partial &= mt_low_bits(width); partial; partial &= partial - 1)
            weigh_block(areas, values, 2 * __builtin_ctzll(partial), 2 * y, scale);
    }
}

static void halve_areas(mt_rows areas, float scale, mt_rows values, int width, int height,
                        float *halved) {
    areas.size = sizeof(float); /* as it already is, but now the compiler knows */
    MT_WITH_SIZE(values.size, halve_areas_sized(areas, scale, values, width, height, halved));
}

MT_INLINE void mark_translucent_as(mt_sample sample, const uint8_t *texels, int count,
                                   uint64_t *words) {
    const mt_coding coding = {.sample = sample, .channels = 4};
    const size_t size = mt_texel_size(coding);
    for (int x = 0; x < count; x += 64, texels += 64 * size) {
        const uint8_t *from = texels;
        uint8_t padded[64 * MT_MAX_TEXEL_SIZE];
        if (x + 64 > count) {
            memset(padded, 0, 64 * size);
            memcpy(padded, texels, (size_t)(count - x) * size);
            from = padded;
        }
        uint64_t bits = 0;
        v_prefetch_span(texels, PREFETCH_BYTES, 64 * size);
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

const struct mt_patch_kernels MT_PER_ISA(mt_patch_kernels) = {
    .resample = resample, .halve_areas = halve_areas, .mark_translucent = mark_translucent};
