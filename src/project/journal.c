#include "project/journal.h"

#include "base/list.h"
#include "base/memory.h"
#include "multum/bake.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LAYOUT = 1 };

static int by_key(const void *a, const void *b) {
    return memcmp(a, b, sizeof(mt_hash));
}

static int by_key_and_content(const void *a, const void *b) {
    return memcmp(a, b, 2 * sizeof(mt_hash));
}

static bool read_records(mt_call *call, int descriptor, size_t count, mt_journal *journal) {
    mt_record *records = mt_allocate(call, count * sizeof *records);
    if (!records)
        return false;
    const ssize_t size = read(descriptor, records, count * sizeof *records);
    journal->records = records;
    for (size_t i = 0; size > 0 && i < (size_t)size / sizeof *records; i++) {
        mt_record record = records[i];
        const bool is_old_output = record.layout == 0 && record.role;
        if (is_old_output)
            record.key = record.content;
        journal->has_old_outputs |= is_old_output;
        if ((is_old_output || record.layout == LAYOUT) && record.role <= MULTUM_ROLE_ORM &&
            record.wrap_u <= MULTUM_WRAP_MIRROR && record.wrap_v <= MULTUM_WRAP_MIRROR)
            records[journal->count++] = record;
    }
    qsort(records, journal->count, sizeof *records, by_key_and_content);
    return true;
}

bool mt_open_journal(mt_call *call, const char *folder, size_t outputs, bool writing,
                     mt_journal *journal) {
    *journal = (mt_journal){.descriptor = -1};
    const char *path = mt_text(call, "%s" MT_JOURNAL_NAME, folder);
    if (!path)
        return false;
    const int mode = writing ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY;
    const int descriptor = open(path, mode | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return true;
    const size_t count = (size_t)status.st_size / sizeof(mt_record);
    const bool done = read_records(call, descriptor, count, journal);
    journal->is_new = count > 65536 && (count - 65536) / 16 > outputs;
    /* A record that was cut off would put all later ones out of step. */
    const off_t kept = journal->is_new ? 0 : (off_t)(count * sizeof(mt_record));
    if (done && writing && (kept == status.st_size || ftruncate(descriptor, kept) == 0))
        journal->descriptor = descriptor;
    else
        close(descriptor);
    return done;
}

void mt_close_journal(const mt_journal *journal) {
    if (journal->descriptor >= 0)
        close(journal->descriptor);
}

void mt_lock_journal(const mt_journal *journal) {
    if (journal->descriptor >= 0)
        flock(journal->descriptor, LOCK_EX);
}

void mt_remember(const mt_journal *journal, mt_record record) {
    record.layout = LAYOUT;
    if (journal->descriptor >= 0 && write(journal->descriptor, &record, sizeof record) < 0)
        return;
}

const mt_record *mt_look_up(const mt_journal *journal, mt_hash key, const mt_hash *content) {
    if (!journal->count)
        return NULL;
    const mt_hash wanted[2] = {key, content ? *content : key};
    const mt_record *record = bsearch(wanted, journal->records, journal->count, sizeof *record,
                                      content ? by_key_and_content : by_key);
    if (record && journal->is_new)
        mt_remember(journal, *record);
    return record;
}
