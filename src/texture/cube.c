/* To find what lies past the edge of a face, roll the cube over that edge: the next face then lies
 * in the same plane. A face's orientation is three signed axes, and a roll turns two of them by a
 * right angle. Comparing the rolled axes with those that the new face is stored in tells how its
 * texels run. */
#include "texture/cube.h"

#include <stdlib.h>
#include <string.h>

/* A face's orientation. Each direction is X, Y or Z, or the negative of one. */
typedef struct frame {
    int along[2]; /* where s and t grow */
    int out;      /* where the face points */
} frame;

enum { X = 1, Y, Z };

/* From the table of cube map face selection in Vulkan's specification. */
static const frame frames[6] = {{.out = X, .along = {-Z, -Y}}, {.out = -X, .along = {Z, -Y}},
                                {.out = Y, .along = {X, Z}},   {.out = -Y, .along = {X, -Z}},
                                {.out = Z, .along = {X, -Y}},  {.out = -Z, .along = {-X, -Y}}};

/* The orientation after crossing `edges` edges along s (axis 0) or t (axis 1). */
static frame roll(frame rolled, int axis, int edges) {
    for (int i = 0; i < (edges % 4 + 4) % 4; i++) {
        const int out = rolled.along[axis];
        rolled.along[axis] = -rolled.out;
        rolled.out = out;
    }
    return rolled;
}

mt_unfolded mt_unfold(mt_unfolding plane, int x, int y) {
    const int side = plane.faces[0].width;
    const int first = plane.vertical_first;
    const int edges[2] = {mt_floor_div(x, side), mt_floor_div(y, side)};
    const int within[2] = {x - edges[0] * side, y - edges[1] * side};
    const frame rolled = roll(roll(frames[plane.face], first, edges[first]), !first, edges[!first]);
    const int face = 2 * (abs(rolled.out) - X) + (rolled.out < 0);
    const mt_image *image = &plane.faces[face];
    const ptrdiff_t stored_steps[2] = {mt_format_of(image->format)->block_size, image->pitch};
    uint8_t *texel = image->data;
    ptrdiff_t steps[2];
    for (int axis = 0; axis < 2; axis++) {
        const int stored_axis = abs(rolled.along[axis]) == abs(frames[face].along[1]);
        const bool forwards = rolled.along[axis] == frames[face].along[stored_axis];
        const ptrdiff_t step = stored_steps[stored_axis];
        texel += (forwards ? within[axis] : side - 1 - within[axis]) * step;
        steps[axis] = forwards ? step : -step;
    }
    return (mt_unfolded){.texel = texel, .right = steps[0], .down = steps[1]};
}

void mt_copy_texels(const uint8_t *from, ptrdiff_t from_step, uint8_t *to, ptrdiff_t to_step,
                    int count, int size) {
#define COPY_EACH(SIZE)                                             \
    case SIZE:                                                      \
        for (ptrdiff_t i = 0; i < count; i++)                       \
            memcpy(to + i * to_step, from + i * from_step, (SIZE)); \
        break;
    switch (from_step == size && to_step == size ? 0 : size) {
        COPY_EACH(1)
        COPY_EACH(2)
        COPY_EACH(4)
        COPY_EACH(8)
        COPY_EACH(16)
    default: memcpy(to, from, (size_t)count * (size_t)size);
    }
}

static int texels_to_edge(int at, int side) {
    return side - mt_wrap_index(at, side, MULTUM_WRAP_REPEAT);
}

void mt_copy_unfolded(mt_unfolding plane, int left, int top, const mt_image *to) {
    const int side = plane.faces[0].width;
    const int size = mt_format_of(to->format)->block_size;
    for (int y = 0, rows; y < to->height; y += rows) {
        rows = mt_min(texels_to_edge(top + y, side), to->height - y);
        for (int x = 0, columns; x < to->width; x += columns) {
            columns = mt_min(texels_to_edge(left + x, side), to->width - x);
            const mt_unfolded from = mt_unfold(plane, left + x, top + y);
            for (int r = 0; r < rows; r++)
                mt_copy_texels(from.texel + r * from.down, from.right, mt_row(to, y + r) + x * size,
                               size, columns, size);
        }
    }
}
