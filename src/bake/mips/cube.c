/* A cube's faces are filtered together, so that the filter reaches across their seams. Each is then
 * refined as a 2D image, and last its hidden colour is dilated across the seams. */
#include "bake/mips/cube.h"

#include "bake/load/normal_map.h"
#include "bake/mips/levels.h"
#include "base/scheduler.h"
#include "mip/solid/cube_chain.h"
#include "texture/stack.h"

typedef struct cube {
    mt_levels first_face; /* each of whose images is followed by the other five */
    const multum_input *const *normals;
    bool filters_faces_alone;
    multum_bake_report reports[6];
} cube;

static bool make_cube_chain(void *call, const mt_chain *chain, unsigned *findings) {
    return mt_make_cube_chain(call, chain, findings);
}

static void finish_face(mt_call *call, void *argument, int face) {
    cube *job = argument;
    mt_base base = *job->first_face.base;
    base.image = mt_stacked(base.image, face);
    mt_levels levels = job->first_face;
    levels.call = call;
    levels.base = &base;
    levels.make_chain = NULL;
    levels.level_0 = mt_stacked(levels.level_0, face);
    for (int i = 0; i < levels.pyramid.count; i++)
        levels.pyramid.levels[i] = mt_stacked(levels.pyramid.levels[i], face);
    if (job->normals && !mt_attach_own_normals(call, job->normals[face], &base))
        return;
    if (job->filters_faces_alone && !mt_filter_levels(&levels, &job->reports[face]))
        return;
    mt_refine_levels(&levels, &job->reports[face]);
}

bool mt_build_cube(mt_call *call, const mt_base *base, const multum_input *const *normals,
                   const multum_texture *plain, multum_bake_report *report) {
    /* The fit of normals has no form for cubes, and tangent frames end at a seam anyway. */
    cube job = {.normals = normals, .filters_faces_alone = mt_fits_normals(base->plan)};
    mt_levels *levels = &job.first_face;
    if (!mt_start_levels(call, base, plain, 1, levels))
        return false;
    levels->make_chain = make_cube_chain;
    levels->user = call;
    if (!job.filters_faces_alone && !mt_filter_levels(levels, report))
        return false;
    const mt_tasks faces = {.stage = "filter",
                            .count = 6,
                            .texels = (uint64_t)base->image.width * (uint64_t)base->image.height,
                            .bytes = 2 * mt_image_bytes(&base->image)};
    mt_run_tasks(call, faces, finish_face, &job);
    for (int face = 0; face < 6; face++)
        mt_add_findings(report, &job.reports[face]);
    for (uint32_t i = 0; i < plain->level_count && mt_may_hide_color(levels) && mt_ok(call); i++)
        mt_dilate_across_seams(call, mt_level_image(plain, i));
    mt_end_levels(levels);
    return mt_ok(call);
}
