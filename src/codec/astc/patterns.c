/* The partition patterns of a block size, without those that repeat another or leave a part empty.
 * Khronos Data Format Specification 1.4, "Partition Pattern Generation". */
#include "codec/astc/tables.h"

#include <string.h>

static uint32_t scramble(uint32_t p) {
    p ^= p >> 15, p -= p << 17, p += p << 7, p += p << 4, p ^= p >> 5;
    p += p << 16, p ^= p >> 7, p ^= p >> 3, p ^= p << 6;
    return p ^ p >> 17;
}

/* Each part has a sawtooth ramp, and a texel belongs to the highest. Returns the length of the
 * borders between the parts. */
static int assign_texels(const mt_astc_tables *tables, int parts, int seed, uint8_t *owners) {
    enum { ROW = 16 };
    const uint32_t random = scramble((uint32_t)(seed + (parts - 1) * MT_ASTC_SEEDS));
    const int shifts[2] = {parts == 3 ? 6 : 5, seed & 2 ? 4 : 5}, zoom = tables->texels < 31;
    uint8_t ramps[MT_ASTC_PARTS][ROW] = {{0}}, down[MT_ASTC_PARTS] = {0};
    for (int p = 0; p < parts; p++) {
        const uint32_t x = random >> 8 * p & 15, y = random >> (8 * p + 4) & 15;
        const uint8_t across = (uint8_t)(x * x >> shifts[seed & 1] << zoom),
                      start = (uint8_t)(random >> (14 - 4 * p));
        down[p] = (uint8_t)(y * y >> shifts[~seed & 1] << zoom);
        for (int i = 0; i < ROW; i++)
            ramps[p][i] = (uint8_t)(start + across * i);
    }
    uint8_t row[ROW + 1] = {0}, above[ROW], borders[ROW] = {0}, upright[ROW] = {0};
    for (int y = 0; y < tables->height; y++) {
        memcpy(above, row, ROW);
        for (int i = 0; i < ROW; i++) {
            const uint8_t a = ramps[0][i] & 63, b = ramps[1][i] & 63, c = ramps[2][i] & 63;
            row[i] = (uint8_t)(((a < b) | (a < c)) * (1 + (b < c)));
            ramps[0][i] += down[0], ramps[1][i] += down[1], ramps[2][i] += down[2];
        }
        for (int i = 0; i < ROW; i++)
            borders[i] += (y > 0) & (row[i] != above[i]), upright[i] += row[i] != row[i + 1];
        memcpy(owners + y * tables->width, row, ROW);
    }
    int length = -upright[tables->width - 1];
    for (int i = 0; i < tables->width; i++)
        length += borders[i] + upright[i];
    return length;
}

/* The same for any numbering of the same parts, or 0 if one is empty. */
static uint64_t describe(const mt_astc_tables *tables, int parts, const uint8_t *owners,
                         mt_astc_pattern *pattern) {
    uint64_t hashes[MT_ASTC_PARTS] = {0}, sum = 0;
    int sizes[MT_ASTC_PARTS] = {0};
    for (int i = 0; i < tables->texels; i += 8) {
        const uint64_t ones = 0x0101010101010101, gather = 0x0102040810204080;
        const int left = tables->texels - i;
        uint64_t eight;
        memcpy(&eight, owners + i, sizeof eight);
        const uint64_t flags[MT_ASTC_PARTS] = {~(eight | eight >> 1), eight, eight >> 1};
        for (int p = 0; p < parts; p++) {
            const uint64_t members = flags[p] & (left < 8 ? ones >> 8 * (8 - left) : ones);
            const uint32_t bits = (uint32_t)(members * gather >> 56);
            sizes[p] += (int)(members * ones >> 56);
            hashes[p] = (hashes[p] + bits) * 0x9E3779B97F4A7C15;
            if (p)
                pattern->masks[p - 1][i / 32] |= bits << i % 32;
        }
    }
    for (int p = 0; p < parts; p++) {
        if (!sizes[p])
            return 0;
        pattern->inverse_sizes[p] = 1 / (float)sizes[p];
        sum += hashes[p] ^ hashes[p] >> 29;
    }
    return sum | 1;
}

void mt_astc_list_patterns(mt_astc_tables *tables, int parts) {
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
    for (int seed = 0; seed < MT_ASTC_SEEDS; seed++) {
        uint8_t owners[MT_ASTC_TEXELS + 16];
        mt_astc_pattern pattern = {.seed = (uint16_t)seed};
        if (assign_texels(tables, parts, seed, owners) > longest)
            continue;
        const uint64_t hash = describe(tables, parts, owners, &pattern);
        size_t slot = (hash >> 40) % SLOTS;
        while (seen[slot] && seen[slot] != hash)
            slot = (slot + 1) % SLOTS;
        if (hash && !seen[slot])
            seen[slot] = hash, tables->patterns[parts - 2][count++] = pattern;
    }
    tables->pattern_counts[parts - 2] = count;
}
