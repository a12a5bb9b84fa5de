/* Takes the place of disk.c and disk_output.c in a core build, where only memory can be read and
 * written. No file ever opens, so nothing is read from one or written to one. */
#include "base/input.h"
#include "base/output.h"

static bool refuse(mt_call *call) {
    return MT_FAIL(call, UNSUPPORTED,
                   "this build opens no files; use bytes in memory, or build with MULTUM_FILES=ON");
}

bool mt_open_disk_input(mt_input *input, const char *path) {
    (void)path;
    return refuse(input->call);
}

void mt_close_disk_input(const mt_input *input) {
    (void)input;
}

size_t mt_read_disk_input(const mt_input *input, uint64_t offset, void *bytes, size_t size) {
    (void)input;
    (void)offset;
    (void)bytes;
    (void)size;
    return 0;
}

bool mt_open_disk_output(mt_output *output, const char *path) {
    (void)path;
    return refuse(output->call);
}

bool mt_write_disk_output(const mt_output *output, uint64_t offset, const uint8_t *bytes,
                          size_t size) {
    (void)offset;
    (void)bytes;
    (void)size;
    return refuse(output->call);
}

bool mt_write_early(mt_output *output, size_t size) {
    (void)output;
    (void)size;
    return false;
}

void mt_close_disk_output(mt_output *output) {
    (void)output;
}
