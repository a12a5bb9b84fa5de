#include "scene/shapes.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { FLOOR_CELLS = 56, EVEN_CELLS = 10, SPHERE_ROWS = 48 };

/* Cells are even near the middle, where affine interpolation shows their diagonals, and then double
 * in size until the floor is wider than any view of it. */
static float floor_line(int i) {
    const int steps = abs(i - FLOOR_CELLS / 2);
    const float distance =
        steps <= EVEN_CELLS ? (float)steps : ldexpf(EVEN_CELLS, steps - EVEN_CELLS);
    return i < FLOOR_CELLS / 2 ? -distance : distance;
}

/* The first repeat lies just in front of the camera, which matters when the texture is clamped. */
static multum_vertex floor_vertex(int column, int row, float tiling, float aspect) {
    const float x = floor_line(column), z = floor_line(row);
    return (multum_vertex){{0.5F + x * tiling / 2, 1 + (z + 1.5F) * tiling * aspect / 2},
                           {1, 1, 1, 1},
                           {x, 0, z},
                           {0, 1, 0}};
}

/* The seam is at the back. */
static multum_vertex sphere_vertex(int column, int row, float tiling, float aspect) {
    const double pi = 3.14159265358979323846,
                 turn = pi * (column % (2 * SPHERE_ROWS)) / SPHERE_ROWS,
                 ring = row % SPHERE_ROWS ? sin(pi * row / SPHERE_ROWS) : 0;
    const float x = (float)(-ring * sin(turn)), y = (float)cos(pi * row / SPHERE_ROWS),
                z = (float)(-ring * cos(turn));
    const float repeats = 4 * tiling / (2 * SPHERE_ROWS);
    return (multum_vertex){{(float)column * repeats, (float)row * repeats * aspect},
                           {1, 1, 1, 1},
                           {x, y, z},
                           {x, y, z}};
}

bool mt_make_shape(mt_call *call, multum_scene_kind kind, float tiling, float aspect,
                   multum_mesh *mesh) {
    const bool sphere = kind == MULTUM_SCENE_SPHERE;
    const uint32_t columns = sphere ? 2 * SPHERE_ROWS : FLOOR_CELLS,
                   rows = sphere ? SPHERE_ROWS : FLOOR_CELLS;
    multum_vertex *vertex = mt_allocate(call, (columns + 1) * (rows + 1) * sizeof *vertex);
    uint32_t *index = mt_allocate(call, columns * rows * sizeof(uint32_t[6]));
    if (!vertex || !index)
        return false;
    *mesh = (multum_mesh){vertex, (columns + 1) * (rows + 1), index, 2 * columns * rows};
    for (uint32_t row = 0, at = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++, at++) {
            *vertex++ =
                (sphere ? sphere_vertex : floor_vertex)((int)column, (int)row, tiling, aspect);
            const uint32_t below = at + columns + 1,
                           cell[6] = {at, below, at + 1, at + 1, below, below + 1};
            for (int i = 0; i < 6 && row < rows && column < columns; i++)
                *index++ = cell[i];
        }
    }
    return true;
}
