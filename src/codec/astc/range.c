#include "codec/astc/range.h"

/* Levels are base * 2^bits. Steps and starts are fitted to the specification's values. */
static const struct form {
    uint8_t base, bits;
    float weight_step, weight_start, end_step, end_start;
} forms[MT_ASTC_RANGES] = {{1, 1, 64, 0.5F},
                           {3, 0, 32, 0.5F},
                           {1, 2, 21, 0.5F},
                           {5, 0, 16, 0.5F},
                           {3, 1, 12.5F, 0.25F, 51, 0.5F},
                           {1, 3, 9, 0.5F, 36.5F, 0.25F},
                           {5, 1, 7, 0.5F, 28.25F, 0.125F},
                           {3, 2, 5.75F, 0.125F, 23.2F, 0.1F},
                           {1, 4, 4.25F, 0.125F, 17, 0.5F},
                           {5, 2, 3.2857F, 0.071F, 13.4F, 0.5F},
                           {3, 3, 2.75F, 0.125F, 11, 0.5F},
                           {1, 5, 2, 0.5F, 8.25F, 0.125F},
                           {5, 3, .end_step = 6.5F, 0.25F},
                           {3, 4, .end_step = 5.4167F, 0.208F},
                           {1, 6, .end_step = 4.0625F, 0.031F},
                           {5, 4, .end_step = 3.2222F, 0.167F},
                           {3, 5, .end_step = 2.68565F, 0.13F},
                           {1, 7, .end_step = 2, 0.5F},
                           {5, 5, .end_step = 1.6F, 0.1F},
                           {3, 6, .end_step = 1.33333F, 0.167F},
                           {1, 8, .end_step = 1, 0.5F}};

int mt_astc_sequence_bits(int range, int count) {
    const int base = forms[range].base;
    return count * forms[range].bits + (base == 3   ? (8 * count + 4) / 5
                                        : base == 5 ? (7 * count + 2) / 3
                                                    : 0);
}

/* Beside a trit or quint, the lowest plain bit picks the mirrored half. */
static uint16_t symbol_of(struct form form, int k, int mirrored) {
    const int level = mirrored ? (form.base << form.bits) - 1 - k : k;
    return (uint16_t)(form.base == 1   ? level
                      : form.bits == 0 ? level << 8
                                       : k % form.base << 8 | k / form.base << 1 | mirrored);
}

static mt_astc_scale list_values(int range, float step, float start, int top, uint16_t *symbols) {
    const int last = (mt_astc_levels(range) - 1) / 2;
    mt_astc_scale scale = {step, start, (float)last, mt_astc_levels(range) == 96 ? 69 : -1};
    for (int k = 0; k <= last; k++) {
        int value = (int)((float)k * step + start);
        value += value == (int)scale.stray;
        symbols[value] = symbol_of(forms[range], k, 0);
        symbols[top - value] = symbol_of(forms[range], k, 1);
        if (value < 64)
            scale.below_64 = (float)value;
        else if (scale.from_64 == 0)
            scale.from_64 = (float)value;
        scale.below_128 = (float)value;
    }
    return scale;
}

static int trit_of(int bits) {
    return bits == 3 ? 2 : bits;
}

static int unpack_trits(int t) {
    const int both_twos = (t >> 2 & 7) == 7, c = both_twos ? (t >> 5) << 2 | (t & 3) : t & 31;
    const int upper = both_twos           ? 8
                      : (t >> 5 & 3) == 3 ? 6 + (t >> 7)
                                          : 3 * (t >> 7) + (t >> 5 & 3);
    const int lower = (c & 3) == 3        ? 18 + 3 * (c >> 4) + trit_of(c >> 2 & 3)
                      : (c >> 2 & 3) == 3 ? 24 + (c & 3)
                                          : 9 * (c >> 4) + 3 * (c >> 2 & 3) + (c & 3);
    return 27 * upper + lower;
}

static int unpack_quints(int q) {
    const int escaped = (q & 6) == 6;
    if (escaped && q >> 5 == 0)
        return 25 * (q & 1 ? 4 : q >> 3) + 24;
    const int c = escaped ? (q & 25) | (~q >> 5 & 3) << 1 : q & 31;
    return 25 * (escaped ? 4 : q >> 5) + ((c & 7) == 5 ? 20 + (c >> 3) : 5 * (c >> 3) + (c & 7));
}

void mt_astc_list_ranges(mt_astc_ranges *ranges) {
    for (int r = 0; r < MT_ASTC_WEIGHT_RANGES; r++)
        ranges->weights[r] = list_values(r, forms[r].weight_step, forms[r].weight_start, 64,
                                         ranges->weight_symbols[r]);
    for (int r = MT_ASTC_FIRST_END_RANGE; r < MT_ASTC_RANGES; r++)
        ranges->ends[r] =
            list_values(r, forms[r].end_step, forms[r].end_start, 255, ranges->end_symbols[r]);
    /* The lowest code wins, so that a group which is cut short loses only zeros. */
    for (int code = 255; code >= 0; code--)
        ranges->trits[unpack_trits(code)] = (uint8_t)code;
    for (int code = 127; code >= 0; code--)
        ranges->quints[unpack_quints(code)] = (uint8_t)code;
}

/* Each symbol's plain bits are followed by the next few bits of its group's code. */
static inline void put_groups(const uint16_t *symbols, int count, int plain_bits, int base,
                              const uint8_t *codes, mt_astc_bits *bits) {
    static const uint8_t trit_shares[] = {2, 2, 1, 2, 1}, quint_shares[] = {3, 2, 2};
    const uint8_t *shares = base == 3 ? trit_shares : quint_shares;
    const int size = base == 3 ? 5 : 3;
    for (int first = 0; first < count; first += size) {
        int digits = 0, used = 0;
        uint64_t group = 0;
        for (int i = size - 1; i >= 0; i--)
            digits = digits * base + (symbols[first + i] >> 8);
        uint64_t code = codes[digits];
        for (int i = 0; i < size; i++) {
            group |= ((symbols[first + i] & 255U) | (code & ((1U << shares[i]) - 1)) << plain_bits)
                     << used;
            code >>= shares[i], used += plain_bits + shares[i];
        }
        mt_astc_put(bits, group, used);
    }
}

void mt_astc_put_sequence(const mt_astc_ranges *ranges, int range, const uint16_t *symbols,
                          int count, mt_astc_bits *bits) {
    const struct form form = forms[range];
    if (form.base == 3)
        put_groups(symbols, count, form.bits, 3, ranges->trits, bits);
    else if (form.base == 5)
        put_groups(symbols, count, form.bits, 5, ranges->quints, bits);
    else
        for (int i = 0; i < count; i++)
            mt_astc_put(bits, symbols[i], form.bits);
}
