/* Lists the partition patterns of a block size.
 *
 * A pattern is generated from a 10-bit seed: its hash gives each partition a sawtooth ramp across
 * the block, and a texel belongs to the partition whose ramp is highest there. Each lane runs one
 * seed. We drop the patterns that leave a partition empty or repeat an earlier one and, in large
 * blocks, the finely striped ones. Khronos Data Format Specification 1.4, "Partition Pattern
 * Generation". */
#include "base/vector.h"
#include "codec/astc/tables.h"

/* One pattern in each lane. */
typedef struct patterns {
    vuint masks[MT_ASTC_MAX_PARTITIONS][MT_ASTC_MASK_WORDS];
    vint sizes[MT_ASTC_MAX_PARTITIONS];
    vint border_length; /* the pairs of neighbouring texels that are in different partitions */
} patterns;

/* A partition's ramp is (start + x * step_x + y * step_y) mod 64. */
typedef struct ramp {
    vint start, step_x, step_y;
} ramp;

/* The specification's function of this name. */
static vuint hash52(vuint value) {
    value ^= value >> 15;
    value -= value << 17;
    value += value << 7;
    value += value << 4;
    value ^= value >> 5;
    value += value << 16;
    value ^= value >> 7;
    value ^= value >> 3;
    value ^= value << 6;
    return value ^ value >> 17;
}

static void make_ramps(int texel_count, int partition_count, vint seeds, ramp *ramps) {
    const vuint random = hash52((vuint)seeds + (unsigned)(partition_count - 1) * MT_ASTC_SEEDS);
    const vint shift_by_count = v_splat_int(partition_count == 3 ? 6 : 5);
    const vint shift_by_seed = 5 - (seeds >> 1 & 1);
    const vint odd_seed = (seeds & 1) != 0;
    const vint shift_x = v_select_int(odd_seed, shift_by_seed, shift_by_count);
    const vint shift_y = v_select_int(odd_seed, shift_by_count, shift_by_seed);
    const int small_block = texel_count < 31; /* has its coordinates doubled */
    for (int p = 0; p < partition_count; p++) {
        const vint x = (vint)(random >> 8 * p & 15);
        const vint y = (vint)(random >> (8 * p + 4) & 15);
        ramps[p].start = (vint)(random >> (14 - 4 * p) & 63);
        ramps[p].step_x = x * x >> shift_x << small_block;
        ramps[p].step_y = y * y >> shift_y << small_block;
    }
}

static void generate_patterns(const mt_astc_tables *tables, int partition_count, vint seeds,
                              patterns *out) {
    _Static_assert(MT_ASTC_MAX_PARTITIONS == 3, "this compares three ramps");
    ramp ramps[MT_ASTC_MAX_PARTITIONS] = {0}; /* one that stays 0 never wins */
    make_ramps(tables->texels, partition_count, seeds, ramps);
    vint labels[MT_ASTC_SIDE]; /* a different number for each partition, for the last row's worth */
    *out = (patterns){0};
    for (int y = 0, i = 0; y < tables->height; y++) {
        vint heights[MT_ASTC_MAX_PARTITIONS];
        MT_UNROLL for (int p = 0; p < MT_ASTC_MAX_PARTITIONS; p++) {
            heights[p] = ramps[p].start;
            ramps[p].start = (ramps[p].start + ramps[p].step_y) & 63;
        }
        for (int x = 0; x < tables->width; x++, i++) {
            const vint in_first = (heights[0] >= heights[1]) & (heights[0] >= heights[2]);
            const vint in_third = ~in_first & (heights[1] < heights[2]);
            const vint members[] = {in_first, ~(in_first | in_third), in_third};
            /* A true comparison is -1, so subtracting it counts. */
            MT_UNROLL for (int p = 0; p < MT_ASTC_MAX_PARTITIONS; p++) {
                out->masks[p][i / 32] |= (vuint)members[p] & 1U << i % 32;
                out->sizes[p] -= members[p];
                heights[p] = (heights[p] + ramps[p].step_x) & 63;
            }
            const vint label = in_first - in_third;
            if (x > 0)
                out->border_length -= label != labels[x - 1];
            if (y > 0)
                out->border_length -= label != labels[x];
            labels[x] = label;
        }
    }
}

/* Copies one lane's pattern out. Returns a hash that does not depend on how the partitions are
 * numbered, or 0 if one of them is empty. */
static uint64_t extract_pattern(const patterns *all, int lane, int partition_count, int word_count,
                                mt_astc_pattern *pattern) {
    uint64_t sum = 0;
    for (int p = 0; p < partition_count; p++) {
        if (!all->sizes[p][lane])
            return 0;
        uint64_t hash = 0;
        for (int word = 0; word < word_count; word++) {
            hash = (hash + all->masks[p][word][lane]) * 0x9E3779B97F4A7C15;
            hash ^= hash >> 29;
            if (p > 0)
                pattern->masks[p - 1][word] = all->masks[p][word][lane];
        }
        pattern->inverse_sizes[p] = 1 / (float)all->sizes[p][lane];
        sum += hash;
    }
    return sum | 1;
}

enum { HASH_SLOTS = 2 * MT_ASTC_SEEDS };

/* Adds a hash that is not 0 to a set. Returns whether it is new. */
static bool add_hash(uint64_t set[HASH_SLOTS], uint64_t hash) {
    size_t slot = (hash >> 40) % HASH_SLOTS;
    while (set[slot] && set[slot] != hash)
        slot = (slot + 1) % HASH_SLOTS;
    const bool is_new = !set[slot];
    set[slot] = hash;
    return is_new;
}

/* In a large block, the many finely striped patterns cost most of the search and gain little. So a
 * pattern is left out if more pairs of neighbouring texels than this lie in different partitions.
 * The factors are empirical. */
static int longest_border(const mt_astc_tables *tables, int partition_count) {
    const int scale = (tables->width + tables->height) * (partition_count + 1);
    if (tables->texels <= 6 * 6)
        return scale * 4 / 3;
    if (tables->texels <= 8 * 8)
        return scale * 5 / 12;
    return scale / 3;
}

static void list_patterns(mt_astc_tables *tables, int partition_count) {
    const int longest = longest_border(tables, partition_count);
    const int word_count = (tables->texels + 31) / 32;
    uint64_t seen[HASH_SLOTS] = {0};
    int count = 0;
    for (int first = 0; first < MT_ASTC_SEEDS; first += MT_LANES) {
        patterns all;
        generate_patterns(tables, partition_count, v_lane_numbers() + first, &all);
        for (unsigned kept = v_mask_bits(all.border_length <= longest); kept; kept &= kept - 1) {
            const int lane = __builtin_ctz(kept);
            mt_astc_pattern pattern = {.seed = (uint16_t)(first + lane)};
            const uint64_t hash =
                extract_pattern(&all, lane, partition_count, word_count, &pattern);
            if (hash && add_hash(seen, hash))
                tables->patterns[partition_count - 2][count++] = pattern;
        }
    }
    tables->pattern_counts[partition_count - 2] = count;
}

const struct mt_astc_pattern_kernels MT_PER_ISA(mt_astc_pattern_kernels) = {.list = list_patterns};
