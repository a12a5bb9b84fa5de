/* The loops that take a row of texels to planes of floats and back, one for each layout, around the
 * inline functions of texels.h. Packed formats, whose channels are not whole samples in RGBA order,
 * are first unpacked to a plain format. */
#include "texture/texel_kernels.h"

#include "texture/texels.h"

MT_INLINE unsigned load_vectors(mt_coding coding, const uint8_t *texels, size_t count,
                                ptrdiff_t ahead, mt_planes planes) {
    const size_t size = mt_texel_size(coding);
    mt_findings findings = mt_no_findings();
    for (size_t next = 0; next < count; next += MT_LANES) {
        const size_t x = mt_vector_start(next, count);
        vfloat values[4];
        v_prefetch_span(texels + x * size, ahead, MT_LANES * size);
        mt_decode_texels(coding, texels + x * size, values, &findings);
        MT_UNROLL for (int c = 0; c < mt_decoded_planes(coding); c++) {
            if (c < 3 || coding.planes == 4)
                v_store(planes.data + c * planes.stride + x, values[c]);
        }
    }
    return mt_findings_bits(coding, &findings);
}

static unsigned load(const mt_coding *given, const uint8_t *texels, size_t count, ptrdiff_t ahead,
                     mt_planes planes) {
    mt_coding coding = *given;
    mt_short_row padded;
    if (count < MT_LANES) {
        texels = mt_pad_row(&padded, texels, count * mt_texel_size(coding),
                            MT_LANES * mt_texel_size(coding));
        count = MT_LANES;
    }
    MT_SPECIALISE(coding, return load_vectors(coding, texels, count, ahead, planes));
    return 0;
}

MT_INLINE void store_vectors(mt_coding coding, const float *const given[4], size_t count,
                             ptrdiff_t ahead, uint8_t *texels) {
    const size_t size = mt_texel_size(coding);
    /* A copy, so that storing bytes does not force the pointers to be read again. */
    const float *const planes[4] = {given[0], given[1], given[2],
                                    given[coding.planes == 4 ? 3 : 0]};
    const bool streams =
        size >= 8 && coding.streams && (uintptr_t)texels % 64 == 0 && count % MT_LANES == 0;
    for (size_t next = 0; next < count; next += MT_LANES) {
        const size_t x = mt_vector_start(next, count);
        vfloat values[4], encoded[4];
        MT_UNROLL for (int c = 0; c < mt_decoded_planes(coding); c++) {
            values[c] = v_load(planes[c] + x);
        }
        if (streams) {
            mt_encode_texels(coding, values, (uint8_t *)encoded);
            MT_UNROLL for (size_t i = 0; i < size / 4; i++) {
                v_stream(texels + x * size + i * sizeof encoded[0], encoded[i]);
            }
        } else {
            v_prefetch_span(texels + x * size, ahead, MT_LANES * size);
            mt_encode_texels(coding, values, texels + x * size);
        }
    }
    if (streams)
        v_end_streaming();
}

static void store(const mt_coding *given, const float *const planes[4], size_t count,
                  ptrdiff_t ahead, uint8_t *texels) {
    mt_coding coding = *given;
    mt_short_row padded;
    const bool is_short = count < MT_LANES;
    MT_SPECIALISE(coding, store_vectors(coding, planes, is_short ? MT_LANES : count, ahead,
                                        is_short ? padded.bytes : texels));
    if (is_short)
        memcpy(texels, padded.bytes, count * mt_texel_size(coding));
}

/* Unpacks texels of `channels` whole samples of `size` bytes. A missing alpha gets the bits of
 * `opaque`. The compiler vectorises these loops. */
MT_INLINE void reorder(const uint8_t *restrict texels, size_t count, uint8_t *restrict plain,
                       size_t size, size_t channels, bool blue_first, uint32_t opaque) {
    for (size_t x = 0; x < count; x++, texels += channels * size, plain += 4 * size) {
        memcpy(plain, texels + (blue_first ? 2 * size : 0), size);
        memcpy(plain + size, texels + size, size);
        memcpy(plain + 2 * size, texels + (blue_first ? 0 : 2 * size), size);
        memcpy(plain + 3 * size, channels == 4 ? (const void *)(texels + 3 * size) : &opaque, size);
    }
}

MT_INLINE vfloat unorm_field(vint word, int shift, int bits, float one) {
    const int largest = (1 << bits) - 1;
    return v_to_float(word >> shift & largest) * (one / (float)largest);
}

MT_INLINE void unpack_bit_fields(multum_format format, const uint8_t *texels, uint8_t *plain) {
    /* The formats from MULTUM_FORMAT_RGB565 on, in order. */
    static const struct {
        int shift[4], bits[4];
    } layouts[] = {{.shift = {11, 5, 0, 0}, .bits = {5, 6, 5, 0}},
                   {.shift = {12, 8, 4, 0}, .bits = {4, 4, 4, 4}},
                   {.shift = {11, 6, 1, 0}, .bits = {5, 5, 5, 1}},
                   {.shift = {0, 10, 20, 30}, .bits = {10, 10, 10, 2}}};
    const bool wide = format >= MULTUM_FORMAT_RGB10A2;
    const vint word = wide ? (vint)v_load(texels) : v_load_u16(texels);
    vfloat samples[4] = {[3] = v_splat(1)};
    if (format == MULTUM_FORMAT_RG11B10F) { /* half floats with the sign and low bits cut off */
        samples[0] = v_from_half((word & 0x7FF) << 4);
        samples[1] = v_from_half((word >> 11 & 0x7FF) << 4);
        samples[2] = v_from_half((word >> 22 & 0x3FF) << 5);
        mt_store_samples((mt_coding){.sample = MT_F16, .channels = 4}, samples, plain);
    } else if (format ==
               MULTUM_FORMAT_RGB9E5) { /* 9-bit mantissas under one exponent, biased by 15 */
        const vfloat step = (vfloat)(((word >> 27 & 31) + 127 - 15 - 9) << 23);
        for (int c = 0; c < 3; c++)
            samples[c] = v_to_float(word >> 9 * c & 511) * step;
        mt_store_samples((mt_coding){.sample = MT_F32, .channels = 4}, samples, plain);
    } else {
        const float one = wide ? 65535.0F : 255.0F;
        for (int c = 0; c < 4; c++) {
            const int layout = (int)format - MULTUM_FORMAT_RGB565;
            const int bits = layouts[layout].bits[c];
            samples[c] =
                bits ? unorm_field(word, layouts[layout].shift[c], bits, one) : v_splat(one);
        }
        if (wide)
            mt_store_samples((mt_coding){.sample = MT_U16, .channels = 4}, samples, plain);
        else
            mt_store_samples((mt_coding){.sample = MT_U8, .channels = 4}, samples, plain);
    }
}

/* Unpacks signed integers to floats. The two lowest integers both mean -1. */
static void unpack_snorm(multum_format format, const uint8_t *texels, size_t count,
                         uint8_t *plain) {
    const bool wide = mt_unorm_sample(format) == MT_U16;
    const float one = wide ? INT16_MAX : INT8_MAX;
    const size_t samples = count * mt_format_of(format)->channels;
    for (size_t i = 0; i < samples; i++) {
        const float stored = wide ? (float)(int16_t)(texels[2 * i] | texels[2 * i + 1] << 8)
                                  : (float)(int8_t)texels[i];
        const float value = stored < -one ? -1 : stored / one;
        memcpy(plain + i * sizeof value, &value, sizeof value);
    }
}

enum { HALF_ONE_BITS = 0x3C00, FLOAT_ONE_BITS = 0x3F800000 };

static void unpack(multum_format format, const uint8_t *texels, size_t count, uint8_t *plain) {
    switch (format) {
    case MULTUM_FORMAT_RGB8: reorder(texels, count, plain, 1, 3, false, 0xFF); return;
    case MULTUM_FORMAT_BGR8: reorder(texels, count, plain, 1, 3, true, 0xFF); return;
    case MULTUM_FORMAT_BGRA8: reorder(texels, count, plain, 1, 4, true, 0); return;
    case MULTUM_FORMAT_RGB16: reorder(texels, count, plain, 2, 3, false, 0xFFFF); return;
    case MULTUM_FORMAT_RGB16F: reorder(texels, count, plain, 2, 3, false, HALF_ONE_BITS); return;
    case MULTUM_FORMAT_RGB32F: reorder(texels, count, plain, 4, 3, false, FLOAT_ONE_BITS); return;
    default: break;
    }
    if (mt_is_snorm(format)) {
        unpack_snorm(format, texels, count, plain);
        return;
    }
    const size_t size = mt_format_of(format)->block_size;
    const size_t plain_size = mt_format_of(mt_decoded_format(format))->block_size;
    for (size_t x = 0; x < count; x += MT_LANES) {
        mt_short_row padded;
        const uint8_t *from = texels + x * size;
        if (count - x < MT_LANES)
            from = mt_pad_row(&padded, from, (count - x) * size, MT_LANES * size);
        unpack_bit_fields(format, from, plain + x * plain_size);
    }
}

static void check_floats(const mt_coding *coding, uint8_t *samples, size_t count, bool fix,
                         mt_float_counts *counts) {
    const bool half = coding->sample == MT_F16;
    const size_t size = half ? 2 : 4;
    for (size_t x = 0; x < count; x += MT_LANES) {
        const size_t bytes = (count - x < MT_LANES ? count - x : MT_LANES) * size;
        uint8_t last[MT_LANES * 4] = {0};
        uint8_t *at = samples + x * size;
        const uint8_t *from = bytes < MT_LANES * size ? memcpy(last, at, bytes) : at;
        const vfloat values = half ? v_from_half(v_load_u16(from)) : v_load(from);
        const vint finite = v_abs(values) < INFINITY;
        const vint outside = (values < coding->low) | (values > coding->high);
        counts->not_finite += (unsigned)__builtin_popcount(v_mask_bits(~finite));
        counts->out_of_range += (unsigned)__builtin_popcount(v_mask_bits(finite & outside));
        if (!fix || v_all(finite))
            continue;
        if (half)
            v_store_u16(last, v_to_half(mt_make_finite(values)));
        else
            v_store(last, mt_make_finite(values));
        memcpy(at, last, bytes);
    }
}

const struct mt_texel_kernels MT_PER_ISA(mt_texel_kernels) = {
    .load = load, .store = store, .unpack = unpack, .check_floats = check_floats};
