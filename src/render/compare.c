#include "render/compare.h"

#include "base/maths.h"

#include <math.h>
#include <stdlib.h>

/* Of (a - b) - (c - d). Alpha is the same in all four. */
static double mean_square(const multum_texture *a, const multum_texture *b, const multum_texture *c,
                          const multum_texture *d) {
    const uint8_t *pa = a->levels[0].data, *pb = b->levels[0].data, *pc = c->levels[0].data,
                  *pd = d->levels[0].data;
    const size_t size = a->levels[0].size;
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        const int difference = pa[i] - pb[i] - (pc[i] - pd[i]);
        sum += (uint32_t)(difference * difference);
    }
    return (double)sum / (0.75 * (double)size);
}

double mt_mean_squared_error(const multum_texture *picture, const multum_texture *reference) {
    return mean_square(picture, reference, reference, reference);
}

double mt_mean_squared_flicker(const multum_texture pictures[2],
                               const multum_texture references[2]) {
    return mean_square(&pictures[1], &pictures[0], &references[1], &references[0]);
}

double mt_psnr(double mean_squared_error) {
    return mean_squared_error > 0 ? fmin(10 * log10(255 * 255 / mean_squared_error), 99) : 99;
}

void mt_paint_error(const multum_texture *picture, const multum_texture *reference) {
    enum { STEP = 8 };
    static const int ramp[6][3] = {{0, 0, 0},      {110, 20, 130},  {230, 70, 50},
                                   {255, 190, 40}, {255, 255, 255}, {255, 255, 255}};
    uint8_t *texel = picture->levels[0].data;
    const uint8_t *truth = reference->levels[0].data, *end = truth + reference->levels[0].size;
    for (; truth < end; texel += 4, truth += 4) {
        const int error = mt_min(mt_max(mt_max(abs(texel[0] - truth[0]), abs(texel[1] - truth[1])),
                                        abs(texel[2] - truth[2])),
                                 4 * STEP);
        const int *low = ramp[error / STEP], *high = ramp[error / STEP + 1];
        for (int c = 0; c < 3; c++)
            texel[c] = (uint8_t)(low[c] + (high[c] - low[c]) * (error % STEP) / STEP);
    }
}
