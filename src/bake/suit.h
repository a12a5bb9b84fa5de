/* Options that were given to many textures at once, and which roles each of them suits. */
#ifndef MT_BAKE_SUIT_H
#define MT_BAKE_SUIT_H

#include "bake/settings.h"

/* A set of mt_setting. */
#define MT_SETTING_BIT(setting) ((uint64_t)1 << (setting))

/* Whether some role has no use for a setting, or role auto would take it as a hint. */
bool mt_depends_on_role(mt_setting setting, const multum_bake_options *options);

/* Those of `candidates` that the options' role, which is not auto, has no use for. */
uint64_t mt_unsuited_settings(const multum_bake_options *options, uint64_t candidates);

/* Returns those of `settings` that depend on the role to their defaults. */
void mt_clear_settings(multum_bake_options *options, uint64_t settings);

/* Clears those of `where_suited` that the options' role has no use for. */
void mt_drop_unsuited(multum_bake_options *options);

#endif
