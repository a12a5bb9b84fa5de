/* The 2x2 box, and separable 2:1 filtering by the other linear filters, on planes of floats.
 *
 * The vertical pass goes first, since it needs no shuffles, and splits its results into even and
 * odd columns. Each tap of the horizontal pass is then a plain load. Both passes are compiled for
 * each number of taps, so that their loops unroll. */
#include "mip/halve_kernels.h"

#include "texture/texels.h"

/* The means of 2x2 texels, from two consecutive vectors of sums of two rows. */
MT_INLINE vfloat box_of(vfloat left_sums, vfloat right_sums) {
    return (v_evens(left_sums, right_sums) + v_odds(left_sums, right_sums)) * 0.25F;
}

MT_INLINE unsigned box_texel_vectors(mt_coding coding, const uint8_t *top, const uint8_t *bottom,
                                     ptrdiff_t prefetch, size_t count, mt_planes out) {
    const size_t size = mt_texel_size(coding);
    mt_findings findings = mt_no_findings();
    for (size_t next = 0; next < count; next += MT_LANES) {
        const size_t x = mt_vector_start(next, count);
        v_prefetch_span(top + 2 * x * size, prefetch, size * 2 * MT_LANES);
        v_prefetch_span(bottom + 2 * x * size, prefetch, size * 2 * MT_LANES);
        vfloat sums[2][4];
        MT_UNROLL for (size_t half = 0; half < 2; half++) {
            const size_t offset = (2 * x + half * MT_LANES) * size;
            vfloat below[4];
            mt_decode_texels(coding, top + offset, sums[half], &findings);
            mt_decode_texels(coding, bottom + offset, below, &findings);
            MT_UNROLL for (int plane = 0; plane < mt_decoded_planes(coding); plane++) {
                sums[half][plane] += below[plane];
            }
        }
        MT_UNROLL for (int plane = 0; plane < mt_decoded_planes(coding); plane++) {
            /* With 3 planes, alpha is decoded only to see whether it is opaque. */
            if (plane < 3 || coding.planes == 4)
                v_store(out.data + plane * out.stride + x, box_of(sums[0][plane], sums[1][plane]));
        }
    }
    return mt_findings_bits(coding, &findings);
}

static unsigned box_texels(const mt_coding *shared_coding, const uint8_t *top, ptrdiff_t pitch,
                           size_t count, mt_planes out) {
    mt_coding coding = *shared_coding;
    const uint8_t *bottom = top + pitch;
    mt_short_row padded[2];
    if (count < MT_LANES) {
        const size_t pair = 2 * mt_texel_size(coding);
        top = mt_pad_row(&padded[0], top, count * pair, MT_LANES * pair);
        bottom = mt_pad_row(&padded[1], bottom, count * pair, MT_LANES * pair);
        count = MT_LANES;
    }
    MT_SPECIALISE(coding, return box_texel_vectors(coding, top, bottom, 2 * pitch, count, out));
    return 0;
}

static void box_planes(const float *top, const float *bottom, size_t stride, int planes,
                       size_t count, mt_planes out) {
    for (int plane = 0; plane < planes; plane++) {
        for (size_t x = 0; x < count; x += MT_LANES) {
            const vfloat left = v_load(top + 2 * x) + v_load(bottom + 2 * x);
            const vfloat right = v_load(top + 2 * x + MT_LANES) + v_load(bottom + 2 * x + MT_LANES);
            v_store(out.data + x, box_of(left, right));
        }
        top += stride;
        bottom += stride;
        out.data += out.stride;
    }
}

/* On an even side the weights are symmetric, which halves the multiplications. */
MT_INLINE vfloat weighted_sum(const vfloat *values, const vfloat *weights, int taps, bool even) {
    vfloat sum = even ? (values[0] + values[taps - 1]) * weights[0] : values[0] * weights[0];
    const int terms = even ? taps / 2 : taps;
    MT_UNROLL for (int tap = 1; tap < terms; tap++) {
        sum += (even ? values[tap] + values[taps - 1 - tap] : values[tap]) * weights[tap];
    }
    return sum;
}

/* The first half of the weights on an even side, outermost first. */
MT_INLINE void even_weights(const mt_axis *axis, int taps, vfloat *weights) {
    MT_UNROLL for (int tap = 0; tap < taps / 2; tap++) {
        weights[tap] = v_splat(axis->filter->weights[taps / 2 - 1 - tap]);
    }
}

/* Leaves the even and odd columns of each output row in a pair of scratch planes. */
MT_INLINE void filter_vertically(const mt_filter_job *job, size_t plane, int taps) {
    const bool even = taps % 2 == 0;
    vfloat weights[MT_BATCH_ROWS][MT_MAX_TAPS];
    for (int row = 0; row < MT_BATCH_ROWS; row++) {
        if (even) {
            even_weights(job->y, taps, weights[row]);
            continue;
        }
        MT_UNROLL for (int tap = 0; tap < taps; tap++) {
            weights[row][tap] = v_splat(job->y->odd_weights[tap * job->y->stride + job->row + row]);
        }
    }
    const float *rows[MT_MAX_TAPS + MT_BATCH_EXTRA_ROWS];
    MT_UNROLL for (int tap = 0; tap < taps + MT_BATCH_EXTRA_ROWS; tap++) {
        rows[tap] = job->source[tap] + plane * job->source_stride;
    }
    const mt_planes out = job->scratch;
    const size_t pairs = job->count - 1 + (size_t)(job->x->taps + 1) / 2;
    for (size_t x = 0; x < pairs; x += MT_LANES) {
        vfloat sums[MT_BATCH_ROWS][2];
        MT_UNROLL for (size_t half = 0; half < 2; half++) {
            vfloat values[MT_MAX_TAPS + MT_BATCH_EXTRA_ROWS];
            MT_UNROLL for (int tap = 0; tap < taps + MT_BATCH_EXTRA_ROWS; tap++) {
                values[tap] = v_load(rows[tap] + 2 * x + half * MT_LANES);
            }
            MT_UNROLL for (int row = 0; row < MT_BATCH_ROWS; row++) {
                sums[row][half] =
                    weighted_sum(values + 2 * row, weights[even ? 0 : row], taps, even);
            }
        }
        MT_UNROLL for (size_t row = 0; row < MT_BATCH_ROWS; row++) {
            v_store(out.data + 2 * row * out.stride + x, v_evens(sums[row][0], sums[row][1]));
            v_store(out.data + (2 * row + 1) * out.stride + x, v_odds(sums[row][0], sums[row][1]));
        }
    }
}

MT_INLINE void filter_horizontally(const mt_filter_job *job, size_t plane, int taps) {
    const bool even = taps % 2 == 0;
    const size_t count = job->count;
    const size_t stride = job->scratch.stride;
    const size_t weight_stride = job->x->stride;
    const float *odd_weights = even ? NULL : job->x->odd_weights + job->column;
    vfloat weights[MT_MAX_TAPS];
    if (even)
        even_weights(job->x, taps, weights);
    for (size_t row = 0; row < (size_t)job->row_count; row++) {
        const float *columns = job->scratch.data + 2 * row * stride;
        float *out = job->out[row].data + plane * job->out[row].stride;
        for (size_t x = 0; x < count; x += MT_LANES) {
            vfloat values[MT_MAX_TAPS];
            MT_UNROLL for (int tap = 0; tap < taps; tap++) {
                values[tap] = v_load_offset(columns + tap % 2 * stride + x, tap / 2);
                if (!even)
                    weights[tap] = v_load(odd_weights + tap * weight_stride + x);
            }
            v_store(out + x, weighted_sum(values, weights, taps, even));
        }
    }
}

/* Every number of taps that mt_plan_axis gives a linear filter. */
#define TAP_COUNTS(X) X(2) X(3) X(4) X(5) X(7) X(8) X(9) X(11) X(12) X(13) X(15)
#define DEFINE_PASSES(taps)                                                 \
    static void vertical_##taps(const mt_filter_job *job, size_t plane) {   \
        filter_vertically(job, plane, taps);                                \
    }                                                                       \
    static void horizontal_##taps(const mt_filter_job *job, size_t plane) { \
        filter_horizontally(job, plane, taps);                              \
    }
TAP_COUNTS(DEFINE_PASSES)

typedef struct passes {
    void (*vertical)(const mt_filter_job *job, size_t plane);
    void (*horizontal)(const mt_filter_job *job, size_t plane);
} passes;

static passes passes_for(const mt_axis *axis) {
#define PASSES(taps) \
    case taps: return (passes){vertical_##taps, horizontal_##taps};
    switch (axis->taps) {
        TAP_COUNTS(PASSES)
    default: __builtin_unreachable();
    }
}

static void filter(const mt_filter_job *job) {
    const passes for_y = passes_for(job->y);
    const passes for_x = passes_for(job->x);
    for (size_t plane = 0; plane < (size_t)job->planes; plane++) {
        for_y.vertical(job, plane);
        for_x.horizontal(job, plane);
    }
}

const struct mt_halve_kernels MT_PER_ISA(mt_halve_kernels) = {
    .box_texels = box_texels,
    .box_planes = box_planes,
    .filter = filter,
};
