/* The solver's model of the GPU: how much of each texel passes the alpha test in each blend, and
 * how that area changes with each texel's alpha. No other file knows how a lookup is filtered.
 *
 * Counting samples would miss thin wires and give no derivative, so areas are integrated instead:
 *  1. Each cell is cut into 4x4 patches, along the lines where either level's bilinear surface has
 *     a crease (plan_cuts).
 *  2. Both levels are interpolated at the 5x5 corners of the patches (sample_finer_level and
 *     sample_this_level). Each value is one isotropic lookup, which reads the cell's own 2x2 texels
 *     and 4x4 of the finer level. A wider footprint, such as an anisotropic one, would read
 *     past the tile's border of 1, and would have derivatives by more than four texels in step 4.
 *  3. A blend is a weighted sum of those two grids (blended_alpha). On one patch it is nearly a
 *     plane, so the share above 0 and its derivative have a closed form (draw_patch).
 *  4. Each quarter of the cell lies in one texel, and adds to that texel's residual. The patches'
 *     derivatives go to the four texels by their bilinear weights, as the chain rule has it.
 *
 * Only cells near an outline are drawn, one in each lane of a vector. The others are taken to match
 * their target. */
#include "mip/coverage/kernels.h"

#include "base/vector.h"

#include <string.h>

/* Patches, and the cuts that bound them, along one side of a cell. */
enum { PATCHES = 4, CUTS = PATCHES + 1 };

/* Only the sign of a blend matters, so the blend that is a fraction f of the way to this level is
 * drawn as this level plus (1 - f) / f times the finer one. These are that weight for every blend
 * but the last, which is this level alone. */
static const float FINER_WEIGHTS_OF_4_BLENDS[] = {4, 1, 0.25F}; /* f = 0.2, 0.5 and 0.8 */
static const float FINER_WEIGHT_OF_2_BLENDS = 1;                /* f = 0.5 */

/* The length of a plane's gradient is within 7% of this mix of its rises along the two diagonals of
 * a unit square, which saves a square root. */
static const float STEEPER_DIAGONAL = 0.69F;
static const float FLATTER_DIAGONAL = 0.31F;

/* A patch that is flat to within about an 8-bit step has no useful derivative beyond this. */
static const float MAX_DERIVATIVE = 200.0F;

static void list_cells(mt_coverage_tile *tile) {
    mt_coverage_cell *next = tile->cells;
    for (int y = 0; y <= tile->y.size; y++) {
        MT_EACH_VECTOR(x, tile) {
            const float *top = tile->target + y * tile->stride + x;
            const float *bottom = top + tile->stride;
            const vfloat sum = v_load(top) + v_load(top + 1) + v_load(bottom) + v_load(bottom + 1);
            const vint listed = (sum > 0) & (sum < 4) & (v_lane_numbers() + x <= tile->x.size);
            for (unsigned lanes = v_mask_bits(listed); lanes; lanes &= lanes - 1)
                *next++ = (mt_coverage_cell){(uint16_t)(x + __builtin_ctz(lanes)), (uint16_t)y};
        }
    }
    tile->cell_count = (int)(next - tile->cells);
    /* The spare lanes of the last vector draw cell 0, 0, and their results are dropped. */
    memset(next, 0, MT_LANES * sizeof *next);
}

/* Moving values between planes and lanes */

/* A value for each of the four texels at a cell's corners, by row and column. */
typedef struct cell_corners {
    vfloat at[2][2];
} cell_corners;

/* Sets values[i] to plane[index + i] in each lane. */
MT_INLINE void gather_four(const float *plane, vint index, vfloat values[4]) {
    const uint64_t start = (uintptr_t)plane;
    const vaddress starts =
        v_make_addresses(v_splat_int((int32_t)start), v_splat_int((int32_t)(start >> 32)));
    const vaddress addresses = v_offset_addresses(starts, index, sizeof *plane);
    vfloat quarters[4];
    MT_UNROLL for (int i = 0; i < 4; i++) {
        quarters[i] = v_load_quarters(&addresses, NULL, i, 0);
    }
    v_transpose_quarters(quarters, values);
}

MT_INLINE cell_corners gather_corners(const mt_coverage_tile *tile, const float *plane,
                                      vint index) {
    vfloat top[4], bottom[4];
    gather_four(plane, index, top);
    gather_four(plane + tile->stride, index, bottom);
    return (cell_corners){{{top[0], top[1]}, {bottom[0], bottom[1]}}};
}

/* Adds the first `count` lanes to `residuals` or `gradients`. Neighbouring cells share texels, so
 * it takes one cell at a time, with all four blends of a texel in one addition. */
static void add_to_corners(const mt_coverage_tile *tile, const cell_corners blends[MT_MAX_BLENDS],
                           const vint *index, int count, float *plane) {
    const ptrdiff_t stride = tile->stride;
    vfloat quarters[4][MT_MAX_BLENDS];
    MT_UNROLL for (int corner = 0; corner < 4; corner++) {
        vfloat values[MT_MAX_BLENDS];
        MT_UNROLL for (int blend = 0; blend < MT_MAX_BLENDS; blend++) {
            values[blend] = blends[blend].at[corner / 2][corner % 2];
        }
        v_transpose_quarters(values, quarters[corner]);
    }
    MT_UNROLL for (int lane = 0; lane < MT_LANES; lane++) {
        if (lane == count)
            break;
        float *top_left = plane + (ptrdiff_t)(*index)[lane] * MT_MAX_BLENDS;
        MT_UNROLL for (int corner = 0; corner < 4; corner++) {
            float *texel = top_left + (corner / 2 * stride + corner % 2) * MT_MAX_BLENDS;
            vquad sum, addend;
            memcpy(&sum, texel, sizeof sum);
            memcpy(&addend, (const vquad *)&quarters[corner][lane % 4] + lane / 4, sizeof addend);
            sum += addend;
            memcpy(texel, &sum, sizeof sum);
        }
    }
}

/* Step 1: cutting a cell into patches */

/* Along one axis, cuts 0 and 4 are the cell's ends and cut 2 is its middle, where two texels meet.
 * Cuts 1 and 3 are the centres of the second and third of the four finer texels that the cell
 * reads. They are at 1/4 and 3/4 if the finer side is even, and shift along the level if not. */
typedef struct axis_cuts {
    vint first_finer;          /* the coordinate of the first of those four finer texels */
    vfloat finer_fractions[3]; /* how far cut 2i is from finer texel i to finer texel i + 1 */
    vfloat positions[CUTS];    /* from 0 to 1 across the cell */
    vfloat widths[PATCHES];    /* scaled to a mean of 1 */
} axis_cuts;

/* `even` says that neither axis has a stretch. It is a constant, so that most of this folds away.
 */
MT_INLINE void plan_cuts(const mt_coverage_axis *axis, vint cell, bool even, axis_cuts *cuts) {
    const float stretch = even ? 0 : axis->stretch;
    const float finer_texel_width = 1 / (2 + stretch);
    const vfloat half = v_splat(0.5F);
    /* How far the cell's start is past the centre of finer texel 2 * cell, in finer texels. */
    const vfloat offset = even ? half : half + (v_to_float(cell + axis->start) - half) * stretch;
    const vint skips_a_texel = offset >= 1; /* -1 where true */
    const vfloat fraction = offset - v_keep(skips_a_texel, v_splat(1));
    cuts->first_finer = cell * 2 - skips_a_texel;
    MT_UNROLL for (int i = 0; i < 3; i++) {
        cuts->finer_fractions[i] =
            even ? half : v_min(fraction + stretch * 0.5F * (float)i, v_splat(1));
        cuts->positions[2 * i] = half * (float)i;
    }
    cuts->positions[1] = even ? v_splat(0.25F) : (1.0F - fraction) * finer_texel_width;
    cuts->positions[3] = even ? v_splat(0.75F) : v_max((2.0F - fraction) * finer_texel_width, half);
    MT_UNROLL for (int i = 0; i < PATCHES; i++) {
        cuts->widths[i] = (cuts->positions[i + 1] - cuts->positions[i]) * (float)PATCHES;
    }
}

/* Step 2: bilinear lookups where the cuts cross */

/* One cell in each lane, with all that its blends share. */
typedef struct cell_samples {
    axis_cuts x, y;
    cell_corners target;
    vfloat finer_level[CUTS][CUTS]; /* signed alpha, by row and column */
    vfloat this_level[CUTS][CUTS];
} cell_samples;

MT_INLINE vfloat interpolate_finer(const axis_cuts *cuts, const vfloat texels[4], int cut) {
    const vfloat before = texels[cut / 2];
    const vfloat after = texels[cut / 2 + 1];
    return cut % 2 ? after : before + (after - before) * cuts->finer_fractions[cut / 2];
}

MT_INLINE void sample_finer_level(const mt_coverage_tile *tile, cell_samples *cell) {
    const vint index = cell->y.first_finer * (int)(2 * tile->stride) + cell->x.first_finer;
    vfloat columns[CUTS][4];
    MT_UNROLL for (int row = 0; row < 4; row++) {
        vfloat texels[4];
        gather_four(tile->finer + 2 * tile->stride * row, index, texels);
        MT_UNROLL for (int column = 0; column < CUTS; column++) {
            columns[column][row] = interpolate_finer(&cell->x, texels, column);
        }
    }
    MT_UNROLL for (int column = 0; column < CUTS; column++) {
        MT_UNROLL for (int row = 0; row < CUTS; row++) {
            cell->finer_level[row][column] = interpolate_finer(&cell->y, columns[column], row);
        }
    }
}

MT_INLINE vfloat interpolate(const axis_cuts *cuts, vfloat first, vfloat last, int cut) {
    if (cut == 0)
        return first;
    if (cut == CUTS - 1)
        return last;
    return first + (last - first) * cuts->positions[cut];
}

MT_INLINE void sample_this_level(cell_corners alpha, cell_samples *cell) {
    MT_UNROLL for (int row = 0; row < CUTS; row++) {
        const vfloat left = interpolate(&cell->y, alpha.at[0][0], alpha.at[1][0], row);
        const vfloat right = interpolate(&cell->y, alpha.at[0][1], alpha.at[1][1], row);
        MT_UNROLL for (int column = 0; column < CUTS; column++) {
            cell->this_level[row][column] = interpolate(&cell->x, left, right, column);
        }
    }
}

/* Steps 3 and 4: areas and their derivatives */

typedef enum blend_kind { FINER_LEVEL_ALONE, BOTH_LEVELS, THIS_LEVEL_ALONE } blend_kind;

/* The value that the alpha test compares with 0, where two cuts cross. */
MT_INLINE vfloat blended_alpha(const cell_samples *cell, blend_kind kind, float finer_weight,
                               int row, int column) {
    if (kind == FINER_LEVEL_ALONE)
        return cell->finer_level[row][column];
    if (kind == THIS_LEVEL_ALONE)
        return cell->this_level[row][column];
    return cell->this_level[row][column] + cell->finer_level[row][column] * finer_weight;
}

/* Returns the share of a patch that passes, less 1/2, from the alpha at its two `top` and two
 * `bottom` corners. Alpha over the patch is taken to be uniformly distributed, with the mean and
 * variance of a plane, so the result is its mean over the length of its gradient, clamped.
 * `derivative` gets the result's derivative by one corner's alpha, with that length held fixed. */
MT_INLINE vfloat draw_patch(const vfloat top[2], const vfloat bottom[2], vfloat *derivative) {
    const vfloat sum = (top[0] + top[1]) + (bottom[0] + bottom[1]);
    const vfloat diagonal = v_abs(top[0] - bottom[1]);
    const vfloat other_diagonal = v_abs(top[1] - bottom[0]);
    const vfloat steeper = v_max(diagonal, other_diagonal);
    const vfloat flatter = v_min(diagonal, other_diagonal);
    const vfloat share_per_sum =
        (0.25F / STEEPER_DIAGONAL) /
        (steeper + flatter * (FLATTER_DIAGONAL / STEEPER_DIAGONAL) + 0x1p-30F);
    const vfloat share = sum * share_per_sum;
    const vfloat clamped = v_clamp(share, -0.5F, 0.5F);
    *derivative = v_keep(share == clamped, v_min(share_per_sum, v_splat(MAX_DERIVATIVE / 4)));
    return clamped;
}

/* Adds the derivatives of one row of patches to the gradients of the cell's four texels, by the
 * bilinear weights at the patches' centres. Row 0 starts the sums. */
MT_INLINE void add_derivatives(const vfloat derivatives[PATCHES], int row, cell_corners *sums) {
    const vfloat total = derivatives[0] + derivatives[1] + derivatives[2] + derivatives[3];
    const vfloat moment =
        (derivatives[3] - derivatives[0]) * 0.75F + (derivatives[2] - derivatives[1]) * 0.25F;
    const float bottom_weight = ((float)row + 0.5F) / PATCHES;
    /* A patch's area, times 4 for its corners, and halved because `side` is twice a weighted sum.
     */
    const float scale = 2.0F / (PATCHES * PATCHES);
    MT_UNROLL for (int x = 0; x < 2; x++) {
        const vfloat side = x ? total + moment : total - moment;
        MT_UNROLL for (int y = 0; y < 2; y++) {
            const vfloat term = side * ((y ? bottom_weight : 1 - bottom_weight) * scale);
            sums->at[y][x] = row ? sums->at[y][x] + term : term;
        }
    }
}

/* Gives each of the cell's texels the residual of its quarter of the cell, and the cell's part of
 * its gradient. The finer level alone has no gradient. */
MT_INLINE void draw_blend(const cell_samples *cell, blend_kind kind, float finer_weight,
                          cell_corners *residuals, cell_corners *gradients) {
    vfloat alpha[2][CUTS]; /* along the latest two cuts, by the parity of the cut */
    cell_corners areas = {0};
    cell_corners gradient_sums = {0};
    MT_UNROLL for (int cut = 0; cut < CUTS; cut++) {
        MT_UNROLL for (int column = 0; column < CUTS; column++) {
            alpha[cut % 2][column] = blended_alpha(cell, kind, finer_weight, cut, column);
        }
        if (cut == 0)
            continue;
        const int row = cut - 1;
        vfloat derivatives[PATCHES];
        MT_UNROLL for (int column = 0; column < PATCHES; column++) {
            const vfloat size = cell->x.widths[column] * cell->y.widths[row];
            const vfloat share =
                draw_patch(&alpha[row % 2][column], &alpha[cut % 2][column], &derivatives[column]);
            vfloat *quarter = &areas.at[row / 2][column / 2];
            const bool starts_quarter = row % 2 == 0 && column % 2 == 0;
            *quarter = starts_quarter ? share * size : *quarter + share * size;
            derivatives[column] *= size;
        }
        add_derivatives(derivatives, row, &gradient_sums);
    }
    MT_UNROLL for (int y = 0; y < 2; y++) {
        MT_UNROLL for (int x = 0; x < 2; x++) {
            residuals->at[y][x] = (cell->target.at[y][x] - 0.5F) * 0.25F -
                                  areas.at[y][x] * (1.0F / (PATCHES * PATCHES));
        }
    }
    if (kind != FINER_LEVEL_ALONE)
        *gradients = gradient_sums;
}

/* With a `blend_count` of 0, draws the finer level alone into the first blend's residuals. */
MT_INLINE void draw_cells(const mt_coverage_tile *tile, int blend_count, bool even) {
    cell_corners residuals[MT_MAX_BLENDS] = {0};
    cell_corners gradients[MT_MAX_BLENDS] = {0};
    for (int first = 0; first < tile->cell_count; first += MT_LANES) {
        const int count = tile->cell_count - first;
        const vint packed = (vint)v_load(tile->cells + first);
        const vint x = packed & 0xFFFF;
        const vint y = packed >> 16;
        const vint index = y * (int)tile->stride + x;
        cell_samples cell;
        plan_cuts(&tile->x, x, even, &cell.x);
        plan_cuts(&tile->y, y, even, &cell.y);
        cell.target = gather_corners(tile, tile->target, index);
        sample_finer_level(tile, &cell);
        if (blend_count) {
            sample_this_level(gather_corners(tile, tile->quantized, index), &cell);
            const int last = blend_count - 1;
            for (int blend = 0; blend < last; blend++) {
                const float finer_weight =
                    blend_count == 2 ? FINER_WEIGHT_OF_2_BLENDS : FINER_WEIGHTS_OF_4_BLENDS[blend];
                draw_blend(&cell, BOTH_LEVELS, finer_weight, &residuals[blend], &gradients[blend]);
            }
            draw_blend(&cell, THIS_LEVEL_ALONE, 0, &residuals[last], &gradients[last]);
            add_to_corners(tile, gradients, &index, count, tile->gradients);
        } else {
            draw_blend(&cell, FINER_LEVEL_ALONE, 0, &residuals[0], NULL);
        }
        add_to_corners(tile, residuals, &index, count, tile->residuals);
    }
}

static bool finer_sides_are_even(const mt_coverage_tile *tile) {
    return tile->x.stretch == 0 && tile->y.stretch == 0;
}

static void clear_and_draw(const mt_coverage_tile *tile, int blend_count) {
    const size_t size = (size_t)((tile->y.size + 2) * tile->stride) * MT_MAX_BLENDS * sizeof(float);
    memset(tile->residuals, 0, size);
    if (blend_count)
        memset(tile->gradients, 0, size);
    if (finer_sides_are_even(tile))
        draw_cells(tile, blend_count, true);
    else
        draw_cells(tile, blend_count, false);
}

static void draw(const mt_coverage_tile *tile) {
    clear_and_draw(tile, tile->blend_count);
}

/* Measuring the target */

/* Sets each target to 0 or 1 where all the finer texels under it fail or pass, and else to 1/2.
 * There are `span` x `span` of those: 2x2, or 3x3 after an odd side. */
MT_INLINE void estimate_target(const mt_coverage_tile *original, int span) {
    /* With a copy, the compiler knows that storing a vector leaves the tile's pointers alone. */
    const mt_coverage_tile tile = *original;
    const ptrdiff_t finer_stride = 2 * tile.stride;
    for (int y = 0; y <= tile.y.size + 1; y++) {
        MT_EACH_VECTOR(x, &tile) {
            const float *finer = tile.finer + 2 * y * finer_stride + 2 * x;
            vfloat least = v_splat(1);
            vfloat greatest = v_splat(-1);
            MT_UNROLL for (int column = 0; column < span - 1; column++) {
                MT_UNROLL for (int row = 0; row < span; row++) {
                    vfloat pair[2];
                    v_load_records(finer + row * finer_stride + column, 2, pair);
                    least = v_min(least, v_min(pair[0], pair[1]));
                    greatest = v_max(greatest, v_max(pair[0], pair[1]));
                }
            }
            v_store(tile.target + y * tile.stride + x,
                    v_keep(least > 0, v_splat(0.5F)) + v_keep(greatest > 0, v_splat(0.5F)));
        }
    }
}

/* The estimate finds the cells near an outline. Drawing the finer level there gives residuals
 * against the estimate, and taking those off leaves the area that passes. */
static void draw_target(mt_coverage_tile *tile) {
    if (finer_sides_are_even(tile))
        estimate_target(tile, 2);
    else
        estimate_target(tile, 3);
    list_cells(tile);
    if (!tile->cell_count)
        return;
    clear_and_draw(tile, 0);
    for (int y = 1; y <= tile->y.size; y++) {
        MT_EACH_VECTOR(x, tile) {
            const ptrdiff_t index = y * tile->stride + x;
            vfloat residuals[MT_MAX_BLENDS];
            v_load_records(tile->residuals + index * MT_MAX_BLENDS, MT_MAX_BLENDS, residuals);
            const vfloat target = v_clamp(v_load(tile->target + index) - residuals[0], 0, 1);
            /* Uneven patches leave a rounding error, and empty and solid must be exact. */
            v_store(tile->target + index, v_to_float(v_round(target * 0x1p16F)) * 0x1p-16F);
        }
    }
}

const struct mt_coverage_draw_kernels MT_PER_ISA(mt_coverage_draw_kernels) = {
    .draw_target = draw_target,
    .list_cells = list_cells,
    .draw = draw,
};
