#include "mip/pick.h"

#include "base/scheduler.h"
#include "mip/pick_kernels.h"
#include "texture/texel_kernels.h"

#include <string.h>

enum { SPAN = 256, STRIDE = 2 * SPAN + 3 * MT_MAX_LANES };

typedef struct picking {
    const struct mt_texel_kernels *texels;
    const struct mt_pick_kernels *kernels;
    const multum_meaning *meanings;
    const mt_image *base, *from, *to;
    bool extremes, nearest, others;
} picking;

typedef float planes[4][STRIDE];

static void load(const picking *job, multum_format format, const uint8_t *texels, int count,
                 ptrdiff_t ahead, planes into) {
    const mt_coding coding =
        mt_plan_recoding((mt_recoding_request){format, format, .guarded = true}).load;
    job->texels->load(&coding, texels, (size_t)count, ahead, (mt_planes){into[0], STRIDE});
}

static int covered(int side) {
    return side == 1 ? 1 : 2 + side % 2;
}

static void pick_extremes(const picking *job, int x, int y, int count, planes rows[3], planes out) {
    const mt_image *from = job->from;
    mt_extreme_row row = {.rows = covered(from->height),
                          .columns = covered(from->width),
                          .from = mt_format_of(from->format)->sample,
                          .to = mt_format_of(job->to->format)->sample,
                          .count = (size_t)count};
    for (int r = 0; r < row.rows; r++)
        load(job, from->format, mt_texel(from, 2 * x, 2 * y + r), 2 * (count - 1) + row.columns,
             2 * from->pitch, rows[r]);
    for (int c = 0; c < 4; c++) {
        row.greatest = job->meanings[c] == MULTUM_MEANING_MAX;
        if (!row.greatest && job->meanings[c] != MULTUM_MEANING_MIN)
            continue;
        for (int r = 0; r < 3; r++)
            row.sources[r] = rows[r][c];
        row.out = out[c];
        job->kernels->extreme(&row);
    }
}

/* Straight from the base: picking from each level in turn would drift towards a corner. */
static void pick_nearest(const picking *job, int x, int y, int count, planes row, planes out) {
    const mt_image *base = job->base;
    const size_t size = mt_format_of(base->format)->block_size;
    const uint8_t *source = mt_row(base, mt_nearest_texel(y, job->to->height, base->height));
    uint8_t gathered[SPAN * sizeof(float[4])];
    for (int i = 0; i < count; i++) {
        const uint8_t *texel =
            source + size * (size_t)mt_nearest_texel(x + i, job->to->width, base->width);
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
    for (int c = 0; c < 4; c++)
        if (job->meanings[c] == MULTUM_MEANING_NEAREST)
            for (int i = 0; i < count; i++)
                out[c][i] = row[c][i] * scale;
}

static void pick_band(void *argument, int first_row, int end_row) {
    const picking *job = argument;
    const mt_image *to = job->to;
    const mt_coding store =
        mt_plan_recoding((mt_recoding_request){to->format, to->format, .guarded = true}).store;
    _Alignas(64) planes rows[3] = {{{0}}}, out = {{0}};
    for (int y = first_row; y < end_row; y++) {
        for (int x = 0; x < to->width; x += SPAN) {
            const int count = mt_min(SPAN, to->width - x);
            if (job->others)
                load(job, to->format, mt_texel(to, x, y), count, to->pitch, out);
            if (job->extremes)
                pick_extremes(job, x, y, count, rows, out);
            if (job->nearest)
                pick_nearest(job, x, y, count, rows[0], out);
            job->texels->store(&store, (const float *[]){out[0], out[1], out[2], out[3]},
                               (size_t)count, to->pitch, mt_texel(to, x, y));
        }
    }
}

bool mt_pick_levels(mt_call *call, const mt_pyramid *pyramid, const multum_meaning meanings[4]) {
    picking job = {MT_KERNELS(mt_texel_kernels, call->cpu), MT_KERNELS(mt_pick_kernels, call->cpu),
                   meanings, &pyramid->levels[0]};
    for (int c = 0; c < mt_format_of(job.base->format)->channels; c++) {
        job.extremes |= meanings[c] == MULTUM_MEANING_MIN || meanings[c] == MULTUM_MEANING_MAX;
        job.nearest |= meanings[c] == MULTUM_MEANING_NEAREST;
        job.others |= !mt_meaning_picks(meanings[c]);
    }
    for (int i = 1; i < pyramid->count && (job.extremes || job.nearest); i++) {
        job.from = &pyramid->levels[i - 1], job.to = &pyramid->levels[i];
        if (!mt_for_bands(call, 4 * job.to->width, job.to->height, pick_band, &job))
            return false;
    }
    return true;
}
