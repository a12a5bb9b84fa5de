/* Figures of a level's texels against the source's means, on a sample of 4x4 patches. */
#include "audit/measure.h"

enum { PATCH = 16, MOST_PATCHES = MT_POINTS / PATCH };

/* Patches lie as BCn's blocks do, one in each of equal runs of them. */
static void choose_patches(const mt_measuring *m) {
    const int columns = mt_ceil_div(m->width, 4), all = columns * mt_ceil_div(m->height, 4),
              count = mt_min(all, MOST_PATCHES);
    m->probe->points.count = 0;
    for (int p = 0; p < count; p++) {
        const int patch = (int)((p + (double)mt_chance(p, 7)) * all / count);
        for (int i = 0; i < PATCH; i++)
            mt_add_texel(m->probe, m->level, (patch % columns * 4 + i % 4) % m->width,
                         (patch / columns * 4 + i / 4) % m->height);
    }
}

static double patch_mean(const float *values) {
    double sum = 0;
    for (int i = 0; i < PATCH; i++)
        sum += values[i];
    return sum / PATCH;
}

static void measure_compression(const mt_measuring *m) {
    const mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    double error = 0, detail = 0, weight = 0;
    for (int c = 0; c < 4; c++) {
        /* A tested channel is moved on purpose, and has its own figure. */
        for (int p = 0; p < probe->points.count && mt_holds_mean(s, 0, c) && c != s->tested;
             p += PATCH) {
            const float *truth = probe->truth.c[c];
            const double mean = patch_mean(truth + p);
            for (int i = p; i < p + PATCH; i++) {
                const double w = s->weighted ? probe->truth.c[3][i] : 1,
                             miss = probe->baked.c[c][i] - truth[i];
                error += w * miss * miss, detail += w * (truth[i] - mean) * (truth[i] - mean);
                weight += w;
            }
        }
    }
    /* A level 0 that was filtered also differs by its filter, in step with the detail. */
    const double slack = s->baked.first > 0 || s->stretched ? 0.6 : 0;
    if (weight > 0)
        mt_set_figure(m, MULTUM_FIGURE_COMPRESSION, 255 * sqrt(error / weight), weight >= 64,
                      (!s->weighted    ? 6.5
                       : s->tested < 0 ? 9
                                       : 12) +
                          slack * 255 * sqrt(detail / weight));
}

/* Edges are left to the halo's figure. */
static bool is_opaque(const mt_probe *probe, int i) {
    return !probe->subject->weighted || probe->truth.c[3][i] > 0.98F;
}

/* Filters keep the mean of linear light, so the means are taken before the display's curve. Each
 * channel of `means` gets the source's, the baked level's and that of filtering sRGB values.
 * Returns how many texels count. */
static int take_means(const mt_measuring *m, float means[4][3]) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const int level = m->level + s->baked.first, count = probe->points.count;
    const bool has_model = s->in_gamma.count && level > 0;
    if (has_model)
        mt_fetch(probe, &s->in_gamma, &probe->points, (float)level, MT_TEXELS, &probe->other);
    const mt_values *each[] = {&probe->truth, &probe->baked,
                               has_model ? &probe->other : &probe->truth};
    int opaque = 0;
    for (int i = 0; i < count; i++)
        opaque += is_opaque(probe, i);
    for (int k = 0; k < 3; k++) {
        for (int c = 0; c < 4; c++) {
            double sum = 0;
            for (int i = 0; i < count; i++) {
                const double value = is_opaque(probe, i) ? each[k]->c[c][i] : 0;
                sum += s->is_hdr && c < 3 ? fmax(value, 0) / (1 + fabs(value)) : value;
            }
            probe->values.c[c][k] = (float)(sum / mt_max(opaque, 1));
        }
    }
    if (s->base.plan.is_light || s->source_srgb)
        s->kernels->encode(3, &probe->values);
    for (int c = 0; c < 4; c++)
        memcpy(means[c], probe->values.c[c], sizeof means[c]);
    return opaque;
}

static void measure_brightness(mt_measuring *m, float means[4][3], int opaque) {
    const mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    for (int c = 0; c < (s->base.plan.is_light ? 3 : 4); c++) {
        const double drift = 255 * (means[c][1] - means[c][0]),
                     in_gamma = 255 * (means[c][2] - means[c][0]);
        if (!mt_holds_mean(s, m->level, c) ||
            fabs(drift) <= fabsf(m->out->figures[MULTUM_FIGURE_BRIGHTNESS]))
            continue;
        /* Blocks move the mean too, by a part of how far they scatter the texels. */
        mt_trace errors = {0};
        for (int i = 0; i < probe->points.count; i++)
            mt_add_to_trace(&errors, is_opaque(probe, i),
                            probe->baked.c[c][i] - probe->truth.c[c][i], 1);
        m->like_gamma = drift < 0 && in_gamma < 0.5 * drift;
        mt_set_figure(m, MULTUM_FIGURE_BRIGHTNESS, drift,
                      m->level + s->baked.first > 0 && mt_is_judged(m) && opaque >= 256,
                      (m->like_gamma ? 1.5 : 4) + 0.3 * mt_unexplained_steps(errors));
    }
}

static double load_normal(const mt_values *values, int i, double normal[3]) {
    for (int c = 0; c < 3; c++)
        normal[c] = 2 * values->c[c][i] - 1;
    return sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
}

static double degrees(double cosine) {
    return acos(fmax(fmin(cosine, 1), -1)) * (180 / M_PI);
}

static void measure_normals(const mt_measuring *m) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const int count = probe->points.count;
    mt_fetch(probe, &s->source, &probe->points, 0, MT_TEXELS, &probe->other);
    double length = 0, source_length = 0, angle = 0, spread = 0;
    for (int i = 0; i < count; i++) {
        double baked[3], mean[3], one[3], towards_baked = 0, towards_one = 0;
        const double baked_length = load_normal(&probe->baked, i, baked),
                     mean_length = load_normal(&probe->truth, i, mean),
                     one_length = load_normal(&probe->other, i, one);
        for (int c = 0; c < 3; c++)
            towards_baked += mean[c] * baked[c], towards_one += mean[c] * one[c];
        length += baked_length / count, source_length += one_length / count;
        angle += degrees((towards_baked + 1e-12) / (mean_length * baked_length + 1e-12)) / count;
        spread += degrees((towards_one + 1e-12) / (mean_length * one_length + 1e-12)) / count;
    }
    /* A chain is not to blame for a source whose own normals are short. */
    if (!s->baked.reading.rebuild_z)
        mt_set_figure(m, MULTUM_FIGURE_NORMAL_LENGTH, 100 * (1 - length), mt_is_judged(m),
                      2 + 100 * fabs(1 - source_length));
    /* Among normals that disagree, the mean is not the only fair choice. Short ones turn when z is
     * rebuilt. */
    mt_set_figure(m, MULTUM_FIGURE_NORMAL_ANGLE, angle, mt_is_judged(m),
                  5 + 0.5 * spread +
                      (s->baked.reading.rebuild_z ? 50 * fabs(1 - source_length) : 0));
}

static void measure_roughness(const mt_measuring *m) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const int c = s->rough, count = probe->points.count;
    mt_fetch(probe, &s->widened, &probe->points, (float)(m->level + s->baked.first), MT_TEXELS,
             &probe->other);
    const double step = (s->base.plan.options.channels[c] == MULTUM_MEANING_GLOSS ? -255.0 : 255.0);
    double wanted = 0, lost = 0;
    for (int i = 0; i < count; i++) {
        wanted += (probe->other.c[0][i] - probe->truth.c[c][i]) * step / count;
        lost += (probe->other.c[0][i] - probe->baked.c[c][i]) * step / count;
    }
    mt_set_figure(m, MULTUM_FIGURE_ROUGHNESS, fmax(lost, 0), mt_is_judged(m),
                  fmax(4, 0.7 * wanted));
}

/* Blocks put their channels on one line, so a quieter channel loses the detail that the busiest
 * does not share, and follows the busiest instead. */
static void trace_shared_lines(const mt_probe *probe, int p, mt_trace traces[4]) {
    const int channels = probe->subject->channels;
    double detail[4][PATCH], energy[4] = {0};
    int busiest = 0;
    for (int c = 0; c < channels; c++) {
        const double mean = patch_mean(probe->truth.c[c] + p);
        for (int i = 0; i < PATCH; i++)
            detail[c][i] = probe->truth.c[c][p + i] - mean,
            energy[c] += detail[c][i] * detail[c][i];
        busiest = energy[c] > energy[busiest] ? c : busiest;
    }
    for (int c = 0; c < channels; c++) {
        mt_trace shared = {0};
        for (int i = 0; i < PATCH; i++)
            mt_add_to_trace(&shared, 1, detail[c][i], detail[busiest][i]);
        for (int i = 0; i < PATCH; i++)
            mt_add_to_trace(&traces[c], 1, probe->baked.c[c][p + i] - probe->truth.c[c][p + i],
                            mt_trace_share(shared) * detail[busiest][i] - detail[c][i]);
    }
}

static void measure_crosstalk(mt_measuring *m) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const int level = m->level + s->baked.first;
    mt_trace traces[4] = {{0}};
    m->by_alpha = level > 0;
    if (!m->by_alpha) {
        for (int p = 0; p < probe->points.count; p += PATCH)
            trace_shared_lines(probe, p, traces);
    } else if (s->misweighted.count) {
        mt_fetch(probe, &s->misweighted, &probe->points, (float)level, MT_TEXELS, &probe->other);
        mt_to_display(probe, &probe->other);
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < probe->points.count && mt_holds_mean(s, m->level, c); i++)
                mt_add_to_trace(&traces[c], 1, probe->baked.c[c][i] - probe->truth.c[c][i],
                                probe->other.c[c][i] - probe->truth.c[c][i]);
    } else {
        return;
    }
    mt_trace worst = {0};
    for (int c = 0; c < 4; c++)
        worst = mt_trace_steps(traces[c]) > mt_trace_steps(worst) ? traces[c] : worst;
    mt_set_figure(m, MULTUM_FIGURE_CROSSTALK, mt_trace_steps(worst), mt_is_judged(m),
                  fmax(5, 0.4 * mt_pattern_steps(worst)));
}

void mt_measure_texels(mt_measuring *m) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    choose_patches(m);
    mt_leave_out_gutters(probe, m->level, PATCH);
    if (s->regions && probe->points.count < 8 * PATCH)
        return;
    mt_fetch_both(probe, m->level, MT_TEXELS);
    float means[4][3];
    const int opaque = s->is_normal ? 0 : take_means(m, means);
    if (s->is_normal)
        measure_normals(m);
    if (s->rough >= 0)
        measure_roughness(m);
    mt_to_display(probe, &probe->baked), mt_to_display(probe, &probe->truth);
    if (opaque)
        measure_brightness(m, means, opaque);
    if (m->level == 0)
        measure_compression(m);
    if (!s->base.plan.is_light && !s->is_normal && s->channels > 1)
        measure_crosstalk(m);
}
