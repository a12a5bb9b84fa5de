/* The manifest of an output folder, with its relative paths resolved. docs/projects.md has its
 * keys.
 */
#ifndef MT_PROJECT_MANIFEST_H
#define MT_PROJECT_MANIFEST_H

#include "base/folder.h"
#include "import/json.h"
#include "project/hash.h"

/* A folder of sources that the output folder mirrors. Several may share one output folder. */
typedef struct mt_root {
    const char *path; /* absolute, with a final '/' */
    mt_paths inputs;  /* all that was named to be baked from it, as for mt_covers */
} mt_root;

typedef enum mt_manifest_list {
    MT_TEXTURES,
    MT_FAILURES,
    MT_LEFTOVERS, /* outputs that the project wrote, and that no source gives any longer */
    MT_MANIFEST_LISTS
} mt_manifest_list;

extern const char *const mt_manifest_list_names[MT_MANIFEST_LISTS];

typedef struct mt_manifest_entry {
    mt_manifest_list list;
    json_t *json;
    size_t root;
    const char *listed_source; /* from its root */
    const char *source;        /* absolute */
    const char *output;        /* from the output folder; NULL for a failure */
    const char *hash;          /* of the output; NULL in a manifest that 0.2.0 wrote */
} mt_manifest_entry;

typedef struct mt_manifest {
    const char *folder;
    json_t *document; /* NULL if there is none */
    mt_hash stamp;    /* of its file, as it was before it was read */
    multum_status status;
    mt_root *roots;
    size_t root_count;
    mt_manifest_entry *entries;
    size_t count;
} mt_manifest;

/* Both folders are absolute, with a final '/'. `near` holds the sources at hand: a root that has
 * been moved, or that was never recorded, is sought there and above. A folder with no manifest
 * gives an empty one. mt_close_manifest must follow either way. */
bool mt_open_manifest(mt_call *call, const char *folder, const char *near, mt_manifest *manifest);

/* The same, but one that cannot be read is empty, and its `status` says why. */
bool mt_open_manifest_if_sound(mt_call *call, const char *folder, const char *near,
                               mt_manifest *manifest);

/* Reads such a one again if its file has been written since. */
bool mt_refresh_manifest(mt_call *call, const char *near, mt_manifest *manifest);

void mt_close_manifest(mt_manifest *manifest);

/* The widest root whose inputs cover all of `inputs`; NULL if there is none. */
const mt_root *mt_root_covering(const mt_manifest *manifest, const mt_paths *inputs);

/* Whether a source is one of `inputs`, lies under one or is embedded in one. A folder does not
 * cover what is hidden in it. They are absolute and sorted, and each folder ends in '/'. */
bool mt_covers(const mt_paths *inputs, const char *source);

/* For an embedded image, these go by its model's file. */
bool mt_source_exists(const char *source);
bool mt_is_same_source(const char *a, const char *b);

#endif
