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
    measures planes[4];
    float cells[SOURCE_ROWS][CELL_STRIDE];
    float texels[CELL_STRIDE + 2 * MT_MAX_LANES];
} scratch;
_Static_assert(sizeof(scratch) <= MT_FIT_SCRATCH_FLOATS * sizeof(float),
               "the scratch is too small");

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

MT_INLINE void exchange(const mt_fit_job *job, const measures *m, size_t plane, int planes,
                        size_t start, size_t count) {
    const int row_count = job->rows->row_count;
    for (size_t x = 0; x < count; x += MT_LANES) {
        edge below, left, right;
        vfloat from_above[4], to_below[4], from_left[4], to_right[4];
        MT_UNROLL for (int c = 0; c < planes; c++) below.to[c] = cell_at(&m[c], 0, x, 2);
        MT_UNROLL for (int r = 0; r <= MT_BATCH_ROWS; r++) {
            MT_UNROLL for (int c = 0; c < planes; c++) {
                below.from[c] = below.to[c], below.to[c] = cell_at(&m[c], r + 1, x, 2);
                below.wanted[c] = v_load_offset(&m[c].downwards[r][x], 2);
            }
            allow(&below, planes, r ? to_below : from_above);
            if (r == 0 || r > row_count)
                continue;
            MT_UNROLL for (int c = 0; c < planes; c++) {
                left.from[c] = cell_at(&m[c], r, x, 1), right.to[c] = cell_at(&m[c], r, x, 3);
                left.to[c] = right.from[c] = below.from[c];
                left.wanted[c] = v_load(&m[c].rightwards[r - 1][x]);
                right.wanted[c] = v_load_offset(&m[c].rightwards[r - 1][x], 1);
            }
            allow(&left, planes, from_left);
            allow(&right, planes, to_right);
            const mt_planes shown = job->shown[r - 1], carried = job->rows->out[r - 1];
            MT_UNROLL for (int c = 0; c < planes; c++) {
                const vfloat gain = (from_above[c] - to_below[c]) + (from_left[c] - to_right[c]);
                const size_t at = (plane + c) * shown.stride + start + x;
                /* Half the sharpening keeps aliases out of the next level; all of it would let
                 * the tolerance pile up. */
                v_store(carried.data + at, below.from[c].mean + gain * 0.5F);
                v_store(shown.data + at, below.from[c].mean + gain);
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

static void cut_across(const mt_axis *axis, int first_cell, int count, const float *texels,
                       float *cells) {
    const int period = axis->from - 1;
    const float step = 1.0F / (float)axis->from;
    for (int done = 0, run; done < count; done += run, texels++) {
        const int real = mt_wrap_index(first_cell + done, period, MULTUM_WRAP_REPEAT);
        run = mt_min(count - done, period - real);
        for (int x = 0; x < run; x += MT_LANES) {
            const vfloat first = v_load(texels + done + x), second = v_load(texels + done + x + 1);
            v_store(cells + done + x,
                    first +
                        (second - first) * (v_to_float(v_lane_numbers() + (real + x + 1)) * step));
        }
    }
}

/* Points `rows` at the source of `count` outputs from `start` on, with odd sides cut into cells. */
static void find_rows(const mt_filter_job *job, size_t plane, int start, int count, scratch *s,
                      const float *rows[SOURCE_ROWS]) {
    const int first_cell = 2 * (job->column + start) - REACH, cells = 2 * (count + REACH);
    const size_t offset =
        plane * job->source_stride + (size_t)cell_texel(job->x, job->column, first_cell);
    const int texels =
        cell_texel(job->x, 0, first_cell + cells) - cell_texel(job->x, 0, first_cell) + 1;
    const bool cuts_down = has_cells(job->y), cuts_across = has_cells(job->x);
    for (int k = 0; k < SOURCE_ROWS; k++) {
        const int j = 2 * job->row - REACH + mt_min(k, 2 * (job->row_count + REACH) - 1);
        const float *const *source = &job->source[cuts_down ? cell_texel(job->y, job->row, j) : k];
        rows[k] = source[0] + offset;
        if (cuts_down) {
            const int real = mt_wrap_index(j, job->y->from - 1, MULTUM_WRAP_REPEAT);
            const float weight = (float)(real + 1) * (1.0F / (float)job->y->from);
            const float *above = rows[k], *below = source[1] + offset;
            float *between = cuts_across ? s->texels : s->cells[k];
            for (int x = 0; x < texels; x += MT_LANES)
                v_store(between + x,
                        v_load(above + x) + (v_load(below + x) - v_load(above + x)) * weight);
            rows[k] = between;
        }
        if (cuts_across) {
            cut_across(job->x, first_cell, cells, rows[k], s->cells[k]);
            rows[k] = s->cells[k];
        }
    }
}

static void fit_plane(const mt_fit_job *job, size_t plane, int start, int count, scratch *s) {
    const float *rows[SOURCE_ROWS];
    find_rows(job->rows, plane, start, count, s, rows);
    const float top = plane == 3 ? job->range.opaque : job->range.white;
    /* Opaque stays opaque, and clear stays clear. */
    measure(job->rows, rows, (size_t)count, (limits){top, plane == 3 ? 0 : TOLERANCE, 0.25F},
            s->planes);
    exchange(job, s->planes, plane, 1, (size_t)start, (size_t)count);
}

static void fit_premultiplied(const mt_fit_job *job, int start, int count, scratch *s) {
    const float *rows[SOURCE_ROWS];
    find_rows(job->rows, 3, start, count, s, rows);
    /* A texel keeps half its alpha at least, or dividing by the rest would give a wild colour. */
    measure(job->rows, rows, (size_t)count, (limits){job->range.opaque, 0, 0.125F}, &s->planes[3]);
    for (size_t c = 0; c < 3; c++) {
        find_rows(job->rows, c, start, count, s, rows);
        measure(job->rows, rows, (size_t)count,
                (limits){job->range.white, TOLERANCE, 0.25F, &s->planes[3]}, &s->planes[c]);
    }
    exchange(job, s->planes, 0, 4, (size_t)start, (size_t)count);
}

static void fit(const mt_fit_job *job) {
    scratch *s = (scratch *)job->rows->scratch.data;
    const int count = (int)job->rows->count;
    const size_t planes = (size_t)job->rows->planes;
    if (planes == 4 && job->range.premultiplied) {
        for (int start = 0; start < count; start += PIECE)
            fit_premultiplied(job, start, mt_min(PIECE, count - start), s);
        return;
    }
    for (size_t plane = 0; plane < planes; plane++)
        for (int start = 0; start < count; start += PIECE)
            fit_plane(job, plane, start, mt_min(PIECE, count - start), s);
}

const struct mt_fit_kernels MT_PER_ISA(mt_fit_kernels) = {fit};
