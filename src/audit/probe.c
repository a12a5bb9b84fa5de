#include "audit/probe.h"

#include "base/memory.h"

mt_probe *mt_make_probes(const mt_subject *subject, int count) {
    mt_probe *probes = mt_allocate(subject->call, (size_t)count * sizeof *probes);
    for (int i = 0; probes && i < count; i++) {
        memset(&probes[i], 0, sizeof *probes); /* kernels read whole vectors */
        probes[i].subject = subject;
        memcpy(probes[i].wrap, subject->wrap, sizeof subject->wrap);
    }
    return probes;
}

void mt_fetch(const mt_probe *probe, const mt_audited_chain *chain, const mt_points *points,
              float level, mt_lookup_kind kind, mt_values *values) {
    const mt_lookups lookups = {kind,
                                points->count,
                                {points->u, points->v},
                                {probe->ddx[0], probe->ddx[1]},
                                {probe->ddy[0], probe->ddy[1]},
                                level - (float)chain->first,
                                {probe->wrap[0], probe->wrap[1]}};
    probe->subject->lookups->look_up(chain, &lookups, values);
    probe->subject->kernels->read(&chain->reading, points->count, values);
}

void mt_fetch_both(mt_probe *probe, int level, mt_lookup_kind kind) {
    const mt_subject *s = probe->subject;
    level += s->baked.first;
    mt_fetch(probe, &s->baked, &probe->points, (float)level, kind, &probe->baked);
    mt_fetch(probe, &s->source, &probe->points, (float)level, kind, &probe->truth);
}

void mt_to_display(const mt_probe *probe, mt_values *values) {
    const mt_subject *s = probe->subject;
    if (s->is_hdr)
        s->kernels->tone_map(probe->points.count, values);
    if (s->base.plan.is_light || s->source_srgb)
        s->kernels->encode(probe->points.count, values);
}

void mt_add_texel(mt_probe *probe, int level, int x, int y) {
    const multum_level *sides = &probe->subject->shape.levels[level];
    mt_points *points = &probe->points;
    points->u[points->count] = ((float)x + 0.5F) / (float)sides->width;
    points->v[points->count++] = ((float)y + 0.5F) / (float)sides->height;
}

static bool is_inside(const mt_subject *s, float u, float v, const float reach[2]) {
    const uint32_t region = mt_region_at(s->regions, u, v);
    bool inside = region > 0;
    for (int i = 0; i < 9 && inside && reach[0] > 0; i++) {
        const int across = i % 3 - 1, down = i / 3 - 1;
        inside = mt_region_at(s->regions, u + (float)across * reach[0],
                              v + (float)down * reach[1]) == region;
    }
    return inside;
}

void mt_leave_out_gutters(mt_probe *probe, int level, int run) {
    const mt_subject *s = probe->subject;
    mt_points *points = &probe->points;
    if (!s->regions)
        return;
    const float reach[2] = {level < 0 ? 0 : 0.49F / (float)s->shape.levels[level].width,
                            level < 0 ? 0 : 0.49F / (float)s->shape.levels[level].height};
    int kept = 0;
    for (int first = 0; first < points->count; first += run) {
        bool inside = true;
        for (int i = first; i < first + run && inside; i++)
            inside = is_inside(s, points->u[i], points->v[i], reach);
        for (int i = first; i < first + run && inside; i++)
            points->u[kept] = points->u[i], points->v[kept++] = points->v[i];
    }
    points->count = kept;
}
