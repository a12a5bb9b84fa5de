/* The table of a bake's options.
 *
 * A row ties a name to a field of multum_bake_options. Everything that treats options by name walks
 * this table: multum_set_option, the checks before a bake, the help and the argument parser of
 * `multum bake` and `multum audit`, multum.ini, the journal's key, the manifest and the printed
 * commands. So a new option is a field in multum/bake.h and a row in option_table.c. A new sort of
 * value also needs a type, in option_types.c. An option that names a file must also have that file
 * added to a project's key, depfile and manifest, which treat files by their content and place.
 *
 * The command describes its own options with the same rows, tied to structs of its own. */
#ifndef MT_BAKE_OPTION_TABLE_H
#define MT_BAKE_OPTION_TABLE_H

#include "base/parse.h"
#include "multum/bake.h"

/* Each is in the order of its enum, and ends with NULL. */
extern const char *const mt_role_names[], *const mt_filter_names[], *const mt_wrap_names[];
extern const char *const mt_meaning_names[];

typedef bool mt_option_test(const multum_bake_options *options);

/* A condition on the other options, and the error if it does not hold. */
typedef struct mt_option_rule {
    mt_option_test *holds; /* NULL: there is no rule */
    const char *error;
} mt_option_rule;

typedef struct mt_option {
    const char *name; /* without the leading dashes */
    const struct mt_option_type *type;
    size_t offset, size; /* of the field; MT_FIELD fills them in */
    /* Where zero is a value like any other: the offset of a bool that says that the field is set.
     * 0 if there is none. */
    size_t set_flag;
    const char *const *choices; /* for types that take words; in the order of the field's enum */
    double minimum, maximum;    /* for types that take numbers */
    bool has_no_ceiling;        /* the field may be over `maximum`, though its text may not */

    const char *value_name; /* such as "FILE"; NULL for a flag */
    const char *section;    /* the heading that the help lists it under; NULL for the first part */
    const char *help;

    /* The rest is only for a bake's options. */

    /* It says what the source holds or how it will be drawn, so an audit takes it too. */
    bool describes_use;
    const char *audit_help; /* where `help` would not fit an audit */

    /* A bake fails if the option is set and this does not hold. An option for a whole project is
     * left out instead. */
    mt_option_rule needs;
    /* The same for a role that the user named, except that it always fails the bake. */
    mt_option_rule needs_of_role;

    /* An option that is given to many textures at once has no say in their roles, and is dropped
     * where this is false of the role that was chosen. NULL: every role has a use for it. */
    mt_option_test *suits_role;
    mt_option_test *suits_every_role; /* optional: true of values that need not wait for the role */
} mt_option;

#define MT_FIELD(record, field) \
    .offset = offsetof(record, field), .size = sizeof(((record *)0)->field)

/* Projects name their outputs in this order, so new rows go at the end. */
extern const mt_option mt_options[];
extern const int mt_option_count;

/* A set of rows, with bit i for row i. multum_bake_options.where_suited is one. */
typedef uint64_t mt_option_set;
#define MT_ALL_OPTIONS UINT64_MAX

static inline mt_option_set mt_option_bit(const mt_option *option) {
    return (mt_option_set)1 << (option - mt_options);
}

/* Runs the statement that follows for each row of a set, in the table's order. */
#define MT_FOR_EACH_OPTION(option, set)                                         \
    for (const mt_option *(option) = mt_next_option(mt_options, set); (option); \
         (option) = mt_next_option((option) + 1, set))

/* The first row of `set` from `first` on; NULL if there is none. */
const mt_option *mt_next_option(const mt_option *first, mt_option_set set);

/* NULL if there is no such row. Underscores may stand for the name's dashes. */
const mt_option *mt_find_option(const char *name);

/* The set that holds only the option of a field, as in MT_OPTION(atlas.margin). */
#define MT_OPTION(field) mt_option_at(offsetof(multum_bake_options, field))
mt_option_set mt_option_at(size_t offset);

#endif
