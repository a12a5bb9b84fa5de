/* What earlier runs did: a hidden file in the output folder, to which each result is appended as it
 * is made, so that a run which is cut short loses nothing. Without it everything is baked again. */
#ifndef MT_PROJECT_JOURNAL_H
#define MT_PROJECT_JOURNAL_H

#include "base/disk.h"

#define MT_JOURNAL_NAME ".multum-journal"

typedef struct mt_hash {
    uint64_t halves[2];
} mt_hash;

/* One fact, found by its key:
 *
 *   key                                 gives
 *   a file's path, size and times       `content`, the hash of its bytes
 *   all that a job depends on           `content`, the hash of its output, and what the bake chose
 *   the same of a job with no output    how its source tiles
 *   an output's name and its source     `content`, the hash of a file that was written there */
typedef struct mt_record {
    mt_hash key, content;
    uint16_t format;
    uint16_t layout; /* set by mt_remember; 0 in the records of 0.2.0 */
    uint8_t role, wrap_u, wrap_v, widened;
} mt_record;

typedef struct mt_journal {
    mt_record *records; /* sorted by key */
    size_t count;
    /* 0.2.0 baked here. Its keys are of no use, so each of its outputs is keyed by its content. */
    bool has_old_outputs;
    bool is_new; /* it was emptied, so each record that is still of use is written again */
    mt_log log;  /* closed if nothing is to be written */
} mt_journal;

/* A journal that has grown far past what `outputs` textures need is started again. */
bool mt_open_journal(mt_call *call, const char *folder, size_t outputs, bool writing,
                     mt_journal *journal);
void mt_close_journal(mt_journal *journal);

/* These may run on any thread. A failure to remember only costs a later bake. */
const mt_record *mt_look_up(const mt_journal *journal, mt_hash key,
                            const mt_hash *content /* or NULL for any */);
void mt_remember(const mt_journal *journal, mt_record record);

#endif
