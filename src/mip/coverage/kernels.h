/* The solver's vector code, as one table of functions for each file. tile.h defines the terms, and
 * a name in backquotes is a field of the tile or of the sums. */
#ifndef MT_MIP_COVERAGE_KERNELS_H
#define MT_MIP_COVERAGE_KERNELS_H

#include "base/cpu.h"
#include "mip/coverage/tile.h"

/* A tile's rows are too short for the processor to prefetch by itself. */
enum { MT_COVERAGE_PREFETCH_ROWS = 6 };

/* Steps `column` across a row of the tile and its border, one vector at a time. */
#define MT_EACH_VECTOR(column, tile) \
    for (int(column) = 0; (column) < (tile)->x.size + 2; (column) += MT_LANES)

struct mt_coverage_load_kernels {
    /* Reads `count` texels from x, y on as 0..1, less `offset`. Writes at least a whole vector. */
    void (*load)(mt_channel from, int x, int y, int count, float offset, float *to);
};
MT_DECLARE_KERNELS(mt_coverage_load_kernels);

struct mt_coverage_guess_kernels {
    /* Sets `alpha` and its bounds from `target`. */
    void (*guess)(const mt_coverage_tile *tile);
};
MT_DECLARE_KERNELS(mt_coverage_guess_kernels);

struct mt_coverage_draw_kernels {
    /* Sets `target` to the share of each texel that passes in `finer`. */
    void (*draw_target)(mt_coverage_tile *tile);
    /* Sets `cells` from `target`, whose border must be filled. */
    void (*list_cells)(mt_coverage_tile *tile);
    /* Sets `residuals` and `gradients` from `quantized`, for each blend. */
    void (*draw)(const mt_coverage_tile *tile);
};
MT_DECLARE_KERNELS(mt_coverage_draw_kernels);

/* Sums over a tile's own texels. Areas are in texels. */
typedef struct mt_coverage_sums {
    float residuals[MT_MAX_BLENDS]; /* the area that each blend is short of */
    float squared_local_residual;
    /* [i][j] is the area that blend i gains from a unit step along the gradient of blend j. */
    float normal_matrix[MT_MAX_BLENDS][MT_MAX_BLENDS];
} mt_coverage_sums;

/* An iteration calls these in this order, with `draw` after `quantize`. */
struct mt_coverage_step_kernels {
    /* Sets `quantized` from `alpha`. */
    void (*quantize)(const mt_coverage_tile *tile);
    /* Sets `local_residual`, `local_gradient`, and all sums but `normal_matrix`. */
    void (*measure)(const mt_coverage_tile *tile, mt_coverage_sums *sums);
    /* Moves `alpha` so as to shrink the local residual. Takes the area that this should gain off
     * the sums' `residuals`, sets `normal_matrix`, and leaves weights in `scratch` for the global
     * step. */
    void (*local_step)(const mt_coverage_tile *tile, float step_size, mt_coverage_sums *sums);
    /* Moves `alpha` along each blend's gradient by that blend's multiplier. `step_size` scales only
     * the limit on a texel's move. */
    void (*global_step)(const mt_coverage_tile *tile, float step_size,
                        const float multipliers[MT_MAX_BLENDS]);
};
MT_DECLARE_KERNELS(mt_coverage_step_kernels);

#endif
