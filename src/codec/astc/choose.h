/* Choosing a texture's ASTC block size. */
#ifndef MT_CODEC_ASTC_CHOOSE_H
#define MT_CODEC_ASTC_CHOOSE_H

#include "multum/encode.h"
#include "texture/texture.h"

typedef struct mt_astc_choice {
    multum_format format;
    float psnr; /* of the sampled blocks, in decibels; infinite if they lose nothing */
} mt_astc_choice;

/* The largest of `sizes`, a set as in multum_bake_options and not empty, whose PSNR on a sample of
 * level 0 reaches `least_psnr`; or else the smallest. `plain` is RGBA8, or RGBA16F for HDR. Only
 * the effort and the goal are read from `options`. */
bool mt_astc_choose(mt_call *call, const multum_texture *plain, multum_encoder_options options,
                    uint32_t sizes, float least_psnr, mt_astc_choice *choice);

#endif
