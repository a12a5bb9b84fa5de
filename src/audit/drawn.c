/* Figures of what filtered lookups draw. */
#include "audit/draw.h"
#include "audit/measure.h"
#include "codec/coverage_kernels.h"

enum { FEWEST_PIXELS = 128, MOST_PIXELS = 2048, MOST_SAMPLES = 12, MOST_COLUMNS = 256 };

/* Few enough that their texels stay in the cache from one sample of the reference to the next. */
enum { PIXELS_AT_ONCE = 128 };

/* Those from `first` on of `count` square pixels at random places and turns, from this level's size
 * to the next's. */
static void scatter_pixels(const mt_measuring *m, int first, int count) {
    mt_probe *probe = m->probe;
    const multum_texture *shape = &probe->subject->shape;
    probe->points.count = mt_min(count - first, PIXELS_AT_ONCE);
    for (int i = 0; i < probe->points.count; i++) {
        const int n = m->level * MOST_PIXELS + first + i;
        const float side = exp2f((float)m->level + ((float)(first + i) + 0.5F) / (float)count),
                    turn = 6.2831853F * mt_chance(n, 2), x = side * cosf(turn),
                    y = side * sinf(turn);
        for (int attempt = 0; attempt < 32; attempt++) {
            const float u = mt_chance(n, 100 + attempt), v = mt_chance(n, 200 + attempt);
            probe->points.u[i] = u, probe->points.v[i] = v;
            if (!probe->subject->regions || mt_region_at(probe->subject->regions, u, v))
                break;
        }
        probe->ddx[0][i] = x / (float)shape->width, probe->ddx[1][i] = y / (float)shape->height;
        probe->ddy[0][i] = -y / (float)shape->width, probe->ddy[1][i] = x / (float)shape->height;
    }
}

void mt_measure_drawn(const mt_measuring *m) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const mt_look look = mt_look_of(s);
    const int level = m->level + s->baked.first, channels = look == MT_LOOK_PLAIN ? s->channels : 3,
              count = mt_clamp(m->width * m->height, FEWEST_PIXELS, MOST_PIXELS);
    mt_drawing drawing = {look == MT_LOOK_TESTED ? MT_LOOK_BLENDED : look, MT_TRILINEAR_PIXELS,
                          level, mt_min((2 << level) + 2, MOST_SAMPLES), .scatters_light = true};
    double sum = 0;
    for (; drawing.first_pixel < count; drawing.first_pixel += PIXELS_AT_ONCE) {
        scatter_pixels(m, drawing.first_pixel, count);
        mt_draw(probe, &drawing);
        for (int c = 0; c < channels; c++) {
            for (int i = 0; i < probe->points.count; i++) {
                const double miss = probe->baked.c[c][i] - probe->truth.c[c][i];
                sum += miss * miss;
            }
        }
    }
    const double decibels = -10 * log10(sum / (channels * count) + 1e-12);
    mt_set_figure(m, MULTUM_FIGURE_DRAWN, fmin(decibels, 99), false, 0);
}

/* The points from `first` on of a jittered square grid, as many as fit. */
static void scatter_points(mt_points *points, int columns, int first) {
    points->count = mt_min(columns * columns - first, MT_POINTS);
    for (int i = 0, column = first % columns, row = first / columns; i < points->count; i++) {
        const int n = first + i;
        points->u[i] = ((float)column + mt_chance(n, 5)) / (float)columns;
        points->v[i] = ((float)row + mt_chance(n, 6)) / (float)columns;
        if (++column == columns)
            column = 0, row++;
    }
}

/* In percent, at `count` LODs a third of a level apart. */
static void share_passing(mt_probe *probe, const mt_audited_chain *chain, int level, int count,
                          float *shares) {
    const mt_subject *s = probe->subject;
    const float *tested = probe->values.c[s->tested], *next = probe->other.c[s->tested],
                cutoff = s->base.plan.options.cutoff;
    int passed[3] = {0}, all = 0;
    for (int first = 0; first < MOST_COLUMNS * MOST_COLUMNS; first += MT_POINTS) {
        scatter_points(&probe->points, MOST_COLUMNS, first);
        mt_leave_out_gutters(probe, -1, 1);
        all += probe->points.count;
        mt_fetch(probe, chain, &probe->points, (float)level, MT_FILTERED, &probe->values);
        if (count > 1)
            mt_fetch(probe, chain, &probe->points, (float)level + 1, MT_FILTERED, &probe->other);
        for (int k = 0; k < count; k++)
            passed[k] +=
                MT_KERNELS(mt_passing_kernels, s->call->cpu)
                    ->count(tested, k ? next : tested, (float)k / 3, cutoff, probe->points.count);
    }
    for (int k = 0; k < count; k++)
        shares[k] = 100.0F * (float)passed[k] / (float)mt_max(all, 1);
}

float mt_source_coverage(mt_probe *probe) {
    float share;
    share_passing(probe, &probe->subject->source, 0, 1, &share);
    return share;
}

void mt_measure_coverage(const mt_measuring *m) {
    const mt_subject *s = m->probe->subject;
    const int side = mt_min(m->width, m->height), count = side > 16 ? 3 : 1;
    float shares[3], worst = 0;
    share_passing(m->probe, &s->baked, m->level + s->baked.first, count, shares);
    for (int k = 0; k < count; k++)
        worst = fabsf(shares[k] - m->coverage) > fabsf(worst) ? shares[k] - m->coverage : worst;
    const float lesser = fminf(m->coverage, 100 - m->coverage);
    mt_set_figure(m, MULTUM_FIGURE_COVERAGE, worst, side >= 16, 0.4 + 0.08 * lesser);
}

void mt_measure_halo(const mt_measuring *m) {
    mt_probe *probe = m->probe;
    const mt_subject *s = probe->subject;
    const int level = m->level + s->baked.first;
    scatter_points(&probe->points, mt_min(4 * mt_max(m->width, m->height), 90), 0);
    mt_leave_out_gutters(probe, m->level, 1);
    /* On level 0 a halo comes of the GPU's filter, which reads hidden texels. Below that it is in
     * the texels, and the same filter would add a little to the best of chains. */
    const mt_lookup_kind kind = level ? MT_TEXELS : MT_FILTERED;
    mt_fetch_both(probe, m->level, kind);
    /* Edges may take the colour that the source hides, or a tool's own black. */
    mt_values *tints[] = {&probe->values, &probe->other};
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < probe->points.count; i++)
            tints[0]->c[c][i] = probe->truth.c[c][i] * probe->truth.c[3][i];
    if (level > 0)
        mt_fetch(probe, &s->misweighted, &probe->points, (float)level, kind, tints[1]);
    mt_to_display(probe, &probe->baked), mt_to_display(probe, &probe->truth);
    mt_set_figure(m, MULTUM_FIGURE_HALO, 0, false, 0);
    for (int t = 0; t < 1 + (level > 0); t++) {
        mt_trace trace = {0};
        mt_to_display(probe, tints[t]);
        for (int c = 0; c < 3; c++) {
            for (int i = 0; i < probe->points.count; i++) {
                const float alpha = probe->truth.c[3][i], right = probe->truth.c[c][i];
                mt_add_to_trace(&trace, alpha * (1 - alpha), probe->baked.c[c][i] - right,
                                tints[t]->c[c][i] - right);
            }
        }
        if (mt_trace_steps(trace) > m->out->figures[MULTUM_FIGURE_HALO])
            mt_set_figure(m, MULTUM_FIGURE_HALO, mt_trace_steps(trace),
                          mt_is_judged(m) && trace.weight > 20,
                          mt_trace_share(trace) > 0.6 ? 5 : fmax(5, 0.6 * mt_pattern_steps(trace)));
    }
}
