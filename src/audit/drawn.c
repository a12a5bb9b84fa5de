/* Measures what filtered lookups draw from a level: the PSNR of trilinear pixels against a
 * supersampled reference, the area that passes the alpha test, and halos around transparent texels.
 */
#include "audit/draw.h"
#include "audit/measure.h"
#include "base/maths.h"
#include "codec/coverage_kernels.h"

enum { MIN_PIXELS = 128, MAX_PIXELS = 2048, MAX_SAMPLES = 12, COVERAGE_COLUMNS = 256 };

/* Few enough that their texels stay in the cache from one sample of the reference to the next. */
enum { PIXELS_AT_ONCE = 128 };

enum { MAX_ATTEMPTS = 32, MAX_PSNR = 99 };

/* Sets the points to the next few of `count` square pixels, from number `first`. They lie at random
 * places and angles, and their LODs run evenly from this level to the next. */
static void scatter_pixels(const mt_level_audit *audit, int first, int count) {
    mt_workspace *work = audit->work;
    const multum_texture *shape = &work->subject->shape;
    work->points.count = mt_min(count - first, PIXELS_AT_ONCE);
    for (int i = 0; i < work->points.count; i++) {
        const int number = audit->level * MAX_PIXELS + first + i;
        const float side = exp2f((float)audit->level + ((float)(first + i) + 0.5F) / (float)count);
        const float angle = (float)(2 * MT_PI) * mt_audit_random(number, MT_RANDOM_PIXEL_ANGLE);
        const float x = side * cosf(angle);
        const float y = side * sinf(angle);
        /* In an atlas, try again until the pixel is in a region. */
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            const float u = mt_audit_random(number, MT_RANDOM_PIXEL_U + attempt);
            const float v = mt_audit_random(number, MT_RANDOM_PIXEL_V + attempt);
            work->points.u[i] = u;
            work->points.v[i] = v;
            if (!work->subject->regions || mt_region_at(work->subject->regions, u, v))
                break;
        }
        work->ddx[0][i] = x / (float)shape->width;
        work->ddx[1][i] = y / (float)shape->height;
        work->ddy[0][i] = -y / (float)shape->width;
        work->ddy[1][i] = x / (float)shape->height;
    }
}

void mt_measure_drawn(const mt_level_audit *audit) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const mt_shading_mode mode = mt_shading_mode_of(subject);
    const int level = audit->level + subject->baked.first_level;
    const int channels = mode == MT_SHADE_PLAIN ? subject->channels : 3;
    const int count = mt_clamp(audit->width * audit->height, MIN_PIXELS, MAX_PIXELS);
    mt_drawing drawing = {
        .mode = mode == MT_SHADE_TESTED ? MT_SHADE_BLENDED : mode, /* coverage has its own figure */
        .kind = MT_TRILINEAR_PIXELS,
        .level = level,
        .samples = mt_min((2 << level) + 2, MAX_SAMPLES),
        .scatters_light = true,
    };
    double sum = 0;
    for (; drawing.first_pixel < count; drawing.first_pixel += PIXELS_AT_ONCE) {
        scatter_pixels(audit, drawing.first_pixel, count);
        mt_draw(work, &drawing);
        for (int c = 0; c < channels; c++) {
            for (int i = 0; i < work->points.count; i++) {
                const double error = work->baked.c[c][i] - work->reference.c[c][i];
                sum += error * error;
            }
        }
    }
    const double psnr = -10 * log10(sum / (channels * count) + 1e-12);
    mt_set_figure(audit, MULTUM_FIGURE_DRAWN, fmin(psnr, MAX_PSNR), false, 0);
}

/* Takes as many points of a jittered square grid as fit, starting at number `first`. */
static void scatter_points(mt_points *points, int columns, int first) {
    points->count = mt_min(columns * columns - first, MT_POINTS);
    for (int i = 0, column = first % columns, row = first / columns; i < points->count; i++) {
        const int number = first + i;
        points->u[i] = ((float)column + mt_audit_random(number, MT_RANDOM_JITTER)) / (float)columns;
        points->v[i] =
            ((float)row + mt_audit_random(number, MT_RANDOM_JITTER + 1)) / (float)columns;
        if (++column == columns) {
            column = 0;
            row++;
        }
    }
}

enum { LODS_PER_LEVEL = 3 };

/* The percentage of the area that passes the alpha test, at the first `count` LODs of a level. */
static void measure_passing(mt_workspace *work, const mt_audited_chain *chain, int level, int count,
                            float *shares) {
    const mt_subject *subject = work->subject;
    const float *tested = work->values.c[subject->tested_channel];
    const float *next = work->other.c[subject->tested_channel];
    const float cutoff = subject->base.plan->options.cutoff;
    int passed[LODS_PER_LEVEL] = {0};
    int all = 0;
    for (int first = 0; first < COVERAGE_COLUMNS * COVERAGE_COLUMNS; first += MT_POINTS) {
        scatter_points(&work->points, COVERAGE_COLUMNS, first);
        mt_drop_gutter_points(work, MT_POINTS_ONLY, 1);
        all += work->points.count;
        mt_fetch(work, chain, &work->points, (float)level, MT_FILTERED, &work->values);
        if (count > 1)
            mt_fetch(work, chain, &work->points, (float)level + 1, MT_FILTERED, &work->other);
        for (int k = 0; k < count; k++)
            passed[k] += MT_KERNELS(mt_passing_kernels, subject->call->cpu)
                             ->count(tested, k ? next : tested, (float)k / LODS_PER_LEVEL, cutoff,
                                     work->points.count);
    }
    for (int k = 0; k < count; k++)
        shares[k] = 100.0F * (float)passed[k] / (float)mt_max(all, 1);
}

float mt_source_coverage(mt_workspace *work) {
    float share;
    measure_passing(work, &work->subject->source, 0, 1, &share);
    return share;
}

void mt_measure_coverage(const mt_level_audit *audit) {
    const mt_subject *subject = audit->work->subject;
    enum { MIN_JUDGED_SIDE = 16 };
    const int side = mt_min(audit->width, audit->height);
    const int count = side > MIN_JUDGED_SIDE ? LODS_PER_LEVEL : 1;
    float shares[LODS_PER_LEVEL];
    float worst = 0;
    measure_passing(audit->work, &subject->baked, audit->level + subject->baked.first_level, count,
                    shares);
    for (int k = 0; k < count; k++)
        if (fabsf(shares[k] - audit->coverage) > fabsf(worst))
            worst = shares[k] - audit->coverage;
    /* The limit grows with whichever is smaller: the area that passes, or the area that fails. */
    const double limit = 0.4 + 0.08 * fminf(audit->coverage, 100 - audit->coverage);
    mt_set_figure(audit, MULTUM_FIGURE_COVERAGE, worst, side >= MIN_JUDGED_SIDE, limit);
}

/* Fits the error of partly transparent texels to a move towards `tint`, and keeps the worst fit. */
static void fit_halo(const mt_level_audit *audit, const mt_values *tint) {
    /* A halo is over LIMIT steps, and is also at least this share of the way to the tint. */
    static const double LIMIT = 5;
    static const double MIN_SHARE = 0.6;
    static const double MIN_JUDGED_WEIGHT = 20;
    const mt_workspace *work = audit->work;
    mt_pattern_fit fit = {0};
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < work->points.count; i++) {
            const float alpha = work->reference.c[3][i];
            const float right = work->reference.c[c][i];
            mt_add_to_fit(&fit, alpha * (1 - alpha), work->baked.c[c][i] - right,
                          tint->c[c][i] - right);
        }
    }
    const double limit =
        mt_fitted_share(fit) > MIN_SHARE ? LIMIT : fmax(LIMIT, MIN_SHARE * mt_pattern_steps(fit));
    if (mt_fitted_steps(fit) > audit->out->figures[MULTUM_FIGURE_HALO])
        mt_set_figure(audit, MULTUM_FIGURE_HALO, mt_fitted_steps(fit),
                      mt_is_judged(audit) && fit.weight > MIN_JUDGED_WEIGHT, limit);
}

void mt_measure_halo(const mt_level_audit *audit) {
    enum { MAX_HALO_COLUMNS = 90 }; /* the largest square grid that fits in MT_POINTS */
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const int level = audit->level + subject->baked.first_level;
    scatter_points(&work->points, mt_min(4 * mt_max(audit->width, audit->height), MAX_HALO_COLUMNS),
                   0);
    mt_drop_gutter_points(work, audit->level, 1);
    /* On level 0 a halo comes of the GPU's filter, which reads hidden texels. Below that it is in
     * the texels, and the same filter would add a little to the best of chains. */
    const mt_lookup_kind kind = level ? MT_TEXELS : MT_FILTERED;
    mt_fetch_both(work, audit->level, kind);
    /* Edges may take a tool's own black, */
    mt_values *over_black = &work->values;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < work->points.count; i++)
            over_black->c[c][i] = work->reference.c[c][i] * work->reference.c[3][i];
    mt_to_display(work, over_black);
    mt_to_display(work, &work->baked);
    mt_to_display(work, &work->reference);
    mt_set_figure(audit, MULTUM_FIGURE_HALO, 0, false, 0);
    fit_halo(audit, over_black);
    /* or, once filtered, the colour that the source hides. */
    if (level > 0) {
        mt_fetch(work, &subject->misweighted, &work->points, (float)level, kind, &work->other);
        mt_to_display(work, &work->other);
        fit_halo(audit, &work->other);
    }
}
