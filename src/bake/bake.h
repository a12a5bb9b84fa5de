#ifndef MT_BAKE_BAKE_H
#define MT_BAKE_BAKE_H

#include "bake/base.h"

/* A whole 2D bake, with arguments as for mt_load_base. The call owns the texture. */
bool mt_bake(mt_call *call, const multum_input *input, const multum_bake_options *options,
             mt_output *ktx2, multum_texture *texture, multum_bake_report *report);

#endif
