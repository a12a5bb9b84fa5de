/* Options together with the set of those that were given.
 *
 * A field alone cannot tell `effort = default` from no effort at all, and a project must, to lay
 * one source of options over another. Settings become text only where they are printed or hashed.
 */
#ifndef MT_BAKE_SETTINGS_H
#define MT_BAKE_SETTINGS_H

#include "bake/option_types.h"

/* An option that is not given has its value in mt_no_settings, and a flag that is given is on. */
typedef struct mt_settings {
    multum_bake_options options;
    mt_option_set given;
} mt_settings;

/* What the command does without options. */
extern const mt_settings mt_no_settings;

/* Sets a field and marks its option as given, as in MT_GIVE(&settings, levels, 1). */
#define MT_GIVE(settings, field, value)        \
    do {                                       \
        (settings)->options.field = (value);   \
        (settings)->given |= MT_OPTION(field); \
    } while (0)

/* The same for the options that are more than one field. */
void mt_give_wrap(mt_settings *settings, multum_wrap u, multum_wrap v);
void mt_give_swizzle(mt_settings *settings, const char swizzle[5]);
void mt_give_channels(mt_settings *settings, const multum_meaning channels[4]);

/* Each option of `set` becomes as it is in `from`, given or not. */
void mt_copy_settings(mt_settings *to, const mt_settings *from, mt_option_set set);

static inline void mt_unset(mt_settings *settings, mt_option_set set) {
    mt_copy_settings(settings, &mt_no_settings, set);
}

/* The options that say how a texture is used, where they differ from mt_no_settings. */
mt_settings mt_settings_of_use(const multum_bake_options *options);

/* Orders by the text of the first option that differs. One that is not given comes last. */
int mt_compare_settings(const mt_settings *a, const mt_settings *b);

#endif
