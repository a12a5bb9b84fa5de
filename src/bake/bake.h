#ifndef MT_BAKE_BAKE_H
#define MT_BAKE_BAKE_H

#include "bake/plan.h"

/* As multum_bake_source, with checked options; the call owns the texture. If that is bound
 * for a KTX2 file without zstd, `ktx2` lets level 0 be written early; otherwise it is NULL. */
bool mt_bake_source(mt_call *call, const multum_source *source, const multum_bake_options *options,
                    mt_output *ktx2, multum_texture *texture, multum_bake_report *report);

#endif
