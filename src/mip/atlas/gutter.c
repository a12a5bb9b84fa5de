/* Fills the gutters by a nearest-texel transform in two steps. This file scans each row of the
 * `covered` bitmap and cuts it into strips of 64 columns, noting for each the nearest covered
 * texel to its left and to its right. With that, every strip can be filled independently, by the
 * vertical sweeps of gutter_kernels.c. */
#include "mip/atlas/gutter.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/gutter_kernels.h"

typedef struct gutter_job {
    mt_call *call;
    const mt_bitmap *covered, *kept;
    bool wraps_x;
    mt_strip strip;     /* the fields that all strips have in common */
    mt_strip_row *rows; /* row y of strip i is at [i * stride + y] */
    size_t stride;
    atomic_bool has_gutter;
} gutter_job;

static int highest_bit(uint64_t bits) {
    return 63 - __builtin_clzll(bits);
}

/* Fills in row y of every strip, and returns whether it has any texel to fill. */
static bool scan_row(const gutter_job *job, int y) {
    const int width = job->covered->width;
    const int strips = mt_ceil_div(width, MT_STRIP_WIDTH);
    const uint64_t *covered = mt_word_at(job->covered, 0, y);
    /* The x of the nearest covered texel on each side, at first those across the seam. */
    int before = -MT_FAR;
    int after = MT_FAR;
    if (job->wraps_x) {
        for (int i = 0; i < strips; i++)
            if (covered[i])
                before = MT_STRIP_WIDTH * i + highest_bit(covered[i]) - width;
        if (before > -MT_FAR)
            after = mt_find_bit(job->covered, 0, width, y, true) + width;
    }
    uint64_t any_to_fill = 0;
    for (int i = 0; i < strips; i++) {
        const int left = MT_STRIP_WIDTH * i;
        const uint64_t inside = mt_low_bits(mt_min(width - left, MT_STRIP_WIDTH));
        const uint64_t kept = job->kept ? *mt_word_at(job->kept, left, y) : 0;
        const uint64_t to_fill = inside & ~(covered[i] | kept);
        job->rows[i * job->stride + y] =
            (mt_strip_row){.covered = covered[i], .to_fill = to_fill, .before = before - left};
        if (covered[i])
            before = left + highest_bit(covered[i]);
        any_to_fill |= to_fill;
    }
    for (int i = strips; i-- > 0;) {
        const int left = MT_STRIP_WIDTH * i;
        job->rows[i * job->stride + y].after = after - left;
        if (covered[i])
            after = left + __builtin_ctzll(covered[i]);
    }
    return any_to_fill;
}

static void scan_rows(void *argument, int first_row, int end_row) {
    gutter_job *job = argument;
    bool has_gutter = false;
    for (int y = first_row; y < end_row; y++)
        has_gutter |= scan_row(job, y);
    if (has_gutter)
        job->has_gutter = true;
}

static void fill_strip(void *argument, int index, int worker) {
    const gutter_job *job = argument;
    mt_strip strip = job->strip;
    strip.left = MT_STRIP_WIDTH * index;
    strip.rows = job->rows + index * job->stride;
    strip.scratch += worker * strip.height;
    MT_KERNELS(mt_gutter_kernels, job->call->cpu)->fill_strip(&strip);
    mt_advance(job->call, MT_STRIP_WIDTH * (size_t)strip.height);
}

bool mt_fill_gutters(mt_call *call, const mt_image *image, const mt_bitmap *covered,
                     const mt_bitmap *kept, mt_wraps wraps) {
    const int width = image->width;
    const int height = image->height;
    const int strips = mt_ceil_div(width, MT_STRIP_WIDTH);
    const int workers = mt_min(mt_workers_for(call, (uint64_t)width * (uint64_t)height), strips);
    gutter_job job = {
        .call = call,
        .covered = covered,
        .kept = kept,
        .wraps_x = wraps.x,
        .strip = {.image = mt_rows_of(image), .width = width, .height = height, .wraps_y = wraps.y},
        /* A power of two would put one row of every strip in the same cache set. */
        .stride = (size_t)height | 8};
    job.rows = mt_allocate(call, job.stride * (size_t)strips * sizeof *job.rows);
    if (!job.rows || !mt_for_bands(call, width, height, scan_rows, &job))
        return false;
    if (job.has_gutter) {
        job.strip.scratch = mt_allocate(call, (size_t)workers * height * sizeof *job.strip.scratch);
        if (!job.strip.scratch)
            return false;
        mt_parallel_for(call, workers, strips, fill_strip, &job);
        mt_release(call, job.strip.scratch);
    }
    mt_release(call, job.rows);
    return mt_ok(call);
}
