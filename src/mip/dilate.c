/* Shares the rows of a level among threads. Dilating a row rewrites it and reads the two beside it,
 * so the first row of each band waits until the other rows are done. */
#include "mip/dilate.h"

#include "base/scheduler.h"

typedef struct dilation_job {
    const struct mt_dilate_kernels *kernels;
    const mt_dilation *level;
} dilation_job;

static void dilate_all_but_first_row(void *argument, int first_row, int end_row) {
    const dilation_job *job = argument;
    for (int y = first_row + 1; y < end_row; y++)
        job->kernels->dilate_row(job->level, y);
}

static void dilate_first_row(void *argument, int first_row, int end_row) {
    (void)end_row;
    const dilation_job *job = argument;
    if (first_row > 0)
        job->kernels->dilate_row(job->level, first_row);
}

bool mt_dilate(mt_call *call, const mt_dilation *level) {
    dilation_job job = {MT_KERNELS(mt_dilate_kernels, call->cpu), level};
    const mt_image *image = &level->image;
    job.kernels->dilate_row(level, 0); /* alone, as it may wrap to the last row */
    return mt_for_bands(call, image->width, image->height, dilate_all_but_first_row, &job) &&
           mt_for_bands(call, image->width, image->height, dilate_first_row, &job);
}
