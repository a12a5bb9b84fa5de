#ifndef MT_BAKE_ATLAS_H
#define MT_BAKE_ATLAS_H

#include "bake/base.h"

/* What can be refused before any file is read. A zeroed atlas is none, and passes. */
bool mt_check_atlas(mt_call *call, const multum_atlas *atlas);

typedef struct mt_atlas mt_atlas;

/* Finds the regions and fills in the report. */
bool mt_load_atlas(mt_call *call, const mt_base *base, mt_atlas **atlas,
                   multum_bake_report *report);

/* mt_build_levels for an atlas, which it then releases. */
bool mt_build_atlas_levels(mt_call *call, const mt_base *base, mt_atlas *atlas,
                           const multum_texture *plain, multum_bake_report *report);

#endif
