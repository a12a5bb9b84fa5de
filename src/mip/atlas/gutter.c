#include "mip/atlas/gutter.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/atlas/gutter_kernels.h"

#include <string.h>

typedef struct filling {
    mt_call *call;
    const mt_bitmap *covered, *kept;
    bool wraps_x;
    mt_strip first;
    mt_strip_row *rows; /* strip by strip */
    size_t stride;
    atomic_bool any;
} filling;

static int last_bit(uint64_t bits) {
    return 63 - __builtin_clzll(bits);
}

static void describe_rows(void *argument, int first_row, int end_row) {
    filling *job = argument;
    const int width = job->covered->width, strips = mt_ceil_div(width, 64);
    uint64_t any = 0;
    for (int y = first_row; y < end_row; y++) {
        const uint64_t *words = mt_word_at(job->covered, 0, y);
        int before = -MT_FAR, after = MT_FAR;
        for (int i = 0; job->wraps_x && i < strips; i++)
            before = words[i] ? 64 * i + last_bit(words[i]) - width : before;
        if (before > -MT_FAR)
            after = mt_find_bit(job->covered, 0, width, y, true) + width;
        for (int i = 0; i < strips; i++) {
            const uint64_t kept = job->kept ? *mt_word_at(job->kept, 64 * i, y) : 0,
                           to_fill = ~(words[i] | kept) & mt_low_bits(mt_min(width - 64 * i, 64));
            job->rows[i * job->stride + y] = (mt_strip_row){words[i], to_fill, before - 64 * i};
            before = words[i] ? 64 * i + last_bit(words[i]) : before;
            any |= to_fill;
        }
        for (int i = strips; i-- > 0;) {
            job->rows[i * job->stride + y].after = after - 64 * i;
            after = words[i] ? 64 * i + __builtin_ctzll(words[i]) : after;
        }
    }
    if (any)
        job->any = true;
}

static void fill_strip(void *argument, int index, int worker) {
    const filling *job = argument;
    mt_strip strip = job->first;
    strip.left = 64 * index;
    strip.rows = job->rows + index * job->stride;
    strip.steps += worker * strip.height;
    MT_KERNELS(mt_gutter_kernels, job->call->cpu)->fill_strip(&strip);
    mt_advance(job->call, 64 * (size_t)strip.height);
}

bool mt_fill_gutters(mt_call *call, const mt_image *image, const mt_bitmap *covered,
                     const mt_bitmap *kept, mt_wraps wraps) {
    const int width = image->width, height = image->height, strips = mt_ceil_div(width, 64),
              workers = mt_min(mt_workers_for(call, (uint64_t)width * (uint64_t)height), strips);
    filling job = {call,
                   covered,
                   kept,
                   wraps.x,
                   .first = {mt_rows_of(image), width, height, .wraps_y = wraps.y},
                   .stride = (size_t)height | 8}; /* off the cache's powers of two */
    job.rows = mt_allocate(call, job.stride * (size_t)strips * sizeof *job.rows);
    if (job.rows && mt_for_bands(call, width, height, describe_rows, &job) && job.any) {
        job.first.steps = mt_allocate(call, (size_t)workers * height * sizeof *job.first.steps);
        if (job.first.steps)
            mt_parallel_for(call, workers, strips, fill_strip, &job);
        mt_release(call, job.first.steps);
    }
    mt_release(call, job.rows);
    return mt_ok(call);
}

/* Boyer and Moore's majority vote, among the gutter texels of a sparse lattice. */
static const uint8_t *find_background(mt_rows texels, const mt_bitmap *covered,
                                      const mt_bitmap *rim) {
    const int step = 1 + rim->width / 64, row_step = 1 + rim->height / 64;
    const uint8_t *leader = NULL;
    size_t lead = 0, for_leader = 0, voters = 0;
    for (int round = 0; round < 2; round++) {
        for (int y = 0; y < rim->height; y += row_step) {
            for (int x = y / row_step % step; x < rim->width; x += step) {
                if ((mt_bits_at(covered, x, y) | mt_bits_at(rim, x, y)) & 1)
                    continue;
                const uint8_t *vote = mt_rows_from(texels, x, y).data;
                leader = round || lead ? leader : vote;
                const bool agrees = leader && memcmp(vote, leader, texels.size) == 0;
                if (round)
                    for_leader += agrees, voters++;
                else
                    lead = agrees ? lead + 1 : lead - 1;
            }
        }
    }
    return 2 * for_leader > voters ? leader : NULL;
}

void mt_drop_background(const mt_image *image, const mt_bitmap *covered, const mt_bitmap *rim) {
    const mt_rows texels = mt_rows_of(image);
    const uint8_t *background = find_background(texels, covered, rim);
    for (int y = 0; y < rim->height; y++) {
        for (int x = 0; x < rim->width; x += 64) {
            uint64_t *word = mt_word_at(rim, x, y);
            *word &= ~*mt_word_at(covered, x, y);
            for (uint64_t bits = background ? *word : 0; bits; bits &= bits - 1)
                if (!memcmp(mt_rows_from(texels, x + __builtin_ctzll(bits), y).data, background,
                            texels.size))
                    *word ^= bits & -bits;
        }
    }
}
