#include "scene/shapes.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { FLOOR_CELLS = 56, EVEN_CELLS = 10, SPHERE_ROWS = 48 };

/* The position of grid line `i`. Cells are even near the middle, where affine interpolation shows
 * their diagonals, and then double in size until the floor is wider than any view of it. */
static float floor_line(int i) {
    const int steps = abs(i - FLOOR_CELLS / 2);
    const float distance =
        steps <= EVEN_CELLS ? (float)steps : ldexpf(EVEN_CELLS, steps - EVEN_CELLS);
    return i < FLOOR_CELLS / 2 ? -distance : distance;
}

/* The first repeat lies just in front of the camera, which matters when the texture is clamped. */
static multum_vertex floor_vertex(int column, int row, float tiling, float aspect) {
    const float x = floor_line(column);
    const float z = floor_line(row);
    return (multum_vertex){
        .uv = {0.5F + x * tiling / 2, 1 + (z + 1.5F) * tiling * aspect / 2},
        .color = {1, 1, 1, 1},
        .position = {x, 0, z},
        .normal = {0, 1, 0},
    };
}

/* A UV sphere, with its seam at the back and four repeats around it at a tiling of 1. */
static multum_vertex sphere_vertex(int column, int row, float tiling, float aspect) {
    const double longitude = M_PI * (column % (2 * SPHERE_ROWS)) / SPHERE_ROWS;
    const double radius = row % SPHERE_ROWS ? sin(M_PI * row / SPHERE_ROWS) : 0;
    const float x = (float)(-radius * sin(longitude));
    const float y = (float)cos(M_PI * row / SPHERE_ROWS);
    const float z = (float)(-radius * cos(longitude));
    const float repeats = 4 * tiling / (2 * SPHERE_ROWS);
    return (multum_vertex){
        .uv = {(float)column * repeats, (float)row * repeats * aspect},
        .color = {1, 1, 1, 1},
        .position = {x, y, z},
        .normal = {x, y, z},
    };
}

bool mt_make_shape(mt_call *call, multum_scene_kind kind, float tiling, float aspect,
                   multum_mesh *mesh) {
    const bool sphere = kind == MULTUM_SCENE_SPHERE;
    const uint32_t columns = sphere ? 2 * SPHERE_ROWS : FLOOR_CELLS;
    const uint32_t rows = sphere ? SPHERE_ROWS : FLOOR_CELLS;
    multum_vertex *vertex = mt_allocate(call, (columns + 1) * (rows + 1) * sizeof *vertex);
    uint32_t *index = mt_allocate(call, columns * rows * sizeof(uint32_t[6]));
    if (!vertex || !index)
        return false;
    *mesh = (multum_mesh){
        .vertices = vertex,
        .vertex_count = (columns + 1) * (rows + 1),
        .indices = index,
        .triangle_count = 2 * columns * rows,
    };
    for (uint32_t row = 0, at = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++, at++) {
            *vertex++ =
                (sphere ? sphere_vertex : floor_vertex)((int)column, (int)row, tiling, aspect);
            const uint32_t below = at + columns + 1;
            const uint32_t cell[6] = {at, below, at + 1, at + 1, below, below + 1};
            for (int i = 0; i < 6 && row < rows && column < columns; i++)
                *index++ = cell[i];
        }
    }
    return true;
}
