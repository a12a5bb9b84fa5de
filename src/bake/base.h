/* The base is what a mip chain is filtered from: the loaded texels at their own depth and size,
 * arranged into the channels and row order of the result. */
#ifndef MT_BAKE_BASE_H
#define MT_BAKE_BASE_H

#include "bake/plan.h"

typedef struct mt_base {
    const mt_plan *plan;
    mt_image image;   /* in the plan's recoding.from; the first, if there is a stack of them */
    void *memory;     /* the call's block behind the image; NULL if the texels are the caller's */
    const char *path; /* or NULL */
    /* The level of this image's chain that is the first to be stored. It is the plan's, unless the
     * image is a level that was given ready-made. */
    uint32_t first_level;
    /* The normal map that widens roughness; without data if there is none to use. */
    mt_image normals;
    mt_normal_coding normal_coding;
    void *normal_memory;
} mt_base;

/* Takes one input through the pipeline as far as its base, for callers that want its texels or its
 * plan and no texture. `options` are checked; they and `destination` may be NULL. */
bool mt_load_base(mt_call *call, const multum_input *input, const multum_bake_options *options,
                  const mt_destination *destination, mt_base *base, multum_bake_report *report);

/* Makes a base, with no normal map, of one given level. It takes over that level's memory. */
bool mt_make_base(mt_call *call, const mt_stack *stack, const mt_plan *plan, int level,
                  mt_base *base, multum_bake_report *report);

/* Releases its images, and not its plan. */
void mt_release_base(mt_call *call, const mt_base *base);

/* Moves channels and changes values as the plan says, but leaves the row order. `to` is in the
 * plan's recoding.from, and may be `from` if the base needs no memory of its own. */
bool mt_arrange_texels(mt_call *call, const mt_plan *plan, const mt_image *from,
                       const mt_image *to);

/* Whether loaded texels of this format cannot be arranged where they are. */
bool mt_base_needs_memory(const mt_plan *plan, multum_format loaded, bool may_change_them);

/* Whether the first level to be stored holds exactly the base's bytes. */
static inline bool mt_base_is_stored(const mt_base *base) {
    return base->first_level == 0 && mt_plan_keeps_texels(base->plan);
}

#endif
