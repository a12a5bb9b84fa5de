#include "audit/workspace.h"

#include "base/memory.h"

mt_workspace *mt_make_workspaces(const mt_subject *subject, int count) {
    mt_workspace *workspaces = mt_allocate(subject->call, (size_t)count * sizeof *workspaces);
    for (int i = 0; workspaces && i < count; i++) {
        memset(&workspaces[i], 0, sizeof *workspaces); /* kernels read whole vectors */
        workspaces[i].subject = subject;
        memcpy(workspaces[i].wrap, subject->wrap, sizeof subject->wrap);
    }
    return workspaces;
}

void mt_fetch(const mt_workspace *work, const mt_audited_chain *chain, const mt_points *points,
              float level, mt_lookup_kind kind, mt_values *values) {
    const mt_lookups lookups = {
        .kind = kind,
        .count = points->count,
        .at = {points->u, points->v},
        .ddx = {work->ddx[0], work->ddx[1]},
        .ddy = {work->ddy[0], work->ddy[1]},
        .lod = level - (float)chain->first_level,
        .wrap = {work->wrap[0], work->wrap[1]},
    };
    work->subject->lookups->look_up(chain, &lookups, values);
    work->subject->kernels->read(&chain->reading, points->count, values);
}

void mt_fetch_both(mt_workspace *work, int level, mt_lookup_kind kind) {
    const mt_subject *subject = work->subject;
    level += subject->baked.first_level;
    mt_fetch(work, &subject->baked, &work->points, (float)level, kind, &work->baked);
    mt_fetch(work, &subject->source, &work->points, (float)level, kind, &work->reference);
}

void mt_to_display(const mt_workspace *work, mt_values *values) {
    const mt_subject *subject = work->subject;
    if (subject->is_hdr)
        subject->kernels->tone_map(work->points.count, values);
    if (subject->base.plan->is_light || subject->source_srgb)
        subject->kernels->encode(work->points.count, values);
}

void mt_add_texel(mt_workspace *work, int level, int x, int y) {
    const multum_level *sides = &work->subject->shape.levels[level];
    mt_points *points = &work->points;
    points->u[points->count] = ((float)x + 0.5F) / (float)sides->width;
    points->v[points->count++] = ((float)y + 0.5F) / (float)sides->height;
}

/* Whether a point, and the eight around it at `reach`, all lie in one region. */
static bool is_inside(const mt_subject *subject, float u, float v, const float reach[2]) {
    const uint32_t region = mt_region_at(subject->regions, u, v);
    bool inside = region > 0;
    for (int i = 0; i < 9 && inside && reach[0] > 0; i++) {
        const int across = i % 3 - 1;
        const int down = i / 3 - 1;
        inside = mt_region_at(subject->regions, u + (float)across * reach[0],
                              v + (float)down * reach[1]) == region;
    }
    return inside;
}

void mt_drop_gutter_points(mt_workspace *work, int level, int run) {
    const mt_subject *subject = work->subject;
    mt_points *points = &work->points;
    if (!subject->regions)
        return;
    float reach[2] = {0};
    if (level != MT_POINTS_ONLY) {
        const float almost_half = 0.49F;
        reach[0] = almost_half / (float)subject->shape.levels[level].width;
        reach[1] = almost_half / (float)subject->shape.levels[level].height;
    }
    int kept = 0;
    for (int first = 0; first < points->count; first += run) {
        bool inside = true;
        for (int i = first; i < first + run && inside; i++)
            inside = is_inside(subject, points->u[i], points->v[i], reach);
        for (int i = first; i < first + run && inside; i++) {
            points->u[kept] = points->u[i];
            points->v[kept++] = points->v[i];
        }
    }
    points->count = kept;
}
