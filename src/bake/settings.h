/* A bake's options by name, as the command line and multum.ini give them. */
#ifndef MT_BAKE_SETTINGS_H
#define MT_BAKE_SETTINGS_H

#include "base/parse.h"
#include "multum/bake.h"

/* In the order of their enums, each ended by NULL. */
extern const char *const mt_role_names[], *const mt_filter_names[], *const mt_wrap_names[];
extern const char *const mt_meaning_names[], *const mt_alpha_names[], *const mt_transfer_names[];

/* NAME, its spelling, and whether it takes a value. */
/* clang-format off */
#define MT_SETTINGS(X) \
    X(ROLE, "role", true) \
    X(FORMAT, "format", true) \
    X(TARGET, "target", true) \
    X(ASTC_BLOCKS, "astc-blocks", true) \
    X(QUALITY_FLOOR, "quality-floor", true) \
    X(RESIZE, "resize", false) \
    X(FILTER, "filter", true) \
    X(WRAP, "wrap", true) \
    X(LEVELS, "levels", true) \
    X(MAX_SIZE, "max-size", true) \
    X(FLIP, "flip", false) \
    X(SWIZZLE, "swizzle", true) \
    X(ALPHA, "alpha", true) \
    X(PREMULTIPLY, "premultiply", false) \
    X(TRANSFER, "transfer", true) \
    X(IGNORE_ORIENTATION, "ignore-orientation", false) \
    X(EFFORT, "effort", true) \
    X(ZSTD, "zstd", true) \
    X(CUTOFF, "cutoff", true) \
    X(NORMAL, "normal", true) \
    X(CHECK_NORMAL, "check-normal", false) \
    X(OPTIONAL_NORMAL, "optional-normal", false) \
    X(NORMAL_SCALE, "normal-scale", true) \
    X(ROUGHNESS_FACTOR, "roughness-factor", true) \
    X(WIDENING, "widening", true) \
    X(FLIP_GREEN, "flip-green", false) \
    X(OBJECT_SPACE, "object-space", false) \
    X(KEEP_Z, "keep-z", false) \
    X(STORE_LENGTH, "store-length", false) \
    X(CHANNELS, "channels", true) \
    X(ATLAS, "atlas", true) \
    X(GRID, "grid", true) \
    X(MARGIN, "margin", true) \
    X(SPACING, "spacing", true) \
    X(STOP_WHEN_MIXED, "stop-when-mixed", false) \
    X(WHERE_SUITED, "where-suited", true)
/* clang-format on */

#define MT_SETTING_ENUMERATOR(id, name, has_value) MT_SET_##id,
typedef enum mt_setting { MT_SETTINGS(MT_SETTING_ENUMERATOR) MT_SETTING_COUNT } mt_setting;

typedef struct mt_setting_form {
    const char *name;
    bool has_value;
} mt_setting_form;
extern const mt_setting_form mt_setting_forms[MT_SETTING_COUNT];

/* MT_SETTING_COUNT if there is none of that name. */
mt_setting mt_find_setting(const char *name);

/* A flag's text is "", or a word such as yes or no. */
bool mt_parse_flag(mt_parser p, const char *text, bool *on);

/* A path is not copied. */
bool mt_apply_setting(mt_parser p, mt_setting setting, const char *text,
                      multum_bake_options *options);

#endif
