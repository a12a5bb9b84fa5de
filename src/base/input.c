#undef _GNU_SOURCE              /* for the standard strerror_r */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */

#include "base/input.h"

#include "base/maths.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool mt_fail_system(mt_call *call, int error, const char *action, const char *mend) {
    char cause[128] = "unknown error";
    strerror_r(error, cause, sizeof cause);
    return MT_FAIL(call, IO, "cannot %s: %s; %s", action, cause, mend);
}

static bool open_path(mt_input *input, const char *path) {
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

bool mt_open_input(mt_call *call, const multum_source *source, mt_input *input) {
    if (!mt_require(call, source && (source->path || source->data), "a path or bytes to read"))
        return false;
    call->subject = source->path;
    *input = (mt_input){call, -1, source->data, source->size};
    if ((source->data || open_path(input, source->path)) &&
        (input->size || MT_FAIL(call, CORRUPT, "the file is empty; export it again")))
        return true;
    mt_close_input(input);
    return false;
}

void mt_close_input(mt_input *input) {
    if (input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
}

size_t mt_read_some(const mt_input *input, uint64_t offset, void *bytes, size_t size) {
    if (offset >= input->size)
        return 0;
    size = mt_min_size(size, input->size - offset);
    if (input->memory) {
        memcpy(bytes, input->memory + offset, size);
        return size;
    }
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

static bool cut_short(const mt_input *input) {
    return MT_FAIL(input->call, CORRUPT,
                   "the file is cut short at %" PRIu64 " bytes; copy or export it again",
                   input->size);
}

bool mt_check_range(const mt_input *input, uint64_t offset, uint64_t size) {
    return (offset <= input->size && size <= input->size - offset) || cut_short(input);
}

bool mt_read(const mt_input *input, uint64_t offset, void *bytes, size_t size) {
    return mt_read_some(input, offset, bytes, size) == size || cut_short(input);
}

const uint8_t *mt_view(const mt_input *input, uint64_t offset, uint64_t size) {
    if (!mt_check_range(input, offset, size))
        return NULL;
    if (input->memory)
        return input->memory + offset;
    uint8_t *copy = mt_allocate(input->call, size);
    return copy && mt_read(input, offset, copy, (size_t)size) ? copy : NULL;
}

bool mt_check_not_lfs_pointer(const mt_input *input) {
    static const char signature[] = "version https://git-lfs";
    char start[sizeof signature] = "";
    mt_read_some(input, 0, start, sizeof start - 1);
    return strcmp(start, signature) != 0 ||
           MT_FAIL(input->call, UNSUPPORTED, "is a Git LFS pointer; run `git lfs pull`");
}
