/* Seamless cubes: each face's apron (sampled.h) holds the texels that lie across its edges. */
#include "sample/sampled.h"
#include "texture/cube.h"
#include "texture/stack.h"
#include "texture/texel_kernels.h"

/* No texel lies across a corner, so it gets the mean of the three that meet there. */
static void fill_corner(multum_cpu cpu, const mt_image *face, int x, int y) {
    const struct mt_texel_kernels *kernels = MT_KERNELS(mt_texel_kernels, cpu);
    const mt_coding coding = mt_raw_coding(face->format);
    const int inner_x = mt_clamp(x, 0, face->width - 1);
    const int inner_y = mt_clamp(y, 0, face->width - 1);
    const uint8_t *three[3] = {mt_texel(face, inner_x, inner_y), mt_texel(face, x, inner_y),
                               mt_texel(face, inner_x, y)};
    float planes[4][MT_MAX_LANES];
    float mean[4][MT_MAX_LANES] = {{0}};
    for (int i = 0; i < 3; i++) {
        kernels->load(&coding, three[i], 1, 0, (mt_planes){planes[0], MT_MAX_LANES});
        for (int c = 0; c < 4; c++)
            mean[c][0] += planes[c][0] / 3;
    }
    kernels->store(&coding, (const float *[]){mean[0], mean[1], mean[2], mean[3]}, 1, 0,
                   mt_texel(face, x, y));
}

void mt_fill_cube_aprons(multum_cpu cpu, const mt_image faces[6]) {
    const int side = faces[0].width;
    for (int face = 0; face < 6; face++) {
        const mt_unfolding plane = {.faces = faces, .face = face};
        for (int outside = -1; outside <= side; outside += side + 1) {
            const mt_image column = mt_crop(faces[face], outside, 0, 1, side);
            const mt_image row = mt_crop(faces[face], 0, outside, side, 1);
            mt_copy_unfolded(plane, outside, 0, &column);
            mt_copy_unfolded(plane, 0, outside, &row);
        }
        for (int corner = 0; corner < 4; corner++)
            fill_corner(cpu, &faces[face], corner % 2 ? side : -1, corner / 2 ? side : -1);
    }
}
