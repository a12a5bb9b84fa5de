/* Sharpening as an exchange of light, after Boris and Book's flux-corrected transport. Each texel
 * starts as the box mean. Across each of its edges flows what the linear kernel asks for, cut down
 * to what one side can spare and the other has room for; rows go first, and columns get what is
 * left. So no light is made or lost, and a flat area beside a hard edge, which has next to nothing
 * to spare, cannot ring. */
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

/* After the flows between rows. Column x is the output x - 2. */
typedef struct row {
    float mean[STRIDE], gain[STRIDE], spare[STRIDE], room[STRIDE];
    float halves[2][STRIDE];  /* each output's two source columns, summed */
    float rightwards[STRIDE]; /* into output x from its left */
} row;

/* What alpha did at a row of edges, per unit of premultiplied colour. */
typedef struct alpha_flows {
    float wanted[STRIDE], given[STRIDE];
} alpha_flows;

typedef struct scratch {
    row rows[MT_BATCH_ROWS];
    float cells[SOURCE_ROWS][CELL_STRIDE];
    float alpha[MT_BATCH_ROWS + 2][STRIDE]; /* its box means, from the row before the batch */
    alpha_flows alpha_downwards[MT_BATCH_ROWS + 1], alpha_rightwards[MT_BATCH_ROWS];
} scratch;
_Static_assert(sizeof(scratch) == MT_FIT_SCRATCH_FLOATS * sizeof(float), "see fit_kernels.h");

/* Of premultiplied planes, alpha goes first and carries its giver's colour along. What else colour
 * wants is a change of the straight colour, so an edge in alpha alone never tints anything. */
typedef enum part { ALONE, ALPHA, COLOR } part;

/* Beyond the range of its own source texels, a texel may move by this share of its value per edge:
 * under 2% in sRGB. With none, hard edges would get no more than a box gives them. */
static const float TOLERANCE = 0.04F;

/* The flow across the middle of eight sums of two texels. The eye counts an error in the dark for
 * more, so a long kernel leans: it moves more light across a ridge than across a valley. */
MT_INLINE vfloat wanted_flow(const vfloat *sums, const vfloat weights[REACH + 1], bool is_long) {
    vfloat rises[REACH];
    MT_UNROLL for (int k = 0; k < REACH; k++) rises[k] = sums[REACH + k] - sums[REACH - 1 - k];
    if (!is_long)
        return rises[0] * weights[0] + rises[1] * weights[1];
    const vfloat inner = sums[REACH - 1] + sums[REACH], outer = sums[REACH - 2] + sums[REACH + 1];
    const vfloat lean = (inner - outer) / v_max(inner + outer, v_splat(0x1p-40F));
    return (rises[0] * weights[0] + rises[1] * (weights[1] + lean * weights[REACH])) +
           (rises[2] * weights[2] + rises[3] * weights[3]);
}

MT_INLINE void flow_weights(const mt_axis *axis, vfloat weights[REACH + 1]) {
    MT_UNROLL for (int k = 0; k <= REACH; k++) weights[k] = v_splat(axis->filter->weights[k] / 2);
    /* Cutting an odd side into cells blurs by a variance of 1/6, which this takes back. */
    if (axis->from % 2)
        weights[1] += 1 / 144.0F;
}

typedef struct cell {
    vfloat mean, spare, room;
} cell;

/* `alpha` is where this texel's box mean of alpha is kept. */
MT_INLINE cell measure(part kind, float top, const vfloat left[2], const vfloat right[2],
                       vfloat sum, float *alpha) {
    /* Of the way to 0 or the top, for one edge of two. A texel keeps half its alpha at least, or
     * dividing by the rest would give a wild colour. */
    const float share = kind == ALPHA ? 0.25F : 0.5F;
    const vfloat mean = sum * 0.25F, zero = v_splat(0);
    vfloat below = mean - v_min(v_min(left[0], left[1]), v_min(right[0], right[1])),
           above = v_max(v_max(left[0], left[1]), v_max(right[0], right[1])) - mean;
    if (kind == ALPHA) /* opaque stays opaque, and clear stays clear */
        v_store(alpha, mean);
    else
        below += mean * TOLERANCE, above += mean * TOLERANCE;
    const vfloat ceiling = kind == COLOR ? v_load(alpha) * top : v_splat(top);
    return (cell){mean, v_max(v_min(below, mean * share), zero),
                  v_max(v_min(above, (ceiling - mean) * share), zero)};
}

MT_INLINE vfloat limit(vfloat flow, cell from, cell to) {
    return v_max(v_min(flow, v_min(from.spare, to.room)), -v_min(from.room, to.spare));
}

MT_INLINE vfloat allow(part kind, vfloat wanted, cell from, cell to, alpha_flows *alpha, size_t x) {
    if (kind == COLOR) {
        const vfloat given = v_load(&alpha->given[x]);
        return limit(wanted - (from.mean + to.mean) * v_load(&alpha->wanted[x]), from, to) +
               v_select(given > 0, from.mean, to.mean) * given;
    }
    const vfloat flow = limit(wanted, from, to), tiny = v_splat(0x1p-40F);
    if (kind == ALPHA) {
        v_store(&alpha->wanted[x], wanted / v_max(from.mean + to.mean, tiny));
        v_store(&alpha->given[x], flow / v_max(v_select(flow > 0, from.mean, to.mean), tiny));
    }
    return flow;
}

MT_INLINE void keep_cell(cell c, vfloat gain, row *to, size_t x) {
    const vfloat zero = v_splat(0), lost = v_min(gain, zero);
    v_store(&to->mean[x], c.mean + gain);
    v_store(&to->gain[x], gain);
    v_store(&to->spare[x], v_max(c.spare + lost, zero));
    v_store(&to->room[x], v_max(c.room - (gain - lost), zero));
}

/* Walks down pairs of source rows. Pair p is the output row p - 2, and a flow needs four pairs. */
MT_INLINE void flow_downwards(const mt_filter_job *job, const float *const given[SOURCE_ROWS],
                              size_t count, part kind, bool is_long, float top, scratch *s) {
    vfloat weights[REACH + 1];
    flow_weights(job->y, weights);
    const float *rows[SOURCE_ROWS];
    MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) rows[k] = given[k];
    for (size_t x = 0; x < count + REACH; x += MT_LANES) {
        vfloat sums[SOURCE_ROWS], from_above = {0};
        cell cells[SOURCE_ROWS / 2];
        MT_UNROLL for (int p = 0; p < SOURCE_ROWS / 2; p++) {
            vfloat left[2], right[2];
            MT_UNROLL for (int k = 0; k < 2; k++) {
                const float *texels = rows[2 * p + k] + 2 * x;
                const vfloat a = v_load(texels), b = v_load(texels + MT_LANES);
                left[k] = v_evens(a, b), right[k] = v_odds(a, b);
                sums[2 * p + k] = left[k] + right[k];
            }
            if (p >= 1 && p <= MT_BATCH_ROWS + 2)
                cells[p] = measure(kind, top, left, right, sums[2 * p] + sums[2 * p + 1],
                                   &s->alpha[p - 1][x]);
            if (p >= 2 && p < MT_BATCH_ROWS + 2) {
                v_store(&s->rows[p - 2].halves[0][x], left[0] + left[1]);
                v_store(&s->rows[p - 2].halves[1][x], right[0] + right[1]);
            }
            if (p < 3)
                continue;
            const vfloat to_below =
                allow(kind, wanted_flow(sums + 2 * p - 6, weights, is_long), cells[p - 2],
                      cells[p - 1], &s->alpha_downwards[p - 3], x);
            if (p > 3)
                keep_cell(cells[p - 2], from_above - to_below, &s->rows[p - 4], x);
            from_above = to_below;
        }
    }
}

MT_INLINE cell cell_at(const row *r, size_t x, int offset) {
    return (cell){v_load_offset(&r->mean[x], offset), v_load_offset(&r->spare[x], offset),
                  v_load_offset(&r->room[x], offset)};
}

/* Also stores the outputs, from `offset` on. */
MT_INLINE void flow_rightwards(const mt_fit_job *job, part kind, bool is_long, size_t offset,
                               size_t count, scratch *s) {
    vfloat weights[REACH + 1];
    flow_weights(job->rows->x, weights);
    for (int r = 0; r < job->rows->row_count; r++) {
        row *here = &s->rows[r];
        for (size_t x = 0; x <= count; x += MT_LANES) {
            vfloat sums[2 * REACH];
            MT_UNROLL for (int k = 0; k < 2 * REACH; k++) sums[k] =
                k < 2 ? v_load(&here->halves[k][x]) : v_load_offset(&here->halves[k % 2][x], k / 2);
            v_store(&here->rightwards[x],
                    allow(kind, wanted_flow(sums, weights, is_long), cell_at(here, x, 1),
                          cell_at(here, x, 2), &s->alpha_rightwards[r], x));
        }
        float *shown = job->shown[r].data + offset, *carried = job->rows->out[r].data + offset;
        for (size_t x = 0; x < count; x += MT_LANES) {
            const vfloat gain =
                             v_load(&here->rightwards[x]) - v_load_offset(&here->rightwards[x], 1),
                         value = v_load_offset(&here->mean[x], 2) + gain;
            v_store(shown + x, value);
            /* Half the sharpening keeps aliases out of the next level; all of it would let the
             * tolerance pile up. */
            v_store(carried + x, value - (v_load_offset(&here->gain[x], 2) + gain) * 0.5F);
        }
    }
}

static bool has_cells(const mt_axis *axis) {
    return mt_halves_unevenly(axis->from);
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

MT_INLINE void fit_plane(const piece *p, size_t plane, part kind, bool is_long) {
    const mt_fit_job *job = p->job;
    const size_t count = (size_t)p->count;
    const float *rows[SOURCE_ROWS];
    find_rows(p, plane, rows);
    flow_downwards(job->rows, rows, count, kind, is_long,
                   plane == 3 ? job->range.opaque : job->range.white, p->scratch);
    flow_rightwards(job, kind, is_long, plane * job->shown[0].stride + (size_t)p->start, count,
                    p->scratch);
}

/* Sprites and cutouts are mostly empty. Returns whether this piece is, and has then been filled. */
static bool fill_if_clear(const piece *p) {
    const mt_fit_job *job = p->job;
    vint visible = {0};
    for (int x = 0; x < p->count + REACH; x += MT_LANES) {
        const vint inside = v_lane_numbers() + x < p->count + REACH;
        MT_UNROLL for (int r = 0; r < MT_BATCH_ROWS + 2; r++) visible |=
            inside & (v_load(&p->scratch->alpha[r][x]) > 0);
    }
    if (v_any(visible))
        return false;
    for (int r = 0; r < job->rows->row_count; r++) {
        for (size_t c = 0; c < 3; c++) {
            const size_t offset = c * job->shown[r].stride + (size_t)p->start;
            memset(job->shown[r].data + offset, 0, (size_t)p->count * sizeof(float));
            memset(job->rows->out[r].data + offset, 0, (size_t)p->count * sizeof(float));
        }
    }
    return true;
}

MT_INLINE void fit_planes(const piece *p, bool is_long) {
    const size_t planes = (size_t)p->job->rows->planes;
    const bool together = planes == 4 && p->job->range.premultiplied;
    if (together)
        fit_plane(p, 3, ALPHA, is_long);
    if (together && p->job->range.clear_is_black && fill_if_clear(p))
        return;
    for (size_t plane = 0; together && plane < 3; plane++)
        fit_plane(p, plane, COLOR, is_long);
    for (size_t plane = 0; !together && plane < planes; plane++)
        fit_plane(p, plane, ALONE, is_long);
}

static void fit(const mt_fit_job *job) {
    const mt_filter_job *rows = job->rows;
    piece p = {job, .scratch = (scratch *)rows->scratch.data};
    cell_rows cut;
    if (has_cells(rows->x) || has_cells(rows->y))
        find_cell_rows(rows, &cut), p.cell_rows = &cut;
    for (; p.start < (int)rows->count; p.start += PIECE) {
        p.count = mt_min(PIECE, (int)rows->count - p.start);
        if (rows->x->filter->weights[2] != 0)
            fit_planes(&p, true);
        else
            fit_planes(&p, false);
    }
}

const struct mt_fit_kernels MT_PER_ISA(mt_fit_kernels) = {fit};
