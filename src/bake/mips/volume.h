#ifndef MT_BAKE_MIPS_VOLUME_H
#define MT_BAKE_MIPS_VOLUME_H

#include "bake/base.h"

/* mt_build_levels for a volume. The base's image is the first of its `depth` slices. */
bool mt_build_volume(mt_call *call, const mt_base *base, int depth, const multum_texture *plain,
                     multum_bake_report *report);

#endif
