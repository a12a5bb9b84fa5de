/* Version 1 of meshopt's attribute stream, and its colour filter, from the appendices of the
 * KHR_meshopt_compression specification.
 *
 * The stream stores each element as its difference from the one before. Elements come in blocks of
 * up to 256, and a block holds one plane of deltas for each byte of the element. A plane is packed
 * in groups of 16, at 0 to 8 bits a delta, and a delta with all its bits set stands for a whole
 * byte that follows the group. The stream ends with the element before the first, and with the kind
 * of difference that each four bytes use. All the planes are unpacked into the output first, and
 * the differences are then summed in place. */
#include "import/model/meshopt_khr.h"

#include "base/maths.h"

#include <string.h>

enum { GROUP = 16, MAX_ELEMENTS = 256, BLOCK_BYTES = 8192, MIN_TAIL = 24 };
enum { NARROW_GROUPS, WIDE_GROUPS, ALL_ZERO, LITERAL }; /* how a plane is stored */
enum { BYTE_DELTAS, SHORT_DELTAS, ROTATED_XOR };        /* how four bytes differ */

typedef struct cursor {
    const uint8_t *at, *end;
} cursor;

/* NULL if the stream ends first. */
static const uint8_t *take(cursor *in, size_t size) {
    if ((size_t)(in->end - in->at) < size)
        return NULL;
    in->at += size;
    return in->at - size;
}

static bool unpack_group(cursor *in, unsigned bits, uint8_t deltas[GROUP]) {
    const uint8_t *packed = take(in, GROUP * bits / 8);
    if (!packed)
        return false;
    const unsigned sentinel = (1U << bits) - 1;
    for (unsigned i = 0; bits && i < GROUP; i++) {
        /* Single bits run up from the low end of a byte, and wider fields down from the top. */
        const unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        deltas[i] = (uint8_t)(packed[i * bits / 8] >> shift & sentinel);
        if (bits < 8 && deltas[i] == sentinel) {
            const uint8_t *whole = take(in, 1);
            if (!whole)
                return false;
            deltas[i] = *whole;
        }
    }
    return true;
}

static unsigned two_bits(const uint8_t *fields, size_t index) {
    return fields[index / 4] >> index % 4 * 2 & 3;
}

/* `deltas` starts zeroed. */
static bool unpack_plane(cursor *in, unsigned control, size_t count, uint8_t deltas[MAX_ELEMENTS]) {
    static const unsigned widths[] = {0, 1, 2, 4, 8};
    if (control == ALL_ZERO)
        return true;
    if (control == LITERAL) {
        const uint8_t *literal = take(in, count);
        if (literal)
            memcpy(deltas, literal, count);
        return literal;
    }
    const size_t groups = (count + GROUP - 1) / GROUP;
    const uint8_t *header = take(in, (groups + 3) / 4);
    for (size_t i = 0; header && i < groups; i++)
        if (!unpack_group(in, widths[control + two_bits(header, i)], deltas + i * GROUP))
            return false;
    return header;
}

static bool unpack_block(cursor *in, size_t count, size_t stride, uint8_t *out) {
    const uint8_t *controls = take(in, stride / 4);
    for (size_t byte = 0; controls && byte < stride; byte++) {
        uint8_t deltas[MAX_ELEMENTS] = {0};
        if (!unpack_plane(in, two_bits(controls, byte), count, deltas))
            return false;
        for (size_t i = 0; i < count; i++)
            out[i * stride + byte] = deltas[i];
    }
    return controls;
}

static uint32_t add_difference(uint32_t previous, uint32_t delta, unsigned channel) {
    if ((channel & 15) == ROTATED_XOR) {
        const unsigned rotation = channel >> 4;
        return previous ^ (delta >> rotation | delta << ((32 - rotation) & 31));
    }
    const unsigned bits = channel == SHORT_DELTAS ? 16 : 8;
    const uint32_t mask = (1U << bits) - 1;
    uint32_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        const uint32_t zigzag = delta >> shift & mask;
        const uint32_t difference = zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1;
        sum |= (((previous >> shift) + difference) & mask) << shift;
    }
    return sum;
}

bool mt_decode_meshopt_attributes(const uint8_t *stream, size_t size, size_t count, size_t stride,
                                  uint8_t *out) {
    const size_t tail = stride + stride / 4;
    const size_t padded_tail = tail < MIN_TAIL ? MIN_TAIL : tail;
    if (size < 1 + padded_tail)
        return false;
    cursor in = {.at = stream + 1, .end = stream + size - padded_tail};
    const size_t block = mt_min_size(BLOCK_BYTES / stride / GROUP * GROUP, MAX_ELEMENTS);
    for (size_t first = 0; first < count; first += block)
        if (!unpack_block(&in, mt_min_size(block, count - first), stride, out + first * stride))
            return false;

    const uint8_t *baseline = stream + size - tail;
    for (size_t offset = 0; offset < stride; offset += 4) {
        const unsigned channel = baseline[stride + offset / 4];
        if (channel > SHORT_DELTAS && (channel & 15) != ROTATED_XOR)
            return false;
        uint32_t value;
        memcpy(&value, baseline + offset, sizeof value);
        for (size_t i = 0; i < count; i++) {
            uint32_t delta;
            memcpy(&delta, out + i * stride + offset, sizeof delta);
            value = add_difference(value, delta, channel);
            memcpy(out + i * stride + offset, &value, sizeof value);
        }
    }
    return in.at == in.end;
}

void mt_decode_meshopt_colors(uint8_t *data, size_t count, size_t stride) {
    const size_t size = stride / 4;
    const int one = size == 1 ? UINT8_MAX : UINT16_MAX;
    for (uint8_t *element = data; element < data + count * stride; element += stride) {
        int stored[4];
        for (size_t c = 0; c < 4; c++)
            stored[c] = size == 1 ? element[c] : element[2 * c] | element[2 * c + 1] << 8;
        /* Alpha's highest bit marks the precision, and chroma is signed. */
        int full = 1;
        while (full < stored[3])
            full = 2 * full + 1;
        const int luma = stored[0];
        const int orange = stored[1] > one / 2 ? stored[1] - one - 1 : stored[1];
        const int green = stored[2] > one / 2 ? stored[2] - one - 1 : stored[2];
        const int alpha = stored[3] & full >> 1;
        const int rgba[4] = {luma + orange - green, luma + green, luma - orange - green,
                             alpha << 1 | (alpha & 1)};
        for (size_t c = 0; c < 4; c++) {
            const int64_t value = ((int64_t)mt_clamp(rgba[c], 0, full) * one + full / 2) / full;
            for (size_t byte = 0; byte < size; byte++)
                element[c * size + byte] = (uint8_t)(value >> 8 * byte);
        }
    }
}
