/* The levels of a 3D texture's channels that are picked and not averaged. For a minimum or maximum,
 * the two or three slices under an output slice are merged into one, texel by texel, and the 2D
 * pass reduces that. For an ID, the 2D pass picks from the nearest slice of level 0. Threads take
 * slabs, which are runs of output slices. */
#include "mip/solid/volume_pick.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/resize_kernels.h"
#include "texture/stack.h"
#include "texture/texel_kernels.h"

enum { SLAB_TEXELS = 1 << 16 };

typedef struct volume_picking {
    const mt_pyramid *pyramid;
    multum_meaning extremes[4], nearest[4]; /* the meanings of each kind; 0 in other channels */
    bool has_extremes;
    int depth; /* of level 0 */
    int level; /* that is being made */
    int slab_slices;
} volume_picking;

static int depth_of(const volume_picking *job, int level) {
    return (int)mt_level_side((uint32_t)job->depth, (uint32_t)level);
}

static void merge_slices(const mt_call *call, const volume_picking *job, mt_image first, int count,
                         const mt_image *merged) {
    enum { SPAN = 256, STRIDE = SPAN + MT_MAX_LANES };
    const struct mt_texel_kernels *texels = MT_KERNELS(mt_texel_kernels, call->cpu);
    const struct mt_resize_kernels *rows = MT_KERNELS(mt_resize_kernels, call->cpu);
    const mt_recoding recoding = mt_plan_recoding(
        (mt_recoding_request){.from = first.format, .to = first.format, .guarded = true});
    const size_t size = mt_format_of(first.format)->block_size;
    const size_t total = (size_t)first.width * (size_t)first.height;
    _Alignas(64) float bound[4][STRIDE] = {{0}};
    _Alignas(64) float next[4][STRIDE] = {{0}};
    for (size_t at = 0; at < total; at += SPAN) {
        const size_t length = mt_min_size(SPAN, total - at);
        for (int z = 0; z < count; z++) {
            texels->load(&recoding.load, mt_stacked(first, z).data + at * size, length,
                         (ptrdiff_t)(SPAN * size), (mt_planes){z ? next[0] : bound[0], STRIDE});
            for (int c = 0; c < 4 && z > 0; c++)
                if (job->extremes[c])
                    rows->bound_row(next[c], length, job->extremes[c] == MULTUM_MEANING_MAX,
                                    bound[c]);
        }
        texels->store(&recoding.store, (const float *[]){bound[0], bound[1], bound[2], bound[3]},
                      length, 0, merged->data + at * size);
    }
}

static void pick_slab(mt_call *call, void *argument, int slab) {
    const volume_picking *job = argument;
    const mt_image *levels = job->pyramid->levels;
    const mt_image from = levels[job->level - 1];
    const int sources = depth_of(job, job->level - 1);
    const int depth = depth_of(job, job->level);
    mt_image merged = from;
    if (job->has_extremes && !mt_allocate_image(call, &merged))
        return;
    const int end = mt_min((slab + 1) * job->slab_slices, depth);
    for (int z = slab * job->slab_slices; z < end && mt_ok(call); z++) {
        const mt_image to = mt_stacked(levels[job->level], z);
        const mt_image nearest = mt_stacked(levels[0], mt_nearest_texel(z, depth, job->depth));
        if (job->has_extremes) {
            merge_slices(call, job, mt_stacked(from, 2 * z), mt_min(2 + sources % 2, sources),
                         &merged);
            mt_pick_levels(call, &(mt_pyramid){.levels = {merged, to}, .count = 2}, job->extremes);
        }
        mt_pick_levels(call, &(mt_pyramid){.levels = {nearest, to}, .count = 2}, job->nearest);
    }
    if (job->has_extremes)
        mt_release(call, merged.data);
}

bool mt_pick_volume_levels(mt_call *call, const mt_pyramid *pyramid, int depth,
                           const multum_meaning meanings[4]) {
    volume_picking job = {.pyramid = pyramid, .depth = depth};
    bool picks = false;
    for (int c = 0; c < 4; c++) {
        if (!mt_meaning_picks(meanings[c]))
            continue;
        picks = true;
        if (meanings[c] == MULTUM_MEANING_NEAREST) {
            job.nearest[c] = meanings[c];
        } else {
            job.extremes[c] = meanings[c];
            job.has_extremes = true;
        }
    }
    for (job.level = 1; job.level < pyramid->count && picks; job.level++) {
        const mt_image *from = &pyramid->levels[job.level - 1];
        const uint64_t texels = (uint64_t)from->width * (uint64_t)from->height;
        job.slab_slices = (int)(SLAB_TEXELS / texels) + 1;
        const mt_tasks slabs = {.stage = "filter",
                                .count = mt_ceil_div(depth_of(&job, job.level), job.slab_slices),
                                .texels = 2 * texels * (uint64_t)job.slab_slices,
                                .bytes = mt_image_bytes(from),
                                .is_serial = true};
        if (!mt_run_tasks(call, slabs, pick_slab, &job))
            return false;
    }
    return true;
}
