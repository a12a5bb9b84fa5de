/* The specification says only how to decode a group of trits or quints. We run that on every code
 * and invert the result. */
#include "codec/astc/ise.h"

int mt_ise_length(mt_ise_form form, int count) {
    const int plain = count * form.bits;
    switch (form.radix) {
    case MT_ISE_TRIT: return plain + (8 * count + 4) / 5;
    case MT_ISE_QUINT: return plain + (7 * count + 2) / 3;
    default: return plain;
    }
}

/* value[high:low], in the specification's notation. */
static int field(int value, int high, int low) {
    return value >> low & ((2 << (high - low)) - 1);
}

/* The first three trits of a group, from the five bits that the specification calls C. */
static int decode_low_trits(int c) {
    if (field(c, 1, 0) == 3) {
        const int first = field(c, 3, 3) ? 2 : field(c, 2, 2);
        return 9 * 2 + 3 * field(c, 4, 4) + first;
    }
    if (field(c, 3, 2) == 3)
        return 9 * 2 + 3 * 2 + field(c, 1, 0);
    return 9 * field(c, 4, 4) + 3 * field(c, 3, 2) + field(c, 1, 0);
}

/* The five trits of an 8-bit code, as a number in base 3. */
static int decode_trits(int code) {
    if (field(code, 4, 2) == 7)
        return 81 * 2 + 27 * 2 + decode_low_trits(field(code, 7, 5) << 2 | field(code, 1, 0));
    const int low = decode_low_trits(field(code, 4, 0));
    if (field(code, 6, 5) == 3)
        return 81 * 2 + 27 * field(code, 7, 7) + low;
    return 81 * field(code, 7, 7) + 27 * field(code, 6, 5) + low;
}

/* The first two quints of a group, from the five bits that the specification calls C. */
static int decode_low_quints(int c) {
    if (field(c, 2, 0) == 5)
        return 5 * 4 + field(c, 4, 3);
    return 5 * field(c, 4, 3) + field(c, 2, 0);
}

/* The three quints of a 7-bit code, as a number in base 5. */
static int decode_quints(int code) {
    if (field(code, 2, 1) != 3)
        return 25 * field(code, 6, 5) + decode_low_quints(field(code, 4, 0));
    if (field(code, 6, 5) == 0) {
        const int last = field(code, 0, 0) ? 4 : field(code, 4, 3);
        return 25 * last + 5 * 4 + 4;
    }
    const int c = field(code, 4, 3) << 3 | (3 - field(code, 6, 5)) << 1 | field(code, 0, 0);
    return 25 * 4 + decode_low_quints(c);
}

void mt_ise_list_codes(mt_ise_codes *codes) {
    /* Where codes decode alike the lowest wins, so a group that is cut short loses only zeros. */
    for (int code = 255; code >= 0; code--)
        codes->trits[decode_trits(code)] = (uint8_t)code;
    for (int code = 127; code >= 0; code--)
        codes->quints[decode_quints(code)] = (uint8_t)code;
}

/* Each symbol's plain bits are followed by the next few bits of its group's code. */
static inline void write_groups(const mt_ise_symbol *symbols, int count, int plain_bits, int radix,
                                const uint8_t *codes, mt_bit_writer *writer) {
    static const uint8_t trit_code_bits[] = {2, 2, 1, 2, 1};
    static const uint8_t quint_code_bits[] = {3, 2, 2};
    const uint8_t *code_bits = radix == MT_ISE_TRIT ? trit_code_bits : quint_code_bits;
    const int group_size = radix == MT_ISE_TRIT ? 5 : 3;
    for (int first = 0; first < count; first += group_size) {
        int digits = 0;
        for (int i = group_size - 1; i >= 0; i--)
            digits = digits * radix + (symbols[first + i] >> 8);
        uint64_t code = codes[digits];
        uint64_t group = 0;
        int length = 0;
        for (int i = 0; i < group_size; i++) {
            const uint64_t code_piece = code & ((1U << code_bits[i]) - 1);
            group |= ((symbols[first + i] & 255U) | code_piece << plain_bits) << length;
            code >>= code_bits[i];
            length += plain_bits + code_bits[i];
        }
        mt_write_bits(writer, group, length);
    }
}

void mt_ise_write(const mt_ise_codes *codes, mt_ise_form form, const mt_ise_symbol *symbols,
                  int count, mt_bit_writer *writer) {
    if (form.radix == MT_ISE_TRIT) {
        write_groups(symbols, count, form.bits, MT_ISE_TRIT, codes->trits, writer);
    } else if (form.radix == MT_ISE_QUINT) {
        write_groups(symbols, count, form.bits, MT_ISE_QUINT, codes->quints, writer);
    } else {
        for (int i = 0; i < count; i++)
            mt_write_bits(writer, symbols[i], form.bits);
    }
}
