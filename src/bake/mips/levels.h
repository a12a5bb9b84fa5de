/* From a base to every uncompressed level of one 2D image. */
#ifndef MT_BAKE_MIPS_LEVELS_H
#define MT_BAKE_MIPS_LEVELS_H

#include "bake/base.h"
#include "mip/chain.h"
#include "mip/dilate_kernels.h"
#include "mip/pyramid.h"

/* Fills `plain`, a 2D texture that has memory for each level. Where the base is stored as it is,
 * level 0 may be the base itself. Adds what it meets to the report. */
bool mt_build_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     multum_bake_report *report);

/* Converts `count` images, from the base's on, into as many from `first` on. Nothing is filtered or
 * dilated. */
bool mt_store_unfiltered(mt_call *call, const mt_base *base, mt_image first, int count,
                         multum_bake_report *report);

/* Adds what building one layer or face has met to the report of the whole. */
void mt_add_findings(multum_bake_report *total, const multum_bake_report *part);

/* The rest are the steps of mt_build_levels, in order, for atlases, cubes and volumes. */

typedef struct mt_levels {
    mt_call *call;
    const mt_base *base;
    /* Counted from the base. A level that the texture leaves out has memory of its own if a later
     * step needs it, and otherwise no data. */
    mt_pyramid pyramid;
    mt_image level_0; /* the base's own level in the texture; no data if it is left out */
    /* The plan's, or none once alpha has turned out to be 1 everywhere or 0 everywhere. */
    mt_weighting weighting;
    unsigned findings;              /* MT_SAW_ bits of the base */
    void *spare[MULTUM_MAX_LEVELS]; /* the memory of levels that are left out */
    /* If set, mt_filter_levels calls this in place of mt_make_chain. */
    bool (*make_chain)(void *user, const mt_chain *chain, unsigned *findings);
    void *user;
} mt_levels;

/* `depth` is the base's. For a cube or a volume, each image is the first of a stack. */
bool mt_start_levels(mt_call *call, const mt_base *base, const multum_texture *plain,
                     uint32_t depth, mt_levels *levels);

/* Runs the plan's filter, with short cuts for opaque alpha, and sets the findings. */
bool mt_filter_levels(mt_levels *levels, multum_bake_report *report);

/* Fills level 0, dilates hidden colour, and gives each channel its meaning. */
bool mt_refine_levels(const mt_levels *levels, multum_bake_report *report);

/* Parts of that. Dilation goes from the last level up, while mt_plan_dilation returns true. */
bool mt_fill_level_0(const mt_levels *levels, multum_bake_report *report);
bool mt_plan_dilation(const mt_levels *levels, int index, mt_dilation *dilation);

void mt_end_levels(const mt_levels *levels);

/* How the filter treats the ends of an axis that is sampled with `wrap`. */
multum_wrap mt_filter_wrap(const mt_plan *plan, multum_wrap wrap);

static inline bool mt_fits_normals(const mt_plan *plan) {
    return plan->options.role == MULTUM_ROLE_NORMAL && plan->options.filter == MULTUM_FILTER_FIT;
}

/* After filtering: whether some level may have colour under an alpha of 0. */
static inline bool mt_may_hide_color(const mt_levels *levels) {
    return levels->weighting == MT_WEIGHT_IN_PLANES && levels->findings & MT_SAW_TRANSLUCENT;
}

/* After filtering: an alpha that turned out opaque or unused has no coverage to keep. */
static inline bool mt_is_plain_color(const mt_levels *levels) {
    return levels->base->plan->is_light && levels->weighting == MT_WEIGHT_NONE;
}

#endif
