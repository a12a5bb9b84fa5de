/* The work on every texel in an iteration of solve.c, apart from drawing: rounding alpha to 8 bits,
 * summing the residuals, and the local and global steps.
 *
 * Each kernel works on a copy of the tile, so that the compiler knows that storing a vector leaves
 * the tile's pointers alone. */
#include "mip/coverage/kernels.h"

#include "mip/coverage/own_sum.h"

/* The local residual and gradient are means under a tent filter that reaches this many texels. */
enum { BLUR_RADIUS = 3, BLUR_TAPS = 2 * BLUR_RADIUS + 1 };

/* The local step is this share of a Newton step. More would keep coverage more locally, but
 * outlines would wiggle and pixels flicker. */
static const float LOCAL_RATE = 0.3F;

/* Added to the local gradient, so that the step stays short where alpha has little effect. */
static const float LOCAL_DAMPING = 0.35F;

/* A steep gradient holds only for a short step. A texel with this one gets half weight in the
 * global step. */
static const float HALF_WEIGHT_GRADIENT = 2.0F;

/* How far each step may move a texel's alpha, at a step size of 1. */
static const float MAX_LOCAL_MOVE = 0.1F;
static const float MAX_GLOBAL_MOVE = 0.08F;

/* Rounding never takes a texel across the cutoff, or too near it. */
static void quantize(const mt_coverage_tile *original) {
    const mt_coverage_tile tile = *original;
    const mt_cutoff cutoff = tile.cutoff;
    for (int y = 1; y <= tile.y.size; y++) {
        MT_EACH_VECTOR(x, &tile) {
            const vfloat alpha = v_load(tile.alpha + y * tile.stride + x);
            const vfloat stored = v_to_float(v_round((alpha + cutoff.value) * 255.0F));
            const vfloat rounded = stored * (1 / 255.0F) - cutoff.value;
            v_store(tile.quantized + y * tile.stride + x,
                    v_select(alpha > 0, v_max(rounded, v_splat(cutoff.least_passing)),
                             v_min(rounded, v_splat(cutoff.most_failing))));
        }
    }
    mt_fill_tile_border(&tile, tile.quantized);
}

MT_INLINE vfloat tent_filter(const float *const taps[BLUR_TAPS], ptrdiff_t index) {
    const float unit = 1.0F / ((BLUR_RADIUS + 1) * (BLUR_RADIUS + 1));
    vfloat sum = v_load(taps[BLUR_RADIUS] + index) * ((BLUR_RADIUS + 1) * unit);
    MT_UNROLL for (int i = 0; i < BLUR_RADIUS; i++) {
        const vfloat pair = v_load(taps[i] + index) + v_load(taps[BLUR_TAPS - 1 - i] + index);
        sum += pair * ((float)(i + 1) * unit);
    }
    return sum;
}

/* Filters a plane in place: down its columns into `scratch`, and along the rows back again. */
MT_INLINE void blur(const mt_coverage_tile *tile, float *plane) {
    const float *taps[BLUR_TAPS];
    for (int y = 1; y <= tile->y.size; y++) {
        MT_UNROLL for (int i = 0; i < BLUR_TAPS; i++) {
            taps[i] = plane + mt_wrap_in_tile(&tile->y, y + i - BLUR_RADIUS) * tile->stride;
        }
        MT_EACH_VECTOR(x, tile) {
            v_store(tile->scratch + y * tile->stride + x, tent_filter(taps, x));
        }
    }
    mt_fill_tile_sides(tile, tile->scratch, BLUR_RADIUS);
    MT_UNROLL for (int i = 0; i < BLUR_TAPS; i++) {
        taps[i] = tile->scratch + i - BLUR_RADIUS;
    }
    for (int y = 1; y <= tile->y.size; y++) {
        MT_EACH_VECTOR(x, tile) {
            v_store(plane + y * tile->stride + x, tent_filter(taps, y * tile->stride + x));
        }
    }
}

/* Reads `residuals` or `gradients` for the texels from `index` on, as one vector for each blend. */
MT_INLINE void load_blends(const float *plane, ptrdiff_t index, vfloat values[MT_MAX_BLENDS]) {
    v_load_records(plane + index * MT_MAX_BLENDS, MT_MAX_BLENDS, values);
}

MT_INLINE vfloat mean_of_blends(const mt_coverage_tile *tile, const vfloat values[MT_MAX_BLENDS]) {
    return (values[0] + values[1] + values[2] + values[3]) * (1 / (float)tile->blend_count);
}

static void measure(const mt_coverage_tile *original, mt_coverage_sums *sums) {
    const mt_coverage_tile tile = *original;
    mt_own_sum residual_sums[MT_MAX_BLENDS] = {0};
    for (int y = 1; y <= tile.y.size; y++) {
        MT_EACH_VECTOR(x, &tile) {
            const ptrdiff_t index = y * tile.stride + x;
            vfloat residuals[MT_MAX_BLENDS], gradients[MT_MAX_BLENDS];
            load_blends(tile.residuals, index, residuals);
            load_blends(tile.gradients, index, gradients);
            v_store(tile.local_residual + index, mean_of_blends(&tile, residuals));
            v_store(tile.local_gradient + index, mean_of_blends(&tile, gradients));
            MT_UNROLL for (int blend = 0; blend < MT_MAX_BLENDS; blend++) {
                mt_add_to_sum(&residual_sums[blend], x, mt_keep_own(&tile, x, y, residuals[blend]));
            }
        }
    }
    for (int blend = 0; blend < MT_MAX_BLENDS; blend++)
        sums->residuals[blend] = mt_sum_total(&residual_sums[blend]);

    blur(&tile, tile.local_residual);
    blur(&tile, tile.local_gradient);
    mt_own_sum squares = {0};
    for (int y = tile.y.own_start; y < tile.y.own_end; y++) {
        MT_EACH_VECTOR(x, &tile) {
            const vfloat residual =
                mt_keep_own(&tile, x, y, v_load(tile.local_residual + y * tile.stride + x));
            mt_add_to_sum(&squares, x, residual * residual);
        }
    }
    sums->squared_local_residual = mt_sum_total(&squares);
}

/* Adds `change` to the alpha from `index` on, within its bounds. Returns the change that it made.
 */
MT_INLINE vfloat move_alpha(const mt_coverage_tile *tile, ptrdiff_t index, vfloat change) {
    const vfloat before = v_load(tile->alpha + index);
    const vfloat after = v_min(v_max(before + change, v_load(tile->lower_bound + index)),
                               v_load(tile->upper_bound + index));
    v_store(tile->alpha + index, after);
    return after - before;
}

/* A damped Newton step on the blurred residual. As it is smooth, it keeps the contrast between
 * neighbouring texels, and so the shapes. */
MT_INLINE vfloat local_change(const mt_coverage_tile *tile, ptrdiff_t index) {
    const vfloat change = v_load(tile->local_residual + index) * LOCAL_RATE /
                          (v_load(tile->local_gradient + index) + LOCAL_DAMPING);
    return v_clamp(change, -MAX_LOCAL_MOVE, MAX_LOCAL_MOVE);
}

/* How freely a texel follows its gradients in the global step: 0 if its bounds fix it, up to 1. */
MT_INLINE vfloat global_weight(const mt_coverage_tile *tile, ptrdiff_t index,
                               const vfloat gradients[MT_MAX_BLENDS]) {
    const vint can_move = v_load(tile->lower_bound + index) < v_load(tile->upper_bound + index);
    return v_keep(can_move,
                  HALF_WEIGHT_GRADIENT / (HALF_WEIGHT_GRADIENT + mean_of_blends(tile, gradients)));
}

/* The same pass over the texels takes the local step and sets up the global step's equations. */
MT_INLINE void local_step_for(const mt_coverage_tile *original, int blend_count, float step_size,
                              mt_coverage_sums *sums) {
    const mt_coverage_tile tile = *original;
    mt_own_sum gained_area[MT_MAX_BLENDS] = {0};
    mt_own_sum matrix[MT_MAX_BLENDS][MT_MAX_BLENDS] = {0};
    for (int y = 1; y <= tile.y.size; y++) {
        MT_EACH_VECTOR(x, &tile) {
            const ptrdiff_t index = y * tile.stride + x;
            const vfloat moved = move_alpha(&tile, index, local_change(&tile, index) * step_size);
            vfloat gradients[MT_MAX_BLENDS];
            load_blends(tile.gradients, index, gradients);
            const vfloat weight = global_weight(&tile, index, gradients);
            v_store(tile.scratch + index, weight);
            MT_UNROLL for (int i = 0; i < blend_count; i++) {
                const vfloat own_gradient = mt_keep_own(&tile, x, y, gradients[i]);
                mt_add_to_sum(&gained_area[i], x, own_gradient * moved);
                MT_UNROLL for (int j = 0; j <= i; j++) {
                    mt_add_to_sum(&matrix[i][j], x, own_gradient * weight * gradients[j]);
                }
            }
        }
    }
    for (int i = 0; i < blend_count; i++) {
        sums->residuals[i] -= mt_sum_total(&gained_area[i]);
        for (int j = 0; j <= i; j++)
            sums->normal_matrix[i][j] = sums->normal_matrix[j][i] = mt_sum_total(&matrix[i][j]);
    }
}

/* A constant count lets the loops over blends be unrolled. */
static void local_step(const mt_coverage_tile *tile, float step_size, mt_coverage_sums *sums) {
    if (tile->blend_count == MT_MAX_BLENDS)
        local_step_for(tile, MT_MAX_BLENDS, step_size, sums);
    else
        local_step_for(tile, 2, step_size, sums);
}

static void global_step(const mt_coverage_tile *original, float step_size,
                        const float multipliers[MT_MAX_BLENDS]) {
    const mt_coverage_tile tile = *original;
    const float limit = MAX_GLOBAL_MOVE * step_size;
    for (int y = 1; y <= tile.y.size; y++) {
        MT_EACH_VECTOR(x, &tile) {
            const ptrdiff_t index = y * tile.stride + x;
            vfloat gradients[MT_MAX_BLENDS];
            load_blends(tile.gradients, index, gradients);
            vfloat change = v_splat(0);
            MT_UNROLL for (int blend = 0; blend < MT_MAX_BLENDS; blend++) {
                change += gradients[blend] * multipliers[blend];
            }
            const vfloat weight = v_load(tile.scratch + index);
            move_alpha(&tile, index, v_clamp(change * weight, -limit, limit));
        }
    }
}

const struct mt_coverage_step_kernels MT_PER_ISA(mt_coverage_step_kernels) = {
    .quantize = quantize,
    .measure = measure,
    .local_step = local_step,
    .global_step = global_step,
};
