/* From one block per lane to a row of blocks. A lane's four bytes are a row's four texels. */
#ifndef MT_CODEC_BC_SCATTER_H
#define MT_CODEC_BC_SCATTER_H

#include "base/vector.h"
#include "codec/bc/decode_kernels.h"

#define MT_EACH_BYTE 0x01010101U

MT_INLINE vuint mt_splat_uint(uint32_t value) {
    return (vuint)v_splat_int((int32_t)value);
}

/* The lowest `count` bits, which are fewer than 32. */
MT_INLINE vuint mt_low_bits(vuint value, vuint count) {
    return value & ~(UINT32_MAX << count);
}

/* Gives a byte to each of `count` fields of `width` bits, which start `stride` bits apart. */
MT_INLINE vuint mt_fields_to_bytes(vuint fields, vuint width, vuint stride, int count) {
    vuint bytes = {0};
    MT_UNROLL for (int k = 0; k < count; k++, fields >>= stride) {
        bytes |= mt_low_bits(fields, width) << 8 * k;
    }
    return bytes;
}

/* The same for a row's four fields, side by side in the lowest bits. */
MT_INLINE vuint mt_row_to_bytes(vuint fields, unsigned width) {
    const uint32_t two_fields = (1U << 2 * width) - 1;
    const uint32_t ones = ((1U << width) - 1) * 0x10001; /* one field in each half of the word */
    const vuint pairs = (fields & two_fields) | (fields << (16 - 2 * width) & two_fields << 16);
    return (pairs & ones) | (pairs << (8 - width) & ones << 8);
}

/* Writes row y of the blocks from `first` on, from 1, 2 or 4 channels of bytes. */
MT_INLINE void mt_scatter_bytes(const mt_coded_row *row, size_t first, int y, int channels,
                                const vuint *planes) {
    vuint texels[4] = {planes[0]};
    if (channels == 2) {
        v_zip_bytes(planes[0], planes[1], texels);
    } else if (channels == 4) {
        vuint even[2], odd[2];
        v_zip_bytes(planes[0], planes[2], even);
        v_zip_bytes(planes[1], planes[3], odd);
        v_zip_bytes(even[0], odd[0], texels);
        v_zip_bytes(even[1], odd[1], texels + 2);
    }
    uint8_t *to = row->texels[y] + first * MT_BLOCK_SIDE * channels;
    MT_UNROLL for (int k = 0; k < channels; k++) v_store(to + k * sizeof(vuint), (vfloat)texels[k]);
}

/* The same from four texels of 1 or 2 words each. */
MT_INLINE void mt_scatter_words(const mt_coded_row *row, size_t first, int y, int texel_words,
                                const vfloat *words) {
    uint8_t *to = row->texels[y] + first * MT_BLOCK_SIDE * texel_words * sizeof(float);
    if (texel_words == 1) {
        v_store_records(to, 4, words);
        return;
    }
    vfloat halves[2][4];
    MT_UNROLL for (int k = 0; k < 4; k++) {
        halves[0][k] = v_zip_low(words[k], words[k + 4]);
        halves[1][k] = v_zip_high(words[k], words[k + 4]);
    }
    v_store_records(to, 4, halves[0]);
    v_store_records(to + sizeof halves[0], 4, halves[1]);
}

#endif
