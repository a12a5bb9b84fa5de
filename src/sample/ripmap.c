/* Builds a ripmap. Its level (i, j) is level 0 halved i times along u and j times along v, by the
 * box filter. All the levels lie in one image, in a grid with an apron around each, so that a
 * lookup needs only one base address. Each is made from the one above it or, in the top row, to its
 * left. */
#include "base/memory.h"
#include "base/scheduler.h"
#include "mip/filter.h"
#include "sample/sampled.h"
#include "texture/convert.h"

typedef struct halving {
    const struct mt_texel_kernels *kernels;
    mt_image from, to;
    mt_axis axis;
} halving;

static float weight_of(const mt_axis *axis, int i, int tap) {
    return axis->odd_weights ? axis->odd_weights[(size_t)tap * axis->stride + (size_t)i]
                             : axis->filter->weights[0];
}

/* A row is made this many texels at a time. */
enum { SPAN = 128, STRIDE = 2 * SPAN + 2 * MT_MAX_LANES };

static void halve_span(const halving *job, int left, int y, int count) {
    const mt_coding coding = mt_raw_coding(job->to.format);
    const ptrdiff_t size = mt_format_of(job->to.format)->block_size;
    const bool across = job->from.width > job->to.width;
    const int taps = job->axis.taps;
    float in[4][STRIDE];
    float sums[4][SPAN + MT_MAX_LANES] = {{0}};
    if (across)
        job->kernels->load(&coding, mt_row(&job->from, y) + 2 * left * size,
                           2 * (size_t)(count - 1) + (size_t)taps, 0, (mt_planes){in[0], STRIDE});
    for (int tap = 0; tap < taps; tap++) {
        if (!across)
            job->kernels->load(&coding, mt_row(&job->from, 2 * y + tap) + left * size,
                               (size_t)count, 0, (mt_planes){in[0], STRIDE});
        for (int x = 0; x < count; x++) {
            const float weight = weight_of(&job->axis, across ? left + x : y, tap);
            for (int c = 0; c < 4; c++)
                sums[c][x] += weight * in[c][across ? 2 * x + tap : x];
        }
    }
    job->kernels->store(&coding, (const float *[]){sums[0], sums[1], sums[2], sums[3]},
                        (size_t)count, 0, mt_row(&job->to, y) + left * size);
}

static void halve_band(void *argument, int first_row, int end_row) {
    const halving *job = argument;
    for (int y = first_row; y < end_row; y++)
        for (int left = 0; left < job->to.width; left += SPAN)
            halve_span(job, left, y, mt_min(SPAN, job->to.width - left));
}

/* Halves `from` along the one axis on which `to` is shorter. */
static bool halve(mt_call *call, mt_image from, mt_image to) {
    const int side = from.width > to.width ? from.width : from.height;
    halving job = {
        .kernels = MT_KERNELS(mt_texel_kernels, call->cpu),
        .from = from,
        .to = to,
        .axis = mt_plan_axis(mt_filter_of(MULTUM_FILTER_BOX, false), side, MULTUM_WRAP_CLAMP)};
    if (job.axis.stride) {
        float *weights =
            mt_allocate(call, (size_t)job.axis.taps * job.axis.stride * sizeof *weights);
        if (!weights)
            return false;
        mt_weigh_odd_axis(&job.axis, weights);
    }
    const bool done = mt_for_bands(call, to.width, to.height, halve_band, &job);
    mt_release(call, job.axis.odd_weights);
    return done;
}

/* The copy is without MT_U16_BIAS, which the whole ripmap gets at the end. */
static bool copy_level_0(mt_call *call, const multum_sampled *sampled, mt_image to) {
    const mt_image from = mt_sampled_image(sampled, 0, 0);
    if (!mt_copy_image(call, &from, &to))
        return false;
    for (int y = 0; y < to.height; y++)
        mt_toggle_bias(to.format, mt_row(&to, y),
                       multum_image_size(to.format, (uint32_t)to.width, 1));
    return true;
}

/* Places the levels along one axis, and returns their total length with the aprons. */
static int lay_out_axis(uint32_t side, mt_level_table *starts, mt_level_table *spans, int *last) {
    uint32_t total = 0;
    *last = (int)mt_full_level_count(side, 1, 1) - 1;
    for (int i = 0; i <= *last; i++) {
        starts->words[i] = total;
        spans->floats[i] = (float)(side >> i) * MT_ONE;
        total += (side >> i) + 2 * MT_APRON;
    }
    return (int)total;
}

static mt_image ripmap_level(const multum_sampled *sampled, int i, int j) {
    const mt_ripmap *map = &sampled->ripmap;
    const ptrdiff_t size = mt_format_of(sampled->format)->block_size;
    const ptrdiff_t top = map->top.words[j] + MT_APRON;
    const ptrdiff_t left = map->left.words[i] + MT_APRON;
    return (mt_image){.data = map->texels + (top * map->pitch + left) * size,
                      .pitch = map->pitch * size,
                      .width = (int)sampled->shape.width >> i,
                      .height = (int)sampled->shape.height >> j,
                      .format = sampled->format};
}

static bool make_level(mt_call *call, const multum_sampled *sampled, int i, int j, mt_image level) {
    if (j > 0)
        return halve(call, ripmap_level(sampled, i, j - 1), level);
    if (i > 0)
        return halve(call, ripmap_level(sampled, i - 1, 0), level);
    return copy_level_0(call, sampled, level);
}

bool mt_build_ripmap(mt_call *call, multum_sampled *sampled) {
    mt_ripmap *map = &sampled->ripmap;
    map->pitch = lay_out_axis(sampled->shape.width, &map->left, &map->spans[0], &map->last[0]);
    const int rows = lay_out_axis(sampled->shape.height, &map->top, &map->spans[1], &map->last[1]);
    const size_t texels = (size_t)map->pitch * (size_t)rows;
    if (texels > INT32_MAX)
        return MT_FAIL(call, LIMIT,
                       "its ripmap would have over 2^31 texels; choose another sampler");
    map->size = texels * mt_format_of(sampled->format)->block_size;
    map->texels = mt_allocate(call, map->size + MT_OVERREAD);
    if (!map->texels)
        return false;
    mt_hand_over(call, map->texels, &sampled->memory);
    for (int j = 0; j <= map->last[1]; j++) {
        for (int i = 0; i <= map->last[0]; i++) {
            const mt_image level = ripmap_level(sampled, i, j);
            if (!make_level(call, sampled, i, j, level))
                return false;
            mt_fill_apron(&level);
        }
    }
    mt_toggle_bias(sampled->format, map->texels, map->size);
    return true;
}
