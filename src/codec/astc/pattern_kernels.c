/* The partition patterns of a block size, without those that repeat another or leave a part empty.
 * One seed per lane. Khronos Data Format Specification 1.4, "Partition Pattern Generation". */
#include "base/vector.h"
#include "codec/astc/tables.h"

typedef struct patterns {
    vuint masks[MT_ASTC_PARTS][MT_ASTC_MASK_WORDS];
    vint sizes[MT_ASTC_PARTS], borders; /* the second is the length of those between the parts */
} patterns;

static vuint scramble(vuint p) {
    p ^= p >> 15, p -= p << 17, p += p << 7, p += p << 4, p ^= p >> 5;
    p += p << 16, p ^= p >> 7, p ^= p >> 3, p ^= p << 6;
    return p ^ p >> 17;
}

/* Each part has a sawtooth ramp, and a texel belongs to the highest. */
static void assign_texels(const mt_astc_tables *tables, int parts, vint seeds, patterns *out) {
    const vuint random = scramble((vuint)seeds + (unsigned)(parts - 1) * MT_ASTC_SEEDS);
    const vint by_count = v_splat_int(parts == 3 ? 6 : 5), by_seed = 5 - (seeds >> 1 & 1),
               odd = (seeds & 1) != 0;
    const int zoom = tables->texels < 31;
    vint starts[MT_ASTC_PARTS] = {{0}}, across[MT_ASTC_PARTS] = {{0}}, down[MT_ASTC_PARTS] = {{0}},
         owners[MT_ASTC_SIDE];
    for (int p = 0; p < parts; p++) {
        const vint x = (vint)(random >> 8 * p & 15), y = (vint)(random >> (8 * p + 4) & 15);
        across[p] = x * x >> v_select_int(odd, by_seed, by_count) << zoom;
        down[p] = y * y >> v_select_int(odd, by_count, by_seed) << zoom;
        starts[p] = (vint)(random >> (14 - 4 * p) & 63);
    }
    *out = (patterns){0};
    for (int y = 0, i = 0; y < tables->height; y++) {
        vint a = starts[0], b = starts[1], c = starts[2];
        for (int x = 0; x < tables->width;
             x++, i++, a += across[0], b += across[1], c += across[2]) {
            const vint first = ((a & 63) >= (b & 63)) & ((a & 63) >= (c & 63)),
                       third = ~first & ((b & 63) < (c & 63));
            const vint members[MT_ASTC_PARTS] = {first, ~(first | third), third},
                       owner = first - third;
            MT_UNROLL for (int p = 0; p < MT_ASTC_PARTS; p++) out->masks[p][i / 32] |=
                (vuint)members[p] & 1U << i % 32,
                out->sizes[p] -= members[p];
            if (x > 0)
                out->borders -= owner != owners[x - 1];
            if (y > 0)
                out->borders -= owner != owners[x];
            owners[x] = owner;
        }
        MT_UNROLL for (int p = 0; p < MT_ASTC_PARTS; p++) starts[p] += down[p];
    }
}

/* The same for any numbering of the same parts, or 0 if one is empty. */
static uint64_t describe(const patterns *all, int lane, int parts, int words,
                         mt_astc_pattern *pattern) {
    uint64_t sum = 0;
    for (int p = 0; p < parts; p++) {
        if (!all->sizes[p][lane])
            return 0;
        uint64_t hash = 0;
        for (int word = 0; word < words; word++) {
            hash = (hash + all->masks[p][word][lane]) * 0x9E3779B97F4A7C15, hash ^= hash >> 29;
            if (p)
                pattern->masks[p - 1][word] = all->masks[p][word][lane];
        }
        pattern->inverse_sizes[p] = 1 / (float)all->sizes[p][lane], sum += hash;
    }
    return sum | 1;
}

static void list_patterns(mt_astc_tables *tables, int parts) {
    enum { SLOTS = 2 * MT_ASTC_SEEDS };
    uint64_t seen[SLOTS] = {0};
    /* In a large block, the many finely striped patterns cost most of the search and gain little.
     */
    const int longest = (tables->width + tables->height) * (parts + 1) *
                        (tables->texels <= 36   ? 16
                         : tables->texels <= 64 ? 5
                                                : 4) /
                        12;
    int count = 0;
    for (int first = 0; first < MT_ASTC_SEEDS; first += MT_LANES) {
        patterns all;
        assign_texels(tables, parts, v_lane_numbers() + first, &all);
        for (unsigned lanes = v_mask_bits(all.borders <= longest); lanes; lanes &= lanes - 1) {
            mt_astc_pattern pattern = {.seed = (uint16_t)(first + __builtin_ctz(lanes))};
            const uint64_t hash =
                describe(&all, __builtin_ctz(lanes), parts, (tables->texels + 31) / 32, &pattern);
            size_t slot = (hash >> 40) % SLOTS;
            while (seen[slot] && seen[slot] != hash)
                slot = (slot + 1) % SLOTS;
            if (hash && !seen[slot])
                seen[slot] = hash, tables->patterns[parts - 2][count++] = pattern;
        }
    }
    tables->pattern_counts[parts - 2] = count;
}

const struct mt_astc_pattern_kernels MT_PER_ISA(mt_astc_pattern_kernels) = {list_patterns};
