/* Arithmetic on the results of many lookups. */
#ifndef MT_AUDIT_VALUE_KERNELS_H
#define MT_AUDIT_VALUE_KERNELS_H

#include "base/cpu.h"

/* The most points that are looked up at once. */
enum { MT_POINTS = 8192 };

/* Straight colour in linear light, or data as stored. Normals run from 0 to 1. */
typedef struct mt_values {
    float c[4][MT_POINTS]; /* by channel, then by point */
} mt_values;

typedef enum mt_curve_change { MT_KEEP_CURVE, MT_DECODE_SRGB, MT_ENCODE_SRGB } mt_curve_change;

/* Whether colour is premultiplied by alpha: in linear light, or as sRGB values. */
typedef enum mt_product { MT_STRAIGHT, MT_TIMES_LIGHT, MT_TIMES_SRGB } mt_product;

/* A reading is how a chain's texels are to be understood: the conversions, in order, that take a
 * lookup's result to mt_values. */
typedef struct mt_reading {
    bool flipped; /* top to bottom; the lookup applies this one */
    mt_curve_change curve;
    bool moves_channels; /* channel c is taken from channel from[c] */
    uint8_t from[4];
    bool is_signed, flip_green, rebuild_z;
    mt_product product; /* to be undone */
    bool is_opacity;    /* so alpha is held to 0..1, which floats may leave */
} mt_reading;

typedef enum mt_shading_mode {
    MT_SHADE_PLAIN,    /* the values as they are */
    MT_SHADE_BLENDED,  /* over grey */
    MT_SHADE_TESTED,   /* the same, after the alpha test */
    MT_SHADE_MASK,     /* white where a channel passes */
    MT_SHADE_LIT,      /* a matt surface with the normals */
    MT_SHADE_HIGHLIGHT /* GGX's lobe for the normals and a channel's roughness */
} mt_shading_mode;

/* Whether shading an average gives the average of the shaded values. */
static inline bool mt_is_linear_shading(mt_shading_mode mode) {
    return mode == MT_SHADE_PLAIN || mode == MT_SHADE_BLENDED;
}

typedef struct mt_shading_inputs {
    mt_shading_mode mode;
    int channel; /* that is tested, or holds roughness */
    float cutoff;
    bool gloss;
    float factor; /* the material's, of roughness or gloss */
    const mt_values *values, *normals;
    const mt_values *towards; /* the light, or the half vector; of any length */
} mt_shading_inputs;

struct mt_value_kernels {
    void (*read)(const mt_reading *reading, int count, mt_values *values);
    /* Adds `weight` times the shaded values to `sum`. */
    void (*shade)(const mt_shading_inputs *shading, int count, float weight, mt_values *sum);
    /* Both change the first three channels: to x / (1 + x), and to sRGB. */
    void (*tone_map)(int count, mt_values *values);
    void (*encode)(int count, mt_values *values);
    /* Moves points within their pixels: moved = at + across * ddx + down * ddy. */
    void (*offset)(const float *at, const float *ddx, const float *ddy, float across, float down,
                   int count, float *moved);
};
MT_DECLARE_KERNELS(mt_value_kernels);

#endif
