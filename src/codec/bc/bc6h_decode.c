#include "codec/bc/bc6h_modes.h"
#include "codec/bc/bptc.h"

#include <stdlib.h>

enum { HALF_ONE = 0x3C00, HALF_SIGN = 0x8000 };

static int extend_sign(int value, int bits) {
    const int sign = 1 << (bits - 1);
    return (value ^ sign) - sign;
}

/* To the whole range of 16 bits, or of 15 and a sign. */
static int unquantize(int value, int bits, bool is_signed) {
    const int magnitude = abs(value), most = (1 << (bits - is_signed)) - 1;
    if (bits == 16 || value == 0)
        return value;
    const int wide =
        magnitude >= most ? 0xFFFF >> is_signed : ((magnitude << 15) + 0x4000) >> (bits - 1);
    return value < 0 ? -wide : wide;
}

static void take_endpoints(mt_bits *bits, const mt_bc6h_mode *mode, bool is_signed,
                           int values[12]) {
    for (const mt_bc6h_run *run = mode->runs; run < mode->runs + mode->run_count; run++) {
        if (run->first <= run->last)
            values[run->value] |= (int)mt_take_bits(bits, run->last - run->first + 1) << run->first;
        for (int bit = run->first; run->first > run->last && bit >= run->last; bit--)
            values[run->value] |= (int)mt_take_bits(bits, 1) << bit;
    }
    const int width = mode->endpoint_bits;
    /* Backwards, so that the first endpoint is still as stored when the others need it. */
    for (int i = 6 * mode->subsets; i-- > 0;) {
        if (i >= 3 && mode->delta_bits[0])
            values[i] = (values[i % 3] + extend_sign(values[i], mode->delta_bits[i % 3])) &
                        ((1 << width) - 1);
        values[i] =
            unquantize(is_signed ? extend_sign(values[i], width) : values[i], width, is_signed);
    }
}

/* The factor of 31/32 stops short of infinity. */
static uint16_t to_half(int value, bool is_signed) {
    return (uint16_t)((value < 0 ? HALF_SIGN : 0) | abs(value) * 31 >> (is_signed ? 5 : 6));
}

static void decode(const uint8_t *block, bool is_signed, uint16_t (*out)[4]) {
    mt_bits bits = mt_bits_of(block);
    const mt_bc6h_mode *mode = mt_bc6h_mode_of(mt_take_bits(&bits, block[0] & 2 ? 5 : 2));
    int values[12] = {0}, weights[MT_BLOCK_TEXELS] = {0};
    mt_partition partition = {0};
    if (mode) { /* a reserved one is black */
        take_endpoints(&bits, mode, is_signed, values);
        partition = mt_partition_of(mode->subsets, mt_take_bits(&bits, mode->subsets == 2 ? 5 : 0));
        mt_take_weights(&bits, mode->subsets == 2 ? 3 : 4, partition, weights);
    }
    for (int i = 0; i < MT_BLOCK_TEXELS; i++) {
        const int *ends = values + 6 * mt_subset_of(partition, i);
        for (int c = 0; c < 3; c++)
            out[i][c] = to_half(mt_interpolate(ends[c], ends[3 + c], weights[i]), is_signed);
        out[i][3] = HALF_ONE;
    }
}

void mt_decode_bc6h(const uint8_t *block, void *texels) {
    decode(block, false, texels);
}

void mt_decode_bc6h_signed(const uint8_t *block, void *texels) {
    decode(block, true, texels);
}
