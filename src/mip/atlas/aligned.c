#include "mip/atlas/aligned.h"

#include "base/memory.h"
#include "base/scheduler.h"

/* Smaller boxes are halved faster side by side on a sheet. */
enum { LEAST_SIDE = 96 };

typedef struct halving {
    const mt_region_chain *job;
    int level;
    mt_rows floats;
    uint32_t *regions;
    atomic_uint findings;
} halving;

bool mt_is_aligned_box(const mt_region_chain *job, uint32_t region, int level) {
    const mt_region_level *base = job->regions->levels;
    const mt_box box = base->regions[region].bounds;
    const int edges = base->width | base->height | box.left | box.top | box.right | box.bottom;
    return base->regions[region].is_box && edges % (1 << level) == 0 &&
           mt_min(mt_box_width(box), mt_box_height(box)) >= LEAST_SIDE;
}

/* Only a box that spans the image meets itself across the seam. */
static multum_wrap wrap_of(multum_wrap wrap, int side, int image_side) {
    return wrap == MULTUM_WRAP_REPEAT && side < image_side ? MULTUM_WRAP_CLAMP : wrap;
}

static void pack_floats(const halving *h, uint32_t index, const mt_image *floats) {
    const mt_region_level *level = &h->job->regions->levels[h->level];
    const mt_region *region = &level->regions[index];
    const mt_piece *first = level->pieces + region->first_piece,
                   *end = first + mt_box_area(mt_pieces_under(region, region->bounds));
    for (const mt_piece *p = first; p < end; p++)
        mt_copy_rows(mt_rows_from(mt_rows_of(floats), p->box.left - region->bounds.left,
                                  p->box.top - region->bounds.top),
                     mt_piece_rows(h->floats, p), mt_box_width(p->box), mt_box_height(p->box));
}

static void halve_box(mt_call *call, void *argument, int index) {
    halving *h = argument;
    const uint32_t region = h->regions[index];
    const mt_region_level *levels = h->job->regions->levels;
    mt_chain chain = h->job->regions->opaque[region] ? h->job->opaque_chain : h->job->chain;
    mt_image targets[MULTUM_MAX_LEVELS];
    for (int i = 0; i < h->level; i++)
        targets[i] = mt_crop_to(chain.targets[i], levels[i + 1].regions[region].bounds);
    chain.source = mt_crop_to(chain.source, levels->regions[region].bounds);
    chain.wrap_u = wrap_of(chain.wrap_u, chain.source.width, levels->width);
    chain.wrap_v = wrap_of(chain.wrap_v, chain.source.height, levels->height);
    chain.count = h->level, chain.targets = targets;
    chain.carry = (mt_image){.width = chain.source.width >> h->level,
                             .height = chain.source.height >> h->level,
                             .format = mt_planes_format(chain.recoding.load)};
    unsigned findings = 0;
    if (mt_allocate_image(call, &chain.carry) && mt_make_chain(call, &chain, &findings))
        pack_floats(h, region, &chain.carry);
    h->findings |= findings;
    mt_release(call, chain.carry.data);
}

bool mt_halve_aligned_boxes(mt_call *call, const mt_region_chain *job, int level, mt_rows floats,
                            unsigned *findings) {
    const mt_regions *regions = job->regions;
    halving h = {job, level, floats, mt_allocate(call, regions->count * sizeof *h.regions)};
    int count = 0;
    uint64_t texels = 0;
    for (uint32_t i = 0; h.regions && i < regions->count; i++) {
        if (mt_is_aligned_box(job, i, level)) {
            h.regions[count++] = i;
            texels += mt_box_area(regions->levels->regions[i].bounds);
        }
    }
    if (count)
        mt_run_tasks(call, (mt_tasks){"filter", count, texels / count, MT_MIB + texels / count},
                     halve_box, &h);
    mt_release(call, h.regions);
    *findings |= h.findings;
    return mt_ok(call);
}
