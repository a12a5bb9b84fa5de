#include "project/journal.h"

#include "base/list.h"
#include "base/memory.h"
#include "file/gltf.h"
#include "file/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

static const mt_hash nothing;

static int by_key(const void *a, const void *b) {
    return memcmp(a, b, sizeof(mt_hash));
}

static int by_key_and_content(const void *a, const void *b) {
    return memcmp(a, b, 2 * sizeof(mt_hash));
}

static bool read_records(mt_call *call, int descriptor, size_t count, mt_journal *journal) {
    journal->records = mt_allocate(call, count * sizeof(mt_record));
    if (!journal->records)
        return false;
    const ssize_t size = read(descriptor, journal->records, count * sizeof(mt_record));
    journal->count = size > 0 ? (size_t)size / sizeof(mt_record) : 0;
    qsort(journal->records, journal->count, sizeof(mt_record), by_key_and_content);
    return true;
}

bool mt_open_journal(mt_call *call, const char *folder, size_t live, bool writing,
                     mt_journal *journal) {
    *journal = (mt_journal){mt_text(call, "%s.multum-journal", folder), .descriptor = -1};
    if (!journal->path)
        return false;
    const int descriptor = open(journal->path,
                                O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK |
                                    (writing ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY),
                                0666);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return true;
    const size_t count = (size_t)status.st_size / sizeof(mt_record);
    const bool done = read_records(call, descriptor, count, journal);
    /* A record that was cut off would put all later ones out of step. */
    journal->is_new = count > 16 * live + 65536;
    if (done && writing &&
        ftruncate(descriptor, journal->is_new ? 0 : (off_t)(count * sizeof(mt_record))) == 0)
        journal->descriptor = descriptor;
    else
        close(descriptor);
    return done;
}

void mt_close_journal(const mt_journal *journal) {
    if (journal->descriptor >= 0)
        close(journal->descriptor);
}

void mt_remember(const mt_journal *journal, const mt_record *record) {
    if (journal->descriptor >= 0 && write(journal->descriptor, record, sizeof *record) < 0)
        return;
}

const mt_record *mt_look_up(const mt_journal *journal, mt_hash key, const mt_hash *content) {
    const mt_hash wanted[2] = {key, content ? *content : key};
    const mt_record *record = journal->count
                                  ? bsearch(wanted, journal->records, journal->count,
                                            sizeof *record, content ? by_key_and_content : by_key)
                                  : NULL;
    if (record && (record->role > MULTUM_ROLE_ORM || record->wrap_u > MULTUM_WRAP_MIRROR ||
                   record->wrap_v > MULTUM_WRAP_MIRROR))
        return NULL;
    if (record && journal->is_new)
        mt_remember(journal, record);
    return record;
}

static mt_hash hash_of(mt_hash before, const void *bytes, size_t size) {
    const XXH128_hash_t own = XXH3_128bits(bytes, size);
    const XXH128_hash_t both =
        XXH3_128bits((uint64_t[]){before.halves[0], before.halves[1], own.low64, own.high64},
                     4 * sizeof(uint64_t));
    return (mt_hash){{both.low64, both.high64}};
}

static bool hash_content(mt_call *call, const char *path, mt_hash *hash) {
    enum { PIECE = 1 << 17 };
    mt_input input;
    if (!mt_open_input(call, &(multum_source){path}, &input))
        return false;
    uint8_t *piece = mt_allocate(call, input.size < PIECE ? input.size : PIECE);
    *hash = nothing;
    for (size_t at = 0, size; piece && (size = mt_read_some(&input, at, piece, PIECE)); at += size)
        *hash = hash_of(*hash, piece, size);
    mt_close_input(&input);
    mt_release(call, piece);
    return mt_ok(call);
}

/* A file is read again only if the system says that it was touched. One that was touched just now
 * could be touched again within the same tick of the clock, so its hash is not kept. */
bool mt_hash_file(mt_call *call, const mt_journal *journal, const char *path, mt_hash *hash) {
    struct stat s;
    if (stat(path, &s) != 0)
        return hash_content(call, path, hash);
    const int64_t signature[] = {(int64_t)s.st_dev, (int64_t)s.st_ino, s.st_size, s.st_mtime,
                                 s.st_ctime};
    mt_record record = {
        .key = hash_of(hash_of(nothing, path, strlen(path)), signature, sizeof signature)};
    const mt_record *known = mt_look_up(journal, record.key, NULL);
    const bool settled = time(NULL) > s.st_ctime + 2;
    if (!known && !hash_content(call, path, &record.content))
        return false;
    if (!known && settled)
        mt_remember(journal, &record);
    *hash = known ? known->content : record.content;
    return true;
}

static bool add_file(mt_call *call, const mt_journal *journal, const char *path, mt_hash *hash) {
    mt_hash content;
    if (!mt_hash_file(call, journal, path, &content))
        return false;
    /* A name can decide a role. */
    *hash = hash_of(hash_of(*hash, &content, sizeof content), mt_file_name(path),
                    strlen(mt_file_name(path)));
    return true;
}

bool mt_hash_job(mt_call *call, const mt_journal *journal, const mt_job *job, mt_hash *hash) {
    *hash = hash_of(hash_of(nothing, MULTUM_VERSION, sizeof MULTUM_VERSION), job->name,
                    strlen(job->name));
    for (int i = 0; i < MT_SETTING_COUNT; i++) {
        const char *value = job->settings.values[i];
        if (!value)
            continue;
        *hash = hash_of(*hash, &i, sizeof i);
        if (i != MT_SET_NORMAL && i != MT_SET_ATLAS)
            *hash = hash_of(*hash, value, strlen(value));
        else if (!add_file(call, journal, value, hash))
            return false;
    }
    /* A glTF that is an atlas keeps its UVs in other files. */
    const char *atlas = job->settings.values[MT_SET_ATLAS];
    mt_paths buffers = {0};
    bool done = !atlas || mt_add_buffers_of(call, atlas, &buffers);
    for (size_t i = 0; done && i < buffers.count; i++)
        done = add_file(call, journal, buffers.items[i], hash);
    return done && add_file(call, journal, job->source, hash);
}
