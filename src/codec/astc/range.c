#include "codec/astc/range.h"

#include "codec/astc/range_table.h"

#include <stdbool.h>

/* The symbol of a level in the lower half of a range, or of its mirror image in the upper half. */
static mt_ise_symbol symbol_of(int range, int level, bool mirrored) {
    const mt_ise_form form = mt_astc_range_form(range);
    const int rank = mirrored ? mt_astc_range_levels(range) - 1 - level : level;
    if (form.radix == MT_ISE_BITS_ONLY)
        return (mt_ise_symbol)rank;
    if (form.bits == 0)
        return (mt_ise_symbol)(rank << 8);
    /* Beside a trit or quint, the lowest plain bit picks the half. */
    return (mt_ise_symbol)(level % form.radix << 8 | level / form.radix << 1 | mirrored);
}

/* Adds to a row of range_table.h what follows from it, and lists the range's symbols. */
static mt_astc_range complete_range(int range, mt_astc_range formula, int max_value,
                                    mt_ise_symbol *symbols) {
    const int last_level = (mt_astc_range_levels(range) - 1) / 2;
    formula.last_level = (float)last_level;
    for (int level = 0; level <= last_level; level++) {
        int value = (int)((float)level * formula.step + formula.start);
        if (value == (int)formula.exception)
            value++;
        symbols[value] = symbol_of(range, level, false);
        symbols[max_value - value] = symbol_of(range, level, true);
        if (value < 64)
            formula.last_below_64 = (float)value;
        else if (formula.first_from_64 == 0)
            formula.first_from_64 = (float)value;
        formula.last_below_128 = (float)value;
    }
    return formula;
}

void mt_astc_list_ranges(mt_astc_ranges *ranges) {
    for (int range = 0; range < MT_ASTC_WEIGHT_RANGES; range++)
        ranges->weights[range] = complete_range(range, mt_astc_weight_formulas[range],
                                                MT_ASTC_MAX_WEIGHT, ranges->weight_symbols[range]);
    for (int range = MT_ASTC_FIRST_ENDPOINT_RANGE; range < MT_ASTC_RANGES; range++)
        ranges->endpoints[range] =
            complete_range(range, mt_astc_endpoint_formulas[range], MT_ASTC_MAX_ENDPOINT,
                           ranges->endpoint_symbols[range]);
}
