/* The decoders of BC1 to BC5, one block to a lane. Each half of a block (see s3tc_encode_kernels.c)
 * is turned into a palette, whose entries are the bytes of a word, and a row's four indices pick
 * from it at once. BC2 is a colour half after 4-bit alphas. Interpolated values are rounded once,
 * to the nearest; GPUs differ from that by an 8-bit level or two. */
#include "codec/bc/scatter.h"

/* To 8 bits by repeating the top ones, as hardware does. */
MT_INLINE vuint widen(vuint word, int shift, int bits) {
    const vuint high = (word >> shift & ((1U << bits) - 1)) << (8 - bits);
    return high | high >> bits;
}

/* A colour half's palette: by channel, a byte for each index. */
MT_INLINE void make_palette(vuint endpoints, multum_format format, vuint palette[4]) {
    static const int shifts[3] = {11, 5, 0};
    static const int bits[3] = {5, 6, 5};
    /* Only BC1 has the palette of three colours and black, if the first endpoint is not greater. */
    const bool is_bc1 = format == MULTUM_FORMAT_BC1 || format == MULTUM_FORMAT_BC1A;
    const vint four_colors = ((vint)(endpoints & 0xFFFF) > (vint)(endpoints >> 16)) | -!is_bc1;
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const vuint first = widen(endpoints, shifts[c], bits[c]);
        const vuint second = widen(endpoints, 16 + shifts[c], bits[c]);
        const vuint sum = first + second;
        const vwords thirds = ((vwords)((sum + first) | (sum + second) << 16) + 1) / 3;
        const vint between = v_select_int(four_colors, (vint)((vuint)thirds | (vuint)thirds >> 8),
                                          (vint)((sum + 1) >> 1));
        palette[c] = first | second << 8 | (vuint)between << 16;
    }
    palette[3] = (vuint)(four_colors | -(format != MULTUM_FORMAT_BC1A)) | 0xFFFFFF;
}

/* A channel half's values are fifths or sevenths of whole numbers, so they are exact times this. */
#define RAMP_SCALE 35.0F

/* A channel half's palette of eight values, times RAMP_SCALE. */
MT_INLINE void make_ramp(vuint endpoints, bool is_signed, vfloat ramp[8]) {
    const int bias = is_signed ? 128 : 0;
    const float lowest = is_signed ? -127 : 0;
    const float highest = is_signed ? 127 : 255;
    const vfloat first = v_to_float((v_field(endpoints, 0, 8) ^ bias) - bias);
    const vfloat second = v_to_float((v_field(endpoints, 8, 8) ^ bias) - bias);
    const vint seven_steps = first > second;
    const vfloat start = v_max(first, v_splat(lowest));
    const vfloat end = v_max(second, v_splat(lowest));
    const vfloat step =
        (end - start) * v_select(seven_steps, v_splat(RAMP_SCALE / 7), v_splat(RAMP_SCALE / 5));
    ramp[0] = start * RAMP_SCALE;
    ramp[1] = end * RAMP_SCALE;
    MT_UNROLL for (int i = 1; i < 7; i++) ramp[i + 1] = ramp[0] + step * (float)i;
    ramp[6] = v_select(seven_steps, ramp[6], v_splat(RAMP_SCALE * lowest));
    ramp[7] = v_select(seven_steps, ramp[7], v_splat(RAMP_SCALE * highest));
}

/* Row y's four indices of a channel half, in the lowest 12 bits. */
MT_INLINE vuint ramp_indices(const vuint words[2], int y) {
    if (y == 0)
        return words[0] >> 16;
    if (y == 1)
        return words[0] >> 28 | words[1] << 4;
    return words[1] >> (12 * y - 16);
}

MT_INLINE void decode_channel(const vuint words[2], vuint rows[MT_BLOCK_SIDE]) {
    vfloat ramp[8];
    make_ramp(words[0], false, ramp);
    vuint tables[2] = {{0}};
    MT_UNROLL for (int i = 0; i < 8; i++) {
        tables[i / 4] |= (vuint)v_round(ramp[i] * (1 / RAMP_SCALE)) << i % 4 * 8;
    }
    MT_UNROLL for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        const vuint indices = mt_row_to_bytes(ramp_indices(words, y), 3);
        const vuint picks = indices & 3 * MT_EACH_BYTE;
        const vuint upper = (vuint)((vbytes)indices > 3);
        rows[y] =
            (v_pick_bytes(tables[0], picks) & ~upper) | (v_pick_bytes(tables[1], picks) & upper);
    }
}

/* Two words for each half of a block. */
MT_INLINE void load_halves(const mt_coded_row *row, size_t first, int halves, vuint words[4]) {
    vfloat loaded[4];
    v_load_records(row->blocks + first * 8 * halves, 2 * halves, loaded);
    MT_UNROLL for (int w = 0; w < 2 * halves; w++) words[w] = (vuint)loaded[w];
}

/* BC1, or with two halves BC2 or BC3. */
MT_INLINE void decode_colors(const mt_coded_row *row, size_t first, int halves) {
    vuint words[4], palette[4], alphas[MT_BLOCK_SIDE];
    load_halves(row, first, halves, words);
    const vuint *color = words + 2 * (halves - 1);
    make_palette(color[0], row->format, palette);
    if (halves == 2 && row->format == MULTUM_FORMAT_BC3) {
        decode_channel(words, alphas);
    } else if (halves == 2) {
        MT_UNROLL for (int y = 0; y < MT_BLOCK_SIDE; y++) {
            alphas[y] = (255 / 15) * mt_row_to_bytes(words[y / 2] >> y % 2 * 16, 4);
        }
    }
    MT_UNROLL for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        const vuint indices = mt_row_to_bytes(color[1] >> 8 * y, 2);
        vuint planes[4];
        MT_UNROLL for (int c = 0; c < 4; c++) {
            planes[c] = c == 3 && halves == 2 ? alphas[y] : v_pick_bytes(palette[c], indices);
        }
        mt_scatter_bytes(row, first, y, 4, planes);
    }
}

/* BC4 or BC5. */
MT_INLINE void decode_channels(const mt_coded_row *row, size_t first, int channels) {
    vuint words[4], rows[2][MT_BLOCK_SIDE];
    load_halves(row, first, channels, words);
    MT_UNROLL for (int c = 0; c < channels; c++) decode_channel(words + 2 * c, rows[c]);
    MT_UNROLL for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        mt_scatter_bytes(row, first, y, channels, (vuint[]){rows[0][y], rows[channels - 1][y]});
    }
}

/* Signed BC4 or BC5, to floats. */
MT_INLINE void decode_signed_channels(const mt_coded_row *row, size_t first, int channels) {
    vuint words[4];
    vfloat ramps[2][8];
    load_halves(row, first, channels, words);
    MT_UNROLL for (int c = 0; c < channels; c++) make_ramp(words[2 * c], true, ramps[c]);
    for (int y = 0; y < MT_BLOCK_SIDE; y++) {
        vfloat samples[2 * MT_BLOCK_SIDE];
        for (int k = 0; k < channels * MT_BLOCK_SIDE; k++) {
            const int x = k / channels;
            const int c = k % channels;
            const vuint index = ramp_indices(words + 2 * c, y) >> 3 * x & 7;
            vfloat value = ramps[c][0];
            MT_UNROLL for (unsigned i = 1; i < 8; i++) {
                value = v_select(index == i, ramps[c][i], value);
            }
            samples[k] = value / (RAMP_SCALE * 127);
        }
        mt_scatter_words(row, first, y, channels, samples);
    }
}

static void decode(const mt_coded_row *row) {
    for (size_t first = 0; first < row->count; first += MT_LANES) {
        switch (row->format) {
        case MULTUM_FORMAT_BC1:
        case MULTUM_FORMAT_BC1A: decode_colors(row, first, 1); break;
        case MULTUM_FORMAT_BC4: decode_channels(row, first, 1); break;
        case MULTUM_FORMAT_BC5: decode_channels(row, first, 2); break;
        case MULTUM_FORMAT_BC4_SNORM: decode_signed_channels(row, first, 1); break;
        case MULTUM_FORMAT_BC5_SNORM: decode_signed_channels(row, first, 2); break;
        default: decode_colors(row, first, 2);
        }
    }
}

const struct mt_s3tc_decode_kernels MT_PER_ISA(mt_s3tc_decode_kernels) = {decode};
