/* Lists the choices of tables.h by trying each and keeping the legal ones. Khronos Data Format
 * Specification 1.4, "Block Mode" and "Color Endpoint Mode". */
#include "codec/astc/tables.h"

#include "base/maths.h"

#include <string.h>

/* The block mode field, or 0 if there is none for this grid. The weight range is split into a
 * precision bit P and three bits R, and the grid's sides are given by two small numbers A and B:
 *
 *     10  9  8  7  6  5  4  3  2  1  0    width  height
 *      D  P  B  B  A  A R0  0  0 R2 R1    B + 4  A + 2
 *      D  P  B  B  A  A R0  0  1 R2 R1    B + 8  A + 2
 *      D  P  B  B  A  A R0  1  0 R2 R1    A + 2  B + 8
 *      D  P  0  B  A  A R0  1  1 R2 R1    A + 2  B + 6
 *      D  P  1  B  A  A R0  1  1 R2 R1    B + 2  A + 2
 *      D  P  0  0  A  A R0 R2 R1  0  0    12     A + 2
 *      D  P  0  1  A  A R0 R2 R1  0  0    A + 2  12
 *      D  P  1  1  0  0 R0 R2 R1  0  0    6      10
 *      D  P  1  1  0  1 R0 R2 R1  0  0    10     6
 *      B  B  1  0  A  A R0 R2 R1  0  0    A + 6  B + 6
 */
static int block_mode_code(int width, int height, int range, bool dual_plane) {
    const int range_bits = range % 6 + 2;
    const int flags = dual_plane << 10 | range / 6 << 9;
    const int first_rows = flags | (range_bits & 1) << 4 | range_bits >> 1;
    const int last_rows = flags | (range_bits & 1) << 4 | (range_bits >> 1) << 2;
    if (height <= 5 && width >= 4 && width <= 7)
        return first_rows | (width - 4) << 7 | (height - 2) << 5;
    if (height <= 5 && width >= 8 && width <= 11)
        return first_rows | (width - 8) << 7 | (height - 2) << 5 | 1 << 2;
    if (width <= 5 && height >= 8 && height <= 11)
        return first_rows | (height - 8) << 7 | (width - 2) << 5 | 2 << 2;
    if (width <= 5 && height >= 6 && height <= 7)
        return first_rows | (height - 6) << 7 | (width - 2) << 5 | 3 << 2;
    if (width <= 3 && height <= 5)
        return first_rows | 1 << 8 | (width - 2) << 7 | (height - 2) << 5 | 3 << 2;
    if (width == 12 && height <= 5)
        return last_rows | (height - 2) << 5;
    if (height == 12 && width <= 5)
        return last_rows | 1 << 7 | (width - 2) << 5;
    if (width == 6 && height == 10)
        return last_rows | 3 << 7;
    if (width == 10 && height == 6)
        return last_rows | 3 << 7 | 1 << 5;
    if (width <= 9 && height <= 9 && !flags)
        return last_rows | (height - 6) << 9 | 2 << 7 | (width - 6) << 5;
    return 0;
}

/* Adds the block modes that have a grid of this size, and the grid if there are any. */
static void add_grid(mt_astc_tables *tables, int width, int height) {
    bool has_modes = false;
    for (int dual_plane = 0; dual_plane < 2; dual_plane++) {
        const int weight_count = (1 + dual_plane) * width * height;
        if (weight_count > MT_ASTC_MAX_WEIGHTS)
            break;
        for (int range = 0; range < MT_ASTC_WEIGHT_RANGES; range++) {
            const int bits = mt_ise_length(mt_astc_range_form(range), weight_count);
            const int code = block_mode_code(width, height, range, dual_plane);
            if (!code || bits < MT_ASTC_MIN_WEIGHT_BITS || bits > MT_ASTC_MAX_WEIGHT_BITS)
                continue;
            tables->block_modes[dual_plane][tables->block_mode_counts[dual_plane]++] =
                (mt_astc_block_mode){.code = (uint16_t)code,
                                     .grid = (uint8_t)tables->grid_count,
                                     .range = (uint8_t)range,
                                     .weight_bits = (uint8_t)bits};
            has_modes = true;
        }
    }
    if (has_modes)
        mt_astc_make_grid(tables->width, tables->height, width, height,
                          &tables->grids[tables->grid_count++]);
}

static void list_grids_and_block_modes(mt_astc_tables *tables) {
    for (int width = 2; width <= tables->width; width++)
        mt_astc_factor_infill(tables->width, width, &tables->infill_across[width]);
    for (int height = 2; height <= tables->height; height++)
        mt_astc_factor_infill(tables->height, height, &tables->infill_down[height]);
    tables->grid_count = 0;
    memset(tables->block_mode_counts, 0, sizeof tables->block_mode_counts);
    for (int width = 2; width <= tables->width; width++)
        for (int height = 2; height <= tables->height; height++)
            add_grid(tables, width, height);
}

/* The specification lets the partitions' formats differ in length by one pair of values. To save
 * time, we also leave out the sets that have more than two different formats. */
static void list_format_sets(mt_astc_tables *tables, int partition_count) {
    _Static_assert(MT_ASTC_MAX_PARTITIONS == 3 && MT_ASTC_FORMATS == 6,
                   "check that MT_ASTC_MAX_FORMAT_SETS still holds them all");
    int combinations = 1;
    for (int p = 0; p < partition_count; p++)
        combinations *= MT_ASTC_FORMATS;
    int count = 0;
    for (int combination = 0; combination < combinations; combination++) {
        mt_astc_format_set set = {0};
        int fewest_pairs = MT_ASTC_MAX_PAIRS;
        int most_pairs = 0;
        unsigned formats_used = 0;
        for (int p = 0, digits = combination; p < partition_count; p++, digits /= MT_ASTC_FORMATS) {
            const int format = digits % MT_ASTC_FORMATS;
            const int pairs = mt_astc_format_pairs(format);
            set.formats[p] = (uint8_t)format;
            set.pairs += pairs;
            fewest_pairs = mt_min(fewest_pairs, pairs);
            most_pairs = mt_max(most_pairs, pairs);
            formats_used |= 1U << format;
        }
        const int different = __builtin_popcount(formats_used);
        set.mixed = different > 1;
        if (most_pairs - fewest_pairs <= 1 && set.pairs <= MT_ASTC_MAX_PAIRS && different <= 2)
            tables->format_sets[partition_count - 1][count++] = set;
    }
    tables->format_set_counts[partition_count - 1] = count;
}

static void list_endpoint_ranges(mt_astc_tables *tables) {
    memset(tables->endpoint_ranges, 0, sizeof tables->endpoint_ranges);
    for (int pairs = 1; pairs <= MT_ASTC_MAX_PAIRS; pairs++) {
        for (int range = MT_ASTC_FIRST_ENDPOINT_RANGE; range < MT_ASTC_RANGES; range++) {
            const int bits = mt_ise_length(mt_astc_range_form(range), 2 * pairs);
            tables->endpoint_bits[pairs][range] = (uint8_t)bits;
            if (bits < MT_ASTC_BLOCK_BITS)
                memset(&tables->endpoint_ranges[pairs][bits], range,
                       (size_t)(MT_ASTC_BLOCK_BITS - bits));
        }
    }
}

void mt_astc_make_tables(multum_cpu cpu, int width, int height, mt_astc_tables *tables) {
    tables->width = width;
    tables->height = height;
    tables->texels = width * height;
    mt_astc_list_ranges(&tables->ranges);
    mt_ise_list_codes(&tables->ise_codes);
    list_grids_and_block_modes(tables);
    list_endpoint_ranges(tables);
    for (int partition_count = 1; partition_count <= MT_ASTC_MAX_PARTITIONS; partition_count++) {
        list_format_sets(tables, partition_count);
        if (partition_count > 1)
            MT_KERNELS(mt_astc_pattern_kernels, cpu)->list(tables, partition_count);
    }
}
