#include "codec/coverage_kernels.h"

#include "base/vector.h"

enum { RUN = 256 };

/* The texels on either side of each point along one axis. Returns how far it lies to the second. */
MT_INLINE vfloat locate(vuint place, int side, int before, int after, vint texels[2]) {
    const vfloat at = v_to_float((vint)(place >> 8)) * ((float)side * 0x1p-24F) - 0.5F,
                 whole = v_floor(at);
    const vint first = v_round(whole);
    texels[0] = v_select_int(first < 0, v_splat_int(before), first);
    texels[1] = v_select_int(first + 1 >= side, v_splat_int(after), first + 1);
    return at - whole;
}

/* The points are the R2 sequence, which no pattern in the image lines up with. */
static void draw(const mt_image *image, int channel, const multum_wrap wraps[2], int count,
                 float *values) {
    const int width = image->width, height = image->height;
    const int beyond[2][2] = {
        {mt_wrap_index(-1, width, wraps[0]), mt_wrap_index(width, width, wraps[0])},
        {mt_wrap_index(-1, height, wraps[1]), mt_wrap_index(height, height, wraps[1])}};
    const unsigned size = mt_format_of(image->format)->block_size;
    const uint8_t *data = image->data + channel;
    for (int first = 0; first < count; first += RUN) {
        const int run = (int)mt_round_up((size_t)mt_min(RUN, count - first), MT_LANES);
        _Alignas(64) uint32_t corners[4][RUN];
        _Alignas(64) float across[RUN], down[RUN];
        for (int i = 0; i < run; i += MT_LANES) {
            const vuint numbers = (vuint)(v_lane_numbers() + (first + i));
            vint x[2], y[2];
            v_store(across + i, locate(numbers * 0xC13FA9A9, width, beyond[0][0], beyond[0][1], x));
            v_store(down + i, locate(numbers * 0x91E10DA5, height, beyond[1][0], beyond[1][1], y));
            MT_UNROLL for (int k = 0; k < 4; k++) {
                v_store(corners[k] + i, (vfloat)((vuint)(y[k / 2] * width + x[k % 2]) * size));
            }
        }
        for (int i = 0; i < run; i++)
            MT_UNROLL for (int k = 0; k < 4; k++) corners[k][i] = data[corners[k][i]];
        for (int i = 0; i < run; i += MT_LANES) {
            vfloat rows[2];
            MT_UNROLL for (int r = 0; r < 2; r++) {
                const vfloat left = v_to_float((vint)v_load(corners[2 * r] + i)),
                             right = v_to_float((vint)v_load(corners[2 * r + 1] + i));
                rows[r] = left + (right - left) * v_load(across + i);
            }
            v_store(values + first + i, rows[0] + (rows[1] - rows[0]) * v_load(down + i));
        }
    }
}

static int count_passing(const float *one, const float *other, float blend, float cutoff,
                         int count) {
    vint passed = {0};
    for (int i = 0; i < count; i += MT_LANES) {
        const vfloat value = v_load(one + i) + (v_load(other + i) - v_load(one + i)) * blend;
        passed -= (value >= cutoff) & (v_lane_numbers() < count - i);
    }
    int total = 0;
    for (int lane = 0; lane < MT_LANES; lane++)
        total += passed[lane];
    return total;
}

const struct mt_passing_kernels MT_PER_ISA(mt_passing_kernels) = {draw, count_passing};
