/* Pixels that no multum_format describes, as Direct3D 9 had many: widened to one as they are read.
 */
#ifndef MT_CONTAINER_BIT_FIELDS_H
#define MT_CONTAINER_BIT_FIELDS_H

#include "texture/format.h"

typedef enum mt_pixel_kind {
    MT_PIXELS_AS_FORMAT, /* nothing to widen */
    MT_PIXELS_MASKED,
    MT_PIXELS_INDEXED, /* the low byte is an index; a mask for alpha overrides the palette's */
    MT_PIXELS_RGBG,    /* pairs that share red and blue, as these four bytes */
    MT_PIXELS_GRGB
} mt_pixel_kind;

typedef struct mt_bit_fields {
    mt_pixel_kind kind;
    uint32_t bits;            /* of a pixel: 8, 16, 24 or 32 */
    uint32_t masks[4];        /* by the format's channels; 0 reads as 0, or in the fourth as 1 */
    unsigned signed_channels; /* bit c: two's complement, widened with 0 at half of the range */
} mt_bit_fields;

enum { MT_PALETTE_SIZE = 256 * 4 };

/* Whether each mask is one run of bits within the pixel, and some mask is. */
bool mt_masks_are_valid(const mt_bit_fields *fields);

/* The unsigned format that loses nothing of fields of up to 16 bits. */
multum_format mt_widened_format(const mt_bit_fields *fields, int channels);

size_t mt_stored_row_size(const mt_bit_fields *fields, uint32_t width);

/* `palette` is RGBA, and is needed for indices only. */
void mt_widen_row(const mt_bit_fields *fields, const uint8_t *palette, const uint8_t *stored,
                  uint32_t width, multum_format format, uint8_t *row);

#endif
