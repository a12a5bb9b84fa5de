/* Seamless cubes: each face is framed with the texels that lie across its edges. */
#include "sample/sampled.h"
#include "texture/texel_kernels.h"

#include <stdlib.h>
#include <string.h>

/* For each face, from Vulkan's table: the axis and sign of s, of t, and of the face itself. */
static const struct {
    int axis[3], sign[3];
} bases[6] = {{{2, 1, 0}, {-1, -1, 1}}, {{2, 1, 0}, {1, -1, -1}}, {{0, 2, 1}, {1, 1, 1}},
              {{0, 2, 1}, {1, -1, -1}}, {{0, 1, 2}, {1, -1, 1}},  {{0, 1, 2}, {-1, -1, -1}}};

static uint8_t *texel_at(const mt_image *image, int x, int y) {
    return mt_row(image, y) + (ptrdiff_t)x * mt_format_of(image->format)->block_size;
}

/* Folds a texel that lies just past one edge of a face onto the next face. Positions are in half
 * texels from the cube's centre. */
static const uint8_t *across_edge(const mt_image faces[6], int face, int x, int y) {
    const int side = faces[0].width;
    const int local[3] = {mt_clamp(2 * x + 1 - side, -side, side),
                          mt_clamp(2 * y + 1 - side, -side, side), side - 1};
    int position[3], next = 0;
    for (int i = 0; i < 3; i++) {
        const int axis = bases[face].axis[i];
        position[axis] = local[i] * bases[face].sign[i];
        if (abs(local[i]) == side)
            next = 2 * axis + (position[axis] < 0);
    }
    const int s = position[bases[next].axis[0]] * bases[next].sign[0],
              t = position[bases[next].axis[1]] * bases[next].sign[1];
    return texel_at(&faces[next], (s + side - 1) / 2, (t + side - 1) / 2);
}

/* No texel lies across a corner, so it gets the mean of the three that meet there. */
static void fill_corner(multum_cpu cpu, const mt_image *face, int x, int y) {
    const struct mt_texel_kernels *kernels = MT_KERNELS(mt_texel_kernels, cpu);
    const mt_coding coding = mt_raw_coding(face->format);
    const int inner_x = mt_clamp(x, 0, face->width - 1), inner_y = mt_clamp(y, 0, face->width - 1);
    const uint8_t *three[3] = {texel_at(face, inner_x, inner_y), texel_at(face, x, inner_y),
                               texel_at(face, inner_x, y)};
    float planes[4][MT_MAX_LANES], mean[4][MT_MAX_LANES] = {{0}};
    for (int i = 0; i < 3; i++) {
        kernels->load(&coding, three[i], 1, 0, (mt_planes){planes[0], MT_MAX_LANES});
        for (int c = 0; c < 4; c++)
            mean[c][0] += planes[c][0] / 3;
    }
    kernels->store(&coding, (const float *[]){mean[0], mean[1], mean[2], mean[3]}, 1, 0,
                   texel_at(face, x, y));
}

void mt_frame_cube(multum_cpu cpu, const mt_image faces[6]) {
    const int side = faces[0].width;
    const size_t size = mt_format_of(faces[0].format)->block_size;
    for (int face = 0; face < 6; face++) {
        for (int outside = -1; outside <= side; outside += side + 1) {
            for (int i = 0; i < side; i++) {
                memcpy(texel_at(&faces[face], outside, i), across_edge(faces, face, outside, i),
                       size);
                memcpy(texel_at(&faces[face], i, outside), across_edge(faces, face, i, outside),
                       size);
            }
        }
        for (int corner = 0; corner < 4; corner++)
            fill_corner(cpu, &faces[face], corner % 2 ? side : -1, corner / 2 ? side : -1);
    }
}
