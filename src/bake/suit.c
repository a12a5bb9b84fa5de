#include "bake/suit.h"

#include "bake/analyse/role.h"
#include "bake/options.h"
#include "base/ascii.h"
#include "texture/format.h"

#include <string.h>

_Static_assert(MT_SETTING_COUNT <= 64, "a set of settings is one 64-bit word");

bool mt_depends_on_role(mt_setting setting, const multum_bake_options *options) {
    switch (setting) {
    case MT_SET_FORMAT:
        return mt_channels_asked(options) < 3 || options->format == MULTUM_FORMAT_BC6H;
    case MT_SET_SWIZZLE:
    case MT_SET_ALPHA:
    case MT_SET_PREMULTIPLY:
    case MT_SET_TRANSFER:
    case MT_SET_CUTOFF:
    case MT_SET_NORMAL:
    case MT_SET_FLIP_GREEN:
    case MT_SET_OBJECT_SPACE:
    case MT_SET_STORE_LENGTH:
    case MT_SET_CHANNELS: return true;
    default: return false;
    }
}

static bool holds_numbers(multum_role role) {
    return role == MULTUM_ROLE_DATA || role == MULTUM_ROLE_ROUGHNESS || role == MULTUM_ROLE_ORM;
}

static bool has_meaning(const multum_bake_options *options, multum_meaning meaning) {
    for (int c = 0; c < 4; c++)
        if (options->channels[c] == meaning)
            return holds_numbers(options->role);
    return false;
}

static bool holds_roughness(const multum_bake_options *options) {
    return options->role == MULTUM_ROLE_ROUGHNESS || options->role == MULTUM_ROLE_ORM ||
           has_meaning(options, MULTUM_MEANING_ROUGHNESS) ||
           has_meaning(options, MULTUM_MEANING_GLOSS);
}

/* Data may lose any channel that the user likes; the other roles need theirs. */
static bool format_suits(const multum_bake_options *options) {
    const int channels = mt_channels_asked(options);
    switch (options->role) {
    case MULTUM_ROLE_DATA:
    case MULTUM_ROLE_ROUGHNESS: return true;
    case MULTUM_ROLE_NORMAL: return channels >= (options->object_space ? 3 : 2);
    case MULTUM_ROLE_CUTOUT: return channels >= 3 && options->format != MULTUM_FORMAT_BC6H;
    default: return channels >= 3;
    }
}

/* A swizzle must leave in place each channel that the role treats in a way of its own. */
static bool swizzle_suits(const multum_bake_options *options) {
    const multum_role role = options->role;
    for (int c = 0; c < 4 && options->swizzle[0]; c++) {
        const bool is_vector = c < 3 && (role == MULTUM_ROLE_NORMAL || role == MULTUM_ROLE_ORM);
        const bool is_special = is_vector || (role == MULTUM_ROLE_ROUGHNESS && c == 0) ||
                                options->channels[c] == MULTUM_MEANING_ROUGHNESS ||
                                options->channels[c] == MULTUM_MEANING_GLOSS ||
                                (role == MULTUM_ROLE_CUTOUT && c == 3);
        if (is_special && mt_fold(options->swizzle[c]) != "rgba"[c])
            return false;
    }
    return true;
}

static bool suits(mt_setting setting, const multum_bake_options *options) {
    const multum_role role = options->role;
    switch (setting) {
    case MT_SET_FORMAT: return format_suits(options);
    case MT_SET_SWIZZLE: return swizzle_suits(options);
    case MT_SET_ALPHA:
        return mt_role_is_light(role) &&
               (role != MULTUM_ROLE_CUTOUT || options->alpha != MULTUM_ALPHA_DATA);
    case MT_SET_PREMULTIPLY:
        return (role == MULTUM_ROLE_COLOR || role == MULTUM_ROLE_HDR) &&
               options->alpha != MULTUM_ALPHA_DATA;
    case MT_SET_TRANSFER: return mt_role_is_light(role);
    case MT_SET_CUTOFF:
        return role == MULTUM_ROLE_CUTOUT || has_meaning(options, MULTUM_MEANING_COVERAGE);
    case MT_SET_NORMAL: return holds_roughness(options);
    case MT_SET_OBJECT_SPACE:
        return role == MULTUM_ROLE_NORMAL ||
               (holds_roughness(options) && mt_input_is_given(&options->normal));
    case MT_SET_FLIP_GREEN:
    case MT_SET_STORE_LENGTH: return role == MULTUM_ROLE_NORMAL;
    case MT_SET_CHANNELS: return holds_numbers(role);
    default: return true;
    }
}

uint64_t mt_unsuited_settings(const multum_bake_options *options, uint64_t candidates) {
    uint64_t unsuited = 0;
    for (int i = 0; i < MT_SETTING_COUNT; i++)
        if (candidates & MT_SETTING_BIT(i) && !suits((mt_setting)i, options))
            unsuited |= MT_SETTING_BIT(i);
    return unsuited;
}

static void clear_setting(multum_bake_options *options, mt_setting setting) {
    switch (setting) {
    case MT_SET_FORMAT: options->format = MULTUM_FORMAT_NONE; break;
    case MT_SET_SWIZZLE: options->swizzle[0] = '\0'; break;
    case MT_SET_ALPHA: options->alpha = MULTUM_ALPHA_AUTO; break;
    case MT_SET_PREMULTIPLY: options->premultiply = false; break;
    case MT_SET_TRANSFER: options->transfer = MULTUM_TRANSFER_AUTO; break;
    case MT_SET_CUTOFF: options->cutoff = 0; break;
    case MT_SET_NORMAL: options->normal = (multum_input){0}; break;
    case MT_SET_FLIP_GREEN: options->flip_green = false; break;
    case MT_SET_OBJECT_SPACE: options->object_space = false; break;
    case MT_SET_STORE_LENGTH: options->store_length = false; break;
    case MT_SET_CHANNELS: memset(options->channels, 0, sizeof options->channels); break;
    default: break;
    }
}

void mt_clear_settings(multum_bake_options *options, uint64_t settings) {
    for (int i = 0; i < MT_SETTING_COUNT; i++)
        if (settings & MT_SETTING_BIT(i))
            clear_setting(options, (mt_setting)i);
}

void mt_drop_unsuited(multum_bake_options *options) {
    mt_clear_settings(options, mt_unsuited_settings(options, options->where_suited));
    options->where_suited = 0;
}
