/* What the BC6H and BC7 encoders share: laying out partitions, and writing a block per lane. */
#ifndef MT_CODEC_BC_BPTC_ENCODE_H
#define MT_CODEC_BC_BPTC_ENCODE_H

#include "codec/bc/bptc.h"
#include "codec/bc/line.h"

/* A partition in each lane. Arrays are by subset. */
typedef struct mt_partitions {
    vint numbers, anchors[3];
    mt_block_plane members[3];
    mt_indices ones[3]; /* index 1 for each member */
} mt_partitions;

static inline void mt_lay_out_partitions(int subsets, vint numbers, mt_partitions *p) {
    const mt_lane_partitions found = mt_look_up_partitions(v_splat_int(subsets), numbers);
    p->numbers = numbers;
    p->anchors[0] = (vint){0}, p->anchors[1] = found.anchors[0], p->anchors[2] = found.anchors[1];
    MT_UNROLL for (int half = 0; half < 2; half++) {
        vuint owners = (vuint)v_field(found.subsets, 16 * half, 16);
        owners = (owners | owners << 8) & 0x00FF00FF, owners = (owners | owners << 4) & 0x0F0F0F0F;
        owners = (owners | owners << 2) & 0x33333333;
        for (int s = 0; s < subsets; s++) {
            const vuint others = owners ^ 0x11111111U * (unsigned)s,
                        ones = p->ones[s].halves[half] = ~(others | others >> 1) & 0x11111111;
            MT_UNROLL for (int k = 0; k < 8; k++) {
                p->members[s][8 * half + k] = v_to_float((vint)(ones >> 4 * k & 1));
            }
        }
    }
}

/* An anchor's top bit is not stored, so its line is turned to make that 0. */
MT_INLINE void mt_turn_to_anchor(mt_line *line, const mt_partitions *p, int subset,
                                 int index_bits) {
    const vint anchor = p->anchors[subset];
    const vuint half = (vuint)v_select_int(anchor < 8, (vint)line->indices.halves[0],
                                           (vint)line->indices.halves[1]);
    const vint lanes = (vint)(half << (vuint)(32 - index_bits - (anchor & 7) * 4)) >> 31;
    MT_UNROLL for (int c = 0; c <= 4; c++) {
        vint *first = c < 4 ? &line->codes[0][c] : &line->parities[0],
             *second = c < 4 ? &line->codes[1][c] : &line->parities[1];
        const vint change = (*first ^ *second) & lanes;
        *first ^= change, *second ^= change;
    }
    MT_UNROLL for (int k = 0; k < 2; k++) {
        const vuint ones = p->ones[subset].halves[k] & (vuint)lanes;
        line->indices.halves[k] ^= (ones << index_bits) - ones;
    }
}

typedef struct mt_block_bits {
    vuint words[4];
    int used;
} mt_block_bits;

MT_INLINE void mt_put_bits(mt_block_bits *bits, vint value, int count) {
    const int word = bits->used / 32, shift = bits->used % 32;
    if (count)
        bits->words[word] |= (vuint)value << shift;
    if (shift + count > 32)
        bits->words[word + 1] |= (vuint)value >> (32 - shift);
    bits->used += count;
}

/* Eight indices, from four bits each to `bits`. */
MT_INLINE vuint mt_close_up(vuint indices, int bits) {
    indices = (indices & 0x0F0F0F0F) | (indices & 0xF0F0F0F0) >> (4 - bits);
    indices = (indices & 0x00FF00FF) | (indices & 0xFF00FF00) >> (8 - 2 * bits);
    return (indices & 0x0000FFFF) | (indices & 0xFFFF0000) >> (16 - 4 * bits);
}

MT_INLINE void mt_put_indices(mt_block_bits *bits, mt_indices indices, int index_bits,
                              const mt_partitions *p, int subsets) {
    vuint halves[2], first_length = (vuint)v_splat_int(8 * index_bits);
    MT_UNROLL for (int half = 0; half < 2; half++) {
        vuint joined = mt_close_up(indices.halves[half], index_bits);
        /* Each anchor's top bit is taken out, the last anchor's first. */
        const vint in_order = (p->anchors[1] < p->anchors[2]) | -(subsets < 3);
        for (int s = subsets - 1; s >= half; s--) {
            const vint anchor =
                s ? v_select_int(in_order, p->anchors[s], p->anchors[3 - s]) : p->anchors[0];
            const vint here = anchor >> 3 == half;
            const vuint above = (vuint)here
                                << (vuint)((anchor & 7) * index_bits + (index_bits - 1));
            joined = (joined & ~above) | (joined >> 1 & above);
            if (half == 0)
                first_length += (vuint)here;
        }
        halves[half] = joined;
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
