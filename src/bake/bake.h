#ifndef MT_BAKE_BAKE_H
#define MT_BAKE_BAKE_H

#include "bake/plan.h"

/* As multum_bake_source, with checked options; the call owns the texture. */
bool mt_bake_source(mt_call *call, const multum_source *source, const multum_bake_options *options,
                    multum_texture *texture, multum_bake_report *report);

#endif
