/* Single files on disk. In a core build disk_absent.c takes the place of these, and of the rest of
 * what reads or writes a path. */
#ifndef MT_BASE_DISK_H
#define MT_BASE_DISK_H

#include "base/call.h"

/* What identifies a file whatever it is called. */
typedef struct mt_file_id {
    uint64_t device, inode;
} mt_file_id;

/* It has no padding, and changes whenever the file is touched or replaced. */
typedef struct mt_file_status {
    mt_file_id id;
    uint64_t size;
    int64_t modified, changed; /* the content and the file itself, in nanoseconds */
} mt_file_status;

/* These follow links, and are false if there is no such file or folder. */
bool mt_file_exists(const char *path);
bool mt_is_readable(const char *path);
bool mt_is_empty_file(const char *path);
bool mt_identify_file(const char *path, mt_file_id *id);
bool mt_stat_file(const char *path, mt_file_status *status);
bool mt_is_same_file(const char *a, const char *b);

/* For qsort and bsearch. */
int mt_compare_file_ids(const void *a, const void *b);

/* Whether it was touched so lately that another touch might leave its status as it is. */
bool mt_is_freshly_touched(const mt_file_status *status);

/* Fails the call, in the path's name, if there is nothing there. */
bool mt_check_exists(mt_call *call, const char *path);

/* Refuses an output that is the input, even through a link. */
bool mt_check_distinct(mt_call *call, const char *input, const char *output);

/* Makes a file older than any other, so that Make builds it again. */
void mt_backdate_file(const char *path);

/* Fails the call with the system's words for `error`, after `action` and before `fix`. */
bool mt_fail_system(mt_call *call, int error, const char *action, const char *fix);

/* A file of records that several threads and processes may append to. It starts zeroed, and nothing
 * that is done to it fails: a log that cannot be opened is empty, and takes no records. */
typedef struct mt_log {
    bool is_open;
    int descriptor;
    uint64_t size; /* as it was opened */
} mt_log;

void mt_open_log(const char *path, bool writing, mt_log *log);
void mt_close_log(mt_log *log);

/* Returns the bytes that it read, from the start. */
size_t mt_read_log(const mt_log *log, void *bytes, size_t size);

/* Closes the log if it cannot. */
void mt_cut_log(mt_log *log, uint64_t size);

void mt_append_to_log(const mt_log *log, const void *bytes, size_t size);

/* Waits until no other process has it locked. Closing unlocks it. */
void mt_lock_log(const mt_log *log);

#endif
