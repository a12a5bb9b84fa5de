/* Measures coverage by bilinear lookups at quasi-random points. The points are the R2 sequence
 * (Roberts, "The Unreasonable Effectiveness of Quasirandom Sequences"), which no pattern in an
 * image lines up with, and whose every prefix is evenly spread. */
#include "codec/coverage_kernels.h"

#include "base/vector.h"

/* Points are looked up this many at a time: first their addresses, then the bytes, then the blend.
 */
enum { RUN = 256 };

/* The sequence's steps, 1 / g and 1 / g^2 for the plastic number g, as fractions of 2^32. */
#define R2_STEP_X 0xC13FA9A9
#define R2_STEP_Y 0x91E10DA5

/* One side of the image, and the texels that the wrap mode puts just beyond its two edges. */
typedef struct axis {
    int size, before, after;
} axis;

static axis axis_of(int size, multum_wrap wrap) {
    return (axis){.size = size,
                  .before = mt_wrap_index(-1, size, wrap),
                  .after = mt_wrap_index(size, size, wrap)};
}

/* Finds the texels on either side of each position, which is a fraction of 2^32. Returns the weight
 * of the second. */
MT_INLINE vfloat locate(vuint position, axis side, vint texels[2]) {
    const vfloat at = v_to_float((vint)(position >> 8)) * ((float)side.size * 0x1p-24F) - 0.5F;
    const vfloat whole = v_floor(at);
    const vint first = v_round(whole);
    texels[0] = v_select_int(first < 0, v_splat_int(side.before), first);
    texels[1] = v_select_int(first + 1 >= side.size, v_splat_int(side.after), first + 1);
    return at - whole;
}

static void sample(const mt_image *image, int channel, const multum_wrap wraps[2], int count,
                   float *values) {
    const axis across = axis_of(image->width, wraps[0]);
    const axis down = axis_of(image->height, wraps[1]);
    const unsigned texel_size = mt_format_of(image->format)->block_size;
    const uint8_t *data = image->data + channel;
    for (int first = 0; first < count; first += RUN) {
        const int run = (int)mt_round_up((size_t)mt_min(RUN, count - first), MT_LANES);
        _Alignas(64) uint32_t corners[4][RUN]; /* their offsets, and then their values */
        _Alignas(64) float x_weights[RUN], y_weights[RUN];
        for (int i = 0; i < run; i += MT_LANES) {
            const vuint numbers = (vuint)(v_lane_numbers() + (first + i));
            vint x[2], y[2];
            v_store(x_weights + i, locate(numbers * R2_STEP_X, across, x));
            v_store(y_weights + i, locate(numbers * R2_STEP_Y, down, y));
            MT_UNROLL for (int k = 0; k < 4; k++) {
                const vuint offset = (vuint)(y[k / 2] * across.size + x[k % 2]) * texel_size;
                v_store(corners[k] + i, (vfloat)offset);
            }
        }
        for (int i = 0; i < run; i++)
            MT_UNROLL for (int k = 0; k < 4; k++) corners[k][i] = data[corners[k][i]];
        for (int i = 0; i < run; i += MT_LANES) {
            vfloat rows[2];
            MT_UNROLL for (int r = 0; r < 2; r++) {
                const vfloat left = v_to_float((vint)v_load(corners[2 * r] + i));
                const vfloat right = v_to_float((vint)v_load(corners[2 * r + 1] + i));
                rows[r] = left + (right - left) * v_load(x_weights + i);
            }
            v_store(values + first + i, rows[0] + (rows[1] - rows[0]) * v_load(y_weights + i));
        }
    }
}

static int count_passing(const float *one, const float *other, float blend, float cutoff,
                         int count) {
    vint passed = {0};
    for (int i = 0; i < count; i += MT_LANES) {
        const vfloat value = v_load(one + i) + (v_load(other + i) - v_load(one + i)) * blend;
        passed -= (value >= cutoff) & (v_lane_numbers() < count - i); /* true is -1 */
    }
    int total = 0;
    for (int lane = 0; lane < MT_LANES; lane++)
        total += passed[lane];
    return total;
}

const struct mt_passing_kernels MT_PER_ISA(mt_passing_kernels) = {sample, count_passing};
