#include "mip/resize.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "texture/texel_kernels.h"

#include <string.h>

enum { BAND_ROWS = 64, LEFT_PADDING = MT_MAX_LANES };

/* A worker's rows of planes: the source's, the output's, and one per tap. */
enum { SOURCE_ROW, OUTPUT_ROW, FIRST_TAP_ROW, SCRATCH_ROWS = FIRST_TAP_ROW + MT_RESIZE_TAPS };

typedef struct resizer {
    const mt_resizing *job;
    const struct mt_texel_kernels *texels;
    const struct mt_resize_kernels *kernels;
    mt_resize_axis axes[2];
    float *scratch;
    size_t stride;
    atomic_uint findings;
} resizer;

static float *plane_of(const resizer *r, int worker, int row, int plane) {
    const int planes = r->job->recoding.load.planes;
    return r->scratch + (size_t)((worker * SCRATCH_ROWS + row) * planes + plane) * r->stride;
}

static void resize_row(resizer *r, int worker, int y, int tap_row) {
    const mt_resizing *job = r->job;
    const int width = job->from.width;
    r->findings |= r->texels->load(
        &job->recoding.load, mt_row(&job->from, mt_wrap_index(y, job->from.height, job->wrap_v)),
        (size_t)width, job->from.pitch,
        (mt_planes){plane_of(r, worker, SOURCE_ROW, 0) + LEFT_PADDING, r->stride});
    for (int c = 0; c < job->recoding.load.planes; c++) {
        float *row = plane_of(r, worker, SOURCE_ROW, c) + LEFT_PADDING;
        row[-1] = row[mt_wrap_index(-1, width, job->wrap_u)];
        row[width] = row[mt_wrap_index(width, width, job->wrap_u)];
        r->kernels->along_row(&r->axes[0], row, (size_t)job->to.width,
                              plane_of(r, worker, tap_row, c));
    }
}

static int tap_row_of(int y) {
    return FIRST_TAP_ROW + (y + 1) % MT_RESIZE_TAPS;
}

static void resize_band(void *argument, int index, int worker) {
    resizer *r = argument;
    const mt_resizing *job = r->job;
    const mt_resize_axis *axis = &r->axes[1];
    const int top = index * BAND_ROWS, planes = job->recoding.load.planes;
    int next = axis->first[top];
    for (int y = top; y < mt_min(top + BAND_ROWS, job->to.height); y++) {
        for (; next < axis->first[y] + axis->taps; next++)
            resize_row(r, worker, next, tap_row_of(next));
        const float *rows[MT_RESIZE_TAPS], *out[4];
        float weights[MT_RESIZE_TAPS];
        for (int k = 0; k < axis->taps; k++) {
            rows[k] = plane_of(r, worker, tap_row_of(axis->first[y] + k), 0);
            weights[k] = axis->weights[k][y];
        }
        r->kernels->sum_rows(rows, weights, axis->taps, (size_t)planes * r->stride,
                             plane_of(r, worker, OUTPUT_ROW, 0));
        for (int c = 0; c < 4; c++)
            out[c] = plane_of(r, worker, OUTPUT_ROW, c < planes ? c : 0);
        r->texels->store(&job->recoding.store, out, (size_t)job->to.width, job->to.pitch,
                         mt_row(&job->to, y));
    }
}

static bool plan_axis(mt_call *call, mt_resize_rule *rule, const void *user, int which, int count,
                      mt_resize_axis *axis) {
    const size_t entries = (size_t)count + MT_MAX_LANES;
    axis->first = mt_allocate(call, entries * (sizeof(int32_t) + MT_RESIZE_TAPS * sizeof(float)));
    if (!axis->first)
        return false;
    for (int k = 0; k < MT_RESIZE_TAPS; k++)
        axis->weights[k] = (float *)(axis->first + entries) + (size_t)k * entries;
    for (int i = 0; i < count + MT_MAX_LANES; i++) {
        float weights[MT_RESIZE_TAPS] = {0};
        axis->first[i] = rule(user, which, mt_min(i, count - 1), weights);
        for (int k = 0; k < MT_RESIZE_TAPS; k++)
            axis->weights[k][i] = weights[k];
    }
    return true;
}

bool mt_resize(mt_call *call, const mt_resizing *job, int taps, mt_resize_rule *rule,
               const void *user, unsigned *findings) {
    const mt_image *to = &job->to;
    const size_t longest = (size_t)mt_max(job->from.width, to->width);
    resizer r = {job, MT_KERNELS(mt_texel_kernels, call->cpu),
                 MT_KERNELS(mt_resize_kernels, call->cpu), .axes = {{.taps = taps}, {.taps = taps}},
                 .stride = mt_round_up(LEFT_PADDING + longest, MT_MAX_LANES) + 2 * MT_MAX_LANES};
    const int workers = mt_workers_for(call, (uint64_t)to->width * (uint64_t)to->height);
    const size_t size = (size_t)workers * SCRATCH_ROWS * (size_t)job->recoding.load.planes *
                        r.stride * sizeof(float);
    if (!plan_axis(call, rule, user, 0, to->width, &r.axes[0]) ||
        !plan_axis(call, rule, user, 1, to->height, &r.axes[1]))
        return false;
    r.scratch = mt_allocate(call, size);
    if (!r.scratch)
        return false;
    memset(r.scratch, 0, size);
    mt_parallel_for(call, workers, mt_ceil_div(to->height, BAND_ROWS), resize_band, &r);
    mt_release(call, r.scratch);
    mt_release(call, r.axes[1].first);
    mt_release(call, r.axes[0].first);
    *findings |= r.findings;
    return mt_ok(call);
}

/* The centre of output `i`, in source texels. */
static double centre_of(const mt_resizing *job, int axis, int i) {
    return axis ? (i + 0.5) * job->from.height / job->to.height
                : (i + 0.5) * job->from.width / job->to.width;
}

static int nearest_rule(const void *user, int axis, int i, float weights[MT_RESIZE_TAPS]) {
    weights[0] = 1;
    return (int)centre_of(user, axis, i);
}

static int bilinear_rule(const void *user, int axis, int i, float weights[MT_RESIZE_TAPS]) {
    const double beyond = centre_of(user, axis, i) + 0.5;
    weights[1] = (float)(beyond - (int)beyond);
    weights[0] = 1 - weights[1];
    return (int)beyond - 1;
}

bool mt_enlarge(mt_call *call, const mt_resizing *job, bool nearest, unsigned *findings) {
    return mt_resize(call, job, nearest ? 1 : 2, nearest ? nearest_rule : bilinear_rule, job,
                     findings);
}
