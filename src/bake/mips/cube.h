#ifndef MT_BAKE_MIPS_CUBE_H
#define MT_BAKE_MIPS_CUBE_H

#include "bake/base.h"

/* mt_build_levels for one cube. The base's image is the first of its six faces. `normals`, if not
 * NULL, has a map for each face. */
bool mt_build_cube(mt_call *call, const mt_base *base, const multum_input *const *normals,
                   const multum_texture *plain, multum_bake_report *report);

#endif
