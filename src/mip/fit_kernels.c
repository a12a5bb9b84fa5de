/* Sharpening as an exchange of light, after Boris and Book's flux-corrected transport. Each texel
 * starts as the box mean. Across each of its four edges flows what the linear kernel asks for, cut
 * down to what one side can spare and the other can take. So no light is made or lost, and a flat
 * area beside a hard edge, which has next to nothing to spare, cannot ring. */
#include "mip/fit_kernels.h"

#include "base/vector.h"
#include "texture/texture.h"

enum {
    REACH = 4, /* source texels before an output's own two */
    SOURCE_ROWS = 2 * (MT_BATCH_ROWS + REACH),
    /* Rows are taken in pieces that fit the first-level cache, with two outputs more on each side.
     */
    STRIDE = 128,
    PIECE = STRIDE - MT_MAX_LANES,
    CELL_STRIDE = 2 * STRIDE + MT_MAX_LANES
};

/* Row r is the output row r - 1, and column x the output x - 2. */
typedef struct measures {
    float mean[MT_BATCH_ROWS + 2][STRIDE];
    float spare[MT_BATCH_ROWS + 2][STRIDE], room[MT_BATCH_ROWS + 2][STRIDE];
    float downwards[MT_BATCH_ROWS + 1][STRIDE]; /* wanted from row r to the next */
    float halves[MT_BATCH_ROWS][2][STRIDE];     /* each output's two source columns, summed */
    float rightwards[MT_BATCH_ROWS][STRIDE];    /* wanted into output x from its left */
} measures;

typedef struct scratch {
    float cells[SOURCE_ROWS][CELL_STRIDE];
    measures planes[]; /* four if they are premultiplied, and otherwise one */
} scratch;
_Static_assert(sizeof(scratch) == MT_FIT_CELL_FLOATS * sizeof(float), "see fit_kernels.h");
_Static_assert(sizeof(measures) == MT_FIT_PLANE_FLOATS * sizeof(float), "see fit_kernels.h");

/* Beyond the range of its own source texels, a texel may move by this share of its value per edge:
 * under 3% in sRGB, which does not show beside an edge. */
static const float TOLERANCE = 0.06F;

/* The flow across the middle of eight sums of two texels. */
MT_INLINE vfloat wanted_flow(const vfloat *sums, const vfloat weights[REACH]) {
    vfloat terms[REACH];
    MT_UNROLL for (int k = 0; k < REACH; k++) terms[k] =
        (sums[REACH + k] - sums[REACH - 1 - k]) * weights[k];
    return (terms[0] + terms[1]) + (terms[2] + terms[3]);
}

MT_INLINE void flow_weights(const mt_axis *axis, vfloat weights[REACH]) {
    MT_UNROLL for (int k = 0; k < REACH; k++) weights[k] = v_splat(axis->filter->weights[k] / 2);
    /* Cutting an odd side into cells blurs by a variance of 1/6, which this takes back. */
    if (axis->from % 2)
        weights[1] += 1 / 144.0F;
}

typedef struct limits {
    float top, tolerance;
    float share;           /* of the way to 0 or the top that one edge may take a texel */
    const measures *alpha; /* scales the top, if it is not NULL */
} limits;

MT_INLINE void measure_cell(limits l, const vfloat left[2], const vfloat right[2], vfloat sum,
                            measures *m, int r, size_t x) {
    const vfloat mean = sum * 0.25F, slack = mean * l.tolerance, zero = v_splat(0);
    const vfloat low = v_min(v_min(left[0], left[1]), v_min(right[0], right[1])),
                 high = v_max(v_max(left[0], left[1]), v_max(right[0], right[1]));
    const vfloat top = l.alpha ? v_load(&l.alpha->mean[r][x]) * l.top : v_splat(l.top);
    v_store(&m->mean[r][x], mean);
    v_store(&m->spare[r][x], v_max(v_min(mean - low + slack, mean * l.share), zero));
    v_store(&m->room[r][x], v_max(v_min(high - mean + slack, (top - mean) * l.share), zero));
}

MT_INLINE void measure(const mt_filter_job *job, const float *const given[SOURCE_ROWS],
                       size_t count, limits l, measures *m) {
    vfloat weights[REACH];
    flow_weights(job->y, weights);
    const float *rows[SOURCE_ROWS];
    MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) rows[k] = given[k];
    for (size_t x = 0; x < count + REACH; x += MT_LANES) {
        vfloat sums[SOURCE_ROWS];
        MT_UNROLL for (int pair = 0; pair < SOURCE_ROWS / 2; pair++) {
            vfloat left[2], right[2];
            MT_UNROLL for (int k = 0; k < 2; k++) {
                const float *row = rows[2 * pair + k] + 2 * x;
                const vfloat a = v_load(row), b = v_load(row + MT_LANES);
                left[k] = v_evens(a, b), right[k] = v_odds(a, b);
                sums[2 * pair + k] = left[k] + right[k];
            }
            if (pair >= 1 && pair <= MT_BATCH_ROWS + 2)
                measure_cell(l, left, right, sums[2 * pair] + sums[2 * pair + 1], m, pair - 1, x);
            if (pair >= 2 && pair < MT_BATCH_ROWS + 2) {
                v_store(&m->halves[pair - 2][0][x], left[0] + left[1]);
                v_store(&m->halves[pair - 2][1][x], right[0] + right[1]);
            }
            if (pair >= 3)
                v_store(&m->downwards[pair - 3][x], wanted_flow(sums + 2 * pair - 6, weights));
        }
    }
    flow_weights(job->x, weights);
    for (size_t x = 0; x <= count; x += MT_LANES) {
        MT_UNROLL for (int r = 0; r < MT_BATCH_ROWS; r++) {
            vfloat sums[2 * REACH];
            MT_UNROLL for (int k = 0; k < 2 * REACH; k++) sums[k] =
                k < 2 ? v_load(&m->halves[r][k][x]) : v_load_offset(&m->halves[r][k % 2][x], k / 2);
            v_store(&m->rightwards[r][x], wanted_flow(sums, weights));
        }
    }
}

typedef struct cell {
    vfloat mean, spare, room;
} cell;

MT_INLINE cell cell_at(const measures *m, int r, size_t x, int offset) {
    return (cell){v_load_offset(&m->mean[r][x], offset), v_load_offset(&m->spare[r][x], offset),
                  v_load_offset(&m->room[r][x], offset)};
}

MT_INLINE vfloat limit(vfloat flow, cell from, cell to) {
    return v_max(v_min(flow, v_min(from.spare, to.room)), -v_min(from.room, to.spare));
}

/* An edge between two texels, on every plane of one exchange. */
typedef struct edge {
    cell from[4], to[4];
    vfloat wanted[4];
} edge;

/* With four planes, alpha flows first and carries its giver's colour along. What else colour wants
 * is a change of the straight colour, so an edge in alpha alone never tints anything. */
MT_INLINE void allow(const edge *e, int planes, vfloat *flows) {
    const int last = planes - 1;
    flows[last] = limit(e->wanted[last], e->from[last], e->to[last]);
    if (planes == 1)
        return;
    if (!v_any(e->wanted[3] != 0)) { /* as below, where alpha is flat */
        MT_UNROLL for (int c = 0; c < 3; c++) flows[c] = limit(e->wanted[c], e->from[c], e->to[c]);
        return;
    }
    const vfloat from = e->from[3].mean, to = e->to[3].mean, tiny = v_splat(0x1p-40F);
    const vint forwards = flows[3] > 0;
    const vfloat given = flows[3] / v_max(v_select(forwards, from, to), tiny),
                 explained = e->wanted[3] / v_max(from + to, tiny);
    MT_UNROLL for (int c = 0; c < 3; c++) {
        const cell a = e->from[c], b = e->to[c];
        flows[c] = limit(e->wanted[c] - (a.mean + b.mean) * explained, a, b) +
                   v_select(forwards, a.mean, b.mean) * given;
    }
}

/* Replaces what is wanted between columns with what is allowed. */
MT_INLINE void allow_rightwards(measures *m, int planes, size_t count) {
    for (size_t x = 0; x <= count; x += MT_LANES) {
        MT_UNROLL for (int r = 0; r < MT_BATCH_ROWS; r++) {
            edge e;
            vfloat flows[4];
            MT_UNROLL for (int c = 0; c < planes; c++) {
                e.from[c] = cell_at(&m[c], r + 1, x, 1), e.to[c] = cell_at(&m[c], r + 1, x, 2);
                e.wanted[c] = v_load(&m[c].rightwards[r][x]);
            }
            allow(&e, planes, flows);
            MT_UNROLL for (int c = 0; c < planes; c++) v_store(&m[c].rightwards[r][x], flows[c]);
        }
    }
}

MT_INLINE void exchange(const mt_fit_job *job, measures *m, size_t plane, int planes, size_t start,
                        size_t count) {
    allow_rightwards(m, planes, count);
    const int row_count = job->rows->row_count;
    const size_t stride = job->shown[0].stride;
    float *shown[MT_BATCH_ROWS], *carried[MT_BATCH_ROWS];
    MT_UNROLL for (int r = 0; r < MT_BATCH_ROWS; r++) {
        shown[r] = job->shown[mt_min(r, row_count - 1)].data + plane * stride + start;
        carried[r] = job->rows->out[mt_min(r, row_count - 1)].data + plane * stride + start;
    }
    for (size_t x = 0; x < count; x += MT_LANES) {
        edge e;
        vfloat from_above[4], to_below[4];
        MT_UNROLL for (int c = 0; c < planes; c++) e.to[c] = cell_at(&m[c], 0, x, 2);
        MT_UNROLL for (int r = 0; r <= MT_BATCH_ROWS; r++) {
            MT_UNROLL for (int c = 0; c < planes; c++) {
                e.from[c] = e.to[c], e.to[c] = cell_at(&m[c], r + 1, x, 2);
                e.wanted[c] = v_load_offset(&m[c].downwards[r][x], 2);
            }
            allow(&e, planes, r ? to_below : from_above);
            if (r == 0 || r > row_count)
                continue;
            MT_UNROLL for (int c = 0; c < planes; c++) {
                const float *across = &m[c].rightwards[r - 1][x];
                const vfloat gain =
                    (from_above[c] - to_below[c]) + (v_load(across) - v_load_offset(across, 1));
                /* Half the sharpening keeps aliases out of the next level; all of it would let
                 * the tolerance pile up. */
                v_store(carried[r - 1] + c * stride + x, e.from[c].mean + gain * 0.5F);
                v_store(shown[r - 1] + c * stride + x, e.from[c].mean + gain);
                from_above[c] = to_below[c];
            }
        }
    }
}

static bool has_cells(const mt_axis *axis) {
    return axis->from % 2 && axis->from > 1;
}

/* Cell j of an odd side lies over two texels, the first of them this far from the first tap of
 * output `origin`. Past an edge, the texels' own wrapping does the cells' too. */
static int cell_texel(const mt_axis *axis, int origin, int j) {
    const int turns = has_cells(axis) ? mt_floor_div(j, axis->from - 1) : 0;
    return j + turns - 2 * origin - axis->first;
}

/* The weight of the second of the two texels under cell `real`. */
MT_INLINE vfloat second_share(const mt_axis *axis, vint real) {
    return v_to_float(real + 1) * (has_cells(axis) ? 1.0F / (float)axis->from : 0);
}

MT_INLINE vfloat between(vfloat first, vfloat second, vfloat share) {
    return first + (second - first) * share;
}

/* Where each row of cells comes from. */
typedef struct cell_rows {
    const float *above[SOURCE_ROWS], *below[SOURCE_ROWS];
    vfloat shares[SOURCE_ROWS];
} cell_rows;

static void find_cell_rows(const mt_filter_job *job, cell_rows *rows) {
    const mt_axis *y = job->y;
    for (int k = 0; k < SOURCE_ROWS; k++) {
        const int j = 2 * job->row - REACH + mt_min(k, 2 * (job->row_count + REACH) - 1);
        const float *const *source = &job->source[cell_texel(y, job->row, j)];
        rows->above[k] = source[0], rows->below[k] = source[has_cells(y)];
        rows->shares[k] = second_share(
            y, v_splat_int(has_cells(y) ? mt_wrap_index(j, y->from - 1, MULTUM_WRAP_REPEAT) : 0));
    }
}

/* `count` columns of cells that meet no seam, from the texels at `offset`. */
static void cut_run(const mt_axis *axis, const cell_rows *rows, size_t offset, int real, int count,
                    float *cells) {
    for (int x = 0; x < count; x += MT_LANES) {
        const vfloat share = second_share(axis, v_lane_numbers() + (real + x));
        const size_t at = offset + (size_t)x;
        vfloat below = {0};
        MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) {
            const vfloat above =
                k && rows->above[k] == rows->below[k - 1]
                    ? below
                    : between(v_load(rows->above[k] + at), v_load(rows->above[k] + at + 1), share);
            below = between(v_load(rows->below[k] + at), v_load(rows->below[k] + at + 1), share);
            v_store(cells + (size_t)k * CELL_STRIDE + x, between(above, below, rows->shares[k]));
        }
    }
}

/* A part of one plane's rows. */
typedef struct piece {
    const mt_fit_job *job;
    const cell_rows *cell_rows; /* NULL if neither side is odd */
    scratch *scratch;
    int start, count;
} piece;

static void find_rows(const piece *p, size_t plane, const float *rows[SOURCE_ROWS]) {
    const mt_filter_job *job = p->job->rows;
    const size_t offset = plane * job->source_stride;
    MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) rows[k] =
        p->cell_rows ? p->scratch->cells[k] : job->source[k] + offset + 2 * (size_t)p->start;
    if (!p->cell_rows)
        return;
    const int first = 2 * (job->column + p->start) - REACH, count = 2 * (p->count + REACH);
    const int period = has_cells(job->x) ? job->x->from - 1 : 4 * MULTUM_MAX_SIDE;
    for (int done = 0, run; done < count; done += run) {
        const int real = mt_wrap_index(first + done, period, MULTUM_WRAP_REPEAT);
        run = mt_min(count - done, period - real);
        cut_run(job->x, p->cell_rows,
                offset + (size_t)cell_texel(job->x, job->column, first + done), real, run,
                p->scratch->cells[0] + done);
    }
}

static void fit_plane(const piece *p, size_t plane) {
    const mt_plane_range range = p->job->range;
    const float *rows[SOURCE_ROWS];
    find_rows(p, plane, rows);
    /* Opaque stays opaque, and clear stays clear. */
    const limits l =
        plane == 3 ? (limits){range.opaque, 0, 0.25F} : (limits){range.white, TOLERANCE, 0.25F};
    measure(p->job->rows, rows, (size_t)p->count, l, p->scratch->planes);
    exchange(p->job, p->scratch->planes, plane, 1, (size_t)p->start, (size_t)p->count);
}

static void fit_premultiplied(const piece *p) {
    const mt_plane_range range = p->job->range;
    measures *m = p->scratch->planes;
    const float *rows[SOURCE_ROWS];
    find_rows(p, 3, rows);
    /* A texel keeps half its alpha at least, or dividing by the rest would give a wild colour. */
    measure(p->job->rows, rows, (size_t)p->count, (limits){range.opaque, 0, 0.125F}, &m[3]);
    for (size_t c = 0; c < 3; c++) {
        find_rows(p, c, rows);
        measure(p->job->rows, rows, (size_t)p->count,
                (limits){range.white, TOLERANCE, 0.25F, &m[3]}, &m[c]);
    }
    exchange(p->job, m, 0, 4, (size_t)p->start, (size_t)p->count);
}

static void fit(const mt_fit_job *job) {
    const mt_filter_job *rows = job->rows;
    const bool together = rows->planes == 4 && job->range.premultiplied;
    piece p = {job, .scratch = (scratch *)rows->scratch.data};
    cell_rows cut;
    if (has_cells(rows->x) || has_cells(rows->y))
        find_cell_rows(rows, &cut), p.cell_rows = &cut;
    for (size_t plane = 0; plane < (size_t)(together ? 1 : rows->planes); plane++) {
        for (p.start = 0; p.start < (int)rows->count; p.start += PIECE) {
            p.count = mt_min(PIECE, (int)rows->count - p.start);
            if (together)
                fit_premultiplied(&p);
            else
                fit_plane(&p, plane);
        }
    }
}

const struct mt_fit_kernels MT_PER_ISA(mt_fit_kernels) = {fit};
