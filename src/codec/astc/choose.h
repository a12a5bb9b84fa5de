/* Choosing a texture's ASTC block size. */
#ifndef MT_CODEC_ASTC_CHOOSE_H
#define MT_CODEC_ASTC_CHOOSE_H

#include "codec/goal.h"
#include "texture/texture.h"

typedef struct mt_astc_choice {
    multum_format format;
    float decibels; /* PSNR of the sampled blocks; infinite if they lose nothing */
} mt_astc_choice;

/* The largest of `sizes`, a set as in multum_bake_options and not empty, whose PSNR on a sample of
 * level 0 reaches `floor`; or else the smallest. `plain` is RGBA8, or RGBA16F for HDR. */
bool mt_astc_choose(mt_call *call, const multum_texture *plain, mt_block_goal goal, uint32_t sizes,
                    float floor, mt_astc_choice *choice);

#endif
