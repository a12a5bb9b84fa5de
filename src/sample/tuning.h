/* The constants of the sampler and the renderer that were chosen by the PSNR of their pictures.
 * tools/tune_render.c searches for them again, and scores these beside what it finds. */
#ifndef MT_SAMPLE_TUNING_H
#define MT_SAMPLE_TUNING_H

typedef struct mt_tuning {
    float ewa_radius;    /* half the side of EWA's grid of taps, in pixels (methods.h) */
    float history_cubic; /* Keys's parameter for TAA's history; -0.5 is Catmull-Rom (taa.c) */
} mt_tuning;

static const mt_tuning mt_shipped_tuning = {.ewa_radius = 0.65F, .history_cubic = -0.6F};

#ifdef MT_FITTING
extern mt_tuning mt_trial_tuning; /* the tool's own */
#define MT_TUNED(name) (mt_trial_tuning.name)
#else
#define MT_TUNED(name) (mt_shipped_tuning.name)
#endif

#endif
