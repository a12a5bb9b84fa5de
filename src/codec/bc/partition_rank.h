/* Ranks the partitions of BC6H and BC7, so that only the best few need to be encoded.
 *
 * The block's texels are projected on its first two principal axes. In that plane the error of a
 * subset's best line follows from four moments (see codec/axis.h), which add up over texels. The
 * moments of all 16 sets of texels in each row are summed beforehand, so a subset's moments cost
 * four look-ups, and no partition is fitted to be ranked. */
#ifndef MT_CODEC_BC_PARTITION_RANK_H
#define MT_CODEC_BC_PARTITION_RANK_H

#include "codec/bc/bptc.h"
#include "codec/bc/line_fit.h"

enum {
    MT_MOST_RANKED = 12, /* the most partitions that any effort asks for */
    MT_ROW_SETS = 1 << MT_BLOCK_SIDE,
    MT_WHOLE_ROW = MT_ROW_SETS - 1
};

typedef struct mt_row_moments {
    vfloat sums[MT_BLOCK_SIDE][MT_ROW_SETS][MT_MOMENTS]; /* by row, and by a bit for each texel */
    vfloat total[MT_MOMENTS];
    vfloat energy; /* of the whole block */
} mt_row_moments;

/* `first` is the whole block's projection on its first axis. */
MT_INLINE void mt_find_row_moments(const mt_subset *block, int channels, const mt_projection *first,
                                   mt_row_moments *moments) {
    mt_block_plane residuals[4];
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        MT_UNROLL for (int c = 0; c < channels; c++) {
            residuals[c][i] = block->planes[c][i] - first->positions[i] * first->axis[c];
        }
    }
    const mt_subset rest = {.planes = {residuals[0], residuals[1], residuals[2], residuals[3]},
                            .members = block->members};
    mt_projection second;
    mt_project(&rest, (mt_fit_kind){.channels = channels}, &second);
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        vfloat own[MT_BLOCK_SIDE][MT_MOMENTS];
        MT_UNROLL for (int x = 0; x < MT_BLOCK_SIDE; x++) {
            const int texel = MT_BLOCK_SIDE * y + x;
            mt_moments_of(first->positions[texel], second.positions[texel], own[x]);
        }
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
            moments->sums[y][0][k] = v_splat(0);
            MT_UNROLL for (unsigned set = 1; set < MT_ROW_SETS; set++) {
                const unsigned others = set & (set - 1);
                const vfloat lowest = own[__builtin_ctz(set)][k];
                moments->sums[y][set][k] = others ? moments->sums[y][others][k] + lowest : lowest;
            }
        }
    }
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
        moments->total[k] =
            (moments->sums[0][MT_WHOLE_ROW][k] + moments->sums[1][MT_WHOLE_ROW][k]) +
            (moments->sums[2][MT_WHOLE_ROW][k] + moments->sums[3][MT_WHOLE_ROW][k]);
    }
    moments->energy = first->energy;
}

/* The sum of the subsets' mt_line_gain. `pattern` has two bits for each texel: its subset. */
MT_INLINE vfloat mt_partition_gain(const mt_row_moments *moments, uint32_t pattern,
                                   float index_loss, int subsets) {
    static const float inverses[] = {
        0,        1,        1.0F / 2,  1.0F / 3,  1.0F / 4,  1.0F / 5,  1.0F / 6,  1.0F / 7,
        1.0F / 8, 1.0F / 9, 1.0F / 10, 1.0F / 11, 1.0F / 12, 1.0F / 13, 1.0F / 14, 1.0F / 15};
    /* The first subset is what the others leave of the block. */
    vfloat rest[MT_MOMENTS], gains[3];
    uint32_t rest_count = MT_BLOCK_TEXELS;
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) rest[k] = moments->total[k];
    MT_UNROLL for (int subset = 1; subset < subsets; subset++) {
        /* The members' bits are closed up in two steps, until each row's four are the low half of a
         * byte. They are counted on the way. */
        const uint32_t bits = pattern >> (subset - 1) & 0x55555555;
        const uint32_t pairs = (bits | bits >> 1) & 0x33333333;
        const uint32_t count = ((pairs - (pairs >> 1 & 0x11111111)) * 0x11111111U) >> 28;
        const uint32_t rows = (pairs | pairs >> 2) & 0x0F0F0F0F;
        vfloat own[MT_MOMENTS];
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) {
            own[k] = (moments->sums[0][rows & 15][k] + moments->sums[1][rows >> 8 & 15][k]) +
                     (moments->sums[2][rows >> 16 & 15][k] + moments->sums[3][rows >> 24][k]);
            rest[k] -= own[k];
        }
        gains[subset] = mt_line_gain(own, inverses[count], index_loss);
        rest_count -= count;
    }
    gains[0] = mt_line_gain(rest, inverses[rest_count], index_loss);
    return subsets == 2 ? gains[0] + gains[1] : gains[0] + gains[1] + gains[2];
}

/* The numbers of the `wanted` best of the first `count` partitions, best first. */
static inline void mt_rank_partitions(const mt_row_moments *moments, int subsets, int count,
                                      float index_loss, int wanted, vint *numbers) {
    const int number_mask = MT_PARTITIONS - 1;
    vfloat costs[MT_PARTITIONS];
    const mt_partition *partitions = mt_partition_table[subsets - 1];
    for (int n = 0; n < count; n++) {
        const uint32_t pattern = partitions[n].pattern;
        const vfloat gain = subsets == 2 ? mt_partition_gain(moments, pattern, index_loss, 2)
                                         : mt_partition_gain(moments, pattern, index_loss, 3);
        /* The number replaces the cost's lowest bits, so that sorting costs sorts numbers too. */
        costs[n] = (vfloat)(((vint)(moments->energy + 1.0F - gain) & ~number_mask) | n);
    }
    /* Each pass takes the least cost out, and leaves infinity in its stead. */
    for (int k = 0; k < wanted; k++) {
        vfloat least = v_splat(INFINITY);
        for (int n = 0; n < count; n++) {
            const vfloat cost = costs[n];
            costs[n] = v_max(least, cost);
            least = v_min(least, cost);
        }
        numbers[k] = (vint)least & number_mask;
    }
}

#endif
