/* Hashes of files, and the key that says when a job's result is still good. Safe on any thread. */
#ifndef MT_PROJECT_HASH_H
#define MT_PROJECT_HASH_H

#include "base/input.h"
#include "project/job.h"
#include "project/journal.h"

#include <string.h>

/* Extends a hash by some bytes, or by a text. */
mt_hash mt_hash_bytes(mt_hash before, const void *bytes, size_t size);
mt_hash mt_hash_text(mt_hash before, const char *text);

static inline bool mt_same_hash(mt_hash a, mt_hash b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

enum { MT_HASH_TEXT_SIZE = 33 };
const char *mt_spell_hash(mt_hash hash, char text[MT_HASH_TEXT_SIZE]);

/* Extends a hash by what changes whenever a file is touched or replaced, if there is such a file.
 */
mt_hash mt_stamp_file(mt_hash before, const char *path);

/* Of a range of an open file. These all fail the call if a file cannot be read. */
bool mt_hash_range(const mt_input *input, uint64_t offset, uint64_t size, mt_hash *hash);

/* The journal spares reading a file that has not been touched. */
bool mt_hash_file(mt_call *call, const mt_journal *journal, const char *path, mt_hash *hash);

/* A model whose UV islands are an atlas. It is read from disk, not held. */
typedef struct mt_atlas_model {
    mt_paths files;
    mt_hash content;
    mt_hash stamp; /* of its files before they were hashed */
    uint64_t size;
    size_t bake_count;                     /* of the stale jobs that share it */
    const struct multum_uv_layout *layout; /* once enough of them do */
} mt_atlas_model;

/* What a job reads, and the key of baking just that. */
typedef struct mt_job_files {
    mt_hash key;
    uint64_t size; /* of all of them */
    /* Only mt_load_job fills these. */
    multum_source source;
    multum_bake_options options; /* the job's, with the bytes of its normal map and sprite sheet */
    mt_atlas_model model;
} mt_job_files;

typedef struct mt_hasher {
    const mt_journal *journal;
    const mt_embedded_images *embedded;
} mt_hasher;

bool mt_hash_model(mt_call *call, mt_hasher hasher, const char *path, mt_atlas_model *model);

/* For a look at whether the job is stale. */
bool mt_hash_job(mt_call *call, mt_hasher hasher, const mt_job *job, mt_job_files *files);

/* For baking it: holds the files in memory, so that the key is of the very bytes that are baked. */
bool mt_load_job(mt_call *call, mt_hasher hasher, const mt_job *job, mt_job_files *files);

/* After the bake: if a file that could not be held was touched meanwhile, changes the key to one
 * that no later run will look for. */
void mt_confirm_key(mt_job_files *files);

#endif
