/* The third step of a bake: the analysis and the options, settled into what the later steps do. */
#ifndef MT_BAKE_PLAN_H
#define MT_BAKE_PLAN_H

#include "bake/analyse/analyse.h"
#include "bake/options.h"
#include "mip/filter.h"
#include "texture/convert.h"

typedef struct mt_plan {
    /* With the role, filter, wrap, cutoff and the channels' meanings settled. */
    multum_bake_options options;
    const char *role_reason;
    bool is_light;      /* colour, as opposed to numbers */
    multum_wrap wrap_w; /* of a volume's depth */

    /* From the loaded texels to the base, which has their samples in the result's channels. */
    mt_swizzle swizzle;
    bool flip;
    bool unpremultiply;
    bool flip_green;
    bool removes_sign; /* of float normals that are bound for a format without one */
    bool stretches;    /* the base, to the sides that give the shape */
    bool opaque;       /* the base has four channels, and the last is 1 */

    /* From the base to the uncompressed levels. */
    mt_recoding_request recoding;
    const mt_filter *filter;
    uint32_t first_level; /* the base's level that becomes level 0 */

    /* From those to the result. */
    bool drops_z;           /* block formats may store a normal's x and y alone */
    uint32_t block_choices; /* if any, the ASTC sizes to choose from; the shape has the first */
    multum_texture shape;   /* an atlas that stops when mixed has only some of these levels */
} mt_plan;

/* Reads the stack's shape and none of its texels. */
bool mt_make_plan(mt_call *call, const mt_stack *stack, const mt_analysis *analysis, mt_plan *plan);

/* Refuses a plan whose shape its target cannot load. */
bool mt_check_target_sides(mt_call *call, const mt_stack *stack, const mt_plan *plan);

/* Whether any channel has the meaning. */
bool mt_plan_has(const mt_plan *plan, multum_meaning meaning);

/* Whether any channel picks one of its texels, as min, max and nearest do, and never mixes them. */
bool mt_picks_values(const multum_bake_options *options);

/* Whether it has roughness to widen, and a normal map was named for that. */
bool mt_plan_widens(const mt_plan *plan);

/* Whether making the base does more to a texel than move its channels. */
static inline bool mt_plan_changes_values(const mt_plan *plan) {
    return plan->unpremultiply || plan->flip_green || plan->removes_sign;
}

/* Whether a texel of the base is stored as it is, where its level is stored at all. */
bool mt_plan_keeps_texels(const mt_plan *plan);

/* Whether level 0 holds exactly the base's bytes. */
static inline bool mt_plan_keeps_base(const mt_plan *plan) {
    return plan->first_level == 0 && mt_plan_keeps_texels(plan);
}

/* The result's shape before block compression. */
multum_texture mt_plain_shape(mt_call *call, const mt_plan *plan);

#endif
