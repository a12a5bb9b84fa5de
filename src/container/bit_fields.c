/* Unpacks the pixels of old DDS files: channels under bit masks, palette indices, and pairs that
 * share red and blue. A masked field is scaled to the full range of 8 or 16 bits, and rounded. */
#include "container/bit_fields.h"

#include <string.h>

static uint32_t largest_of(uint32_t mask) {
    return mask ? mask >> __builtin_ctz(mask) : 0;
}

bool mt_masks_are_valid(const mt_bit_fields *fields) {
    uint64_t all = 0;
    for (int c = 0; c < 4; c++) {
        const uint32_t largest = largest_of(fields->masks[c]);
        if (largest & (largest + 1) || (fields->signed_channels >> c & 1 && largest < 3))
            return false;
        all |= fields->masks[c];
    }
    return all && fields->bits % 8 == 0 && fields->bits <= 32 && !(all >> fields->bits);
}

multum_format mt_widened_format(const mt_bit_fields *fields, int channels) {
    mt_sample sample = MT_U8;
    for (int c = 0; c < 4; c++)
        if (largest_of(fields->masks[c]) > UINT8_MAX)
            sample = MT_U16;
    return mt_plain_format(sample, channels);
}

size_t mt_stored_row_size(const mt_bit_fields *fields, uint32_t width) {
    if (fields->kind == MT_PIXELS_RGBG || fields->kind == MT_PIXELS_GRGB)
        return ((size_t)width + 1) / 2 * 4;
    return (size_t)width * fields->bits / 8;
}

static void widen_channel(const mt_bit_fields *fields, int channel, const uint8_t *stored,
                          uint32_t width, const mt_format *format, uint8_t *row) {
    const uint32_t mask = fields->masks[channel];
    const int shift = mask ? __builtin_ctz(mask) : 0;
    const bool is_signed = fields->signed_channels >> channel & 1;
    const uint32_t sign_bit = is_signed ? largest_of(mask) / 2 + 1 : 0;
    /* The two lowest signed values both mean -1, so there is one step fewer. */
    const uint32_t steps = largest_of(mask) - is_signed;
    const double one = mt_sample_one(format->sample);
    const double scale = mask ? one / steps : 0;
    /* Just over a half, so that an exact half rounds up despite the rounding of `scale`. */
    const double offset = !mask && channel == 3 ? one : 0.5001;
    const size_t size = fields->bits / 8;
    for (size_t x = 0; x < width; x++, stored += size) {
        uint32_t pixel = 0;
        for (size_t i = 0; i < size; i++)
            pixel |= (uint32_t)stored[i] << 8 * i;
        uint32_t field = ((pixel & mask) >> shift) ^ sign_bit;
        field -= is_signed && field;
        const uint16_t value = (uint16_t)(field * scale + offset);
        const size_t index = x * format->channels + (size_t)channel;
        if (format->sample == MT_U8)
            row[index] = (uint8_t)value;
        else
            memcpy(row + 2 * index, &value, sizeof value);
    }
}

static void widen_pairs(bool green_first, const uint8_t *stored, uint32_t width, uint8_t *row) {
    for (size_t x = 0; x < width; x++, row += 4) {
        const uint8_t *pair = stored + x / 2 * 4;
        row[0] = pair[green_first];
        row[1] = pair[x % 2 * 2 + !green_first];
        row[2] = pair[2 + green_first];
        row[3] = UINT8_MAX;
    }
}

void mt_widen_row(const mt_bit_fields *fields, const uint8_t *palette, const uint8_t *stored,
                  uint32_t width, multum_format format, uint8_t *row) {
    const mt_format *to = mt_format_of(format);
    if (fields->kind == MT_PIXELS_MASKED) {
        for (int c = 0; c < to->channels; c++)
            widen_channel(fields, c, stored, width, to, row);
    } else if (fields->kind == MT_PIXELS_INDEXED) {
        for (size_t x = 0; x < width; x++)
            memcpy(row + 4 * x, palette + 4 * stored[x * fields->bits / 8], 4);
        if (fields->masks[3])
            widen_channel(fields, 3, stored, width, to, row);
    } else {
        widen_pairs(fields->kind == MT_PIXELS_GRGB, stored, width, row);
    }
}
