/* Ranks the partitions of BC6H and BC7 by each subset's moments along the block's two main axes. */
#ifndef MT_CODEC_BC_PARTITION_RANK_H
#define MT_CODEC_BC_PARTITION_RANK_H

#include "codec/bc/bptc.h"
#include "codec/bc/line_fit.h"

enum { MT_MOST_PARTITIONS = 12 };

/* The moments of any set of texels in each row of a block. */
typedef struct mt_row_moments {
    vfloat sums[MT_BLOCK_SIDE][16][MT_MOMENTS], total[MT_MOMENTS];
    vfloat energy; /* of the whole block */
} mt_row_moments;

/* `first` is the whole block's spread. */
MT_INLINE void mt_find_row_moments(const mt_points *points, int channels, const mt_spread *first,
                                   mt_row_moments *m) {
    mt_spread second;
    mt_block_plane rest[4];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        MT_UNROLL for (int c = 0; c < channels; c++) {
            rest[c][i] = points->planes[c][i] - first->along[i] * first->axis[c];
        }
    mt_find_spread(&(mt_points){{rest[0], rest[1], rest[2], rest[3]}, points->members},
                   (mt_fit_kind){channels}, &second);
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        vfloat own[MT_BLOCK_SIDE][MT_MOMENTS];
        MT_UNROLL for (int x = 0; x < MT_BLOCK_SIDE; x++) {
            mt_moments_of(first->along[4 * y + x], second.along[4 * y + x], own[x]);
        }
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
            m->sums[y][0][k] = v_splat(0);
            MT_UNROLL for (unsigned set = 1; set < 16; set++) {
                const unsigned others = set & (set - 1);
                const vfloat lowest = own[__builtin_ctz(set)][k];
                m->sums[y][set][k] = others ? m->sums[y][others][k] + lowest : lowest;
            }
        }
    }
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
        m->total[k] =
            (m->sums[0][15][k] + m->sums[1][15][k]) + (m->sums[2][15][k] + m->sums[3][15][k]);
    }
    m->energy = first->energy;
}

MT_INLINE vfloat mt_partition_gain(const mt_row_moments *m, uint32_t pairs, float coarseness,
                                   int subsets) {
    static const float inverses[] = {
        0,        1,        1.0F / 2,  1.0F / 3,  1.0F / 4,  1.0F / 5,  1.0F / 6,  1.0F / 7,
        1.0F / 8, 1.0F / 9, 1.0F / 10, 1.0F / 11, 1.0F / 12, 1.0F / 13, 1.0F / 14, 1.0F / 15};
    vfloat rest[MT_MOMENTS], gains[3];
    uint32_t left = MT_BLOCK_TEXELS;
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) rest[k] = m->total[k];
    MT_UNROLL for (int subset = 1; subset < subsets; subset++) {
        /* One bit for each texel, and each row's four in the low half of a byte. */
        uint32_t rows = pairs >> (subset - 1) & 0x55555555;
        rows = (rows | rows >> 1) & 0x33333333;
        const uint32_t members = ((rows - (rows >> 1 & 0x11111111)) * 0x11111111U) >> 28;
        rows = (rows | rows >> 2) & 0x0F0F0F0F;
        vfloat own[MT_MOMENTS];
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
            own[k] = (m->sums[0][rows & 15][k] + m->sums[1][rows >> 8 & 15][k]) +
                     (m->sums[2][rows >> 16 & 15][k] + m->sums[3][rows >> 24][k]);
            rest[k] -= own[k];
        }
        gains[subset] = mt_line_gain(own, inverses[members], coarseness), left -= members;
    }
    gains[0] = mt_line_gain(rest, inverses[left], coarseness);
    return subsets == 2 ? gains[0] + gains[1] : gains[0] + gains[1] + gains[2];
}

/* The `wanted` most promising of the first `count` partitions, best first. */
static inline void mt_rank_partitions(const mt_row_moments *m, int subsets, int count,
                                      float coarseness, int wanted, vint *numbers) {
    vfloat costs[64];
    const mt_partition *partitions = mt_partition_table[subsets - 1];
    for (int n = 0; n < count; n++) {
        const vfloat gain = subsets == 2
                                ? mt_partition_gain(m, partitions[n].subsets, coarseness, 2)
                                : mt_partition_gain(m, partitions[n].subsets, coarseness, 3);
        /* The number rides in the cost's lowest bits. */
        costs[n] = (vfloat)(((vint)(m->energy + 1.0F - gain) & ~63) | n);
    }
    for (int k = 0; k < wanted; k++) {
        vfloat least = v_splat(INFINITY);
        for (int n = 0; n < count; n++) {
            const vfloat cost = costs[n];
            costs[n] = v_max(least, cost), least = v_min(least, cost);
        }
        numbers[k] = (vint)least & 63;
    }
}

#endif
