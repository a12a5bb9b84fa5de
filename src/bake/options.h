/* What can be said of bake options before any file is read. */
#ifndef MT_BAKE_OPTIONS_H
#define MT_BAKE_OPTIONS_H

#include "base/call.h"
#include "multum/bake.h"
#include "texture/format.h"

/* Refuses values out of range, and options that break a rule of the table of options. `options`
 * may be NULL. */
bool mt_check_bake_options(mt_call *call, const multum_bake_options *options);

bool mt_can_bake_to(multum_format format);

static inline bool mt_input_is_given(const multum_input *input) {
    return input->image.texels || input->source.path || input->source.data;
}

static inline bool mt_atlas_is_given(const multum_atlas *atlas) {
    return atlas->file.path || atlas->file.data || atlas->columns || atlas->rows ||
           atlas->rectangle_count;
}

/* The number of channels in the format; 4 while that is still to be chosen. */
static inline int mt_channels_asked(const multum_bake_options *options) {
    const bool is_open = !options->format || options->format == MULTUM_FORMAT_ANY_ASTC;
    return is_open ? 4 : mt_format_of(options->format)->channels;
}

/* Whether the bake is to choose an ASTC block size. */
static inline bool mt_wants_any_astc(const multum_bake_options *options) {
    return options->format ? options->format == MULTUM_FORMAT_ANY_ASTC
                           : options->target == MULTUM_TARGET_MOBILE;
}

#define MT_MAX_NORMAL_SCALE 1e6F

static inline float mt_normal_scale(const multum_bake_options *options) {
    return options->has_normal_scale ? options->normal_scale : 1;
}

static inline float mt_roughness_factor(const multum_bake_options *options) {
    return options->has_roughness_factor ? options->roughness_factor : 1;
}

#endif
