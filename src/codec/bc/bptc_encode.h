/* What the BC6H and BC7 encoders share: laying out partitions, and packing a block in each lane. */
#ifndef MT_CODEC_BC_BPTC_ENCODE_H
#define MT_CODEC_BC_BPTC_ENCODE_H

#include "codec/bc/bptc.h"
#include "codec/bc/line.h"

#define MT_EACH_NIBBLE 0x11111111U

/* A partition in each lane, in the forms that fitting and packing need. Arrays are by subset. */
typedef struct mt_partition_layout {
    vint numbers, anchors[3];
    mt_block_plane members[3];
    mt_indices ones[3]; /* index 1 for each member */
} mt_partition_layout;

/* Eight fields, from two bits each to four. */
MT_INLINE vuint mt_pairs_to_nibbles(vuint fields) {
    fields = (fields | fields << 8) & 0x00FF00FF;
    fields = (fields | fields << 4) & 0x0F0F0F0F;
    return (fields | fields << 2) & 0x33333333;
}

static inline void mt_lay_out_partitions(int subsets, vint numbers, mt_partition_layout *layout) {
    const mt_lane_partitions found = mt_look_up_partitions(v_splat_int(subsets), numbers);
    layout->numbers = numbers;
    layout->anchors[0] = (vint){0};
    layout->anchors[1] = found.anchors[0];
    layout->anchors[2] = found.anchors[1];
    MT_UNROLL for (int half = 0; half < 2; half++) {
        const vuint owners = mt_pairs_to_nibbles((vuint)v_field(found.pattern, 16 * half, 16));
        for (int s = 0; s < subsets; s++) {
            const vuint differences = owners ^ MT_EACH_NIBBLE * (unsigned)s;
            const vuint ones = ~(differences | differences >> 1) & MT_EACH_NIBBLE;
            layout->ones[s].halves[half] = ones;
            MT_UNROLL for (int k = 0; k < 8; k++) {
                layout->members[s][8 * half + k] = v_to_float((vint)(ones >> 4 * k & 1));
            }
        }
    }
}

MT_INLINE void mt_swap_in_lanes(vint lanes, vint *first, vint *second) {
    const vint change = (*first ^ *second) & lanes;
    *first ^= change;
    *second ^= change;
}

/* The top bit of an anchor's index is not stored, so it must be 0. Where it is 1, this swaps the
 * subset's endpoints and inverts its indices, which decodes to the same colours. */
MT_INLINE void mt_fix_anchor(mt_line *line, const mt_partition_layout *layout, int subset,
                             int index_bits) {
    const vint anchor = layout->anchors[subset];
    const vuint half = (vuint)v_select_int(anchor < 8, (vint)line->indices.halves[0],
                                           (vint)line->indices.halves[1]);
    const vint swapped = (vint)(half << (vuint)(32 - index_bits - (anchor & 7) * 4)) >> 31;
    MT_UNROLL for (int c = 0; c < 4; c++) {
        mt_swap_in_lanes(swapped, &line->codes[0][c], &line->codes[1][c]);
    }
    mt_swap_in_lanes(swapped, &line->pbits[0], &line->pbits[1]);
    MT_UNROLL for (int k = 0; k < 2; k++) {
        const vuint ones = layout->ones[subset].halves[k] & (vuint)swapped;
        line->indices.halves[k] ^= (ones << index_bits) - ones;
    }
}

/* A block that is being written, lowest bit first. Every lane has used the same number of bits. */
typedef struct mt_block_bits {
    vuint words[4];
    int used;
} mt_block_bits;

/* Appends 0 to 32 bits. `value` has no higher ones. */
MT_INLINE void mt_put_bits(mt_block_bits *bits, vint value, int count) {
    const int word = bits->used / 32;
    const int shift = bits->used % 32;
    if (count)
        bits->words[word] |= (vuint)value << shift;
    if (shift + count > 32)
        bits->words[word + 1] |= (vuint)value >> (32 - shift);
    bits->used += count;
}

/* Eight indices, from four bits each to `bits`. */
MT_INLINE vuint mt_pack_nibbles(vuint indices, int bits) {
    indices = (indices & 0x0F0F0F0F) | (indices & 0xF0F0F0F0) >> (4 - bits);
    indices = (indices & 0x00FF00FF) | (indices & 0xFF00FF00) >> (8 - 2 * bits);
    return (indices & 0x0000FFFF) | (indices & 0xFFFF0000) >> (16 - 4 * bits);
}

/* Appends all 16 indices, without the top bit of each anchor's. */
MT_INLINE void mt_put_indices(mt_block_bits *bits, mt_indices indices, int index_bits,
                              const mt_partition_layout *layout, int subsets) {
    const vint *anchors = layout->anchors;
    vuint halves[2];
    vuint first_length = (vuint)v_splat_int(8 * index_bits); /* of the first half */
    MT_UNROLL for (int half = 0; half < 2; half++) {
        vuint packed = mt_pack_nibbles(indices.halves[half], index_bits);
        /* The highest anchor's bit is taken out first, so that the others stay in their places. */
        const vint in_order = (anchors[1] < anchors[2]) | -(subsets < 3);
        for (int s = subsets - 1; s >= half; s--) {
            const vint anchor = s ? v_select_int(in_order, anchors[s], anchors[3 - s]) : anchors[0];
            const vint in_half = anchor >> 3 == half;
            const vuint above = (vuint)in_half
                                << (vuint)((anchor & 7) * index_bits + (index_bits - 1));
            packed = (packed & ~above) | (packed >> 1 & above);
            if (half == 0)
                first_length += (vuint)in_half; /* true is -1 */
        }
        halves[half] = packed;
    }
    const int total = MT_BLOCK_TEXELS * index_bits - subsets;
    mt_put_bits(bits, (vint)(halves[0] | halves[1] << first_length), total < 32 ? total : 32);
    mt_put_bits(bits, (vint)(halves[1] >> (32 - first_length)), total < 32 ? 0 : total - 32);
}

/* The best block so far in each lane. */
typedef struct mt_best_blocks {
    vfloat words[4], error;
} mt_best_blocks;

MT_INLINE void mt_keep_blocks(mt_best_blocks *best, const mt_block_bits *bits, vfloat error,
                              vint lanes) {
    for (int w = 0; w < 4; w++)
        best->words[w] = v_select(lanes, (vfloat)bits->words[w], best->words[w]);
    best->error = v_select(lanes, error, best->error);
}

#endif
