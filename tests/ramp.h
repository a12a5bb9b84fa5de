/* The scene of the sampler's benchmark: one quad that fills the picture, with w = 1 along the
 * bottom and 16 along the top, and its texture turned by 36.87 degrees. */
#ifndef MULTUM_TESTS_RAMP_H
#define MULTUM_TESTS_RAMP_H

#include <multum/multum.h>

/* Draws the map that `user` points to. */
static inline void shade_with_map(void *user, const multum_fragments *f) {
    const multum_map *map = user;
    const multum_lookups lookups = {f->count, {f->varyings[0], f->varyings[1]}, .quads = true};
    multum_sample_batch(map->texture, &map->sampler, &lookups, f->rgba);
}

static inline multum_draw ramp_draw(float vertices[4][6], float far_w, float turn_cosine,
                                    float turn_sine, multum_map *map) {
    static const uint32_t indices[] = {0, 1, 2, 2, 1, 3};
    for (int i = 0; i < 4; i++) {
        const float x = i % 2 ? 1 : -1, w = i / 2 ? far_w : 1, u = x * w / 2, v = w;
        const float vertex[6] = {x * w,
                                 i / 2 ? -w : w,
                                 w / 2,
                                 w,
                                 turn_cosine * u - turn_sine * v,
                                 turn_sine * u + turn_cosine * v};
        for (int k = 0; k < 6; k++)
            vertices[i][k] = vertex[k];
    }
    return (multum_draw){vertices[0], 4, 0, 2, indices, 2, shade_with_map, map};
}

#endif
