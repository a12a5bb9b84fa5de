#include "project/journal.h"

#include "base/list.h"
#include "base/memory.h"
#include "multum/bake.h"

#include <stdlib.h>
#include <string.h>

enum { LAYOUT = 1 };

static int by_key(const void *a, const void *b) {
    return memcmp(a, b, sizeof(mt_hash));
}

static int by_key_and_content(const void *a, const void *b) {
    return memcmp(a, b, 2 * sizeof(mt_hash));
}

static bool read_records(mt_call *call, size_t count, mt_journal *journal) {
    mt_record *records = mt_allocate(call, count * sizeof *records);
    if (!records)
        return false;
    const size_t size = mt_read_log(&journal->log, records, count * sizeof *records);
    journal->records = records;
    for (size_t i = 0; i < size / sizeof *records; i++) {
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
    enum { SPARE_RECORDS = 65536, RECORDS_PER_OUTPUT = 16 };
    *journal = (mt_journal){0};
    const char *path = mt_text(call, "%s" MT_JOURNAL_NAME, folder);
    if (!path)
        return false;
    mt_open_log(path, writing, &journal->log);
    const size_t count = (size_t)journal->log.size / sizeof(mt_record);
    const bool done = read_records(call, count, journal);
    journal->is_new =
        count > SPARE_RECORDS && (count - SPARE_RECORDS) / RECORDS_PER_OUTPUT > outputs;
    /* A record that was cut off would put all later ones out of step. */
    if (done && writing)
        mt_cut_log(&journal->log, journal->is_new ? 0 : count * sizeof(mt_record));
    else
        mt_close_log(&journal->log);
    return done;
}

void mt_close_journal(mt_journal *journal) {
    mt_close_log(&journal->log);
}

void mt_remember(const mt_journal *journal, mt_record record) {
    record.layout = LAYOUT;
    mt_append_to_log(&journal->log, &record, sizeof record);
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
