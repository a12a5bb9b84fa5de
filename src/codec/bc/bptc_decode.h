/* What the BC6H and BC7 decoders share: reading fields whose widths differ from lane to lane. */
#ifndef MT_CODEC_BC_BPTC_DECODE_H
#define MT_CODEC_BC_BPTC_DECODE_H

#include "codec/bc/bptc.h"
#include "codec/bc/scatter.h"

/* What is left of each lane's block, lowest bit first. */
typedef struct mt_unread_bits {
    vuint words[4];
} mt_unread_bits;

MT_INLINE mt_unread_bits mt_load_bits(const mt_coded_row *row, size_t first) {
    vfloat words[4];
    v_load_records(row->blocks + MT_WIDEST_BLOCK * first, 4, words);
    return (mt_unread_bits){{(vuint)words[0], (vuint)words[1], (vuint)words[2], (vuint)words[3]}};
}

/* Removes and returns the next 0 to 31 bits. */
MT_INLINE vuint mt_take_bits(mt_unread_bits *bits, vuint count) {
    const vuint value = mt_low_bits(bits->words[0], count);
    MT_UNROLL for (int w = 0; w < 3; w++) {
        bits->words[w] = bits->words[w] >> count | bits->words[w + 1] << 1 << (31 - count);
    }
    bits->words[3] >>= count;
    return value;
}

/* A bit for each texel, which is set if it is an anchor. */
MT_INLINE vuint mt_anchors_of(mt_lane_partitions partitions) {
    return 1U | 1U << (vuint)partitions.anchors[0] | 1U << (vuint)partitions.anchors[1];
}

/* By row, a byte for each texel: its share of the second endpoint, in 64ths. Indices have 2 to 4
 * bits, but an anchor's top bit is 0 and is not stored. */
MT_INLINE void mt_take_weights(mt_unread_bits *bits, vuint index_bits, vuint anchors,
                               vuint weights[MT_BLOCK_SIDE]) {
    /* The weight of index 1, with eight bits of fraction. */
    const vuint step =
        (vuint)v_round(MT_BPTC_WEIGHT_ONE * 256.0F / v_to_float((vint)(1U << index_bits) - 1));
    const vwords steps = (vwords)(step | step << 16);
    MT_UNROLL for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        vuint pairs[2] = {{0}}; /* the even texels' indices and the odd ones', in 16 bits each */
        vuint used = {0};
        MT_UNROLL for (int x = 0; x < MT_BLOCK_SIDE; x++) {
            const vuint width = index_bits - (anchors >> (MT_BLOCK_SIDE * y + x) & 1);
            pairs[x % 2] |= mt_low_bits(bits->words[0] >> used, width) << x / 2 * 16;
            used += width;
        }
        mt_take_bits(bits, used);
        weights[y] = (vuint)(((vwords)pairs[0] * steps + 128) >> 8 |
                             (((vwords)pairs[1] * steps + 128) & 0xFF00));
    }
}

#endif
