/* Measures errors along edges: seams where a texture wraps, and bleeding in an atlas.
 *
 * A seam comes of filtering with the wrong wrap mode. We take the pair of lines across the
 * texture's edge and a pair on either side of it, and fit each pair's error to the jump between
 * its two lines. A filter sharpens or softens all such jumps by about the same share, so a share
 * that differs at the edge is a seam.
 *
 * For bleeding we take texels just inside the regions' borders, and fit their error to the
 * difference between the colour outside the region and the colour inside. */
#include "audit/measure.h"

/* Three pairs of lines: before the seam, across it, and after it. */
enum { LINES = 6, MAX_LINE_LENGTH = MT_POINTS / LINES, MIN_SIDE = 8 };

/* The lowest limits, in steps. */
static const double SEAM_LIMIT = 5;
static const double BLEED_LIMIT = 4;

typedef struct line_pair {
    mt_pattern_fit jump; /* the error of the jump from one line to the other, fitted to that jump */
    double offset;       /* the two lines' mean error, in steps */
} line_pair;

/* Compares `line` with the next. The points hold `count` texels of each line. */
static line_pair compare_lines(const mt_level_audit *audit, int line, int count) {
    const mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    line_pair result = {.offset = 0};
    for (int c = 0; c < (subject->has_opacity ? 3 : 4); c++) {
        const float *baked = work->baked.c[c];
        const float *reference = work->reference.c[c];
        for (int i = line * count;
             i < (line + 1) * count && mt_holds_mean(subject, audit->level, c); i++) {
            const int next = i + count;
            const double shown =
                subject->has_opacity ? work->reference.c[3][i] * work->reference.c[3][next] : 1;
            const double here = shown * (baked[i] - reference[i]);
            const double there = shown * (baked[next] - reference[next]);
            mt_add_to_fit(&result.jump, 1, there - here, shown * (reference[next] - reference[i]));
            result.offset += (here + there) / 2;
        }
    }
    result.offset *= 255 / fmax(result.jump.weight, 1);
    return result;
}

/* The standard deviation of the normals under a texel, in steps, on the worst line. Where they
 * disagree, a good filter may favour some. Unit normals are stored at 0.5 from mid-grey. */
static double deviation_of_normals(const mt_workspace *work, int count) {
    double worst = 0;
    for (int line = 0; line < LINES; line++) {
        double variance = 0.25 * count;
        for (int c = 0; c < 3; c++)
            for (int i = line * count; i < (line + 1) * count; i++)
                variance -= (work->reference.c[c][i] - 0.5) * (work->reference.c[c][i] - 0.5);
        worst = fmax(worst, variance / count);
    }
    return 255 * sqrt(worst);
}

/* Sets the points to the six lines that run across `axis`. Returns the texels in each. */
static int choose_lines(const mt_level_audit *audit, int axis) {
    mt_workspace *work = audit->work;
    const int side = axis ? audit->height : audit->width;
    const int length = axis ? audit->width : audit->height;
    const int count = mt_min(length, MAX_LINE_LENGTH);
    /* The seam is a border between blocks too, so the other pairs lie across such borders. */
    const mt_format *format = mt_format_of(work->subject->shape.format);
    const int block =
        mt_min(mt_max(axis ? format->block_height : format->block_width, 3), side / 2);
    const int borders[] = {(side - 3) / block * block, side, block};
    work->points.count = 0;
    for (int line = 0; line < LINES; line++) {
        const int at = (borders[line / 2] - 1 + line % 2) % side;
        for (int i = 0; i < count; i++) {
            const int along = i * length / count;
            mt_add_texel(work, audit->level, axis ? along : at, axis ? at : along);
        }
    }
    return count;
}

static void measure_seam(const mt_level_audit *audit, int axis) {
    enum { MIN_JUDGED_SIDE = 32 };
    mt_workspace *work = audit->work;
    const int count = choose_lines(audit, axis);
    mt_fetch_both(work, audit->level, MT_TEXELS);
    mt_to_display(work, &work->baked);
    mt_to_display(work, &work->reference);
    const double disagreement = work->subject->is_normal ? deviation_of_normals(work, count) : 0;
    const line_pair edge = compare_lines(audit, LINES / 2 - 1, count);
    const line_pair before = compare_lines(audit, 0, count);
    const line_pair after = compare_lines(audit, LINES - 2, count);
    const double usual = (mt_fitted_share(before.jump) + mt_fitted_share(after.jump)) / 2;
    const double share = mt_fitted_share(edge.jump);
    /* Across an edge that repeats the share should be the usual one. Across any other, the jump
     * should not be softened. */
    const double excess =
        work->wrap[axis] == MULTUM_WRAP_REPEAT ? share - fmax(usual, -0.5) : fmin(usual, 0) - share;
    const double jump = fmax(excess, 0) * mt_pattern_steps(edge.jump);
    /* Both lines may also be off together, which leaves the jump as it was. */
    const double offset = fabs(edge.offset) - 2 * fmax(fabs(before.offset), fabs(after.offset));
    /* A line shows only as far as it stands out of the other errors around it. */
    const double noise =
        fmax(mt_unexplained_steps(edge.jump),
             (mt_unexplained_steps(before.jump) + mt_unexplained_steps(after.jump)) / 2);
    const double error = fmax(jump, offset);
    const bool is_judged =
        mt_is_judged(audit) && mt_min(audit->width, audit->height) >= MIN_JUDGED_SIDE;
    /* The worse axis counts. The figure is NaN until one is measured. */
    if (!(error <= audit->out->figures[MULTUM_FIGURE_SEAM]))
        mt_set_figure(audit, MULTUM_FIGURE_SEAM, error, is_judged,
                      SEAM_LIMIT + noise + disagreement);
}

void mt_measure_seams(const mt_level_audit *audit) {
    for (int axis = 0; axis < 2; axis++)
        if ((axis ? audit->height : audit->width) >= MIN_SIDE)
            measure_seam(audit, axis);
}

enum { GRID = 16, MAX_WALKS = 1024 };

void mt_find_border_points(const mt_region_map *regions, mt_border_points *borders) {
    borders->count = 0;
    for (int i = 0; i < MAX_WALKS && borders->count < MT_MAX_BORDER_POINTS; i++) {
        mt_border_point *border = &borders->items[borders->count];
        border->at[0] = mt_audit_random(i, MT_RANDOM_BORDER);
        border->at[1] = mt_audit_random(i, MT_RANDOM_BORDER + 1);
        border->region = mt_walk_to_border(regions, i % 2, i % 4 < 2 ? 1 : -1, border->at);
        borders->count += border->region > 0;
    }
}

/* Averages the source on a grid that covers the last point's texel and half a texel around it. The
 * part of the texel that is in `region` goes to `reference`, and all that is not in the region to
 * `other`. Returns false if there is too little of either. */
static bool split_texel(const mt_level_audit *audit, uint32_t region) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const int last = work->points.count - 1;
    mt_points *grid = &work->moved;
    grid->count = GRID * GRID;
    for (int i = 0; i < grid->count; i++) {
        const int column = i % GRID;
        const int row = i / GRID;
        grid->u[i] =
            work->points.u[last] + ((float)(2 * column + 1) / GRID - 1) / (float)audit->width;
        grid->v[i] =
            work->points.v[last] + ((float)(2 * row + 1) / GRID - 1) / (float)audit->height;
    }
    mt_fetch(work, &subject->source, grid, 0, MT_TEXELS, &work->values);
    double sums[2][4] = {{0}};
    double weights[2] = {0};
    int counts[2] = {0};
    for (int i = 0; i < grid->count; i++) {
        const bool outside = mt_region_at(subject->regions, grid->u[i], grid->v[i]) != region;
        const bool in_texel =
            (i % GRID + GRID / 4) / (GRID / 2) == 1 && (i / GRID + GRID / 4) / (GRID / 2) == 1;
        if (!outside && !in_texel)
            continue;
        const double weight = subject->has_opacity ? work->values.c[3][i] : 1;
        for (int c = 0; c < 4; c++)
            sums[outside][c] += work->values.c[c][i] * (c < 3 ? weight : 1);
        weights[outside] += weight;
        counts[outside]++;
    }
    for (int side = 0; side < 2; side++)
        for (int c = 0; c < 4; c++)
            (side ? &work->other : &work->reference)->c[c][last] =
                (float)(sums[side][c] / fmax(c < 3 ? weights[side] : counts[side], 1e-6));
    return counts[0] >= GRID && counts[1] > 0;
}

void mt_measure_bleed(const mt_level_audit *audit, const mt_border_points *borders) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const int level = audit->level + subject->baked.first_level;
    work->points.count = 0;
    for (const mt_border_point *border = borders->items; border < borders->items + borders->count;
         border++) {
        mt_add_texel(work, audit->level, (int)(border->at[0] * (float)audit->width),
                     (int)(border->at[1] * (float)audit->height));
        if (!split_texel(audit, border->region))
            work->points.count--;
    }
    mt_fetch(work, &subject->baked, &work->points, (float)level, MT_TEXELS, &work->baked);
    mt_to_display(work, &work->baked);
    mt_to_display(work, &work->reference);
    mt_to_display(work, &work->other);
    mt_pattern_fit fit = {0};
    for (int c = 0; c < 4; c++) {
        for (int i = 0; i < work->points.count && mt_holds_mean(subject, audit->level, c); i++) {
            const float own = work->reference.c[c][i];
            mt_add_to_fit(
                &fit,
                subject->has_opacity && c < 3 ? work->reference.c[3][i] * work->other.c[3][i] : 1,
                work->baked.c[c][i] - own, work->other.c[c][i] - own);
        }
    }
    /* On the smallest levels the regions share texels, and no bake can keep them from mixing. */
    mt_set_figure(audit, MULTUM_FIGURE_BLEED, fmax(mt_fitted_steps(fit), 0),
                  level <= subject->regions->last_apart && mt_is_judged(audit), BLEED_LIMIT);
}
