/* The second step of a bake: judging what a stack holds. */
#ifndef MT_BAKE_ANALYSE_ANALYSE_H
#define MT_BAKE_ANALYSE_ANALYSE_H

#include "bake/analyse/survey.h"
#include "bake/analyse/wrap.h"
#include "bake/load/load.h"

typedef struct mt_analysis {
    /* The request's, with the role settled, with what the name and tags imply, and without those
     * that were meant for other roles. */
    multum_bake_options options;
    const char *role_reason; /* NULL if the role was given */
    bool is_light;           /* it holds colour, as opposed to numbers */
    /* The stack's format and tags, marked opaque if an alpha that is 1 everywhere would matter. */
    mt_picture picture;
    bool has_survey; /* some roles need none */
    mt_survey survey;
    mt_seams seams[MT_AXIS_COUNT]; /* of the axes whose wrap is to be detected */
} mt_analysis;

/* The role is judged from the values as they are stored. If it is one of colour, the stack's tags
 * are then acted on. Either way the stack is left upright and fully loaded. */
bool mt_analyse(mt_call *call, mt_stack *stack, mt_analysis *analysis);

void mt_release_analysis(mt_call *call, const mt_analysis *analysis);

/* What can be judged of a stack that has no texels yet. */
void mt_analyse_headers(const mt_stack *stack, mt_analysis *analysis);

/* NULL if the texels were not looked at. */
static inline const mt_survey *mt_survey_of(const mt_analysis *analysis) {
    return analysis->has_survey ? &analysis->survey : NULL;
}

#endif
