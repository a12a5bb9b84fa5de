/* Coverage by integer edge functions (Pineda, "A Parallel Algorithm for Polygon Rasterization",
 * 1988), a row of quads per vector. Quads from any number of triangles queue up for the shader, so
 * small triangles still fill its vectors. */
#include "render/tile_kernels.h"

#include "base/maths.h"
#include "base/vector.h"

#include <math.h>

/* One sample of each of the tile's pixels. */
typedef struct drawing {
    mt_tile *tile;
    double offset[2]; /* from a pixel's corner */
    int32_t subpixel_offset[2];
    const multum_draw *draw;
    size_t queued;
} drawing;

/* Defines a function that writes as many queued pixels as `vector` holds. Depth is tested again,
 * because one quad may be in the queue twice. */
#define DEFINE_WRITE(name, vector, mask)                                           \
    MT_INLINE void name(mt_tile *tile, size_t i, bool blend, bool keep_depth) {    \
        typedef vector loose __attribute__((aligned(4), may_alias));               \
        const int32_t at = tile->queue.pixel[i];                                   \
        const vector depth = *(loose *)(tile->queue.depth + i),                    \
                     alpha = *(loose *)(tile->queue.rgba[3] + i);                  \
        const mask drawn = (mask) * (loose *)(tile->queue.covered + i) &           \
                           (depth < *(loose *)(tile->planes[MT_TILE_DEPTH] + at)); \
        MT_UNROLL for (int c = 0; c < 5; c++) {                                    \
            if (c == MT_TILE_DEPTH && keep_depth)                                  \
                break;                                                             \
            const vector old = *(loose *)(tile->planes[c] + at);                   \
            vector value = depth;                                                  \
            if (c < 4)                                                             \
                value = *(loose *)(tile->queue.rgba[c] + i);                       \
            if (blend && c < 4)                                                    \
                value = (c < 3 ? value * alpha : alpha) + old * (1.0F - alpha);    \
            *(loose *)(tile->planes[c] + at) =                                     \
                (vector)(((mask)value & drawn) | ((mask)old & ~drawn));            \
        }                                                                          \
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

static void shade_queue(drawing *d) {
    mt_tile *tile = d->tile;
    if (!d->queued)
        return;
    multum_fragments fragments = {d->queued,
                                  tile->queue.x,
                                  tile->queue.y,
                                  tile->queue.depth,
                                  .front = d->draw->cull ? NULL : tile->queue.front,
                                  .covered = tile->queue.covered,
                                  .rgba = {tile->queue.rgba[0], tile->queue.rgba[1],
                                           tile->queue.rgba[2], tile->queue.rgba[3]}};
    for (uint32_t i = 0; i < d->draw->varying_count; i++)
        fragments.varyings[i] = tile->queue.varyings[i];
    if (d->draw->shader)
        d->draw->shader(d->draw->user, &fragments);
    else
        memcpy(tile->queue.rgba, tile->queue.varyings, sizeof tile->queue.rgba);
    if (d->draw->blend || d->draw->keep_depth)
        write_queue(tile, d->queued, d->draw->blend, d->draw->keep_depth);
    else
        write_queue(tile, d->queued, false, false);
    d->queued = 0;
}

/* Not negative inside, at a pixel counted from the tile's corner. */
typedef struct edge {
    int32_t at_corner, per_x, per_y;
} edge;

/* False if the whole tile is outside. */
static bool place_edge(const drawing *d, const mt_triangle *t, int k, edge *e) {
    const int32_t dx = t->x[(k + 1) % 3] - t->x[k], dy = t->y[(k + 1) % 3] - t->y[k];
    const bool top_or_left = dy < 0 || (dy == 0 && dx > 0);
    const int64_t x = d->tile->left * MT_SUBPIXELS + d->subpixel_offset[0] - t->x[k],
                  y = d->tile->top * MT_SUBPIXELS + d->subpixel_offset[1] - t->y[k];
    /* Steps are whole pixels, so the low bits cannot change a sign and are shifted out. */
    const int64_t value = (dx * y - dy * x - !top_or_left) >> 8, most = 1 << 30;
    *e = (edge){(int32_t)(value < most ? value : most), -dy, dx};
    return value + (int64_t)mt_max(-dy, 0) * (MT_TILE_WIDTH - 1) +
               (int64_t)mt_max(dx, 0) * (MT_TILE_HEIGHT - 1) >=
           0;
}

/* A plane from a nearby pixel. */
typedef struct ramp {
    float at_start, per_x, per_y;
} ramp;

MT_INLINE vfloat ramp_at(ramp r, vfloat x, vfloat y) {
    return r.at_start + r.per_x * x + r.per_y * y;
}

typedef struct ramps {
    ramp depth, weight, varyings[MULTUM_MAX_VARYINGS];
} ramps;

static void place_ramps(const drawing *d, const mt_triangle *t, int left, int top, ramps *r) {
    const double x = d->tile->left + left + d->offset[0], y = d->tile->top + top + d->offset[1];
    double w[3][3];
    for (int j = 0; j < 3; j++) {
        const mt_plane p = t->weights[j];
        w[0][j] = p.at_origin + p.per_x * x + p.per_y * y, w[1][j] = p.per_x, w[2][j] = p.per_y;
    }
    r->depth = (ramp){(float)(t->depth.at_origin + t->depth.per_x * x + t->depth.per_y * y),
                      (float)t->depth.per_x, (float)t->depth.per_y};
#define MIX(a, b, c, i) (float)((a)*w[i][0] + (b)*w[i][1] + (c)*w[i][2])
    r->weight = (ramp){MIX(1, 1, 1, 0), MIX(1, 1, 1, 1), MIX(1, 1, 1, 2)};
    for (uint32_t i = 0; i < d->draw->varying_count; i++) {
        const double a = t->varyings[0][i], b = t->varyings[1][i], c = t->varyings[2][i];
        r->varyings[i] = (ramp){MIX(a, b, c, 0), MIX(a, b, c, 1), MIX(a, b, c, 2)};
    }
}

static void draw_triangle(drawing *d, const mt_triangle *t) {
    mt_tile *tile = d->tile;
    edge edges[3];
    if (!place_edge(d, t, 0, &edges[0]) || !place_edge(d, t, 1, &edges[1]) ||
        !place_edge(d, t, 2, &edges[2]))
        return;
    if (d->draw != &tile->pass->draws[t->draw])
        shade_queue(d);
    d->draw = &tile->pass->draws[t->draw];
    const int left = mt_max(t->left - tile->left, 0) & ~1,
              right = mt_min(t->right - tile->left, tile->width);
    const int top = mt_max(t->top - tile->top, 0) & ~1,
              bottom = mt_min(t->bottom - tile->top, tile->height);
    const uint32_t varying_count = d->draw->varying_count;
    const bool two_sided = !d->draw->cull;
    ramps r;
    place_ramps(d, t, left, top, &r);

    const vint lanes = v_lane_numbers(), lane_x = (lanes >> 2 << 1) + (lanes & 1),
               lane_y = lanes >> 1 & 1;
    vint lane_edges[3];
    MT_UNROLL for (int k = 0; k < 3; k++) lane_edges[k] =
        lane_x * edges[k].per_x + lane_y * edges[k].per_y + edges[k].at_corner;
    for (int y = top; y < bottom; y += 2) {
        for (int x = left; x < right;) {
            vint outside = (right - 1 - x - lane_x) | (bottom - 1 - y - lane_y);
            MT_UNROLL for (int k = 0; k < 3; k++) outside |=
                lane_edges[k] + (x * edges[k].per_x + y * edges[k].per_y);
            const int pixel = y * MT_TILE_WIDTH + 2 * x;
            const vfloat fx = v_to_float(lane_x + (x - left)), fy = v_to_float(lane_y + (y - top)),
                         depth = ramp_at(r.depth, fx, fy);
            const vint covered =
                (outside >= 0) & (depth < v_load(tile->planes[MT_TILE_DEPTH] + pixel));
            const unsigned bits = v_mask_bits(covered);
            if (!(bits & 15)) { /* start again from the first quad that is drawn */
                x += bits ? __builtin_ctz(bits) / 4 * 2 : MT_LANES / 2;
                continue;
            }
            if (d->queued + MT_LANES > MULTUM_MAX_FRAGMENTS)
                shade_queue(d);
            const size_t at = d->queued;
            v_store(tile->queue.x + at, fx + ((float)(tile->left + left) + 0.5F));
            v_store(tile->queue.y + at, fy + ((float)(tile->top + top) + 0.5F));
            v_store(tile->queue.depth + at, depth);
            v_store(tile->queue.covered + at, (vfloat)covered);
            if (two_sided)
                v_store(tile->queue.front + at, (vfloat)v_splat_int(-t->front));
            v_store(tile->queue.pixel + at, (vfloat)(lanes + pixel));
            const vfloat w = 1.0F / ramp_at(r.weight, fx, fy);
            for (uint32_t i = 0; i < varying_count; i++)
                v_store(tile->queue.varyings[i] + at, ramp_at(r.varyings[i], fx, fy) * w);
            d->queued += (size_t)(31 - __builtin_clz(bits)) / 4 * 4 + 4;
            x += MT_LANES / 2;
        }
    }
}

static bool is_near(const mt_tile *tile, const mt_triangle *t) {
    return t->left < tile->left + tile->width && t->right > tile->left;
}

static bool draw_sample(mt_tile *tile, double offset_x, double offset_y) {
    drawing d = {tile,
                 {offset_x, offset_y},
                 {mt_clamp((int)(offset_x * MT_SUBPIXELS), 0, MT_SUBPIXELS - 1),
                  mt_clamp((int)(offset_y * MT_SUBPIXELS), 0, MT_SUBPIXELS - 1)}};
    const mt_triangles *triangles = tile->triangles;
    const size_t *row = &triangles->row_start[tile->top / MT_TILE_HEIGHT];
    size_t i = row[0];
    while (i < row[1] && !is_near(tile, &triangles->all[triangles->by_row[i]]))
        i++;
    if (i == row[1])
        return false;
    for (int c = 0; c < 5; c++) {
        const vfloat clear = v_splat(c < 4 ? tile->pass->clear[c] : 1);
        for (int at = 0; at < MT_TILE_PIXELS; at += MT_LANES)
            v_store(tile->planes[c] + at, clear);
    }
    for (; i < row[1]; i++)
        if (is_near(tile, &triangles->all[triangles->by_row[i]]))
            draw_triangle(&d, &triangles->all[triangles->by_row[i]]);
    shade_queue(&d);
    return true;
}

/* Whether the second half of the samples moved any pixel by an 8-bit step, with a square root in
 * the place of the sRGB curve. Most pixels then lie far closer than that. */
static bool has_converged(mt_tile *tile, uint32_t samples) {
    vint moved = v_splat_int(0);
    for (int c = 0; c < 4; c++) {
        for (int at = 0; at < MT_TILE_PIXELS; at += MT_LANES) {
            const vfloat now =
                v_sqrt(v_clamp(v_load(tile->sums[c] + at) / (float)samples, 0.003F, 1));
            const vfloat before = v_sqrt(
                v_clamp(v_load(tile->earlier_sums[c] + at) / ((float)samples / 2), 0.003F, 1));
            moved |= v_abs(now - before) > 1 / 255.0F;
        }
    }
    return !v_any(moved);
}

/* Sample positions are Roberts's R2 sequence, whose irrational steps cannot lock onto a pattern. */
static bool supersample(mt_tile *tile) {
    enum { LEAST_SAMPLES = 64 };
    memset(tile->sums, 0, sizeof tile->sums);
    uint32_t count = 0;
    for (uint32_t x = 1U << 31, y = 1U << 31;; x += 3242174889U, y += 2447445414U) {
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
        const vfloat a = v_load(quads + 2 * x), b = v_load(quads + 2 * x + MT_LANES);
        v_store(upper + x, MT_SHUFFLE(a, b, UPPER));
        v_store(lower + x, MT_SHUFFLE(a, b, LOWER));
    }
}

const struct mt_tile_kernels MT_PER_ISA(mt_tile_kernels) = {draw, unpack_rows};
