#ifndef MT_MIP_COVERAGE_KERNELS_H
#define MT_MIP_COVERAGE_KERNELS_H

#include "base/cpu.h"
#include "mip/coverage/tile.h"

/* A tile's rows are too short for the processor to prefetch by itself. */
enum { MT_COVERAGE_ROWS_AHEAD = 6 };

/* Visits the vectors of a tile's row, margins too. */
#define MT_EACH_VECTOR(place, tile) \
    for (int(place) = 0; (place) < (tile)->x.size + 2; (place) += MT_LANES)

struct mt_coverage_draw_kernels {
    /* Reads `count` values as 0..1, less `offset`. Writes at least a whole vector. */
    void (*load)(mt_channel from, int x, int y, int count, float offset, float *to);
    /* Sets the target to what the finer level draws. */
    void (*draw_target)(mt_coverage_tile *tile);
    /* From the target and its margins. */
    void (*list_cells)(mt_coverage_tile *tile);
    /* Sets the lacks and slopes of the rounded heights. */
    void (*draw)(const mt_coverage_tile *tile);
};
MT_DECLARE_KERNELS(mt_coverage_draw_kernels);

/* Sums over a tile's own texels. */
typedef struct mt_coverage_sums {
    float lacks[MT_COVERAGE_BLENDS];
    float squared_error;
    /* The area that blend i gains from a unit step along the slopes of blend j. */
    float response[MT_COVERAGE_BLENDS][MT_COVERAGE_BLENDS];
} mt_coverage_sums;

/* `pace` scales a step. */
struct mt_coverage_step_kernels {
    /* Sets the heights and their bounds from the target. */
    void (*guess)(const mt_coverage_tile *tile);
    void (*round)(const mt_coverage_tile *tile);
    /* After a drawing: sets the error, the gain, and all sums but `response`. */
    void (*measure)(const mt_coverage_tile *tile, mt_coverage_sums *sums);
    /* Shifts each neighbourhood by its error. Updates `lacks`, and sets `response`. */
    void (*step_locally)(const mt_coverage_tile *tile, float pace, mt_coverage_sums *sums);
    /* Must follow step_locally. */
    void (*step_along_slopes)(const mt_coverage_tile *tile, float pace,
                              const float amounts[MT_COVERAGE_BLENDS]);
};
MT_DECLARE_KERNELS(mt_coverage_step_kernels);

#endif
