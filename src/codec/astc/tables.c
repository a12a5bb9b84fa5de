#include "codec/astc/tables.h"

#include "base/maths.h"

#include <math.h>
#include <string.h>

/* A QR factorisation of the infill along one side. */
static void make_span(int side, int count, mt_astc_span *span) {
    double q[MT_ASTC_SIDE + 1][MT_ASTC_SIDE] = {{0}}, r[MT_ASTC_SIDE][MT_ASTC_SIDE] = {{0}};
    for (int i = 0; i < side; i++) {
        const int at = mt_astc_grid_position(i, side, count);
        q[at / 16][i] = 1 - at % 16 / 16.0, q[at / 16 + 1][i] = at % 16 / 16.0;
    }
    for (int k = 0; k < count; k++) {
        for (int j = 0; j <= k; j++) {
            for (int i = 0; i < side; i++)
                r[j][k] += q[j][i] * q[k][i];
            for (int i = 0; i < side && j < k; i++)
                q[k][i] -= r[j][k] * q[j][i];
        }
        r[k][k] = sqrt(r[k][k]);
        for (int i = 0; i < side; i++)
            span->basis[k][i] = (float)(q[k][i] /= r[k][k]);
    }
    for (int k = count - 1; k >= 0; k--) {
        span->own[k] = (float)(1 / r[k][k]),
        span->own_squared[k] = (float)(1 / (r[k][k] * r[k][k]));
        span->next[k] = k + 1 < count ? (float)(-r[k][k + 1] / r[k][k]) : 0;
        for (int i = 0; i < side; i++) {
            for (int j = k + 1; j < count; j++)
                q[k][i] -= r[k][j] * q[j][i];
            span->inverse[k][i] = (float)(q[k][i] /= r[k][k]);
        }
    }
}

static void list_sources(const mt_astc_tables *tables, mt_astc_grid *grid) {
    int across[MT_ASTC_SIDE];
    for (int x = 0; x < tables->width; x++)
        across[x] = mt_astc_grid_position(x, tables->width, grid->width);
    for (int y = 0, i = 0; y < tables->height; y++) {
        const int t = mt_astc_grid_position(y, tables->height, grid->height);
        for (int x = 0; x < tables->width; x++, i++) {
            const int s = across[x], both = (s % 16 * (t % 16) + 8) >> 4;
            const int shares[4] = {16 - s % 16 - t % 16 + both, s % 16 - both, t % 16 - both, both};
            for (int k = 0; k < 4; k++) {
                const float share = (float)shares[k] / 16;
                const int index = (t / 16 + k / 2) * grid->width + s / 16 + k % 2;
                grid->sources[i][k] = (mt_astc_tap){shares[k] ? index : 0, share, share * share};
                grid->gain += share * share / (float)tables->texels;
            }
        }
    }
}

static void make_grid(const mt_astc_tables *tables, int width, int height, mt_astc_grid *grid) {
    grid->width = width, grid->height = height, grid->count = width * height, grid->gain = 0;
    list_sources(tables, grid);
    uint16_t next[MT_ASTC_WEIGHTS + 1] = {0};
    for (int i = 0; i < 4 * tables->texels; i++)
        next[grid->sources[i / 4][i % 4].index + 1] += grid->sources[i / 4][i % 4].share > 0;
    for (int j = 0; j < grid->count; j++)
        next[j + 1] += next[j];
    memcpy(grid->reach_starts, next, sizeof next);
    for (int i = 0; i < 4 * tables->texels; i++) {
        const mt_astc_tap tap = grid->sources[i / 4][i % 4];
        if (tap.share > 0)
            grid->reach[next[tap.index]++] = (mt_astc_tap){i / 4, tap.share, tap.square};
    }
    for (int phase = 0, n = 0; phase < 4; phase++)
        for (int y = phase / 2; y < height; y += 2)
            for (int x = phase % 2; x < width; x += 2)
                grid->order[n++] = (uint8_t)(y * width + x);
}

/* The block mode field, or 0 if none has this grid. */
static int mode_code(int w, int h, int range, bool dual) {
    const int rho = range % 6 + 2, flags = dual << 10 | range / 6 << 9;
    const int common = flags | (rho & 1) << 4 | rho >> 1, rare = (rho & 1) << 4 | (rho >> 1) << 2;
    if (h <= 5 && w >= 4 && w <= 11)
        return common | w % 4 << 7 | (h - 2) << 5 | w / 8 << 2;
    if (w <= 5 && h >= 8 && h <= 11)
        return common | (h - 8) << 7 | (w - 2) << 5 | 8;
    if (w <= 5 && h >= 6 && h <= 7)
        return common | (h - 6) << 7 | (w - 2) << 5 | 12;
    if (w <= 3 && h <= 5)
        return common | 256 | (w - 2) << 7 | (h - 2) << 5 | 12;
    if (w <= 5 || h <= 5)
        return flags | rare | (w == 12 ? (h - 2) << 5 : 128 | (w - 2) << 5);
    if (w * h == 60)
        return flags | rare | 384 | (w == 10) << 5;
    return w <= 9 && h <= 9 && !flags ? rare | 256 | (h - 6) << 9 | (w - 6) << 5 : 0;
}

static void list_modes(mt_astc_tables *tables, int width, int height) {
    enum { FEWEST_BITS = 24 };
    bool any = false;
    for (int planes = 1; planes <= 2 && planes * width * height <= MT_ASTC_WEIGHTS; planes++) {
        for (int range = 0; range < MT_ASTC_WEIGHT_RANGES; range++) {
            const int bits = mt_astc_sequence_bits(range, planes * width * height),
                      code = mode_code(width, height, range, planes == 2);
            if (!code || bits < FEWEST_BITS || bits > MT_ASTC_MOST_WEIGHT_BITS)
                continue;
            tables->modes[planes - 1][tables->mode_counts[planes - 1]++] = (mt_astc_mode){
                (uint16_t)code, (uint8_t)tables->grid_count, (uint8_t)range, (uint8_t)bits};
            any = true;
        }
    }
    if (any)
        make_grid(tables, width, height, &tables->grids[tables->grid_count++]);
}

/* Parts may differ by one pair of values. Three different formats are left out. */
static void list_mixtures(mt_astc_tables *tables, int parts) {
    int *count = &tables->mixture_counts[parts - 1];
    const int choices = parts == 1 ? 6 : parts == 2 ? 36 : 216;
    for (int choice = 0; choice < choices; choice++) {
        mt_astc_mixture mixture = {0};
        int fewest = 4, most = 0, kinds = 0;
        for (int p = 0, rest = choice; p < parts; p++, rest /= MT_ASTC_FORMATS) {
            const int pairs = mt_astc_pairs_in(mixture.formats[p] = rest % MT_ASTC_FORMATS);
            fewest = mt_min(fewest, pairs), most = mt_max(most, pairs), mixture.pairs += pairs;
            kinds |= 1 << mixture.formats[p];
        }
        mixture.mixed = kinds & (kinds - 1);
        if (most - fewest <= 1 && mixture.pairs <= 9 && __builtin_popcount(kinds) <= 2)
            tables->mixtures[parts - 1][(*count)++] = mixture;
    }
}

void mt_astc_make_tables(multum_cpu cpu, int width, int height, mt_astc_tables *tables) {
    tables->width = width, tables->height = height, tables->texels = width * height;
    tables->grid_count = tables->mode_counts[0] = tables->mode_counts[1] = 0;
    mt_astc_list_ranges(&tables->ranges);
    for (int count = 2; count <= width; count++)
        make_span(width, count, &tables->spans[0][count]);
    for (int count = 2; count <= height; count++)
        make_span(height, count, &tables->spans[1][count]);
    for (int x = 2; x <= width; x++)
        for (int y = 2; y <= height; y++)
            list_modes(tables, x, y);
    for (int parts = 1; parts <= MT_ASTC_PARTS; parts++) {
        tables->mixture_counts[parts - 1] = 0;
        list_mixtures(tables, parts);
        if (parts > 1)
            MT_KERNELS(mt_astc_pattern_kernels, cpu)->list(tables, parts);
    }
    memset(tables->end_ranges, 0, sizeof tables->end_ranges);
    for (int pairs = 1; pairs <= 9; pairs++) {
        for (int range = MT_ASTC_FIRST_END_RANGE; range < MT_ASTC_RANGES; range++) {
            const int bits = mt_astc_sequence_bits(range, 2 * pairs);
            tables->end_bits[pairs][range] = (uint8_t)bits;
            if (bits < 128)
                memset(&tables->end_ranges[pairs][bits], range, (size_t)(128 - bits));
        }
    }
}
