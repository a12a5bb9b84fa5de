/* Rasterises UV triangles into regions, a row at a time.
 *
 * 1. Triangles with a vertex at the same UV are put in one set.
 * 2. A first rasterisation marks the texels whose centres any triangle covers. That mask is then
 *    dilated by one texel.
 * 3. A second rasterisation hands each triangle's runs to merge.c: the centres that it covers, and
 *    also the texels that it touches (conservative rasterisation) outside the dilated mask.
 *
 * Centres alone would lose an island that is thinner than a texel, down to a point on a palette.
 * All touched texels would take in the background along each edge, where a painting tool may not
 * have written. UVs outside 0..1 are folded back by their wrap mode; a period is one repeat of the
 * texture along an axis, and period 0 is the texture itself. */
#include "mip/atlas/islands.h"

#include "base/memory.h"
#include "mip/atlas/merge.h"
#include "texture/texture.h"

#include <math.h>
#include <string.h>

/* An edge must enter a texel by this much to touch it. So an edge that lies on a texel's border,
 * but for the rounding of a file's numbers, does not touch the texel beyond. */
static const double touch_tolerance = 1.0 / 32;

/* A triangle in texel coordinates, with its vertices sorted from the top down. */
typedef struct triangle {
    double x[3], y[3];
    double slopes[3]; /* dx/dy of the edges from vertex 0 to 1, 1 to 2, and 0 to 2 */
    multum_wrap wrap[2];
} triangle;

typedef struct island_job {
    triangle *triangles;
    size_t count;
    int width, height;
    mt_bitmap near_centres; /* texels whose centre is covered, and their eight neighbours */
    const mt_bitmap *touched;
} island_job;

/* Texels along one axis, from `start` up to but not including `end`. */
typedef struct run {
    int start, end;
} run;

/* Coordinates along x. */
typedef struct interval {
    double low, high;
} interval;

/* Three periods of a run always hold a whole one, so further periods add nothing. */
enum { MAX_FOLDED_RUNS = 3 };

static void include(interval *span, double x) {
    span->low = span->low < x ? span->low : x;
    span->high = span->high > x ? span->high : x;
}

/* floor(), saturating at about 2^30 so that sums of the results fit an int. */
static int floor_to_int(double value) {
    const double limit = 0x1p30 - 1;
    value = value < limit ? value : limit;
    value = value > -limit ? value : -limit;
    return (int)value - (value < (int)value);
}

/* The texels that the coordinates from `low` to `high` touch. There is always at least one. */
static run texels_touched(double low, double high) {
    const run touched = {floor_to_int(low + touch_tolerance),
                         -floor_to_int(touch_tolerance - high)};
    if (touched.start < touched.end)
        return touched;
    const int middle = floor_to_int((low + high) / 2);
    return (run){middle, middle + 1};
}

static void order_by_v(const mt_uv_triangle *given, int *upper, int *lower) {
    if (given->uv[*upper][1] > given->uv[*lower][1]) {
        const int swapped = *upper;
        *upper = *lower;
        *lower = swapped;
    }
}

static double edge_slope(const triangle *tri, int from, int to) {
    return tri->y[to] > tri->y[from] ? (tri->x[to] - tri->x[from]) / (tri->y[to] - tri->y[from])
                                     : 0;
}

static triangle set_up_triangle(const mt_uv_triangle *given, int width, int height) {
    int order[3] = {0, 1, 2};
    order_by_v(given, &order[0], &order[1]);
    order_by_v(given, &order[1], &order[2]);
    order_by_v(given, &order[0], &order[1]);
    /* Moving by an even number of periods changes nothing, and keeps the rows within an int. */
    double origin[2] = {0, 0};
    for (int axis = 0; axis < 2; axis++)
        if (given->wrap[axis] != MULTUM_WRAP_CLAMP)
            origin[axis] = 2 * floor((double)given->uv[order[0]][axis] / 2);
    triangle tri = {.wrap = {given->wrap[0], given->wrap[1]}};
    for (int i = 0; i < 3; i++) {
        tri.x[i] = (given->uv[order[i]][0] - origin[0]) * width;
        tri.y[i] = (given->uv[order[i]][1] - origin[1]) * height;
    }
    tri.slopes[0] = edge_slope(&tri, 0, 1);
    tri.slopes[1] = edge_slope(&tri, 1, 2);
    tri.slopes[2] = edge_slope(&tri, 0, 2);
    return tri;
}

/* Widens `span` to the two points at which the triangle's edges cross height y. */
static void include_crossings(const triangle *tri, double y, interval *span) {
    const int short_edge = y >= tri->y[1];
    include(span, tri->x[short_edge] + (y - tri->y[short_edge]) * tri->slopes[short_edge]);
    include(span, tri->x[0] + (y - tri->y[0]) * tri->slopes[2]);
}

/* The texels of a row whose centres the triangle covers, by the top-left rule. */
static run centres_in_row(const triangle *tri, int row) {
    const double y = row + 0.5;
    if (y < tri->y[0] || y >= tri->y[2])
        return (run){0};
    interval span = {INFINITY, -INFINITY};
    include_crossings(tri, y, &span);
    return (run){-floor_to_int(0.5 - span.low), -floor_to_int(0.5 - span.high)};
}

static run touched_in_row(const triangle *tri, int row, int height) {
    /* The triangle's first and last rows also take what the tolerance or a clamp cut off. */
    const bool clamps = tri->wrap[1] == MULTUM_WRAP_CLAMP;
    const bool is_first = row <= tri->y[0] + touch_tolerance || (clamps && row == 0);
    const bool is_last = row + 1 >= tri->y[2] - touch_tolerance || (clamps && row == height - 1);
    const double top = is_first ? tri->y[0] : row;
    const double bottom = is_last ? tri->y[2] : row + 1;
    interval span = {INFINITY, -INFINITY};
    for (int i = 0; i < 3; i++)
        if (tri->y[i] >= top && tri->y[i] <= bottom)
            include(&span, tri->x[i]);
    if (top > tri->y[0])
        include_crossings(tri, top, &span);
    if (bottom < tri->y[2])
        include_crossings(tri, bottom, &span);
    return texels_touched(span.low, span.high);
}

/* The texels of the image that one period of an unwrapped run reads. */
static run fold_period(run unwrapped, int period, int side, multum_wrap wrap) {
    const run within = {mt_max(unwrapped.start - period * side, 0),
                        mt_min(unwrapped.end - period * side, side)};
    if (wrap == MULTUM_WRAP_MIRROR && period % 2)
        return (run){side - within.end, side - within.start};
    return within;
}

static run clamp_run(run unwrapped, int side) {
    return (run){mt_clamp(unwrapped.start, 0, side - 1), mt_clamp(unwrapped.end, 1, side)};
}

/* Finds the texels of a row that an unwrapped run reads, and returns the number of runs. */
static int fold_run(run unwrapped, int width, multum_wrap wrap, run folded[MAX_FOLDED_RUNS]) {
    if (unwrapped.start >= unwrapped.end)
        return 0;
    if (wrap == MULTUM_WRAP_CLAMP || (unwrapped.start >= 0 && unwrapped.end <= width)) {
        folded[0] = clamp_run(unwrapped, width);
        return 1;
    }
    int count = 0;
    for (int period = mt_floor_div(unwrapped.start, width);
         count < MAX_FOLDED_RUNS && period * width < unwrapped.end; period++)
        folded[count++] = fold_period(unwrapped, period, width, wrap);
    return count;
}

/* The row of the shape's triangle that is folded onto row y of the image. */
static int unwrapped_row(const island_job *job, const mt_shape *shape, int y) {
    const bool mirrored =
        job->triangles[shape->id].wrap[1] == MULTUM_WRAP_MIRROR && shape->period % 2;
    return shape->period * job->height + (mirrored ? job->height - 1 - y : y);
}

static void mark_centres(const island_job *job, const mt_shape *shape, const mt_bitmap *centres) {
    const triangle *tri = &job->triangles[shape->id];
    for (int y = shape->top; y < shape->bottom; y++) {
        run runs[MAX_FOLDED_RUNS];
        const run covered = centres_in_row(tri, unwrapped_row(job, shape, y));
        const int count = fold_run(covered, job->width, tri->wrap[0], runs);
        for (int i = 0; i < count; i++)
            mt_set_run(centres, runs[i].start, runs[i].end, y);
    }
}

/* Dilates a bitmap with a 3x3 square. */
static void dilate_bitmap(const mt_bitmap *from, const mt_bitmap *to) {
    for (int y = 0; y < from->height; y++) {
        const uint64_t *above = mt_word_at(from, 0, mt_max(y - 1, 0));
        const uint64_t *row = mt_word_at(from, 0, y);
        const uint64_t *below = mt_word_at(from, 0, mt_min(y + 1, from->height - 1));
        uint64_t before = 0;
        uint64_t here = above[0] | row[0] | below[0];
        for (size_t i = 0; i + 1 < from->stride; i++) {
            const uint64_t after = above[i + 1] | row[i + 1] | below[i + 1];
            mt_word_at(to, 0, y)[i] = here | here << 1 | here >> 1 | before >> 63 | after << 63;
            before = here;
            here = after;
        }
    }
}

/* Draws those of a run of touched texels that have no covered centre beside them. */
static void draw_thin_texels(const island_job *job, run touched, int y, uint32_t id,
                             mt_merger *merger) {
    int left = mt_find_bit(&job->near_centres, touched.start, touched.end, y, false);
    while (left < touched.end) {
        const int right = mt_find_bit(&job->near_centres, left, touched.end, y, true);
        mt_draw_run(merger, left, right, id);
        left = mt_find_bit(&job->near_centres, right, touched.end, y, false);
    }
}

static void draw_triangle_row(void *user, const mt_shape *shape, int y, mt_merger *merger) {
    const island_job *job = user;
    const triangle *tri = &job->triangles[shape->id];
    const int row = unwrapped_row(job, shape, y);
    run runs[MAX_FOLDED_RUNS];
    int count = fold_run(centres_in_row(tri, row), job->width, tri->wrap[0], runs);
    for (int i = 0; i < count; i++)
        mt_draw_run(merger, runs[i].start, runs[i].end, shape->id);
    count = fold_run(touched_in_row(tri, row, job->height), job->width, tri->wrap[0], runs);
    for (int i = 0; i < count; i++) {
        mt_set_run(job->touched, runs[i].start, runs[i].end, y);
        draw_thin_texels(job, runs[i], y, shape->id, merger);
    }
}

/* The unwrapped rows that a triangle touches. */
static run rows_touched(const triangle *tri, int height) {
    const run rows = texels_touched(tri->y[0], tri->y[2]);
    return tri->wrap[1] == MULTUM_WRAP_CLAMP ? clamp_run(rows, height) : rows;
}

/* Lists a shape for each vertical period that each triangle enters, and returns their number. If
 * `shapes` is NULL they are only counted. */
static size_t list_shapes(const island_job *job, mt_shape *shapes) {
    size_t listed = 0;
    for (size_t i = 0; i < job->count; i++) {
        const run rows = rows_touched(&job->triangles[i], job->height);
        for (int period = mt_floor_div(rows.start, job->height); period * job->height < rows.end;
             period++) {
            const run folded = fold_period(rows, period, job->height, job->triangles[i].wrap[1]);
            if (shapes)
                shapes[listed] = (mt_shape){
                    .top = folded.start, .bottom = folded.end, .id = (uint32_t)i, .period = period};
            listed++;
        }
    }
    return listed;
}

/* Vertices are numbered three to a triangle. */
static const float *vertex_uv(const mt_uv_triangle *triangles, uint32_t vertex) {
    return triangles[vertex / 3].uv[vertex % 3];
}

/* Two rounds of multiplicative hashing, which give the top `bits` bits. */
static size_t hash_uv(const float uv[2], int bits) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    const float canonical[2] = {uv[0] + 0.0F, uv[1] + 0.0F}; /* -0 becomes 0 */
    uint64_t key;
    memcpy(&key, canonical, sizeof key);
    key = (key ^ key >> 29) * golden_ratio;
    return (key ^ key >> 32) * golden_ratio >> (64 - bits);
}

/* Joins the sets of triangles that have a vertex at the same UV. */
static bool join_at_vertices(mt_call *call, const mt_uv_triangle *triangles, size_t count,
                             uint32_t *sets) {
    /* A hash table with linear probing, at most 3/4 full. A slot holds 1 + a vertex, or 0. */
    int bits = 1;
    while ((size_t)1 << bits < 4 * count)
        bits++;
    const size_t size = (size_t)1 << bits;
    uint32_t *table = mt_allocate_zeroed(call, size * sizeof *table);
    if (!table)
        return false;
    for (uint32_t vertex = 0; vertex < 3 * count; vertex++) {
        const float *uv = vertex_uv(triangles, vertex);
        size_t slot = hash_uv(uv, bits);
        for (; table[slot]; slot = (slot + 1) & (size - 1)) {
            const float *other = vertex_uv(triangles, table[slot] - 1);
            if (other[0] == uv[0] && other[1] == uv[1])
                break;
        }
        if (table[slot])
            mt_join_sets(sets, (table[slot] - 1) / 3, vertex / 3);
        else
            table[slot] = vertex + 1;
    }
    mt_release(call, table);
    return true;
}

/* Whether a triangle surely reads every texel, because its inscribed circle holds a whole repeat of
 * the texture. That circle's radius is twice the area over the perimeter, for which the longer
 * Manhattan perimeter is a safe substitute. */
static bool covers_whole_texture(const mt_uv_triangle *given) {
    const double half_diagonal = 0.71; /* of a unit square, rounded up */
    if (given->wrap[0] == MULTUM_WRAP_CLAMP || given->wrap[1] == MULTUM_WRAP_CLAMP)
        return false;
    double edges[3][2];
    double perimeter = 0;
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 2; axis++) {
            const int repeat = given->wrap[axis] == MULTUM_WRAP_MIRROR ? 2 : 1;
            edges[i][axis] = ((double)given->uv[(i + 1) % 3][axis] - given->uv[i][axis]) / repeat;
        }
        perimeter += fabs(edges[i][0]) + fabs(edges[i][1]);
    }
    const double twice_area = fabs(edges[0][0] * edges[1][1] - edges[0][1] * edges[1][0]);
    return twice_area > half_diagonal * perimeter;
}

static bool check_row_limit(mt_call *call, const island_job *job) {
    uint64_t total = 0;
    for (size_t i = 0; i < job->count; i++) {
        const run rows = rows_touched(&job->triangles[i], job->height);
        total += (uint64_t)(rows.end - rows.start);
    }
    if (total > MT_MAX_SHAPE_ROWS)
        return MT_FAIL(call, LIMIT,
                       "its triangles' heights add up to over %d texels; UVs that tile so far make "
                       "no atlas, so leave --atlas out",
                       MT_MAX_SHAPE_ROWS);
    return true;
}

/* Steps 2 and 3. */
static bool rasterise(mt_call *call, island_job *job, uint32_t *sets, mt_region_boxes *islands) {
    const size_t shape_count = list_shapes(job, NULL);
    mt_shape *shapes = mt_allocate(call, shape_count * sizeof *shapes);
    if (!shapes || !mt_allocate_bitmap(call, job->width, job->height, &job->near_centres))
        return false;
    list_shapes(job, shapes);
    /* A covered centre is also touched, so that bitmap can hold the centres in the meantime. */
    for (size_t i = 0; i < shape_count; i++)
        mark_centres(job, &shapes[i], job->touched);
    dilate_bitmap(job->touched, &job->near_centres);
    const mt_shape_list list = {.shapes = shapes,
                                .shape_count = shape_count,
                                .sets = sets,
                                .id_count = job->count,
                                .width = job->width,
                                .height = job->height,
                                .draw_row = draw_triangle_row,
                                .user = job};
    const bool done = mt_merge_shapes(call, &list, islands);
    mt_release(call, job->near_centres.words);
    mt_release(call, shapes);
    return done;
}

bool mt_find_islands(mt_call *call, const mt_uv_triangle *triangles, size_t count, int width,
                     int height, mt_region_boxes *islands, mt_bitmap *touched) {
    if (count > MT_MAX_SHAPE_ROWS)
        return MT_FAIL(call, LIMIT, "it has over %d triangles; use a lighter model with its UVs",
                       MT_MAX_SHAPE_ROWS);
    for (size_t i = 0; i < count; i++)
        if (covers_whole_texture(&triangles[i]))
            return mt_merge_boxes(call, &(mt_box){0, 0, width, height}, 1, width, height, islands);
    island_job job = {.count = count, .width = width, .height = height, .touched = touched};
    job.triangles = mt_allocate(call, count * sizeof *job.triangles);
    uint32_t *sets = mt_make_sets(call, count);
    if (!job.triangles || !sets || !mt_allocate_bitmap(call, width, height, touched) ||
        !join_at_vertices(call, triangles, count, sets))
        return false;
    for (size_t i = 0; i < count; i++)
        job.triangles[i] = set_up_triangle(&triangles[i], width, height);
    const bool done = check_row_limit(call, &job) && rasterise(call, &job, sets, islands);
    mt_release(call, sets);
    mt_release(call, job.triangles);
    return done;
}
