/* Figures of the texels along a texture's edges, and along those of an atlas's regions. */
#include "audit/measure.h"

/* A pair of lines before the seam, the pair across it, and one after. */
enum { LINES = 6, MOST_ALONG = MT_POINTS / LINES, SHORTEST = 8 };

typedef struct seam {
    mt_trace jump; /* the error of the step from a line to the next, against that step */
    double offset; /* the two lines' mean error, in steps */
} seam;

static seam compare_lines(const mt_measuring *m, int line, int count) {
    const mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    seam result = {{0}};
    for (int c = 0; c < (s->weighted ? 3 : 4); c++) {
        const float *baked = probe->baked.c[c], *truth = probe->truth.c[c];
        for (int i = line * count; i < (line + 1) * count && mt_holds_mean(s, m->level, c); i++) {
            const int next = i + count;
            const double shown = s->weighted ? probe->truth.c[3][i] * probe->truth.c[3][next] : 1,
                         here = shown * (baked[i] - truth[i]),
                         there = shown * (baked[next] - truth[next]);
            mt_add_to_trace(&result.jump, 1, there - here, shown * (truth[next] - truth[i]));
            result.offset += (here + there) / 2;
        }
    }
    result.offset *= 255 / fmax(result.jump.weight, 1);
    return result;
}

/* Where the normals under a texel disagree, a good filter may favour some. In steps, on the worst
 * line. */
static double spread_of_normals(const mt_probe *probe, int count) {
    double worst = 0;
    for (int line = 0; line < LINES; line++) {
        double variance = 0.25 * count;
        for (int c = 0; c < 3; c++)
            for (int i = line * count; i < (line + 1) * count; i++)
                variance -= (probe->truth.c[c][i] - 0.5) * (probe->truth.c[c][i] - 0.5);
        worst = fmax(worst, variance / count);
    }
    return 255 * sqrt(worst);
}

/* A filter sharpens or softens each step between lines by some share. Across a seam that repeats
 * the share should be the same, and across one that does not, no step should be softened. */
static void measure_seam(const mt_measuring *m, int axis) {
    mt_probe *probe = m->probe;
    const int side = axis ? m->height : m->width, length = axis ? m->width : m->height,
              count = mt_min(length, MOST_ALONG);
    /* The seam is a border between blocks too, so the other pairs lie across such borders. */
    const mt_format *format = mt_format_of(probe->subject->shape.format);
    const int block =
                  mt_min(mt_max(axis ? format->block_height : format->block_width, 3), side / 2),
              borders[] = {(side - 3) / block * block, side, block};
    probe->points.count = 0;
    for (int line = 0; line < LINES; line++) {
        const int at = (borders[line / 2] - 1 + line % 2) % side;
        for (int i = 0; i < count; i++)
            mt_add_texel(probe, m->level, axis ? i * length / count : at,
                         axis ? at : i * length / count);
    }
    mt_fetch_both(probe, m->level, MT_TEXELS);
    mt_to_display(probe, &probe->baked), mt_to_display(probe, &probe->truth);
    const double disagreement = probe->subject->is_normal ? spread_of_normals(probe, count) : 0;
    const seam edge = compare_lines(m, LINES / 2 - 1, count), before = compare_lines(m, 0, count),
               after = compare_lines(m, LINES - 2, count);
    const double usual = (mt_trace_share(before.jump) + mt_trace_share(after.jump)) / 2,
                 share = mt_trace_share(edge.jump);
    const double excess = probe->wrap[axis] == MULTUM_WRAP_REPEAT ? share - fmax(usual, -0.5)
                                                                  : fmin(usual, 0) - share;
    const double jump = fmax(excess, 0) * mt_pattern_steps(edge.jump),
                 rim = fabs(edge.offset) - 2 * fmax(fabs(before.offset), fabs(after.offset));
    /* A line shows only as far as it stands out of the other errors around it. */
    const double noise =
        fmax(mt_unexplained_steps(edge.jump),
             (mt_unexplained_steps(before.jump) + mt_unexplained_steps(after.jump)) / 2);
    if (!(fmax(jump, rim) <= m->out->figures[MULTUM_FIGURE_SEAM]))
        mt_set_figure(m, MULTUM_FIGURE_SEAM, fmax(jump, rim),
                      mt_is_judged(m) && count >= 32 && side >= 32, 5 + noise + disagreement);
}

void mt_measure_seams(const mt_measuring *m) {
    for (int axis = 0; axis < 2; axis++)
        if ((axis ? m->height : m->width) >= SHORTEST)
            measure_seam(m, axis);
}

enum { GRID = 16, MOST_WALKS = 1024 };

void mt_find_rims(const mt_region_map *regions, mt_rims *rims) {
    rims->count = 0;
    for (int i = 0; i < MOST_WALKS && rims->count < MT_MOST_RIMS; i++) {
        mt_rim *rim = &rims->items[rims->count];
        rim->at[0] = mt_chance(i, 8), rim->at[1] = mt_chance(i, 9);
        rim->region = mt_walk_to_rim(regions, i % 2, i % 4 < 2 ? 1 : -1, rim->at);
        rims->count += rim->region > 0;
    }
}

/* The source's means under the last point's texel and half a texel around it: of the region's own
 * part of the texel into `truth`, and of what is not the region into `other`. */
static bool split_texel(const mt_measuring *m, uint32_t region) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const int n = probe->points.count - 1;
    mt_points *grid = &probe->moved;
    grid->count = GRID * GRID;
    for (int i = 0; i < grid->count; i++) {
        const int column = i % GRID, row = i / GRID;
        grid->u[i] = probe->points.u[n] + ((float)(2 * column + 1) / GRID - 1) / (float)m->width;
        grid->v[i] = probe->points.v[n] + ((float)(2 * row + 1) / GRID - 1) / (float)m->height;
    }
    mt_fetch(probe, &s->source, grid, 0, MT_TEXELS, &probe->values);
    double sums[2][4] = {{0}}, weights[2] = {0};
    int counts[2] = {0};
    for (int i = 0; i < grid->count; i++) {
        const bool outside = mt_region_at(s->regions, grid->u[i], grid->v[i]) != region;
        const bool in_texel =
            (i % GRID + GRID / 4) / (GRID / 2) == 1 && (i / GRID + GRID / 4) / (GRID / 2) == 1;
        if (!outside && !in_texel)
            continue;
        const double weight = s->weighted ? probe->values.c[3][i] : 1;
        for (int c = 0; c < 4; c++)
            sums[outside][c] += probe->values.c[c][i] * (c < 3 ? weight : 1);
        weights[outside] += weight, counts[outside]++;
    }
    for (int side = 0; side < 2; side++)
        for (int c = 0; c < 4; c++)
            (side ? &probe->other : &probe->truth)->c[c][n] =
                (float)(sums[side][c] / fmax(c < 3 ? weights[side] : counts[side], 1e-6));
    return counts[0] >= GRID && counts[1] > 0;
}

void mt_measure_bleed(const mt_measuring *m, const mt_rims *rims) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const int level = m->level + s->baked.first;
    probe->points.count = 0;
    for (const mt_rim *rim = rims->items; rim < rims->items + rims->count; rim++) {
        mt_add_texel(probe, m->level, (int)(rim->at[0] * (float)m->width),
                     (int)(rim->at[1] * (float)m->height));
        probe->points.count -= !split_texel(m, rim->region);
    }
    mt_fetch(probe, &s->baked, &probe->points, (float)level, MT_TEXELS, &probe->baked);
    mt_to_display(probe, &probe->baked), mt_to_display(probe, &probe->truth);
    mt_to_display(probe, &probe->other);
    mt_trace trace = {0};
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < probe->points.count && mt_holds_mean(s, m->level, c); i++) {
            const float own = probe->truth.c[c][i];
            mt_add_to_trace(&trace,
                            s->weighted && c < 3 ? probe->truth.c[3][i] * probe->other.c[3][i] : 1,
                            probe->baked.c[c][i] - own, probe->other.c[c][i] - own);
        }
    }
    /* Past the last level apart no bake can keep the regions from mixing. */
    mt_set_figure(m, MULTUM_FIGURE_BLEED, fmax(mt_trace_steps(trace), 0),
                  level <= s->regions->last_apart && mt_is_judged(m), 4);
}
