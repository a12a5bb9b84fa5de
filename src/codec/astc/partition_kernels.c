/* Finds partition patterns for a block. Every pattern is scored by how far apart it sets the parts'
 * means, along the block's line and across it. The best few then get lines of their own. */
#include "codec/astc/heats.h"
#include "codec/astc/lines.h"

enum { GROUP = 4, GROUPS = MT_ASTC_TEXELS / GROUP };

typedef struct workspace {
    mt_astc_lanes lanes;
    mt_astc_lines lines;
    mt_texel_plane features[MT_MOMENTS]; /* two, and then room for their other moments */
    /* Both features as 16-bit words, summed over every subset of each four texels. */
    vuint sums[2][GROUPS][1 << GROUP];
    vint totals[2];
    vfloat units[MT_MOMENTS], energy;
} workspace;
_Static_assert(sizeof(workspace) <= MT_ASTC_SCRATCH, "the scratch memory is too small");

/* Each texel's place on the block's line, and on the main axis of what that leaves. */
static void find_features(workspace *w) {
    const mt_astc_lanes *b = &w->lanes;
    mt_astc_lines *l = &w->lines;
    mt_astc_line *line = &l->lines[0];
    mt_measure_parts(b, 1, v_splat_int(0), l);
    for (int k = 0; k < 2; k++) {
        mt_aim_lines(b, false, v_splat_int(-1), l);
        mt_project_texels(b, l);
        for (int i = 0; i < b->texel_count; i++)
            w->features[k][i] = k < b->channels ? l->along[0][i] : v_splat(0);
        for (int c = 0; c < b->channels; c++)
            for (int d = 0; d <= c; d++)
                l->parts[0].products[c][d] -= line->energy * line->axis[c] * line->axis[d];
    }
}

/* What a plane must be multiplied by for any sum of it to fit 16 bits, and two squares 31. */
static vfloat scale_for(const vfloat *values, int count) {
    vfloat size = v_splat(0x1p-10F);
    for (int i = 0; i < count; i++)
        size += v_abs(values[i]);
    return 32000.0F / size;
}

static void sum_groups(workspace *w, int table, mt_texel_plane *values, const vfloat scales[2]) {
    vuint total = {0};
    for (int i = 0; i < w->lanes.texel_count; i++) {
        const vuint both = (vuint)v_round(values[0][i] * scales[0]) +
                           ((vuint)v_round(values[1][i] * scales[1]) << 16);
        vuint *sums = w->sums[table][i / GROUP];
        const int bit = 1 << i % GROUP;
        sums[0] = (vuint){0}, total += both;
        for (int set = 0; set < bit; set++)
            sums[bit + set] = sums[set] + both;
    }
    w->totals[table] = (vint)total;
}

static void sum_means(workspace *w, float along) {
    const int count = w->lanes.texel_count;
    for (int k = 0; k < 2; k++)
        for (int i = 0; i < count; i++)
            w->features[k][i] *= w->lanes.importance[0][i] * (k ? 1 : along);
    const vfloat scale = v_min(scale_for(w->features[0], count), scale_for(w->features[1], count));
    sum_groups(w, 0, w->features, (vfloat[]){scale, scale});
}

static void sum_moments(workspace *w) {
    const int count = w->lanes.texel_count;
    vfloat energy = v_splat(1);
    for (int i = 0; i < count; i++) {
        vfloat own[MT_MOMENTS];
        mt_moments_of(w->features[0][i], w->features[1][i], own);
        w->features[2][i] = own[2], w->features[3][i] = own[3];
        energy += own[0] * own[0] + own[1] * own[1];
    }
    w->energy = energy;
    for (int table = 0; table < 2; table++) {
        mt_texel_plane *values = w->features + 2 * table;
        const vfloat scales[2] = {scale_for(values[0], count), scale_for(values[1], count)};
        sum_groups(w, table, values, scales);
        w->units[2 * table] = 1.0F / scales[0], w->units[2 * table + 1] = 1.0F / scales[1];
    }
}

MT_INLINE vint sum_over(const workspace *w, int table, const uint32_t *mask, int groups) {
    const uint8_t *sets = (const uint8_t *)mask; /* two groups' in each */
    const vuint(*sums)[1 << GROUP] = w->sums[table];
    vuint sum = groups % 2 ? sums[groups - 1][sets[groups / 2]] : (vuint){0};
    MT_UNROLL for (int k = 0; k < groups / 2; k++) {
        sum += sums[2 * k][sets[k] & 15] + sums[2 * k + 1][sets[k] >> GROUP];
    }
    return (vint)sum;
}

MT_INLINE void unpack_moments(const workspace *w, const vint words[2], vfloat moments[MT_MOMENTS]) {
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) moments[k] =
        v_to_float((k % 2 ? words[k / 2] : (vint)((vuint)words[k / 2] << 16)) >> 16) * w->units[k];
}

/* The error of a line for each part, within the plane of the two features. */
MT_INLINE vfloat cost_by_lines(const workspace *w, const mt_astc_pattern *pattern, int parts,
                               const vfloat *totals, int groups) {
    vfloat rest[MT_MOMENTS], cost = w->energy;
    MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) rest[k] = totals[k];
    for (int p = 1; p < parts; p++) {
        const vint words[2] = {sum_over(w, 0, pattern->masks[p - 1], groups),
                               sum_over(w, 1, pattern->masks[p - 1], groups)};
        vfloat own[MT_MOMENTS];
        unpack_moments(w, words, own);
        MT_UNROLL for (int k = 0; k < MT_MOMENTS; k++) rest[k] -= own[k];
        cost -= mt_line_gain(own, pattern->inverse_sizes[p], 0);
    }
    return v_max(cost - mt_line_gain(rest, pattern->inverse_sizes[0], 0), v_splat(1));
}

MT_INLINE vfloat squared(vint sums) {
    return v_to_float(v_dot_pairs(sums, sums));
}

/* The energy that the parts' own means explain, taken from a bound on it. */
MT_INLINE vfloat cost_by_means(const workspace *w, const mt_astc_pattern *pattern, int parts,
                               int groups) {
    const float *inverses = pattern->inverse_sizes;
    const vint second = sum_over(w, 0, pattern->masks[0], groups);
    vfloat explained;
    if (parts == 2) {
        explained = squared(second) * (inverses[0] + inverses[1]);
    } else {
        const vint third = sum_over(w, 0, pattern->masks[1], groups);
        explained = squared((vint)((vuint)second + (vuint)third)) * inverses[0] +
                    squared(second) * inverses[1] + squared(third) * inverses[2];
    }
    return -1.0F - explained;
}

MT_INLINE void run_heats(const workspace *w, int parts, bool by_lines, vfloat *winners,
                         int groups) {
    const int count = w->lanes.tables->pattern_counts[parts - 2];
    const mt_astc_pattern *patterns = w->lanes.tables->patterns[parts - 2];
    vfloat totals[MT_MOMENTS];
    unpack_moments(w, w->totals, totals);
    for (int n = 0; n < count && by_lines; n++)
        winners[n % MT_HEATS] =
            v_min(winners[n % MT_HEATS],
                  mt_tagged(cost_by_lines(w, &patterns[n], parts, totals, groups), v_splat_int(n)));
    for (int n = 0; n < count && !by_lines; n++)
        winners[n % MT_HEATS] =
            v_min(winners[n % MT_HEATS],
                  mt_tagged(cost_by_means(w, &patterns[n], parts, groups), v_splat_int(n)));
}

static void rank_patterns(const workspace *w, int parts, bool by_lines, int wanted, vfloat *best) {
    vfloat winners[MT_HEATS];
    mt_start_heats(winners);
    const int groups = mt_ceil_div(w->lanes.texel_count, GROUP);
    switch (groups) {
    case 4: run_heats(w, parts, by_lines, winners, 4); break;
    case 7: run_heats(w, parts, by_lines, winners, 7); break;
    case 9: run_heats(w, parts, by_lines, winners, 9); break;
    case 16: run_heats(w, parts, by_lines, winners, 16); break;
    case 36: run_heats(w, parts, by_lines, winners, 36); break;
    default: run_heats(w, parts, by_lines, winners, groups);
    }
    mt_rank_winners(winners, wanted, best);
}

/* Ranks the patterns again, by lines in all the channels. */
static void look_closer(workspace *w, int parts, mt_astc_pattern_search search, float coarseness,
                        vfloat *patterns) {
    vfloat costs[MT_HEATS];
    mt_start_heats(costs);
    for (int k = 0; k < search.looked_at; k++) {
        const vint pattern = (vint)patterns[k] & MT_TAG_MASK;
        mt_measure_parts(&w->lanes, parts, pattern, &w->lines);
        mt_aim_lines(&w->lanes, false, v_splat_int(-1), &w->lines);
        vfloat cost = v_splat(1);
        for (int p = 0; p < parts; p++)
            cost += w->lines.lines[p].residue + w->lines.lines[p].energy * coarseness;
        costs[k] = mt_tagged(cost, pattern);
    }
    mt_rank_winners(costs, search.wanted, patterns);
}

static void find(const mt_astc_tile *tile, mt_astc_list list, mt_astc_pattern_search search,
                 mt_astc_candidate *found) {
    workspace *w = tile->scratch;
    const mt_astc_lanes *b = &w->lanes;
    for (int first = 0; first < list.count; first += MT_LANES) {
        const int parts = list.candidates->partition_count;
        mt_load_lanes(tile, list, first, &w->lanes);
        vfloat patterns[MT_HEATS];
        find_features(w);
        if (search.by_lines)
            sum_moments(w);
        else
            sum_means(w, tile->model.along);
        rank_patterns(w, parts, search.by_lines, search.looked_at, patterns);
        if (search.looked_at > search.wanted)
            look_closer(w, parts, search, search.by_lines ? 0 : tile->model.coarseness, patterns);
        for (int lane = 0; lane < b->used; lane++) {
            for (int k = 0; k < search.wanted; k++, found++) {
                *found = *b->candidates[lane];
                found->pattern = ((vint)patterns[k])[lane] & MT_TAG_MASK;
            }
        }
    }
}

const struct mt_astc_partition_kernels MT_PER_ISA(mt_astc_partition_kernels) = {find};
