/* Separable resampling, in parallel bands of output rows. Each source row that a band needs is
 * loaded as planes of floats and resampled horizontally into a ring of one row per tap. An output
 * row is a weighted sum of the rows in the ring. */
#include "mip/resize.h"

#include "base/memory.h"
#include "base/scheduler.h"
#include "texture/texel_kernels.h"

#include <string.h>

enum { BAND_ROWS = 64, LEFT_PADDING = MT_MAX_LANES };

/* A worker's rows of planes: the source's, the output's, and the ring. */
enum { SOURCE_ROW, OUTPUT_ROW, FIRST_TAP_ROW, SCRATCH_ROWS = FIRST_TAP_ROW + MT_RESIZE_TAPS };

typedef struct resize_state {
    const mt_resizing *job;
    const struct mt_texel_kernels *texels;
    const struct mt_resize_kernels *kernels;
    mt_resize_axis x, y;
    float *scratch;
    size_t stride; /* between planes */
    atomic_uint findings;
} resize_state;

static float *plane_of(const resize_state *state, int worker, int row, int plane) {
    const int planes = state->job->recoding.load.planes;
    return state->scratch +
           (size_t)((worker * SCRATCH_ROWS + row) * planes + plane) * state->stride;
}

/* Resamples source row `y`, which may lie just outside the image, into the ring. */
static void resize_row(resize_state *state, int worker, int y, int tap_row) {
    const mt_resizing *job = state->job;
    const int width = job->from.width;
    state->findings |= state->texels->load(
        &job->recoding.load, mt_row(&job->from, mt_wrap_index(y, job->from.height, job->wrap_v)),
        (size_t)width, job->from.pitch,
        (mt_planes){plane_of(state, worker, SOURCE_ROW, 0) + LEFT_PADDING, state->stride});
    for (int plane = 0; plane < job->recoding.load.planes; plane++) {
        float *row = plane_of(state, worker, SOURCE_ROW, plane) + LEFT_PADDING;
        row[-1] = row[mt_wrap_index(-1, width, job->wrap_u)];
        row[width] = row[mt_wrap_index(width, width, job->wrap_u)];
        state->kernels->along_row(&state->x, row, (size_t)job->to.width,
                                  plane_of(state, worker, tap_row, plane));
    }
}

/* The row of the ring that holds source row `y`, from -1 on. */
static int tap_row_of(int y) {
    return FIRST_TAP_ROW + (y + 1) % MT_RESIZE_TAPS;
}

static void resize_band(void *argument, int index, int worker) {
    resize_state *state = argument;
    const mt_resizing *job = state->job;
    const mt_resize_axis *axis = &state->y;
    const int top = index * BAND_ROWS;
    const int planes = job->recoding.load.planes;
    int next_source_row = axis->first[top];
    for (int y = top; y < mt_min(top + BAND_ROWS, job->to.height); y++) {
        for (; next_source_row < axis->first[y] + axis->taps; next_source_row++)
            resize_row(state, worker, next_source_row, tap_row_of(next_source_row));
        const float *rows[MT_RESIZE_TAPS], *out[4];
        float weights[MT_RESIZE_TAPS];
        for (int tap = 0; tap < axis->taps; tap++) {
            rows[tap] = plane_of(state, worker, tap_row_of(axis->first[y] + tap), 0);
            weights[tap] = axis->weights[tap][y];
        }
        state->kernels->sum_rows(rows, weights, axis->taps, (size_t)planes * state->stride,
                                 plane_of(state, worker, OUTPUT_ROW, 0));
        for (int plane = 0; plane < 4; plane++)
            out[plane] = plane_of(state, worker, OUTPUT_ROW, plane < planes ? plane : 0);
        state->texels->store(&job->recoding.store, out, (size_t)job->to.width, job->to.pitch,
                             mt_row(&job->to, y));
    }
}

/* Tabulates the rule for the `count` outputs of an axis, in one block that starts at `first`. */
static bool plan_axis(mt_call *call, mt_resize_rule *rule, const void *user, int axis_index,
                      int count, mt_resize_axis *axis) {
    const size_t entries = (size_t)count + MT_MAX_LANES;
    axis->first = mt_allocate(call, entries * (sizeof(int32_t) + MT_RESIZE_TAPS * sizeof(float)));
    if (!axis->first)
        return false;
    for (int tap = 0; tap < MT_RESIZE_TAPS; tap++)
        axis->weights[tap] = (float *)(axis->first + entries) + (size_t)tap * entries;
    for (int i = 0; i < count + MT_MAX_LANES; i++) {
        float weights[MT_RESIZE_TAPS] = {0};
        axis->first[i] = rule(user, axis_index, mt_min(i, count - 1), weights);
        for (int tap = 0; tap < MT_RESIZE_TAPS; tap++)
            axis->weights[tap][i] = weights[tap];
    }
    return true;
}

bool mt_resize(mt_call *call, const mt_resizing *job, int taps, mt_resize_rule *rule,
               const void *user, unsigned *findings) {
    const mt_image *to = &job->to;
    const size_t longest = (size_t)mt_max(job->from.width, to->width);
    resize_state state = {
        .job = job,
        .texels = MT_KERNELS(mt_texel_kernels, call->cpu),
        .kernels = MT_KERNELS(mt_resize_kernels, call->cpu),
        .x.taps = taps,
        .y.taps = taps,
        .stride = mt_round_up(LEFT_PADDING + longest, MT_MAX_LANES) + 2 * MT_MAX_LANES,
    };
    const int workers = mt_workers_for(call, (uint64_t)to->width * (uint64_t)to->height);
    const size_t size = (size_t)workers * SCRATCH_ROWS * (size_t)job->recoding.load.planes *
                        state.stride * sizeof(float);
    if (!plan_axis(call, rule, user, 0, to->width, &state.x) ||
        !plan_axis(call, rule, user, 1, to->height, &state.y))
        return false;
    state.scratch = mt_allocate(call, size);
    if (!state.scratch)
        return false;
    memset(state.scratch, 0, size);
    mt_parallel_for(call, workers, mt_ceil_div(to->height, BAND_ROWS), resize_band, &state);
    mt_release(call, state.scratch);
    mt_release(call, state.y.first);
    mt_release(call, state.x.first);
    *findings |= state.findings;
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
    /* Counted from the centre of texel -1, so that it is positive and a cast rounds it down. */
    const double position = centre_of(user, axis, i) + 0.5;
    weights[1] = (float)(position - (int)position);
    weights[0] = 1 - weights[1];
    return (int)position - 1;
}

bool mt_enlarge(mt_call *call, const mt_resizing *job, bool nearest, unsigned *findings) {
    if (nearest)
        return mt_resize(call, job, 1, nearest_rule, job, findings);
    return mt_resize(call, job, 2, bilinear_rule, job, findings);
}
