#include "audit/draw.h"

#include "bake/options.h"

mt_look mt_look_of(const mt_subject *s) {
    if (s->is_normal)
        return MT_LOOK_LIT;
    if (s->rough >= 0)
        return MT_LOOK_HIGHLIGHT;
    if (s->weighted)
        return s->tested >= 0 ? MT_LOOK_TESTED : MT_LOOK_BLENDED;
    return s->tested == 0 ? MT_LOOK_MASK : MT_LOOK_PLAIN;
}

static void shade(mt_probe *probe, mt_look look, float weight, mt_values *sum) {
    const mt_subject *s = probe->subject;
    const multum_bake_options *options = &s->base.plan.options;
    const int channel = mt_max(look == MT_LOOK_HIGHLIGHT ? s->rough : s->tested, 0);
    const mt_look_inputs shading = {
        .look = look,
        .channel = channel,
        .cutoff = options->cutoff,
        .gloss = options->channels[channel] == MULTUM_MEANING_GLOSS,
        .factor = mt_roughness_factor(options),
        .values = &probe->values,
        .normals = look == MT_LOOK_LIT ? &probe->values : &probe->normals,
        .towards = &probe->towards,
    };
    s->kernels->shade(&shading, probe->points.count, weight, sum);
}

static void clear(int count, mt_values *values) {
    for (int c = 0; c < 4; c++)
        memset(values->c[c], 0, mt_round_up((size_t)count, MT_MAX_LANES) * sizeof(float));
}

static void draw_reference(mt_probe *probe, const mt_drawing *d) {
    const mt_subject *s = probe->subject;
    const int count = probe->moved.count = probe->points.count, n = d->samples;
    /* Where shading is linear, means a few levels finer than the pixel stand for the source. */
    const int level = d->look <= MT_LOOK_BLENDED ? mt_max(d->level - (n >= 8 ? 3 : 2), 0) : 0;
    clear(count, &probe->truth);
    for (int i = 0; i < n * n; i++) {
        /* Each sample has its own row and column, so that the grid cannot beat with a mesh. */
        const int column = i % n, row = i / n;
        const float across = ((float)(column * n + row) + 0.5F) / (float)(n * n) - 0.5F,
                    down = ((float)(row * n + n - 1 - column) + 0.5F) / (float)(n * n) - 0.5F;
        s->kernels->offset(probe->points.u, probe->ddx[0], probe->ddy[0], across, down, count,
                           probe->moved.u);
        s->kernels->offset(probe->points.v, probe->ddx[1], probe->ddy[1], across, down, count,
                           probe->moved.v);
        mt_fetch(probe, &s->source, &probe->moved, (float)level, MT_FILTERED, &probe->values);
        if (d->look == MT_LOOK_HIGHLIGHT)
            mt_fetch(probe, &s->normals, &probe->moved, 0, MT_FILTERED, &probe->normals);
        shade(probe, d->look, 1 / (float)(n * n), &probe->truth);
    }
}

static void scatter_light(mt_probe *probe, mt_look look, int first) {
    /* A deviation of 0.2 for half vectors; a matt surface shows its bumps in a lower light. */
    const float spread = look == MT_LOOK_LIT ? 1.5F : 0.49F;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < probe->points.count; i++)
            probe->towards.c[c][i] =
                2 * probe->normals.c[c][i] - 1 +
                spread * (mt_chance(first + i, 10 + c) - mt_chance(first + i, 13 + c));
}

void mt_draw(mt_probe *probe, const mt_drawing *d) {
    const mt_subject *s = probe->subject;
    const int count = probe->points.count;
    /* Only the roughness is on trial, so its normals are the source's means. */
    if (d->look >= MT_LOOK_LIT)
        mt_fetch(probe, s->is_normal ? &s->source : &s->normals, &probe->points, 0, d->kind,
                 &probe->normals);
    if (d->look >= MT_LOOK_LIT && d->scatters_light)
        scatter_light(probe, d->look, d->first_pixel);
    mt_audited_chain as_drawn = s->baked;
    if (s->wrong_tag)
        as_drawn.reading.curve = MT_KEEP_CURVE;
    mt_fetch(probe, &as_drawn, &probe->points, 0, d->kind, &probe->values);
    if (d->look == MT_LOOK_BLENDED && s->tested >= 0) {
        /* A cutout's alpha is not an opacity, so its colour is blended by the source's. */
        mt_fetch(probe, &s->source, &probe->points, 0, d->kind, &probe->other);
        memcpy(probe->values.c[3], probe->other.c[3], (size_t)count * sizeof(float));
    }
    clear(count, &probe->baked);
    shade(probe, d->look, 1, &probe->baked);
    draw_reference(probe, d);
    mt_values *both[] = {&probe->baked, &probe->truth};
    for (int i = 0; i < 2; i++) {
        if (d->look == MT_LOOK_HIGHLIGHT)
            s->kernels->tone_map(count, both[i]);
        else
            mt_to_display(probe, both[i]);
    }
}
