/* Drawing one tile, which stays in cache from its clearing to its last sample. */
#ifndef MT_RENDER_TILE_KERNELS_H
#define MT_RENDER_TILE_KERNELS_H

#include "base/cpu.h"
#include "render/setup.h"

enum { MT_TILE_PIXELS = MT_TILE_WIDTH * MT_TILE_HEIGHT, MT_TILE_DEPTH = 4 };

/* A worker's memory. Pixels are in 2x2 quads, row by row. */
typedef struct mt_tile {
    _Alignas(64) float planes[5][MT_TILE_PIXELS + MT_MAX_LANES]; /* r, g, b, a and MT_TILE_DEPTH */
    float sums[4][MT_TILE_PIXELS], earlier_sums[4][MT_TILE_PIXELS];
    struct {
        float x[MULTUM_MAX_FRAGMENTS + MT_MAX_LANES], y[MULTUM_MAX_FRAGMENTS + MT_MAX_LANES],
            depth[MULTUM_MAX_FRAGMENTS + MT_MAX_LANES];
        int32_t front[MULTUM_MAX_FRAGMENTS + MT_MAX_LANES],
            covered[MULTUM_MAX_FRAGMENTS + MT_MAX_LANES],
            pixel[MULTUM_MAX_FRAGMENTS + MT_MAX_LANES];
        float rgba[4][MULTUM_MAX_FRAGMENTS + MT_MAX_LANES],
            varyings[MULTUM_MAX_VARYINGS][MULTUM_MAX_FRAGMENTS + MT_MAX_LANES];
    } queue;
    const multum_pass *pass;
    const mt_triangles *triangles;
    int left, top, width, height;
} mt_tile;

struct mt_tile_kernels {
    /* Returns false, and may leave the planes as they were, if no triangle comes near the tile. */
    bool (*draw)(mt_tile *tile);
    /* Two rows of one plane, in plain order. */
    void (*unpack_rows)(const float *plane, int top, float *upper, float *lower);
};
MT_DECLARE_KERNELS(mt_tile_kernels);

#endif
