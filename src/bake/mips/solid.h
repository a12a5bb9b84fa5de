/* mt_build_levels for images that are filtered together. The base's image is the first of a stack.
 */
#ifndef MT_BAKE_MIPS_SOLID_H
#define MT_BAKE_MIPS_SOLID_H

#include "bake/base.h"

/* `plain` is one cube. `normals`, if not NULL, has a map for each face. */
bool mt_build_cube(mt_call *call, const mt_base *base, const multum_input *const *normals,
                   const multum_texture *plain, multum_bake_report *report);

bool mt_build_volume(mt_call *call, const mt_base *base, int depth, multum_wrap wrap_w,
                     const multum_texture *plain, multum_bake_report *report);

/* Converts the base's image to the format of `level`, and changes nothing else. */
bool mt_store_unfiltered(mt_call *call, const mt_base *base, mt_image level,
                         multum_bake_report *report);

/* Makes a base widen by a normal map of its own, which mt_release_base releases. */
bool mt_load_own_normals(mt_call *call, const multum_input *normal, mt_base *base);

/* Adds what building levels has met. */
static inline void mt_add_findings(multum_bake_report *total, const multum_bake_report *part) {
    total->not_finite += part->not_finite, total->clamped += part->clamped;
    total->color_spread |= part->color_spread, total->alpha_empty |= part->alpha_empty;
}

#endif
