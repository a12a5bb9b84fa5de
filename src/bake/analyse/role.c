/* Evidence counts in this order: the other options, what the file says, its name, its texels. Where
 * it is weak the answer is colour or data, which change nothing that a shader could miss. */
#include "bake/analyse/role.h"

#include "bake/analyse/name.h"
#include "bake/options.h"
#include "bake/suit.h"

#include <string.h>

typedef struct choice {
    multum_role role;
    const char *reason;
} choice;

typedef struct evidence {
    const mt_picture *picture;
    const mt_survey *survey; /* NULL if the texels are not to be judged */
    mt_name name;
} evidence;

static bool has_meanings(const multum_bake_options *options) {
    return options->channels[0] || options->channels[1] || options->channels[2] ||
           options->channels[3];
}

static choice by_name(const evidence *e, const multum_bake_options *options) {
    static const char reason[] = "by its name";
    const mt_survey *survey = e->survey;
    const bool grey = !survey || survey->is_grey, normals = !survey || survey->normals;
    const bool plain_grey = survey && grey && !survey->edges;
    const choice data = {MULTUM_ROLE_DATA, reason}, none = {0},
                 normal = {MULTUM_ROLE_NORMAL, "by its name and texels"};
    const choice roughness = {MULTUM_ROLE_ROUGHNESS, reason}, orm = {MULTUM_ROLE_ORM, reason};
    switch (e->name.ending) {
    case MT_ENDS_NORMAL: return normals ? normal : data;
    case MT_MAYBE_NORMAL:
        return normals ? normal : e->name.suggests_blending || survey->edges ? none : data;
    /* A glTF exporter puts roughness in green, and keeps the file's name. */
    case MT_ENDS_ROUGHNESS: return grey ? roughness : survey->like_orm ? orm : data;
    case MT_ENDS_GLOSS: return grey ? roughness : data;
    case MT_MAYBE_ROUGHNESS: return grey ? roughness : none;
    case MT_ENDS_ORM: return survey && grey ? roughness : orm;
    case MT_MAYBE_ORM: return !survey || survey->like_orm || e->name.has_resolution ? orm : none;
    case MT_ENDS_GLOSS_IN_ALPHA: return survey && grey && !survey->has_alpha ? roughness : data;
    case MT_ENDS_ROUGHNESS_IN_RED: return data;
    case MT_ENDS_OPACITY:
        return !grey || (survey && survey->edges) ? none
               : options->cutoff > 0 ? (choice){MULTUM_ROLE_CUTOUT, "a mask with a cutoff"}
                                     : data;
    /* "Bump" is the old word for both. */
    case MT_ENDS_DATA: return survey && survey->normals == MT_TANGENT_NORMALS ? normal : data;
    case MT_MAYBE_DATA: return plain_grey && e->name.has_resolution ? data : none;
    case MT_DATA_IF_GREY: return plain_grey ? data : none;
    case MT_NO_ENDING:
        return !plain_grey                  ? none
               : e->name.mentions_data      ? data
               : e->name.mentions_roughness ? roughness
                                            : none;
    default: return none;
    }
}

static choice by_alpha(const evidence *e, const multum_bake_options *options) {
    const mt_edges edges = e->survey ? e->survey->edges : MT_NO_EDGES;
    const bool straight =
        !e->picture->premultiplied && !options->premultiply && options->alpha != MULTUM_ALPHA_DATA;
    if (straight && options->cutoff > 0 &&
        (!e->survey || e->survey->has_alpha || options->swizzle[0]))
        return (choice){MULTUM_ROLE_CUTOUT, "it has a cutoff"};
    if (!straight || options->swizzle[0] || edges == MT_NO_EDGES)
        return (choice){MULTUM_ROLE_COLOR,
                        e->name.ending == MT_ENDS_COLOR ? "by its name" : "no sign of data"};
    if (edges == MT_SOFT_EDGES)
        return (choice){MULTUM_ROLE_COLOR, "soft alpha"};
    if (e->name.suggests_blending)
        return (choice){MULTUM_ROLE_COLOR, "named as something blended"};
    if (e->name.suggests_cutout)
        return (choice){MULTUM_ROLE_CUTOUT, "by its name and hard-edged alpha"};
    return edges == MT_CUTOUT_EDGES
               ? (choice){MULTUM_ROLE_CUTOUT, "hard-edged alpha around fine detail"}
               : (choice){MULTUM_ROLE_COLOR, "flat or broad shapes, which are usually blended"};
}

/* What is not light, if anything says so. */
static choice as_numbers(const evidence *e, const multum_bake_options *options) {
    const mt_picture *picture = e->picture;
    const mt_format *format = mt_format_of(picture->image.format);
    const bool widens = mt_input_is_given(&options->normal);
    const bool normal_options =
        options->flip_green || options->object_space || options->store_length;
    const choice named = by_name(e, options);
    if (has_meanings(options))
        return (choice){MULTUM_ROLE_DATA, "its channels have meanings"};
    if (picture->says_normal && !options->swizzle[0])
        return (choice){MULTUM_ROLE_NORMAL, "marked as a normal map"};
    if (picture->says_color || options->premultiply || options->transfer == MULTUM_TRANSFER_SRGB ||
        options->transfer == MULTUM_TRANSFER_PROFILE ||
        (picture->transfer == MULTUM_TRANSFER_SRGB && !picture->says_data))
        return (choice){0};
    /* After a swizzle, the channels are no longer what the name or the texels said. */
    if (named.role)
        return options->swizzle[0] && named.role != MULTUM_ROLE_ROUGHNESS && !normal_options
                   ? (choice){MULTUM_ROLE_DATA, named.reason}
                   : named;
    if (e->name.ending == MT_ENDS_COLOR && !picture->says_data)
        return (choice){0};
    if (e->survey && !options->swizzle[0] &&
        (e->survey->normals == MT_TANGENT_NORMALS || (normal_options && e->survey->normals)) &&
        (e->survey->edges == MT_NO_EDGES || normal_options) &&
        (!e->survey->is_signed || picture->says_data || normal_options))
        return (choice){MULTUM_ROLE_NORMAL, "its texels are unit vectors"};
    if (widens && e->survey && e->survey->is_grey && e->survey->edges == MT_NO_EDGES)
        return (choice){MULTUM_ROLE_ROUGHNESS, "grey, with a normal map"};
    /* Colour would be turned into linear light, which is not what such a format is asked for. */
    if ((options->format == MULTUM_FORMAT_BC4 || options->format == MULTUM_FORMAT_BC5) &&
        options->cutoff == 0)
        return (choice){MULTUM_ROLE_DATA, "its format is not for colour"};
    const char *reason = picture->says_data                                 ? "marked as not colour"
                         : format->channels < 3 && !picture->grey           ? "one or two channels"
                         : format->channels == 1 && format->sample != MT_U8 ? "deep grey"
                                                                            : NULL;
    return (choice){reason ? MULTUM_ROLE_DATA : MULTUM_ROLE_AUTO, reason};
}

/* Gloss is gloss even where role roughness was given. */
static void give_meanings(mt_ending ending, bool automatic, multum_bake_options *options) {
    const bool packed = automatic && options->role == MULTUM_ROLE_DATA;
    if (has_meanings(options) || options->swizzle[0])
        return;
    if (options->role == MULTUM_ROLE_ROUGHNESS &&
        (ending == MT_ENDS_GLOSS || ending == MT_ENDS_GLOSS_IN_ALPHA))
        options->channels[0] = MULTUM_MEANING_GLOSS;
    if (packed && ending == MT_ENDS_ROUGHNESS_IN_RED)
        options->channels[0] = MULTUM_MEANING_ROUGHNESS;
    if (packed && ending == MT_ENDS_GLOSS_IN_ALPHA)
        options->channels[3] = MULTUM_MEANING_GLOSS;
}

static const char *choose_role(const mt_picture *picture, const char *path, const mt_survey *survey,
                               multum_bake_options *options) {
    const evidence e = {picture, survey, mt_read_name(path)};
    choice chosen = {options->role};
    if (!chosen.role)
        chosen = as_numbers(&e, options);
    if (!chosen.role)
        chosen = mt_is_float(mt_format_of(picture->image.format)->sample) && options->cutoff == 0
                     ? (choice){MULTUM_ROLE_HDR, "floats"}
                     : by_alpha(&e, options);
    /* A format without z cannot hold a vector of its own; the user wants channels. */
    const int channels = mt_channels_asked(options);
    const bool object_space = survey && survey->normals == MT_OBJECT_NORMALS;
    if (!options->role && chosen.role == MULTUM_ROLE_NORMAL && channels < (object_space ? 4 : 2))
        chosen.role = MULTUM_ROLE_DATA;
    options->role = chosen.role;
    options->object_space |= options->role == MULTUM_ROLE_NORMAL && object_space && channels == 4 &&
                             !options->swizzle[0];
    give_meanings(e.name.ending, chosen.reason, options);
    return chosen.reason;
}

const char *mt_settle_role(const mt_picture *picture, const char *path, const mt_survey *survey,
                           multum_bake_options *options) {
    /* The role comes first, from the options that were aimed at this very texture. */
    multum_bake_options aimed = *options;
    mt_clear_settings(&aimed, options->where_suited);
    const char *reason = choose_role(picture, path, survey, &aimed);
    options->role = aimed.role;
    options->object_space |= aimed.object_space;
    if (!has_meanings(options))
        memcpy(options->channels, aimed.channels, sizeof aimed.channels);
    mt_drop_unsuited(options);
    return reason;
}
