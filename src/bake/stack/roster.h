/* Which image of which level each input is. Settled from the headers, before any is decoded. */
#ifndef MT_BAKE_STACK_ROSTER_H
#define MT_BAKE_STACK_ROSTER_H

#include "bake/stack/entry.h"
#include "multum/assemble.h"

typedef struct mt_roster {
    mt_entry *entries; /* level by level, each in the texture's order */
    int level_count;   /* that were given */
    int starts[MULTUM_MAX_LEVELS + 1];
    bool has_panoramas, reordered;
    int width, height, depth, layers, faces; /* of the texture, before any level is left out */
} mt_roster;

/* `decoded` is as for mt_list_entries. */
bool mt_make_roster(mt_call *call, const multum_assembly *assembly, const mt_picture *decoded,
                    const multum_bake_options *options, mt_roster *roster);

static inline int mt_inputs_on_level(const mt_roster *roster, int level) {
    return roster->starts[level + 1] - roster->starts[level];
}

#endif
