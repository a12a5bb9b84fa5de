#include "mip/atlas/opacity.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/patch_kernels.h"

#include <string.h>

bool mt_alpha_is_one(const mt_call *call, const mt_image *image) {
    const struct mt_patch_kernels *kernels = MT_KERNELS(mt_patch_kernels, call->cpu);
    uint64_t words[MULTUM_MAX_SIDE / 64 + 1] = {0};
    for (int y = 0; y < image->height; y++) {
        kernels->mark_translucent(mt_format_of(image->format)->sample, mt_row(image, y),
                                  image->width, words);
        if (mt_find_bit(&(mt_bitmap){words}, 0, image->width, 0, true) < image->width)
            return false;
    }
    return true;
}

typedef struct marking {
    const struct mt_patch_kernels *kernels;
    const mt_image *base;
    mt_bitmap translucent;
} marking;

static void mark_rows(void *argument, int first_row, int end_row) {
    const marking *job = argument;
    for (int y = first_row; y < end_row; y++)
        job->kernels->mark_translucent(mt_format_of(job->base->format)->sample,
                                       mt_row(job->base, y), job->base->width,
                                       mt_word_at(&job->translucent, 0, y));
}

bool mt_find_opaque_regions(mt_call *call, const mt_image *base, const mt_regions *regions,
                            uint32_t *count) {
    marking job = {MT_KERNELS(mt_patch_kernels, call->cpu), base};
    if (!mt_allocate_bitmap(call, base->width, base->height, &job.translucent) ||
        !mt_for_bands(call, base->width, base->height, mark_rows, &job))
        return false;
    const mt_region_level *level = regions->levels;
    memset(regions->opaque, true, *count = regions->count);
    for (const mt_piece *p = level->pieces; p < level->pieces + level->piece_count; p++)
        for (int y = p->box.top; y < p->box.bottom && regions->opaque[p->region]; y++)
            if (mt_piece_row(p, y) & mt_bits_at(&job.translucent, p->box.left, y))
                regions->opaque[p->region] = false, --*count;
    mt_release(call, job.translucent.words);
    return true;
}
