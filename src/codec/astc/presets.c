#include "codec/astc/presets.h"

/* clang-format off */
static const mt_astc_preset presets[] = {
    [MULTUM_EFFORT_FAST] = {
        .single_plane_modes = 2,
        .dual_plane_modes = 2,
        .partitioned_modes = 2,
        .dual_plane_threshold = 5,
        .partition_passes = {
            /* partitions  threshold  ranking           refitted  kept */
            {  2,          10,        MT_ASTC_BY_MEANS, 3,        1},
            {  2,          50,        MT_ASTC_BY_LINES, 1,        1},
            {  3,          150,       MT_ASTC_BY_LINES, 2,        1},
            {  2,          400,       MT_ASTC_BY_MEANS, 4,        4},
            {  3,          400,       MT_ASTC_BY_MEANS, 2,        2},
        },
        .more_partitions_factor = 1,
        .max_trials = 4,
        .trial_factor = 0.9F,
        .target_error = 0.25F,
        .refinement = {.weight_scalings = 4, .rounds = 1},
    },
    [MULTUM_EFFORT_DEFAULT] = {
        .single_plane_modes = 4,
        .dual_plane_modes = 3,
        .partitioned_modes = 3,
        .dual_plane_threshold = 0.6F,
        .partition_passes = {
            /* partitions  threshold  ranking           refitted  kept */
            {  2,          1,         MT_ASTC_BY_MEANS, 6,        2},
            {  3,          15,        MT_ASTC_BY_MEANS, 2,        1},
            {  2,          15,        MT_ASTC_BY_LINES, 6,        2},
            {  3,          30,        MT_ASTC_BY_LINES, 6,        2},
            {  2,          250,       MT_ASTC_BY_MEANS, 8,        8},
            {  3,          250,       MT_ASTC_BY_MEANS, 8,        8},
        },
        .more_partitions_factor = 1.1F,
        .max_trials = 12,
        .trial_factor = 1.05F,
        .target_error = 0.15F,
        .refinement = {.weight_scalings = 7, .rounds = 1},
    },
    [MULTUM_EFFORT_BEST] = {
        .single_plane_modes = 8,
        .dual_plane_modes = 6,
        .partitioned_modes = 4,
        .dual_plane_threshold = 0,
        .partition_passes = {
            /* partitions  threshold  ranking           refitted  kept */
            {  2,          0,         MT_ASTC_BY_MEANS, 16,       8},
            {  3,          0,         MT_ASTC_BY_MEANS, 12,       4},
            {  2,          0.3F,      MT_ASTC_BY_LINES, 12,       6},
            {  3,          0.5F,      MT_ASTC_BY_LINES, 12,       6},
        },
        .more_partitions_factor = 1.5F,
        .max_trials = 16,
        .trial_factor = 1.4F,
        .target_error = 0,
        .refinement = {.weight_scalings = 16, .rounds = 3},
    },
};
/* clang-format on */

const mt_astc_preset *mt_astc_preset_for(multum_effort effort) {
    return &presets[effort];
}
