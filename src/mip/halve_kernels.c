/* Separable 2:1 filtering on planes. Columns are filtered first, since that needs no shuffles, and
 * are split into even and odd ones on the way out. Each tap of the row filter is then a plain load.
 */
#include "mip/halve_kernels.h"

#include "texture/texels.h"

MT_INLINE vfloat box_of(vfloat left_sums, vfloat right_sums) {
    return (v_evens(left_sums, right_sums) + v_odds(left_sums, right_sums)) * 0.25F;
}

MT_INLINE unsigned box_texel_vectors(mt_coding coding, const uint8_t *top, const uint8_t *bottom,
                                     ptrdiff_t ahead, size_t count, mt_planes out) {
    const size_t size = mt_texel_size(coding);
    mt_findings findings = mt_no_findings();
    for (size_t next = 0; next < count; next += MT_LANES) {
        const size_t x = mt_vector_start(next, count);
        v_prefetch_span(top + 2 * x * size, ahead, size * 2 * MT_LANES);
        v_prefetch_span(bottom + 2 * x * size, ahead, size * 2 * MT_LANES);
        vfloat sums[2][4];
        MT_UNROLL for (size_t half = 0; half < 2; half++) {
            const size_t offset = (2 * x + half * MT_LANES) * size;
            vfloat below[4];
            mt_decode_texels(coding, top + offset, sums[half], &findings);
            mt_decode_texels(coding, bottom + offset, below, &findings);
            MT_UNROLL for (int c = 0; c < mt_decoded_planes(coding); c++) sums[half][c] += below[c];
        }
        MT_UNROLL for (int c = 0; c < mt_decoded_planes(coding); c++) {
            if (c < 3 || coding.planes == 4)
                v_store(out.data + c * out.stride + x, box_of(sums[0][c], sums[1][c]));
        }
    }
    return mt_findings_bits(coding, &findings);
}

static unsigned box_texels(const mt_coding *given, const uint8_t *top, ptrdiff_t pitch,
                           size_t count, mt_planes out) {
    mt_coding coding = *given;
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
    for (int c = 0; c < planes; c++, top += stride, bottom += stride, out.data += out.stride)
        for (size_t x = 0; x < count; x += MT_LANES)
            v_store(out.data + x,
                    box_of(v_load(top + 2 * x) + v_load(bottom + 2 * x),
                           v_load(top + 2 * x + MT_LANES) + v_load(bottom + 2 * x + MT_LANES)));
}

/* `even` picks the symmetric form, which halves the multiplications. */
MT_INLINE vfloat weigh(const vfloat *values, const vfloat *weights, int taps, bool even) {
    vfloat sum = even ? (values[0] + values[taps - 1]) * weights[0] : values[0] * weights[0];
    const int terms = even ? taps / 2 : taps;
    MT_UNROLL for (int k = 1; k < terms; k++) {
        sum += (even ? values[k] + values[taps - 1 - k] : values[k]) * weights[k];
    }
    return sum;
}

MT_INLINE void even_weights(const mt_axis *axis, int taps, vfloat *weights) {
    MT_UNROLL for (int k = 0; k < taps / 2; k++) {
        weights[k] = v_splat(axis->filter->weights[taps / 2 - 1 - k]);
    }
}

/* Leaves the even and odd columns of each output row in a pair of scratch planes. */
MT_INLINE void filter_columns(const mt_filter_job *job, size_t plane, int taps) {
    const bool even = taps % 2 == 0;
    vfloat weights[MT_BATCH_ROWS][MT_MAX_TAPS];
    for (int r = 0; r < MT_BATCH_ROWS; r++) {
        if (even) {
            even_weights(job->y, taps, weights[r]);
            continue;
        }
        MT_UNROLL for (int k = 0; k < taps; k++) {
            weights[r][k] = v_splat(job->y->odd_weights[k * job->y->stride + job->row + r]);
        }
    }
    const float *rows[MT_MAX_TAPS + MT_BATCH_EXTRA_ROWS];
    MT_UNROLL for (int k = 0; k < taps + MT_BATCH_EXTRA_ROWS; k++) rows[k] =
        job->source[k] + plane * job->source_stride;
    const mt_planes out = job->scratch;
    const size_t pairs = job->count - 1 + (size_t)(job->x->taps + 1) / 2;
    for (size_t x = 0; x < pairs; x += MT_LANES) {
        vfloat sums[MT_BATCH_ROWS][2];
        MT_UNROLL for (size_t half = 0; half < 2; half++) {
            vfloat values[MT_MAX_TAPS + MT_BATCH_EXTRA_ROWS];
            MT_UNROLL for (int k = 0; k < taps + MT_BATCH_EXTRA_ROWS; k++) values[k] =
                v_load(rows[k] + 2 * x + half * MT_LANES);
            MT_UNROLL for (int r = 0; r < MT_BATCH_ROWS; r++) {
                sums[r][half] = weigh(values + 2 * r, weights[even ? 0 : r], taps, even);
            }
        }
        MT_UNROLL for (size_t r = 0; r < MT_BATCH_ROWS; r++) {
            v_store(out.data + 2 * r * out.stride + x, v_evens(sums[r][0], sums[r][1]));
            v_store(out.data + (2 * r + 1) * out.stride + x, v_odds(sums[r][0], sums[r][1]));
        }
    }
}

MT_INLINE void filter_rows(const mt_filter_job *job, size_t plane, int taps) {
    const bool even = taps % 2 == 0;
    const size_t count = job->count, stride = job->scratch.stride, weight_stride = job->x->stride;
    const float *odd_weights = even ? NULL : job->x->odd_weights + job->column;
    vfloat weights[MT_MAX_TAPS];
    if (even)
        even_weights(job->x, taps, weights);
    for (size_t r = 0; r < (size_t)job->row_count; r++) {
        const float *columns = job->scratch.data + 2 * r * stride;
        float *out = job->out[r].data + plane * job->out[r].stride;
        for (size_t x = 0; x < count; x += MT_LANES) {
            vfloat values[MT_MAX_TAPS];
            MT_UNROLL for (int k = 0; k < taps; k++) {
                values[k] = v_load_offset(columns + k % 2 * stride + x, k / 2);
                if (!even)
                    weights[k] = v_load(odd_weights + k * weight_stride + x);
            }
            v_store(out + x, weigh(values, weights, taps, even));
        }
    }
}

#define TAP_COUNTS(X) X(2) X(3) X(4) X(5) X(7) X(8) X(9) X(11) X(12) X(13) X(15)
#define DEFINE_PASSES(taps)                                              \
    static void columns_##taps(const mt_filter_job *job, size_t plane) { \
        filter_columns(job, plane, taps);                                \
    }                                                                    \
    static void rows_##taps(const mt_filter_job *job, size_t plane) {    \
        filter_rows(job, plane, taps);                                   \
    }
TAP_COUNTS(DEFINE_PASSES)

typedef struct passes {
    void (*columns)(const mt_filter_job *, size_t), (*rows)(const mt_filter_job *, size_t);
} passes;

static passes passes_for(const mt_axis *axis) {
#define PASSES(taps) \
    case taps: return (passes){columns_##taps, rows_##taps};
    switch (axis->taps) {
        TAP_COUNTS(PASSES)
    default: __builtin_unreachable();
    }
}

static void filter(const mt_filter_job *job) {
    const passes down = passes_for(job->y), across = passes_for(job->x);
    for (size_t plane = 0; plane < (size_t)job->planes; plane++) {
        down.columns(job, plane);
        across.rows(job, plane);
    }
}

const struct mt_halve_kernels MT_PER_ISA(mt_halve_kernels) = {box_texels, box_planes, filter};
