/* From the base to every uncompressed level, by role. */
#ifndef MT_BAKE_MIPS_LEVELS_H
#define MT_BAKE_MIPS_LEVELS_H

#include "bake/base.h"
#include "mip/chain.h"
#include "mip/dilate_kernels.h"
#include "mip/pyramid.h"

/* Fills `plain`, a 2D texture that has memory for each level. Where the plan keeps the
 * base, level 0 may be the base itself. Adds what it meets to the report. */
bool mt_build_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     multum_bake_report *report);

/* The rest are its steps, in order, for textures that are filtered in another way. */

typedef struct mt_levels {
    mt_call *call;
    const mt_base *base;
    /* Counted from the base. A level that the texture leaves out has memory of its own if a later
     * step needs it, and otherwise no data. */
    mt_pyramid pyramid;
    mt_image level_0; /* the base's own level in the texture; no data if it is left out */
    mt_weighting weighting;
    unsigned findings; /* MT_SAW_ bits of the base */
    void *spare[MULTUM_MAX_LEVELS];
    /* If set, mt_filter_levels calls this in place of mt_make_chain. */
    bool (*make_chain)(void *user, const mt_chain *chain, unsigned *findings);
    void *user;
} mt_levels;

/* `depth` is the base's. For a cube or a volume, each image is the first of a stack. */
bool mt_start_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     uint32_t depth, mt_levels *levels);

/* The plan's filter on all the channels. Its targets point into `levels`. */
mt_chain mt_plan_chain(const mt_levels *levels);

/* Runs that chain, with short cuts for opaque alpha, and sets the findings. */
bool mt_filter_levels(mt_levels *levels, multum_bake_report *report);

/* Fills level 0, spreads hidden colour, and gives each channel its meaning. */
bool mt_refine_levels(const mt_levels *levels, multum_bake_report *report);

/* Parts of that. Spreading goes from the last level up, while mt_plan_dilation returns true. */
bool mt_fill_level_0(const mt_levels *levels, multum_bake_report *report);
bool mt_plan_dilation(const mt_levels *levels, int index, mt_dilation *level);

/* An alpha that turned out opaque or unused has no coverage to keep. */
static inline bool mt_is_plain_color(const mt_levels *levels) {
    return levels->base->plan.is_light && levels->weighting == MT_WEIGHT_NONE;
}

void mt_end_levels(const mt_levels *levels);

#endif
