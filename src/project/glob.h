/* Which sections of multum.ini are for a file. */
#ifndef MT_PROJECT_GLOB_H
#define MT_PROJECT_GLOB_H

#include "base/call.h"

/* Starts zeroed. */
typedef struct mt_globs {
    struct mt_glob *plain, *wild; /* without wildcards, and with */
    size_t plain_count, wild_count;
    size_t *found; /* the result of mt_match_globs */
    bool *is_found;
} mt_globs;

/* Globs are numbered from 0 as they are added. mt_finish_globs follows the last. */
bool mt_add_glob(mt_call *call, mt_globs *globs, const char *glob);
bool mt_finish_globs(mt_call *call, mt_globs *globs);

/* Counts the globs that match a relative path, and leaves their numbers in `found`, in order. */
size_t mt_match_globs(mt_globs *globs, const char *path);

#endif
