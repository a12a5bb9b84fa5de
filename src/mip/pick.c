/* Each level is rewritten in runs of texels. A run is loaded as planes of floats, the channels that
 * pick are replaced, and it is stored again. A minimum or maximum comes from the level before, and
 * a nearest texel from level 0. */
#include "mip/pick.h"

#include "base/scheduler.h"
#include "mip/pick_kernels.h"
#include "texture/texel_kernels.h"

#include <string.h>

/* Texels in a run, and floats in a plane that holds the source texels of one. */
enum { RUN = 256, STRIDE = 2 * RUN + 3 * MT_MAX_LANES };

typedef struct pick_job {
    const struct mt_texel_kernels *texels;
    const struct mt_pick_kernels *kernels;
    const multum_meaning *meanings;
    const mt_image *base, *from, *to; /* level 0, the level before, and the one to rewrite */
    bool has_extremes, has_nearest, has_others; /* which kinds of channel there are */
} pick_job;

typedef float run_planes[4][STRIDE];

/* Between a format's texels and planes of its stored values, made finite. */
static mt_recoding unscaled_recoding(multum_format format) {
    return mt_plan_recoding((mt_recoding_request){.from = format, .to = format, .guarded = true});
}

static void load(const pick_job *job, multum_format format, const uint8_t *texels, int count,
                 ptrdiff_t prefetch, run_planes into) {
    const mt_coding coding = unscaled_recoding(format).load;
    job->texels->load(&coding, texels, (size_t)count, prefetch, (mt_planes){into[0], STRIDE});
}

/* How many texels of a side one texel of the next level touches. */
static int texels_covered(int side) {
    return side == 1 ? 1 : 2 + side % 2;
}

static void pick_extremes(const pick_job *job, int x, int y, int count, run_planes rows[3],
                          run_planes out) {
    const mt_image *from = job->from;
    mt_extreme_row row = {.rows = texels_covered(from->height),
                          .columns = texels_covered(from->width),
                          .from = mt_format_of(from->format)->sample,
                          .to = mt_format_of(job->to->format)->sample,
                          .count = (size_t)count};
    for (int i = 0; i < row.rows; i++)
        load(job, from->format, mt_texel(from, 2 * x, 2 * y + i), 2 * (count - 1) + row.columns,
             2 * from->pitch, rows[i]);
    for (int channel = 0; channel < 4; channel++) {
        row.is_maximum = job->meanings[channel] == MULTUM_MEANING_MAX;
        if (!row.is_maximum && job->meanings[channel] != MULTUM_MEANING_MIN)
            continue;
        for (int i = 0; i < 3; i++)
            row.sources[i] = rows[i][channel];
        row.out = out[channel];
        job->kernels->extreme(&row);
    }
}

/* Straight from level 0: picking from each level in turn would drift towards a corner. */
static void pick_nearest(const pick_job *job, int x, int y, int count, run_planes row,
                         run_planes out) {
    const mt_image *base = job->base;
    const size_t size = mt_format_of(base->format)->block_size;
    const uint8_t *source = mt_row(base, mt_nearest_texel(y, job->to->height, base->height));
    uint8_t gathered[RUN * sizeof(float[4])];
    for (int i = 0; i < count; i++) {
        const uint8_t *texel =
            source + size * (size_t)mt_nearest_texel(x + i, job->to->width, base->width);
        /* The common sizes are constants, which saves a call for each texel. */
        if (size == 1)
            gathered[i] = *texel;
        else if (size == 4)
            memcpy(gathered + i * sizeof(uint32_t), texel, sizeof(uint32_t));
        else
            memcpy(gathered + i * size, texel, size);
    }
    load(job, base->format, gathered, count, 0, row);
    const float scale = mt_sample_one(mt_format_of(job->to->format)->sample) /
                        mt_sample_one(mt_format_of(base->format)->sample);
    for (int channel = 0; channel < 4; channel++)
        if (job->meanings[channel] == MULTUM_MEANING_NEAREST)
            for (int i = 0; i < count; i++)
                out[channel][i] = row[channel][i] * scale;
}

static void pick_band(void *argument, int first_row, int end_row) {
    const pick_job *job = argument;
    const mt_image *to = job->to;
    const mt_coding store = unscaled_recoding(to->format).store;
    _Alignas(64) run_planes rows[3] = {{{0}}};
    _Alignas(64) run_planes out = {{0}};
    for (int y = first_row; y < end_row; y++) {
        for (int x = 0; x < to->width; x += RUN) {
            const int count = mt_min(RUN, to->width - x);
            if (job->has_others)
                load(job, to->format, mt_texel(to, x, y), count, to->pitch, out);
            if (job->has_extremes)
                pick_extremes(job, x, y, count, rows, out);
            if (job->has_nearest)
                pick_nearest(job, x, y, count, rows[0], out);
            job->texels->store(&store, (const float *[]){out[0], out[1], out[2], out[3]},
                               (size_t)count, to->pitch, mt_texel(to, x, y));
        }
    }
}

bool mt_pick_levels(mt_call *call, const mt_pyramid *pyramid, const multum_meaning meanings[4]) {
    pick_job job = {
        .texels = MT_KERNELS(mt_texel_kernels, call->cpu),
        .kernels = MT_KERNELS(mt_pick_kernels, call->cpu),
        .meanings = meanings,
        .base = &pyramid->levels[0],
    };
    for (int channel = 0; channel < mt_format_of(job.base->format)->channels; channel++) {
        job.has_extremes |=
            meanings[channel] == MULTUM_MEANING_MIN || meanings[channel] == MULTUM_MEANING_MAX;
        job.has_nearest |= meanings[channel] == MULTUM_MEANING_NEAREST;
        job.has_others |= !mt_meaning_picks(meanings[channel]);
    }
    if (!job.has_extremes && !job.has_nearest)
        return true;
    for (int level = 1; level < pyramid->count; level++) {
        job.from = &pyramid->levels[level - 1];
        job.to = &pyramid->levels[level];
        if (!mt_for_bands(call, 4 * job.to->width, job.to->height, pick_band, &job))
            return false;
    }
    return true;
}
