/* Measures a level's texels against the box-filtered source, on a sample of 4x4 patches:
 * compression error, the drift of the mean, normals' length and angle, missing roughness, and
 * cross-talk between channels. */
#include "audit/measure.h"

enum { PATCH_TEXELS = 16, MAX_PATCHES = MT_POINTS / PATCH_TEXELS };

/* Patches line up with BCn's blocks. The sample is stratified: one from each of equal runs of them.
 */
static void choose_patches(const mt_level_audit *audit) {
    const int columns = mt_ceil_div(audit->width, 4);
    const int all = columns * mt_ceil_div(audit->height, 4);
    const int count = mt_min(all, MAX_PATCHES);
    audit->work->points.count = 0;
    for (int p = 0; p < count; p++) {
        const int patch = (int)((p + (double)mt_audit_random(p, MT_RANDOM_PATCH)) * all / count);
        for (int i = 0; i < PATCH_TEXELS; i++)
            mt_add_texel(audit->work, audit->level, (patch % columns * 4 + i % 4) % audit->width,
                         (patch / columns * 4 + i / 4) % audit->height);
    }
}

static double patch_mean(const float *values) {
    double sum = 0;
    for (int i = 0; i < PATCH_TEXELS; i++)
        sum += values[i];
    return sum / PATCH_TEXELS;
}

/* In steps RMS. Alpha takes bits from colour, and keeping a cutout's coverage takes more. */
static double compression_limit(const mt_subject *subject) {
    if (!subject->has_opacity)
        return 6.5;
    return subject->tested_channel < 0 ? 9 : 12;
}

static void measure_compression(const mt_level_audit *audit) {
    const mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    double error = 0;
    double detail = 0;
    double weight = 0;
    for (int c = 0; c < 4; c++) {
        /* A tested channel is moved on purpose, and has its own figure. */
        if (!mt_holds_mean(subject, 0, c) || c == subject->tested_channel)
            continue;
        for (int start = 0; start < work->points.count; start += PATCH_TEXELS) {
            const float *reference = work->reference.c[c];
            const double mean = patch_mean(reference + start);
            for (int i = start; i < start + PATCH_TEXELS; i++) {
                const double opacity = subject->has_opacity ? work->reference.c[3][i] : 1;
                const double difference = work->baked.c[c][i] - reference[i];
                error += opacity * difference * difference;
                detail += opacity * (reference[i] - mean) * (reference[i] - mean);
                weight += opacity;
            }
        }
    }
    /* A level 0 that was filtered also differs by its filter, in step with the detail. */
    const double slack = subject->baked.first_level > 0 || subject->stretched ? 0.6 : 0;
    if (weight > 0)
        mt_set_figure(audit, MULTUM_FIGURE_COMPRESSION, 255 * sqrt(error / weight), weight >= 64,
                      compression_limit(subject) + slack * 255 * sqrt(detail / weight));
}

/* Edges are left to the halo's figure. */
static bool is_opaque(const mt_workspace *work, int i) {
    return !work->subject->has_opacity || work->reference.c[3][i] > 0.98F;
}

/* What each channel's mean is taken of: the source, the baked level, and the level that filtering
 * sRGB values would give. */
enum { OF_SOURCE, OF_BAKED, IN_GAMMA, MEAN_KINDS };

/* Takes the means of the opaque texels, and returns how many there are. Filters keep the mean of
 * linear light, so the means are encoded for display only afterwards. */
static int take_means(const mt_level_audit *audit, float means[4][MEAN_KINDS]) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const int level = audit->level + subject->baked.first_level;
    const int count = work->points.count;
    const bool has_model = subject->in_gamma.count && level > 0;
    if (has_model)
        mt_fetch(work, &subject->in_gamma, &work->points, (float)level, MT_TEXELS, &work->other);
    const mt_values *each[MEAN_KINDS] = {[OF_SOURCE] = &work->reference,
                                         [OF_BAKED] = &work->baked,
                                         [IN_GAMMA] = has_model ? &work->other : &work->reference};
    int opaque = 0;
    for (int i = 0; i < count; i++)
        opaque += is_opaque(work, i);
    for (int k = 0; k < MEAN_KINDS; k++) {
        for (int c = 0; c < 4; c++) {
            double sum = 0;
            for (int i = 0; i < count; i++) {
                const double value = is_opaque(work, i) ? each[k]->c[c][i] : 0;
                sum += subject->is_hdr && c < 3 ? fmax(value, 0) / (1 + fabs(value)) : value;
            }
            work->values.c[c][k] = (float)(sum / mt_max(opaque, 1));
        }
    }
    if (subject->base.plan->is_light || subject->source_srgb)
        subject->kernels->encode(MEAN_KINDS, &work->values);
    for (int c = 0; c < 4; c++)
        memcpy(means[c], work->values.c[c], sizeof means[c]);
    return opaque;
}

static void measure_brightness(mt_level_audit *audit, float means[4][MEAN_KINDS], int opaque) {
    const mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    for (int c = 0; c < (subject->base.plan->is_light ? 3 : 4); c++) {
        const double drift = 255 * (means[c][OF_BAKED] - means[c][OF_SOURCE]);
        const double in_gamma = 255 * (means[c][IN_GAMMA] - means[c][OF_SOURCE]);
        if (!mt_holds_mean(subject, audit->level, c) ||
            fabs(drift) <= fabsf(audit->out->figures[MULTUM_FIGURE_BRIGHTNESS]))
            continue;
        /* Blocks move the mean too, by a part of how far they scatter the texels. */
        mt_pattern_fit errors = {0};
        for (int i = 0; i < work->points.count; i++)
            mt_add_to_fit(&errors, is_opaque(work, i),
                          work->baked.c[c][i] - work->reference.c[c][i], 1);
        /* Darkening that filtering in gamma space explains is a sure fault, and has a lower limit.
         */
        audit->like_gamma = drift < 0 && in_gamma < 0.5 * drift;
        mt_set_figure(audit, MULTUM_FIGURE_BRIGHTNESS, drift,
                      audit->level + subject->baked.first_level > 0 && mt_is_judged(audit) &&
                          opaque >= 256,
                      (audit->like_gamma ? 1.5 : 4) + 0.3 * mt_unexplained_steps(errors));
    }
}

/* Returns its length. */
static double load_normal(const mt_values *values, int i, double normal[3]) {
    for (int c = 0; c < 3; c++)
        normal[c] = 2 * values->c[c][i] - 1;
    return sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
}

static double degrees(double cosine) {
    return acos(fmax(fmin(cosine, 1), -1)) * (180 / M_PI);
}

static void measure_normals(const mt_level_audit *audit) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const int count = work->points.count;
    /* One texel of the source at each point shows how long its normals are, and how they scatter.
     */
    mt_fetch(work, &subject->source, &work->points, 0, MT_TEXELS, &work->other);
    double length = 0;
    double source_length = 0;
    double angle = 0;
    double scatter = 0;
    for (int i = 0; i < count; i++) {
        double baked[3];
        double mean[3];
        double single[3];
        double dot_baked = 0;
        double dot_single = 0;
        const double baked_length = load_normal(&work->baked, i, baked);
        const double mean_length = load_normal(&work->reference, i, mean);
        const double single_length = load_normal(&work->other, i, single);
        for (int c = 0; c < 3; c++) {
            dot_baked += mean[c] * baked[c];
            dot_single += mean[c] * single[c];
        }
        length += baked_length / count;
        source_length += single_length / count;
        angle += degrees((dot_baked + 1e-12) / (mean_length * baked_length + 1e-12)) / count;
        scatter += degrees((dot_single + 1e-12) / (mean_length * single_length + 1e-12)) / count;
    }
    /* A chain is not to blame for a source whose own normals are short. */
    if (!subject->baked.reading.rebuild_z)
        mt_set_figure(audit, MULTUM_FIGURE_NORMAL_LENGTH, 100 * (1 - length), mt_is_judged(audit),
                      2 + 100 * fabs(1 - source_length));
    /* Among normals that disagree, the mean is not the only fair choice. Short ones turn when z is
     * rebuilt. */
    mt_set_figure(audit, MULTUM_FIGURE_NORMAL_ANGLE, angle, mt_is_judged(audit),
                  5 + 0.5 * scatter +
                      (subject->baked.reading.rebuild_z ? 50 * fabs(1 - source_length) : 0));
}

/* `wanted` is how much a bake would widen the roughness, and `lost` how much of that is missing. */
static void measure_roughness(const mt_level_audit *audit) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const int c = subject->roughness_channel;
    const int count = work->points.count;
    mt_fetch(work, &subject->widened, &work->points,
             (float)(audit->level + subject->baked.first_level), MT_TEXELS, &work->other);
    const double step =
        (subject->base.plan->options.channels[c] == MULTUM_MEANING_GLOSS ? -255.0 : 255.0);
    double wanted = 0;
    double lost = 0;
    for (int i = 0; i < count; i++) {
        wanted += (work->other.c[0][i] - work->reference.c[c][i]) * step / count;
        lost += (work->other.c[0][i] - work->baked.c[c][i]) * step / count;
    }
    mt_set_figure(audit, MULTUM_FIGURE_ROUGHNESS, fmax(lost, 0), mt_is_judged(audit),
                  fmax(4, 0.7 * wanted));
}

/* A block codec puts a block's colours on one line, so a quieter channel loses the detail that the
 * busiest does not share, and follows the busiest instead. This fits a patch's errors to that. */
static void fit_shared_lines(const mt_workspace *work, int start, mt_pattern_fit fits[4]) {
    const int channels = work->subject->channels;
    double detail[4][PATCH_TEXELS];
    double energy[4] = {0};
    int busiest = 0;
    for (int c = 0; c < channels; c++) {
        const double mean = patch_mean(work->reference.c[c] + start);
        for (int i = 0; i < PATCH_TEXELS; i++) {
            detail[c][i] = work->reference.c[c][start + i] - mean;
            energy[c] += detail[c][i] * detail[c][i];
        }
        if (energy[c] > energy[busiest])
            busiest = c;
    }
    for (int c = 0; c < channels; c++) {
        mt_pattern_fit shared = {0};
        for (int i = 0; i < PATCH_TEXELS; i++)
            mt_add_to_fit(&shared, 1, detail[c][i], detail[busiest][i]);
        for (int i = 0; i < PATCH_TEXELS; i++)
            mt_add_to_fit(&fits[c], 1,
                          work->baked.c[c][start + i] - work->reference.c[c][start + i],
                          mt_fitted_share(shared) * detail[busiest][i] - detail[c][i]);
    }
}

/* On level 0 cross-talk comes of the blocks, and below it of weighting data by alpha. */
static void measure_crosstalk(mt_level_audit *audit) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    const int level = audit->level + subject->baked.first_level;
    mt_pattern_fit fits[4] = {{0}};
    audit->by_alpha = level > 0;
    if (!audit->by_alpha) {
        for (int start = 0; start < work->points.count; start += PATCH_TEXELS)
            fit_shared_lines(work, start, fits);
    } else if (subject->misweighted.count) {
        mt_fetch(work, &subject->misweighted, &work->points, (float)level, MT_TEXELS, &work->other);
        mt_to_display(work, &work->other);
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < work->points.count && mt_holds_mean(subject, audit->level, c); i++)
                mt_add_to_fit(&fits[c], 1, work->baked.c[c][i] - work->reference.c[c][i],
                              work->other.c[c][i] - work->reference.c[c][i]);
    } else {
        return;
    }
    mt_pattern_fit worst = {0};
    for (int c = 0; c < 4; c++)
        if (mt_fitted_steps(fits[c]) > mt_fitted_steps(worst))
            worst = fits[c];
    mt_set_figure(audit, MULTUM_FIGURE_CROSSTALK, mt_fitted_steps(worst), mt_is_judged(audit),
                  fmax(5, 0.4 * mt_pattern_steps(worst)));
}

void mt_measure_texels(mt_level_audit *audit) {
    mt_workspace *work = audit->work;
    const mt_subject *subject = work->subject;
    choose_patches(audit);
    mt_drop_gutter_points(work, audit->level, PATCH_TEXELS);
    if (subject->regions && work->points.count < 8 * PATCH_TEXELS)
        return;
    mt_fetch_both(work, audit->level, MT_TEXELS);
    float means[4][MEAN_KINDS];
    const int opaque = subject->is_normal ? 0 : take_means(audit, means);
    if (subject->is_normal)
        measure_normals(audit);
    if (subject->roughness_channel >= 0)
        measure_roughness(audit);
    mt_to_display(work, &work->baked);
    mt_to_display(work, &work->reference);
    if (opaque)
        measure_brightness(audit, means, opaque);
    if (audit->level == 0)
        measure_compression(audit);
    if (!subject->base.plan->is_light && !subject->is_normal && subject->channels > 1)
        measure_crosstalk(audit);
}
