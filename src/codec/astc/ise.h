/* Integer sequence encoding (ISE), which stores both the weights and the endpoints of a block.
 *
 * A range of 2^n, 3 * 2^n or 5 * 2^n levels stores each value as n plain bits and, in the last two
 * cases, a trit or a quint: a digit in base 3 or 5. Five trits share a code of 8 bits, and three
 * quints one of 7. Khronos Data Format Specification 1.4, "Integer Sequence Encoding". */
#ifndef MT_CODEC_ASTC_ISE_H
#define MT_CODEC_ASTC_ISE_H

#include <stdint.h>

enum { MT_ISE_BITS_ONLY = 1, MT_ISE_TRIT = 3, MT_ISE_QUINT = 5 };

/* How one value is stored. It has radix * 2^bits levels. */
typedef struct mt_ise_form {
    uint8_t radix; /* MT_ISE_BITS_ONLY, MT_ISE_TRIT or MT_ISE_QUINT */
    uint8_t bits;
} mt_ise_form;

/* One value as it is stored: the trit or quint in the high byte, the plain bits in the low one. */
typedef uint16_t mt_ise_symbol;

/* The code of each group of digits, indexed by the digits as a number with the first one lowest. */
typedef struct mt_ise_codes {
    uint8_t trits[3 * 3 * 3 * 3 * 3];
    uint8_t quints[5 * 5 * 5];
} mt_ise_codes;

void mt_ise_list_codes(mt_ise_codes *codes);

/* The length of a sequence of `count` values, in bits. */
int mt_ise_length(mt_ise_form form, int count);

/* The 128 bits of a block, written from the lowest up. Start it zeroed. */
typedef struct mt_bit_writer {
    uint64_t
        words[3]; /* the third takes the zeros that a last, partial group writes past the end */
    int position;
} mt_bit_writer;

static inline void mt_write_bits(mt_bit_writer *writer, uint64_t value, int count) {
    const int word = writer->position / 64;
    const int shift = writer->position % 64;
    writer->words[word] |= value << shift;
    writer->words[word + 1] |= value >> 1 >> (63 - shift); /* a shift by 64 is undefined */
    writer->position += count;
}

/* Groups are written whole, so this many zero symbols must follow a sequence. */
enum { MT_ISE_PADDING = 4 };

void mt_ise_write(const mt_ise_codes *codes, mt_ise_form form, const mt_ise_symbol *symbols,
                  int count, mt_bit_writer *writer);

#endif
