/* ASTC's quantisation ranges: the sets of values that a weight or an endpoint can decode to.
 *
 * The specification unquantises by shuffling bits, which vector code could only follow with a table
 * lookup. But each range is symmetric about its middle, and its lower half lies so near a straight
 * line that floor(level * step + start) gives it exactly. quantiser.h rounds with that formula,
 * and range_table.h has the steps and starts. Khronos Data Format Specification 1.4, "Endpoint
 * Unquantization" and "Weight Unquantization". */
#ifndef MT_CODEC_ASTC_RANGE_H
#define MT_CODEC_ASTC_RANGE_H

#include "codec/astc/ise.h"

/* Ranges are numbered from 0, which has 2 levels, to 20, which has 256. */
enum {
    MT_ASTC_RANGES = 21,
    MT_ASTC_WEIGHT_RANGES = 12,       /* weights have at most 32 levels */
    MT_ASTC_FIRST_ENDPOINT_RANGE = 4, /* and endpoints at least 6 */
    MT_ASTC_MAX_WEIGHT = 64,          /* as it decodes: all of the second endpoint */
    MT_ASTC_MAX_ENDPOINT = 255
};

static inline mt_ise_form mt_astc_range_form(int range) {
    static const mt_ise_form forms[MT_ASTC_RANGES] = {
        {1, 1}, {3, 0}, {1, 2}, {5, 0}, {3, 1}, {1, 3}, {5, 1}, {3, 2}, {1, 4}, {5, 2}, {3, 3},
        {1, 5}, {5, 3}, {3, 4}, {1, 6}, {5, 4}, {3, 5}, {1, 7}, {5, 5}, {3, 6}, {1, 8}};
    return forms[range];
}

static inline int mt_astc_range_levels(int range) {
    const mt_ise_form form = mt_astc_range_form(range);
    return form.radix << form.bits;
}

/* The formula for the lower half of one range. */
typedef struct mt_astc_range {
    float step, start;
    float exception;  /* the one result of the formula that is 1 too low, or -1 */
    float last_level; /* of the lower half, counted from 0 */
    /* The values next to 64 and 128, which bound the cases of a stored endpoint offset. */
    float last_below_64, first_from_64, last_below_128;
} mt_astc_range;

typedef struct mt_astc_ranges {
    mt_astc_range weights[MT_ASTC_WEIGHT_RANGES];
    mt_astc_range endpoints[MT_ASTC_RANGES];
    /* By range and decoded value. Values that a range does not have are left unset. */
    mt_ise_symbol weight_symbols[MT_ASTC_WEIGHT_RANGES][MT_ASTC_MAX_WEIGHT + 1];
    mt_ise_symbol endpoint_symbols[MT_ASTC_RANGES][MT_ASTC_MAX_ENDPOINT + 1];
} mt_astc_ranges;

void mt_astc_list_ranges(mt_astc_ranges *ranges);

#endif
