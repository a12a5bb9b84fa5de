/* The base: an input read, planned, and arranged into the output's channels and row order. */
#ifndef MT_BAKE_BASE_H
#define MT_BAKE_BASE_H

#include "bake/plan.h"

typedef struct mt_base {
    mt_plan plan;
    mt_image image;   /* in the plan's recoding.from */
    void *memory;     /* the call's block behind the image; NULL if the texels are the caller's */
    const char *path; /* or NULL */
    /* The normal map, if the plan widens. */
    mt_image normals;
    mt_normal_coding normal_coding;
    void *normal_memory;
    bool has_early_normals; /* read, but not yet settled */
} mt_base;

/* `options` are checked, or NULL. Starts the report. Refuses early a 2D bake that would pass the
 * memory cap. If the result is bound for a KTX2 file without zstd, `ktx2` lets level 0 be written
 * while it is decoded; otherwise it is NULL. */
bool mt_load_base(mt_call *call, const multum_input *input, const multum_bake_options *options,
                  mt_output *ktx2, mt_base *base, multum_bake_report *report);

/* The same for level 0 of a texture, whose shape and format the plan keeps. */
bool mt_view_base(mt_call *call, const multum_texture *texture, const multum_bake_options *options,
                  mt_base *base, multum_bake_report *report);

/* Whether the base's own memory can serve as level 0. */
static inline bool mt_base_is_level_0(const mt_base *base) {
    return mt_plan_keeps_base(&base->plan) && base->memory && base->image.pitch > 0;
}

void mt_release_base(mt_call *call, const mt_base *base);

/* The steps of mt_load_base, for a base that is made of several inputs. */

bool mt_view_image(mt_call *call, const multum_image *image, mt_picture *picture);

/* Gives a base that has its plan the picture's texels. */
bool mt_arrange_base(mt_call *call, const mt_picture *picture, bool owns_picture, mt_base *base);

/* Settles the wrap, fills in the report, and loads the normal map. */
bool mt_finish_base(mt_call *call, mt_base *base, multum_bake_report *report);

#endif
