/* The vector type: the compiler's vector extensions, as wide as the instruction set that the
 * including file is being compiled for.
 *
 * Every operation gives the same bits in each lane on every instruction set, so a kernel that never
 * combines lanes gives the same bytes everywhere. That rules out fused multiply-adds and
 * approximate reciprocals. A comparison gives a mask: a vint of 0 or -1 in each lane.
 *
 *   vector/types.h    the types, plain loads and stores
 *   vector/generic.h  the operations that an instruction set may speed up, in portable form
 *   vector/x86.h      faster forms for SSE2, AVX2 and AVX-512, with a header for each
 *   vector/neon.h     faster forms for AArch64; only these two kinds of header hold intrinsics
 *   this file         operations that are built from the others
 *
 * A new instruction set needs only a header like neon.h, with the operations that it is good at. */
#ifndef MT_BASE_VECTOR_H
#define MT_BASE_VECTOR_H

#if defined(__SSE2__) && !defined(MT_GENERIC_VECTORS)
#include "base/vector/x86.h"
#elif defined(__aarch64__) && !defined(MT_GENERIC_VECTORS)
#include "base/vector/neon.h"
#endif

#include "base/vector/generic.h"

/* Masks and arithmetic */

MT_INLINE bool v_any(vint mask) {
    return v_mask_bits(mask) != 0;
}

MT_INLINE bool v_all(vint mask) {
    return v_mask_bits(mask) == (1U << MT_LANES) - 1;
}

/* NaN becomes `low`. */
MT_INLINE vfloat v_clamp(vfloat v, float low, float high) {
    return v_min(v_max(v, v_splat(low)), v_splat(high));
}

/* The polynomial with `count` coefficients, the constant first, by Horner's rule. */
MT_INLINE vfloat v_polynomial(vfloat x, const float *coefficients, int count) {
    vfloat sum = v_splat(coefficients[count - 1]);
    MT_UNROLL for (int i = count - 2; i >= 0; i--) {
        sum = sum * x + coefficients[i];
    }
    return sum;
}

/* The field of `bits` bits at bit `shift` of each lane. Both are constant multiples of 8. */
MT_INLINE vint v_field(vuint words, int shift, int bits) {
    if (shift + bits == 32)
        return (vint)(words >> shift);
    if (bits == 8 && shift > 0)
        return v_middle_byte(words, shift);
    return (vint)(words >> shift & ((1U << bits) - 1));
}

/* Moving lanes */

/* The first half of a0 b0 a1 b1 and so on. With v_zip_high, it undoes v_evens and v_odds. */
MT_INLINE vfloat v_zip_low(vfloat a, vfloat b) {
#define MT_ZIP_LOW(i) ((i) / 2 + (i) % 2 * MT_LANES)
    return MT_SHUFFLE(a, b, MT_ZIP_LOW);
}

MT_INLINE vfloat v_zip_high(vfloat a, vfloat b) {
#define MT_ZIP_HIGH(i) (MT_ZIP_LOW(i) + MT_LANES / 2)
    return MT_SHUFFLE(a, b, MT_ZIP_HIGH);
}

/* Each lane's neighbour in a row where `before`, v and `after` follow one another. */
MT_INLINE vfloat v_left_neighbours(vfloat before, vfloat v) {
#define MT_LEFT(i) ((i) + MT_LANES - 1)
    return MT_SHUFFLE(before, v, MT_LEFT);
}

MT_INLINE vfloat v_right_neighbours(vfloat v, vfloat after) {
#define MT_RIGHT(i) ((i) + 1)
    return MT_SHUFFLE(v, after, MT_RIGHT);
}

/* Fills each quarter with its own lane `lane`, a constant from 0 to 3. */
MT_INLINE vint v_broadcast_lane(vint v, int lane) {
#define MT_LANE_0(i) ((i) / 4 * 4)
#define MT_LANE_1(i) (MT_LANE_0(i) + 1)
#define MT_LANE_2(i) (MT_LANE_0(i) + 2)
#define MT_LANE_3(i) (MT_LANE_0(i) + 3)
    switch (lane) {
    case 0: return MT_SHUFFLE(v, v, MT_LANE_0);
    case 1: return MT_SHUFFLE(v, v, MT_LANE_1);
    case 2: return MT_SHUFFLE(v, v, MT_LANE_2);
    default: return MT_SHUFFLE(v, v, MT_LANE_3);
    }
}

/* Transposes the 4x4 matrix in each quarter of four vectors. */
MT_INLINE void v_transpose_quarters(const vfloat rows[4], vfloat columns[4]) {
#define MT_PAIRS_LOW(i) ((i) / 4 * 4 + (i) % 4 / 2 + (i) % 2 * MT_LANES)
#define MT_PAIRS_HIGH(i) (MT_PAIRS_LOW(i) + 2)
    const vfloat low[2] = {MT_SHUFFLE(rows[0], rows[2], MT_PAIRS_LOW),
                           MT_SHUFFLE(rows[1], rows[3], MT_PAIRS_LOW)};
    const vfloat high[2] = {MT_SHUFFLE(rows[0], rows[2], MT_PAIRS_HIGH),
                            MT_SHUFFLE(rows[1], rows[3], MT_PAIRS_HIGH)};
    columns[0] = MT_SHUFFLE(low[0], low[1], MT_PAIRS_LOW);
    columns[1] = MT_SHUFFLE(low[0], low[1], MT_PAIRS_HIGH);
    columns[2] = MT_SHUFFLE(high[0], high[1], MT_PAIRS_LOW);
    columns[3] = MT_SHUFFLE(high[0], high[1], MT_PAIRS_HIGH);
}

/* Records: structures of 1, 2 or 4 words of 32 bits, one after another in memory. Each lane has one
 * record, whose word i is in words[i]. */

MT_INLINE void v_load_records(const void *from, int word_count, vfloat *words) {
    vfloat in[4];
    MT_UNROLL for (int i = 0; i < word_count; i++) {
        in[i] = v_load((const char *)from + i * sizeof in[0]);
    }
    if (word_count == 1) {
        words[0] = in[0];
    } else if (word_count == 2) {
        words[0] = v_evens(in[0], in[1]);
        words[1] = v_odds(in[0], in[1]);
    } else {
        const vfloat even[2] = {v_evens(in[0], in[1]), v_evens(in[2], in[3])};
        const vfloat odd[2] = {v_odds(in[0], in[1]), v_odds(in[2], in[3])};
        words[0] = v_evens(even[0], even[1]);
        words[2] = v_odds(even[0], even[1]);
        words[1] = v_evens(odd[0], odd[1]);
        words[3] = v_odds(odd[0], odd[1]);
    }
}

MT_INLINE void v_store_records(void *to, int word_count, const vfloat *words) {
    vfloat out[4];
    if (word_count == 1) {
        out[0] = words[0];
    } else if (word_count == 2) {
        out[0] = v_zip_low(words[0], words[1]);
        out[1] = v_zip_high(words[0], words[1]);
    } else {
        const vfloat even[2] = {v_zip_low(words[0], words[2]), v_zip_high(words[0], words[2])};
        const vfloat odd[2] = {v_zip_low(words[1], words[3]), v_zip_high(words[1], words[3])};
        out[0] = v_zip_low(even[0], odd[0]);
        out[1] = v_zip_high(even[0], odd[0]);
        out[2] = v_zip_low(even[1], odd[1]);
        out[3] = v_zip_high(even[1], odd[1]);
    }
    MT_UNROLL for (int i = 0; i < word_count; i++) {
        v_store((char *)to + i * sizeof out[0], out[i]);
    }
}

/* Prefetching and gathering */

/* Prefetches `size` bytes at `offset` from `base`. They may lie outside the buffer, since a
 * prefetch cannot fault. */
MT_INLINE void v_prefetch_span(const void *base, intptr_t offset, size_t size) {
    MT_UNROLL for (size_t line = 0; line < size; line += 64) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)offset + line), 0, 2);
    }
}

/* A 64-bit address for each lane: first the even lanes', then the odd ones'. */
typedef struct vaddress {
    vwide halves[2];
} vaddress;

/* From the low and the high 32 bits of each lane's address. */
MT_INLINE vaddress v_make_addresses(vint low, vint high) {
    const uint64_t word = UINT32_MAX;
    return (vaddress){
        {((vwide)low & word) | (vwide)high << 32, (vwide)low >> 32 | ((vwide)high & ~word)}};
}

/* Moves each address on by `index`, which is unsigned, times `size` bytes. */
MT_INLINE vaddress v_offset_addresses(vaddress start, vint index, uint32_t size) {
    return (vaddress){{start.halves[0] + v_widen_times((vwide)index, size),
                       start.halves[1] + v_widen_times((vwide)index >> 32, size)}};
}

MT_INLINE const char *v_address_in(const vaddress *addresses, int lane) {
    const char *address;
    memcpy(&address, (const uint64_t *)&addresses->halves[lane % 2] + lane / 2, sizeof address);
    return address;
}

/* Prefetches the address of every `step`th lane. */
MT_INLINE void v_prefetch_lanes(vaddress *addresses, int step) {
    __asm__("" : "+m"(*addresses)); /* reloading them beats extracting them from registers */
    MT_UNROLL for (int lane = 0; lane < MT_LANES; lane += step) {
        __builtin_prefetch(v_address_in(addresses, lane));
    }
}

/* Each quarter gets the 16 bytes that its own lane `lane` points at, moved on by that lane of
 * `steps`, if given, and by `offset`. Plain loads are much faster than the processor's gathers. */
MT_INLINE vfloat v_load_quarters(const vaddress *addresses, const vint *steps, int lane,
                                 int offset) {
    vquad quarters[MT_LANES / 4];
    MT_UNROLL for (int i = 0; i < MT_LANES / 4; i++, lane += 4) {
        uint32_t step = 0;
        if (steps)
            memcpy(&step, (const uint32_t *)steps + lane, sizeof step);
        memcpy(&quarters[i], v_address_in(addresses, lane) + step + offset, sizeof quarters[i]);
    }
    return v_join_quarters(quarters);
}

#endif
