/* Options that were given to many textures at once. An option suits a role that has a use for it,
 * as `cutoff` suits a cutout; its row in the table of options says which roles those are. */
#ifndef MT_BAKE_SUIT_H
#define MT_BAKE_SUIT_H

#include "bake/option_table.h"

/* Whether some role has no use for the option, or role auto would take it as a hint. */
bool mt_depends_on_role(const mt_option *option, const multum_bake_options *options);

/* Those of `candidates` that the options' role, which is not auto, has no use for. */
mt_option_set mt_unsuited_options(const multum_bake_options *options, mt_option_set candidates);

/* Returns those of `set` that can depend on the role to their defaults. */
void mt_clear_settings(multum_bake_options *options, mt_option_set set);

/* Clears the options in `where_suited` that the role has no use for, and then `where_suited`. */
void mt_drop_unsuited(multum_bake_options *options);

#endif
