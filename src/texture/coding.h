/* A coding says how stored texels map to planes: the rows of floats that kernels work on, one plane
 * for each channel. A load turns texels into planes, and a store turns planes into texels.
 *
 * Planes keep whatever unit is cheapest to load (255 is white for 8-bit data), so sums of integers
 * stay exact and ties round the same way everywhere. A store scales them once. */
#ifndef MT_TEXTURE_CODING_H
#define MT_TEXTURE_CODING_H

#include "texture/format.h"

#define MT_HALF_MAX 65504.0F

/* Floats are held below this while filtered, so that colour times alpha cannot overflow. */
#define MT_FLOAT_MAX 0x1p60F

/* The transfer function between stored values and linear light. */
typedef enum mt_curve {
    MT_CURVE_NONE,
    MT_CURVE_SRGB_8BIT, /* good to 0.02 of an 8-bit code */
    MT_CURVE_SRGB       /* good to a few units in the last place of a float */
} mt_curve;

/* A load gives unit vectors; a store renormalises. A fourth channel is data like any other. */
typedef struct mt_normal_coding {
    bool is_normal;
    bool rebuild_z;    /* the source has x and y only */
    bool object_space; /* z may be negative */
    bool store_length; /* a store puts the length before renormalising in alpha */
    bool keeps_length; /* a load does not normalise */
    bool is_signed;    /* floats hold -1..1, not 0..1 */
} mt_normal_coding;

typedef struct mt_coding {
    mt_sample sample;
    int channels; /* stored: 1, 2 or 4 */
    int planes;   /* as `channels`; or 3, to assume that alpha is opaque or to add a normal's z */
    mt_curve curve;
    unsigned srgb_channels; /* bit c: channel c of packed data is sRGB; its plane keeps its unit */
    bool weighted;          /* planes hold colour times alpha; texels hold straight colour */
    /* For float samples. A guarded load makes values finite and reports those outside low..high,
     * and a guarded store clamps to that range. */
    bool guarded;
    float low, high;
    float color_scale, alpha_scale; /* a store multiplies planes by these first */
    bool streams; /* a store may bypass the cache, which pays for large levels of deep texels */
    mt_normal_coding normal;
} mt_coding;

/* The planes that decoding a texel gives, counting an alpha that is only checked for opacity. */
static inline int mt_decoded_planes(mt_coding coding) {
    return coding.normal.is_normal && coding.channels == 2 ? 3 : coding.channels;
}

/* The float format that holds a coding's planes as they are. */
static inline multum_format mt_planes_format(mt_coding coding) {
    return mt_plain_format(MT_F32, coding.normal.is_normal ? 4 : coding.channels);
}

/* Findings: bits for what a load met in its texels. A weighted load reports all three kinds of
 * alpha, and one that assumes alpha to be opaque reports only MT_SAW_TRANSLUCENT reliably. */
enum {
    MT_SAW_OUT_OF_RANGE = 1, /* a float outside the coding's range, or not finite */
    MT_SAW_HIDDEN = 2,       /* alpha of 0 */
    MT_SAW_TRANSLUCENT = 4,  /* alpha other than 1 */
    MT_SAW_VISIBLE = 8       /* alpha above 0 */
};

/* Whether a load assumed that alpha was opaque and found otherwise. The work must then be done
 * again with four planes. */
static inline bool mt_mistook_alpha(const mt_coding *load, unsigned findings) {
    return load->planes == 3 && findings & MT_SAW_TRANSLUCENT;
}

/* The plane value of white after MT_CURVE_SRGB_8BIT: the curve's linear toe then has slope 1. */
#define MT_SRGB_8BIT_WHITE (255.0F * 12.92F)

/* Loads and stores values as they are. */
mt_coding mt_raw_coding(multum_format format);

/* How to get from one image's texels, through planes in linear light, to another's. */
typedef struct mt_recoding {
    mt_coding load, store;
} mt_recoding;

/* Whether colour is multiplied by alpha on its way through the planes. */
typedef enum mt_weighting {
    MT_WEIGHT_NONE,
    MT_WEIGHT_IN_PLANES, /* straight in and out */
    MT_WEIGHT_MULTIPLY,  /* straight in, premultiplied out */
    MT_WEIGHT_DIVIDE     /* premultiplied in, straight out */
} mt_weighting;

typedef struct mt_recoding_request {
    multum_format from, to; /* plain formats */
    bool from_srgb, to_srgb;
    unsigned srgb_channels; /* of data that is neither sRGB as a whole, weighted nor normals */
    mt_weighting weighting;
    bool guarded;
    mt_normal_coding normal;
} mt_recoding_request;

mt_recoding mt_plan_recoding(mt_recoding_request request);

#endif
