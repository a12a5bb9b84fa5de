#include "mip/atlas/opacity.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/patch_kernels.h"

static void mark_translucent_row(multum_cpu cpu, const mt_image *image, int y, uint64_t *words) {
    MT_KERNELS(mt_patch_kernels, cpu)
        ->mark_translucent(mt_format_of(image->format)->sample, mt_row(image, y), image->width,
                           words);
}

bool mt_alpha_is_one(const mt_call *call, const mt_image *image) {
    uint64_t words[MULTUM_MAX_SIDE / 64 + 1] = {0};
    const mt_bitmap translucent = {.words = words};
    for (int y = 0; y < image->height; y++) {
        mark_translucent_row(call->cpu, image, y, words);
        if (mt_find_bit(&translucent, 0, image->width, 0, true) < image->width)
            return false;
    }
    return true;
}

typedef struct opacity_job {
    multum_cpu cpu;
    const mt_image *base;
    mt_bitmap translucent;
} opacity_job;

static void mark_rows(void *argument, int first_row, int end_row) {
    const opacity_job *job = argument;
    for (int y = first_row; y < end_row; y++)
        mark_translucent_row(job->cpu, job->base, y, mt_word_at(&job->translucent, 0, y));
}

static bool piece_meets(const mt_piece *piece, const mt_bitmap *bitmap) {
    for (int y = piece->box.top; y < piece->box.bottom; y++)
        if (mt_piece_mask(piece, y) & mt_bits_at(bitmap, piece->box.left, y))
            return true;
    return false;
}

bool mt_find_opaque_regions(mt_call *call, const mt_image *base, const mt_regions *regions,
                            uint32_t *opaque_count) {
    opacity_job job = {.cpu = call->cpu, .base = base};
    if (!mt_allocate_bitmap(call, base->width, base->height, &job.translucent) ||
        !mt_for_bands(call, base->width, base->height, mark_rows, &job))
        return false;
    memset(regions->opaque, true, regions->count * sizeof *regions->opaque);
    *opaque_count = regions->count;
    const mt_region_level *level = &regions->levels[0];
    for (size_t i = 0; i < level->piece_count; i++) {
        const mt_piece *piece = &level->pieces[i];
        if (regions->opaque[piece->region] && piece_meets(piece, &job.translucent)) {
            regions->opaque[piece->region] = false;
            --*opaque_count;
        }
    }
    mt_release(call, job.translucent.words);
    return true;
}
