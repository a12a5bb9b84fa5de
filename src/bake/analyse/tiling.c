/* An axis tiles if its opposite edges differ about as little as neighbouring lines do, and clearly
 * less than they would by chance. Plain borders and pure noise show neither way, so they clamp. */
#include "bake/analyse/tiling.h"

#include "texture/convert.h"

#include <math.h>
#include <string.h>

enum { MIN_SIDE = 16, SAMPLES = 256 };

typedef struct line {
    float texels[SAMPLES][4];
} line;

/* `count` texels from `start`, evenly spaced over `length` steps of `step` bytes. */
static void read_line(mt_call *call, multum_format format, const uint8_t *start, ptrdiff_t step,
                      int length, int count, bool weighted, line *out) {
    const size_t size = mt_format_of(format)->block_size;
    uint8_t gathered[SAMPLES * sizeof(float[4])];
    for (int i = 0; i < count; i++)
        memcpy(gathered + i * size, start + i * length / count * step, size);
    const mt_image row = mt_tight_image(gathered, format, count, 1);
    memset(out, 0, sizeof *out);
    mt_read_floats(call, &row, out->texels);
    for (int i = 0; i < count; i++) {
        for (int c = 0; c < 4; c++) {
            const float value = out->texels[i][c] * (weighted && c < 3 ? out->texels[i][3] : 1);
            /* A sun must not outvote the rest of the sky. */
            out->texels[i][c] = value / (1 + fabsf(value));
        }
    }
}

static float difference(const line *a, const line *b, int count, int shift) {
    float sum = 0;
    for (int i = 0, j = shift; i < count; i++, j = j + 1 < count ? j + 1 : 0)
        for (int c = 0; c < 4; c++)
            sum += fabsf(a->texels[i][c] - b->texels[j][c]);
    return sum / (float)count;
}

static bool tiles(mt_call *call, const mt_image *image, bool weighted, bool across) {
    const ptrdiff_t texel = mt_format_of(image->format)->block_size;
    const int side = across ? image->width : image->height,
              length = across ? image->height : image->width, count = mt_min(length, SAMPLES);
    if (mt_min(side, length) < MIN_SIDE)
        return false;
    const int places[4] = {side - 2, side - 1, 0, 1};
    line lines[4];
    for (int i = 0; i < 4; i++)
        read_line(call, image->format, image->data + places[i] * (across ? texel : image->pitch),
                  across ? image->pitch : texel, length, count, weighted, &lines[i]);
    const float seam = difference(&lines[1], &lines[2], count, 0);
    const float neighbours =
        (difference(&lines[0], &lines[1], count, 0) + difference(&lines[2], &lines[3], count, 0)) /
        2;
    /* Two shifts, in case one matches a pattern's period. */
    const float chance = fmaxf(difference(&lines[1], &lines[2], count, count * 3 / 8 + 1),
                               difference(&lines[1], &lines[2], count, count * 2 / 7));
    return seam <= 1.6F * neighbours && seam < 0.7F * chance && chance > 0.002F;
}

void mt_detect_tiling(mt_call *call, const mt_image *image, bool weighted, multum_wrap *wrap_u,
                      multum_wrap *wrap_v) {
    if (tiles(call, image, weighted, true))
        *wrap_u = MULTUM_WRAP_REPEAT;
    if (tiles(call, image, weighted, false))
        *wrap_v = MULTUM_WRAP_REPEAT;
}
