/* One figure of progress for a job that runs in stages, as a batch needs for each of its files. */
#ifndef MT_BASE_PROGRESS_H
#define MT_BASE_PROGRESS_H

/* Starts zeroed. */
typedef struct mt_job_progress {
    const char *stage;
    float stage_fraction;
    float before_stage, reached; /* of the whole job */
} mt_job_progress;

/* Takes a stage's report, and returns how much of the whole job is done. That never falls, rises
 * in every stage, and stays under 1. */
float mt_follow_stage(mt_job_progress *progress, const char *stage, float fraction);

#endif
