/* ASTC's quantisation ranges, and the integer sequences that store them.
 * Khronos Data Format Specification 1.4, "Integer Sequence Encoding" and "Unquantization". */
#ifndef MT_CODEC_ASTC_RANGE_H
#define MT_CODEC_ASTC_RANGE_H

#include <stdint.h>

/* Ranges are numbered from 2 levels up to 256. */
enum { MT_ASTC_RANGES = 21, MT_ASTC_WEIGHT_RANGES = 12, MT_ASTC_FIRST_END_RANGE = 4 };

/* A range's lower half decodes to floor(k * step + start) for k up to `last`, and its upper half
 * is the mirror image. That saves vector code a table lookup. */
typedef struct mt_astc_scale {
    float step, start, last;
    float stray;             /* the one value that the formula puts 1 too low, or -1 */
    float below_64, from_64; /* of an end: the values nearest 64, on either side */
    float below_128;
} mt_astc_scale;

typedef struct mt_astc_ranges {
    mt_astc_scale weights[MT_ASTC_WEIGHT_RANGES], ends[MT_ASTC_RANGES];
    /* By decoded value: the trit or quint in the high byte, and the plain bits in the low one. */
    uint16_t weight_symbols[MT_ASTC_WEIGHT_RANGES][65], end_symbols[MT_ASTC_RANGES][256];
    uint8_t trits[243], quints[125]; /* by digits, the first one lowest */
} mt_astc_ranges;

void mt_astc_list_ranges(mt_astc_ranges *ranges);

static inline int mt_astc_levels(int range) {
    static const uint16_t levels[MT_ASTC_RANGES] = {2,  3,  4,  5,  6,  8,  10,  12,  16,  20, 24,
                                                    32, 40, 48, 64, 80, 96, 128, 160, 192, 256};
    return levels[range];
}

int mt_astc_sequence_bits(int range, int count);

typedef struct mt_astc_bits {
    uint64_t words[3]; /* the third takes what a sequence's last group leaves over: zeros */
    int used;
} mt_astc_bits;

static inline void mt_astc_put(mt_astc_bits *bits, uint64_t value, int count) {
    bits->words[bits->used / 64] |= value << bits->used % 64;
    bits->words[bits->used / 64 + 1] |= value >> 1 >> (63 - bits->used % 64);
    bits->used += count;
}

/* `symbols` is followed by four zeros. */
void mt_astc_put_sequence(const mt_astc_ranges *ranges, int range, const uint16_t *symbols,
                          int count, mt_astc_bits *bits);

#endif
