/* Which files in an output folder a project may replace. */
#ifndef MT_PROJECT_OWNER_H
#define MT_PROJECT_OWNER_H

#include "project/hash.h"
#include "project/manifest.h"

/* A manifest's word that it wrote a file. */
typedef struct mt_claim {
    mt_file_id file;
    const char *source;
    const char *hash;              /* NULL if the manifest is that of 0.2.0 */
    const char *format;            /* or NULL */
    const mt_journal *old_journal; /* beside such a manifest; it has the hashes */
    const char *folder;            /* of its manifest */
    size_t entry;                  /* its place there */
    bool is_yielded;               /* this run decides anew where that source goes */
} mt_claim;

/* Starts zeroed, but for `overwrite`. */
typedef struct mt_owners {
    mt_claim *claims;
    size_t count;
    const char *real_output; /* the output folder, with its links resolved */
    bool overwrite;          /* the user lets any file be replaced */
} mt_owners;

bool mt_add_claims(mt_call *call, const mt_manifest *manifest, mt_owners *owners);

/* The same for the manifest in a folder, if it has a sound one. */
bool mt_add_claims_in(mt_call *call, const char *folder, const char *near, mt_owners *owners);

/* Needed after claims are added. The rest may then run on any thread. */
void mt_sort_claims(mt_owners *owners);

bool mt_is_claimed(const mt_owners *owners, const char *path);

typedef enum mt_standing {
    MT_OWN,    /* the project wrote it, and may replace it */
    MT_EDITED, /* the project wrote a file there, but not with these bytes */
    MT_RIVALS, /* it was baked from another source, which still exists */
    MT_FOREIGN /* nothing is known of it */
} mt_standing;

typedef struct mt_verdict {
    mt_standing standing;
    const char *rival;
} mt_verdict;

/* Judges the file that stands where a job's output goes, and whose hash is `content`. */
mt_verdict mt_judge_output(mt_call *call, const mt_owners *owners, const mt_journal *journal,
                           const mt_job *job, mt_hash content);

/* Fails the call with the conflict's name. */
bool mt_refuse_conflict(mt_call *call, const mt_job *job, mt_verdict verdict);

/* Closes a job's finished output, whose hash is `content`. It takes its name unless that would cost
 * a file which is not the project's own. */
bool mt_place_output(mt_output *output, const mt_owners *owners, const mt_journal *journal,
                     const mt_job *job, mt_hash content);

/* Reads back an output that is written but still open. */
bool mt_hash_output(const mt_output *output, mt_hash *hash);

#endif
