/* What earlier runs baked: a hidden file in the output folder, to which each result is appended as
 * it is made, so that a run which is cut short loses nothing. Without it everything is baked again.
 */
#ifndef MT_PROJECT_JOURNAL_H
#define MT_PROJECT_JOURNAL_H

#include "project/plan.h"

typedef struct mt_hash {
    uint64_t halves[2];
} mt_hash;

/* Of a job, keyed by all that it depends on; of a file, keyed by its size and times; or of how an
 * image tiles, keyed as a job with no output. */
typedef struct mt_record {
    mt_hash key, content; /* the second is of the job's output, or of the file */
    uint32_t format;
    uint8_t role, wrap_u, wrap_v, widened;
} mt_record;

typedef struct mt_journal {
    const char *path;
    mt_record *records; /* sorted by key */
    size_t count;
    bool is_new;    /* it was emptied, so each record that is still of use is written again */
    int descriptor; /* -1 if nothing is to be written */
} mt_journal;

/* A journal that has grown far past `live` records is started again. */
bool mt_open_journal(mt_call *call, const char *folder, size_t live, bool writing,
                     mt_journal *journal);
void mt_close_journal(const mt_journal *journal);

/* The rest may run on any thread. A failure to remember only costs a later bake. */
const mt_record *mt_look_up(const mt_journal *journal, mt_hash key,
                            const mt_hash *content /* or NULL for any */);
void mt_remember(const mt_journal *journal, const mt_record *record);

/* These fail the call if a file cannot be read. */
bool mt_hash_file(mt_call *call, const mt_journal *journal, const char *path, mt_hash *hash);
bool mt_hash_job(mt_call *call, const mt_journal *journal, const mt_job *job, mt_hash *hash);

#endif
