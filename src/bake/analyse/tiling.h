#ifndef MT_BAKE_ANALYSE_TILING_H
#define MT_BAKE_ANALYSE_TILING_H

#include "texture/texture.h"

/* Sets the wrap of each axis that clearly tiles to repeat. With `weighted`, colour counts only as
 * far as its alpha lets it show. */
void mt_detect_tiling(mt_call *call, const mt_image *image, bool weighted, multum_wrap *wrap_u,
                      multum_wrap *wrap_v);

#endif
