/* Which stages a job has, and how often each runs, shows only as it goes. So each stage that starts
 * is given a share of what is left, large for the ones that usually end a job's work. */
#include "base/progress.h"

#include <string.h>

static float share_of_the_rest(const char *stage) {
    if (strcmp(stage, "encode") == 0 || strcmp(stage, "measure") == 0)
        return 0.8F;
    if (strcmp(stage, "write") == 0)
        return 0.5F;
    return strcmp(stage, "choose") == 0 ? 0.1F : 0.2F;
}

float mt_follow_stage(mt_job_progress *progress, const char *stage, float fraction) {
    if (stage != progress->stage || fraction < progress->stage_fraction)
        progress->before_stage = progress->reached;
    progress->stage = stage;
    progress->stage_fraction = fraction;
    progress->reached =
        progress->before_stage + (1 - progress->before_stage) * share_of_the_rest(stage) * fraction;
    return progress->reached;
}
