/* Options and a picture's header, settled into the steps of a bake. */
#ifndef MT_BAKE_PLAN_H
#define MT_BAKE_PLAN_H

#include "bake/analyse/survey.h"
#include "bake/options.h"
#include "import/image/image.h"
#include "mip/filter.h"
#include "texture/convert.h"

typedef struct mt_plan {
    /* With the role, filter, wrap, cutoff and the channels' meanings settled. */
    multum_bake_options options;
    const char *role_reason;
    bool is_light;          /* colour, as opposed to numbers */
    bool drops_z;           /* block formats may store a normal's x and y alone */
    uint32_t block_choices; /* if any, the ASTC sizes to choose from; the shape has the first */
    mt_profile_use profile_use;
    /* The picture is first arranged into the base: its own samples, in the output's channels. */
    mt_swizzle swizzle;
    bool flip, unpremultiply, flip_green;
    bool removes_sign; /* of float normals that are bound for a format without one */
    bool stretches;    /* the base, to the sides that give the shape */
    bool opaque;
    mt_recoding_request recoding; /* from the base to the uncompressed levels */
    const mt_filter *filter;
    uint32_t first_level; /* the base's level that becomes level 0 */
    multum_texture shape; /* of the result */
} mt_plan;

/* `survey` is NULL while the picture has no texels. */
bool mt_make_plan(mt_call *call, const mt_picture *picture, const char *path,
                  const mt_survey *survey, const multum_bake_options *options, mt_plan *plan);

/* Refuses a finished plan whose shape its target cannot load. `fix` ends the message. */
bool mt_check_target_sides(mt_call *call, const mt_plan *plan, const char *fix);

/* Whether the picture is first to go through mt_apply_color_space, and then be planned again. */
static inline bool mt_plan_converts(const mt_plan *plan, const mt_picture *picture) {
    return picture->color_space.name && plan->profile_use == MT_APPLY_PROFILE;
}

/* Whether the options ask for plain floats, which can hold a signed source as it is. */
static inline bool mt_keeps_sign(const multum_bake_options *options) {
    const mt_format *format = mt_format_of(options ? options->format : MULTUM_FORMAT_NONE);
    return format->family == MT_FAMILY_PLAIN && mt_is_float(format->sample);
}

/* Whether any channel has the meaning. */
bool mt_plan_has(const mt_plan *plan, multum_meaning meaning);

/* Whether it needs the options' normal map. */
bool mt_plan_widens(const mt_plan *plan);

/* The result's shape before block compression. */
multum_texture mt_plain_shape(mt_call *call, const mt_plan *plan);

/* Whether the base needs memory of its own. */
bool mt_plan_rearranges(const mt_plan *plan, const mt_picture *picture);

/* Whether level 0 holds exactly the base's bytes. */
bool mt_plan_keeps_base(const mt_plan *plan);

#endif
