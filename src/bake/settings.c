#include "bake/settings.h"

#include "bake/options.h"
#include "bake/suit.h"
#include "base/ascii.h"
#include "base/call.h"

#include <stdio.h>
#include <string.h>

const char *const mt_role_names[] = {"auto",   "color",     "data", "hdr", "cutout",
                                     "normal", "roughness", "orm",  NULL};
const char *const mt_filter_names[] = {"auto",   "box",     "tent", "mitchell",
                                       "kaiser", "lanczos", "fit",  NULL};
const char *const mt_wrap_names[] = {"clamp", "repeat", "mirror", NULL};
const char *const mt_meaning_names[] = {"auto", "mean", "srgb",     "roughness", "gloss",
                                        "min",  "max",  "coverage", "nearest",   NULL};
static const char *const targets[] = {"none", "desktop", "mobile", NULL};
static const char *const widenings[] = {"fit", "toksvig", NULL};
const char *const mt_alpha_names[] = {"auto", "straight", "premultiplied", "data", NULL};
const char *const mt_transfer_names[] = {"auto", "srgb", "linear", "profile", NULL};
static const char *const efforts[] = {"default", "fast", "best", NULL};

#define FORM(id, name, has_value) {name, has_value},
const mt_setting_form mt_setting_forms[MT_SETTING_COUNT] = {MT_SETTINGS(FORM)};

mt_setting mt_find_setting(const char *name) {
    int i = 0;
    while (i < MT_SETTING_COUNT && strcmp(name, mt_setting_forms[i].name) != 0)
        i++;
    return (mt_setting)i;
}

bool mt_parse_flag(mt_parser p, const char *text, bool *on) {
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1", NULL};
    int index = 1;
    const bool parsed = !*text || mt_parse_choice(p, text, words, &index);
    *on = index % 2;
    return parsed || mt_refuse_value(p, "yes or no, not '%s'", text);
}

#define LISTED(w, h) " " #w "x" #h

static bool parse_astc_blocks(mt_parser p, const char *text, uint32_t *blocks) {
    for (*blocks = 0; text;) {
        char size[MT_ITEM_SIZE], name[2 * MT_ITEM_SIZE];
        snprintf(name, sizeof name, "astc-%s", mt_next_item(&text, ",", size));
        const multum_format format = multum_format_from_name(name);
        if (!format || format > MULTUM_FORMAT_ASTC_12X12)
            return mt_refuse_value(p, "some of" MULTUM_ASTC_BLOCKS(LISTED) ", not '%s'", size);
        *blocks |= MULTUM_ASTC_BIT(format);
    }
    return true;
}

static bool parse_format(mt_parser p, const char *text, multum_format *format) {
    *format = multum_format_from_name(text);
    if (*format || mt_same_folded(text, "auto"))
        return true;
    if (mt_compare_folded(text, "astc", 4) == 0)
        return mt_refuse_value((mt_parser){"--format astc-WxH", p.error},
                               "one of" MULTUM_ASTC_BLOCKS(LISTED) ", not '%s'", text);
    snprintf(p.error, MULTUM_ERROR_SIZE,
             "there is no format '%s'; name one like rgba8, bc7 or astc-6x6, and the role says "
             "whether it is sRGB",
             text);
    return false;
}

static bool parse_channels(mt_parser p, const char *text, multum_meaning channels[4]) {
    memset(channels, 0, 4 * sizeof *channels);
    for (int c = 0, index; text; c++) {
        char name[MT_ITEM_SIZE];
        mt_next_item(&text, ",", name);
        if (c == 4)
            return mt_refuse_value(p, "up to four meanings, such as mean,roughness,max");
        if (!mt_parse_choice(p, mt_same_folded(name, "smoothness") ? "gloss" : name,
                             mt_meaning_names, &index))
            return false;
        channels[c] = (multum_meaning)index;
    }
    return true;
}

static bool parse_grid(mt_parser p, const char *text, multum_atlas *atlas) {
    char columns[MT_ITEM_SIZE];
    const char *rows = text;
    if (!*mt_next_item(&rows, "xX", columns) || !rows || !*rows)
        return mt_refuse_value(p, "a value such as 8x4, not '%s'", text);
    return mt_parse_number(p, rows + strspn(rows, " "), 1, MULTUM_MAX_SIDE, &atlas->rows) &&
           mt_parse_number(p, columns, 1, MULTUM_MAX_SIDE, &atlas->columns);
}

static bool parse_setting_names(mt_parser p, const char *text, uint64_t *settings) {
    for (*settings = 0; text;) {
        char name[MT_ITEM_SIZE];
        const mt_setting setting = mt_find_setting(mt_next_item(&text, ",", name));
        if (setting == MT_SETTING_COUNT)
            return mt_refuse_value(p, "names of options, such as cutoff,premultiply, not '%s'",
                                   name);
        *settings |= MT_SETTING_BIT(setting);
    }
    return true;
}

bool mt_apply_setting(mt_parser p, mt_setting setting, const char *text, multum_bake_options *o) {
#define CHOICE(field, text, names) \
    (mt_parse_choice(p, text, names, &index) && ((field) = index, true))
    int index;
    uint32_t number;
    switch (setting) {
    case MT_SET_ROLE:
        return CHOICE(o->role, mt_same_folded(text, "colour") ? "color" : text, mt_role_names);
    case MT_SET_FORMAT: return parse_format(p, text, &o->format);
    case MT_SET_TARGET: return CHOICE(o->target, text, targets);
    case MT_SET_ASTC_BLOCKS: return parse_astc_blocks(p, text, &o->astc_blocks);
    case MT_SET_QUALITY_FLOOR: return mt_parse_real(p, text, 1, 200, &o->quality_floor);
    case MT_SET_RESIZE: return mt_parse_flag(p, text, &o->resize);
    case MT_SET_FILTER: return CHOICE(o->filter, text, mt_filter_names);
    case MT_SET_WRAP:
        o->detect_wrap = mt_same_folded(text, "auto");
        return mt_parse_wrap(p, o->detect_wrap ? "clamp" : text, mt_wrap_names, &o->wrap_u,
                             &o->wrap_v);
    case MT_SET_LEVELS: return mt_parse_number(p, text, 1, INT32_MAX, &o->levels);
    case MT_SET_MAX_SIZE: return mt_parse_number(p, text, 1, INT32_MAX, &o->max_size);
    case MT_SET_FLIP: return mt_parse_flag(p, text, &o->flip);
    case MT_SET_SWIZZLE:
        snprintf(o->swizzle, sizeof o->swizzle, "%.4s", text);
        return strlen(text) == 4 ||
               mt_refuse_value(p, "four of r g b a 0 1, such as bgr1, not '%s'", text);
    case MT_SET_ALPHA: return CHOICE(o->alpha, text, mt_alpha_names);
    case MT_SET_PREMULTIPLY: return mt_parse_flag(p, text, &o->premultiply);
    case MT_SET_TRANSFER: return CHOICE(o->transfer, text, mt_transfer_names);
    case MT_SET_IGNORE_ORIENTATION: return mt_parse_flag(p, text, &o->ignore_orientation);
    case MT_SET_EFFORT: return CHOICE(o->effort, text, efforts);
    case MT_SET_ZSTD:
        return mt_parse_number(p, text, 0, 22, &number) && (o->zstd = (int)number, true);
    case MT_SET_CUTOFF: return mt_parse_real(p, text, 0.001F, 1, &o->cutoff);
    case MT_SET_NORMAL: o->normal.source.path = text; return true;
    case MT_SET_CHECK_NORMAL: return mt_parse_flag(p, text, &o->check_normal);
    case MT_SET_OPTIONAL_NORMAL: return mt_parse_flag(p, text, &o->optional_normal);
    case MT_SET_NORMAL_SCALE:
        o->has_normal_scale = true;
        return mt_parse_real(p, text, -MT_MAX_NORMAL_SCALE, MT_MAX_NORMAL_SCALE, &o->normal_scale);
    case MT_SET_ROUGHNESS_FACTOR:
        o->has_roughness_factor = true;
        return mt_parse_real(p, text, 0, 1, &o->roughness_factor);
    case MT_SET_WIDENING: return CHOICE(o->widening, text, widenings);
    case MT_SET_FLIP_GREEN: return mt_parse_flag(p, text, &o->flip_green);
    case MT_SET_OBJECT_SPACE: return mt_parse_flag(p, text, &o->object_space);
    case MT_SET_KEEP_Z: return mt_parse_flag(p, text, &o->keep_z);
    case MT_SET_STORE_LENGTH: return mt_parse_flag(p, text, &o->store_length);
    case MT_SET_CHANNELS: return parse_channels(p, text, o->channels);
    case MT_SET_ATLAS: o->atlas.file.path = text; return true;
    case MT_SET_GRID: return parse_grid(p, text, &o->atlas);
    case MT_SET_MARGIN: return mt_parse_number(p, text, 0, MULTUM_MAX_SIDE, &o->atlas.margin);
    case MT_SET_SPACING: return mt_parse_number(p, text, 0, MULTUM_MAX_SIDE, &o->atlas.spacing);
    case MT_SET_WHERE_SUITED: return parse_setting_names(p, text, &o->where_suited);
    default: return mt_parse_flag(p, text, &o->atlas.stop_when_mixed);
    }
}

multum_status multum_set_option(multum_context *context, multum_bake_options *options,
                                const char *name, const char *value) {
    mt_call call;
    char flag[80], problem[MULTUM_ERROR_SIZE];
    if (mt_begin(&call, context) && mt_require(&call, options && name, "options and a name")) {
        name += strspn(name, "-");
        const mt_setting setting = mt_find_setting(name);
        snprintf(flag, sizeof flag, "--%s", name);
        if (setting == MT_SETTING_COUNT)
            mt_record_error(&call, MULTUM_ERROR_ARGUMENT,
                            "there is no option %s; see `multum bake --help`", flag);
        else if (!mt_apply_setting((mt_parser){flag, problem}, setting, value ? value : "",
                                   options))
            mt_record_error(&call, MULTUM_ERROR_ARGUMENT, "%s", problem);
    }
    return mt_end(&call);
}
