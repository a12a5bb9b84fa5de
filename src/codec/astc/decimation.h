/* Decimation by least squares: the grid weights whose infill comes closest to a value per texel.
 *
 * Infill is bilinear, so apart from its rounding it separates into a matrix across the block and
 * one down it (mt_astc_infill_qr). A trial wants the weights of one grid, and applies the two
 * pseudoinverses. A prediction wants only two figures, but for every grid: how much energy the grid
 * keeps, and how far its weights reach. So it transforms the rows once for each grid width, and
 * solves a tridiagonal system down the columns for each grid height. */
#ifndef MT_CODEC_ASTC_DECIMATION_H
#define MT_CODEC_ASTC_DECIMATION_H

#include "base/vector.h"
#include "codec/astc/tables.h"

/* Calls an inline function with a block's side as its constant last argument. */
#define MT_BY_SIDE(side, function, ...)         \
    ((side) == 4    ? function(__VA_ARGS__, 4)  \
     : (side) == 5  ? function(__VA_ARGS__, 5)  \
     : (side) == 6  ? function(__VA_ARGS__, 6)  \
     : (side) == 8  ? function(__VA_ARGS__, 8)  \
     : (side) == 10 ? function(__VA_ARGS__, 10) \
                    : function(__VA_ARGS__, 12))

/* Even and odd terms are summed apart, so that the additions overlap. */
MT_INLINE vfloat mt_dot(const vfloat *values, const float *factors, int count) {
    vfloat sums[2] = {values[0] * factors[0], values[1] * factors[1]};
    MT_UNROLL for (int i = 2; i < count; i++) {
        sums[i % 2] += values[i] * factors[i];
    }
    return sums[0] + sums[1];
}

MT_INLINE void mt_transform_rows_of(const vfloat *from, int row_count,
                                    const float (*matrix)[MT_ASTC_SIDE], int output_length,
                                    vfloat *to, int row_length) {
    for (int y = 0; y < row_count; y++) {
        vfloat row[MT_ASTC_SIDE];
        MT_UNROLL for (int x = 0; x < row_length; x++) {
            row[x] = from[y * row_length + x];
        }
        for (int k = 0; k < output_length; k++)
            to[k * row_count + y] = mt_dot(row, matrix[k], row_length);
    }
}

/* Multiplies each row by a matrix, and stores the results transposed. */
static inline void mt_transform_rows(const vfloat *from, int row_length, int row_count,
                                     const float (*matrix)[MT_ASTC_SIDE], int output_length,
                                     vfloat *to) {
    MT_BY_SIDE(row_length, mt_transform_rows_of, from, row_count, matrix, output_length, to);
}

/* Finds a grid's weights. `scratch` has room for a value per texel. */
static inline void mt_decimate(const mt_astc_tables *tables, const mt_astc_grid *grid,
                               const vfloat *per_texel, vfloat *scratch, vfloat *weights) {
    mt_transform_rows(per_texel, tables->width, tables->height,
                      tables->infill_across[grid->width].pseudoinverse, grid->width, scratch);
    mt_transform_rows(scratch, tables->height, grid->width,
                      tables->infill_down[grid->height].pseudoinverse, grid->height, weights);
}

/* What decimating to one grid would give. */
typedef struct mt_decimation {
    vfloat kept_energy; /* the sum of the squares of the infilled values */
    vfloat low, high;   /* the extreme grid weights */
} mt_decimation;

/* Applies the transpose of the infill to a column. With constant sizes, every test and index here
 * is resolved by the compiler. */
MT_INLINE void mt_scatter_column(const vfloat *column, int side, int weight_count, vfloat *sums) {
    int last_written = 0;
    sums[0] = column[0];
    MT_UNROLL for (int i = 1; i < side; i++) {
        const int position = mt_astc_grid_position(i, side, weight_count);
        const int k = position / 16;
        const int sixteenths = position % 16;
        const vfloat to_next = column[i] * ((float)sixteenths / 16);
        const vfloat to_own = sixteenths ? column[i] - to_next : column[i];
        sums[k] = k > last_written ? to_own : sums[k] + to_own;
        if (sixteenths)
            sums[k + 1] = k + 1 > last_written ? to_next : sums[k + 1] + to_next;
        last_written = (position + 15) / 16;
    }
}

/* One sweep down a column and one back up solve its normal equations. The columns are taken from
 * right to left, which is also the back substitution across the block. */
MT_INLINE mt_decimation mt_solve_columns(const mt_astc_tables *tables, const vfloat *columns,
                                         int grid_width, int grid_height, int block_height) {
    const mt_astc_infill_qr *across = &tables->infill_across[grid_width];
    const mt_astc_infill_qr *down = &tables->infill_down[grid_height];
    mt_decimation result = {0};
    vfloat weights[MT_ASTC_SIDE]; /* of the latest column of the grid */
    MT_UNROLL for (int y = 0; y < grid_height; y++) {
        weights[y] = v_splat(0);
    }
    for (int x = grid_width - 1; x >= 0; x--) {
        vfloat swept[MT_ASTC_SIDE];
        mt_scatter_column(columns + x * block_height, block_height, grid_height, swept);
        MT_UNROLL for (int y = 1; y < grid_height; y++) {
            swept[y] += swept[y - 1] * down->carry[y - 1];
        }
        vfloat solved = {0};
        vfloat energy = {0};
        MT_UNROLL for (int y = grid_height - 1; y >= 0; y--) {
            const bool bottom = y == grid_height - 1;
            const vfloat scaled = swept[y] * down->inverse_diagonal_squared[y];
            energy = bottom ? scaled * swept[y] : energy + scaled * swept[y];
            solved = bottom ? scaled : scaled + solved * down->carry[y];
            weights[y] = solved * across->inverse_diagonal[x] + weights[y] * across->carry[x];
            result.low = v_min(result.low, weights[y]);
            result.high = v_max(result.high, weights[y]);
        }
        result.kept_energy += energy;
    }
    return result;
}

/* Makes the grid's height a constant too. */
MT_INLINE mt_decimation mt_measure_decimation_of(const mt_astc_tables *tables,
                                                 const mt_astc_grid *grid, const vfloat *columns,
                                                 int block_height) {
#define MT_GRID_HEIGHT_CASE(height)                                                      \
    case height:                                                                         \
        if ((height) <= block_height)                                                    \
            return mt_solve_columns(tables, columns, grid->width, height, block_height); \
        break
    switch (grid->height) {
        MT_GRID_HEIGHT_CASE(3);
        MT_GRID_HEIGHT_CASE(4);
        MT_GRID_HEIGHT_CASE(5);
        MT_GRID_HEIGHT_CASE(6);
        MT_GRID_HEIGHT_CASE(7);
        MT_GRID_HEIGHT_CASE(8);
        MT_GRID_HEIGHT_CASE(9);
        MT_GRID_HEIGHT_CASE(10);
        MT_GRID_HEIGHT_CASE(11);
        MT_GRID_HEIGHT_CASE(12);
    }
    return mt_solve_columns(tables, columns, grid->width, 2, block_height);
}

/* The first half of measuring, which all grids of one width share. */
static inline void mt_decimate_rows(const mt_astc_tables *tables, int grid_width,
                                    const vfloat *per_texel, vfloat *columns) {
    mt_transform_rows(per_texel, tables->width, tables->height,
                      tables->infill_across[grid_width].basis, grid_width, columns);
}

/* The second half, on the `columns` that mt_decimate_rows made. */
static inline mt_decimation mt_measure_decimation(const mt_astc_tables *tables,
                                                  const mt_astc_grid *grid, const vfloat *columns) {
    return MT_BY_SIDE(tables->height, mt_measure_decimation_of, tables, grid, columns);
}

#endif
