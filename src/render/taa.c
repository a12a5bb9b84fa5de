/* After Karis, "High Quality Temporal Supersampling" (2014): each pixel finds where it was, reads
 * the history there through a cubic filter, and clamps it to the colours now around it.
 * History is dropped where it was off the screen or behind something else. A pixel's channels are
 * one vector. */
#include "render/taa.h"

#include "base/maths.h"
#include "base/scheduler.h"
#include "base/vector.h"

#include <math.h>

enum { JITTER_PERIOD = 16, HISTORY_FRAMES = 8 };

static float halton(uint32_t index, uint32_t base) {
    float value = 0, digit = 1;
    for (; index; index /= base)
        value += (digit /= (float)base) * (float)(index % base);
    return value;
}

void mt_taa_jitter(uint32_t frame, float jitter[2]) {
    jitter[0] = halton(frame % JITTER_PERIOD + 1, 2) - 0.5F;
    jitter[1] = halton(frame % JITTER_PERIOD + 1, 3) - 0.5F;
}

typedef struct resolve {
    int width, height;
    const mt_taa_frame *fresh, *history;
    float fresh_share;
    float *result;
    /* To the history's clip space: the eye, and the view's steps right, down and forward. */
    double eye[4], steps[3][4];
} resolve;

static size_t index_at(const resolve *r, int x, int y) {
    return (size_t)mt_clamp(y, 0, r->height - 1) * (size_t)r->width +
           (size_t)mt_clamp(x, 0, r->width - 1);
}

static vfloat color_at(const resolve *r, const float *colors, int x, int y) {
    return v_load(colors + 4 * index_at(r, x, y));
}

/* Keys's cubic, sharper than Catmull-Rom's because the history goes through it again every frame.
 */
static void cubic_weights(float t, float weights[4]) {
    const float a = -0.6F, s = 1 - t;
    weights[0] = a * t * s * s, weights[3] = a * s * t * t;
    weights[1] = ((a + 2) * t - a - 3) * t * t + 1, weights[2] = ((a + 2) * s - a - 3) * s * s + 1;
}

static vfloat read_history(const resolve *r, double x, double y) {
    const int left = (int)(x + 1) - 1, top = (int)(y + 1) - 1;
    float across[4], down[4];
    cubic_weights((float)(x - left), across);
    cubic_weights((float)(y - top), down);
    vfloat sum = v_splat(0);
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++)
            sum +=
                color_at(r, r->history->color, left - 1 + i, top - 1 + j) * (across[i] * down[j]);
    return sum;
}

/* Against the range of the pixels around, since jitter moves a slope's depth and an edge's owner.
 */
static bool was_visible(const resolve *r, int x, int y, double distance) {
    float nearest = 1, farthest = 0;
    for (int n = 0; n < 9; n++) {
        const float depth = r->history->depth[index_at(r, x - 1 + n % 3, y - 1 + n / 3)];
        nearest = depth < nearest ? depth : nearest, farthest = depth > farthest ? depth : farthest;
    }
    const mt_camera *camera = &r->history->camera;
    return distance > 0.98 * mt_view_depth(camera, nearest) &&
           distance < 1.02 * mt_view_depth(camera, farthest);
}

static vfloat resolve_pixel(const resolve *r, int x, int y) {
    const vfloat fresh = color_at(r, r->fresh->color, x, y);
    const double distance = mt_view_depth(&r->fresh->camera, r->fresh->depth[index_at(r, x, y)]);
    const double right = (2.0 * x + 1) / r->width - 1, down = (2.0 * y + 1) / r->height - 1;
    double clip[4];
    for (int i = 0; i < 4; i++)
        clip[i] = r->eye[i] +
                  distance * (right * r->steps[0][i] + down * r->steps[1][i] + r->steps[2][i]);
    const double old_x = (clip[0] / clip[3] + 1) * r->width / 2,
                 old_y = (clip[1] / clip[3] + 1) * r->height / 2;
    if (!(old_x >= 0 && old_x < r->width && old_y >= 0 && old_y < r->height) ||
        !was_visible(r, (int)old_x, (int)old_y, clip[3]))
        return fresh;
    vfloat low = fresh, high = fresh;
    for (int n = 0; n < 9; n++) {
        const vfloat neighbour = color_at(r, r->fresh->color, x - 1 + n % 3, y - 1 + n / 3);
        low = v_min(low, neighbour), high = v_max(high, neighbour);
    }
    const vfloat old = v_min(v_max(read_history(r, old_x - 0.5, old_y - 0.5), low), high);
    return old + (fresh - old) * r->fresh_share;
}

static void resolve_band(void *argument, int first_row, int end_row) {
    _Static_assert(MT_LANES == 4, "this file is built once, for the baseline");
    const resolve *r = argument;
    for (int y = first_row; y < end_row; y++)
        for (int x = 0; x < r->width; x++)
            v_store(r->result + 4 * index_at(r, x, y), r->fresh_share < 1
                                                           ? resolve_pixel(r, x, y)
                                                           : color_at(r, r->fresh->color, x, y));
}

bool mt_taa_resolve(mt_call *call, int width, int height, const mt_taa_frame *fresh,
                    const mt_taa_frame *history, uint32_t frames_seen, float *result) {
    enum { PIXEL_COST = 32 };
    resolve r = {width,
                 height,
                 fresh,
                 history,
                 1.0F / (float)mt_min_size((size_t)frames_seen + 1, HISTORY_FRAMES),
                 result};
    const mt_camera *camera = &fresh->camera;
    mt_to_clip(&history->camera, camera->eye, r.eye);
    for (int axis = 0; axis < 3; axis++) {
        double moved[3];
        for (int i = 0; i < 3; i++)
            moved[i] =
                camera->eye[i] + camera->axes[axis][i] * (axis < 2 ? camera->extent[axis] : 1);
        mt_to_clip(&history->camera, moved, r.steps[axis]);
        for (int i = 0; i < 4; i++)
            r.steps[axis][i] -= r.eye[i];
    }
    return mt_for_bands(call, width * PIXEL_COST, height, resolve_band, &r);
}
