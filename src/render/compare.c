#include "render/compare.h"

#include "base/maths.h"

#include <math.h>
#include <stdlib.h>

/* Alpha is the same in all the pictures, so it adds nothing to a sum and is left out of the count.
 */
static double mean_of(uint64_t sum, const multum_texture *picture) {
    return (double)sum / (3.0 * picture->width * picture->height);
}

double mt_mean_squared_error(const multum_texture *picture, const multum_texture *reference) {
    const uint8_t *ours = picture->levels[0].data;
    const uint8_t *truth = reference->levels[0].data;
    uint64_t sum = 0;
    for (size_t i = 0; i < picture->levels[0].size; i++)
        sum += (uint32_t)((ours[i] - truth[i]) * (ours[i] - truth[i]));
    return mean_of(sum, picture);
}

double mt_mean_squared_flicker(const multum_texture pictures[2],
                               const multum_texture references[2]) {
    const uint8_t *ours[2] = {pictures[0].levels[0].data, pictures[1].levels[0].data};
    const uint8_t *truth[2] = {references[0].levels[0].data, references[1].levels[0].data};
    uint64_t sum = 0;
    for (size_t i = 0; i < pictures->levels[0].size; i++) {
        const int change = ours[1][i] - ours[0][i];
        const int allowed = truth[1][i] - truth[0][i];
        const int excess = change - mt_clamp(change, mt_min(allowed, 0), mt_max(allowed, 0));
        sum += (uint32_t)(excess * excess);
    }
    return mean_of(sum, pictures);
}

double mt_psnr(double mean_squared_error) {
    const double most = 99;
    return mean_squared_error > 0 ? fmin(10 * log10(255 * 255 / mean_squared_error), most) : most;
}

void mt_paint_error(const multum_texture *picture, const multum_texture *reference) {
    /* The colours of errors of 0, STEP, 2 STEP and so on. The last is repeated to blend with. */
    enum { STEP = 8, LARGEST_ERROR = 4 * STEP };
    static const int ramp[6][3] = {{0, 0, 0},      {110, 20, 130},  {230, 70, 50},
                                   {255, 190, 40}, {255, 255, 255}, {255, 255, 255}};
    uint8_t *texel = picture->levels[0].data;
    const uint8_t *truth = reference->levels[0].data;
    const uint8_t *end = truth + reference->levels[0].size;
    for (; truth < end; texel += 4, truth += 4) {
        int error = 0;
        for (int c = 0; c < 3; c++)
            error = mt_max(error, abs(texel[c] - truth[c]));
        error = mt_min(error, LARGEST_ERROR);
        const int *low = ramp[error / STEP];
        const int *high = ramp[error / STEP + 1];
        for (int c = 0; c < 3; c++)
            texel[c] = (uint8_t)(low[c] + (high[c] - low[c]) * (error % STEP) / STEP);
    }
}
