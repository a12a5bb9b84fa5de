/* Choosing a role that was left automatic. Evidence counts in this order: the other options, what
 * the file says, its name, its texels. The first question is whether anything shows the texels to
 * be numbers, and of what kind. If nothing does they are light: HDR if they are floats, and
 * otherwise colour or a cutout, by their alpha. Where the evidence is weak the answer is colour or
 * data, which change nothing that a shader could miss. */
#include "bake/analyse/role.h"

#include "bake/analyse/name.h"
#include "bake/options.h"
#include "bake/suit.h"

#include <string.h>

/* A zeroed one means that there is no answer yet. */
typedef struct choice {
    multum_role role;
    const char *reason;
} choice;

typedef struct evidence {
    const mt_picture *picture;
    const mt_survey *survey; /* NULL if the texels are not to be judged */
    mt_name name;
    const multum_bake_options *options;
} evidence;

static const choice undecided = {MULTUM_ROLE_AUTO, NULL};

static bool has_meanings(const multum_bake_options *options) {
    return options->channels[0] || options->channels[1] || options->channels[2] ||
           options->channels[3];
}

/* Grey, with no sign of being drawn with its alpha. */
static bool is_plain_grey(const mt_survey *survey) {
    return survey && survey->is_grey && survey->edges == MT_NO_EDGES;
}

/* For a name whose last word is no ending. */
static multum_role role_mentioned(const evidence *facts) {
    if (!is_plain_grey(facts->survey))
        return MULTUM_ROLE_AUTO;
    if (facts->name.mentions_data)
        return MULTUM_ROLE_DATA;
    return facts->name.mentions_roughness ? MULTUM_ROLE_ROUGHNESS : MULTUM_ROLE_AUTO;
}

/* The role that the name's ending gives, if the texels agree. Without a survey they are taken to.
 */
static multum_role role_named(const evidence *facts) {
    const mt_survey *survey = facts->survey;
    const bool may_be_grey = !survey || survey->is_grey;
    const bool is_grey = survey && survey->is_grey;
    const bool may_be_normals = !survey || survey->normals != MT_UNLIKE_NORMALS;
    const bool has_edges = survey && survey->edges != MT_NO_EDGES;
    const multum_role none = MULTUM_ROLE_AUTO;
    const multum_role data = MULTUM_ROLE_DATA;
    const multum_role roughness = MULTUM_ROLE_ROUGHNESS;
    switch (facts->name.ending) {
    case MT_ENDS_NORMAL: return may_be_normals ? MULTUM_ROLE_NORMAL : data;
    case MT_MAYBE_NORMAL:
        if (may_be_normals)
            return MULTUM_ROLE_NORMAL;
        return facts->name.suggests_blending || has_edges ? none : data;
    case MT_ENDS_ROUGHNESS:
        if (may_be_grey)
            return roughness;
        /* A glTF exporter puts roughness in green, and keeps the file's name. */
        return survey->like_orm ? MULTUM_ROLE_ORM : data;
    case MT_ENDS_GLOSS: return may_be_grey ? roughness : data;
    case MT_MAYBE_ROUGHNESS: return may_be_grey ? roughness : none;
    case MT_ENDS_ORM: return is_grey ? roughness : MULTUM_ROLE_ORM;
    case MT_MAYBE_ORM:
        return !survey || survey->like_orm || facts->name.has_resolution ? MULTUM_ROLE_ORM : none;
    case MT_ENDS_GLOSS_IN_ALPHA: return is_grey && !survey->has_alpha ? roughness : data;
    case MT_ENDS_ROUGHNESS_IN_RED: return data;
    case MT_ENDS_OPACITY:
        if (!may_be_grey || has_edges)
            return none;
        return facts->options->cutoff > 0 ? MULTUM_ROLE_CUTOUT : data;
    /* "Bump" is the old word for both height maps and normal maps. */
    case MT_ENDS_DATA:
        return survey && survey->normals == MT_TANGENT_NORMALS ? MULTUM_ROLE_NORMAL : data;
    case MT_MAYBE_DATA: return is_plain_grey(survey) && facts->name.has_resolution ? data : none;
    case MT_DATA_IF_GREY: return is_plain_grey(survey) ? data : none;
    case MT_NO_ENDING: return role_mentioned(facts);
    default: return none;
    }
}

static choice by_name(const evidence *facts) {
    const multum_role role = role_named(facts);
    switch (role) {
    case MULTUM_ROLE_AUTO: return undecided;
    case MULTUM_ROLE_NORMAL: return (choice){role, "by its name and texels"};
    case MULTUM_ROLE_CUTOUT: return (choice){role, "a mask with a cutoff"};
    default: return (choice){role, "by its name"};
    }
}

static bool has_normal_options(const multum_bake_options *options) {
    return options->flip_green || options->object_space || options->store_length;
}

static bool is_said_to_be_color(const evidence *facts) {
    const mt_picture *picture = facts->picture;
    const multum_bake_options *options = facts->options;
    return picture->says_color || options->premultiply ||
           options->transfer == MULTUM_TRANSFER_SRGB ||
           options->transfer == MULTUM_TRANSFER_PROFILE ||
           (picture->transfer == MULTUM_TRANSFER_SRGB && !picture->says_data);
}

/* Options for normals lower the bar. Without them, a picture with shapes in its alpha is taken for
 * a blue sprite, and signed floats for light unless they are marked as data. */
static bool texels_are_normals(const evidence *facts) {
    const mt_survey *survey = facts->survey;
    if (!survey || facts->options->swizzle[0])
        return false;
    if (has_normal_options(facts->options))
        return survey->normals != MT_UNLIKE_NORMALS;
    return survey->normals == MT_TANGENT_NORMALS && survey->edges == MT_NO_EDGES &&
           (!survey->is_signed || facts->picture->says_data);
}

static choice by_format(const evidence *facts) {
    const mt_picture *picture = facts->picture;
    const multum_bake_options *options = facts->options;
    const mt_format *format = mt_format_of(picture->image.format);
    /* Colour would be turned into linear light, which is not what such a format is asked for. */
    if ((options->format == MULTUM_FORMAT_BC4 || options->format == MULTUM_FORMAT_BC5) &&
        options->cutoff == 0)
        return (choice){MULTUM_ROLE_DATA, "its format is not for colour"};
    if (picture->says_data)
        return (choice){MULTUM_ROLE_DATA, "marked as not colour"};
    if (format->channels < 3 && !picture->grey)
        return (choice){MULTUM_ROLE_DATA, "one or two channels"};
    if (format->channels == 1 && format->sample != MT_U8)
        return (choice){MULTUM_ROLE_DATA, "deep grey"};
    return undecided;
}

/* The role of what is not light, if anything says so. */
static choice as_numbers(const evidence *facts) {
    const multum_bake_options *options = facts->options;
    if (has_meanings(options))
        return (choice){MULTUM_ROLE_DATA, "its channels have meanings"};
    if (facts->picture->says_normal && !options->swizzle[0])
        return (choice){MULTUM_ROLE_NORMAL, "marked as a normal map"};
    if (is_said_to_be_color(facts))
        return undecided;
    choice named = by_name(facts);
    if (named.role) {
        /* After a swizzle, the channels are no longer what the name or the texels said. */
        if (options->swizzle[0] && named.role != MULTUM_ROLE_ROUGHNESS &&
            !has_normal_options(options))
            named.role = MULTUM_ROLE_DATA;
        return named;
    }
    if (facts->name.ending == MT_ENDS_COLOR && !facts->picture->says_data)
        return undecided;
    if (texels_are_normals(facts))
        return (choice){MULTUM_ROLE_NORMAL, "its texels are unit vectors"};
    if (mt_input_is_given(&options->normal) && is_plain_grey(facts->survey))
        return (choice){MULTUM_ROLE_ROUGHNESS, "grey, with a normal map"};
    return by_format(facts);
}

/* HDR, colour or a cutout. */
static choice as_light(const evidence *facts) {
    const multum_bake_options *options = facts->options;
    const mt_survey *survey = facts->survey;
    if (mt_is_float(mt_format_of(facts->picture->image.format)->sample) && options->cutoff == 0)
        return (choice){MULTUM_ROLE_HDR, "floats"};
    const mt_edges edges = survey ? survey->edges : MT_NO_EDGES;
    const bool is_straight = !facts->picture->premultiplied && !options->premultiply &&
                             options->alpha != MULTUM_ALPHA_DATA;
    if (is_straight && options->cutoff > 0 && (!survey || survey->has_alpha || options->swizzle[0]))
        return (choice){MULTUM_ROLE_CUTOUT, "it has a cutoff"};
    if (!is_straight || options->swizzle[0] || edges == MT_NO_EDGES)
        return (choice){MULTUM_ROLE_COLOR,
                        facts->name.ending == MT_ENDS_COLOR ? "by its name" : "no sign of data"};
    if (edges == MT_SOFT_EDGES)
        return (choice){MULTUM_ROLE_COLOR, "soft alpha"};
    if (facts->name.suggests_blending)
        return (choice){MULTUM_ROLE_COLOR, "named as something blended"};
    if (facts->name.suggests_cutout)
        return (choice){MULTUM_ROLE_CUTOUT, "by its name and hard-edged alpha"};
    if (edges == MT_CUTOUT_EDGES)
        return (choice){MULTUM_ROLE_CUTOUT, "hard-edged alpha around fine detail"};
    return (choice){MULTUM_ROLE_COLOR, "flat or broad shapes, which are usually blended"};
}

/* Gives channels the meanings that the name implies. Gloss is gloss even where role roughness was
 * given. */
static void give_meanings(mt_ending ending, bool is_automatic, multum_bake_options *options) {
    const bool is_packed = is_automatic && options->role == MULTUM_ROLE_DATA;
    if (has_meanings(options) || options->swizzle[0])
        return;
    if (options->role == MULTUM_ROLE_ROUGHNESS &&
        (ending == MT_ENDS_GLOSS || ending == MT_ENDS_GLOSS_IN_ALPHA))
        options->channels[0] = MULTUM_MEANING_GLOSS;
    if (is_packed && ending == MT_ENDS_ROUGHNESS_IN_RED)
        options->channels[0] = MULTUM_MEANING_ROUGHNESS;
    if (is_packed && ending == MT_ENDS_GLOSS_IN_ALPHA)
        options->channels[3] = MULTUM_MEANING_GLOSS;
}

static const char *choose_role(const mt_picture *picture, const char *path, const mt_survey *survey,
                               multum_bake_options *options) {
    const evidence facts = {
        .picture = picture, .survey = survey, .name = mt_read_name(path), .options = options};
    const bool is_automatic = options->role == MULTUM_ROLE_AUTO;
    choice chosen = {.role = options->role};
    if (!chosen.role)
        chosen = as_numbers(&facts);
    if (!chosen.role)
        chosen = as_light(&facts);
    /* A format with too few channels for the vectors shows that the user wants plain channels. */
    const int channels = mt_channels_asked(options);
    const bool object_space = survey && survey->normals == MT_OBJECT_NORMALS;
    if (is_automatic && chosen.role == MULTUM_ROLE_NORMAL && channels < (object_space ? 4 : 2))
        chosen.role = MULTUM_ROLE_DATA;
    options->role = chosen.role;
    if (chosen.role == MULTUM_ROLE_NORMAL && object_space && channels == 4 && !options->swizzle[0])
        options->object_space = true;
    give_meanings(facts.name.ending, is_automatic, options);
    return chosen.reason;
}

const char *mt_settle_role(const mt_picture *picture, const char *path, const mt_survey *survey,
                           multum_bake_options *options) {
    if (!options->where_suited)
        return choose_role(picture, path, survey, options);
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
