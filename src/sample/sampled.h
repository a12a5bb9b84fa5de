/* A texture laid out for lookups.
 *
 * Every level is linear RGBA, so that a lookup only weighs and adds: sRGB is widened to 16 bits,
 * and blocks are decoded. Each image is surrounded by an apron one texel wide (and a volume has a
 * slice more at each end), which holds what lies beyond its edge if it repeats, or on a cube's next
 * face. The four texels of a bilinear lookup are then two adjacent pairs in every wrap mode.
 *
 * A level is resident while it is in memory. All are, unless the texture is streamed (stream.c). */
#ifndef MT_SAMPLE_SAMPLED_H
#define MT_SAMPLE_SAMPLED_H

#include "multum/sample.h"
#include "texture/texture.h"

enum { MT_APRON = 1 };

/* Positions are in fixed point, as on a GPU, but with 15 bits within a texel where that has 8. */
enum { MT_FRACTION_BITS = 15, MT_ONE = 1 << MT_FRACTION_BITS };

/* A lookup reads 16 bytes at a time, whatever the texel. */
enum { MT_OVERREAD = 16 };

/* 16-bit samples are stored less this, because the processor's paired multiply is signed. */
enum { MT_U16_BIAS = 0x8000 };

typedef enum mt_shape_kind { MT_FLAT, MT_VOLUME, MT_CUBE } mt_shape_kind;

/* A value for each level, in a form that v_lookup16 can index with a vector of levels. */
typedef union mt_level_table {
    float floats[MULTUM_MAX_LEVELS];
    uint32_t words[MULTUM_MAX_LEVELS];
} mt_level_table;

typedef struct mt_ripmap {
    uint8_t *texels;          /* one image that holds every level; NULL if there is no ripmap */
    size_t size;              /* in bytes */
    int pitch;                /* in texels */
    mt_level_table left, top; /* the apron of level (i, j) starts at left[i], top[j] */
    int last[2];              /* the last level along u and v */
    mt_level_table spans[2];  /* the sides, times MT_ONE */
} mt_ripmap;

struct multum_sampled {
    multum_texture shape;
    multum_format format; /* of the laid-out texels */
    mt_shape_kind kind;
    multum_cpu cpu;
    mt_level_table address_low, address_high; /* the halves of each level's pointer */
    mt_level_table spans[3];                  /* the sides, times MT_ONE */
    mt_level_table pitches, image_sizes;      /* in texels */
    struct multum_memory *level_memory[MULTUM_MAX_LEVELS];
    mt_ripmap ripmap;
    uint32_t first_resident; /* this level and all smaller ones are resident */
    atomic_uint *wanted;     /* the finest level asked for; NULL unless it is streamed */
    struct multum_memory *memory;
};

/* Fills in everything but the texels. No level is resident yet. */
bool mt_plan_sampled(mt_call *call, const multum_texture *shape, bool for_ripmap,
                     multum_sampled *sampled);

/* The bytes that a level takes while it is resident. */
size_t mt_sampled_level_size(const multum_sampled *sampled, uint32_t level);

/* The bytes that mt_add_level needs, besides the level, while it runs. */
size_t mt_sampled_staging_size(const multum_sampled *sampled, uint32_t level);

/* Makes the next larger level resident, from its data in the texture's own format. */
bool mt_add_level(mt_call *call, multum_sampled *sampled, const void *data);

/* Releases the largest resident level. */
void mt_drop_level(multum_sampled *sampled);

/* An image of a resident level, without its apron. */
mt_image mt_sampled_image(const multum_sampled *sampled, uint32_t level, size_t index);

/* Fills the apron around an image that repeats. */
void mt_fill_apron(const mt_image *image);

/* Fills the aprons of a cube's faces from each other. */
void mt_fill_cube_aprons(multum_cpu cpu, const mt_image faces[6]);

/* The last step in laying out texels, and its own inverse: applies MT_U16_BIAS if the format has
 * it. */
void mt_toggle_bias(multum_format format, uint8_t *texels, size_t size);

bool mt_build_ripmap(mt_call *call, multum_sampled *sampled);

#endif
