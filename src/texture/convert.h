/* Whole-image conversion between formats that are not made of blocks. */
#ifndef MT_TEXTURE_CONVERT_H
#define MT_TEXTURE_CONVERT_H

#include "texture/texel_kernels.h"
#include "texture/texture.h"

/* For each of r, g, b, a: the channel it comes from, or one of these. */
enum { MT_SWIZZLE_ZERO = 4, MT_SWIZZLE_ONE = 5 };
typedef struct mt_swizzle {
    uint8_t from[4];
} mt_swizzle;

/* Four of "rgba01" in any letter case, or "" for no change. */
bool mt_parse_swizzle(const char text[5], mt_swizzle *swizzle);

/* Parses a texture's own swizzle, and fails the call if it is malformed. */
bool mt_texture_swizzle(mt_call *call, const multum_texture *texture, mt_swizzle *swizzle);

/* How a format with `channels` reads: the missing ones are (0, 0, 0, 1). */
mt_swizzle mt_native_swizzle(int channels);

/* `first`, and then `second` on its result. */
mt_swizzle mt_compose_swizzles(mt_swizzle first, mt_swizzle second);

/* Whether the first `channels` all stay where they are. */
bool mt_swizzle_keeps(mt_swizzle swizzle, int channels);

/* The images have one size and may be the same image. `from` may be packed: the recoding then
 * loads its mt_decoded_format. */
bool mt_convert(mt_call *call, const mt_image *from, const mt_image *to,
                const mt_recoding *recoding);

/* The stored values as tightly packed RGBA floats, finite, with white as 1. */
bool mt_read_floats(mt_call *call, const mt_image *from, float (*texels)[4]);

/* Moves channels and keeps their values. `to` is plain, with `from`'s sample type. */
bool mt_rearrange(mt_call *call, const mt_image *from, const mt_image *to, mt_swizzle swizzle);

static inline bool mt_copy_image(mt_call *call, const mt_image *from, const mt_image *to) {
    return mt_rearrange(call, from, to, mt_native_swizzle(4));
}

/* One channel of a plain image. */
typedef struct mt_channel {
    const mt_image *image;
    int index;
} mt_channel;

/* Sets `to` to `from` times `scale` plus `offset`, where 1 is white in any format. The images have
 * one size and may be the same. A `from` with no image is 0. */
bool mt_move_channel(mt_call *call, mt_channel from, mt_channel to, float scale, float offset);

/* Takes the first `channels` of a plain float image from -1..1 to 0..1, in place. */
bool mt_remove_sign(mt_call *call, const mt_image *image, int channels);

/* Adds to `counts` the samples of a float image that are not finite, or are outside the coding's
 * range. With `fix`, the former are replaced in the image, as a guarded load would replace them. */
bool mt_survey_floats(mt_call *call, const mt_image *image, const mt_coding *coding, bool fix,
                      mt_float_counts *counts);

#endif
