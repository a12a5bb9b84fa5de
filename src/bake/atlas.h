/* The bake of an atlas. atlas.c opens with an overview of all the atlas code. */
#ifndef MT_BAKE_ATLAS_H
#define MT_BAKE_ATLAS_H

#include "bake/base.h"

/* Refuses what can be refused before any file is read. Zeroed options mean no atlas, and pass. */
bool mt_check_atlas(mt_call *call, const multum_atlas *atlas);

typedef struct mt_atlas mt_atlas;

/* Finds the regions, and reports their number and the last level on which they are apart. */
bool mt_load_atlas(mt_call *call, const mt_base *base, mt_atlas **loaded,
                   multum_bake_report *report);

/* mt_build_levels for an atlas, which it then releases. */
bool mt_build_atlas_levels(mt_call *call, const mt_base *base, mt_atlas *atlas,
                           const multum_texture *plain, multum_bake_report *report);

#endif
