/* Triangle set-up. Each triangle is clipped to the near and far planes and a guard band, projected,
 * snapped to subpixels and culled. It then gets plane equations for its depth and its barycentric
 * coordinates, and is listed in each row of tiles that it meets.
 *
 * Clipping is Sutherland and Hodgman's. It carries barycentric coordinates instead of varyings, so
 * its cost does not depend on the draw. */
#include "render/setup.h"

#include "base/maths.h"
#include "base/memory.h"

#include <math.h>
#include <string.h>

/* Pixels beyond the picture that a triangle may reach unclipped. It keeps a tile's edge functions
 * within 32 bits. */
enum { GUARD_BAND = 8192 };

/* The planes are near, far, and then the guard band's two in x and two in y. */
enum { NEAR_PLANE, FAR_PLANE, PLANES = 6, MAX_CORNERS = 3 + 2 * PLANES };

/* A vertex of the polygon that is being clipped. */
typedef struct corner {
    double clip[4];
    double weights[3]; /* barycentric, in the original triangle */
} corner;

typedef struct setup_job {
    mt_call *call;
    mt_triangles *triangles;
    int size[2];     /* of the picture */
    double guard[2]; /* the largest unclipped x and y, in units of w */
    const multum_draw *draw;
    uint32_t draw_index;
    const float *vertices[3];
} setup_job;

/* A signed distance, which is negative outside the plane. */
static double distance_to(const setup_job *job, const double clip[4], int plane) {
    if (plane == NEAR_PLANE)
        return clip[2];
    if (plane == FAR_PLANE)
        return clip[3] - clip[2];
    const int axis = plane / 2 - 1;
    return job->guard[axis] * clip[3] + (plane % 2 ? clip[axis] : -clip[axis]);
}

/* Where an edge crosses a plane, given its ends' distances. It always goes from the inside end, so
 * that two triangles cut their shared edge at exactly the same point. */
static corner intersect(const corner *in, double in_distance, const corner *out,
                        double out_distance) {
    const double t = in_distance / (in_distance - out_distance);
    corner crossing;
    for (int i = 0; i < 4; i++)
        crossing.clip[i] = in->clip[i] + t * (out->clip[i] - in->clip[i]);
    for (int i = 0; i < 3; i++)
        crossing.weights[i] = in->weights[i] + t * (out->weights[i] - in->weights[i]);
    return crossing;
}

/* Clips a polygon in place, and returns its new number of corners. */
static int clip_to_plane(const setup_job *job, int plane, corner *corners, int count) {
    corner kept[MAX_CORNERS];
    int kept_count = 0;
    for (int i = 0; i < count && kept_count + 2 <= MAX_CORNERS; i++) {
        const corner *a = &corners[i];
        const corner *b = &corners[(i + 1) % count];
        const double to_a = distance_to(job, a->clip, plane);
        const double to_b = distance_to(job, b->clip, plane);
        if (to_a >= 0)
            kept[kept_count++] = *a;
        if ((to_a >= 0) != (to_b >= 0))
            kept[kept_count++] =
                to_a >= 0 ? intersect(a, to_a, b, to_b) : intersect(b, to_b, a, to_a);
    }
    memcpy(corners, kept, (size_t)kept_count * sizeof *kept);
    return kept_count;
}

static mt_triangle *new_triangle(const setup_job *job) {
    enum { FIRST_CAPACITY = 1024 };
    mt_triangles *list = job->triangles;
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + FIRST_CAPACITY;
        mt_triangle *larger =
            capacity <= UINT32_MAX ? mt_allocate(job->call, capacity * sizeof *larger) : NULL;
        if (!larger) {
            mt_record_error(job->call, MULTUM_ERROR_LIMIT,
                            "too many triangles; draw them in several passes");
            return NULL;
        }
        if (list->count)
            memcpy(larger, list->all, list->count * sizeof *larger);
        mt_release(job->call, list->all);
        list->all = larger;
        list->capacity = capacity;
    }
    return &list->all[list->count++];
}

static void add_scaled(mt_plane *sum, mt_plane plane, double scale) {
    sum->at_origin += plane.at_origin * scale;
    sum->per_x += plane.per_x * scale;
    sum->per_y += plane.per_y * scale;
}

/* Fills in a triangle's plane equations. `area` is twice its area, in subpixels. */
static void fit_planes(const setup_job *job, const corner *const corners[3], int64_t area,
                       mt_triangle *triangle) {
    const int32_t *x = triangle->x;
    const int32_t *y = triangle->y;
    const double per_area = 1 / (double)area;
    for (int k = 0; k < 3; k++) {
        /* This is 1 at corner k, and 0 along the edge from a to b. */
        const int a = (k + 1) % 3;
        const int b = (k + 2) % 3;
        const mt_plane share = {.at_origin = (double)((int64_t)x[a] * y[b] - (int64_t)x[b] * y[a]) *
                                             per_area,
                                .per_x = (double)(y[a] - y[b]) * MT_SUBPIXELS * per_area,
                                .per_y = (double)(x[b] - x[a]) * MT_SUBPIXELS * per_area};
        const double per_w = 1 / corners[k]->clip[3];
        add_scaled(&triangle->depth, share, corners[k]->clip[2] * per_w);
        for (int j = 0; j < 3; j++)
            add_scaled(&triangle->weights[j], share,
                       corners[k]->weights[j] * (job->draw->affine ? 1 : per_w));
        triangle->varyings[k] = job->vertices[k] + 4;
    }
}

/* A triangle along one axis of the screen. */
typedef struct projection {
    int32_t at[3]; /* its corners, in subpixels */
    int low, high; /* the pixels that it may touch */
} projection;

/* Returns false if the triangle is off the screen, or has a corner whose w is 0. */
static bool project(const setup_job *job, const corner *const corners[3], int axis,
                    projection *result) {
    int32_t *at = result->at;
    for (int k = 0; k < 3; k++) {
        const double pixel =
            (corners[k]->clip[axis] / corners[k]->clip[3] + 1) * job->size[axis] / 2;
        if (!(pixel >= -GUARD_BAND - 1 && pixel <= job->size[axis] + GUARD_BAND + 1))
            return false;
        /* The offset makes it positive, so that truncation rounds to the nearest. */
        at[k] = (int32_t)((pixel + 2 * GUARD_BAND) * MT_SUBPIXELS + 0.5) -
                2 * GUARD_BAND * MT_SUBPIXELS;
    }
    const int least = mt_min(mt_min(at[0], at[1]), at[2]);
    const int most = mt_max(mt_max(at[0], at[1]), at[2]);
    result->low = mt_max(least / MT_SUBPIXELS, 0);
    result->high = mt_min(mt_floor_div(most, MT_SUBPIXELS) + 1, job->size[axis]);
    return result->low < result->high;
}

static void add_triangle(const setup_job *job, const corner *a, const corner *b, const corner *c) {
    const corner *const corners[3] = {a, b, c};
    projection x;
    projection y;
    if (!project(job, corners, 0, &x) || !project(job, corners, 1, &y))
        return;
    const int64_t area = (int64_t)(x.at[1] - x.at[0]) * (y.at[2] - y.at[0]) -
                         (int64_t)(y.at[1] - y.at[0]) * (x.at[2] - x.at[0]);
    const bool front = area < 0;
    if (!area || job->draw->cull == (front ? MULTUM_CULL_FRONT : MULTUM_CULL_BACK))
        return;
    mt_triangle *triangle = new_triangle(job);
    if (!triangle)
        return;
    /* A front face is anticlockwise, so two of its corners are swapped. */
    const int second = front ? 2 : 1;
    const int third = front ? 1 : 2;
    *triangle = (mt_triangle){.x = {x.at[0], x.at[second], x.at[third]},
                              .y = {y.at[0], y.at[second], y.at[third]},
                              .left = (int16_t)x.low,
                              .top = (int16_t)y.low,
                              .right = (int16_t)x.high,
                              .bottom = (int16_t)y.high,
                              .draw = job->draw_index,
                              .front = front};
    fit_planes(job, (const corner *const[]){a, corners[second], corners[third]},
               front ? -area : area, triangle);
}

/* Clips the current triangle, and adds what is left as a fan. */
static void clip_and_add(const setup_job *job) {
    corner corners[MAX_CORNERS];
    unsigned any_outside = 0; /* a bit for each plane */
    unsigned all_outside = ~0U;
    for (int k = 0; k < 3; k++) {
        const float *v = job->vertices[k];
        corners[k] =
            (corner){.clip = {v[0], v[1], v[2], v[3]}, .weights = {k == 0, k == 1, k == 2}};
        if (!isfinite((double)v[0] + v[1] + v[2] + v[3]))
            return;
        unsigned outside = 0;
        for (int plane = 0; plane < PLANES; plane++)
            outside |= (unsigned)(distance_to(job, corners[k].clip, plane) < 0) << plane;
        any_outside |= outside;
        all_outside &= outside;
    }
    if (all_outside)
        return;
    int count = 3;
    if (any_outside)
        for (int plane = 0; plane < PLANES; plane++)
            count = clip_to_plane(job, plane, corners, count);
    for (int i = 2; i < count; i++)
        add_triangle(job, &corners[0], &corners[i - 1], &corners[i]);
}

static bool add_draw(setup_job *job) {
    const multum_draw *draw = job->draw;
    const size_t least_stride = 4 + (size_t)draw->varying_count;
    const size_t stride = draw->stride ? draw->stride : least_stride;
    if (draw->varying_count > MULTUM_MAX_VARYINGS || stride < least_stride ||
        (!draw->shader && draw->varying_count < 4) || (!draw->vertices && draw->triangle_count))
        return MT_FAIL(job->call, ARGUMENT,
                       "draw %u needs vertices with up to %d varyings within its stride, and a "
                       "shader or a colour",
                       job->draw_index, MULTUM_MAX_VARYINGS);
    for (size_t i = 0; i < draw->triangle_count && mt_ok(job->call); i++) {
        for (size_t k = 0; k < 3; k++) {
            const size_t index = draw->indices ? draw->indices[3 * i + k] : 3 * i + k;
            if (index >= draw->vertex_count)
                return MT_FAIL(job->call, ARGUMENT,
                               "triangle %zu of draw %u uses vertex %zu, but there are %zu", i,
                               job->draw_index, index, draw->vertex_count);
            job->vertices[k] = draw->vertices + index * stride;
        }
        clip_and_add(job);
    }
    return mt_ok(job->call);
}

/* A counting sort. Row r is counted at starts[r + 2] and then filled through starts[r + 1], which
 * leaves its start at starts[r]. */
static bool bin_by_row(mt_call *call, int rows, mt_triangles *list) {
    size_t *starts = mt_allocate_zeroed(call, ((size_t)rows + 2) * sizeof *starts);
    if (!starts)
        return false;
    list->row_start = starts;
    for (size_t i = 0; i < list->count; i++) {
        const mt_triangle *triangle = &list->all[i];
        for (int row = triangle->top / MT_TILE_HEIGHT; row * MT_TILE_HEIGHT < triangle->bottom;
             row++)
            starts[row + 2]++;
    }
    for (int row = 0; row < rows; row++)
        starts[row + 2] += starts[row + 1];
    list->by_row = mt_allocate(call, starts[rows + 1] * sizeof *list->by_row);
    if (!list->by_row)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const mt_triangle *triangle = &list->all[i];
        for (int row = triangle->top / MT_TILE_HEIGHT; row * MT_TILE_HEIGHT < triangle->bottom;
             row++)
            list->by_row[starts[row + 1]++] = (uint32_t)i;
    }
    return true;
}

bool mt_set_up_triangles(mt_call *call, const multum_pass *pass, int width, int height,
                         mt_triangles *triangles) {
    *triangles = (mt_triangles){0};
    setup_job job = {.call = call,
                     .triangles = triangles,
                     .size = {width, height},
                     .guard = {1 + 2.0 * GUARD_BAND / width, 1 + 2.0 * GUARD_BAND / height}};
    for (; job.draw_index < pass->draw_count; job.draw_index++) {
        job.draw = &pass->draws[job.draw_index];
        if (!add_draw(&job))
            return false;
    }
    return bin_by_row(call, mt_ceil_div(height, MT_TILE_HEIGHT), triangles);
}

void mt_release_triangles(mt_call *call, const mt_triangles *triangles) {
    mt_release(call, triangles->all);
    mt_release(call, triangles->by_row);
    mt_release(call, triangles->row_start);
}
