/* Triangles are drawn twice, a row at a time. The first pass marks the centres that they cover,
 * which tells the second what is too thin to have any. */
#include "mip/atlas/islands.h"

#include "base/memory.h"
#include "mip/atlas/merge.h"
#include "texture/texture.h"

#include <math.h>
#include <string.h>

/* An edge on a texel's border, as a file rounds it, does not touch the texel beyond. */
static const double slack = 1.0 / 32;

/* In texels, with its corners from the top down. */
typedef struct triangle {
    double x[3], y[3];
    double slopes[3]; /* from corner 0 to 1, 1 to 2, and 0 to 2 */
    multum_wrap wrap[2];
} triangle;

typedef struct islands {
    triangle *triangles;
    int width, height;
    mt_bitmap near_centres; /* covered centres, and then the texels around them too */
    const mt_bitmap *rim;
} islands;

typedef struct run {
    int left, right;
} run;

static double least(double a, double b) {
    return a < b ? a : b;
}

static double most(double a, double b) {
    return a > b ? a : b;
}

/* Of anything over about 2^30, only the sign matters. */
static int floor_of(double value) {
    const double bounded = most(least(value, 0x1p30 - 1), 1 - 0x1p30);
    return (int)bounded - (bounded < (int)bounded);
}

/* At least one texel. */
static run texels_touched(double from, double to) {
    const int left = floor_of(from + slack), right = -floor_of(slack - to);
    return left < right ? (run){left, right}
                        : (run){floor_of((from + to) / 2), floor_of((from + to) / 2) + 1};
}

static triangle place(const mt_uv_triangle *given, int width, int height) {
    int order[3] = {0, 1, 2};
    for (int i = 0; i < 3; i++) {
        const int at = i % 2, upper = order[at], lower = order[at + 1];
        if (given->uv[upper][1] > given->uv[lower][1])
            order[at] = lower, order[at + 1] = upper;
    }
    /* Whole periods change nothing, and far ones would not fit an int. */
    double origin[2];
    for (int axis = 0; axis < 2; axis++)
        origin[axis] = given->wrap[axis] == MULTUM_WRAP_CLAMP
                           ? 0
                           : 2 * floor((double)given->uv[order[0]][axis] / 2);
    triangle t = {.wrap = {given->wrap[0], given->wrap[1]}};
    for (int i = 0; i < 3; i++) {
        t.x[i] = (given->uv[order[i]][0] - origin[0]) * width;
        t.y[i] = (given->uv[order[i]][1] - origin[1]) * height;
    }
    for (int i = 0; i < 3; i++) {
        const int from = i % 2, to = i ? 2 : 1;
        t.slopes[i] = t.y[to] > t.y[from] ? (t.x[to] - t.x[from]) / (t.y[to] - t.y[from]) : 0;
    }
    return t;
}

/* Widens `span` to where the triangle crosses height y. */
static void add_crossing(const triangle *t, double y, double span[2]) {
    const int side = y >= t->y[1];
    const double a = t->x[side] + (y - t->y[side]) * t->slopes[side],
                 b = t->x[0] + (y - t->y[0]) * t->slopes[2];
    span[0] = least(span[0], least(a, b)), span[1] = most(span[1], most(a, b));
}

static run centres_in_row(const triangle *t, int row) {
    double span[2] = {INFINITY, -INFINITY};
    if (row + 0.5 < t->y[0] || row + 0.5 >= t->y[2])
        return (run){0};
    add_crossing(t, row + 0.5, span);
    return (run){-floor_of(0.5 - span[0]), -floor_of(0.5 - span[1])};
}

static run touched_in_row(const triangle *t, int row, int height) {
    const bool clamps = t->wrap[1] == MULTUM_WRAP_CLAMP;
    /* The first and last rows take what the slack, or a clamp, has left outside. */
    const double top = row <= t->y[0] + slack || (clamps && row == 0) ? t->y[0] : row,
                 bottom = row + 1 >= t->y[2] - slack || (clamps && row == height - 1) ? t->y[2]
                                                                                      : row + 1;
    double span[2] = {INFINITY, -INFINITY};
    for (int i = 0; i < 3; i++)
        if (t->y[i] >= top && t->y[i] <= bottom)
            span[0] = least(span[0], t->x[i]), span[1] = most(span[1], t->x[i]);
    if (top > t->y[0])
        add_crossing(t, top, span);
    if (bottom < t->y[2])
        add_crossing(t, bottom, span);
    return texels_touched(span[0], span[1]);
}

/* What a run reads in one turn of an axis. */
static run in_turn(run r, int turn, int side, multum_wrap wrap) {
    const run within = {mt_max(r.left - turn * side, 0), mt_min(r.right - turn * side, side)};
    return wrap == MULTUM_WRAP_MIRROR && turn % 2 ? (run){side - within.right, side - within.left}
                                                  : within;
}

static run clamped(run r, int side) {
    return (run){mt_clamp(r.left, 0, side - 1), mt_clamp(r.right, 1, side)};
}

/* The texels that a run reads, as at most three runs. Returns how many. */
static int fold(run r, int width, multum_wrap wrap, run folded[3]) {
    if (r.left >= r.right)
        return 0;
    if (wrap == MULTUM_WRAP_CLAMP || (r.left >= 0 && r.right <= width)) {
        folded[0] = clamped(r, width);
        return 1;
    }
    int count = 0;
    for (int turn = mt_floor_div(r.left, width); count < 3 && turn * width < r.right; turn++)
        folded[count++] = in_turn(r, turn, width, wrap);
    return count;
}

static int unfolded_row(const islands *job, const mt_shape *shape, int y) {
    const bool mirrored =
        job->triangles[shape->group].wrap[1] == MULTUM_WRAP_MIRROR && shape->turn % 2;
    return shape->turn * job->height + (mirrored ? job->height - 1 - y : y);
}

static void mark_centres(const islands *job, const mt_shape *shape) {
    const triangle *t = &job->triangles[shape->group];
    for (int y = shape->top; y < shape->bottom; y++) {
        run runs[3];
        const run centres = centres_in_row(t, unfolded_row(job, shape, y));
        for (int i = fold(centres, job->width, t->wrap[0], runs); i-- > 0;)
            mt_set_run(&job->near_centres, runs[i].left, runs[i].right, y);
    }
}

/* Sets each bit of `to` that has one of `from` among its eight neighbours, or is one. */
static void grow(const mt_bitmap *from, const mt_bitmap *to) {
    for (int y = 0; y < from->height; y++) {
        const uint64_t *rows[3] = {mt_word_at(from, 0, mt_max(y - 1, 0)), mt_word_at(from, 0, y),
                                   mt_word_at(from, 0, mt_min(y + 1, from->height - 1))};
        uint64_t before = 0, here = rows[0][0] | rows[1][0] | rows[2][0];
        for (size_t i = 0; i + 1 < from->stride; i++) {
            const uint64_t after = rows[0][i + 1] | rows[1][i + 1] | rows[2][i + 1];
            mt_word_at(to, 0, y)[i] = here | here << 1 | here >> 1 | before >> 63 | after << 63;
            before = here, here = after;
        }
    }
}

static void draw_row(void *user, const mt_shape *shape, int y, mt_merger *merger) {
    const islands *job = user;
    const triangle *t = &job->triangles[shape->group];
    const int row = unfolded_row(job, shape, y);
    run runs[3];
    for (int i = fold(centres_in_row(t, row), job->width, t->wrap[0], runs); i-- > 0;)
        mt_draw_run(merger, runs[i].left, runs[i].right, shape->group);
    for (int i = fold(touched_in_row(t, row, job->height), job->width, t->wrap[0], runs);
         i-- > 0;) {
        const int end = runs[i].right;
        mt_set_run(job->rim, runs[i].left, end, y);
        for (int x = runs[i].left; (x = mt_find_bit(&job->near_centres, x, end, y, false)) < end;) {
            const int left = x;
            x = mt_find_bit(&job->near_centres, x, end, y, true);
            mt_draw_run(merger, left, x, shape->group);
        }
    }
}

static run rows_of(const triangle *t, int height) {
    const run rows = texels_touched(t->y[0], t->y[2]);
    return t->wrap[1] == MULTUM_WRAP_CLAMP ? clamped(rows, height) : rows;
}

/* A shape for each turn of the texture that a triangle's rows enter. With no `shapes`, only counts.
 */
static size_t list_shapes(const islands *job, size_t count, mt_shape *shapes) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        const run rows = rows_of(&job->triangles[i], job->height);
        for (int turn = mt_floor_div(rows.left, job->height); turn * job->height < rows.right;
             turn++, listed++) {
            const run within = in_turn(rows, turn, job->height, job->triangles[i].wrap[1]);
            if (shapes)
                shapes[listed] = (mt_shape){within.left, within.right, (uint32_t)i, turn};
        }
    }
    return listed;
}

static bool join_corners(mt_call *call, const mt_uv_triangle *triangles, size_t count,
                         uint32_t *groups) {
    int bits = 1;
    while ((size_t)1 << bits < 4 * count)
        bits++;
    const size_t size = (size_t)1 << bits;
    uint32_t *corners = mt_allocate(call, size * sizeof *corners); /* 1 + each one's index */
    if (!corners)
        return false;
    memset(corners, 0, size * sizeof *corners);
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        const float *uv = triangles[corner / 3].uv[corner % 3];
        uint64_t key;
        memcpy(&key, (float[]){uv[0] + 0.0F, uv[1] + 0.0F}, sizeof key); /* -0 becomes 0 */
        key = (key ^ key >> 29) * 0x9E3779B97F4A7C15;
        size_t at = (key ^ key >> 32) * 0x9E3779B97F4A7C15 >> (64 - bits);
        for (; corners[at]; at = (at + 1) & (size - 1)) {
            const float *other = triangles[(corners[at] - 1) / 3].uv[(corners[at] - 1) % 3];
            if (other[0] == uv[0] && other[1] == uv[1])
                break;
        }
        if (corners[at])
            mt_join_groups(groups, (corners[at] - 1) / 3, corner / 3);
        else
            corners[at] = corner + 1;
    }
    mt_release(call, corners);
    return true;
}

/* Whether its inscribed circle holds a whole period of the texture. */
static bool covers_all(const mt_uv_triangle *t) {
    double sides[3][2], around = 0;
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 2; axis++)
            sides[i][axis] = ((double)t->uv[(i + 1) % 3][axis] - t->uv[i][axis]) /
                             (t->wrap[axis] == MULTUM_WRAP_MIRROR ? 2 : 1);
        around += fabs(sides[i][0]) + fabs(sides[i][1]);
    }
    return t->wrap[0] != MULTUM_WRAP_CLAMP && t->wrap[1] != MULTUM_WRAP_CLAMP &&
           fabs(sides[0][0] * sides[1][1] - sides[0][1] * sides[1][0]) > 0.71 * around;
}

static bool draw_islands(mt_call *call, islands *job, mt_drawing *drawing, mt_region_boxes *parts) {
    const size_t count = drawing->group_count;
    uint64_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        const run r = rows_of(&job->triangles[i], job->height);
        rows += (uint64_t)(r.right - r.left);
    }
    if (rows > MT_MAX_SHAPE_ROWS)
        return MT_FAIL(call, LIMIT,
                       "its triangles' heights add up to over %d texels; UVs that tile so far make "
                       "no atlas, so leave --atlas out",
                       MT_MAX_SHAPE_ROWS);
    drawing->shape_count = list_shapes(job, count, NULL);
    mt_shape *shapes = mt_allocate(call, drawing->shape_count * sizeof *shapes);
    mt_bitmap grown;
    if (!shapes || !mt_allocate_bitmap(call, job->width, job->height, &grown))
        return false;
    list_shapes(job, count, shapes);
    drawing->shapes = shapes;
    job->near_centres = *job->rim;
    for (size_t i = 0; i < drawing->shape_count; i++)
        mark_centres(job, &shapes[i]);
    grow(&job->near_centres, &grown);
    job->near_centres = grown;
    const bool done = mt_merge_shapes(call, drawing, parts);
    mt_release(call, grown.words);
    mt_release(call, shapes);
    return done;
}

bool mt_find_islands(mt_call *call, const mt_uv_triangle *triangles, size_t count, int width,
                     int height, mt_region_boxes *parts, mt_bitmap *rim) {
    if (count > MT_MAX_SHAPE_ROWS)
        return MT_FAIL(call, LIMIT, "it has over %d triangles; use a lighter model with its UVs",
                       MT_MAX_SHAPE_ROWS);
    for (size_t i = 0; i < count; i++)
        if (covers_all(&triangles[i]))
            return mt_merge_boxes(call, &(mt_box){0, 0, width, height}, 1, width, height, parts);
    islands job = {mt_allocate(call, count * sizeof *job.triangles), width, height, .rim = rim};
    mt_drawing drawing = {
        .groups = mt_make_groups(call, count), count, width, height, draw_row, &job};
    if (!job.triangles || !drawing.groups || !mt_allocate_bitmap(call, width, height, rim) ||
        !join_corners(call, triangles, count, drawing.groups))
        return false;
    for (size_t i = 0; i < count; i++)
        job.triangles[i] = place(&triangles[i], width, height);
    const bool done = draw_islands(call, &job, &drawing, parts);
    mt_release(call, drawing.groups);
    mt_release(call, job.triangles);
    return done;
}
