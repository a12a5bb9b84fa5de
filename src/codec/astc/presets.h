/* How hard the search works at each effort. search.c describes the stages that these steer.
 *
 * Thresholds are mean squared errors per colour channel, in 8-bit levels, for a block of 6x6. The
 * search scales them to other block sizes. */
#ifndef MT_CODEC_ASTC_PRESETS_H
#define MT_CODEC_ASTC_PRESETS_H

#include "codec/goal.h"

/* How the partition search first ranks all the patterns. */
typedef enum mt_astc_pattern_ranking {
    MT_ASTC_BY_MEANS, /* by how far apart they set the partitions' mean colours: quick */
    MT_ASTC_BY_LINES  /* by the error of a line through each partition's colours */
} mt_astc_pattern_ranking;

/* One run of the partition search. */
typedef struct mt_astc_partition_pass {
    int partition_count; /* 0 ends a preset's list */
    float threshold;     /* only blocks whose best prediction so far is worse take part */
    mt_astc_pattern_ranking ranking;
    int patterns_refitted; /* the best so many, up to 16, are ranked again in all channels */
    int patterns_kept;     /* and the best so many of those go on to be predicted */
} mt_astc_partition_pass;

/* How hard one trial works. */
typedef struct mt_astc_refinement {
    int weight_scalings; /* that are tried before the weights are first quantised; up to 16 */
    int rounds;          /* of fitting the endpoints and then the weights */
} mt_astc_refinement;

enum { MT_ASTC_MAX_PARTITION_PASSES = 6 };

typedef struct mt_astc_preset {
    /* The block modes that each prediction offers to the shortlist; up to 16. */
    int single_plane_modes, dual_plane_modes, partitioned_modes;
    /* Dual plane is predicted for blocks whose best prediction so far is worse than this. */
    float dual_plane_threshold;
    mt_astc_partition_pass partition_passes[MT_ASTC_MAX_PARTITION_PASSES];
    /* A pass for n partitions, n > 2, takes only blocks where n - 1 or more are predicted within
     * this factor of the best. */
    float more_partitions_factor;

    /* A block's candidates are tried best first: at most `max_trials`, up to 16; only those that
     * are predicted within `trial_factor` of the least error reached; and none if that error is
     * down to `target_error` before or after the first trial, which is when it is checked. */
    int max_trials;
    float trial_factor;
    float target_error;
    mt_astc_refinement refinement;
} mt_astc_preset;

const mt_astc_preset *mt_astc_preset_for(multum_effort effort);

#endif
