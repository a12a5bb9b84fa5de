/* Choosing a role from the options, the tags, the name and the texels. */
#ifndef MT_BAKE_ANALYSE_ROLE_H
#define MT_BAKE_ANALYSE_ROLE_H

#include "bake/analyse/survey.h"

/* Whether the role is one of colour, as opposed to numbers. */
static inline bool mt_role_is_light(multum_role role) {
    return role == MULTUM_ROLE_COLOR || role == MULTUM_ROLE_CUTOUT || role == MULTUM_ROLE_HDR;
}

/* Replaces an automatic role, and returns a constant phrase that says why; otherwise NULL. `path`
 * and `survey` may be NULL. Also sets the options that a name implies, such as gloss. */
const char *mt_settle_role(const mt_picture *picture, const char *path, const mt_survey *survey,
                           multum_bake_options *options);

#endif
