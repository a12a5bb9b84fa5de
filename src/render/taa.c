/* After Karis, "High Quality Temporal Supersampling" (2014): each pixel is reprojected into the
 * previous frame, reads the history there through a cubic filter, and clamps it to the colours now
 * around it. History is dropped where it was off the screen or behind something else. A pixel's
 * channels are one vector. */
#include "render/taa.h"

#include "base/maths.h"
#include "base/scheduler.h"
#include "base/vector.h"
#include "sample/tuning.h"

#include <math.h>

enum {
    JITTER_PERIOD = 16,
    HISTORY_FRAMES = 8, /* once there are this many, a new frame has 1 part in this */
    PIXEL_COST = 32     /* in the units of mt_workers_for */
};

/* The Halton sequence: the digits of `index`, mirrored about the point. */
static float halton(uint32_t index, uint32_t base) {
    float value = 0;
    float place = 1;
    for (; index; index /= base) {
        place /= (float)base;
        value += place * (float)(index % base);
    }
    return value;
}

void mt_taa_jitter(uint32_t frame, float jitter[2]) {
    jitter[0] = halton(frame % JITTER_PERIOD + 1, 2) - 0.5F;
    jitter[1] = halton(frame % JITTER_PERIOD + 1, 3) - 0.5F;
}

typedef struct taa_job {
    int width, height;
    const mt_taa_frame *current, *history;
    float current_share;
    float *result;
    /* The current eye, and the current view's steps right, down and forward, in the history's clip
     * space. */
    double eye[4], steps[3][4];
} taa_job;

static size_t index_at(const taa_job *job, int x, int y) {
    return (size_t)mt_clamp(y, 0, job->height - 1) * (size_t)job->width +
           (size_t)mt_clamp(x, 0, job->width - 1);
}

static vfloat color_at(const taa_job *job, const float *colors, int x, int y) {
    return v_load(colors + 4 * index_at(job, x, y));
}

/* Keys's cubic, sharper than Catmull-Rom's because the history goes through it again every frame.
 */
static void cubic_weights(float t, float weights[4]) {
    const float a = MT_TUNED(history_cubic);
    const float s = 1 - t;
    weights[0] = a * t * s * s;
    weights[1] = ((a + 2) * t - a - 3) * t * t + 1;
    weights[2] = ((a + 2) * s - a - 3) * s * s + 1;
    weights[3] = a * s * t * t;
}

static vfloat read_history(const taa_job *job, double x, double y) {
    const int left = (int)(x + 1) - 1; /* the floor, since x is over -1 */
    const int top = (int)(y + 1) - 1;
    float across[4], down[4];
    cubic_weights((float)(x - left), across);
    cubic_weights((float)(y - top), down);
    vfloat sum = v_splat(0);
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++)
            sum += color_at(job, job->history->color, left - 1 + i, top - 1 + j) *
                   (across[i] * down[j]);
    return sum;
}

/* Whether a point at `distance` was in view at (x, y) of the history. It is tested against the
 * depths of 3x3 pixels and with 2% to spare, since jitter changes the depth of a slope and the side
 * of an edge that a pixel sees. */
static bool was_visible(const taa_job *job, int x, int y, double distance) {
    float nearest = 1;
    float farthest = 0;
    for (int n = 0; n < 9; n++) {
        const float depth = job->history->depth[index_at(job, x - 1 + n % 3, y - 1 + n / 3)];
        nearest = depth < nearest ? depth : nearest;
        farthest = depth > farthest ? depth : farthest;
    }
    const mt_camera *camera = &job->history->camera;
    return distance > 0.98 * mt_view_depth(camera, nearest) &&
           distance < 1.02 * mt_view_depth(camera, farthest);
}

static vfloat resolve_pixel(const taa_job *job, int x, int y) {
    const vfloat current = color_at(job, job->current->color, x, y);
    const double distance =
        mt_view_depth(&job->current->camera, job->current->depth[index_at(job, x, y)]);
    const double right = (2.0 * x + 1) / job->width - 1;
    const double down = (2.0 * y + 1) / job->height - 1;
    double clip[4];
    for (int i = 0; i < 4; i++)
        clip[i] = job->eye[i] + distance * (right * job->steps[0][i] + down * job->steps[1][i] +
                                            job->steps[2][i]);
    const double old_x = (clip[0] / clip[3] + 1) * job->width / 2;
    const double old_y = (clip[1] / clip[3] + 1) * job->height / 2;
    if (!(old_x >= 0 && old_x < job->width && old_y >= 0 && old_y < job->height) ||
        !was_visible(job, (int)old_x, (int)old_y, clip[3]))
        return current;
    vfloat low = current;
    vfloat high = current;
    for (int n = 0; n < 9; n++) {
        const vfloat neighbour = color_at(job, job->current->color, x - 1 + n % 3, y - 1 + n / 3);
        low = v_min(low, neighbour);
        high = v_max(high, neighbour);
    }
    const vfloat old = v_min(v_max(read_history(job, old_x - 0.5, old_y - 0.5), low), high);
    return old + (current - old) * job->current_share;
}

static void resolve_band(void *argument, int first_row, int end_row) {
    _Static_assert(MT_LANES == 4, "this file is built once, for the baseline");
    const taa_job *job = argument;
    for (int y = first_row; y < end_row; y++)
        for (int x = 0; x < job->width; x++)
            v_store(job->result + 4 * index_at(job, x, y),
                    job->current_share < 1 ? resolve_pixel(job, x, y)
                                           : color_at(job, job->current->color, x, y));
}

bool mt_taa_resolve(mt_call *call, int width, int height, const mt_taa_frame *current,
                    const mt_taa_frame *history, uint32_t frames_seen, float *result) {
    const size_t frames = mt_min_size((size_t)frames_seen + 1, HISTORY_FRAMES);
    taa_job job = {.width = width,
                   .height = height,
                   .current = current,
                   .history = history,
                   .current_share = 1.0F / (float)frames,
                   .result = result};
    const mt_camera *camera = &current->camera;
    mt_to_clip(&history->camera, camera->eye, job.eye);
    for (int axis = 0; axis < 3; axis++) {
        double moved[3];
        for (int i = 0; i < 3; i++)
            moved[i] =
                camera->eye[i] + camera->axes[axis][i] * (axis < 2 ? camera->extent[axis] : 1);
        mt_to_clip(&history->camera, moved, job.steps[axis]);
        for (int i = 0; i < 4; i++)
            job.steps[axis][i] -= job.eye[i];
    }
    return mt_for_bands(call, width * PIXEL_COST, height, resolve_band, &job);
}
