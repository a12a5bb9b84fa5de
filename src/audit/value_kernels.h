/* Arithmetic on the results of many lookups. */
#ifndef MT_AUDIT_VALUE_KERNELS_H
#define MT_AUDIT_VALUE_KERNELS_H

#include "base/cpu.h"

enum { MT_POINTS = 8192 };

/* Straight colour in linear light, or data as stored. Normals run from 0 to 1. */
typedef struct mt_values {
    float c[4][MT_POINTS];
} mt_values;

typedef enum mt_recurve { MT_KEEP_CURVE, MT_DECODE_SRGB, MT_ENCODE_SRGB } mt_recurve;
typedef enum mt_product { MT_STRAIGHT, MT_TIMES_LIGHT, MT_TIMES_SRGB } mt_product;

/* The steps from a lookup's result to values, in order. */
typedef struct mt_reading {
    bool flipped; /* the lookup sees to this */
    mt_recurve curve;
    bool moves_channels;
    uint8_t from[4];
    bool is_signed, flip_green, rebuild_z;
    mt_product product; /* with alpha */
    bool is_opacity;    /* so alpha is held to 0..1, which floats may leave */
} mt_reading;

typedef enum mt_look {
    MT_LOOK_PLAIN,
    MT_LOOK_BLENDED,  /* over grey */
    MT_LOOK_TESTED,   /* the same, after the alpha test */
    MT_LOOK_MASK,     /* white where a channel passes */
    MT_LOOK_LIT,      /* a matt surface with the normals */
    MT_LOOK_HIGHLIGHT /* GGX's lobe for the normals and a channel's roughness */
} mt_look;

typedef struct mt_look_inputs {
    mt_look look;
    int channel; /* that is tested, or holds roughness */
    float cutoff;
    bool gloss;
    float factor; /* the material's, of roughness or gloss */
    const mt_values *values, *normals;
    const mt_values *towards; /* the light, or the half vector; of any length */
} mt_look_inputs;

struct mt_value_kernels {
    void (*read)(const mt_reading *reading, int count, mt_values *values);
    /* Adds `weight` times the shaded values to `sum`. */
    void (*shade)(const mt_look_inputs *shading, int count, float weight, mt_values *sum);
    /* Both change the first three channels: to x / (1 + x), and to sRGB. */
    void (*tone_map)(int count, mt_values *values);
    void (*encode)(int count, mt_values *values);
    /* at + s * across + t * down. */
    void (*offset)(const float *at, const float *across, const float *down, float s, float t,
                   int count, float *moved);
};
MT_DECLARE_KERNELS(mt_value_kernels);

#endif
