/* The maps of a material are drawn with the same UVs, so they are baked with one wrap. */
#ifndef MT_PROJECT_WRAPS_H
#define MT_PROJECT_WRAPS_H

#include "project/plan.h"

/* Gives each material whose wrap is left to be detected a setting: an axis repeats if any of its
 * maps clearly tiles along it. A job is then stale when that setting changes, like any other, and
 * not whenever another map does. */
bool mt_agree_on_wraps(mt_call *call, const mt_journal *journal, mt_project_plan *plan);

#endif
