#undef _GNU_SOURCE      /* for the standard strerror_r */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */

#include "base/disk.h"

#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { NANOSECONDS = 1000000000 };

bool mt_file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool mt_is_readable(const char *path) {
    return access(path, R_OK) == 0;
}

bool mt_is_empty_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

/* A time past the year 2262 wraps around, and still tells one touch from another. */
static int64_t nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec);
}

static mt_file_status status_from(const struct stat *status) {
    return (mt_file_status){.id = {.device = status->st_dev, .inode = status->st_ino},
                            .size = (uint64_t)status->st_size,
                            .modified = nanoseconds(status->st_mtim),
                            .changed = nanoseconds(status->st_ctim)};
}

bool mt_stat_file(const char *path, mt_file_status *status) {
    struct stat found;
    if (stat(path, &found) != 0)
        return false;
    *status = status_from(&found);
    return true;
}

bool mt_identify_file(const char *path, mt_file_id *id) {
    mt_file_status status;
    if (!mt_stat_file(path, &status))
        return false;
    *id = status.id;
    return true;
}

bool mt_is_same_file(const char *a, const char *b) {
    mt_file_id ids[2];
    return mt_identify_file(a, &ids[0]) && mt_identify_file(b, &ids[1]) &&
           mt_compare_file_ids(&ids[0], &ids[1]) == 0;
}

int mt_compare_file_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(mt_file_id));
}

bool mt_is_freshly_touched(const mt_file_status *status) {
    enum { COARSEST_TICK = 2 }; /* seconds, on FAT */
    return time(NULL) <= status->changed / NANOSECONDS + COARSEST_TICK;
}

bool mt_check_exists(mt_call *call, const char *path) {
    call->subject = path;
    return mt_file_exists(path) || mt_fail_system(call, errno, "open it", "check the path");
}

bool mt_check_distinct(mt_call *call, const char *input, const char *output) {
    call->subject = output;
    return !mt_is_same_file(input, output) ||
           MT_FAIL(call, IO, "this is the input file; choose another output");
}

void mt_backdate_file(const char *path) {
    utime(path, &(struct utimbuf){.actime = 1, .modtime = 1});
}

bool mt_fail_system(mt_call *call, int error, const char *action, const char *fix) {
    char cause[128] = "unknown error";
    strerror_r(error, cause, sizeof cause);
    return MT_FAIL(call, IO, "cannot %s: %s; %s", action, cause, fix);
}

bool mt_open_disk_input(mt_input *input, const char *path) {
    struct stat status;
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0)
        return mt_fail_system(input->call, errno, "open it", "check the path and its permissions");
    if (!S_ISREG(status.st_mode))
        return MT_FAIL(input->call, IO, "is %s; name a file",
                       S_ISDIR(status.st_mode) ? "a folder" : "a pipe or device");
    input->size = (uint64_t)status.st_size;
    return true;
}

void mt_close_disk_input(const mt_input *input) {
    close(input->descriptor);
}

size_t mt_read_disk_input(const mt_input *input, uint64_t offset, void *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        const ssize_t count =
            pread(input->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            mt_fail_system(input->call, errno, "read it", "check the disk");
        if (count <= 0)
            break;
        done += (size_t)count;
    }
    return done;
}

bool mt_stat_input(const mt_input *input, mt_file_status *status) {
    struct stat found;
    if (input->descriptor < 0 || fstat(input->descriptor, &found) != 0)
        return false;
    *status = status_from(&found);
    return true;
}

void mt_open_log(const char *path, bool writing, mt_log *log) {
    const int mode = writing ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY;
    const int descriptor = open(path, mode | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
    struct stat status;
    *log = (mt_log){.is_open = descriptor >= 0, .descriptor = descriptor};
    if (log->is_open && fstat(descriptor, &status) == 0)
        log->size = (uint64_t)status.st_size;
}

void mt_close_log(mt_log *log) {
    if (log->is_open)
        close(log->descriptor);
    log->is_open = false;
}

size_t mt_read_log(const mt_log *log, void *bytes, size_t size) {
    const ssize_t count = log->is_open ? pread(log->descriptor, bytes, size, 0) : 0;
    return count > 0 ? (size_t)count : 0;
}

void mt_cut_log(mt_log *log, uint64_t size) {
    if (log->is_open && size != log->size && ftruncate(log->descriptor, (off_t)size) != 0)
        mt_close_log(log);
}

void mt_append_to_log(const mt_log *log, const void *bytes, size_t size) {
    const ssize_t written = log->is_open ? write(log->descriptor, bytes, size) : 0;
    (void)written;
}

void mt_lock_log(const mt_log *log) {
    if (log->is_open)
        flock(log->descriptor, LOCK_EX);
}
