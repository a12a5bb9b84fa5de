/* Clipping is Sutherland and Hodgman's. It carries barycentric coordinates instead of varyings, so
 * its cost does not depend on the draw. */
#include "render/setup.h"

#include "base/maths.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Pixels beyond the picture that a triangle may reach unclipped. It keeps a tile's edge functions
 * within 32 bits. */
enum { GUARD_BAND = 8192 };

enum { PLANES = 6, MAX_CORNERS = 3 + 2 * PLANES };

typedef struct corner {
    double clip[4];
    double weights[3];
} corner;

typedef struct setup {
    mt_call *call;
    mt_triangles *triangles;
    int size[2];
    double guard[2]; /* in units of w */
    const multum_draw *draw;
    uint32_t draw_index;
    const float *vertices[3];
} setup;

/* Negative outside. */
static double distance_to(const setup *s, const double clip[4], int plane) {
    if (plane < 2)
        return plane ? clip[3] - clip[2] : clip[2];
    const int axis = plane / 2 - 1;
    return s->guard[axis] * clip[3] + (plane % 2 ? clip[axis] : -clip[axis]);
}

/* Always from inside to outside, so that two triangles cut their shared edge at the same point. */
static corner cut(const corner *in, const corner *out, double t) {
    corner c;
    for (int i = 0; i < 4; i++)
        c.clip[i] = in->clip[i] + t * (out->clip[i] - in->clip[i]);
    for (int i = 0; i < 3; i++)
        c.weights[i] = in->weights[i] + t * (out->weights[i] - in->weights[i]);
    return c;
}

static int clip_to(const setup *s, int plane, corner *corners, int count) {
    corner kept[MAX_CORNERS];
    int kept_count = 0;
    for (int i = 0; i < count && kept_count + 2 <= MAX_CORNERS; i++) {
        const corner *a = &corners[i], *b = &corners[(i + 1) % count];
        const double to_a = distance_to(s, a->clip, plane), to_b = distance_to(s, b->clip, plane);
        if (to_a >= 0)
            kept[kept_count++] = *a;
        if ((to_a >= 0) != (to_b >= 0))
            kept[kept_count++] =
                to_a >= 0 ? cut(a, b, to_a / (to_a - to_b)) : cut(b, a, to_b / (to_b - to_a));
    }
    memcpy(corners, kept, (size_t)kept_count * sizeof *kept);
    return kept_count;
}

static mt_triangle *new_triangle(const setup *s) {
    mt_triangles *t = s->triangles;
    if (t->count == t->capacity) {
        const size_t capacity = 2 * t->capacity + 1024;
        mt_triangle *larger =
            capacity <= UINT32_MAX ? mt_allocate(s->call, capacity * sizeof *larger) : NULL;
        if (!larger) {
            mt_record_error(s->call, MULTUM_ERROR_LIMIT,
                            "too many triangles; draw them in several passes");
            return NULL;
        }
        if (t->count)
            memcpy(larger, t->all, t->count * sizeof *larger);
        mt_release(s->call, t->all);
        t->all = larger, t->capacity = capacity;
    }
    return &t->all[t->count++];
}

static void add_scaled(mt_plane *sum, mt_plane plane, double scale) {
    *sum = (mt_plane){sum->at_origin + plane.at_origin * scale, sum->per_x + plane.per_x * scale,
                      sum->per_y + plane.per_y * scale};
}

static void fit_planes(const setup *s, const corner *const corners[3], int64_t area,
                       mt_triangle *t) {
    const double per_area = 1 / (double)area;
    for (int k = 0; k < 3; k++) {
        /* 1 at corner k, and 0 along the edge from a to b. */
        const int a = (k + 1) % 3, b = (k + 2) % 3;
        const mt_plane share = {(double)((int64_t)t->x[a] * t->y[b] - (int64_t)t->x[b] * t->y[a]) *
                                    per_area,
                                (double)(t->y[a] - t->y[b]) * MT_SUBPIXELS * per_area,
                                (double)(t->x[b] - t->x[a]) * MT_SUBPIXELS * per_area};
        const double per_w = 1 / corners[k]->clip[3];
        add_scaled(&t->depth, share, corners[k]->clip[2] * per_w);
        for (int j = 0; j < 3; j++)
            add_scaled(&t->weights[j], share,
                       corners[k]->weights[j] * (s->draw->affine ? 1 : per_w));
        t->varyings[k] = s->vertices[k] + 4;
    }
}

static void add_triangle(const setup *s, const corner *a, const corner *b, const corner *c) {
    const corner *corners[3] = {a, b, c};
    int32_t at[2][3];
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        for (int k = 0; k < 3; k++) {
            const double pixel =
                (corners[k]->clip[axis] / corners[k]->clip[3] + 1) * s->size[axis] / 2;
            if (!(pixel >= -GUARD_BAND - 1 &&
                  pixel <= s->size[axis] + GUARD_BAND + 1)) /* w was 0 */
                return;
            at[axis][k] = (int32_t)((pixel + 2 * GUARD_BAND) * MT_SUBPIXELS + 0.5) -
                          2 * GUARD_BAND * MT_SUBPIXELS;
        }
        low[axis] = mt_max(mt_min(mt_min(at[axis][0], at[axis][1]), at[axis][2]) / MT_SUBPIXELS, 0);
        high[axis] = mt_min(
            mt_floor_div(mt_max(mt_max(at[axis][0], at[axis][1]), at[axis][2]), MT_SUBPIXELS) + 1,
            s->size[axis]);
        if (low[axis] >= high[axis])
            return;
    }
    const int64_t area = (int64_t)(at[0][1] - at[0][0]) * (at[1][2] - at[1][0]) -
                         (int64_t)(at[1][1] - at[1][0]) * (at[0][2] - at[0][0]);
    const bool front = area < 0;
    if (!area || s->draw->cull == (front ? MULTUM_CULL_FRONT : MULTUM_CULL_BACK))
        return;
    mt_triangle *t = new_triangle(s);
    if (!t)
        return;
    const int second = front ? 2 : 1, third = 3 - second;
    *t = (mt_triangle){{at[0][0], at[0][second], at[0][third]},
                       {at[1][0], at[1][second], at[1][third]},
                       (int16_t)low[0],
                       (int16_t)low[1],
                       (int16_t)high[0],
                       (int16_t)high[1],
                       s->draw_index,
                       front};
    fit_planes(s, (const corner *const[]){a, corners[second], corners[third]}, front ? -area : area,
               t);
}

static void clip_and_add(const setup *s) {
    corner corners[MAX_CORNERS];
    unsigned any_outside = 0, all_outside = ~0U;
    for (int k = 0; k < 3; k++) {
        const float *v = s->vertices[k];
        corners[k] = (corner){{v[0], v[1], v[2], v[3]}, {k == 0, k == 1, k == 2}};
        if (!isfinite((double)v[0] + v[1] + v[2] + v[3]))
            return;
        unsigned outside = 0;
        for (int plane = 0; plane < PLANES; plane++)
            outside |= (unsigned)(distance_to(s, corners[k].clip, plane) < 0) << plane;
        any_outside |= outside, all_outside &= outside;
    }
    int count = all_outside ? 0 : 3;
    for (int plane = 0; any_outside && plane < PLANES; plane++)
        count = clip_to(s, plane, corners, count);
    for (int i = 2; i < count; i++)
        add_triangle(s, &corners[0], &corners[i - 1], &corners[i]);
}

static bool add_draw(setup *s) {
    const multum_draw *draw = s->draw;
    const size_t least_stride = 4 + (size_t)draw->varying_count,
                 stride = draw->stride ? draw->stride : least_stride;
    if (draw->varying_count > MULTUM_MAX_VARYINGS || stride < least_stride ||
        (!draw->shader && draw->varying_count < 4) || (!draw->vertices && draw->triangle_count))
        return MT_FAIL(s->call, ARGUMENT,
                       "draw %u needs vertices with up to %d varyings within its stride, and a "
                       "shader or a colour",
                       s->draw_index, MULTUM_MAX_VARYINGS);
    for (size_t i = 0; i < draw->triangle_count && mt_ok(s->call); i++) {
        for (size_t k = 0; k < 3; k++) {
            const size_t index = draw->indices ? draw->indices[3 * i + k] : 3 * i + k;
            if (index >= draw->vertex_count)
                return MT_FAIL(s->call, ARGUMENT,
                               "triangle %zu of draw %u uses vertex %zu, but there are %zu", i,
                               s->draw_index, index, draw->vertex_count);
            s->vertices[k] = draw->vertices + index * stride;
        }
        clip_and_add(s);
    }
    return mt_ok(s->call);
}

static bool sort_into_rows(mt_call *call, int rows, mt_triangles *t) {
    /* Counted two places on, then filled one place on, which leaves each row's start in its place.
     */
    size_t *starts = t->row_start = mt_allocate(call, ((size_t)rows + 2) * sizeof *starts);
    if (!starts)
        return false;
    memset(starts, 0, ((size_t)rows + 2) * sizeof *starts);
    for (size_t i = 0; i < t->count; i++)
        for (int row = t->all[i].top / MT_TILE_HEIGHT; row * MT_TILE_HEIGHT < t->all[i].bottom;
             row++)
            starts[row + 2]++;
    for (int row = 0; row < rows; row++)
        starts[row + 2] += starts[row + 1];
    t->by_row = mt_allocate(call, starts[rows + 1] * sizeof *t->by_row);
    for (size_t i = 0; t->by_row && i < t->count; i++)
        for (int row = t->all[i].top / MT_TILE_HEIGHT; row * MT_TILE_HEIGHT < t->all[i].bottom;
             row++)
            t->by_row[starts[row + 1]++] = (uint32_t)i;
    return t->by_row != NULL;
}

bool mt_set_up_triangles(mt_call *call, const multum_pass *pass, int width, int height,
                         mt_triangles *triangles) {
    *triangles = (mt_triangles){0};
    setup s = {call,
               triangles,
               {width, height},
               {1 + 2.0 * GUARD_BAND / width, 1 + 2.0 * GUARD_BAND / height}};
    for (; s.draw_index < pass->draw_count; s.draw_index++) {
        s.draw = &pass->draws[s.draw_index];
        if (!add_draw(&s))
            return false;
    }
    return sort_into_rows(call, mt_ceil_div(height, MT_TILE_HEIGHT), triangles);
}

void mt_release_triangles(mt_call *call, const mt_triangles *triangles) {
    mt_release(call, triangles->all);
    mt_release(call, triangles->by_row);
    mt_release(call, triangles->row_start);
}
