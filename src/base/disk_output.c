/* An output is written to a temporary file, which takes its final name only when it is whole. So
 * bad input, a full disk or a kill leaves an existing file as it was. */
#include "base/output.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_failed(const mt_output *output, int error) {
    const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    return mt_fail_system(output->call, error, "write it",
                          full ? "free some space or write elsewhere"
                               : "check that the folder exists and may be written to");
}

enum { HANDLE_SIZE = 32 };

/* The path by which a file that has no name can be given one. */
static const char *handle_of(const mt_output *output, char handle[HANDLE_SIZE]) {
    snprintf(handle, HANDLE_SIZE, "/proc/self/fd/%d", output->descriptor);
    return handle;
}

static int link_as(const mt_output *output, const char *path) {
    return linkat(AT_FDCWD, handle_of(output, (char[HANDLE_SIZE]){0}), AT_FDCWD, path,
                  AT_SYMLINK_FOLLOW);
}

static bool take_name(mt_output *output, const char *path) {
    if (output->descriptor >= 0)
        return link_as(output, path) == 0;
    output->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return output->descriptor >= 0;
}

/* Gives the open file a hidden name beside the output, or opens a new file of that name. */
static bool name_temporary(mt_output *output) {
    const int folder_length = (int)(mt_file_name(output->path) - output->path);
    /* The address tells this call from others in the process. A clash is refused, and tried again.
     */
    for (uintptr_t attempt = (uintptr_t)output;; attempt++) {
        const int length =
            snprintf(output->temporary_path, PATH_MAX, "%.*s.multum-%ld-%04x.tmp", folder_length,
                     output->path, (long)getpid(), (unsigned)((attempt ^ attempt >> 16) & 0xFFFF));
        errno = ENAMETOOLONG;
        if (length < PATH_MAX && take_name(output, output->temporary_path))
            return true;
        if (errno != EEXIST) {
            output->temporary_path[0] = '\0';
            return write_failed(output, errno);
        }
    }
}

/* Where the system allows, the file has no name until it is whole, so even a kill leaves nothing.
 */
static bool create_temporary(mt_output *output) {
#ifdef O_TMPFILE
    char handle[HANDLE_SIZE];
    snprintf(output->temporary_path, PATH_MAX, "%.*s.",
             (int)(mt_file_name(output->path) - output->path), output->path);
    output->descriptor = open(output->temporary_path, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    output->temporary_path[0] = '\0';
    if (output->descriptor >= 0 && access(handle_of(output, handle), F_OK) == 0)
        return true;
    if (output->descriptor >= 0)
        close(output->descriptor);
    output->descriptor = -1;
#endif
    return name_temporary(output);
}

/* A link to a file that is not there yet says where to make it. */
static void follow_links(const char *path, char end[PATH_MAX]) {
    enum { MOST_LINKS = 40 };
    snprintf(end, PATH_MAX, "%s", path);
    for (int i = 0; i < MOST_LINKS; i++) {
        char target[PATH_MAX];
        const ssize_t length = readlink(end, target, sizeof target);
        if (length <= 0)
            return;
        const size_t folder = target[0] == '/' ? 0 : (size_t)(mt_file_name(end) - end);
        snprintf(end + folder, PATH_MAX - folder, "%.*s", (int)length, target);
    }
}

bool mt_open_disk_output(mt_output *output, const char *path) {
    mt_call *call = output->call;
    output->path = mt_allocate(call, (size_t)2 * PATH_MAX);
    if (!output->path)
        return false;
    output->temporary_path = output->path + PATH_MAX;

    struct stat existing;
    if (stat(path, &existing) != 0) {
        if (errno != ENOENT)
            return write_failed(output, errno);
        follow_links(path, output->path);
        return create_temporary(output);
    }
    if (!S_ISREG(existing.st_mode))
        return MT_FAIL(call, IO, "is not a regular file; choose another output");
    /* A rename would replace even a read-only file, or a link instead of the file behind it. */
    if (access(path, W_OK) != 0 || !realpath(path, output->path))
        return mt_fail_system(call, errno, "replace it",
                              "make it writable or choose another output");
    if (!create_temporary(output))
        return false;
    fchmod(output->descriptor, existing.st_mode & 0777);
    return true;
}

bool mt_write_disk_output(const mt_output *output, uint64_t offset, const uint8_t *bytes,
                          size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pwrite(output->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return write_failed(output, errno);
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool mt_write_early(mt_output *output, size_t size) {
    mt_extent *written = &output->written_ahead;
    const ssize_t count = pwrite(output->descriptor, written->bytes + written->size, size,
                                 (off_t)(written->offset + written->size));
    written->size += count > 0 ? (size_t)count : 0;
    return count > 0;
}

void mt_close_disk_output(mt_output *output) {
    mt_call *call = output->call;
    /* A link cannot replace a file, so only a new output does without a hidden name. */
    const bool is_nameless = mt_ok(call) && !output->temporary_path[0];
    const bool is_placed = is_nameless && link_as(output, output->path) == 0;
    if (is_nameless && !is_placed && errno == EEXIST && output->must_be_new)
        mt_record_error(call, MULTUM_ERROR_IO,
                        "something else wrote it at the same moment; bake again");
    else if (is_nameless && !is_placed)
        name_temporary(output);
    const char *name = is_placed ? output->path : output->temporary_path;
    if (close(output->descriptor) != 0 ||
        (mt_ok(call) && !is_placed && rename(name, output->path) != 0))
        write_failed(output, errno);
    if (!mt_ok(call) && name[0])
        unlink(name);
}
