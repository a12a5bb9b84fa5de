#include "mip/dilate.h"

#include "base/scheduler.h"

typedef struct spreading {
    const struct mt_dilate_kernels *kernels;
    const mt_dilation *level;
} spreading;

/* Leaves out each band's first row, which keeps the workers from one another's rows. */
static void spread_inside(void *argument, int first_row, int end_row) {
    const spreading *job = argument;
    for (int y = first_row + 1; y < end_row; y++)
        job->kernels->dilate_row(job->level, y);
}

static void spread_first_row(void *argument, int first_row, int end_row) {
    (void)end_row;
    const spreading *job = argument;
    if (first_row > 0)
        job->kernels->dilate_row(job->level, first_row);
}

bool mt_dilate(mt_call *call, const mt_dilation *level) {
    spreading job = {MT_KERNELS(mt_dilate_kernels, call->cpu), level};
    const int width = level->image.width, height = level->image.height;
    job.kernels->dilate_row(level, 0); /* alone, as it may wrap to the last row */
    return mt_for_bands(call, width, height, spread_inside, &job) &&
           mt_for_bands(call, width, height, spread_first_row, &job);
}
