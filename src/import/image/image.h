/* Source images: what each decoder gives, and the steps that they share. */
#ifndef MT_IMPORT_IMAGE_IMAGE_H
#define MT_IMPORT_IMAGE_IMAGE_H

#include "base/input.h"
#include "base/output.h"
#include "multum/bake.h"
#include "texture/color_space.h"

typedef struct mt_picture {
    const char *container;
    mt_image image;
    bool grey;   /* one channel is grey; a second is alpha */
    bool opaque; /* four channels, but the file had no alpha */
    bool premultiplied;
    bool multiplied_as_stored; /* in sRGB values, as image editors do it, and not in linear light */
    bool alpha_is_data;        /* the file says that its last channel is not opacity */
    bool is_signed;            /* floats from -1 to 1 that were signed integers */
    bool bottom_up;
    bool says_data; /* the file is marked as not colour */
    bool says_normal, says_color;
    bool cmyk;                  /* the four channels are inks, 255 for none */
    multum_transfer transfer;   /* AUTO if the file does not say */
    mt_color_space color_space; /* until it is converted */
    bool space_is_profile; /* it is an editor's tag, and is used where an ICC profile would be */
    multum_primaries primaries;
    const uint8_t *profile; /* ICC, or NULL */
    size_t profile_size;
    int orientation; /* EXIF's 1 to 8; 0 if there is none */
    uint32_t notes;  /* MULTUM_NOTE_ bits */
} mt_picture;

/* Whether turning it upright swaps its width and height. */
static inline bool mt_lies_sideways(const mt_picture *picture) {
    return picture->orientation >= 5;
}

typedef struct mt_decoding {
    mt_call *call;
    const mt_input *input;
    mt_picture picture;
    /* Sees the picture before it has texels, with the bytes that its decoder will need besides.
     * Returns false to stop there, whether or not it has failed the call. */
    bool (*admit)(struct mt_decoding *decoding, uint64_t working_memory);
    /* Optional. Decoders that work from the top say how many rows are final. */
    void (*rows_ready)(struct mt_decoding *decoding, int rows);
    void *user;
    /* Signed integers become floats from -1 to 1, and not unsigned with 0 in the middle. */
    bool keeps_sign;
} mt_decoding;

/* For `admit`: go on if the picture fits under the memory cap, or never. */
bool mt_admit_if_room(mt_decoding *decoding, uint64_t working_memory);
bool mt_stop_at_header(mt_decoding *decoding, uint64_t working_memory);

/* Decoders leave their outcome in the call's status. Each calls mt_admit once it knows the header,
 * and goes on only if that returns true. */
void mt_decode_png(mt_decoding *decoding);
void mt_decode_jpeg(mt_decoding *decoding);
void mt_decode_webp(mt_decoding *decoding);
void mt_decode_exr(mt_decoding *decoding);
void mt_decode_psd(mt_decoding *decoding);
void mt_decode_tiff(mt_decoding *decoding);
void mt_decode_tga(mt_decoding *decoding);
void mt_decode_radiance(mt_decoding *decoding);
void mt_decode_bmp(mt_decoding *decoding);

typedef struct mt_image_decoder {
    const char *name; /* as multum_file_info's `container` */
    void (*decode)(mt_decoding *decoding);
} mt_image_decoder;

/* Finds the decoder for a file that is no texture container, or fails the call. `path` may be NULL.
 */
bool mt_recognise_image(const mt_input *input, const char *path, mt_image_decoder *decoder);

bool mt_admit(mt_decoding *decoding, int64_t width, int64_t height, multum_format format,
              uint64_t working_memory);

/* Counts rows up to `end_row` towards progress and passes them on. False if cancelled. */
bool mt_rows_decoded(mt_decoding *decoding, int first_row, int end_row);

/* Fails the call with a decoder's own words. */
bool mt_fail_damaged(const mt_decoding *decoding, const char *cause);

bool mt_keep_profile(mt_decoding *decoding, const void *profile, size_t size);

/* These record a header's colour tags. Chromaticities that span no gamut count as not given, and
 * `xy` may be NULL. Light is a stored value to the power `gamma`. */
void mt_tag_integers(mt_picture *picture, mt_color_space space);
void mt_tag_gamma(mt_picture *picture, const char *name, float gamma, const mt_chromaticities *xy);
void mt_tag_floats(mt_picture *picture, mt_color_space space);

/* Converts a picture that has a `color_space` into new memory, and leaves the old alone. Of one
 * with no texels, only the header changes. Refuses, by name, what cannot be converted. */
bool mt_apply_color_space(mt_call *call, mt_picture *picture);

/* `exif` is a TIFF structure, with or without JPEG's prefix. Damaged tags count as absent. */
void mt_read_orientation(mt_decoding *decoding, const uint8_t *exif, size_t size);

/* Applies the EXIF orientation. */
bool mt_turn_upright(mt_call *call, mt_picture *picture);

/* Exchanges left and right, in place. */
void mt_mirror(const mt_image *image);

typedef enum mt_profile_use {
    MT_IGNORE_PROFILE,
    MT_NOTICE_PROFILE,
    MT_APPLY_PROFILE
} mt_profile_use;

/* Turns inks into RGB and, if the profile is applied, colour into sRGB. `differs` says whether one
 * that is not ignored would change anything: one that describes sRGB leaves the values exact. */
bool mt_convert_to_rgb(mt_call *call, mt_picture *picture, mt_profile_use use, bool *differs);

/* Image files hold the top row first. */
static inline mt_image mt_top_first(const multum_texture *texture) {
    const mt_image image = mt_level_image(texture, 0);
    return texture->bottom_up ? mt_flipped(image) : image;
}

/* Writes the first image of any texture as MULTUM_CONTAINER_PNG or MULTUM_CONTAINER_EXR. */
bool mt_export_image(mt_output *output, const multum_texture *given, multum_container container);

/* Both take one level of a plain format with one or four channels: integers, or floats. */
bool mt_write_png(mt_output *output, const multum_texture *texture);
bool mt_write_exr(mt_output *output, const multum_texture *texture);

#endif
