/* The sorts of value that options have, and how each is read from text and written back.
 *
 * `record` is the struct that a row's field lies in: for a bake, its multum_bake_options. */
#ifndef MT_BAKE_OPTION_TYPES_H
#define MT_BAKE_OPTION_TYPES_H

#include "bake/option_table.h"

/* Room for any value but a path. */
enum { MT_VALUE_SIZE = 1024 };

typedef struct mt_option_type {
    multum_option_kind kind;
    bool (*parse)(mt_parser parser, const mt_option *option, const char *text, void *field);

    /* The command's own types need none of the rest. */

    /* Returns text that `parse` turns back into the same value. `text` starts empty, and may be
     * used to hold it. */
    const char *(*spell)(const mt_option *option, const void *field, char text[MT_VALUE_SIZE]);
    /* Optional: whether the field differs from its default. Otherwise any byte that is not zero. */
    bool (*is_set)(const void *field);
    /* Optional: refuses a value that a caller stored in the field and that no bake can use. */
    bool (*check)(mt_parser parser, const mt_option *option, const void *field);
} mt_option_type;

extern const mt_option_type mt_flag_type;        /* bool */
extern const mt_option_type mt_integer_type;     /* a 32-bit integer that is not negative */
extern const mt_option_type mt_real_type;        /* float */
extern const mt_option_type mt_choice_type;      /* an enum */
extern const mt_option_type mt_format_type;      /* multum_format */
extern const mt_option_type mt_astc_blocks_type; /* a set of MULTUM_ASTC_BITs */
extern const mt_option_type mt_swizzle_type;     /* char[5] */
extern const mt_option_type mt_channels_type;    /* multum_meaning[4] */
extern const mt_option_type mt_source_type;      /* multum_source */
extern const mt_option_type mt_input_type;       /* multum_input */
extern const mt_option_type mt_option_set_type;  /* mt_option_set */

/* These two fill a pair of neighbouring fields, and their rows name the first. */
extern const mt_option_type mt_grid_type; /* columns and rows */
extern const mt_option_type mt_wrap_type; /* wrap_u and wrap_v; also clears detect_wrap */

/* A flag's text may be "". A path is not copied. */
bool mt_parse_option(mt_parser parser, const mt_option *option, const char *text, void *record);

/* "MODE" or "U,V", where `modes` names multum_wrap's values. */
bool mt_parse_wrap(mt_parser parser, const char *text, const char *const *modes,
                   multum_wrap wrap[2]);

/* The value as the command takes it. NULL for a flag, and for a file that has no path. */
const char *mt_spell_option(const mt_option *option, const multum_bake_options *options,
                            char text[MT_VALUE_SIZE]);

/* Whether it differs from what the command does without it. */
bool mt_option_is_set(const mt_option *option, const multum_bake_options *options);

bool mt_check_option_value(mt_parser parser, const mt_option *option,
                           const multum_bake_options *options);

void mt_copy_option(const mt_option *option, multum_bake_options *to,
                    const multum_bake_options *from);

static inline bool mt_option_is_flag(const mt_option *option) {
    return option->type->kind == MULTUM_OPTION_FLAG;
}

static inline bool mt_option_is_path(const mt_option *option) {
    return option->type->kind == MULTUM_OPTION_PATH;
}

#endif
