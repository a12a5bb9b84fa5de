/* Options and a picture's header, settled into the steps of a bake. */
#ifndef MT_BAKE_PLAN_H
#define MT_BAKE_PLAN_H

#include "file/image/image.h"
#include "mip/filter.h"
#include "texture/convert.h"

typedef struct mt_plan {
    multum_bake_options options; /* with the role and the filter settled */
    const char *role_reason;
    bool use_profile;
    /* The picture is first arranged into the base: its own samples, in the output's channels. */
    mt_swizzle swizzle;
    bool flip, unpremultiply;
    bool opaque;
    mt_recoding_request recoding; /* from the base to the uncompressed levels */
    const mt_filter *filter;
    uint32_t first_level; /* the base's level that becomes level 0 */
    multum_texture shape; /* of the result */
} mt_plan;

/* `options` may be NULL. Returns what can be refused before any file is read. */
bool mt_check_bake_options(mt_call *call, const multum_bake_options *options);

bool mt_make_plan(mt_call *call, const mt_picture *picture, const char *path,
                  const multum_bake_options *options, mt_plan *plan);

/* Whether the base needs memory of its own. */
bool mt_plan_rearranges(const mt_plan *plan, const mt_picture *picture);

/* Whether level 0 holds exactly the base's bytes. */
bool mt_plan_keeps_base(const mt_plan *plan);

#endif
