/* Reads one channel of an image, in any uncompressed format, into a row of a tile. */
#include "mip/coverage/kernels.h"

#include "texture/texels.h"

MT_INLINE void load_channel(mt_coding coding, const uint8_t *texels, int channel, size_t count,
                            ptrdiff_t prefetch, float offset, float *to) {
    const size_t size = mt_texel_size(coding);
    for (size_t next = 0; next < count; next += MT_LANES) {
        const size_t x = mt_vector_start(next, count);
        vfloat samples[4];
        v_prefetch_span(texels + x * size, prefetch, MT_LANES * size);
        mt_load_samples(coding, texels + x * size, samples);
        /* Indexing `samples` by a variable would move them from registers to memory. */
        vfloat value = samples[0];
        MT_UNROLL for (int other = 1; other < coding.channels; other++) {
            value = other == channel ? samples[other] : value;
        }
        v_store(to + x, v_clamp(value * (1 / mt_sample_one(coding.sample)), 0, 1) - offset);
    }
}

static void load(mt_channel from, int x, int y, int count, float offset, float *to) {
    mt_coding coding = mt_raw_coding(from.image->format);
    const uint8_t *texels = mt_texel(from.image, x, y);
    const ptrdiff_t prefetch = MT_COVERAGE_PREFETCH_ROWS * from.image->pitch;
    mt_short_row padded;
    if (count < MT_LANES) {
        texels = mt_pad_row(&padded, texels, (size_t)count * mt_texel_size(coding),
                            MT_LANES * mt_texel_size(coding));
        count = MT_LANES;
    }
    MT_SPECIALISE(coding,
                  load_channel(coding, texels, from.index, (size_t)count, prefetch, offset, to));
}

const struct mt_coverage_load_kernels MT_PER_ISA(mt_coverage_load_kernels) = {.load = load};
