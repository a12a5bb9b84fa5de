#include "mip/atlas/aligned.h"

#include "base/memory.h"
#include "base/scheduler.h"

/* Smaller rectangles are faster to make side by side on a sheet (patch_sheet.h). */
enum { LEAST_SIDE = 96 };

typedef struct aligned_job {
    const mt_region_chain *chains;
    int level;
    mt_rows floats;
    uint32_t *aligned; /* the indices of the regions to make */
    atomic_uint findings;
} aligned_job;

bool mt_is_aligned_box(const mt_regions *regions, uint32_t region, int level) {
    const mt_region_level *base = &regions->levels[0];
    const mt_box box = base->regions[region].bounds;
    const int edges = base->width | base->height | box.left | box.top | box.right | box.bottom;
    return base->regions[region].is_box && edges % (1 << level) == 0 &&
           mt_min(mt_box_width(box), mt_box_height(box)) >= LEAST_SIDE;
}

/* Only a rectangle that spans a repeating image meets itself across the seam. */
static multum_wrap wrap_of_crop(multum_wrap wrap, int side, int image_side) {
    return wrap == MULTUM_WRAP_REPEAT && side < image_side ? MULTUM_WRAP_CLAMP : wrap;
}

/* Copies an image of a region's bounds into that region's pieces in the packed level. */
static void pack_floats(const aligned_job *job, uint32_t index, const mt_image *floats) {
    const mt_region_level *level = &job->chains->regions->levels[job->level];
    const mt_region *region = &level->regions[index];
    for (size_t i = 0; i < mt_piece_count(region); i++) {
        const mt_piece *piece = &level->pieces[region->first_piece + i];
        const mt_rows from = mt_rows_from(mt_rows_of(floats), piece->box.left - region->bounds.left,
                                          piece->box.top - region->bounds.top);
        mt_copy_rows(from, mt_piece_rows(job->floats, piece), mt_box_width(piece->box),
                     mt_box_height(piece->box));
    }
}

static void downsample_box(mt_call *call, void *argument, int index) {
    aligned_job *job = argument;
    const uint32_t region = job->aligned[index];
    const mt_regions *regions = job->chains->regions;
    const mt_region_level *base = &regions->levels[0];
    mt_chain chain = regions->opaque[region] ? job->chains->opaque_chain : job->chains->chain;
    mt_image targets[MULTUM_MAX_LEVELS];
    for (int i = 0; i < job->level; i++)
        targets[i] = mt_crop_to(chain.targets[i], regions->levels[i + 1].regions[region].bounds);
    chain.source = mt_crop_to(chain.source, base->regions[region].bounds);
    chain.wrap_u = wrap_of_crop(chain.wrap_u, chain.source.width, base->width);
    chain.wrap_v = wrap_of_crop(chain.wrap_v, chain.source.height, base->height);
    chain.count = job->level;
    chain.targets = targets;
    chain.carry = (mt_image){.width = chain.source.width >> job->level,
                             .height = chain.source.height >> job->level,
                             .format = mt_planes_format(chain.recoding.load)};
    unsigned findings = 0;
    if (mt_allocate_image(call, &chain.carry) && mt_make_chain(call, &chain, &findings))
        pack_floats(job, region, &chain.carry);
    job->findings |= findings;
    mt_release(call, chain.carry.data);
}

bool mt_downsample_aligned_boxes(mt_call *call, const mt_region_chain *chains, int level,
                                 mt_rows floats, unsigned *findings) {
    const mt_regions *regions = chains->regions;
    aligned_job job = {.chains = chains, .level = level, .floats = floats};
    job.aligned = mt_allocate(call, regions->count * sizeof *job.aligned);
    if (!job.aligned)
        return false;
    int count = 0;
    uint64_t texels = 0;
    for (uint32_t i = 0; i < regions->count; i++) {
        if (mt_is_aligned_box(regions, i, level)) {
            job.aligned[count++] = i;
            texels += mt_box_area(regions->levels[0].regions[i].bounds);
        }
    }
    if (count) {
        const mt_tasks tasks = {.stage = "filter",
                                .count = count,
                                .texels = texels / count,
                                .bytes = MT_MIB + texels / count};
        mt_run_tasks(call, tasks, downsample_box, &job);
    }
    mt_release(call, job.aligned);
    *findings |= job.findings;
    return mt_ok(call);
}
