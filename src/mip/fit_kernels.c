/* The filter `fit`: a 2:1 reduction that sharpens by as much as trilinear lookups will blur, and
 * does not ring.
 *
 * It follows flux-corrected transport (Boris and Book, 1973), in which sharpening is a flux of
 * light between neighbouring texels, cut down by a limiter. For each plane of a batch of rows:
 *  1. Each output starts as the box mean of its 2x2 source texels. Their range sets how much it may
 *     lose or gain across one edge (start_output).
 *  2. A kernel across each edge between two outputs asks for a flux (wanted_flux). Its weights are
 *     in fit_table.h.
 *  3. The limiter cuts that to what one side may lose and the other may gain (limit_flux).
 * Vertical fluxes go first, and horizontal ones get what is left of the limits. What one texel
 * loses another gains, so the mean is exact. A flat area beside a hard edge has next to no range,
 * so it cannot ring.
 *
 * An odd side of 2n+1 texels is first resampled into 2n equal cells, which then serve as the source
 * texels. */
#include "mip/fit_kernels.h"

#include "base/vector.h"
#include "texture/texture.h"

enum {
    REACH = MT_FIT_REACH,
    SOURCE_ROWS = 2 * (MT_BATCH_ROWS + REACH),
    /* A batch is done in strips of columns that fit the first-level cache. A strip's arrays also
     * hold PADDING outputs on each side, so output x is at index x + PADDING. */
    PADDING = REACH / 2,
    STRIDE = 128,
    STRIP_WIDTH = STRIDE - MT_MAX_LANES,
    CELL_STRIDE = 2 * STRIDE + MT_MAX_LANES
};

/* Keeps a division by a sum of light finite. */
static const float TINY = 0x1p-40F;

/* One row of outputs, after the vertical fluxes. */
typedef struct output_row {
    float value[STRIDE];
    float vertical_gain[STRIDE];
    float max_loss[STRIDE], max_gain[STRIDE]; /* what is left for each horizontal edge */
    float column_sums[2][STRIDE];             /* of each output's left and right source texels */
    float flux_from_left[STRIDE];             /* into output x, at index x */
} output_row;

/* Alpha's fluxes across a row of edges, as factors to apply to premultiplied colour. */
typedef struct alpha_fluxes {
    float wanted[STRIDE];  /* over the sum of both sides' alpha */
    float limited[STRIDE]; /* over the alpha of the side that it leaves */
} alpha_fluxes;

typedef struct fit_scratch {
    output_row rows[MT_BATCH_ROWS];
    float cells[SOURCE_ROWS][CELL_STRIDE];
    float alpha[MT_BATCH_ROWS + 2][STRIDE]; /* its box means, from the row before the batch */
    alpha_fluxes alpha_vertical[MT_BATCH_ROWS + 1], alpha_horizontal[MT_BATCH_ROWS];
} fit_scratch;
_Static_assert(sizeof(fit_scratch) == MT_FIT_SCRATCH_FLOATS * sizeof(float), "see fit_kernels.h");

/* Of premultiplied planes, alpha goes first, and its flux carries along the colour of the texel
 * that it leaves. Only the rest of colour's flux changes the straight colour, so an edge in alpha
 * alone never tints anything. */
typedef enum plane_kind { INDEPENDENT, ALPHA, PREMULTIPLIED_COLOR } plane_kind;

/* How one plane is filtered. The first two are constants wherever this is inlined. */
typedef struct plane_rules {
    plane_kind kind;
    bool long_kernel; /* with all four weights and the ridge term */
    float greatest;   /* per unit of alpha, for PREMULTIPLIED_COLOR */
} plane_rules;

/* Steps 1 to 3, for a vector of outputs or edges */

typedef struct output {
    vfloat value;
    vfloat max_loss, max_gain; /* across one edge */
} output;

/* `left` and `right` are the columns of the 2x2 source texels, and `sum` is of all four. `alpha`
 * points at the output's mean alpha, which ALPHA writes and PREMULTIPLIED_COLOR reads. */
MT_INLINE output start_output(plane_rules rules, float overshoot, const vfloat left[2],
                              const vfloat right[2], vfloat sum, float *alpha) {
    const vfloat mean = sum * 0.25F;
    vfloat loss = mean - v_min(v_min(left[0], left[1]), v_min(right[0], right[1]));
    vfloat gain = v_max(v_max(left[0], left[1]), v_max(right[0], right[1])) - mean;
    if (rules.kind == ALPHA) { /* no overshoot, so that opaque and clear texels stay so */
        v_store(alpha, mean);
    } else { /* with none, hard edges would be no sharper than a box makes them */
        loss += mean * overshoot;
        gain += mean * overshoot;
    }
    /* Each of two edges may take a texel half-way to 0 or to the ceiling. Alpha goes half as far,
     * or dividing colour by what is left would give a wild value. */
    const float share = rules.kind == ALPHA ? 0.25F : 0.5F;
    const vfloat ceiling = rules.kind == PREMULTIPLIED_COLOR ? v_load(alpha) * rules.greatest
                                                             : v_splat(rules.greatest);
    return (output){
        .value = mean,
        .max_loss = v_max(v_min(loss, mean * share), v_splat(0)),
        .max_gain = v_max(v_min(gain, (ceiling - mean) * share), v_splat(0)),
    };
}

typedef struct flux_kernel {
    vfloat weights[REACH];
    vfloat ridge_weight;
} flux_kernel;

/* The weights are halved, because they are applied to sums of two texels. */
MT_INLINE void load_flux_kernel(const mt_axis *axis, flux_kernel *kernel) {
    const mt_fit_constants *constants = &axis->filter->fit;
    MT_UNROLL for (int k = 0; k < REACH; k++) {
        kernel->weights[k] = v_splat(constants->flux_weights[k] / 2);
    }
    kernel->ridge_weight = v_splat(constants->ridge_weight / 2);
    /* Resampling an odd side into cells blurs by a variance of 1/6, which this takes back. */
    if (axis->from % 2)
        kernel->weights[1] += 1 / 144.0F;
}

/* The flux forwards across the middle of eight consecutive sums, each of two source texels. An
 * error in the dark counts for more in sRGB, so the long kernel moves more light across a ridge
 * than across a valley. */
MT_INLINE vfloat wanted_flux(const vfloat sums[2 * REACH], const flux_kernel *kernel,
                             bool long_kernel) {
    const vfloat *weights = kernel->weights;
    vfloat rises[REACH];
    MT_UNROLL for (int k = 0; k < REACH; k++) {
        rises[k] = sums[REACH + k] - sums[REACH - 1 - k];
    }
    if (!long_kernel)
        return rises[0] * weights[0] + rises[1] * weights[1];
    const vfloat inner = sums[REACH - 1] + sums[REACH];
    const vfloat outer = sums[REACH - 2] + sums[REACH + 1];
    const vfloat ridge = (inner - outer) / v_max(inner + outer, v_splat(TINY)); /* -1 to 1 */
    return (rises[0] * weights[0] + rises[1] * (weights[1] + ridge * kernel->ridge_weight)) +
           (rises[2] * weights[2] + rises[3] * weights[3]);
}

MT_INLINE vfloat limit_flux(vfloat flux, output from, output to) {
    return v_max(v_min(flux, v_min(from.max_loss, to.max_gain)),
                 -v_min(from.max_gain, to.max_loss));
}

/* The flux that crosses an edge. Index `x` of `alpha` has alpha's flux across the same edge, which
 * ALPHA writes and PREMULTIPLIED_COLOR reads. */
MT_INLINE vfloat final_flux(plane_kind kind, vfloat wanted, output from, output to,
                            alpha_fluxes *alpha, size_t x) {
    if (kind == PREMULTIPLIED_COLOR) {
        const vfloat carried = v_load(&alpha->limited[x]);
        const vfloat beyond_alpha = wanted - (from.value + to.value) * v_load(&alpha->wanted[x]);
        return limit_flux(beyond_alpha, from, to) +
               v_select(carried > 0, from.value, to.value) * carried;
    }
    const vfloat flux = limit_flux(wanted, from, to);
    if (kind == ALPHA) {
        const vfloat donor = v_select(flux > 0, from.value, to.value);
        v_store(&alpha->wanted[x], wanted / v_max(from.value + to.value, v_splat(TINY)));
        v_store(&alpha->limited[x], flux / v_max(donor, v_splat(TINY)));
    }
    return flux;
}

/* The two passes over a strip */

/* Stores an output with its net vertical gain, which uses up some of its limits. */
MT_INLINE void store_output(output texel, vfloat gain, output_row *row, size_t x) {
    const vfloat zero = v_splat(0);
    const vfloat negative_part = v_min(gain, zero);
    v_store(&row->value[x], texel.value + gain);
    v_store(&row->vertical_gain[x], gain);
    v_store(&row->max_loss[x], v_max(texel.max_loss + negative_part, zero));
    v_store(&row->max_gain[x], v_max(texel.max_gain - (gain - negative_part), zero));
}

MT_INLINE output load_output(const output_row *row, size_t x, int offset) {
    return (output){
        .value = v_load_offset(&row->value[x], offset),
        .max_loss = v_load_offset(&row->max_loss[x], offset),
        .max_gain = v_load_offset(&row->max_gain[x], offset),
    };
}

/* Fills the scratch's rows. It walks down the source rows in pairs, each under one output row, from
 * PADDING rows above the batch. An edge's flux is known two pairs below it, and an output is done
 * once its lower edge is. The walk is unrolled, so the tests on `row` cost nothing. */
MT_INLINE void apply_vertical_fluxes(const mt_filter_job *job,
                                     const float *const source_rows[SOURCE_ROWS], size_t count,
                                     plane_rules rules, fit_scratch *scratch) {
    flux_kernel kernel;
    load_flux_kernel(job->y, &kernel);
    const float overshoot = job->y->filter->fit.overshoot;
    const float *sources[SOURCE_ROWS]; /* a copy, which no store can be feared to change */
    MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) {
        sources[k] = source_rows[k];
    }
    for (size_t x = 0; x < count + 2 * PADDING; x += MT_LANES) {
        vfloat sums[SOURCE_ROWS];
        output outputs[SOURCE_ROWS / 2];
        vfloat flux_above = {0};
        MT_UNROLL for (int pair = 0; pair < SOURCE_ROWS / 2; pair++) {
            const int row = pair - PADDING;
            vfloat left[2], right[2];
            MT_UNROLL for (int k = 0; k < 2; k++) {
                const float *texels = sources[2 * pair + k] + 2 * x;
                const vfloat first = v_load(texels);
                const vfloat second = v_load(texels + MT_LANES);
                left[k] = v_evens(first, second);
                right[k] = v_odds(first, second);
                sums[2 * pair + k] = left[k] + right[k];
            }
            if (row >= -1 && row <= MT_BATCH_ROWS)
                outputs[pair] =
                    start_output(rules, overshoot, left, right, sums[2 * pair] + sums[2 * pair + 1],
                                 &scratch->alpha[row + 1][x]);
            if (row >= 0 && row < MT_BATCH_ROWS) {
                v_store(&scratch->rows[row].column_sums[0][x], left[0] + left[1]);
                v_store(&scratch->rows[row].column_sums[1][x], right[0] + right[1]);
            }
            if (row < 1)
                continue;
            /* The edge from row - 2 down to row - 1. */
            const vfloat wanted =
                wanted_flux(&sums[2 * (pair + 1 - REACH)], &kernel, rules.long_kernel);
            const vfloat flux = final_flux(rules.kind, wanted, outputs[pair - 2], outputs[pair - 1],
                                           &scratch->alpha_vertical[row - 1], x);
            if (row >= 2)
                store_output(outputs[pair - 2], flux_above - flux, &scratch->rows[row - 2], x);
            flux_above = flux;
        }
    }
}

/* Finishes the scratch's rows, and writes them to both of the job's outputs from `offset` on. */
MT_INLINE void apply_horizontal_fluxes(const mt_fit_job *job, size_t offset, size_t count,
                                       plane_rules rules, fit_scratch *scratch) {
    flux_kernel kernel;
    load_flux_kernel(job->rows->x, &kernel);
    const float withheld = job->rows->x->filter->fit.withheld;
    for (int y = 0; y < job->rows->row_count; y++) {
        output_row *row = &scratch->rows[y];
        for (size_t x = 0; x <= count; x += MT_LANES) {
            vfloat sums[2 * REACH];
            MT_UNROLL for (int k = 0; k < 2 * REACH; k++) {
                const float *column = &row->column_sums[k % 2][x];
                sums[k] = k < 2 ? v_load(column) : v_load_offset(column, k / 2);
            }
            v_store(&row->flux_from_left[x],
                    final_flux(rules.kind, wanted_flux(sums, &kernel, rules.long_kernel),
                               load_output(row, x, PADDING - 1), load_output(row, x, PADDING),
                               &scratch->alpha_horizontal[y], x));
        }
        float *sharpened = job->sharpened[y].data + offset;
        float *for_next_level = job->rows->out[y].data + offset;
        for (size_t x = 0; x < count; x += MT_LANES) {
            const vfloat gain =
                v_load(&row->flux_from_left[x]) - v_load_offset(&row->flux_from_left[x], 1);
            const vfloat value = v_load_offset(&row->value[x], PADDING) + gain;
            v_store(sharpened + x, value);
            /* Passing on some of the sharpening keeps aliases out of the next level. Passing on all
             * of it would let the overshoot pile up. */
            const vfloat sharpening = v_load_offset(&row->vertical_gain[x], PADDING) + gain;
            v_store(for_next_level + x, value - sharpening * withheld);
        }
    }
}

/* Resampling odd sides into cells. On an even side, a cell is simply a texel. */

static bool is_odd(const mt_axis *axis) {
    return mt_halves_unevenly(axis->from);
}

/* A cell lies over two texels. Returns the first, counted from the first tap of output `origin`.
 * Past an edge, the texels' own wrapping does the cells' too. */
static int first_texel_of_cell(const mt_axis *axis, int origin, int cell) {
    const int repeats = is_odd(axis) ? mt_floor_div(cell, axis->from - 1) : 0;
    return cell + repeats - 2 * origin - axis->first;
}

/* The weight of the second texel under a cell that is inside the image. */
MT_INLINE vfloat second_texel_weight(const mt_axis *axis, vint cell) {
    return v_to_float(cell + 1) * (is_odd(axis) ? 1.0F / (float)axis->from : 0);
}

MT_INLINE vfloat interpolate(vfloat first, vfloat second, vfloat weight) {
    return first + (second - first) * weight;
}

MT_INLINE vfloat interpolate_in_row(const float *texels, vfloat weight) {
    return interpolate(v_load(texels), v_load(texels + 1), weight);
}

/* The two source rows under each row of cells, and the weight of the lower one. */
typedef struct cell_rows {
    const float *upper[SOURCE_ROWS], *lower[SOURCE_ROWS];
    vfloat weights[SOURCE_ROWS];
} cell_rows;

static void find_cell_rows(const mt_filter_job *job, cell_rows *rows) {
    const mt_axis *axis = job->y;
    const int last = 2 * (job->row_count + REACH) - 1;
    for (int k = 0; k < SOURCE_ROWS; k++) {
        const int cell = 2 * job->row - REACH + mt_min(k, last);
        const float *const *source = &job->source[first_texel_of_cell(axis, job->row, cell)];
        rows->upper[k] = source[0];
        rows->lower[k] = source[is_odd(axis)];
        const int wrapped =
            is_odd(axis) ? mt_wrap_index(cell, axis->from - 1, MULTUM_WRAP_REPEAT) : 0;
        rows->weights[k] = second_texel_weight(axis, v_splat_int(wrapped));
    }
}

/* Makes `count` columns of cells that cross no seam, from the texels at `offset` in each row. */
static void resample_run(const mt_axis *axis, const cell_rows *rows, size_t offset, int first_cell,
                         int count, float *cells) {
    for (int x = 0; x < count; x += MT_LANES) {
        const vfloat weight = second_texel_weight(axis, v_lane_numbers() + (first_cell + x));
        const size_t column = offset + (size_t)x;
        vfloat lower = {0};
        MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) {
            const bool shares_a_row = k > 0 && rows->upper[k] == rows->lower[k - 1];
            const vfloat upper =
                shares_a_row ? lower : interpolate_in_row(rows->upper[k] + column, weight);
            lower = interpolate_in_row(rows->lower[k] + column, weight);
            v_store(cells + (size_t)k * CELL_STRIDE + x,
                    interpolate(upper, lower, rows->weights[k]));
        }
    }
}

/* Strips and planes */

typedef struct fit_strip {
    const mt_fit_job *job;
    const cell_rows *cell_rows; /* NULL if neither side is odd */
    fit_scratch *scratch;
    int start, count; /* its outputs in each row of the job */
} fit_strip;

/* Points `rows` at a plane's source texels, or at cells that it makes from them. */
static void find_source_rows(const fit_strip *strip, size_t plane, const float *rows[SOURCE_ROWS]) {
    const mt_filter_job *job = strip->job->rows;
    const size_t offset = plane * job->source_stride;
    if (!strip->cell_rows) {
        MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) {
            rows[k] = job->source[k] + offset + 2 * (size_t)strip->start;
        }
        return;
    }
    MT_UNROLL for (int k = 0; k < SOURCE_ROWS; k++) {
        rows[k] = strip->scratch->cells[k];
    }
    const int first = 2 * (job->column + strip->start) - REACH;
    const int count = 2 * (strip->count + REACH);
    /* Along an even side seams make no difference, so any long period will do. */
    const int period = is_odd(job->x) ? job->x->from - 1 : 4 * MULTUM_MAX_SIDE;
    for (int done = 0; done < count;) {
        const int wrapped = mt_wrap_index(first + done, period, MULTUM_WRAP_REPEAT);
        const int run = mt_min(count - done, period - wrapped);
        const int texel = first_texel_of_cell(job->x, job->column, first + done);
        resample_run(job->x, strip->cell_rows, offset + (size_t)texel, wrapped, run,
                     strip->scratch->cells[0] + done);
        done += run;
    }
}

MT_INLINE void filter_plane(const fit_strip *strip, size_t plane, plane_kind kind,
                            bool long_kernel) {
    const mt_fit_job *job = strip->job;
    const size_t count = (size_t)strip->count;
    const float *rows[SOURCE_ROWS];
    find_source_rows(strip, plane, rows);
    const plane_rules rules = {
        .kind = kind,
        .long_kernel = long_kernel,
        .greatest = plane == 3 ? job->range.opaque : job->range.white,
    };
    apply_vertical_fluxes(job->rows, rows, count, rules, strip->scratch);
    apply_horizontal_fluxes(job, plane * job->sharpened[0].stride + (size_t)strip->start, count,
                            rules, strip->scratch);
}

/* Whether alpha, which has just been filtered, is 0 all over the strip and around it. */
static bool is_clear(const fit_strip *strip) {
    const int width = strip->count + 2 * PADDING;
    vint visible = {0};
    for (int x = 0; x < width; x += MT_LANES) {
        const vint inside = v_lane_numbers() + x < width;
        MT_UNROLL for (int y = 0; y < MT_BATCH_ROWS + 2; y++) {
            visible |= inside & (v_load(&strip->scratch->alpha[y][x]) > 0);
        }
    }
    return !v_any(visible);
}

static void fill_with_black(const fit_strip *strip) {
    const mt_fit_job *job = strip->job;
    const size_t size = (size_t)strip->count * sizeof(float);
    for (int y = 0; y < job->rows->row_count; y++) {
        for (size_t plane = 0; plane < 3; plane++) {
            const size_t offset = plane * job->sharpened[y].stride + (size_t)strip->start;
            memset(job->sharpened[y].data + offset, 0, size);
            memset(job->rows->out[y].data + offset, 0, size);
        }
    }
}

MT_INLINE void filter_strip(const fit_strip *strip, bool long_kernel) {
    const size_t planes = (size_t)strip->job->rows->planes;
    if (planes != 4 || !strip->job->range.premultiplied) {
        for (size_t plane = 0; plane < planes; plane++)
            filter_plane(strip, plane, INDEPENDENT, long_kernel);
        return;
    }
    filter_plane(strip, 3, ALPHA, long_kernel);
    /* A short cut for sprites and cutouts, which are mostly empty. */
    if (strip->job->range.clear_is_black && is_clear(strip)) {
        fill_with_black(strip);
        return;
    }
    for (size_t plane = 0; plane < 3; plane++)
        filter_plane(strip, plane, PREMULTIPLIED_COLOR, long_kernel);
}

static void fit(const mt_fit_job *job) {
    const mt_filter_job *rows = job->rows;
    fit_strip strip = {.job = job, .scratch = (fit_scratch *)rows->scratch.data};
    cell_rows cells;
    if (is_odd(rows->x) || is_odd(rows->y)) {
        find_cell_rows(rows, &cells);
        strip.cell_rows = &cells;
    }
    for (; strip.start < (int)rows->count; strip.start += STRIP_WIDTH) {
        strip.count = mt_min(STRIP_WIDTH, (int)rows->count - strip.start);
        /* Level 1 is most of the work and little of the error, so its kernel is short. */
        if (rows->x->filter->fit.flux_weights[2] != 0)
            filter_strip(&strip, true);
        else
            filter_strip(&strip, false);
    }
}

const struct mt_fit_kernels MT_PER_ISA(mt_fit_kernels) = {.fit = fit};
