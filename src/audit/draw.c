#include "audit/draw.h"

#include "bake/options.h"

mt_shading_mode mt_shading_mode_of(const mt_subject *subject) {
    if (subject->is_normal)
        return MT_SHADE_LIT;
    if (subject->roughness_channel >= 0)
        return MT_SHADE_HIGHLIGHT;
    if (subject->has_opacity)
        return subject->tested_channel >= 0 ? MT_SHADE_TESTED : MT_SHADE_BLENDED;
    return subject->tested_channel == 0 ? MT_SHADE_MASK : MT_SHADE_PLAIN;
}

static void shade(mt_workspace *work, mt_shading_mode mode, float weight, mt_values *sum) {
    const mt_subject *subject = work->subject;
    const multum_bake_options *options = &subject->base.plan->options;
    const int channel = mt_max(
        mode == MT_SHADE_HIGHLIGHT ? subject->roughness_channel : subject->tested_channel, 0);
    const mt_shading_inputs inputs = {
        .mode = mode,
        .channel = channel,
        .cutoff = options->cutoff,
        .gloss = options->channels[channel] == MULTUM_MEANING_GLOSS,
        .factor = mt_roughness_factor(options),
        .values = &work->values,
        .normals = mode == MT_SHADE_LIT ? &work->values : &work->normals,
        .towards = &work->towards,
    };
    subject->kernels->shade(&inputs, work->points.count, weight, sum);
}

static void clear(int count, mt_values *values) {
    for (int c = 0; c < 4; c++)
        memset(values->c[c], 0, mt_round_up((size_t)count, MT_MAX_LANES) * sizeof(float));
}

static void draw_reference(mt_workspace *work, const mt_drawing *drawing) {
    const mt_subject *subject = work->subject;
    const int count = work->points.count;
    const int side = drawing->samples;
    work->moved.count = count;
    /* Where shading is linear, means a few levels finer than the pixel stand for the source. */
    const int levels_finer = side >= 8 ? 3 : 2;
    const int level =
        mt_is_linear_shading(drawing->mode) ? mt_max(drawing->level - levels_finer, 0) : 0;
    clear(count, &work->reference);
    for (int i = 0; i < side * side; i++) {
        /* Each sample has its own row and column, so that the grid cannot beat with a mesh. */
        const int column = i % side;
        const int row = i / side;
        const float across = ((float)(column * side + row) + 0.5F) / (float)(side * side) - 0.5F;
        const float down =
            ((float)(row * side + side - 1 - column) + 0.5F) / (float)(side * side) - 0.5F;
        subject->kernels->offset(work->points.u, work->ddx[0], work->ddy[0], across, down, count,
                                 work->moved.u);
        subject->kernels->offset(work->points.v, work->ddx[1], work->ddy[1], across, down, count,
                                 work->moved.v);
        mt_fetch(work, &subject->source, &work->moved, (float)level, MT_FILTERED, &work->values);
        if (drawing->mode == MT_SHADE_HIGHLIGHT)
            mt_fetch(work, &subject->normals, &work->moved, 0, MT_FILTERED, &work->normals);
        shade(work, drawing->mode, 1 / (float)(side * side), &work->reference);
    }
}

static void scatter_light(mt_workspace *work, mt_shading_mode mode, int first) {
    /* A deviation of 0.2 for half vectors; a matt surface shows its bumps in a lower light. */
    const float scatter = mode == MT_SHADE_LIT ? 1.5F : 0.49F;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < work->points.count; i++)
            work->towards.c[c][i] = 2 * work->normals.c[c][i] - 1 +
                                    scatter * (mt_audit_random(first + i, MT_RANDOM_LIGHT + c) -
                                               mt_audit_random(first + i, MT_RANDOM_LIGHT + 3 + c));
}

void mt_draw(mt_workspace *work, const mt_drawing *drawing) {
    const mt_subject *subject = work->subject;
    const int count = work->points.count;
    if (drawing->mode == MT_SHADE_LIT || drawing->mode == MT_SHADE_HIGHLIGHT) {
        /* The source's mean normals place the light. A roughness map is also shaded with them, so
         * that only its own errors show. */
        mt_fetch(work, subject->is_normal ? &subject->source : &subject->normals, &work->points, 0,
                 drawing->kind, &work->normals);
        if (drawing->scatters_light)
            scatter_light(work, drawing->mode, drawing->first_pixel);
    }
    /* A GPU believes the file's sRGB tag, even if it is wrong. */
    mt_audited_chain as_drawn = subject->baked;
    if (subject->wrong_tag)
        as_drawn.reading.curve = MT_KEEP_CURVE;
    mt_fetch(work, &as_drawn, &work->points, 0, drawing->kind, &work->values);
    if (drawing->mode == MT_SHADE_BLENDED && subject->tested_channel >= 0) {
        /* A cutout's alpha is not an opacity, so its colour is blended by the source's. */
        mt_fetch(work, &subject->source, &work->points, 0, drawing->kind, &work->other);
        memcpy(work->values.c[3], work->other.c[3], (size_t)count * sizeof(float));
    }
    clear(count, &work->baked);
    shade(work, drawing->mode, 1, &work->baked);
    draw_reference(work, drawing);
    mt_values *both[] = {&work->baked, &work->reference};
    for (int i = 0; i < 2; i++) {
        if (drawing->mode == MT_SHADE_HIGHLIGHT)
            subject->kernels->tone_map(count, both[i]);
        else
            mt_to_display(work, both[i]);
    }
}
