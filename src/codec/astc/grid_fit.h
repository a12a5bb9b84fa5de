/* What a weight grid makes of a plane, by least squares. */
#ifndef MT_CODEC_ASTC_GRID_FIT_H
#define MT_CODEC_ASTC_GRID_FIT_H

#include "base/vector.h"
#include "codec/astc/tables.h"

/* The sum over `count` values, each times its factor. Two sums run at once. */
MT_INLINE vfloat mt_dot(const vfloat *values, const float *factors, int count) {
    vfloat even = values[0] * factors[0], odd = values[1] * factors[1];
    MT_UNROLL for (int i = 2; i < count; i++) * (i % 2 ? &odd : &even) += values[i] * factors[i];
    return even + odd;
}

/* Calls an inline function with a block's side as its constant last argument. */
#define MT_BY_SIDE(side, function, ...)         \
    ((side) == 4    ? function(__VA_ARGS__, 4)  \
     : (side) == 5  ? function(__VA_ARGS__, 5)  \
     : (side) == 6  ? function(__VA_ARGS__, 6)  \
     : (side) == 8  ? function(__VA_ARGS__, 8)  \
     : (side) == 10 ? function(__VA_ARGS__, 10) \
                    : function(__VA_ARGS__, 12))

MT_INLINE void mt_turn_rows_of(const vfloat *from, int rows, const float (*matrix)[MT_ASTC_SIDE],
                               int count, vfloat *to, int side) {
    for (int y = 0; y < rows; y++) {
        vfloat row[MT_ASTC_SIDE];
        MT_UNROLL for (int x = 0; x < side; x++) row[x] = from[y * side + x];
        for (int k = 0; k < count; k++)
            to[k * rows + y] = mt_dot(row, matrix[k], side);
    }
}

/* Multiplies each row by a matrix, and transposes: twice over, that transforms a block. */
static inline void mt_turn_rows(const vfloat *from, int side, int rows,
                                const float (*matrix)[MT_ASTC_SIDE], int count, vfloat *to) {
    MT_BY_SIDE(side, mt_turn_rows_of, from, rows, matrix, count, to);
}

typedef struct mt_grid_fit {
    vfloat kept;      /* of the plane's energy */
    vfloat low, high; /* of the weights */
} mt_grid_fit;

/* Each weight's share of a column of texels. A texel lies between two weights, which the compiler
 * knows. */
MT_INLINE void mt_share_column(const vfloat *column, int side, int count, vfloat *shares) {
    int reached = 0;
    shares[0] = column[0];
    MT_UNROLL for (int i = 1; i < side; i++) {
        const int at = mt_astc_grid_position(i, side, count), k = at / 16;
        const vfloat upper = column[i] * ((float)(at % 16) / 16),
                     lower = at % 16 ? column[i] - upper : column[i];
        shares[k] = k > reached ? lower : shares[k] + lower;
        if (at % 16)
            shares[k + 1] = k + 1 > reached ? upper : shares[k + 1] + upper;
        reached = (at + 15) / 16;
    }
}

/* The normal equations down a column are tridiagonal, so one sweep each way solves them. */
MT_INLINE mt_grid_fit mt_fit_columns(const mt_astc_tables *tables, const vfloat *columns, int width,
                                     int height, int side) {
    const mt_astc_span *across = &tables->spans[0][width], *down = &tables->spans[1][height];
    vfloat right[MT_ASTC_SIDE];
    mt_grid_fit fit = {0};
    MT_UNROLL for (int y = 0; y < height; y++) right[y] = v_splat(0);
    for (int x = width - 1; x >= 0; x--) {
        vfloat swept[MT_ASTC_SIDE], weight = {0}, kept = {0};
        mt_share_column(columns + x * side, side, height, swept);
        MT_UNROLL for (int y = 1; y < height; y++) swept[y] += swept[y - 1] * down->next[y - 1];
        MT_UNROLL for (int y = height - 1; y >= 0; y--) {
            const vfloat own = swept[y] * down->own_squared[y];
            kept = y + 1 < height ? kept + own * swept[y] : own * swept[y];
            weight = y + 1 < height ? own + weight * down->next[y] : own;
            right[y] = weight * across->own[x] + right[y] * across->next[x];
            fit.low = v_min(fit.low, right[y]), fit.high = v_max(fit.high, right[y]);
        }
        fit.kept += kept;
    }
    return fit;
}

MT_INLINE mt_grid_fit mt_fit_grid_of(const mt_astc_tables *tables, const mt_astc_grid *grid,
                                     const vfloat *columns, int side) {
#define MT_FIT_CASE(count)                                                    \
    case count:                                                               \
        if ((count) <= side)                                                  \
            return mt_fit_columns(tables, columns, grid->width, count, side); \
        break
    switch (grid->height) {
        MT_FIT_CASE(3);
        MT_FIT_CASE(4);
        MT_FIT_CASE(5);
        MT_FIT_CASE(6);
        MT_FIT_CASE(7);
        MT_FIT_CASE(8);
        MT_FIT_CASE(9);
        MT_FIT_CASE(10);
        MT_FIT_CASE(11);
        MT_FIT_CASE(12);
    }
    return mt_fit_columns(tables, columns, grid->width, 2, side);
}

/* `columns` is the plane after mt_turn_rows has taken it to the basis of the grid's width. */
static inline mt_grid_fit mt_fit_grid(const mt_astc_tables *tables, const mt_astc_grid *grid,
                                      const vfloat *columns) {
    return MT_BY_SIDE(tables->height, mt_fit_grid_of, tables, grid, columns);
}

#endif
