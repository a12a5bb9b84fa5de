/* Colour that is stored neither as sRGB nor as linear light with known primaries: how a file
 * describes it, and converting it. */
#ifndef MT_TEXTURE_COLOR_SPACE_H
#define MT_TEXTURE_COLOR_SPACE_H

#include "texture/texture.h"

/* From a stored value to linear light. */
typedef enum mt_transfer_function {
    MT_TRANSFER_LINEAR,
    MT_TRANSFER_SRGB,
    MT_TRANSFER_GAMMA,
    MT_TRANSFER_BT709, /* the inverse of the camera's curve, which BT.601 and BT.2020 share */
    MT_TRANSFER_ST240,
    /* The next five reach above white. */
    MT_TRANSFER_PQ,
    MT_TRANSFER_HLG_SCENE,
    MT_TRANSFER_HLG_DISPLAY,
    MT_TRANSFER_ACESCC,
    MT_TRANSFER_ACESCCT,
    MT_TRANSFER_UNSUPPORTED
} mt_transfer_function;

/* CIE 1931 x and y. */
typedef struct mt_chromaticities {
    float red[2], green[2], blue[2], white[2];
} mt_chromaticities;

/* The first six are those of multum_primaries. */
typedef enum mt_gamut {
    MT_GAMUT_BT709,
    MT_GAMUT_UNSPECIFIED,
    MT_GAMUT_BT2020,
    MT_GAMUT_DISPLAY_P3,
    MT_GAMUT_ACES_AP0,
    MT_GAMUT_ACES_AP1,
    MT_GAMUT_DCI_P3,
    MT_GAMUT_ADOBE_RGB,
    MT_GAMUT_BT601_EBU,
    MT_GAMUT_BT601_SMPTE,
    MT_GAMUT_NTSC_1953,
    MT_GAMUT_PAL_525,
    MT_GAMUT_FILM,
    MT_GAMUT_EBU_3213,
    MT_GAMUT_CIE_XYZ
} mt_gamut;

mt_chromaticities mt_chromaticities_of(mt_gamut gamut);

/* MULTUM_PRIMARIES_NONE if they are none that a texture can record. */
multum_primaries mt_match_primaries(const mt_chromaticities *xy);

/* False for the zeros and other impossible values that writers leave for "not known". */
bool mt_spans_a_gamut(const mt_chromaticities *xy);

typedef struct mt_color_space {
    const char *name; /* for messages; NULL if there is nothing to convert */
    mt_transfer_function transfer;
    float gamma; /* for MT_TRANSFER_GAMMA: light is the stored value to this power */
    mt_chromaticities chromaticities;
} mt_color_space;

static inline bool mt_reaches_above_white(const mt_color_space *space) {
    return space->transfer >= MT_TRANSFER_PQ && space->transfer <= MT_TRANSFER_ACESCCT;
}

/* What mt_convert_color_space makes of a plain format: floats stay, and integers stay unless the
 * light reaches above white. */
multum_format mt_converted_format(const mt_color_space *space, multum_format format);

/* Converts to BT.709's primaries: floats to linear light, and integers to sRGB, clipped to its
 * gamut. `to` has the mt_converted_format. If `grey`, a second channel is alpha. */
bool mt_convert_color_space(mt_call *call, const mt_color_space *space, bool grey,
                            const mt_image *from, const mt_image *to);

#endif
