/* A texture laid out for lookups.
 *
 * Every level is linear RGBA, so that a lookup only weighs and adds: sRGB is widened to 16 bits,
 * and blocks are decoded. Each image has one more column and row (and a volume one more slice) that
 * repeat the first, so the four texels of a bilinear lookup are two adjacent pairs in every wrap
 * mode. A cube's faces instead have a frame of their neighbours' texels. */
#ifndef MT_SAMPLE_SAMPLED_H
#define MT_SAMPLE_SAMPLED_H

#include "multum/sample.h"
#include "texture/texture.h"

typedef enum mt_shape_kind { MT_FLAT, MT_VOLUME, MT_CUBE } mt_shape_kind;

/* By level, in a form that a vector can index. */
typedef union mt_level_table {
    float floats[MULTUM_MAX_LEVELS];
    uint32_t words[MULTUM_MAX_LEVELS];
} mt_level_table;

typedef struct mt_ripmap {
    uint8_t *texels; /* one image, with level (i, j) at column left[i] and row top[j] */
    size_t size;
    int pitch; /* in texels */
    mt_level_table left, top;
    int last[2]; /* level along u and v */
    mt_level_table widths, heights;
} mt_ripmap;

struct multum_sampled {
    multum_texture shape;
    multum_format format; /* of the laid-out texels */
    mt_shape_kind kind;
    multum_cpu cpu;
    mt_level_table address_low, address_high;
    mt_level_table widths, heights, depths;
    mt_level_table pitches, image_sizes; /* in texels */
    struct multum_memory *level_memory[MULTUM_MAX_LEVELS];
    mt_ripmap ripmap;
    uint32_t first_resident;
    atomic_uint *wanted; /* of a streamed texture; else NULL */
    struct multum_memory *memory;
};

/* Fills in everything but the texels. No level is resident yet. */
bool mt_plan_sampled(mt_call *call, const multum_texture *shape, bool for_ripmap,
                     multum_sampled *sampled);

size_t mt_sampled_level_size(const multum_sampled *sampled, uint32_t level);

/* What mt_add_level allocates besides the level, for a while. */
size_t mt_sampled_staging_size(const multum_sampled *sampled, uint32_t level);

/* Makes the next larger level resident, from its data in the texture's own format. */
bool mt_add_level(mt_call *call, multum_sampled *sampled, const void *data);

void mt_drop_level(multum_sampled *sampled);

/* An image of a resident level, without its extra texels. */
mt_image mt_sampled_image(const multum_sampled *sampled, uint32_t level, size_t index);

/* Fills an image's extra column and row. */
void mt_repeat_edges(const mt_image *image);

/* Fills the frames of six faces. */
void mt_frame_cube(multum_cpu cpu, const mt_image faces[6]);

bool mt_build_ripmap(mt_call *call, multum_sampled *sampled);

/* As multum_sampled_create. */
multum_sampled *mt_create_sampled(mt_call *call, const multum_texture *texture, bool ripmap);

#endif
