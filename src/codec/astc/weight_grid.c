#include "codec/astc/weight_grid.h"

#include <math.h>
#include <string.h>

/* The specification's bilinear factors, which are whole sixteenths. */
static void list_texel_taps(int block_width, int block_height, mt_astc_grid *grid) {
    const float texel_count = (float)(block_width * block_height);
    int positions_x[MT_ASTC_SIDE];
    for (int x = 0; x < block_width; x++)
        positions_x[x] = mt_astc_grid_position(x, block_width, grid->width);
    grid->noise_gain = 0;
    for (int y = 0; y < block_height; y++) {
        const int position_y = mt_astc_grid_position(y, block_height, grid->height);
        for (int x = 0; x < block_width; x++) {
            const int top_left = position_y / 16 * grid->width + positions_x[x] / 16;
            const int right = positions_x[x] % 16;
            const int down = position_y % 16;
            const int both = (right * down + 8) >> 4;
            const int sixteenths[4] = {16 - right - down + both, right - both, down - both, both};
            for (int k = 0; k < 4; k++) {
                const float factor = (float)sixteenths[k] / 16;
                /* A tap that adds nothing may lie outside the grid. */
                const int index = sixteenths[k] ? top_left + k / 2 * grid->width + k % 2 : 0;
                grid->texel_taps[y * block_width + x][k] = (mt_astc_tap){
                    .index = index, .factor = factor, .factor_squared = factor * factor};
                grid->noise_gain += factor * factor / texel_count;
            }
        }
    }
}

/* A counting sort of the texels' taps by weight. */
static void list_weight_taps(int texel_count, mt_astc_grid *grid) {
    uint16_t next[MT_ASTC_MAX_WEIGHTS + 1] = {0};
    for (int texel = 0; texel < texel_count; texel++)
        for (int k = 0; k < 4; k++)
            next[grid->texel_taps[texel][k].index + 1] += grid->texel_taps[texel][k].factor > 0;
    for (int j = 0; j < grid->weight_count; j++)
        next[j + 1] += next[j];
    memcpy(grid->weight_tap_starts, next, sizeof next);
    for (int texel = 0; texel < texel_count; texel++) {
        for (int k = 0; k < 4; k++) {
            mt_astc_tap tap = grid->texel_taps[texel][k];
            const int weight = tap.index;
            tap.index = texel;
            if (tap.factor > 0)
                grid->weight_taps[next[weight]++] = tap;
        }
    }
}

void mt_astc_make_grid(int block_width, int block_height, int width, int height,
                       mt_astc_grid *grid) {
    grid->width = width;
    grid->height = height;
    grid->weight_count = width * height;
    list_texel_taps(block_width, block_height, grid);
    list_weight_taps(block_width * block_height, grid);
    /* Four passes, each over every second weight of every second row. */
    int count = 0;
    for (int pass = 0; pass < 4; pass++)
        for (int y = pass / 2; y < height; y += 2)
            for (int x = pass % 2; x < width; x += 2)
                grid->update_order[count++] = (uint8_t)(y * width + x);
}

void mt_astc_factor_infill(int side, int weight_count, mt_astc_infill_qr *factors) {
    /* The columns of A become those of Q, and then the rows of the pseudoinverse. */
    double columns[MT_ASTC_SIDE + 1][MT_ASTC_SIDE] = {{0}};
    double upper[MT_ASTC_SIDE][MT_ASTC_SIDE] = {{0}}; /* R */
    for (int i = 0; i < side; i++) {
        const int position = mt_astc_grid_position(i, side, weight_count);
        const double fraction = position % 16 / 16.0;
        columns[position / 16][i] = 1 - fraction;
        columns[position / 16 + 1][i] = fraction;
    }
    /* Modified Gram-Schmidt. */
    for (int k = 0; k < weight_count; k++) {
        for (int j = 0; j < k; j++) {
            for (int i = 0; i < side; i++)
                upper[j][k] += columns[j][i] * columns[k][i];
            for (int i = 0; i < side; i++)
                columns[k][i] -= upper[j][k] * columns[j][i];
        }
        for (int i = 0; i < side; i++)
            upper[k][k] += columns[k][i] * columns[k][i];
        upper[k][k] = sqrt(upper[k][k]);
        for (int i = 0; i < side; i++) {
            columns[k][i] /= upper[k][k];
            factors->basis[k][i] = (float)columns[k][i];
        }
    }
    /* Back substitution. */
    for (int k = weight_count - 1; k >= 0; k--) {
        const double diagonal = upper[k][k];
        factors->inverse_diagonal[k] = (float)(1 / diagonal);
        factors->inverse_diagonal_squared[k] = (float)(1 / (diagonal * diagonal));
        factors->carry[k] = k + 1 < weight_count ? (float)(-upper[k][k + 1] / diagonal) : 0;
        for (int i = 0; i < side; i++) {
            for (int j = k + 1; j < weight_count; j++)
                columns[k][i] -= upper[k][j] * columns[j][i];
            columns[k][i] /= diagonal;
            factors->pseudoinverse[k][i] = (float)columns[k][i];
        }
    }
}
