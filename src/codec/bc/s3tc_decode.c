/* BC1 to BC5. Mixtures are rounded once, to the nearest; GPUs differ by a step or two. */
#include "codec/bc/block.h"

#include <string.h>

typedef enum fourth_color { ALWAYS_MIXED, MAYBE_BLACK, MAYBE_CLEAR } fourth_color;

static uint8_t mix(int first, int second, int share, int parts) {
    return (uint8_t)((first * (parts - share) + second * share + parts / 2) / parts);
}

/* To 8 bits by repeating the top ones, as hardware does. */
static int widen(int word, int shift, int bits) {
    const int high = (word >> shift & ((1 << bits) - 1)) << (8 - bits);
    return high | high >> bits;
}

static void decode_color(const uint8_t *block, fourth_color fourth, uint8_t (*texels)[4]) {
    static const int shifts[3] = {11, 5, 0}, bits[3] = {5, 6, 5};
    uint16_t ends[2];
    uint32_t indices;
    memcpy(ends, block, sizeof ends), memcpy(&indices, block + sizeof ends, sizeof indices);
    const bool four = fourth == ALWAYS_MIXED || ends[0] > ends[1];
    uint8_t palette[4][4] = {
        {[3] = 255}, {[3] = 255}, {[3] = 255}, {[3] = four || fourth == MAYBE_BLACK ? 255 : 0}};
    _Pragma("GCC unroll 3") for (int c = 0; c < 3; c++) {
        const int first = widen(ends[0], shifts[c], bits[c]),
                  second = widen(ends[1], shifts[c], bits[c]);
        palette[0][c] = (uint8_t)first, palette[1][c] = (uint8_t)second;
        palette[2][c] = four ? mix(first, second, 1, 3) : mix(first, second, 1, 2);
        palette[3][c] = four ? mix(first, second, 2, 3) : 0;
    }
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        memcpy(texels[i], palette[indices >> 2 * i & 3], sizeof texels[i]);
}

/* One channel's eight values, in 35ths of a step so that they are exact. */
static void make_ramp(const uint8_t *block, bool is_signed, int ramp[8]) {
    int first = is_signed ? (block[0] ^ 128) - 128 : block[0],
        second = is_signed ? (block[1] ^ 128) - 128 : block[1];
    const bool eight = first > second;
    first += first == -128, second += second == -128;
    ramp[0] = 35 * first, ramp[1] = 35 * second;
    for (int i = 1; i < 7; i++)
        ramp[i + 1] =
            eight ? 5 * (first * (7 - i) + second * i) : 7 * (first * (5 - i) + second * i);
    if (!eight)
        ramp[6] = is_signed ? -35 * 127 : 0, ramp[7] = 35 * (is_signed ? 127 : 255);
}

static uint64_t ramp_indices(const uint8_t *block) {
    uint64_t word;
    memcpy(&word, block, sizeof word);
    return word >> 16;
}

static void decode_channel(const uint8_t *block, int step, uint8_t *samples) {
    int ramp[8];
    make_ramp(block, false, ramp);
    for (int i = 0; i < 8; i++)
        ramp[i] = (ramp[i] + 17) / 35;
    const uint64_t indices = ramp_indices(block);
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        samples[i * step] = (uint8_t)ramp[indices >> 3 * i & 7];
}

static void decode_signed_channel(const uint8_t *block, int step, float *samples) {
    int ramp[8];
    make_ramp(block, true, ramp);
    const uint64_t indices = ramp_indices(block);
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        samples[i * step] = (float)ramp[indices >> 3 * i & 7] / (35 * 127);
}

void mt_decode_bc1(const uint8_t *block, void *texels) {
    decode_color(block, MAYBE_BLACK, texels);
}

void mt_decode_bc1a(const uint8_t *block, void *texels) {
    decode_color(block, MAYBE_CLEAR, texels);
}

void mt_decode_bc2(const uint8_t *block, void *texels) {
    decode_color(block + 8, ALWAYS_MIXED, texels);
    for (int i = 0; i < MT_BLOCK_TEXELS; i++)
        ((uint8_t *)texels)[4 * i + 3] = (uint8_t)(17 * (block[i / 2] >> i % 2 * 4 & 15));
}

void mt_decode_bc3(const uint8_t *block, void *texels) {
    decode_color(block + 8, ALWAYS_MIXED, texels);
    decode_channel(block, 4, (uint8_t *)texels + 3);
}

void mt_decode_bc4(const uint8_t *block, void *texels) {
    decode_channel(block, 1, texels);
}

void mt_decode_bc4_snorm(const uint8_t *block, void *texels) {
    decode_signed_channel(block, 1, texels);
}

void mt_decode_bc5(const uint8_t *block, void *texels) {
    decode_channel(block, 2, texels);
    decode_channel(block + 8, 2, (uint8_t *)texels + 1);
}

void mt_decode_bc5_snorm(const uint8_t *block, void *texels) {
    decode_signed_channel(block, 2, texels);
    decode_signed_channel(block + 8, 2, (float *)texels + 1);
}
