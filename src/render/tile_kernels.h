/* Drawing one tile, which stays in cache from its clearing to its last sample. */
#ifndef MT_RENDER_TILE_KERNELS_H
#define MT_RENDER_TILE_KERNELS_H

#include "base/cpu.h"
#include "render/setup.h"

enum {
    MT_TILE_PIXELS = MT_TILE_WIDTH * MT_TILE_HEIGHT,
    MT_TILE_DEPTH = 4, /* the plane after red, green, blue and alpha */
    MT_TILE_PLANES = 5,
    MT_FRAGMENT_ROOM = MULTUM_MAX_FRAGMENTS + MT_MAX_LANES /* a vector may start at any quad */
};

/* Quads of fragments that wait for the shader. Most of this is a multum_fragments. */
typedef struct mt_fragment_queue {
    float x[MT_FRAGMENT_ROOM], y[MT_FRAGMENT_ROOM], depth[MT_FRAGMENT_ROOM];
    int32_t front[MT_FRAGMENT_ROOM], covered[MT_FRAGMENT_ROOM];
    int32_t pixel[MT_FRAGMENT_ROOM]; /* the index in the tile's planes */
    float rgba[4][MT_FRAGMENT_ROOM];
    float varyings[MULTUM_MAX_VARYINGS][MT_FRAGMENT_ROOM];
} mt_fragment_queue;

/* A worker's memory. The pixels of a plane are ordered in 2x2 quads, row by row. */
typedef struct mt_tile {
    _Alignas(64) float planes[MT_TILE_PLANES][MT_TILE_PIXELS + MT_MAX_LANES];
    /* For supersampling: the sums of all the samples so far, and of their first half. */
    float sums[4][MT_TILE_PIXELS], earlier_sums[4][MT_TILE_PIXELS];
    mt_fragment_queue queue;
    const multum_pass *pass;
    const mt_triangles *triangles;
    int left, top, width, height;
} mt_tile;

struct mt_tile_kernels {
    /* Returns false, and may leave the planes as they were, if no triangle comes near the tile. */
    bool (*draw)(mt_tile *tile);
    /* Copies rows `top` and `top + 1` of a plane out of their quads. */
    void (*unpack_rows)(const float *plane, int top, float *upper, float *lower);
};
MT_DECLARE_KERNELS(mt_tile_kernels);

#endif
