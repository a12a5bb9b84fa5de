/* What the BC6H and BC7 encoders share: ranking partitions, and writing a block per lane. */
#ifndef MT_CODEC_BC_BPTC_ENCODE_H
#define MT_CODEC_BC_BPTC_ENCODE_H

#include "codec/bc/bptc.h"
#include "codec/bc/gather.h"

enum { MT_MOST_PARTITIONS = 12 };

/* A block seen along its two main axes, as the moments of any set of texels in each of its rows. */
typedef struct mt_row_moments {
    vfloat sums[MT_BLOCK_SIDE][16][MT_MOMENTS], total[MT_MOMENTS];
} mt_row_moments;

MT_INLINE void mt_find_row_moments(const mt_points *points, int channels, mt_row_moments *m) {
    mt_block_plane rest[4], along[2];
    mt_points flattened = *points;
    for (int axis = 0; axis < 2; axis++) {
        const mt_spread s = mt_find_axis(&flattened, (mt_fit_kind){channels});
        for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
            vfloat offsets[4], sum = {0};
            MT_UNROLL for (int c = 0; c < channels; c++) offsets[c] =
                flattened.planes[c][i] - s.mean[c],
                                                         sum += offsets[c] * s.axis[c];
            MT_UNROLL for (int c = 0; c < channels; c++) rest[c][i] = offsets[c] - sum * s.axis[c];
            along[axis][i] = sum;
        }
        flattened = (mt_points){{rest[0], rest[1], rest[2], rest[3]}, points->members};
    }
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) m->sums[y][0][k] = v_splat(0);
        for (int x = 0; x < MT_BLOCK_SIDE; x++) {
            const vfloat a = along[0][4 * y + x], b = along[1][4 * y + x],
                         own[MT_MOMENTS] = {a, b, a * a, a * b, b * b};
            for (int set = 0; set < 1 << x; set++)
                MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) m->sums[y][set | 1 << x][k] =
                    m->sums[y][set][k] + own[k];
        }
    }
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) m->total[k] =
        (m->sums[0][15][k] + m->sums[1][15][k]) + (m->sums[2][15][k] + m->sums[3][15][k]);
}

/* The `wanted` most promising of the first `count` partitions, best first. */
static inline void mt_rank_partitions(const mt_row_moments *m, int subsets, int count,
                                      float coarseness, int wanted, vint *numbers) {
    vfloat best[MT_MOST_PARTITIONS];
    for (int k = 0; k < wanted; k++)
        best[k] = v_splat(0x1p100F);
    for (int number = 0; number < count; number++) {
        const uint32_t pairs = mt_partition_table[subsets - 1][number].subsets;
        vfloat rest[MT_MOMENTS], cost = {0};
        int left = MT_BLOCK_TEXELS;
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) rest[k] = m->total[k];
        for (int subset = 1; subset < subsets; subset++) {
            /* One bit for each texel, and each row's four in the low half of a byte. */
            uint32_t rows = pairs >> (subset - 1) & 0x55555555;
            rows = (rows | rows >> 1) & 0x33333333;
            const int members = (int)(((rows - (rows >> 1 & 0x11111111)) * 0x11111111U) >> 28);
            rows = (rows | rows >> 2) & 0x0F0F0F0F;
            vfloat own[MT_MOMENTS];
            MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
                own[k] = (m->sums[0][rows & 15][k] + m->sums[1][rows >> 8 & 15][k]) +
                         (m->sums[2][rows >> 16 & 15][k] + m->sums[3][rows >> 24][k]);
                rest[k] -= own[k];
            }
            cost += mt_line_cost(own, 1.0F / (float)members, coarseness), left -= members;
        }
        cost = v_max(cost + mt_line_cost(rest, 1.0F / (float)left, coarseness), v_splat(0)) + 1.0F;
        /* The number rides in the cost's lowest bits. */
        cost = (vfloat)(((vint)cost & ~63) | number);
        for (int k = 0; k < wanted; k++) {
            const vfloat worse = v_max(best[k], cost);
            best[k] = v_min(best[k], cost), cost = worse;
        }
    }
    for (int k = 0; k < wanted; k++)
        numbers[k] = (vint)best[k] & 63;
}

typedef struct mt_partitions {
    vint numbers, anchors[3];
    mt_block_plane members[3];
} mt_partitions;

static inline void mt_lay_out_partitions(int subsets, vint numbers, mt_partitions *p) {
    const mt_lane_partitions found = mt_look_up_partitions(v_splat_int(subsets), numbers);
    p->numbers = numbers;
    p->anchors[0] = (vint){0}, p->anchors[1] = found.anchors[0], p->anchors[2] = found.anchors[1];
    for (int subset = 0; subset < subsets; subset++)
        for (int i = 0; i < MT_BLOCK_TEXELS; i++)
            p->members[subset][i] =
                v_keep((vint)(found.subsets >> 2 * i & 3) == subset, v_splat(1));
}

/* An anchor's top bit is not stored, so its line is turned to make that 0. */
static inline void mt_turn_to_anchor(mt_line *line, const vfloat *members, vint anchor,
                                     int top_index) {
    const vuint half = (vuint)v_select_int(anchor < 8, (vint)line->indices.halves[0],
                                           (vint)line->indices.halves[1]);
    mt_reverse_line(line, members, top_index,
                    (vint)(half >> (vuint)(anchor & 7) * 4 & 15) > top_index / 2);
}

typedef struct mt_block_bits {
    vuint words[4];
    int used;
} mt_block_bits;

static inline void mt_put_bits(mt_block_bits *bits, vint value, int count) {
    const int word = bits->used / 32, shift = bits->used % 32;
    if (count)
        bits->words[word] |= (vuint)value << shift;
    if (shift + count > 32)
        bits->words[word + 1] |= (vuint)value >> (32 - shift);
    bits->used += count;
}

static inline void mt_put_indices(mt_block_bits *bits, mt_indices indices, int index_bits,
                                  const mt_partitions *p, int subsets) {
    /* Each half is joined into one word, and the second then follows however long the first is. */
    vuint halves[2] = {{0}}, lengths[2] = {{0}};
    MT_UNROLL for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        halves[i / 8] |= mt_index_of(indices, i) << lengths[i / 8];
        lengths[i / 8] += (vuint)(index_bits + ((p->anchors[0] == i) | (p->anchors[1] == i) |
                                                (p->anchors[2] == i)));
    }
    const int total = MT_BLOCK_TEXELS * index_bits - subsets;
    mt_put_bits(bits, (vint)(halves[0] | halves[1] << lengths[0]), total < 32 ? total : 32);
    mt_put_bits(bits, (vint)(halves[1] >> (32 - lengths[0])), total < 32 ? 0 : total - 32);
}

/* The best block so far in each lane. */
typedef struct mt_best_blocks {
    vfloat words[4], error;
} mt_best_blocks;

static inline void mt_keep_blocks(mt_best_blocks *best, const mt_block_bits *bits, vfloat error,
                                  vint lanes) {
    for (int w = 0; w < 4; w++)
        best->words[w] = v_select(lanes, (vfloat)bits->words[w], best->words[w]);
    best->error = v_select(lanes, error, best->error);
}

#endif
