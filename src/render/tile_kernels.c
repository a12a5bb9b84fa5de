/* Draws the triangles that meet one tile, in order. Coverage comes from integer edge functions
 * (Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988), with a row of 2x2 quads in a
 * vector, and depth is tested before shading. Quads from any number of triangles queue up for the
 * shader, so small triangles still fill its vectors. A supersampled tile is drawn again for each
 * sample position, until its mean has converged. */
#include "render/tile_kernels.h"

#include "base/maths.h"
#include "base/vector.h"

#include <math.h>

/* The state while one sample of each of the tile's pixels is drawn. */
typedef struct drawing {
    mt_tile *tile;
    double offset[2]; /* of the sample, from a pixel's corner */
    int32_t subpixel_offset[2];
    const multum_draw *draw; /* that the queued fragments belong to */
    size_t queued;
} drawing;

/* Defines a function that writes as many fragments as `vector` holds, from place i of the queue to
 * consecutive pixels. Depth is tested again, because one quad may be in the queue twice. */
#define DEFINE_WRITE(name, vector, mask)                                                \
    MT_INLINE void name(mt_tile *tile, size_t i, bool blend, bool keep_depth) {         \
        typedef vector unaligned __attribute__((aligned(4), may_alias));                \
        const int32_t at = tile->queue.pixel[i];                                        \
        const vector depth = *(unaligned *)(tile->queue.depth + i);                     \
        const vector alpha = *(unaligned *)(tile->queue.rgba[3] + i);                   \
        const vector covered = *(unaligned *)(tile->queue.covered + i);                 \
        const mask drawn =                                                              \
            (mask)covered & (depth < *(unaligned *)(tile->planes[MT_TILE_DEPTH] + at)); \
        MT_UNROLL for (int c = 0; c < MT_TILE_PLANES; c++) {                            \
            if (c == MT_TILE_DEPTH && keep_depth)                                       \
                break;                                                                  \
            const vector old = *(unaligned *)(tile->planes[c] + at);                    \
            vector value = depth;                                                       \
            if (c < 4)                                                                  \
                value = *(unaligned *)(tile->queue.rgba[c] + i);                        \
            if (blend && c < 4)                                                         \
                value = (c < 3 ? value * alpha : alpha) + old * (1.0F - alpha);         \
            *(unaligned *)(tile->planes[c] + at) =                                      \
                (vector)(((mask)value & drawn) | ((mask)old & ~drawn));                 \
        }                                                                               \
    }
DEFINE_WRITE(write_quad, vquad, vquad_int)
DEFINE_WRITE(write_vector, vfloat, vint)

MT_INLINE void write_queue(mt_tile *tile, size_t count, bool blend, bool keep_depth) {
    for (size_t i = 0; i < count;) {
        const bool in_a_row =
            i + MT_LANES <= count &&
            v_all((vint)v_load(tile->queue.pixel + i) == v_lane_numbers() + tile->queue.pixel[i]);
        if (in_a_row) {
            write_vector(tile, i, blend, keep_depth);
            i += MT_LANES;
        } else {
            write_quad(tile, i, blend, keep_depth);
            i += 4;
        }
    }
}

static void shade_queue(drawing *state) {
    mt_tile *tile = state->tile;
    if (!state->queued)
        return;
    multum_fragments fragments = {.count = state->queued,
                                  .x = tile->queue.x,
                                  .y = tile->queue.y,
                                  .depth = tile->queue.depth,
                                  .front = state->draw->cull ? NULL : tile->queue.front,
                                  .covered = tile->queue.covered,
                                  .rgba = {tile->queue.rgba[0], tile->queue.rgba[1],
                                           tile->queue.rgba[2], tile->queue.rgba[3]}};
    for (uint32_t i = 0; i < state->draw->varying_count; i++)
        fragments.varyings[i] = tile->queue.varyings[i];
    if (state->draw->shader)
        state->draw->shader(state->draw->user, &fragments);
    else
        memcpy(tile->queue.rgba, tile->queue.varyings, sizeof tile->queue.rgba);
    /* The usual case gets a copy of the loop with no tests in it. */
    if (state->draw->blend || state->draw->keep_depth)
        write_queue(tile, state->queued, state->draw->blend, state->draw->keep_depth);
    else
        write_queue(tile, state->queued, false, false);
    state->queued = 0;
}

/* An edge function: it is negative at the pixels outside the edge. Those are counted from the
 * tile's corner. */
typedef struct edge {
    int32_t at_corner, per_x, per_y;
} edge;

/* Sets up the edge from vertex k to the next. Returns false if the whole tile is outside it. */
static bool set_up_edge(const drawing *state, const mt_triangle *triangle, int k, edge *result) {
    const int32_t dx = triangle->x[(k + 1) % 3] - triangle->x[k];
    const int32_t dy = triangle->y[(k + 1) % 3] - triangle->y[k];
    const bool top_or_left = dy < 0 || (dy == 0 && dx > 0); /* only these own a sample on them */
    const int64_t x = state->tile->left * MT_SUBPIXELS + state->subpixel_offset[0] - triangle->x[k];
    const int64_t y = state->tile->top * MT_SUBPIXELS + state->subpixel_offset[1] - triangle->y[k];
    /* Steps are whole pixels, so the low bits cannot change a sign and are shifted out. */
    const int64_t value = (dx * y - dy * x - !top_or_left) >> MT_SUBPIXEL_BITS;
    const int64_t far_inside = 1 << 30;
    *result = (edge){
        .at_corner = (int32_t)(value < far_inside ? value : far_inside), .per_x = -dy, .per_y = dx};
    const int64_t largest = value + (int64_t)mt_max(-dy, 0) * (MT_TILE_WIDTH - 1) +
                            (int64_t)mt_max(dx, 0) * (MT_TILE_HEIGHT - 1);
    return largest >= 0;
}

/* An mt_plane in floats, with its origin moved to a nearby pixel so that they are enough. */
typedef struct interpolant {
    float at_start, per_x, per_y;
} interpolant;

MT_INLINE vfloat interpolate(interpolant plane, vfloat x, vfloat y) {
    return plane.at_start + plane.per_x * x + plane.per_y * y;
}

/* Each varying is over w, and is divided by `weight`, which is 1 over w, at each pixel. */
typedef struct interpolants {
    interpolant depth, weight, varyings[MULTUM_MAX_VARYINGS];
} interpolants;

MT_INLINE mt_plane move_origin(mt_plane plane, double x, double y) {
    plane.at_origin = plane.at_origin + plane.per_x * x + plane.per_y * y;
    return plane;
}

/* The interpolant of a varying that is a, b and c at the three vertices. */
MT_INLINE interpolant mix(const mt_plane weights[3], double a, double b, double c) {
    return (interpolant){
        .at_start =
            (float)(a * weights[0].at_origin + b * weights[1].at_origin + c * weights[2].at_origin),
        .per_x = (float)(a * weights[0].per_x + b * weights[1].per_x + c * weights[2].per_x),
        .per_y = (float)(a * weights[0].per_y + b * weights[1].per_y + c * weights[2].per_y)};
}

/* Their origin is the sample of the tile's pixel (left, top). */
static void set_up_interpolants(const drawing *state, const mt_triangle *triangle, int left,
                                int top, interpolants *result) {
    const double x = state->tile->left + left + state->offset[0];
    const double y = state->tile->top + top + state->offset[1];
    const mt_plane depth = move_origin(triangle->depth, x, y);
    mt_plane weights[3];
    for (int k = 0; k < 3; k++)
        weights[k] = move_origin(triangle->weights[k], x, y);
    result->depth = (interpolant){.at_start = (float)depth.at_origin,
                                  .per_x = (float)depth.per_x,
                                  .per_y = (float)depth.per_y};
    result->weight = mix(weights, 1, 1, 1);
    for (uint32_t i = 0; i < state->draw->varying_count; i++)
        result->varyings[i] = mix(weights, triangle->varyings[0][i], triangle->varyings[1][i],
                                  triangle->varyings[2][i]);
}

static void draw_triangle(drawing *state, const mt_triangle *triangle) {
    mt_tile *tile = state->tile;
    edge edges[3];
    if (!set_up_edge(state, triangle, 0, &edges[0]) ||
        !set_up_edge(state, triangle, 1, &edges[1]) || !set_up_edge(state, triangle, 2, &edges[2]))
        return;
    if (state->draw != &tile->pass->draws[triangle->draw])
        shade_queue(state);
    state->draw = &tile->pass->draws[triangle->draw];
    /* The triangle's bounds within the tile, starting at a whole quad. */
    const int left = mt_max(triangle->left - tile->left, 0) & ~1;
    const int top = mt_max(triangle->top - tile->top, 0) & ~1;
    const int right = mt_min(triangle->right - tile->left, tile->width);
    const int bottom = mt_min(triangle->bottom - tile->top, tile->height);
    const uint32_t varying_count = state->draw->varying_count;
    const bool two_sided = !state->draw->cull;
    interpolants planes;
    set_up_interpolants(state, triangle, left, top, &planes);

    /* Each four lanes are a quad, so a vector is MT_LANES / 2 pixels wide and 2 high. */
    const vint lanes = v_lane_numbers();
    const vint lane_x = (lanes >> 2 << 1) + (lanes & 1);
    const vint lane_y = lanes >> 1 & 1;
    vint lane_edges[3];
    MT_UNROLL for (int k = 0; k < 3; k++) {
        lane_edges[k] = lane_x * edges[k].per_x + lane_y * edges[k].per_y + edges[k].at_corner;
    }
    for (int y = top; y < bottom; y += 2) {
        for (int x = left; x < right;) {
            /* The sign bit is set for a pixel beyond the bounds or outside any edge. */
            vint outside = (right - 1 - x - lane_x) | (bottom - 1 - y - lane_y);
            MT_UNROLL for (int k = 0; k < 3; k++) {
                outside |= lane_edges[k] + (x * edges[k].per_x + y * edges[k].per_y);
            }
            const int pixel = y * MT_TILE_WIDTH + 2 * x;
            const vfloat dx = v_to_float(lane_x + (x - left));
            const vfloat dy = v_to_float(lane_y + (y - top));
            const vfloat depth = interpolate(planes.depth, dx, dy);
            const vint covered =
                (outside >= 0) & (depth < v_load(tile->planes[MT_TILE_DEPTH] + pixel));
            const unsigned bits = v_mask_bits(covered);
            if (!(bits & 0xF)) { /* the first quad is empty, so start again at one that is not */
                x += bits ? __builtin_ctz(bits) / 4 * 2 : MT_LANES / 2;
                continue;
            }
            if (state->queued + MT_LANES > MULTUM_MAX_FRAGMENTS)
                shade_queue(state);
            const size_t at = state->queued;
            v_store(tile->queue.x + at, dx + ((float)(tile->left + left) + 0.5F));
            v_store(tile->queue.y + at, dy + ((float)(tile->top + top) + 0.5F));
            v_store(tile->queue.depth + at, depth);
            v_store(tile->queue.covered + at, (vfloat)covered);
            if (two_sided)
                v_store(tile->queue.front + at, (vfloat)v_splat_int(-triangle->front));
            v_store(tile->queue.pixel + at, (vfloat)(lanes + pixel));
            const vfloat w = 1.0F / interpolate(planes.weight, dx, dy);
            for (uint32_t i = 0; i < varying_count; i++)
                v_store(tile->queue.varyings[i] + at, interpolate(planes.varyings[i], dx, dy) * w);
            /* Empty quads at the vector's end are left out of the queue. */
            const int last_covered = 31 - __builtin_clz(bits);
            state->queued += (size_t)last_covered / 4 * 4 + 4;
            x += MT_LANES / 2;
        }
    }
}

static bool meets_columns(const mt_tile *tile, const mt_triangle *triangle) {
    return triangle->left < tile->left + tile->width && triangle->right > tile->left;
}

/* Draws the tile with one sample a pixel. Returns false, and draws nothing, if no triangle's bounds
 * meet it. */
static bool draw_sample(mt_tile *tile, double offset_x, double offset_y) {
    drawing state = {
        .tile = tile,
        .offset = {offset_x, offset_y},
        .subpixel_offset = {mt_clamp((int)(offset_x * MT_SUBPIXELS), 0, MT_SUBPIXELS - 1),
                            mt_clamp((int)(offset_y * MT_SUBPIXELS), 0, MT_SUBPIXELS - 1)}};
    const mt_triangles *triangles = tile->triangles;
    const size_t *row = &triangles->row_start[tile->top / MT_TILE_HEIGHT];
    size_t i = row[0];
    while (i < row[1] && !meets_columns(tile, &triangles->all[triangles->by_row[i]]))
        i++;
    if (i == row[1])
        return false;
    for (int c = 0; c < MT_TILE_PLANES; c++) {
        const vfloat clear = v_splat(c < 4 ? tile->pass->clear[c] : 1);
        for (int at = 0; at < MT_TILE_PIXELS; at += MT_LANES)
            v_store(tile->planes[c] + at, clear);
    }
    for (; i < row[1]; i++)
        if (meets_columns(tile, &triangles->all[triangles->by_row[i]]))
            draw_triangle(&state, &triangles->all[triangles->by_row[i]]);
    shade_queue(&state);
    return true;
}

/* A square root stands for the sRGB curve. It starts where that curve's linear toe ends. */
MT_INLINE vfloat roughly_srgb(vfloat linear) {
    return v_sqrt(v_clamp(linear, 0.003F, 1));
}

/* Whether the second half of the samples moved no pixel by an 8-bit level. Most pixels then lie far
 * closer than that to their true mean. */
static bool has_converged(mt_tile *tile, uint32_t samples) {
    vint moved = v_splat_int(0);
    for (int c = 0; c < 4; c++) {
        for (int at = 0; at < MT_TILE_PIXELS; at += MT_LANES) {
            const vfloat now = v_load(tile->sums[c] + at) / (float)samples;
            const vfloat before = v_load(tile->earlier_sums[c] + at) / ((float)samples / 2);
            moved |= v_abs(roughly_srgb(now) - roughly_srgb(before)) > 1 / 255.0F;
        }
    }
    return !v_any(moved);
}

/* Sample positions are Roberts's R2 sequence, whose irrational steps cannot lock onto a pattern.
 * These are its steps, 1/p and 1/p^2 for the plastic number p, as fractions of 2^32. */
static const uint32_t R2_STEP_X = 3242174889U;
static const uint32_t R2_STEP_Y = 2447445414U;

/* Averages samples, and at each power of two asks whether there have been enough. */
static bool supersample(mt_tile *tile) {
    enum { LEAST_SAMPLES = 64 };
    const uint32_t centre = 1U << 31;
    memset(tile->sums, 0, sizeof tile->sums);
    uint32_t count = 0;
    for (uint32_t x = centre, y = centre;; x += R2_STEP_X, y += R2_STEP_Y) {
        if (!draw_sample(tile, x * 0x1p-32, y * 0x1p-32))
            return false;
        for (int c = 0; c < 4; c++)
            for (int at = 0; at < MT_TILE_PIXELS; at += MT_LANES)
                v_store(tile->sums[c] + at,
                        v_load(tile->sums[c] + at) + v_load(tile->planes[c] + at));
        count++;
        if (count & (count - 1))
            continue;
        if (count > tile->pass->max_samples / 2 ||
            (count >= LEAST_SAMPLES && has_converged(tile, count)))
            break;
        memcpy(tile->earlier_sums, tile->sums, sizeof tile->sums);
    }
    for (int c = 0; c < 4; c++)
        for (int at = 0; at < MT_TILE_PIXELS; at += MT_LANES)
            v_store(tile->planes[c] + at, v_load(tile->sums[c] + at) / (float)count);
    return true;
}

static bool draw(mt_tile *tile) {
    const multum_pass *pass = tile->pass;
    return pass->max_samples > 1 ? supersample(tile)
                                 : draw_sample(tile, 0.5 + pass->jitter[0], 0.5 + pass->jitter[1]);
}

static void unpack_rows(const float *plane, int top, float *upper, float *lower) {
#define UPPER(i) ((i) / 2 * 4 + (i) % 2)
#define LOWER(i) (UPPER(i) + 2)
    const float *quads = plane + top * MT_TILE_WIDTH;
    for (int x = 0; x < MT_TILE_WIDTH; x += MT_LANES) {
        const vfloat a = v_load(quads + 2 * x);
        const vfloat b = v_load(quads + 2 * x + MT_LANES);
        v_store(upper + x, MT_SHUFFLE(a, b, UPPER));
        v_store(lower + x, MT_SHUFFLE(a, b, LOWER));
    }
}

const struct mt_tile_kernels MT_PER_ISA(mt_tile_kernels) = {.draw = draw,
                                                            .unpack_rows = unpack_rows};
